// One spell of control: joins the keyboard, the mouse, the fingers and the clipboard to a link.

import { Clipboard } from "./clipboard.js";
import { Keyboard } from "./keyboard.js";
import { Mouse } from "./mouse.js";
import { Touch } from "./touch.js";

/** @import { Point } from "../worker/protocol.js" */
/** @import { Screen } from "../element/screen.js" */
/** @import { Link } from "./link.js" */
/** @import { TextField } from "./text-field.js" */

/**
 * @typedef {object} Pointing what the mouse and the fingers share
 * @property {Link} link
 * @property {Screen} screen
 * @property {(at: Point) => Point} place from the window to the picture's nearest point
 * @property {(at: Point) => void} beforePress
 * @property {() => void} afterRelease
 * @property {AbortSignal} signal ends the spell
 */

export class Hands {
    #spell = new AbortController();

    /**
     * @param {Link} link
     * @param {Screen} screen
     * @param {TextField} field
     * @param {{onLatch: () => void, onEscape: () => void}} callbacks
     */
    constructor(link, screen, field, { onLatch, onEscape }) {
        const { signal } = this.#spell;
        const keyboard = (this.keyboard = new Keyboard(link, onLatch));
        const clipboard = (this.clipboard = new Clipboard(link, field.input, signal));
        keyboard.onChord = (chord, send) => {
            field.forget();
            if (chord === "Control+Alt+k") onEscape();
            else clipboard.accompany(chord, send);
        };

        /** @type {Pointing} */
        const pointing = {
            link,
            screen,
            signal,
            place: (at) => placeIn(screen, at),
            beforePress: (at) => {
                field.focus();
                field.forget();
                field.moveTo(at);
            },
            afterRelease: () => {
                keyboard.unlatch();
                clipboard.lookAfterClick();
            },
        };
        this.mouse = new Mouse(pointing, keyboard);
        this.touch = new Touch(pointing);
        this.#bindKeys(field.input);
        this.#bindLeaving(field.input);
    }

    end() {
        this.letGo();
        this.#spell.abort();
    }

    /** @param {HTMLElement} input */
    #bindKeys(input) {
        const { signal } = this.#spell;
        const keyDown = (/** @type {KeyboardEvent} */ event) => {
            event.stopPropagation();
            if (this.keyboard.keyDown(event) && !this.clipboard.awaitsPaste) event.preventDefault();
        };
        const keyUp = (/** @type {KeyboardEvent} */ event) => {
            event.stopPropagation();
            event.preventDefault();
            this.clipboard.stopAwaiting();
            this.keyboard.keyUp(event);
        };
        input.addEventListener("keydown", keyDown, { signal });
        input.addEventListener("keyup", keyUp, { signal });

        // In full screen, Chromium then passes on even Esc, Alt+Tab and Ctrl+W.
        const { keyboard } = /** @type {any} */ (navigator);
        keyboard?.lock().catch(() => {});
        signal.addEventListener("abort", () => keyboard?.unlock());
    }

    /** @param {HTMLElement} input */
    #bindLeaving(input) {
        const { signal } = this.#spell;
        input.addEventListener("blur", () => this.letGo(), { signal });
        for (const type of ["blur", "pagehide"]) addEventListener(type, () => this.letGo(), { signal });
        // Ctrl+W is the browser's, though it was surely meant for the screen.
        const question = (/** @type {Event} */ event) => {
            if (this.keyboard.pressed.has("Control")) event.preventDefault();
        };
        addEventListener("beforeunload", question, { signal });
    }

    letGo() {
        this.clipboard.stopAwaiting();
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
function placeIn({ lens, canvas }, at) {
    const { x, y } = lens.pointAt(at);
    const within = (/** @type {number} */ value, /** @type {number} */ size) =>
        Math.max(0, Math.min(Math.floor(64 * value), 64 * size - 1)) / 64;
    return { x: within(x, canvas.width), y: within(y, canvas.height) };
}
