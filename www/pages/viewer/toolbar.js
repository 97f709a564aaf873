// The page's bar: its status, and its switches for control and full screen.

import { byId } from "../../common/dom.js";
import { CONDITION_INFO } from "../../common/states.js";
import { formatRate } from "../../common/units.js";
import { chosenRecording, followChoices, viewName } from "./choices.js";

/** @import { ServerStats } from "../../common/requests.js" */
/** @import { TilecastView } from "../../tilecast-view.js" */
/** @import { Traffic } from "../../worker/protocol.js" */

/**
 * The left half of the bar, and the tab's title: the state, and what is showing.
 * @param {TilecastView} view
 * @param {string | null} recordingName null for the live screen
 * @param {Traffic | null} traffic
 */
export function showStatus(view, recordingName, traffic) {
    const [label, tone] = CONDITION_INFO[view.condition].badge;
    const badge = byId("status", HTMLElement);
    badge.textContent = label;
    badge.dataset.tone = tone;

    const fidelity = byId("fidelity", HTMLElement);
    fidelity.hidden = view.canvas.width === 0 || (view.exact && view.state !== "live");
    fidelity.textContent = view.exact ? "Exact" : "Draft";
    fidelity.dataset.tone = view.exact ? "" : "warn";
    fidelity.title = view.exact ? "Every pixel is the screen's own." : "What moves fast is lossy, or late. It becomes exact as it rests.";

    const { width, height } = view.canvas;
    const { scale } = view.lens;
    const flowing = view.state === "live" && traffic;
    const parts = [
        recordingName ?? (viewName() && `\u2068${viewName()}\u2069`),
        width > 0 && `${width} × ${height}`,
        width > 0 && scale && scale !== 1 && `${Math.round(100 * scale)}%`,
        flowing && `${Math.round(traffic.fps)} fps`,
        flowing && formatRate(traffic.bytesPerSecond),
    ];
    byId("readout", HTMLElement).textContent = parts.filter(Boolean).join(" · ");

    const place = location.host + location.pathname.replace(/\/[^/]*$/, "");
    const alert = view.controlState === "on" ? "In control" : tone !== "good" && label;
    const title = [alert, recordingName ?? viewName() ?? place, "tilecast"];
    document.title = title.filter(Boolean).join(" · ");
}

/**
 * The Control switch shows on a server that takes input, and is never on after a reload.
 * @param {TilecastView} view
 */
export function bindControlSwitch(view) {
    const button = byId("control", HTMLButtonElement);
    let offered = false;

    /** @param {boolean} on */
    function turn(on) {
        view.control = on;
        button.ariaChecked = `${on}`;
        button.hidden = !on && (!offered || chosenRecording() !== null);
    }

    /** Keys are for the screen, whichever button of the bar was last clicked. */
    function returnFocus() {
        if (view.control && !document.querySelector(":popover-open")) view.focus();
    }

    button.onclick = () => turn(!view.control && !button.hidden);
    followChoices(() => turn(view.control && chosenRecording() === null));
    view.addEventListener("stats", (event) => {
        offered = /** @type {CustomEvent<ServerStats>} */ (event).detail.control;
        turn(view.control);
    });
    view.addEventListener("controlchange", () => {
        if (view.controlState === "stopped") turn(false);
        else returnFocus();
    });
    addEventListener("click", ({ target }) => target === view || returnFocus());
    addEventListener("toggle", returnFocus, true);
}

// The whole page goes full screen, so that its menus work there. The bar then lies over the picture,
// and slides away while nobody wants it.

const LINGER_MS = 2500;

/** @param {() => boolean} pointerIsTaken while it is, only the handle brings the bar back */
export function bindFullScreen(pointerIsTaken) {
    const root = document.documentElement;
    const button = byId("full-screen", HTMLButtonElement);
    let timer = 0;

    function wake() {
        root.classList.add("awake");
        clearTimeout(timer);
        timer = setTimeout(() => root.classList.remove("awake"), LINGER_MS);
    }

    button.hidden = !document.fullscreenEnabled;
    button.onclick = () =>
        document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen();
    root.addEventListener("fullscreenchange", () => {
        button.ariaPressed = `${document.fullscreenElement !== null}`;
        wake();
    });
    for (const type of ["pointermove", "pointerdown"]) {
        addEventListener(type, () => pointerIsTaken() || wake());
        byId("bar", HTMLElement).addEventListener(type, wake);
    }
    byId("bar-handle", HTMLButtonElement).onclick = wake;
}
