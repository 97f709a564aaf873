// Keyboard shortcuts. A control with a `data-key` is clicked by that key; the player has its own.

import { byId, make } from "../../common/dom.js";

/** @import { TilecastView } from "../../tilecast-view.js" */
/** @typedef {{label: string, keys: Record<string, () => void>}} Shortcut */

const JUMP_S = 5;

/** @type {Record<string, string>} */
const KEY_CAPS = { " ": "Space", ArrowLeft: "←", ArrowRight: "→" };

/** @param {TilecastView} view */
export function bindShortcuts(view) {
    const ofControls = controlShortcuts();
    const ofPlayer = playerShortcuts(view);
    list([...ofControls, ...ofPlayer]);

    addEventListener("keydown", (event) => {
        if (event.ctrlKey || event.metaKey || event.altKey || belongsToControl(event)) return;
        const playback = view.state === "playing" || view.state === "paused";
        // A held key steps on through a recording, but saves one snapshot and toggles once.
        const shortcuts = [...(event.repeat ? [] : ofControls), ...(playback ? ofPlayer : [])];
        const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
        const action = shortcuts.find(({ keys }) => Object.hasOwn(keys, key))?.keys[key];
        if (!action) return;
        event.preventDefault();
        action();
    });
}

/** @param {KeyboardEvent} event */
function belongsToControl(event) {
    const [target] = event.composedPath();
    if (!(target instanceof Element)) return false;
    if (target.matches("select, [type=password]")) return true;
    return event.key === " " && target.matches("button, [type=checkbox]");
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
        return { label, keys: { [key]: () => control.click() } };
    });
}

/**
 * @param {TilecastView} view
 * @returns {Shortcut[]}
 */
function playerShortcuts(view) {
    let timeS = 0;
    view.addEventListener("position", (event) => {
        timeS = /** @type {CustomEvent} */ (event).detail.timeS;
    });
    const toggle = () => (view.state === "playing" ? view.pause() : view.play());
    const jump = (/** @type {number} */ seconds) => () => view.seek((timeS += seconds));
    return [
        { label: "Play or pause", keys: { " ": toggle } },
        {
            label: "One picture back or on",
            keys: { ",": () => view.step(-1), ".": () => view.step(1) },
        },
        {
            label: `${JUMP_S} seconds back or on`,
            keys: { ArrowLeft: jump(-JUMP_S), ArrowRight: jump(JUMP_S) },
        },
    ];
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
    return KEY_CAPS[key] ?? key.toUpperCase();
}
