// Hands changed pixels to the page. One patch is under way at a time, and whatever changes until
// it is painted goes into the next. So a slow page skips pictures, and nothing queues.

import { TILE_SIDE, tilesAlong } from "../format/fields.js";

/** @import { Pixels } from "../decoder.js" */
/** @import { DraftLayer, Patch, Rect } from "./protocol.js" */

export class Patches {
    #send;
    /** @type {Pixels | null} */
    #picture = null;
    /** 1 for each tile that the page has yet to get. */
    #changed = new Uint8Array(0);
    /** @type {ArrayBuffer | null} travels to the page and back; null while it is away */
    #buffer = new ArrayBuffer(0);
    /** @type {DraftLayer | null} null while a change is held back */
    #layer = null;
    /** @type {DraftLayer | null} */
    #sentLayer = null;
    #workMs = 0;

    /** @param {(patch: Patch) => void} send takes the patch's buffer */
    constructor(send) {
        this.#send = send;
    }

    /**
     * Notes a change, and holds it back until `show`.
     * @param {Pixels} picture borrowed until the next call
     * @param {Uint16Array | null} tiles null for all, as after a change of size
     */
    add(picture, tiles) {
        this.#picture = picture;
        this.holdBack();
        if (tiles) {
            for (const tile of tiles) this.#changed[tile] = 1;
        } else {
            const count = tilesAlong(picture.width) * tilesAlong(picture.height);
            this.#changed = new Uint8Array(count).fill(1);
        }
    }

    /** @param {Rect} rect it may reach outside the picture */
    addRect(rect) {
        markTiles(this.#changed, this.#picture?.width ?? 0, rect);
    }

    holdBack() {
        this.#layer = null;
    }

    /** @param {DraftLayer} layer its picture is borrowed until `add` or `holdBack` */
    show(layer) {
        this.#layer = layer;
        this.#flush();
    }

    /** The time spent on patches since the last call. */
    takeWorkMs() {
        const ms = this.#workMs;
        this.#workMs = 0;
        return ms;
    }

    /** @param {ArrayBuffer} buffer of the last patch */
    painted(buffer) {
        this.#buffer = buffer;
        this.#flush();
    }

    #flush() {
        if (!this.#buffer || !this.#picture || !this.#layer) return;
        const layer = this.#layer === this.#sentLayer ? null : this.#layer;
        if (!layer && !this.#changed.includes(1)) return;
        this.#sentLayer = this.#layer;
        const start = performance.now();
        const { width, height, rgba } = this.#picture;
        const fits = this.#buffer.byteLength === rgba.length;
        const buffer = fits ? this.#buffer : new ArrayBuffer(rgba.length);
        const rects = coveringRects(this.#changed, width, height);
        pack(this.#picture, rects, new Uint8ClampedArray(buffer));
        for (const rect of layer?.lossy?.cover ?? []) markTiles(this.#changed, width, rect);
        const tiles = [...this.#changed.keys()].filter((tile) => this.#changed[tile]);
        this.#changed.fill(0);
        this.#buffer = null;
        this.#send({ kind: "patch", width, height, rects, buffer, tiles, layer });
        this.#workMs += performance.now() - start;
    }
}

/** @type {(marks: Uint8Array, pictureWidth: number, rect: Rect) => void} */
function markTiles(marks, pictureWidth, { x, y, width, height }) {
    const columns = tilesAlong(pictureWidth);
    const [first, end] = [Math.floor(x / TILE_SIDE), Math.min(tilesAlong(x + width), columns)];
    for (let row = Math.floor(y / TILE_SIDE); row < tilesAlong(y + height); row++) {
        marks.fill(1, row * columns + first, row * columns + end);
    }
}

/**
 * One rect for each row of tiles, from its first changed tile to its last.
 * @param {Uint8Array} changed
 * @param {number} width
 * @param {number} height
 */
function coveringRects(changed, width, height) {
    const columns = tilesAlong(width);
    /** @type {Rect[]} */
    const rects = [];
    for (let y = 0, tile = 0; y < height; y += TILE_SIDE, tile += columns) {
        const row = changed.subarray(tile, tile + columns);
        const x = row.indexOf(1) * TILE_SIDE;
        if (x < 0) continue;
        const right = Math.min((row.lastIndexOf(1) + 1) * TILE_SIDE, width);
        rects.push({ x, y, width: right - x, height: Math.min(TILE_SIDE, height - y) });
    }
    return rects;
}

/**
 * @param {Pixels} picture
 * @param {Rect[]} rects
 * @param {Uint8ClampedArray} out
 */
function pack(picture, rects, out) {
    let at = 0;
    for (const { x, y, width, height } of rects) {
        for (let row = y; row < y + height; row++, at += 4 * width) {
            const from = 4 * (row * picture.width + x);
            out.set(picture.rgba.subarray(from, from + 4 * width), at);
        }
    }
}
