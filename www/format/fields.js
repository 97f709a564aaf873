// The smallest parts of the stream format, which docs/format.md defines: fields, and the body of a picture.

export const TILE_SIDE = 64;
const RECORD_BYTES = 6;
const VARINT_MAX_BYTES = 8;

export class CorruptStream extends Error {
    /** @param {string} fault */
    constructor(fault) {
        super(`corrupt stream: ${fault}`);
        this.name = "CorruptStream";
    }
}

/** Reads one field after another from some bytes. */
export class Fields {
    #bytes;
    offset = 0;

    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        this.#bytes = bytes;
    }

    /** @returns {number | null} null if the bytes end before the varint does */
    varintIfWhole() {
        let value = 0;
        for (let i = 0; i < VARINT_MAX_BYTES; i++) {
            if (this.offset === this.#bytes.length) return null;
            const byte = this.#bytes[this.offset++];
            value += (byte & 0x7f) * 128 ** i;
            if (byte < 0x80) {
                if (!Number.isSafeInteger(value)) throw new CorruptStream("a varint is too large");
                return value;
            }
        }
        throw new CorruptStream("a varint is too long");
    }

    varint() {
        return this.varintIfWhole() ?? tooShort();
    }

    /** @param {number} length */
    bytes(length) {
        if (length > this.#bytes.length - this.offset) tooShort();
        this.offset += length;
        return this.#bytes.subarray(this.offset - length, this.offset);
    }

    rest() {
        return this.bytes(this.#bytes.length - this.offset);
    }
}

/** @returns {never} */
function tooShort() {
    throw new CorruptStream("a message is too short for its fields");
}

/** @param {number} pixels */
export function tilesAlong(pixels) {
    return Math.ceil(pixels / TILE_SIDE);
}

/** The sections of a picture's body, and the tiles that it names. */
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
