// Decodes one recording of a file from zstd. It may be cut, and another may follow it.

import { ZstdFault } from "../zstd/bits.js";
import { Frame, LONGEST_PART_BYTES } from "../zstd/frame.js";
import { BlobReader, BlobWriter } from "./blobs.js";

/** @import { Decompress, Decompressed } from "./joins.js" */
/** @import { Start } from "./starts.js" */

/** Bytes that are no zstd data show it within so many blocks. */
const TRIAL_PARTS = 3;
/** A frame's own signature may stand in the clear so near its start. */
const OWN_SIGNATURE_BYTES = 24;

/** @type {Decompress} */
export async function unzstd(file, from, starts) {
    const ahead = starts.filter(({ offset, hasSignature }) => hasSignature && offset > from);
    const { suspectFrom, ...decompressed } = await decodeFrames(file, from, ahead);
    const isOwn = (/** @type {Start} */ it) => !it.compression && it.offset <= from + OWN_SIGNATURE_BYTES;
    const join = ahead.find((start) => start.offset >= suspectFrom && !isOwn(start));
    if (!join || join.offset > decompressed.next) return decompressed;
    return decodeFrames(file.slice(0, join.offset), from, []);
}

/**
 * If it ends at a cut or a fault, the parts from `suspectFrom` on may hold another recording's bytes.
 * @type {(file: Blob, from: number, ahead: Start[]) => Promise<Decompressed & {suspectFrom: number}>}
 */
async function decodeFrames(file, from, ahead) {
    const [reader, writer] = [new BlobReader(file), new BlobWriter()];
    const startOffsets = new Set(ahead.map(({ offset }) => offset));
    const lastParts = [];
    let [at, fault, frame] = [from, "", new Frame()];
    try {
        while (at < file.size && !startOffsets.has(at)) {
            if (lastParts.push(at) > TRIAL_PARTS) lastParts.shift();
            if (frame.done) frame = new Frame();
            const { size, output } = frame.next(await reader.bytesAt(at, LONGEST_PART_BYTES));
            if (output) writer.add(output);
            at += size;
        }
    } catch (error) {
        if (!(error instanceof ZstdFault)) throw error;
        fault = error.message;
        at += LONGEST_PART_BYTES;
    }
    const suspectFrom = fault || at > file.size ? lastParts[0] : Infinity;
    const midBlock = at > file.size && !frame.done;
    return { plain: writer.toBlob(), next: Math.min(at, file.size), midBlock, fault, suspectFrom };
}

/**
 * @param {Uint8Array} head of a frame
 * @param {number} length
 * @returns {number[]} so many of the first bytes of its data, or as many as it gives
 */
export function firstOfZstd(head, length) {
    const first = [];
    try {
        for (let at = 0, frame = new Frame(); at < head.length && first.length < length;) {
            const { size, output } = frame.next(head.subarray(at));
            first.push(...(output?.subarray(0, length - first.length) ?? []));
            at += size;
        }
    } catch {
        // Its start was mere chance.
    }
    return first;
}
