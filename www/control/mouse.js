// A mouse or a pen on the picture, and the notches of its wheel.

import { wheelPixels } from "../element/gestures.js";

/** @import { Point } from "../worker/protocol.js" */
/** @import { PointerContext } from "./forwarder.js" */
/** @import { Keyboard } from "./keyboard.js" */

/** By their bits in an event's `buttons`. */
const BUTTONS = ["left", "right", "middle", "back", "forward"];
/** Browsers give a wheel's notch as 100 to 120 pixels. */
const NOTCH_PX = 110;
const GESTURE_GAP_MS = 300;
const MOST_AT_ONCE = 20;

export class Mouse {
    #context;
    #keyboard;
    #notches = new Notches(NOTCH_PX);
    /** Whether a press began on the picture. One that began elsewhere only passes over it. */
    #pressing = false;

    /**
     * @param {PointerContext} context
     * @param {Keyboard} keyboard
     */
    constructor(context, keyboard) {
        this.#context = context;
        this.#keyboard = keyboard;
        const { signal } = context;
        const { layers } = context.screen;
        for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) {
            layers.addEventListener(type, (event) => this.#follow(/** @type {PointerEvent} */ (event)), { signal });
        }
        layers.addEventListener("wheel", (event) => this.#wheel(event), { signal, passive: false });
        // These would take the focus, show a menu, paste, or go back.
        for (const type of ["mousedown", "mouseup", "auxclick", "contextmenu"]) {
            layers.addEventListener(type, (event) => event.preventDefault(), { signal });
        }
    }

    forget() {
        this.#pressing = false;
    }

    /** @param {PointerEvent} event a second button comes and goes in a "pointermove" */
    #follow(event) {
        if (event.pointerType === "touch") return;
        const { sender, screen, place, beforePress, afterRelease } = this.#context;
        if (event.type === "pointerdown") {
            beforePress(event);
            screen.layers.setPointerCapture(event.pointerId);
            this.#pressing = true;
        }
        const cancelled = event.type === "pointercancel";
        const point = place(event);
        if (this.#pressing) this.#keyboard.followModifiers(event);
        if (!cancelled && event.type !== "pointerdown") sender.move(point);
        if (!this.#pressing) return;

        const bits = cancelled ? 0 : event.buttons;
        BUTTONS.forEach((button, bit) => sender.hold({ button }, (bits & (1 << bit)) !== 0, point));
        this.#pressing = bits !== 0;
        if (!this.#pressing) afterRelease();
    }

    /** @param {WheelEvent} event */
    #wheel(event) {
        // A touchpad's pinch comes with a Ctrl that nobody holds, and is for the viewport.
        if (event.ctrlKey && !this.#keyboard.pressed.has("Control")) return;
        event.preventDefault();
        event.stopPropagation();
        const { sender, place } = this.#context;
        const turn = this.#notches.add(wheelPixels(event));
        if (turn) sender.send({ do: "scroll", ...turn, ...place(event) });
    }
}

/** Turns scrolling by pixels into the notches of a wheel. */
export class Notches {
    #notchPx;
    #rest = { x: 0, y: 0 };
    #lastMs = -Infinity;

    /** @param {number} notchPx */
    constructor(notchPx) {
        this.#notchPx = notchPx;
    }

    /**
     * @param {Point} pixels
     * @returns {{dx: number, dy: number} | null} null until they make up a notch
     */
    add(pixels) {
        const axis = Math.abs(pixels.x) > Math.abs(pixels.y) ? "x" : "y";
        const notches = pixels[axis] / this.#notchPx;
        if (notches === 0) return null;
        const begins = performance.now() - this.#lastMs > GESTURE_GAP_MS;
        this.#lastMs = performance.now();
        if (begins) this.#rest = { x: 0, y: 0 };

        let whole = Math.trunc(this.#rest[axis] + notches);
        // A wheel's own step always counts, and so does a touchpad's first, however small.
        if (begins || Math.abs(notches) > 0.4) {
            whole = Math.sign(notches) * Math.max(1, Math.round(Math.abs(notches)));
        } else {
            this.#rest[axis] += notches - whole;
        }
        whole = Math.max(-MOST_AT_ONCE, Math.min(whole, MOST_AT_ONCE));
        if (whole === 0) return null;
        return axis === "x" ? { dx: whole, dy: 0 } : { dx: 0, dy: whole };
    }
}
