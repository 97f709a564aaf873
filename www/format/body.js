// The sections of a picture's body, and the tiles that it names.

import { CorruptStream, Fields } from "./fields.js";

export const TILE_SIDE = 64;
const RECORD_BYTES = 6;

/** @param {number} pixels */
export function tilesAlong(pixels) {
    return Math.ceil(pixels / TILE_SIDE);
}

export class Body {
    #records;

    /**
     * @param {Uint8Array} bytes borrowed
     * @param {number} tilesInPicture
     */
    constructor(bytes, tilesInPicture) {
        const fields = new Fields(bytes);
        const count = fields.varint();
        const runBytes = fields.varint();
        const records = fields.bytes(count * RECORD_BYTES);
        this.#records = new DataView(records.buffer, records.byteOffset, records.length);
        this.runs = fields.bytes(runBytes);
        this.literals = fields.rest();

        /** The number of each record's tile, rising. */
        this.tiles = new Uint16Array(count);
        for (let record = 0, tile = 0; record < count; record++, tile++) {
            tile += this.#records.getUint16(record * RECORD_BYTES, true);
            if (tile >= tilesInPicture) throw new CorruptStream("a tile lies past the last one");
            this.tiles[record] = tile;
        }
    }

    /** @param {number} record */
    dx(record) {
        return this.#records.getInt16(record * RECORD_BYTES + 2, true);
    }

    /** @param {number} record */
    dy(record) {
        return this.#records.getInt16(record * RECORD_BYTES + 4, true);
    }
}
