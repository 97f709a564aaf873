// Fingers on the picture. One clicks, drags, or by staying put gives a right click. Two are the
// viewport's, and scroll with whatever it has no room for.

import { Notches } from "./notches.js";

/** @import { Point } from "../worker/protocol.js" */
/** @import { Pointing } from "./hands.js" */

/** A finger that strays less has not moved. */
const SLOP_PX = 10;
const LONG_PRESS_MS = 550;
const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PX = 24;
const NOTCH_PX = 40;

const distance = (/** @type {Point} */ a, /** @type {Point} */ b) => Math.hypot(a.x - b.x, a.y - b.y);

export class Touch {
    #pointing;
    /** @type {{id: number, from: Point, dragging: boolean} | null} */
    #finger = null;
    #longPress = 0;
    #lastTap = { at: { x: 0, y: 0 }, ms: -Infinity };

    /** @param {Pointing} pointing */
    constructor(pointing) {
        this.#pointing = pointing;
        const { link, screen, place, signal } = pointing;
        const { element, gestures } = screen;
        const on = (/** @type {string} */ type, /** @type {(event: PointerEvent) => void} */ act) =>
            element.addEventListener(type, /** @type {EventListener} */ (act), { signal });
        on("pointerdown", (event) => event.pointerType === "touch" && this.#land(event));
        on("pointermove", (event) => this.#slide(event));
        on("pointerup", (event) => this.#lift(event));
        on("pointercancel", () => this.forget());

        const notches = new Notches(NOTCH_PX);
        gestures.onOverscroll = (by, at) => {
            const turn = notches.add(by);
            if (turn) link.send({ do: "scroll", ...turn, ...place(at) });
        };
        signal.addEventListener("abort", () => (gestures.onOverscroll = null));
    }

    forget() {
        clearTimeout(this.#longPress);
        if (this.#finger?.dragging) {
            this.#pointing.link.hold({ button: "left" }, false);
            this.#pointing.afterRelease();
        }
        this.#finger = null;
    }

    /** @param {PointerEvent} event */
    #land({ isPrimary, pointerId, target, x, y }) {
        this.forget();
        if (!isPrimary || target === this.#pointing.screen.element) return;
        const from = { x, y };
        this.#finger = { id: pointerId, from, dragging: false };
        this.#longPress = setTimeout(() => this.#click(from, "right"), LONG_PRESS_MS);
    }

    /** @param {PointerEvent} event */
    #slide(event) {
        const { link, place, beforePress } = this.#pointing;
        const finger = this.#finger;
        if (finger?.id !== event.pointerId) return;
        if (!finger.dragging) {
            if (distance(finger.from, event) < SLOP_PX) return;
            clearTimeout(this.#longPress);
            finger.dragging = true;
            beforePress(finger.from);
            link.hold({ button: "left" }, true, place(finger.from));
        }
        link.move(place(event));
    }

    /** @param {PointerEvent} event */
    #lift({ pointerId, timeStamp }) {
        if (this.#finger?.id !== pointerId) return;
        const { from, dragging } = this.#finger;
        this.forget();
        if (dragging) return;
        // Programs want both clicks of a double click on one spot, which no finger manages.
        const { at, ms } = this.#lastTap;
        const second = timeStamp - ms < DOUBLE_TAP_MS && distance(at, from) < DOUBLE_TAP_PX;
        this.#lastTap = { at: second ? at : from, ms: timeStamp };
        this.#click(this.#lastTap.at, "left");
    }

    /**
     * @param {Point} at
     * @param {string} button
     */
    #click(at, button) {
        const { link, place, beforePress, afterRelease } = this.#pointing;
        this.#finger = null;
        beforePress(at);
        link.send({ do: "click", button, ...place(at) });
        afterRelease();
    }
}
