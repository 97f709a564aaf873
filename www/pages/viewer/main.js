// The viewer: a <tilecast-view> under a bar. Controls change the choices in the address bar, and
// `applyChoices` makes the page follow them.

import { byId } from "../../common/dom.js";
import { drawIcons } from "../../common/icons.js";
import { TokenForm } from "../../common/token-form.js";
import { TilecastView } from "../../tilecast-view.js";
import { pageToken } from "../storage.js";
import {
    adoptWindow,
    choice,
    choose,
    chosenRecording,
    clearViewChoices,
    followChoices,
    hasViewChoices,
    isOn,
    viewName,
    viewUrl,
} from "./choices.js";
import { bindOpeningControl } from "./opening-control.js";
import { Panel } from "./panel.js";
import { PictureMenu } from "./picture-menu.js";
import { bindRecordings, recordingName, replaySource } from "./recordings.js";
import { fetchTemplate } from "./saving.js";
import { bindShortcuts, playerShortcuts } from "./shortcuts.js";
import { bindControlSwitch, bindFullScreen, bindHolder, bindResizing, showStatus } from "./toolbar.js";
import { bindZooming, keepInAddress } from "./zooming.js";

/** @import { ServerStats } from "../../common/requests.js" */
/** @import { Traffic } from "../../worker/protocol.js" */

const button = (/** @type {string} */ id) => byId(id, HTMLButtonElement);

const view = byId("view", TilecastView);
const tokenForm = new TokenForm((token) => {
    pageToken.value = token;
    reconnect();
});
const panel = new Panel();
const pictureMenu = new PictureMenu();
/** @type {Traffic | null} */
let traffic = null;

function reconnect() {
    applyChoices();
    view.reload();
}

function streamUrl() {
    const url = viewUrl("stream?stats=1");
    const link = { bitrate: choice("bitrate"), draft: isOn("exact") ? "none" : choice("draft") };
    for (const [name, value] of Object.entries(link)) if (value) url.searchParams.set(name, value);
    return url;
}

function applyChoices() {
    view.recording = chosenRecording()?.file ?? null;
    view.src = replaySource() ?? streamUrl().href;
    view.setAttribute("token", pageToken.value ?? "");
    view.toggleAttribute("flash", isOn("flash"));

    const live = recordingName() === null;
    view.setAttribute("label", (live && viewName()) || "");
    panel.open = live && isOn("panel");
    button("panel-toggle").disabled = !live;
    button("panel-toggle").ariaPressed = `${live && isOn("panel")}`;
    button("go-live").hidden = live;
    pictureMenu.live = live;
    pictureMenu.showChoices();
    showState();
}

function showState() {
    showStatus(view, recordingName(), traffic);
    panel.stale = view.state !== "live";
    button("save").disabled = view.canvas.width === 0;
    const final = view.state === "refused" || view.state === "ended";
    const partial = final || view.condition === "missing" || view.condition === "hidden";
    button("retry").hidden = !final;
    button("whole-screen").hidden = !partial || !hasViewChoices();
}

function bindControls() {
    button("panel-toggle").onclick = () => choose({ panel: isOn("panel") ? null : "1" });
    bindFullScreen(() => view.controlState === "on");
    bindControlSwitch(view);
    bindHolder(view);
    bindResizing(view);
    button("retry").onclick = () => view.reload();
    button("whole-screen").onclick = clearViewChoices;
    bindRecordings(view);
    bindShortcuts([...playerShortcuts(view), ...bindZooming(view, keepInAddress(view))]);
}

/** The clip of a crash is wanted most when its server has gone too. But the first picture comes first. */
function fetchForRecordings() {
    fetchTemplate();
    import("../../trace/trace.js").catch(() => {});
}

function followView() {
    view.addEventListener("statechange", () => {
        traffic = null;
        tokenForm.ask(view.state === "unauthorized");
        if (view.state === "unauthorized" && pageToken.value) tokenForm.complain();
        if (view.state === "live") tokenForm.reset();
        if (!["idle", "connecting", "reconnecting"].includes(view.state)) fetchForRecordings();
        showState();
    });
    view.addEventListener("resize", showState);
    view.addEventListener("exactchange", showState);
    view.addEventListener("zoom", showState);
    view.addEventListener("controlchange", showState);
    view.addEventListener("window", (event) => {
        adoptWindow(/** @type {CustomEvent} */ (event).detail);
    });
    view.addEventListener("picture", () => panel.pictureChanged());
    view.addEventListener("stats", (event) => {
        const { detail } = /** @type {CustomEvent<ServerStats>} */ (event);
        panel.addStats(detail);
        pictureMenu.addStats(detail);
    });
    view.addEventListener("traffic", (event) => {
        const { detail } = /** @type {CustomEvent<Traffic>} */ (event);
        traffic = detail;
        panel.addTraffic(detail);
        showState();
    });
}

drawIcons();
byId("token-place", HTMLElement).replaceWith(tokenForm.element);
bindOpeningControl(view, applyChoices);
pageToken.takeFromAddress(reconnect);
bindControls();
followView();
followChoices(applyChoices);
