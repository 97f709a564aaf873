// The Save button of a recording.

import { byId } from "../../common/dom.js";
import { explain, request } from "../../common/requests.js";
import { pack } from "../packing.js";
import { showNote, showNoteWhile } from "./note.js";
import { download, recordingStem, saveStream } from "./saving.js";

/** @import { TilecastView } from "../../tilecast-view.js" */
/** @import { Contents } from "../../worker/protocol.js" */

/** @type {Blob | null} */
let template = null;

async function fetchTemplate() {
    return (template ??= await (await request("player.template", {})).blob());
}

/**
 * @param {TilecastView} view
 * @param {() => string | null} fileName of the recording that shows, if it came from a file
 */
export function bindSaveMenu(view, fileName) {
    const button = byId("save-recording", HTMLButtonElement);
    view.addEventListener("statechange", () => (button.hidden = !view.contents));
    // The clip of a crash is wanted most when its server has gone too.
    view.addEventListener("open", () => fetchTemplate().catch(() => {}));

    /** @type {(id: string, save: (contents: Contents, stem: string) => Promise<void>) => void} */
    const bind = (id, save) => {
        byId(id, HTMLButtonElement).onclick = async () => {
            byId("save-menu", HTMLElement).hidePopover();
            const { contents } = view;
            if (!contents) return;
            try {
                await showNoteWhile("Saving…", save(contents, recordingStem(contents, fileName())));
            } catch (error) {
                showNote(`It was not saved: ${explain(error, location.href)}.`, "bad");
            }
        };
    };
    bind("save-stream", saveStream);
    bind("save-page", async ({ file }, stem) => {
        download(await pack(await fetchTemplate(), file), `${stem}.html`);
    });
}
