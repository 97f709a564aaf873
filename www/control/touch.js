// Fingers on the picture. One clicks, drags, or by staying put gives a right click. Two are the
// viewport's, and scroll with whatever it has no room for.

import { Notches } from "./mouse.js";

/** @import { Point } from "../worker/protocol.js" */
/** @import { PointerContext } from "./forwarder.js" */

/** A finger that strays less has not moved. */
const SLOP_PX = 10;
const LONG_PRESS_MS = 550;
const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PX = 24;
const NOTCH_PX = 40;

const distance = (/** @type {Point} */ a, /** @type {Point} */ b) => Math.hypot(a.x - b.x, a.y - b.y);

export class Touch {
    #context;
    /** @type {{id: number, from: Point, dragging: boolean} | null} */
    #finger = null;
    #longPress = 0;
    #lastTap = { at: { x: 0, y: 0 }, ms: -Infinity };

    /** @param {PointerContext} context */
    constructor(context) {
        this.#context = context;
        const { sender, screen, place, signal } = context;
        const { element, gestures } = screen;
        const on = (/** @type {string} */ type, /** @type {(event: PointerEvent) => void} */ act) =>
            element.addEventListener(type, /** @type {EventListener} */ (act), { signal });
        on("pointerdown", (event) => event.pointerType === "touch" && this.#onDown(event));
        on("pointermove", (event) => this.#onMove(event));
        on("pointerup", (event) => this.#onUp(event));
        on("pointercancel", () => this.forget());

        const notches = new Notches(NOTCH_PX);
        gestures.onOverscroll = (by, at) => {
            const turn = notches.add(by);
            if (turn) sender.send({ do: "scroll", ...turn, ...place(at) });
        };
        signal.addEventListener("abort", () => (gestures.onOverscroll = null));
    }

    forget() {
        clearTimeout(this.#longPress);
        if (this.#finger?.dragging) {
            this.#context.sender.hold({ button: "left" }, false);
            this.#context.afterRelease();
        }
        this.#finger = null;
    }

    /** @param {PointerEvent} event */
    #onDown({ isPrimary, pointerId, target, x, y }) {
        this.forget();
        if (!isPrimary || target === this.#context.screen.element) return;
        const from = { x, y };
        this.#finger = { id: pointerId, from, dragging: false };
        this.#longPress = setTimeout(() => this.#click(from, "right"), LONG_PRESS_MS);
    }

    /** @param {PointerEvent} event */
    #onMove(event) {
        const { sender, place, beforePress } = this.#context;
        const finger = this.#finger;
        if (finger?.id !== event.pointerId) return;
        if (!finger.dragging) {
            if (distance(finger.from, event) < SLOP_PX) return;
            clearTimeout(this.#longPress);
            finger.dragging = true;
            beforePress(finger.from);
            sender.hold({ button: "left" }, true, place(finger.from));
        }
        sender.move(place(event));
    }

    /** @param {PointerEvent} event */
    #onUp({ pointerId, timeStamp }) {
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
        const { sender, place, beforePress, afterRelease } = this.#context;
        this.#finger = null;
        beforePress(at);
        sender.send({ do: "click", button, ...place(at) });
        afterRelease();
    }
}
