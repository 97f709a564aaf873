// The page's bar: its status, and its switches for control and full screen.

import { byId, isolate, setText } from "../../common/dom.js";
import { CONDITION_INFO } from "../../common/states.js";
import { formatRate, formatSpan } from "../../common/units.js";
import { choose, chosenRecording, followChoices, isOn, viewName } from "./choices.js";

/** @import { ServerStats } from "../../common/requests.js" */
/** @import { Fidelity, TilecastView } from "../../tilecast-view.js" */
/** @import { Traffic } from "../../worker/protocol.js" */

const LATE_MS = 1000;
/** The badge shows a worse picture at once, and a better one after this long, so that it does not flicker. */
const IMPROVES_AFTER_MS = 250;

/** @type {Record<Fidelity, {rank: number, label: string, tone: string, title: string}>} */
const FIDELITIES = {
    exact: { rank: 2, label: "Exact", tone: "", title: "Every pixel is the screen's own." },
    rough: { rank: 1, label: "Rough", tone: "accent", title: "Everything is there, but some of it is lossy. It becomes exact as it rests." },
    incomplete: { rank: 0, label: "Incomplete", tone: "warn", title: "Some parts are still old or blank." },
};

let shownFidelity = FIDELITIES.exact;
let improvement = 0;

/**
 * @param {TilecastView} view
 * @param {boolean} isCurrent an exact picture of the past is not called so
 */
function showFidelity(view, isCurrent) {
    const badge = byId("fidelity", HTMLElement);
    const show = () => {
        clearTimeout(improvement);
        improvement = 0;
        const { label, tone, title } = (shownFidelity = FIDELITIES[view.fidelity]);
        Object.assign(badge, { textContent: label, title }).dataset.tone = tone;
    };
    badge.hidden = view.canvas.width === 0 || (view.exact && !isCurrent);
    if (FIDELITIES[view.fidelity].rank <= shownFidelity.rank || !isCurrent) show();
    else improvement ||= setTimeout(show, IMPROVES_AFTER_MS);
}

/**
 * The left half of the bar, and the tab's title: the state, and what is showing.
 * @param {TilecastView} view
 * @param {string | null} recordingName null for the live screen
 * @param {Traffic | null} traffic
 */
export function showStatus(view, recordingName, traffic) {
    const flowing = view.state === "live" && traffic;
    const isLate = flowing && traffic.lagMs > LATE_MS;
    const [label, tone] = isLate ? [`${formatSpan(traffic.lagMs / 1000)} late`, "warn"] : CONDITION_INFO[view.condition].badge;
    const badge = byId("status", HTMLElement);
    badge.textContent = label;
    badge.dataset.tone = tone;
    badge.title = isLate ? "The screen changes faster than the link can carry." : "";
    showFidelity(view, view.state === "live" && !isLate);

    const { width, height } = view.canvas;
    const { scale } = view.lens;
    const parts = [
        recordingName ?? (viewName() && isolate(viewName())),
        width > 0 && `${width} × ${height}`,
        width > 0 && scale && scale !== 1 && `${Math.round(100 * scale)}%`,
        flowing && (traffic.fps === 0 && !isLate && view.exact ? "still" : `${Math.round(traffic.fps)} fps`),
        flowing && formatRate(traffic.bytesPerSecond),
    ];
    byId("readout", HTMLElement).textContent = parts.filter(Boolean).join(" · ");

    const place = location.host + location.pathname.replace(/\/[^/]*$/, "");
    const alert = view.controlState === "on" ? "In control" : tone !== "good" && label;
    const title = [alert, recordingName ?? viewName() ?? place, "tilecast"];
    document.title = title.filter(Boolean).join(" · ");
}

/**
 * The Control switch shows on a server that takes input.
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
        byId("bar", HTMLElement).classList.toggle("controlling", view.controlState !== "off");
        if (view.controlState === "stopped") turn(false);
        else returnFocus();
    });
    addEventListener("click", ({ target }) => {
        if (target !== view && !byId("control-place", HTMLElement).contains(/** @type {Node} */ (target))) returnFocus();
    });
    addEventListener("toggle", returnFocus, true);
}

/**
 * Tells those who only watch whose input they see. The others have the element's own bar for that.
 * @param {TilecastView} view
 */
export function bindHolder(view) {
    const badge = byId("holder", HTMLElement);
    view.addEventListener("statechange", () => setText(badge, ""));
    view.addEventListener("stats", (event) => {
        const { holder } = /** @type {CustomEvent<ServerStats>} */ (event).detail;
        setText(badge, holder ? `${isolate(holder.name)} is in control` : "");
    });
}

/**
 * The switch that makes the remote screen follow the window. It shows while that is possible.
 * @param {TilecastView} view
 */
export function bindResizing(view) {
    const button = byId("resize", HTMLButtonElement);
    button.onclick = () => {
        if (!isOn("resize")) view.lens.fit();
        choose({ resize: isOn("resize") ? null : "1" });
    };
    followChoices(() => {
        button.ariaPressed = `${isOn("resize")}`;
        if (isOn("resize")) view.setAttribute("resize", isOn("large") ? "css" : "device");
        else view.removeAttribute("resize");
    });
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
