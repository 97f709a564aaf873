// The picture: a canvas of its own size, which CSS fits to the element or zooms.

import { paintCover } from "../common/cover.js";
import { contextOf, make, onDensityChange } from "../common/dom.js";
import { Flash } from "./flash.js";
import { Gestures } from "./gestures.js";
import { Lens } from "./lens.js";

/** @import { Laid, Patch } from "../worker/protocol.js" */

export class Screen {
    canvas = make("canvas", { width: "0", height: "0", part: "picture" });
    #context = contextOf(this.canvas);
    #flash = new Flash();
    sheet = make(
        "div",
        { class: "sheet", role: "img", "aria-label": "The screen" },
        this.canvas,
        this.#flash.canvas,
    );
    element = make("div", { class: "screen" }, this.sheet);
    flashing = false;
    /** @type {Laid["lossy"]} */
    #lossy = null;

    /** @param {() => void} onZoom */
    constructor(onZoom) {
        this.lens = new Lens(this.element, this.canvas, onZoom);
        this.gestures = new Gestures(this.element, this.lens);
    }

    clear() {
        this.#keep(null);
        this.canvas.width = this.canvas.height = 0;
        this.#measure();
    }

    /**
     * @param {Patch} patch
     * @returns {boolean} whether the picture's size changed
     */
    paint({ width, height, rects, buffer, tiles, laid }) {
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
        if (laid) this.#keep(laid.lossy);
        if (this.#lossy) paintCover(this.#context, this.#lossy, laid ? undefined : rects);
        if (this.flashing) this.#flash.add(tiles, width, height);
        return resized;
    }

    /** @param {AbortSignal} signal ends the following */
    followDensity(signal) {
        onDensityChange(() => this.#measure(), signal);
        this.#measure();
    }

    /** @param {Laid["lossy"]} lossy */
    #keep(lossy) {
        this.#lossy?.image.close();
        this.#lossy = lossy;
    }

    #measure() {
        const { style } = this.element;
        style.setProperty("--width", `${this.canvas.width}`);
        style.setProperty("--height", `${this.canvas.height}`);
        style.setProperty("--density", `${devicePixelRatio}`);
        this.element.classList.toggle("empty", this.canvas.width === 0);
        this.lens.layOut();
    }
}
