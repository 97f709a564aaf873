// Makes one plain stream of a file in which recordings may be compressed, cut, and joined with `cat`.
// "Joined recordings" in docs/format.md has the rules.

import { Decoder } from "../decoder.js";
import { MAX_HEAD_BYTES, readHead } from "../format/messages.js";
import { BlobReader, bytesAt } from "./blobs.js";
import { gunzip } from "./gunzip.js";
import { findStarts } from "./starts.js";
import { unzstd } from "./unzstd.js";

/** @import { Head } from "../format/messages.js" */
/** @import { Start } from "./starts.js" */

/**
 * @typedef {object} Unjoined
 * @property {Blob} stream only its last message can be unfinished
 * @property {boolean} joinsCut a recording was cut, and had another joined to it
 * @property {boolean} midBlock the last one ends within a block of compressed data
 * @property {string} fault in the compressed data, at which it stops; else empty
 *
 * @typedef {{plain: Blob, next: number, midBlock: boolean, fault: string}} Decompressed `next` is where
 *     it ends in the file
 * @typedef {(file: Blob, from: number, starts: Start[]) => Promise<Decompressed>} Decompress
 */

const DECOMPRESS = { gzip: gunzip, zstd: unzstd };
/** A page gzips a file that starts plain, though a compressed recording may be joined to it. */
const MOST_LAYERS = 2;

/**
 * @param {Blob} file
 * @returns {Promise<Unjoined>}
 */
export function unjoin(file) {
    return unjoinLayer(file, MOST_LAYERS, true);
}

/**
 * @param {Blob} file
 * @param {number} layers how many more may be undone
 * @param {boolean} last nothing is joined to it, so an unfinished message may stay
 * @returns {Promise<Unjoined>}
 */
async function unjoinLayer(file, layers, last) {
    const starts = (await findStarts(file)).filter(({ compression }) => layers > 0 || !compression);
    let [joinsCut, midBlock, fault] = [false, false, ""];
    if (last && starts[0]?.offset !== 0) return { stream: file, joinsCut, midBlock, fault };

    const finder = new JoinFinder(file, starts);
    const parts = [];
    for (let at = 0; at < file.size && !fault;) {
        const compression = starts.find(({ offset }) => offset === at)?.compression;
        if (compression) {
            const outer = await DECOMPRESS[compression](file, at, starts);
            at = outer.next;
            const ends = outer.fault !== "" || (last && at === file.size);
            const inner = await unjoinLayer(outer.plain, layers - 1, ends);
            parts.push(inner.stream);
            midBlock = outer.midBlock || inner.midBlock;
            joinsCut ||= inner.joinsCut || (midBlock && !ends);
            midBlock &&= ends;
            fault = outer.fault || inner.fault;
        } else {
            const { end, next } = await finder.endOfRecording(at, last);
            parts.push(file.slice(at, end));
            joinsCut ||= end < next;
            at = next;
        }
    }
    return { stream: new Blob(parts), joinsCut, midBlock, fault };
}

/** @typedef {Head & {offset: number, end: number}} Placed */

/** So many messages of known types do not follow each other by chance. */
const CONFIRMING_MESSAGES = 3;

/**
 * Finds where a plain recording gives way to the next. Pixels can spell a start too, so one within
 * a message counts only by the rules of "Joined recordings" in docs/format.md.
 */
class JoinFinder {
    #file;
    #starts;
    #reader;
    /** @type {Placed | null} the last key picture that was passed */
    #key = null;

    /**
     * @param {Blob} file
     * @param {Start[]} starts
     */
    constructor(file, starts) {
        this.#file = file;
        this.#starts = starts;
        this.#reader = new BlobReader(file);
    }

    /**
     * @param {number} from where it starts
     * @param {boolean} mayEndCut at the end of the file
     * @returns {Promise<{end: number, next: number}>} between the two lies an unfinished message
     */
    async endOfRecording(from, mayEndCut) {
        const { size } = this.#file;
        const ahead = this.#starts.filter(({ offset }) => offset > from);
        for (let at = from; at < size;) {
            if (ahead.length === 0 && mayEndCut) break;
            if (ahead[0]?.offset === at) return { end: at, next: at };
            const message = await this.#messageAt(at);
            let inner;
            while (ahead[0]?.offset < message.end) {
                const start = ahead.shift();
                if (start?.hasSignature) inner ??= start.offset;
            }
            if (inner && (await this.#isJoin(message, inner))) return { end: at, next: inner };
            if (message.end > size && !mayEndCut) return { end: at, next: size };
            if (message.kind === "key") this.#key = message;
            at = message.end;
        }
        return { end: size, next: size };
    }

    /**
     * @param {number} offset
     * @returns {Promise<Placed>}
     */
    async #messageAt(offset) {
        const head = readHead(await this.#reader.bytesAt(offset, MAX_HEAD_BYTES));
        return { ...head, offset, end: offset + head.size };
    }

    /**
     * @param {Placed} outer
     * @param {number} inner the first start in it
     */
    async #isJoin(outer, inner) {
        if (outer.end > this.#file.size) return true;
        return !(await this.#isConfirmed(outer, inner)) || this.#isCorrupt(outer);
    }

    /** @type {(outer: Placed, inner: number) => Promise<boolean>} */
    async #isConfirmed(outer, inner) {
        for (let count = 0, at = outer.end; count < CONFIRMING_MESSAGES; count++) {
            const isStart = this.#starts.some(({ offset, hasSignature }) => hasSignature && offset === at);
            if (isStart || at === this.#file.size) return true;
            const next = await this.#messageAt(at);
            if (!next.kind || next.kind === "signature" || next.end > this.#file.size) return false;
            if (count === 0 && (await this.#followsInner(outer, inner, next))) return false;
            at = next.end;
        }
        return true;
    }

    /**
     * Whether `next` carries on from a recording that fills the end of `outer`. Either way the bytes
     * are well formed, so the times must decide.
     * @type {(outer: Placed, inner: number, next: Placed) => Promise<boolean>}
     */
    async #followsInner(outer, inner, next) {
        let innerUs = null;
        for (let at = inner; at < outer.end;) {
            const message = await this.#messageAt(at);
            if (!message.kind || message.end > outer.end) return false;
            innerUs = message.timeUs ?? innerUs;
            at = message.end;
        }
        if (innerUs === null) return next.kind === "key" || next.kind === "recording";
        if (outer.timeUs === null || next.timeUs === null || next.timeUs < innerUs) return false;
        return outer.timeUs > next.timeUs || outer.timeUs < innerUs;
    }

    /**
     * No rule depends on the pixels so far, so the last key picture will do for them.
     * @param {Placed} message
     */
    async #isCorrupt(message) {
        const decoder = new Decoder(message.offset);
        try {
            for (const part of [message.kind === "update" && this.#key, message]) {
                if (part) decoder.push(await bytesAt(this.#file, part.offset, part.size));
                decoder.next();
            }
            return false;
        } catch {
            return true;
        }
    }
}
