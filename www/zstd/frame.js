// Decodes one Zstandard frame, a part at a time: its header, each block, and perhaps a checksum.

import { BLOCK_BYTES, Sections, ZstdFault, expect, numberOf } from "./bits.js";
import { Literals } from "./literals.js";
import { Sequences, SlidingWindow } from "./sequences.js";
import { Xxh64 } from "./xxh64.js";

/** @typedef {{size: number, output?: Uint8Array<ArrayBuffer>}} Part `size` is of its input */

const BLOCK_HEAD_BYTES = 3;
export const LONGEST_PART_BYTES = BLOCK_HEAD_BYTES + BLOCK_BYTES;

const MAGIC = 0xfd2fb528;
/** With any lowest four bits. */
const SKIPPABLE_MAGIC = 0x184d2a50;
const [FLAG_CHECKSUM, FLAG_RESERVED, FLAG_ONE_SEGMENT] = [4, 8, 32];
const [RAW, RUN, COMPRESSED] = [0, 1, 2];
/** The zstd program asks for a flag past this too. */
const MOST_WINDOW_BYTES = 1 << 27;

/** @param {Uint8Array} bytes */
export function beginsFrame(bytes) {
    const magic = numberOf(bytes.subarray(0, 4));
    return magic === MAGIC || magic >>> 4 === SKIPPABLE_MAGIC >>> 4;
}

export class Frame {
    /** @type {((bytes: Uint8Array) => Part) | null} */
    #readPart = this.#readHeader;
    #window = new SlidingWindow(0);
    #literals = new Literals();
    #sequences = new Sequences();
    /** @type {Xxh64 | null} */
    #hash = null;
    /** @type {number | null} how much output is still to come, if the header has said */
    #remainingBytes = null;

    get done() {
        return !this.#readPart;
    }

    /**
     * @param {Uint8Array} bytes from the end of the part before. If the part is longer it is cut, and
     *     is the last to be read.
     * @returns {Part}
     * @throws {ZstdFault}
     */
    next(bytes) {
        expect(this.#readPart);
        return this.#readPart(bytes);
    }

    /** @param {Uint8Array} bytes */
    #readHeader(bytes) {
        if (bytes.length < 5) return { size: 5 };
        expect(beginsFrame(bytes));
        if (numberOf(bytes.subarray(0, 4)) !== MAGIC) {
            this.#readPart = null;
            return { size: 8 + numberOf(bytes.subarray(4, 8)) };
        }
        const flags = bytes[4];
        const oneSegment = flags & FLAG_ONE_SEGMENT ? 1 : 0;
        const widths = [1 - oneSegment, [0, 1, 2, 4][flags & 3], [oneSegment, 2, 4, 8][flags >> 6]];
        const size = widths.reduce((sum, width) => sum + width, 5);
        if (bytes.length < size) return { size };

        const fields = new Sections(bytes.subarray(5));
        const [descriptor, dictionary, content] = widths.map((width) => fields.number(width));
        if (widths[2] > 0) this.#remainingBytes = content + (widths[2] === 2 ? 256 : 0);
        const described = 2 ** (10 + (descriptor >> 3)) * (1 + (descriptor & 7) / 8);
        const windowBytes = Math.min(oneSegment ? Infinity : described, this.#remainingBytes ?? Infinity);
        expect(!(flags & FLAG_RESERVED));
        if (dictionary) throw new ZstdFault("its zstd data needs a dictionary");
        if (windowBytes > MOST_WINDOW_BYTES) throw new ZstdFault("its zstd window is over 128 MiB");

        this.#window = new SlidingWindow(windowBytes);
        this.#hash = flags & FLAG_CHECKSUM ? new Xxh64() : null;
        this.#readPart = this.#readBlock;
        return { size };
    }

    /** @param {Uint8Array} bytes */
    #readBlock(bytes) {
        if (bytes.length < BLOCK_HEAD_BYTES) return { size: BLOCK_HEAD_BYTES };
        const head = numberOf(bytes.subarray(0, BLOCK_HEAD_BYTES));
        const [isLast, type, length] = [head & 1, (head >> 1) & 3, head >> 3];
        expect(type <= COMPRESSED && length <= BLOCK_BYTES);
        const size = BLOCK_HEAD_BYTES + (type === RUN ? 1 : length);
        const body = bytes.subarray(BLOCK_HEAD_BYTES, size);
        if (bytes.length < size) return type === RAW ? { size, output: body.slice() } : { size };

        const output = this.#decode(type, body, length);
        this.#hash?.add(output);
        if (this.#remainingBytes !== null) this.#remainingBytes -= output.length;
        if (isLast) {
            expect(!this.#remainingBytes);
            this.#readPart = this.#hash && this.#readChecksum;
        }
        return { size, output };
    }

    /** @type {(type: number, body: Uint8Array, length: number) => Uint8Array<ArrayBuffer>} */
    #decode(type, body, length) {
        const window = this.#window;
        window.beginBlock();
        if (type === COMPRESSED) {
            const block = new Sections(body);
            this.#sequences.run(block, this.#literals.read(block), window);
        } else {
            window.append(type === RUN ? new Uint8Array(length).fill(body[0]) : body, 0, length);
        }
        return window.block();
    }

    /** @param {Uint8Array} bytes */
    #readChecksum(bytes) {
        expect(bytes.length < 4 || numberOf(bytes.subarray(0, 4)) === this.#hash?.lowHalf);
        this.#readPart = null;
        return { size: 4 };
    }
}
