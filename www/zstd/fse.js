// Finite state entropy: a state names a symbol, and says how many bits lead to the next state.

import { bitsAt, expect, highestBit } from "./bits.js";

/** @import { BackwardBits, Sections } from "./bits.js" */

/** The count of a symbol that is rarer than one in the table's size. It takes one state. */
const RARE = -1;
const LEAST_LOG = 5;

export class FseTable {
    #widths;
    #bases;

    /**
     * @param {number} log of the number of states
     * @param {number[]} counts of states, by symbol
     */
    constructor(log, counts) {
        const size = 1 << log;
        this.log = log;
        /** By state. */
        this.symbols = spread(size, counts);
        this.#widths = new Uint8Array(size);
        this.#bases = new Uint16Array(size);
        const ranks = counts.map(Math.abs);
        for (let state = 0; state < size; state++) {
            const rank = ranks[this.symbols[state]]++;
            this.#widths[state] = log - highestBit(rank);
            this.#bases[state] = (rank << this.#widths[state]) - size;
        }
    }

    /** @param {number} symbol the only one */
    static of(symbol) {
        return new FseTable(0, [...Array(symbol).fill(0), 1]);
    }

    /** @type {(sections: Sections, mostLog: number, symbolCount: number) => FseTable} */
    static read(sections, mostLog, symbolCount) {
        let position = 0;
        const peek = (/** @type {number} */ width) => bitsAt(sections.rest, position, width);
        const log = LEAST_LOG + peek(4);
        expect(log <= mostLog);
        position += 4;

        const counts = [];
        for (let left = 1 << log; left > 0;) {
            // Of the values 0 to left + 1, the lowest take one bit less.
            const width = highestBit(left + 1);
            const short = (2 << width) - 2 - left;
            let value = peek(width);
            if (value >= short) {
                value = peek(width + 1);
                if (value >> width) value -= short;
                position++;
            }
            position += width;
            counts.push(value - 1);
            left -= Math.abs(value - 1);
            for (let more = value === 1; more; position += 2) {
                counts.push(...Array(peek(2)).fill(0));
                more = peek(2) === 3 && counts.length < symbolCount;
            }
            expect(counts.length <= symbolCount);
        }
        sections.take(Math.ceil(position / 8));
        return new FseTable(log, counts);
    }

    /**
     * @param {number} state
     * @param {BackwardBits} bits
     */
    after(state, bits) {
        return this.#bases[state] + bits.read(this.#widths[state]);
    }
}

/** @type {(size: number, counts: number[]) => Uint8Array} */
function spread(size, counts) {
    const symbols = new Uint8Array(size);
    let rareFrom = size;
    for (const [symbol, count] of counts.entries()) if (count === RARE) symbols[--rareFrom] = symbol;

    const stride = (size >> 1) + (size >> 3) + 3;
    let state = 0;
    for (const [symbol, count] of counts.entries()) {
        for (let placed = 0; placed < count; placed++) {
            symbols[state] = symbol;
            do state = (state + stride) & (size - 1);
            while (state >= rareFrom);
        }
    }
    return symbols;
}
