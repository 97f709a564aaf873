// Lights up the tiles that change. Its canvas lies over the picture and has one pixel for each tile.

import { contextOf, make } from "../common/dom.js";
import { TILE_SIDE, tilesAlong } from "../format/body.js";

const FADE_MS = 450;
const COLOUR = [255, 45, 140];
const FULL_ALPHA = 80;

export class Flash {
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
