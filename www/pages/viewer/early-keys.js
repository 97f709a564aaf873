// Keeps the keys that are typed while the page loads: after a reload they may be meant for the screen.
// It imports nothing, so that it runs long before the other modules.

/** @type {KeyboardEvent[]} */
const keys = [];
let keeps = true;

addEventListener("keydown", (event) => {
    const [target] = event.composedPath();
    if (!keeps || target instanceof HTMLInputElement) return;
    event.stopImmediatePropagation();
    if (/^(Shift|Control|Alt|AltGraph|Meta|CapsLock|F5)$/.test(event.key)) return;
    // The reload's own keys may still be down.
    if (event.repeat && keys.length === 0) return;
    if (!event.ctrlKey && !event.metaKey && event.key !== "Tab") event.preventDefault();
    keys.push(event);
}, true);

/** Gives them, and keeps no more. */
export function takeEarlyKeys() {
    keeps = false;
    return keys.splice(0);
}

export function keepEarlyKeys() {
    keeps = true;
}
