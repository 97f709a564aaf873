// A mouse or a pen on the picture.

import { wheelPixels } from "../element/gestures.js";
import { Notches } from "./notches.js";

/** @import { Pointing } from "./hands.js" */
/** @import { Keyboard } from "./keyboard.js" */

/** By their bits in an event's `buttons`. */
const BUTTONS = ["left", "right", "middle", "back", "forward"];
/** Browsers give a wheel's notch as 100 to 120 pixels. */
const NOTCH_PX = 110;

export class Mouse {
    #pointing;
    #keyboard;
    #notches = new Notches(NOTCH_PX);
    /** Whether a press began on the picture. One that began elsewhere only passes over it. */
    #pressing = false;

    /**
     * @param {Pointing} pointing
     * @param {Keyboard} keyboard
     */
    constructor(pointing, keyboard) {
        this.#pointing = pointing;
        this.#keyboard = keyboard;
        const { signal } = pointing;
        const { sheet } = pointing.screen;
        for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"]) {
            sheet.addEventListener(type, (event) => this.#follow(/** @type {PointerEvent} */ (event)), { signal });
        }
        sheet.addEventListener("wheel", (event) => this.#wheel(event), { signal, passive: false });
        // These would take the focus, show a menu, paste, or go back.
        for (const type of ["mousedown", "mouseup", "auxclick", "contextmenu"]) {
            sheet.addEventListener(type, (event) => event.preventDefault(), { signal });
        }
    }

    forget() {
        this.#pressing = false;
    }

    /** @param {PointerEvent} event a second button comes and goes in a "pointermove" */
    #follow(event) {
        if (event.pointerType === "touch") return;
        const { link, screen, place, beforePress, afterRelease } = this.#pointing;
        if (event.type === "pointerdown") {
            beforePress(event);
            screen.sheet.setPointerCapture(event.pointerId);
            this.#pressing = true;
        }
        const cancelled = event.type === "pointercancel";
        const point = place(event);
        if (this.#pressing) this.#keyboard.followModifiers(event);
        if (!cancelled && event.type !== "pointerdown") link.move(point);
        if (!this.#pressing) return;

        const bits = cancelled ? 0 : event.buttons;
        BUTTONS.forEach((button, bit) => link.hold({ button }, (bits & (1 << bit)) !== 0, point));
        this.#pressing = bits !== 0;
        if (!this.#pressing) afterRelease();
    }

    /** @param {WheelEvent} event */
    #wheel(event) {
        // A touchpad's pinch comes with a Ctrl that nobody holds, and is for the viewport.
        if (event.ctrlKey && !this.#keyboard.pressed.has("Control")) return;
        event.preventDefault();
        event.stopPropagation();
        const { link, place } = this.#pointing;
        const turn = this.#notches.add(wheelPixels(event));
        if (turn) link.send({ do: "scroll", ...turn, ...place(event) });
    }
}
