// Makes one plain stream of a file in which recordings may be gzipped, cut, and joined with `cat`.
// "Joined recordings" in docs/format.md has the rules.

import { gunzip } from "./gunzip.js";
import { Seams } from "./seams.js";
import { findStarts } from "./starts.js";

/**
 * @typedef {object} Unjoined
 * @property {Blob} stream only its last message can be unfinished
 * @property {number} cutJoins how many recordings were cut, and had another joined to them
 * @property {boolean} damaged it stops at a fault in the gzip data
 */

/** A page gzips a file that starts plain, though a gzipped recording may be joined to it. */
const MOST_GZIP_LAYERS = 2;

/**
 * @param {Blob} file
 * @returns {Promise<Unjoined>}
 */
export function unjoin(file) {
    return unjoinLayer(file, MOST_GZIP_LAYERS, true);
}

/**
 * @param {Blob} file
 * @param {number} layers how many more may be undone
 * @param {boolean} last nothing is joined to it, so an unfinished message may stay
 * @returns {Promise<Unjoined>}
 */
async function unjoinLayer(file, layers, last) {
    const starts = (await findStarts(file)).filter(({ gzip }) => layers > 0 || !gzip);
    if (starts[0]?.offset !== 0) return { stream: file, cutJoins: 0, damaged: false };

    const seams = new Seams(file, starts);
    const parts = [];
    let [cutJoins, damaged] = [0, false];
    for (let at = 0; at < file.size && !damaged;) {
        if (starts.some(({ offset, gzip }) => gzip && offset === at)) {
            const outer = await gunzip(file, at, starts);
            at = outer.next;
            const ends = outer.damaged || (last && at === file.size);
            const inner = await unjoinLayer(outer.plain, layers - 1, ends);
            parts.push(inner.stream);
            cutJoins += inner.cutJoins;
            damaged = outer.damaged || inner.damaged;
        } else {
            const { end, next } = await seams.endOfRecording(at, last);
            parts.push(file.slice(at, end));
            if (end < next) cutJoins++;
            at = next;
        }
    }
    return { stream: new Blob(parts), cutJoins, damaged };
}
