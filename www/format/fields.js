// The smallest parts of the stream format, which docs/format.md defines.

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
