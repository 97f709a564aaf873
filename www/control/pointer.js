// Gives the browser's own pointer the shape of the remote one, so that it moves without delay.

import { contextOf, imageOfBase64, make } from "../common/dom.js";

/** @import { Screen } from "../element/screen.js" */
/** @import { InputSender } from "./sender.js" */

/**
 * @typedef {{shape: "unknown" | "hidden"} | {shape: "image", png: string, x: number, y: number}} CursorNotice
 * @typedef {{image: ImageBitmap, x: number, y: number}} Shape with its hotspot
 */

/** In CSS pixels. Browsers take no larger pointer, and a smaller one is hard to find. */
const LARGEST_PX = 120;
const SMALLEST_PX = 14;
/** Programs show a hidden pointer again when it moves, but a round trip later, and some never do. */
const DOT_SHOWS_MS = 1000;
const DOT_RADIUS_PX = 3;

export class LocalPointer {
    #screen;
    /** @type {Shape | "unknown" | "hidden"} */
    #shape = "unknown";
    /** The screen's pixels for each of the picture's. */
    #reduction = 1;
    #dot = 0;

    /**
     * @param {InputSender} sender
     * @param {Screen} screen
     * @param {AbortSignal} signal
     */
    constructor(sender, screen, signal) {
        this.#screen = screen;
        /** @type {CursorNotice} */
        let latest;
        const follow = async (/** @type {CursorNotice} */ notice) => {
            latest = notice;
            const shape = notice.shape === "image" ? { ...notice, image: await imageOfBase64(notice.png) } : notice.shape;
            if (notice !== latest || signal.aborted) return;
            this.#shape = shape;
            this.draw();
        };
        sender.listen("cursor", follow, signal);
        screen.layers.addEventListener("pointermove", () => this.#noteMove(), { signal });
        signal.addEventListener("abort", () => {
            this.#shape = "unknown";
            this.draw();
        });
    }

    /** @param {number} reduction */
    set reduction(reduction) {
        this.#reduction = reduction;
        this.draw();
    }

    /** Call it whenever the picture's scale or the display's density may have changed. */
    draw() {
        const { canvas, layers } = this.#screen;
        const shape = this.#shape;
        if (shape === "unknown" || canvas.width === 0) {
            layers.style.cursor = "";
        } else if (shape === "hidden") {
            layers.style.cursor = this.#dot ? dotCursor() : "none";
        } else {
            layers.style.cursor = cursorOf(shape, canvas.getBoundingClientRect().width / canvas.width / this.#reduction);
        }
    }

    #noteMove() {
        const wasAtRest = !this.#dot;
        clearTimeout(this.#dot);
        this.#dot = setTimeout(() => {
            this.#dot = 0;
            if (this.#shape === "hidden") this.draw();
        }, DOT_SHOWS_MS);
        if (wasAtRest && this.#shape === "hidden") this.draw();
    }
}

/**
 * @param {Shape} shape
 * @param {number} wanted CSS pixels for each of its own
 */
function cursorOf({ image, x, y }, wanted) {
    const density = devicePixelRatio;
    // The hotspot may lie outside the image.
    const side = Math.max(image.width, image.height, x + 1, y + 1, image.width - x, image.height - y);
    const least = Math.min(SMALLEST_PX / side, 1 / density);
    const asked = density * Math.min(Math.max(wanted, least), LARGEST_PX / side);
    const isWhole = Math.abs(asked - Math.round(asked)) < 0.01;
    const scale = isWhole ? Math.round(asked) : asked;

    // A hotspot counts in whole CSS pixels, so the image moves to suit it.
    const [hotX, hotY] = [x, y].map((at) => Math.ceil((Math.max(at, 0) * scale) / density));
    const [left, top] = [hotX * density - x * scale, hotY * density - y * scale].map(Math.round);
    const [width, height] = [image.width, image.height].map((length) => Math.max(1, Math.round(length * scale)));
    const canvas = make("canvas");
    canvas.width = Math.max(left + width, Math.ceil((hotX + 1) * density));
    canvas.height = Math.max(top + height, Math.ceil((hotY + 1) * density));
    const context = contextOf(canvas);
    context.imageSmoothingEnabled = !isWhole;
    context.imageSmoothingQuality = "high";
    context.drawImage(image, left, top, width, height);
    return cssCursor(canvas, hotX, hotY);
}

function dotCursor() {
    const canvas = make("canvas");
    canvas.width = canvas.height = Math.ceil(2 * DOT_RADIUS_PX * devicePixelRatio);
    const context = contextOf(canvas);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.arc(DOT_RADIUS_PX, DOT_RADIUS_PX, DOT_RADIUS_PX - 0.5, 0, 2 * Math.PI);
    context.strokeStyle = "#fff";
    context.fill();
    context.stroke();
    return cssCursor(canvas, DOT_RADIUS_PX, DOT_RADIUS_PX);
}

/**
 * @param {HTMLCanvasElement} canvas in the display's pixels
 * @param {number} x of the hotspot, in CSS pixels
 * @param {number} y
 */
function cssCursor(canvas, x, y) {
    return `image-set(url("${canvas.toDataURL()}") ${devicePixelRatio}x) ${x} ${y}, default`;
}
