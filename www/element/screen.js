// The picture: a canvas of its own size, which CSS fits to the element or zooms.

import { contextOf, make, onDensityChange } from "../common/dom.js";
import { TILE_SIDE, tilesAlong } from "../format/fields.js";
import { paintCover } from "../format/draft.js";
import { Gestures } from "./gestures.js";
import { Viewport } from "./viewport.js";

/** @import { DraftLayer, Patch } from "../worker/protocol.js" */

export class Screen {
    canvas = make("canvas", { width: "0", height: "0", part: "picture" });
    #context = contextOf(this.canvas);
    #flash = new Flash();
    layers = make(
        "div",
        { class: "layers", role: "img", "aria-label": "The screen" },
        this.canvas,
        this.#flash.canvas,
    );
    element = make("div", { class: "screen" }, this.layers);
    flashing = false;
    /** @type {DraftLayer["lossy"]} */
    #lossy = null;

    /** @param {() => void} onZoom */
    constructor(onZoom) {
        this.viewport = new Viewport(this.element, this.canvas, onZoom);
        this.gestures = new Gestures(this.element, this.viewport);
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
    paint({ width, height, rects, buffer, tiles, layer }) {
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
        if (layer) this.#keep(layer.lossy);
        if (this.#lossy) paintCover(this.#context, this.#lossy, layer ? undefined : rects);
        if (this.flashing) this.#flash.add(tiles, width, height);
        return resized;
    }

    /** @param {AbortSignal} signal ends the following */
    followDensity(signal) {
        onDensityChange(() => this.#measure(), signal);
        this.#measure();
    }

    /** @param {DraftLayer["lossy"]} lossy */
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
        this.viewport.layOut();
    }
}

const FADE_MS = 450;
const COLOUR = [255, 45, 140];
const FULL_ALPHA = 80;

/** Lights up the tiles that change. Its canvas lies over the picture and has one pixel for each tile. */
class Flash {
    canvas = make("canvas", { class: "flash", width: "0", height: "0" });
    #context = contextOf(this.canvas);
    /** @type {Map<number, number>} when each lit tile changed */
    #litMs = new Map();
    #frame = 0;

    /**
     * @param {number[]} tiles
     * @param {number} width of the picture
     * @param {number} height
     */
    add(tiles, width, height) {
        const { canvas } = this;
        canvas.width = tilesAlong(width);
        canvas.height = tilesAlong(height);
        // The last tiles reach past the picture's edge.
        canvas.style.width = `${(100 * canvas.width * TILE_SIDE) / width}%`;
        canvas.style.height = `${(100 * canvas.height * TILE_SIDE) / height}%`;
        for (const tile of tiles) this.#litMs.set(tile, performance.now());
        this.#draw();
    }

    #draw() {
        const image = new ImageData(this.canvas.width, this.canvas.height);
        for (const [tile, litMs] of this.#litMs) {
            const strength = 1 - (performance.now() - litMs) / FADE_MS;
            if (strength <= 0 || 4 * tile >= image.data.length) this.#litMs.delete(tile);
            else image.data.set([...COLOUR, FULL_ALPHA * strength], 4 * tile);
        }
        this.#context.putImageData(image, 0, 0);
        cancelAnimationFrame(this.#frame);
        if (this.#litMs.size > 0) this.#frame = requestAnimationFrame(() => this.#draw());
    }
}
