// Keyboard shortcuts. A control with a `data-key` is clicked by that key.

import { byId, make } from "../../common/dom.js";

/** @import { TilecastView } from "../../tilecast-view.js" */

/**
 * @typedef {object} Shortcut
 * @property {string} label
 * @property {Record<string, () => void>} keys
 * @property {(event: KeyboardEvent) => boolean} [applies] by default, always
 */

/** @type {Record<string, string>} */
const KEY_CAPS = { " ": "Space", ArrowLeft: "←", ArrowUp: "↑", ArrowDown: "↓", ArrowRight: "→" };

/** @param {Shortcut[]} others of those that share a key, the first that applies gets it */
export function bindShortcuts(others) {
    const all = [...controlShortcuts(), ...others];
    list(all);

    addEventListener("keydown", (event) => {
        if (event.ctrlKey || event.metaKey || event.altKey || !claimKey(event)) return;
        const shortcuts = all.filter(({ applies }) => applies?.(event) ?? true);
        const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
        const action = shortcuts.find(({ keys }) => Object.hasOwn(keys, key))?.keys[key];
        if (!action) return;
        event.preventDefault();
        action();
    });
}

/** @returns {Shortcut[]} */
function controlShortcuts() {
    const controls = /** @type {NodeListOf<HTMLElement>} */ (
        document.querySelectorAll("[data-key]")
    );
    return [...controls].map((control) => {
        const key = control.dataset.key ?? "";
        const text = control.ariaLabel ?? (control.closest("label") ?? control).textContent;
        const label = (text ?? "").trim();
        control.title = `${label} (${capOf(key)})`;
        control.setAttribute("aria-keyshortcuts", key);
        // A held key steps on through a recording, but saves one snapshot and toggles once.
        return { label, keys: { [key]: () => control.click() }, applies: ({ repeat }) => !repeat };
    });
}

/** @param {Shortcut[]} shortcuts */
function list(shortcuts) {
    const rows = shortcuts.flatMap(({ label, keys }) => [
        make("dt", {}, label),
        make("dd", {}, ...Object.keys(keys).map((key) => make("kbd", {}, capOf(key)))),
    ]);
    byId("shortcut-list", HTMLElement).append(...rows);
}

/** @param {string} key */
function capOf(key) {
    return KEY_CAPS[key] ?? key[0].toUpperCase() + key.slice(1);
}

// Who gets a key: the control that has the focus, or the page's shortcuts. A control that was reached
// with Tab keeps the keys that work it. One that was clicked keeps none, so that the space bar does
// not click it again.

const TYPED_IN = "textarea, input:not([type=checkbox], [type=range])";

let byPointer = false;
addEventListener("pointerdown", () => (byPointer = true), true);
addEventListener("keydown", ({ key }) => (byPointer &&= key !== "Tab"), true);

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} false if the control keeps it
 */
function claimKey(event) {
    const [target] = event.composedPath();
    if (!(target instanceof HTMLElement)) return true;
    if (target.matches(TYPED_IN)) return false;
    if (target.matches(".comparison input") && /^(Arrow|Home|End)/.test(event.key)) return false;
    const pressed = event.key === " " && target.matches("button, select, [type=checkbox]");
    if (byPointer) {
        if (pressed) target.blur();
        return true;
    }
    if (target.matches("summary") && event.key === " ") return false;
    // In a menu, letters find an entry of a list.
    const chooses = /^(Arrow|Home|End)/.test(event.key) || target.closest("[popover]") !== null;
    return !pressed && !(chooses && target.matches("select"));
}

const JUMP_S = 5;

/**
 * @param {TilecastView} view
 * @returns {Shortcut[]}
 */
export function playerShortcuts(view) {
    let timeS = 0;
    view.addEventListener("position", (event) => {
        timeS = /** @type {CustomEvent} */ (event).detail.timeS;
    });
    const applies = () => view.state === "playing" || view.state === "paused";
    const toggle = () => (view.state === "playing" ? view.pause() : view.play());
    // A second key may come before the position that answers the first.
    const seek = (/** @type {number} */ to) => view.seek((timeS = to));
    const jump = (/** @type {number} */ seconds) => () => seek(timeS + seconds);
    return [
        { label: "Play or pause", keys: { " ": toggle }, applies },
        {
            label: "One picture back or on",
            keys: { ",": () => view.step(-1), ".": () => view.step(1) },
            applies,
        },
        {
            label: `${JUMP_S} seconds back or on`,
            keys: { ArrowLeft: jump(-JUMP_S), ArrowRight: jump(JUMP_S) },
            applies: ({ shiftKey }) => applies() && !shiftKey,
        },
        {
            label: "The step or mark before or after",
            keys: { "[": () => view.trace?.move(-1), "]": () => view.trace?.move(1) },
            applies,
        },
        { label: "The next failure", keys: { n: () => view.trace?.nextFailure() }, applies },
        { label: "Before or after a step", keys: { b: () => view.trace?.switchSide() }, applies },
        { label: "Search the steps", keys: { "/": () => view.trace?.search() }, applies },
        {
            label: "The start or the end",
            keys: { Home: () => seek(0), End: () => seek(view.contents?.durationS ?? 0) },
            applies,
        },
    ];
}
