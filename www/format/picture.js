// The picture of a stream, and the runs that change it.
//
// A body reads the old picture while it writes the new one, so there are two, and they swap roles
// after each body. A scrolled pixel is thus copied once, and a corrupt body spoils nothing. Both
// lie in one array, because copyWithin is the only bulk copy that allocates nothing.

import { CorruptStream, TILE_SIDE, tilesAlong } from "./fields.js";

/** @import { Body } from "./fields.js" */

const LITERAL = 0;
const LEFT = 1;
const ABOVE = 2;
const KEPT = 3;
const MOVED = 4;
const ROWS_ABOVE = 5;
const WHOLE_TILE_MOVED = 0xe0;

/** A pixel is red, green, blue and 255 in memory, read as a little-endian integer. */
const BLACK = 0xff000000 | 0;

/** Below this many pixels, a loop beats the call to copyWithin. */
const BULK_COPY_PIXELS = 48;

export class Picture {
    #pixels;
    #columns;
    /** Where the finished picture starts in #pixels, and where the next is made. */
    #old;
    #new;
    /** 1 for each tile in which the two differ. */
    #stale;
    #nextRun = 0;
    #nextLiteral = 0;

    /**
     * Makes a black picture, or a copy of `rgba`.
     * @param {number} width
     * @param {number} height
     * @param {Uint8ClampedArray} [rgba]
     */
    constructor(width, height, rgba) {
        this.width = width;
        this.height = height;
        this.#columns = tilesAlong(width);
        this.#stale = new Uint8Array(this.#columns * tilesAlong(height)).fill(1);

        // A black row above each picture is what "above" reads in the top row.
        const stride = width * (height + 1);
        this.#pixels = new Int32Array(2 * stride).fill(BLACK, 0, stride + width);
        this.#old = width;
        this.#new = stride + width;
        if (rgba) this.rgba.set(rgba);
    }

