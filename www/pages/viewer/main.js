// The viewer: a <tilecast-view> under a bar. Controls change the choices in the address bar, and
// `applyChoices` makes the page follow them.

import { byId } from "../../common/dom.js";
import { drawIcons } from "../../common/icons.js";
import { TilecastView } from "../../tilecast-view.js";
import { Token } from "../token.js";
import {
    choice,
    choose,
    chosenFile,
    clearViewChoices,
    followChoices,
    hasViewChoices,
    isOn,
    viewUrl,
} from "./choices.js";
import { Panel } from "./panel.js";
import { PictureMenu } from "./picture-menu.js";
import { playerShortcuts } from "./player-keys.js";
import { bindRecordings, recordingName, replaySource } from "./recordings.js";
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

function applyChoices() {
    view.recording = chosenFile();
    view.src = replaySource() ?? viewUrl("stream?stats=1").href;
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

function bindControls() {
    button("actual").onclick = () =>
        choose({ zoom: choice("zoom") === "actual" ? null : "actual" });
    button("panel-toggle").onclick = () => choose({ panel: isOn("panel") ? null : "1" });
    button("full-screen").hidden = !document.fullscreenEnabled;
    button("full-screen").onclick = () =>
        document.fullscreenElement ? document.exitFullscreen() : view.requestFullscreen();
    button("retry").onclick = () => view.reload();
    button("whole-screen").onclick = clearViewChoices;
    bindRecordings(view);
    bindShortcuts(playerShortcuts(view));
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
followChoices(applyChoices);
