// The viewer: a <tilecast-view> under a bar. Controls change the choices in the address bar, and
// `applyChoices` makes the page follow them.

import { byId } from "../../common/dom.js";
import { drawIcons } from "../../common/icons.js";
import { TilecastView } from "../../tilecast-view.js";
import { Token } from "../token.js";
import { choice, choose, clearViewChoices, hasViewChoices, isOn, viewUrl } from "./choices.js";
import { acceptRecordings, saveSnapshot } from "./files.js";
import { Panel } from "./panel.js";
import { PictureMenu } from "./picture-menu.js";
import { bindShortcuts } from "./shortcuts.js";
import { showStatus } from "./status.js";

/** @import { Traffic } from "../../worker/protocol.js" */
/** @import { Stats } from "../stats.js" */

const button = (/** @type {string} */ id) => byId(id, HTMLButtonElement);

const view = byId("view", TilecastView);
const token = new Token(() => {
    applyChoices();
    view.reload();
});
const panel = new Panel(token);
const pictureMenu = new PictureMenu(token);
/** @type {Traffic | null} */
let traffic = null;

/** @returns {string | null} null while the live screen shows */
function recordingName() {
    if (view.recording instanceof File) return view.recording.name;
    return choice("replay") === null ? null : "Replay";
}

function applyChoices() {
    const replay = choice("replay");
    view.src =
        replay === null
            ? viewUrl("stream?stats=1").href
            : `replay?${new URLSearchParams({ seconds: replay })}`;
    view.setAttribute("token", token.value ?? "");
    view.setAttribute("zoom", choice("zoom") ?? "fit");
    view.toggleAttribute("flash", isOn("flash"));

    const live = recordingName() === null;
    panel.open = live && isOn("panel");
    button("panel-toggle").disabled = !live;
    button("panel-toggle").ariaPressed = `${live && isOn("panel")}`;
    button("actual").ariaPressed = `${choice("zoom") === "actual"}`;
    button("go-live").hidden = live;
    pictureMenu.live = live;
    pictureMenu.showChoices();
    showState();
}

function showState() {
    showStatus(view, recordingName(), traffic);
    panel.stale = view.state !== "live";
    button("save").disabled = view.canvas.width === 0;
    button("whole-screen").hidden = !hasViewChoices();
    byId("remedies", HTMLElement).hidden = view.state !== "refused" && view.state !== "ended";
}

/**
 * @param {File | null} file
 * @param {string | null} replay a number of seconds; with neither, the live screen shows
 */
function switchTo(file, replay) {
    byId("recordings-menu", HTMLElement).hidePopover();
    // So that the space bar now goes to the player.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    view.recording = file;
    choose({ replay });
    if (replay) view.reload();
}

function bindControls() {
    button("save").onclick = () => saveSnapshot(view.canvas);
    button("actual").onclick = () =>
        choose({ zoom: choice("zoom") === "actual" ? null : "actual" });
    button("panel-toggle").onclick = () => choose({ panel: isOn("panel") ? null : "1" });
    button("full-screen").hidden = !document.fullscreenEnabled;
    button("full-screen").onclick = () =>
        document.fullscreenElement ? document.exitFullscreen() : view.requestFullscreen();
    button("retry").onclick = () => view.reload();
    button("whole-screen").onclick = clearViewChoices;
    button("go-live").onclick = () => switchTo(null, null);
    for (const entry of document.querySelectorAll("[data-replay]")) {
        entry.addEventListener("click", () => switchTo(null, entry.getAttribute("data-replay")));
    }
    acceptRecordings((file) => switchTo(file, null));
    bindShortcuts(view);
}

function followView() {
    view.addEventListener("statechange", () => {
        traffic = null;
        token.ask(view.state === "unauthorized");
        showState();
    });
    view.addEventListener("resize", showState);
    view.addEventListener("picture", () => panel.pictureChanged());
    view.addEventListener("stats", (event) => {
        const { detail } = /** @type {CustomEvent<Stats>} */ (event);
        panel.addStats(detail);
        pictureMenu.confined = detail.confined;
    });
    view.addEventListener("traffic", (event) => {
        const { detail } = /** @type {CustomEvent<Traffic>} */ (event);
        traffic = detail;
        panel.addTraffic(detail);
        showState();
    });
}

drawIcons();
byId("token-place", HTMLElement).replaceWith(token.form);
bindControls();
followView();
addEventListener("choice", applyChoices);
applyChoices();