    /** The pixels, borrowed until the next `apply`. */
    get rgba() {
        const bytes = 4 * this.width * this.height;
        return new Uint8ClampedArray(this.#pixels.buffer, 4 * this.#old, bytes);
    }

    /**
     * After this has thrown, `rgba` is still the last whole picture, but no more can be applied.
     * @param {Body} body
     */
    apply(body) {
        this.#refreshAllBut(body.tiles);
        this.#nextRun = 0;
        this.#nextLiteral = 0;
        for (let record = 0; record < body.tiles.length;) {
            const moved = this.#moveWholeTiles(body, record);
            if (moved === 0) this.#decodeTile(body, record);
            record += moved || 1;
        }
        if (this.#nextRun < body.runs.length) throw new CorruptStream("runs are left over");
        if (this.#nextLiteral < body.literals.length) {
            throw new CorruptStream("literals are left over");
        }
        [this.#old, this.#new] = [this.#new, this.#old];
    }

    /**
     * Brings the new picture up to date, except in the tiles about to be replaced.
     * @param {Uint16Array} replaced
     */
    #refreshAllBut(replaced) {
        const stale = this.#stale;
        for (const tile of replaced) stale[tile] = 0;
        for (let tile = stale.indexOf(1); tile >= 0;) {
            let count = 1;
            while (stale[tile + count] && (tile + count) % this.#columns) count++;
            this.#copyTiles(tile, count, 0, 0);
            tile = stale.indexOf(1, tile + count);
        }
        stale.fill(0);
        for (const tile of replaced) stale[tile] = 1;
    }

    /**
     * Scrolling moves whole tiles, side by side, by one vector. Their rows are copied as one.
     * @param {Body} body
     * @param {number} first a record
     * @returns {number} how many records that dealt with, perhaps none
     */
    #moveWholeTiles(body, first) {
        const tile = body.tiles[first];
        const dx = body.dx(first);
        const dy = body.dy(first);
        const most = Math.min(this.#columns - (tile % this.#columns), body.tiles.length - first);
        let count = 0;
        while (
            count < most &&
            body.runs[this.#nextRun + count] === WHOLE_TILE_MOVED &&
            body.tiles[first + count] === tile + count &&
            body.dx(first + count) === dx &&
            body.dy(first + count) === dy
        ) {
            count++;
        }
        if (count > 0) this.#copyTiles(tile, count, dx, dy);
        this.#nextRun += count;
        return count;
    }

    /**
     * @param {number} tile the first of `count` in one row of tiles
     * @param {number} count
     * @param {number} dx
     * @param {number} dy
     */
    #copyTiles(tile, count, dx, dy) {
        const x = (tile % this.#columns) * TILE_SIDE;
        const y = Math.floor(tile / this.#columns) * TILE_SIDE;
        const width = Math.min(count * TILE_SIDE, this.width - x);
        this.#copyOld(x, y, width, Math.min(TILE_SIDE, this.height - y), dx, dy);
    }

    /**
     * @param {Body} body
     * @param {number} record
     */
    #decodeTile(body, record) {
        const { runs, tiles } = body;
        const dx = body.dx(record);
        const dy = body.dy(record);
        const left = (tiles[record] % this.#columns) * TILE_SIDE;
        const top = Math.floor(tiles[record] / this.#columns) * TILE_SIDE;
        const right = Math.min(left + TILE_SIDE, this.width);
        const bottom = Math.min(top + TILE_SIDE, this.height);

        for (let x = left, y = top; y < bottom;) {
            if (this.#nextRun === runs.length) throw new CorruptStream("the runs give out");
            const run = runs[this.#nextRun++];
            let kind = run >> 5;
            let width = right - x;
            let rows = 1;
            if (kind < ROWS_ABOVE) {
                width = run & 31 || width;
                if (x + width > right) throw new CorruptStream("a run passes the end of its row");
            } else {
                kind -= ROWS_ABOVE - ABOVE;
                rows = run & 31 || bottom - y;
                if (x > left)
                    throw new CorruptStream("a run of rows starts in the middle of a row");
                if (y + rows > bottom) throw new CorruptStream("a run passes the end of its tile");
            }

            if (kind === LITERAL) this.#addLiterals(x, y, width, body.literals);
            else if (kind === LEFT) this.#repeatLeft(x, y, width);
            else if (kind === ABOVE) this.#repeatAbove(x, y, width, rows);
            else if (kind === KEPT) this.#copyOld(x, y, width, rows, 0, 0);
            else if (kind === MOVED) this.#copyOld(x, y, width, rows, dx, dy);

            x += width;
            if (x === right) {
                x = left;
                y += rows;
            }
        }
    }

    /** @type {(x: number, y: number, count: number, literals: Uint8Array) => void} */
    #addLiterals(x, y, count, literals) {
        let from = this.#nextLiteral;
        if (from + 3 * count > literals.length) throw new CorruptStream("the literals give out");
        const pixels = this.#pixels;
        const start = this.#new + y * this.width + x;
        const before = x > 0 ? pixels[start - 1] : BLACK;
        let red = before & 255;
        let green = (before >> 8) & 255;
        let blue = (before >> 16) & 255;
        for (let to = start; to < start + count; to++, from += 3) {
            const rise = literals[from + 1];
            blue = (blue + rise + literals[from]) & 255;
            green = (green + rise) & 255;
            red = (red + rise + literals[from + 2]) & 255;
            pixels[to] = BLACK | (blue << 16) | (green << 8) | red;
        }
        this.#nextLiteral = from;
    }

    /** @type {(x: number, y: number, count: number) => void} */
    #repeatLeft(x, y, count) {
        const pixels = this.#pixels;
        const start = this.#new + y * this.width + x;
        const colour = x > 0 ? pixels[start - 1] : BLACK;
        for (let to = start; to < start + count; to++) pixels[to] = colour;
    }

    /** @type {(x: number, y: number, width: number, rows: number) => void} */
    #repeatAbove(x, y, width, rows) {
        const to = this.#new + y * this.width + x;
        this.#copyRows(to, to - this.width, width, rows);
    }

    /** @type {(x: number, y: number, width: number, rows: number, dx: number, dy: number) => void} */
    #copyOld(x, y, width, rows, dx, dy) {
        if (
            x + dx < 0 ||
            y + dy < 0 ||
            x + dx + width > this.width ||
            y + dy + rows > this.height
        ) {
            throw new CorruptStream("a moved run reads outside the picture");
        }
        const at = y * this.width + x;
        this.#copyRows(this.#new + at, this.#old + at + dy * this.width + dx, width, rows);
    }

    /** @type {(to: number, from: number, width: number, rows: number) => void} */
    #copyRows(to, from, width, rows) {
        const pixels = this.#pixels;
        for (let row = 0; row < rows; row++, to += this.width, from += this.width) {
            if (width >= BULK_COPY_PIXELS) pixels.copyWithin(to, from, from + width);
            else for (let i = 0; i < width; i++) pixels[to + i] = pixels[from + i];
        }
    }
}
