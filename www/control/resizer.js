// Makes the remote screen as large as the element. Only a virtual screen is resized: a physical
// monitor would change under the eyes of whoever sits at it.

import { onDensityChange } from "../common/dom.js";
import { sleep } from "../common/time.js";

/** @import { Screen } from "../element/screen.js" */
/** @import { InputSender } from "./sender.js" */

/** @typedef {{width: number, height: number}} Size */

/** Every resize redraws the whole screen, so it waits until the window has stopped changing. */
const SETTLE_MS = 300;
/** A smaller element is hidden or collapsed, and no place to work in. */
const SMALLEST_SIDE_PX = 120;
/** Up to this far past the largest size, a border is better than pixels of twice the size. */
const BORDER_RATIO = 1.25;

/**
 * Each of the screen's pixels covers a whole number of the display's, so none is blurred.
 * @param {Size} room in CSS pixels
 * @param {Size} largest
 * @param {number} density
 * @param {boolean} coarse whether the screen's pixels should be as large as CSS pixels
 * @returns {Size & {scale: number}}
 */
export function sizeFor(room, largest, density, coarse) {
    // Layout gives a whole number of the display's pixels with a small error.
    const [width, height] = [room.width, room.height].map((side) => Math.floor(side * density + 0.05));
    const coarsest = Math.max(1, Math.round(density));
    const excess = Math.max(width / largest.width, height / largest.height) / BORDER_RATIO;
    const scale = coarse ? coarsest : Math.min(Math.ceil(excess), coarsest);
    return {
        width: Math.min(Math.floor(width / scale), largest.width),
        height: Math.min(Math.floor(height / scale), largest.height),
        scale,
    };
}

/**
 * @typedef {object} ResizerCallbacks
 * @property {() => Promise<Size | null>} readLargest null if the screen cannot be resized
 * @property {(error: unknown) => void} onError
 */

export class Resizer {
    #sender;
    #screen;
    #callbacks;
    #ended;
    /** @type {string | null} the element's `resize` attribute */
    #mode;
    #pending = new AbortController();

    /**
     * @param {InputSender} sender
     * @param {Screen} screen
     * @param {string | null} mode
     * @param {ResizerCallbacks} callbacks
     * @param {AbortSignal} signal
     */
    constructor(sender, screen, mode, callbacks, signal) {
        this.#sender = sender;
        this.#screen = screen;
        this.#callbacks = callbacks;
        this.#ended = signal;
        this.#mode = mode;
        // An observer reports the first size too, which is no change.
        let reports = 0;
        const observer = new ResizeObserver(() => reports++ > 0 && this.schedule());
        observer.observe(screen.element, { box: "border-box" });
        onDensityChange(() => this.schedule(), signal);
        signal.addEventListener("abort", () => {
            observer.disconnect();
            screen.viewport.largestFit = Infinity;
        });
    }

    /** @param {string | null} mode */
    set mode(mode) {
        if (mode === this.#mode) return;
        this.#mode = mode;
        if (mode === null) this.#screen.viewport.largestFit = Infinity;
        this.schedule();
    }

    async schedule() {
        this.#pending.abort();
        if (this.#mode === null) return;
        const signal = AbortSignal.any([(this.#pending = new AbortController()).signal, this.#ended]);
        try {
            await sleep(SETTLE_MS, signal);
            // It is asked each time, since a monitor may have been plugged in.
            const largest = signal.aborted ? null : await this.#callbacks.readLargest();
            if (largest && !signal.aborted) await this.#resize(largest);
        } catch (error) {
            if (!signal.aborted) this.#callbacks.onError(error);
        }
    }

    /** @param {Size} largest */
    async #resize(largest) {
        const { element, canvas, viewport } = this.#screen;
        const room = element.getBoundingClientRect();
        if (Math.min(room.width, room.height) < SMALLEST_SIDE_PX) return;
        const { width, height, scale } = sizeFor(room, largest, devicePixelRatio, this.#mode === "css");
        viewport.largestFit = scale;
        if (width !== canvas.width || height !== canvas.height) await this.#sender.call("resize", { width, height });
    }
}
