// The smallest parts of Zstandard, which RFC 8878 defines. No browser decodes it for a script.

/** The most that a block holds, coded or not. */
export const BLOCK_BYTES = 1 << 17;

export class ZstdFault extends Error {}

/**
 * @param {unknown} condition what holds of all valid data
 * @returns {asserts condition}
 */
export function expect(condition) {
    if (!condition) throw new ZstdFault("its zstd data is damaged");
}

/**
 * Zeros lie past the end.
 * @param {Uint8Array} bytes
 * @param {number} position of the lowest bit
 * @param {number} count at most 25
 */
export function bitsAt(bytes, position, count) {
    const at = position >> 3;
    const word = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
    return (word >>> (position & 7)) & ((1 << count) - 1);
}

/** @param {Uint8Array} bytes lowest first */
export function numberOf(bytes) {
    return bytes.reduceRight((value, byte) => 256 * value + byte, 0);
}

/** @param {number} value -1 for 0 */
export function highestBit(value) {
    return 31 - Math.clz32(value);
}

/** Takes one section after another from some bytes. */
export class Sections {
    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        this.rest = bytes;
    }

    /** @param {number} length */
    take(length) {
        expect(length <= this.rest.length);
        const section = this.rest.subarray(0, length);
        this.rest = this.rest.subarray(length);
        return section;
    }

    /** @param {number} length in bytes */
    number(length) {
        return numberOf(this.take(length));
    }
}

/** Entropy codes are read from their end, where a 1 marks the last bit. */
export class BackwardBits {
    #bytes;

    /** @param {Uint8Array} bytes */
    constructor(bytes) {
        expect(bytes.at(-1));
        this.#bytes = bytes;
        /** Negative once more have been read than there are. */
        this.left = 8 * (bytes.length - 1) + highestBit(bytes[bytes.length - 1]);
    }

    /** @param {number} count at most 25; zeros lie before the start */
    peek(count) {
        const position = this.left - count;
        if (position >= 0) return bitsAt(this.#bytes, position, count);
        return this.left > 0 ? bitsAt(this.#bytes, 0, this.left) << -position : 0;
    }

    /** @param {number} count at most 25 */
    read(count) {
        const value = this.peek(count);
        this.left -= count;
        return value;
    }
}
