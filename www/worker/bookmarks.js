// The places from which decoding can begin: key pictures, and copies of pictures that were passed.

import { TILE_SIDE } from "../format/body.js";

/** @import { Pixels } from "../decoder.js" */
/** @import { Draft } from "../format/draft.js" */
/** @import { Timeline } from "./timeline.js" */
/** @typedef {{picture: number, offset: number, pixels: Pixels | null, draft?: Draft}} Bookmark */

const COPIES_BYTES = 256 << 20;
/** This many pictures decode in the blink of an eye, even if every tile changes. */
export const NEAR = 32;

export class Bookmarks {
    /** @type {Bookmark[]} */
    #all = [];
    /** @type {Set<number>} the pictures still to be copied, in order */
    wanted = new Set();

    /**
     * Plans the copies at equal amounts of work, so that no seek is much slower than another.
     * @param {Timeline} timeline
     */
    constructor({ keys, work, mostPixels }) {
        const room = Math.max(1, Math.floor(COPIES_BYTES / (4 * mostPixels)));
        const least = NEAR * Math.ceil(mostPixels / TILE_SIDE ** 2);
        const spacing = Math.max(least, (work.at(-1) ?? 0) / room);
        for (let picture = 0, since = 0; picture < work.length; picture++) {
            const offset = keys.get(picture);
            if (offset !== undefined) {
                this.#all.push({ picture: picture - 1, offset, pixels: null });
                since = work[picture - 1] ?? 0;
            } else if (work[picture] - since >= spacing) {
                this.wanted.add(picture);
                since = work[picture];
            }
        }
    }

    /** @param {Bookmark} bookmark */
    add(bookmark) {
        this.wanted.delete(bookmark.picture);
        this.#all.push(bookmark);
    }

    /**
     * @param {number} target
     * @param {Bookmark | null} other one more to consider
     * @returns {Bookmark | null} the last that stands before it
     */
    before(target, other) {
        let best = null;
        for (const bookmark of [...this.#all, other]) {
            if (!bookmark || bookmark.picture >= target) continue;
            if (!best || bookmark.picture > best.picture) best = bookmark;
        }
        return best;
    }
}
