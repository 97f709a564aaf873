// Turns scrolling by pixels into the notches of a wheel.

/** @import { Point } from "../worker/protocol.js" */

const GESTURE_GAP_MS = 300;
const MOST_AT_ONCE = 20;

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
