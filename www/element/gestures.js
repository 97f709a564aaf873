// Zooms and pans by wheel, drag, pinch and double click.

/** @import { Point } from "../worker/protocol.js" */
/** @import { Viewport } from "./viewport.js" */

/** Of a wheel. A touchpad's pinch comes as a wheel with Ctrl, in far smaller steps. */
const PIXELS_TO_DOUBLE = 350;
const PINCH_PIXELS_TO_DOUBLE = 70;
const LARGEST_PINCH_STEP = 30;
/** By a wheel event's deltaMode: pixels, lines or pages. */
const WHEEL_UNIT_PX = [1, 36, 600];
/** Two fingers whose gap changes by less are sliding, not pinching. */
const PINCH_SLOP = 1.2;

/** @param {WheelEvent} event */
export function wheelPixels({ deltaMode, deltaX, deltaY }) {
    return { x: deltaX * WHEEL_UNIT_PX[deltaMode], y: deltaY * WHEEL_UNIT_PX[deltaMode] };
}

export class Gestures {
    /** Whether the plain wheel zooms. On somebody's page it had better scroll. */
    wheelZooms = false;
    /**
     * While this is set, one finger is somebody else's, and so is what two slide past the edges.
     * @type {((by: Point, at: Point) => void) | null}
     */
    onOverscroll = null;
    #viewport;
    /** @type {Map<number, Point>} */
    #pointers = new Map();
    /** Between the fingers, when the last one came or went; 0 once they are pinching. */
    #firstGap = 0;

    /**
     * @param {HTMLElement} frame
     * @param {Viewport} viewport
     */
    constructor(frame, viewport) {
        this.#viewport = viewport;
        frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
        frame.addEventListener("dblclick", ({ x, y }) => {
            if (this.onOverscroll) return;
            if (viewport.scale === null) viewport.toggleActual({ x, y });
            else viewport.fit();
        });
        frame.addEventListener("pointerdown", (event) => {
            const { pointerId, x, y } = event;
            const onScrollBar = event.target === frame && event.pointerType === "mouse";
            if (onScrollBar || event.button > 1) return;
            /** @type {Element} */ (event.target).setPointerCapture(pointerId);
            this.#pointers.set(pointerId, { x, y });
            this.#firstGap = this.#pinch().gap;
        });
        frame.addEventListener("pointermove", (event) => this.#move(event));
        for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
            frame.addEventListener(type, ({ pointerId }) => this.#pointers.delete(pointerId));
        }
    }

    /** @param {WheelEvent} event */
    #wheel(event) {
        const { x, y } = wheelPixels(event);
        const plain = this.wheelZooms && !event.shiftKey && Math.abs(y) > Math.abs(x);
        if (!event.ctrlKey && !plain) return;
        event.preventDefault();
        const pinch = event.ctrlKey && Math.abs(y) < LARGEST_PINCH_STEP;
        const factor = 2 ** (-y / (pinch ? PINCH_PIXELS_TO_DOUBLE : PIXELS_TO_DOUBLE));
        this.#viewport.zoomBy(factor, { x: event.x, y: event.y });
    }

    /** @param {PointerEvent} event */
    #move({ pointerId, x, y }) {
        if (!this.#pointers.has(pointerId)) return;
        const before = this.#pinch();
        this.#pointers.set(pointerId, { x, y });
        const { middle, gap } = this.#pinch();
        if (gap === 0 && this.onOverscroll) return;

        const left = this.#viewport.panBy(before.middle.x - middle.x, before.middle.y - middle.y);
        if (gap === 0 || before.gap === 0) return;
        const spread = gap / (this.#firstGap || before.gap);
        if (this.#firstGap && Math.max(spread, 1 / spread) < PINCH_SLOP) {
            this.onOverscroll?.(left, middle);
        } else {
            this.#firstGap = 0;
            this.#viewport.zoomBy(spread, middle);
        }
    }

    /** Of the first two fingers. */
    #pinch() {
        const [a, b = a] = this.#pointers.values();
        const middle = { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
        return { middle, gap: Math.hypot(a.x - b.x, a.y - b.y) };
    }
}
