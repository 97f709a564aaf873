// Keyboard shortcuts. A control with a `data-key` is clicked by that key.

import { byId, make } from "../../common/dom.js";
import { claimKey } from "./focus.js";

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
