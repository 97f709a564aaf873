// Forwards the keyboard, the mouse, touches and the clipboard to the server, until control ends.

import { Clipboard } from "./clipboard.js";
import { Keyboard } from "./keyboard.js";
import { Mouse } from "./mouse.js";
import { Touch } from "./touch.js";

/** @import { Point } from "../worker/protocol.js" */
/** @import { Screen } from "../element/screen.js" */
/** @import { InputSender } from "./sender.js" */
/** @import { TextField } from "./text-field.js" */

/**
 * @typedef {object} PointerContext what the mouse and the fingers share
 * @property {InputSender} sender
 * @property {Screen} screen
 * @property {(at: Point) => Point} place from the window to the picture's nearest point
 * @property {(at: Point) => void} beforePress
 * @property {() => void} afterRelease
 * @property {AbortSignal} signal aborts when control ends
 */

export class InputForwarder {
    #lifetime = new AbortController();

    /**
     * @param {InputSender} sender
     * @param {Screen} screen
     * @param {TextField} field
     * @param {() => void} onLatch
     */
    constructor(sender, screen, field, onLatch) {
        const { signal } = this.#lifetime;
        const keyboard = (this.keyboard = new Keyboard(sender, () => {
            field.awaitsShortcut = this.keyboard.latched.size > 0;
            onLatch();
        }));
        const clipboard = (this.clipboard = new Clipboard(sender, field.input, signal));
        keyboard.onChord = (chord, send) => {
            field.forget();
            clipboard.onChord(chord, send);
        };

        /** @type {PointerContext} */
        const context = {
            sender,
            screen,
            signal,
            place: (at) => placeIn(screen, at),
            beforePress: (at) => {
                field.focus();
                field.forget();
                field.moveTo(at);
            },
            afterRelease: () => keyboard.unlatch(),
        };
        this.mouse = new Mouse(context, keyboard);
        this.touch = new Touch(context);
        this.#bindKeys(field.input);
        this.#bindLeaving(field.input);
    }

    /** Aborts when it ends. */
    get signal() {
        return this.#lifetime.signal;
    }

    end() {
        this.releaseAll();
        this.#lifetime.abort();
    }

    /** @param {HTMLElement} input */
    #bindKeys(input) {
        const { signal } = this.#lifetime;
        const keyDown = (/** @type {KeyboardEvent} */ event) => {
            event.stopPropagation();
            if (this.keyboard.keyDown(event) && !this.clipboard.awaitsPaste) event.preventDefault();
        };
        const keyUp = (/** @type {KeyboardEvent} */ event) => {
            event.stopPropagation();
            event.preventDefault();
            this.clipboard.sendPendingPaste();
            this.keyboard.keyUp(event);
        };
        input.addEventListener("keydown", keyDown, { signal });
        input.addEventListener("keyup", keyUp, { signal });
        // Firefox opens its own menu for the Menu key, though that key was taken.
        input.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });

        // In full screen, Chromium then passes on even Esc, Alt+Tab and Ctrl+W.
        const { keyboard } = /** @type {any} */ (navigator);
        keyboard?.lock().catch(() => {});
        signal.addEventListener("abort", () => keyboard?.unlock());
    }

    /** @param {HTMLElement} input */
    #bindLeaving(input) {
        const { signal } = this.#lifetime;
        input.addEventListener("blur", () => this.releaseAll(), { signal });
        for (const type of ["blur", "pagehide"]) addEventListener(type, () => this.releaseAll(), { signal });
        // Ctrl+W is the browser's, though it was surely meant for the screen.
        const question = (/** @type {Event} */ event) => {
            if (this.keyboard.pressed.has("Control")) event.preventDefault();
        };
        addEventListener("beforeunload", question, { signal });
    }

    releaseAll() {
        this.clipboard.sendPendingPaste();
        this.mouse.forget();
        this.touch.forget();
        this.keyboard.releaseAll();
    }
}

/**
 * A fraction keeps its worth where the picture is smaller than the screen.
 * @param {Screen} screen
 * @param {Point} at
 */
function placeIn({ viewport, canvas }, at) {
    const { x, y } = viewport.pointAt(at);
    const within = (/** @type {number} */ value, /** @type {number} */ size) =>
        Math.max(0, Math.min(Math.floor(64 * value), 64 * size - 1)) / 64;
    return { x: within(x, canvas.width), y: within(y, canvas.height) };
}
