// Inflates one gzipped recording of a file. It may be cut, and another may follow it.

import { READ_BYTES, bytesAt, readToBlob } from "./blobs.js";

/** @import { Decompress } from "./joins.js" */
/** @import { Start } from "./starts.js" */

/**
 * @typedef {object} Attempt at inflating a member, until that ends or fails
 * @property {Blob} output
 * @property {number} end in the file
 * @property {boolean} failed at `end`, or in the piece that begins there
 * @property {boolean} midBlock it reached the end of the file within a block
 * @property {Map<Start, number>} passed the size of the output at each start on the way
 */

/** A fault takes its whole piece with it, so that is then tried again in small ones. */
const PIECE_BYTES = 1 << 15;
const SMALL_PIECE_BYTES = 6;
const STORED_BLOCK_BYTES = 65535;
/** Bytes that are no deflate data show it well within this many. */
const TRIAL_BYTES = 1024;
/** So many bytes come out as they went in only from a stored block. */
const VERBATIM_BYTES = 3;
/** A browser does not tell whether a block has ended, but only then does this one give its data. */
const PROBE_DATA = [1, 2, 3, 4];
const PROBE_BLOCK = [0, 4, 0, 0xfb, 0xff, ...PROBE_DATA];

/** @type {Decompress} */
export async function gunzip(file, from, starts) {
    const members = [];
    for (let at = from; ;) {
        const { output, end, failed, midBlock } = await inflateMember(file, at, starts);
        members.push(output);
        at = end;
        const next = starts.find(({ offset }) => offset === at);
        if (!failed && next?.compression === "gzip" && !next.hasSignature) continue;
        const fault = failed ? "its gzip data is damaged" : "";
        return { plain: new Blob(members), next: end, midBlock, fault };
    }
}

/** @type {(file: Blob, from: number, starts: Start[]) => Promise<Attempt>} */
async function inflateMember(file, from, starts) {
    const ahead = starts.filter(({ offset }) => offset > from);
    const rough = await endAtJoin(file, from, await attempt(file, from, ahead, Infinity));
    return rough.failed ? endAtJoin(file, from, await attempt(file, from, ahead, rough.end)) : rough;
}

/** @type {(file: Blob, from: number, ahead: Start[], smallFrom: number) => Promise<Attempt>} */
async function attempt(file, from, ahead, smallFrom) {
    const inflater = new Inflater();
    const passed = new Map();
    let [at, failed] = [from, false];
    for (let unfed = new Uint8Array(0); at < file.size;) {
        const start = ahead[passed.size];
        if (start?.offset === at) {
            if (inflater.size > 0 && (await followsTrailer(file, at, inflater.size))) break;
            passed.set(start, inflater.size);
            continue;
        }
        if (unfed.length === 0) unfed = await bytesAt(file, at, READ_BYTES);
        // What a start turns into shows whether it lies in a stored block, so that must not be lost.
        const careful = at >= smallFrom || ahead[passed.size - 1]?.offset === at;
        const most = careful ? SMALL_PIECE_BYTES : PIECE_BYTES;
        const piece = unfed.subarray(0, Math.min(most, (start?.offset ?? Infinity) - at));
        failed = !(await inflater.feed(piece));
        if (failed) break;
        unfed = unfed.subarray(piece.length);
        at += piece.length;
    }
    const { size } = inflater;
    const isOpen = !failed && at === file.size && !(await followsTrailer(file, at, size));
    if (isOpen) await inflater.feed(new Uint8Array(PROBE_BLOCK));
    const output = await inflater.end();
    const midBlock = isOpen && `${await bytesAt(output, size, PROBE_BLOCK.length)}` !== `${PROBE_DATA}`;
    return { output: isOpen ? output.slice(0, size) : output, end: at, failed, midBlock, passed };
}

/**
 * A trailer ends with the size of the data.
 * @type {(file: Blob, offset: number, size: number) => Promise<boolean>}
 */
async function followsTrailer(file, offset, size) {
    const { buffer } = await bytesAt(file, Math.max(0, offset - 4), 4);
    return buffer.byteLength === 4 && new DataView(buffer).getUint32(0, true) === size % 2 ** 32;
}

/**
 * Takes back all that came of another recording's bytes.
 * @type {(file: Blob, from: number, tried: Attempt) => Promise<Attempt>}
 */
async function endAtJoin(file, from, tried) {
    for (const [start, size] of tried.passed) {
        if (start.hasSignature && (await isJoin(file, tried, start.offset, size))) {
            return attempt(file.slice(0, start.offset), from, [], Infinity);
        }
    }
    return tried;
}

/** @type {(file: Blob, tried: Attempt, offset: number, size: number) => Promise<boolean>} */
async function isJoin(file, { output, end, failed, passed }, offset, size) {
    const input = await bytesAt(file, offset, STORED_BLOCK_BYTES);
    const made = await bytesAt(output, size, STORED_BLOCK_BYTES);
    let stored = 0;
    while (stored < made.length && made[stored] === input[stored]) stored++;
    if (stored < VERBATIM_BYTES) return true;
    if (size === 0) return false;

    const blockEnd = offset + stored;
    const laterStart = [...passed.keys()].some((it) => it.hasSignature && it.offset >= blockEnd);
    return blockEnd === file.size || (failed && end < blockEnd + TRIAL_BYTES && !laterStart);
}

/** The browser's gunzip, in step with its input: it tells how much has come out of what went in. */
export class Inflater {
    #gunzip = new DecompressionStream("gzip");
    #writer = this.#gunzip.writable.getWriter();
    #output = readToBlob(this.#gunzip.readable, (size) => (this.size = size));

    /** Of the output so far. */
    size = 0;

    /**
     * @param {Uint8Array<ArrayBuffer>} bytes
     * @returns {Promise<boolean>} false if they are damaged, or go on past the end of the member.
     *     All that they would have given may then be lost.
     */
    async feed(bytes) {
        try {
            await this.#writer.write(bytes);
            // A write waits until all that came of the one before has been read.
            await this.#writer.write(new Uint8Array(0));
            return true;
        } catch {
            return false;
        }
    }

    /** A missing trailer is no fault, as a live stream has none. */
    async end() {
        await this.#writer.abort(new Error("no more input"));
        return (await this.#output).blob;
    }
}
