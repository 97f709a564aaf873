// A page that holds a recording, and plays it with the viewer's own element and controls.

import { byId } from "../common/dom.js";
import { drawIcons } from "../common/icons.js";
import { percentDecode } from "../common/requests.js";
import { WorkerClient } from "../element/worker-client.js";
import { unpack } from "../pages/packing.js";
import { bindCamera, recordingStem, saveStream } from "../pages/viewer/saving.js";
import { bindShortcuts, playerShortcuts } from "../pages/viewer/shortcuts.js";
import { bindFullScreen, showStatus } from "../pages/viewer/toolbar.js";
import { bindZooming } from "../pages/viewer/zooming.js";
import { TilecastView } from "../tilecast-view.js";

/** @param {() => Worker} startWorker */
export function start(startWorker) {
    WorkerClient.startWorker = startWorker;
    const view = byId("view", TilecastView);
    // The page holds no name, so that it needs no escaping and can be renamed.
    const name = percentDecode(location.pathname.split("/").at(-1) || "recording");
    byId("needs-scripts", HTMLElement).remove();
    drawIcons();

    bindCamera(view, () => name);
    byId("save-stream", HTMLButtonElement).onclick = () =>
        view.contents && saveStream(view.contents, recordingStem(view.contents, name));
    bindFullScreen(() => false);
    bindShortcuts([...playerShortcuts(view), ...bindZooming(view, () => {})]);
    for (const type of ["statechange", "exactchange", "resize", "zoom"]) {
        view.addEventListener(type, () => showStatus(view, name, null));
    }
    view.recording = unpack(document);
}
