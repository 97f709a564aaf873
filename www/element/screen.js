// The picture: a canvas of its own size, which CSS fits to the element or shows pixel for pixel.

import { contextOf, make } from "../common/dom.js";
import { Flash } from "./flash.js";

/** @import { Patch } from "../worker/protocol.js" */

export class Screen {
    canvas = make("canvas", { width: "0", height: "0", part: "picture" });
    #context = contextOf(this.canvas);
    #flash = new Flash();
    #sheet = make(
        "div",
        { class: "sheet", role: "img", "aria-label": "The screen" },
        this.canvas,
        this.#flash.canvas,
    );
    element = make("div", { class: "screen" }, this.#sheet);
    flashing = false;

    constructor() {
        this.element.addEventListener("pointermove", (event) => this.#pan(event));
    }

    /** @param {boolean} actual one pixel of the picture to each pixel of the device */
    set actualSize(actual) {
        this.element.classList.toggle("actual", actual);
    }

    clear() {
        this.canvas.width = this.canvas.height = 0;
        this.#measure();
    }

    /**
     * @param {Patch} patch
     * @returns {boolean} whether the picture's size changed
     */
    paint({ width, height, rects, buffer, tiles }) {
        const resized = width !== this.canvas.width || height !== this.canvas.height;
        if (resized) {
            this.canvas.width = width;
            this.canvas.height = height;
            this.#measure();
        }
        let at = 0;
        for (const rect of rects) {
            const rgba = new Uint8ClampedArray(buffer, at, 4 * rect.width * rect.height);
            this.#context.putImageData(new ImageData(rgba, rect.width), rect.x, rect.y);
            at += rgba.length;
        }
        if (this.flashing) this.#flash.add(tiles, width, height);
        return resized;
    }

    /**
     * The density of pixels changes with the page's zoom, and from one monitor to another.
     * @param {AbortSignal} signal ends the following
     */
    followDensity(signal) {
        const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
        query.addEventListener("change", () => this.followDensity(signal), { once: true, signal });
        this.#measure();
    }

    #measure() {
        const { style } = this.element;
        style.setProperty("--width", `${this.canvas.width}`);
        style.setProperty("--height", `${this.canvas.height}`);
        style.setProperty("--density", `${devicePixelRatio}`);
        this.element.classList.toggle("empty", this.canvas.width === 0);
    }

    /** @param {PointerEvent} event */
    #pan(event) {
        if (event.pointerType !== "mouse" || event.buttons !== 1) return;
        this.element.scrollBy(-event.movementX, -event.movementY);
    }
}
