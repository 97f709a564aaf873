// A page opens in control by the "#" part of its link, or after a reload in control. What is typed before
// control is ready reaches the screen, or else the page says that it did not.

import { tokenFields } from "../../common/requests.js";
import { hasTicket } from "../../control/tickets.js";
import { pageToken } from "../storage.js";
import { keepEarlyKeys, takeEarlyKeys } from "./early-keys.js";
import { showNote } from "./note.js";

/** @import { TilecastView } from "../../tilecast-view.js" */

const STALE_MS = 10000;

/**
 * Call it before the page takes its view token out of the address.
 * @param {TilecastView} view
 * @param {() => void} onLaterLink
 */
export function bindOpeningControl(view, onLaterLink) {
    let isOpening = takeLink(view) || hasTicket(location.href);
    if (isOpening) view.control = true;
    else takeEarlyKeys();

    addEventListener("hashchange", () => {
        if (!takeLink(view)) return;
        isOpening = view.controlState !== "on";
        if (isOpening) keepEarlyKeys();
        view.control = true;
        onLaterLink();
    });
    // A reload has no control token to see the screen with.
    view.addEventListener("viewtoken", (event) => {
        if (pageToken.value === pageToken.standIn) pageToken.value = /** @type {CustomEvent} */ (event).detail;
    });

    const settle = () => {
        if (!isOpening) return;
        const isCommonWait = view.state === "connecting" || view.state === "idle" || view.state === "live";
        if (view.control && isCommonWait && ["off", "checking", "paused"].includes(view.controlState)) return;
        isOpening = false;
        deliver(view, takeEarlyKeys());
    };
    for (const type of ["controlchange", "statechange"]) view.addEventListener(type, () => queueMicrotask(settle));
}

/**
 * Takes `control` and `name` out of the address. A query never counts: servers and proxies log it.
 * @param {TilecastView} view
 * @returns {boolean} whether it asked for control
 */
function takeLink(view) {
    const fields = tokenFields(location.hash);
    const [token, name] = [fields.get("control")?.trim(), fields.get("name")];
    if (token === undefined) return false;
    for (const taken of ["control", "name"]) fields.delete(taken);
    const url = new URL(location.href);
    url.hash = `${fields}`.replaceAll("+", "%20");
    history.replaceState(history.state, "", url);
    if (name) view.setAttribute("control-name", name);
    if (token) view.setAttribute("control-token", (pageToken.standIn = token));
    return true;
}

/**
 * @param {TilecastView} view
 * @param {KeyboardEvent[]} keys
 */
function deliver(view, keys) {
    if (keys.length === 0) return;
    view.focus();
    const field = view.controlState === "on" && view.shadowRoot?.activeElement;
    // The browser may have acted on a shortcut itself, and a dead key needs a real field.
    const isPlain = (/** @type {KeyboardEvent} */ it) =>
        !it.ctrlKey && !it.metaKey && !it.altKey && !/^(Dead|Process|Unidentified)$/.test(it.key);
    if (!field || !keys.every(isPlain) || performance.now() - keys[0].timeStamp > STALE_MS) {
        showNote("What you typed while the page was loading has not been sent to the screen.", "warn");
        return;
    }
    for (const { key, code, shiftKey } of keys) {
        field.dispatchEvent(new KeyboardEvent("keydown", { key, code, shiftKey }));
        field.dispatchEvent(new KeyboardEvent("keyup", { key, code }));
    }
}
