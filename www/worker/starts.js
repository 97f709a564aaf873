// Where in a file a recording may begin. "Joined recordings" in docs/format.md has the rules.

import { Inflater } from "./inflater.js";
import { bytesAt } from "./salvage.js";

/**
 * @typedef {object} Start
 * @property {number} offset
 * @property {boolean} gzip
 * @property {boolean} signed false for a gzip header whose data does not begin with the signature
 */

const SIGNATURE = [0x89, 4, 0x54, 0x43, 0x53, 1];
const GZIP_MAGIC = [0x1f, 0x8b, 8];
const GZIP_FLAG_EXTRA = 4;
const READ_BYTES = 1 << 22;
/** Room for a gzip header with a file's name, and for the Huffman tables of the first block. */
const PROBE_BYTES = 1024;
/** A trailer's length, so that what follows a short member cannot spoil its data. */
const PROBE_STEP_BYTES = 8;

/**
 * @param {Blob} file
 * @returns {Promise<Start[]>} in order
 */
export async function findStarts(file) {
    const starts = [];
    for (let base = 0; base < file.size; base += READ_BYTES) {
        const bytes = await bytesAt(file, base, READ_BYTES + SIGNATURE.length);
        for (const at of placesOf(SIGNATURE, bytes)) {
            starts.push({ offset: base + at, gzip: false, signed: true });
        }
        for (const at of placesOf(GZIP_MAGIC, bytes)) {
            const signed = await inflatesToSignature(await bytesAt(file, base + at, PROBE_BYTES));
            starts.push({ offset: base + at, gzip: true, signed });
        }
    }
    return starts.sort((a, b) => a.offset - b.offset);
}

/** @param {Blob} file */
export async function isGzipped(file) {
    return holds(await bytesAt(file, 0, GZIP_MAGIC.length), 0, GZIP_MAGIC);
}

/** @type {(bytes: Uint8Array, at: number, pattern: number[]) => boolean} */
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
