// The first section of a compressed block: the bytes that repeat nothing, mostly in Huffman codes.

import { BLOCK_BYTES, BackwardBits, Sections, bitsAt, expect, highestBit } from "./bits.js";
import { FseTable } from "./fse.js";

/** @typedef {{width: number, entries: Uint16Array}} Huffman an entry is a length and a byte */

const [RAW, RUN, NEW_CODES] = [0, 1, 2];
const LONGEST_CODE = 11;
const MOST_WEIGHTS = 255;
const WEIGHTS_LOG = 6;

export class Literals {
    /** @type {Huffman | null} a block may use those of the one before */
    #huffman = null;
    #buffer = new Uint8Array(BLOCK_BYTES);

    /**
     * @param {Sections} block
     * @returns {Uint8Array} borrowed until the next call
     */
    read(block) {
        const [type, format] = [block.rest[0] & 3, (block.rest[0] >> 2) & 3];
        if (type === RAW || type === RUN) {
            const size = format & 1 ? block.number(format === 1 ? 2 : 3) >> 4 : block.number(1) >> 3;
            return type === RAW ? block.take(size) : this.#room(size).fill(block.number(1));
        }
        const width = [10, 10, 14, 18][format];
        const head = block.take((4 + 2 * width) / 8);
        const literals = this.#room(bitsAt(head, 4, width));
        const coded = new Sections(block.take(bitsAt(head, 4 + width, width)));
        if (type === NEW_CODES) this.#huffman = huffmanOf(readWeights(coded));
        expect(this.#huffman);

        const sizes = format === 0 ? [] : [coded.number(2), coded.number(2), coded.number(2)];
        const streams = [...sizes.map((size) => coded.take(size)), coded.rest];
        const share = Math.ceil(literals.length / streams.length);
        for (const [i, stream] of streams.entries()) {
            decode(this.#huffman, stream, literals.subarray(i * share, (i + 1) * share));
        }
        return literals;
    }

    /** @param {number} size */
    #room(size) {
        expect(size <= BLOCK_BYTES);
        return this.#buffer.subarray(0, size);
    }
}

/**
 * @param {Sections} coded
 * @returns {number[]} by byte, but for the last
 */
function readWeights(coded) {
    const head = coded.number(1);
    if (head >= 128) {
        const pairs = coded.take(Math.ceil((head - 127) / 2));
        return [...pairs].flatMap((pair) => [pair >> 4, pair & 15]).slice(0, head - 127);
    }
    const sections = new Sections(coded.take(head));
    const table = FseTable.read(sections, WEIGHTS_LOG, LONGEST_CODE + 1);
    const bits = new BackwardBits(sections.rest);
    const weights = [];
    // Two states take turns until the bits give out.
    let [state, other] = [bits.read(table.log), bits.read(table.log)];
    while (bits.left >= 0 && weights.length < MOST_WEIGHTS) {
        weights.push(table.symbols[state]);
        [state, other] = [other, table.after(state, bits)];
    }
    expect(weights.length > 0 && weights.length < MOST_WEIGHTS);
    return [...weights, table.symbols[state]];
}

/**
 * @param {number[]} given
 * @returns {Huffman} by the next `width` bits
 */
function huffmanOf(given) {
    const spanOf = (/** @type {number} */ weight) => (1 << weight) >> 1;
    const taken = given.reduce((sum, weight) => sum + spanOf(weight), 0);
    const width = highestBit(taken) + 1;
    const last = highestBit((1 << width) - taken) + 1;
    expect(taken > 0 && width <= LONGEST_CODE && taken + spanOf(last) === 1 << width);

    const weights = [...given, last];
    const entries = new Uint16Array(1 << width);
    for (let weight = 1, at = 0; weight <= width; weight++) {
        for (let byte = 0; byte < weights.length; byte++) {
            if (weights[byte] !== weight) continue;
            entries.fill(((width + 1 - weight) << 8) | byte, at, (at += spanOf(weight)));
        }
    }
    return { width, entries };
}

/** @type {(huffman: Huffman, stream: Uint8Array, out: Uint8Array) => void} */
function decode({ width, entries }, stream, out) {
    const bits = new BackwardBits(stream);
    for (let at = 0; at < out.length; at++) {
        const entry = entries[bits.peek(width)];
        out[at] = entry;
        bits.left -= entry >> 8;
    }
    expect(bits.left === 0);
}
