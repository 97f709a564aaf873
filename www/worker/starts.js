// Where in a file a recording may begin. "Joined recordings" in docs/format.md has the rules.

import { LONGEST_PART_BYTES, beginsFrame } from "../zstd/frame.js";
import { bytesAt } from "./blobs.js";
import { Inflater } from "./gunzip.js";
import { firstOfZstd } from "./unzstd.js";

/**
 * @typedef {"gzip" | "zstd" | null} Compression null for plain bytes
 *
 * @typedef {object} Start
 * @property {number} offset
 * @property {Compression} compression
 * @property {boolean} hasSignature false for compressed data that does not begin with the signature
 */

const SIGNATURE = [0x89, 4, 0x54, 0x43, 0x53, 1];
const GZIP_MAGIC = [0x1f, 0x8b, 8];
const ZSTD_MAGIC = [0x28, 0xb5, 0x2f, 0xfd];
const GZIP_FLAG_EXTRA = 4;
const READ_BYTES = 1 << 22;
/** Room for a gzip header with a file's name, and for the Huffman tables of the first block. */
const PROBE_BYTES = 1024;
/** A trailer's length, so that what follows a short member cannot spoil its data. */
const PROBE_STEP_BYTES = 8;
/** Room for the first block of a zstd frame too. */
const OVERLAP_BYTES = PROBE_BYTES + LONGEST_PART_BYTES;

/**
 * @param {Blob} file
 * @returns {Promise<Start[]>} in order
 */
export async function findStarts(file) {
    /** @type {Start[]} */
    const starts = [];
    for (let base = 0; base < file.size; base += READ_BYTES) {
        const bytes = await bytesAt(file, base, READ_BYTES + OVERLAP_BYTES);
        for (const at of placesOf(SIGNATURE, bytes)) {
            starts.push({ offset: base + at, compression: null, hasSignature: true });
        }
        for (const at of placesOf(GZIP_MAGIC, bytes)) {
            const hasSignature = await inflatesToSignature(bytes.subarray(at, at + PROBE_BYTES));
            starts.push({ offset: base + at, compression: "gzip", hasSignature });
        }
        // The first frame may be one to skip, as pzstd writes it.
        const first = base === 0 && beginsFrame(bytes) ? [0] : [];
        for (const at of new Set([...first, ...placesOf(ZSTD_MAGIC, bytes)])) {
            const hasSignature = holds(firstOfZstd(bytes.subarray(at), SIGNATURE.length), 0, SIGNATURE);
            starts.push({ offset: base + at, compression: "zstd", hasSignature });
        }
    }
    return starts.sort((a, b) => a.offset - b.offset);
}

/**
 * @param {Blob} file
 * @returns {Promise<Compression>} that of its first recording
 */
export async function compressionOf(file) {
    const head = await bytesAt(file, 0, ZSTD_MAGIC.length);
    if (beginsFrame(head)) return "zstd";
    return holds(head, 0, GZIP_MAGIC) ? "gzip" : null;
}

/** @type {(bytes: ArrayLike<number>, at: number, pattern: number[]) => boolean} */
const holds = (bytes, at, pattern) => pattern.every((byte, i) => bytes[at + i] === byte);

/**
 * @param {number[]} pattern
 * @param {Uint8Array} bytes
 */
function placesOf(pattern, bytes) {
    const [first, second] = pattern;
    const places = [];
    for (let at = 0, end = Math.min(bytes.length - 1, READ_BYTES); at < end; at++) {
        if (bytes[at] === first && bytes[at + 1] === second && holds(bytes, at, pattern)) {
            places.push(at);
        }
    }
    return places;
}

/** @param {Uint8Array<ArrayBuffer>} head */
async function inflatesToSignature(head) {
    if (head[GZIP_MAGIC.length] & GZIP_FLAG_EXTRA) return false;
    const inflater = new Inflater();
    for (let at = 0; at < head.length && inflater.size < SIGNATURE.length; at += PROBE_STEP_BYTES) {
        if (!(await inflater.feed(head.subarray(at, at + PROBE_STEP_BYTES)))) break;
    }
    return holds(await bytesAt(await inflater.end(), 0, SIGNATURE.length), 0, SIGNATURE);
}
