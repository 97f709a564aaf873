// Makes one plain stream of a file in which recordings may be compressed, cut, and joined with `cat`.
// "Joined recordings" in docs/format.md has the rules.

import { gunzip } from "./gunzip.js";
import { Seams } from "./seams.js";
import { findStarts } from "./starts.js";
import { unzstd } from "./unzstd.js";

/** @import { Start } from "./starts.js" */

/**
 * @typedef {object} Unjoined
 * @property {Blob} stream only its last message can be unfinished
 * @property {boolean} joinsCut a recording was cut, and had another joined to it
 * @property {boolean} midBlock the last one ends within a block of compressed data
 * @property {string} fault in the compressed data, at which it stops; else empty
 *
 * @typedef {{plain: Blob, next: number, midBlock: boolean, fault: string}} Unwrapped `next` is where
 *     it ends in the file
 * @typedef {(file: Blob, from: number, starts: Start[]) => Promise<Unwrapped>} Unwrap
 */

const UNWRAP = { gzip: gunzip, zstd: unzstd };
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
    const starts = (await findStarts(file)).filter(({ wrapping }) => layers > 0 || !wrapping);
    let [joinsCut, midBlock, fault] = [false, false, ""];
    if (last && starts[0]?.offset !== 0) return { stream: file, joinsCut, midBlock, fault };

    const seams = new Seams(file, starts);
    const parts = [];
    for (let at = 0; at < file.size && !fault;) {
        const wrapping = starts.find(({ offset }) => offset === at)?.wrapping;
        if (wrapping) {
            const outer = await UNWRAP[wrapping](file, at, starts);
            at = outer.next;
            const ends = outer.fault !== "" || (last && at === file.size);
            const inner = await unjoinLayer(outer.plain, layers - 1, ends);
            parts.push(inner.stream);
            midBlock = outer.midBlock || inner.midBlock;
            joinsCut ||= inner.joinsCut || (midBlock && !ends);
            midBlock &&= ends;
            fault = outer.fault || inner.fault;
        } else {
            const { end, next } = await seams.endOfRecording(at, last);
            parts.push(file.slice(at, end));
            joinsCut ||= end < next;
            at = next;
        }
    }
    return { stream: new Blob(parts), joinsCut, midBlock, fault };
}
