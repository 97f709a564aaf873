// The second section of a compressed block. Each sequence is some literals, and then a match: bytes
// that have come before.

import { BLOCK_BYTES, BackwardBits, expect } from "./bits.js";
import { FseTable } from "./fse.js";

/** @import { Sections } from "./bits.js" */

const [PREDEFINED, RUN, NEW_TABLE] = [0, 1, 2];

/** @type {(count: number, value: number) => number[]} */
const times = (count, value) => Array(count).fill(value);

/** How many more bits each code of a length has. */
const LITERAL_BITS = [...times(16, 0), 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16];
const MATCH_BITS = [...times(32, 0), 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16];
const LITERAL_BASES = basesOf(LITERAL_BITS, 0);
const MATCH_BASES = basesOf(MATCH_BITS, 3);

const LITERAL_COUNTS = [4, 3, ...times(11, 2), 1, 1, 1, ...times(9, 2), 3, 2, ...times(5, 1), ...times(4, -1)];
const OFFSET_COUNTS = [...times(6, 1), 2, 2, 2, ...times(15, 1), ...times(5, -1)];
const MATCH_COUNTS = [1, 4, 3, ...times(6, 2), ...times(37, 1), ...times(7, -1)];

/** In the order of their tables. */
const ALPHABETS = [
    { size: LITERAL_BITS.length, mostLog: 9, predefined: new FseTable(6, LITERAL_COUNTS) },
    { size: 32, mostLog: 8, predefined: new FseTable(5, OFFSET_COUNTS) },
    { size: MATCH_BITS.length, mostLog: 9, predefined: new FseTable(6, MATCH_COUNTS) },
];

/** @type {(bits: number[], least: number) => number[]} */
function basesOf(bits, least) {
    const bases = [least];
    for (const width of bits) bases.push(bases[bases.length - 1] + (1 << width));
    return bases;
}

export class Sequences {
    /** @type {FseTable[]} a block may use those of the one before */
    #tables = [];
    /** The last three offsets, which have short codes. */
    #recent = [1, 4, 8];

    /**
     * @param {Sections} block
     * @param {Uint8Array} literals
     * @param {SlidingWindow} window gets the block's bytes
     */
    run(block, literals, window) {
        const count = readCount(block);
        const used = count > 0 ? this.#runEach(count, block, literals, window) : 0;
        expect(count > 0 || block.rest.length === 0);
        window.append(literals, used, literals.length - used);
    }

    /**
     * Gives the number of literals that it has used.
     * @type {(count: number, block: Sections, literals: Uint8Array, window: SlidingWindow) => number}
     */
    #runEach(count, block, literals, window) {
        const [lengths, offsets, matches] = this.#readTables(block);
        const bits = new BackwardBits(block.rest);
        let lengthState = bits.read(lengths.log);
        let offsetState = bits.read(offsets.log);
        let matchState = bits.read(matches.log);
        let used = 0;
        for (let left = count; left > 0; left--) {
            const offsetValue = readOffsetValue(offsets.symbols[offsetState], bits);
            const matchCode = matches.symbols[matchState];
            const match = MATCH_BASES[matchCode] + bits.read(MATCH_BITS[matchCode]);
            const lengthCode = lengths.symbols[lengthState];
            const length = LITERAL_BASES[lengthCode] + bits.read(LITERAL_BITS[lengthCode]);
            if (left > 1) {
                lengthState = lengths.after(lengthState, bits);
                matchState = matches.after(matchState, bits);
                offsetState = offsets.after(offsetState, bits);
            }
            window.append(literals, used, length);
            window.repeat(this.#offsetOf(offsetValue, length), match);
            used += length;
        }
        expect(bits.left === 0);
        return used;
    }

    /** @param {Sections} block */
    #readTables(block) {
        const modes = block.number(1);
        expect((modes & 3) === 0);
        this.#tables = ALPHABETS.map(({ size, mostLog, predefined }, i) => {
            const mode = (modes >> (6 - 2 * i)) & 3;
            if (mode === PREDEFINED) return predefined;
            if (mode === NEW_TABLE) return FseTable.read(block, mostLog, size);
            const table = mode === RUN ? FseTable.of(block.number(1)) : this.#tables[i];
            expect(table?.symbols[0] < size);
            return table;
        });
        return this.#tables;
    }

    /**
     * @param {number} value 1 to 3 name a recent offset
     * @param {number} literalCount with none, the latest offset would only have made its match longer
     */
    #offsetOf(value, literalCount) {
        const recent = this.#recent;
        const age = value > 3 ? 3 : value - (literalCount > 0 ? 1 : 0);
        const offset = value > 3 ? value - 3 : age === 3 ? recent[0] - 1 : recent[age];
        if (age > 1) recent[2] = recent[1];
        if (age > 0) recent[1] = recent[0];
        return (recent[0] = offset);
    }
}

/** @param {Sections} block */
function readCount(block) {
    const first = block.number(1);
    if (first < 128) return first;
    return first < 255 ? ((first - 128) << 8) + block.number(1) : block.number(2) + 0x7f00;
}

/** @type {(code: number, bits: BackwardBits) => number} */
function readOffsetValue(code, bits) {
    if (code <= 24) return (1 << code) + bits.read(code);
    return 2 ** code + 2 ** 24 * bits.read(code - 24) + bits.read(24);
}

/** A loop copies fewer bytes sooner than a call does. */
const SHORT_BYTES = 32;

/** A frame's output, as far back as a match may reach. */
export class SlidingWindow {
    #windowBytes;
    #bytes = new Uint8Array(0);
    #blockStart = 0;
    #end = 0;

    /** @param {number} windowBytes no memory is taken for them until they come */
    constructor(windowBytes) {
        this.#windowBytes = windowBytes;
    }

    beginBlock() {
        if (this.#end + BLOCK_BYTES > this.#bytes.length) {
            const kept = this.#bytes.subarray(Math.max(0, this.#end - this.#windowBytes), this.#end);
            const roomy = 2 * kept.length + BLOCK_BYTES;
            if (roomy > this.#bytes.length) this.#bytes = new Uint8Array(roomy);
            this.#bytes.set(kept);
            this.#end = kept.length;
        }
        this.#blockStart = this.#end;
    }

    /** A copy of what has come since `beginBlock`. */
    block() {
        return this.#bytes.slice(this.#blockStart, this.#end);
    }

    /** @type {(source: Uint8Array, from: number, length: number) => void} */
    append(source, from, length) {
        expect(from + length <= source.length);
        const [bytes, at] = [this.#bytes, this.#claim(length)];
        if (length > SHORT_BYTES) bytes.set(source.subarray(from, from + length), at);
        else for (let i = 0; i < length; i++) bytes[at + i] = source[from + i];
    }

    /**
     * @param {number} offset back from the end; one that is less than the length makes a pattern
     * @param {number} length
     */
    repeat(offset, length) {
        expect(offset > 0 && offset <= this.#end);
        const [bytes, at] = [this.#bytes, this.#claim(length)];
        const from = at - offset;
        if (length <= SHORT_BYTES) {
            for (let i = 0; i < length; i++) bytes[at + i] = bytes[from + i];
            return;
        }
        for (let done = 0; done < length; done += offset + done) {
            bytes.copyWithin(at + done, from, from + Math.min(offset + done, length - done));
        }
    }

    /** @param {number} length */
    #claim(length) {
        this.#end += length;
        expect(this.#end - this.#blockStart <= BLOCK_BYTES);
        return this.#end - length;
    }
}
