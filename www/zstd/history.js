// A frame's output, as far back as a match may reach.

import { BLOCK_BYTES, expect } from "./bits.js";

/** A loop copies fewer bytes sooner than a call does. */
const SHORT_BYTES = 32;

export class History {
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
