// Any picture of a recording, in any order. The format runs forwards only, so going back means
// decoding from a key picture, or from a bookmark: a copy of a picture that was passed before.

import { breathe } from "../common/time.js";
import { Decoder } from "../decoder.js";
import { TILE_SIDE } from "../format/body.js";
import { bytesAt } from "./blobs.js";

/** @import { DecodedPicture, Pixels } from "../decoder.js" */
/** @import { Draft } from "../format/draft.js" */
/** @import { Timeline } from "./timeline.js" */

/** @typedef {{picture: number, offset: number, pixels: Pixels | null, draft?: Draft}} Bookmark */

const COPIES_BYTES = 256 << 20;
/** This many pictures decode in the blink of an eye, even if every tile changes. */
const NEAR = 32;

/** The places from which decoding can begin: key pictures, and copies of pictures that were passed. */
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

const READ_BYTES = 1 << 20;

export class Reel {
    #blob;
    #bookmarks;
    #decoder = new Decoder();
    #readBytes = 0;
    /** @type {Bookmark | null} just short of the last far target, so that stepping back is quick */
    #near = null;
    /** @type {number | null} the target whose shortest way it is on */
    #heading = null;

    /** The number of the last picture decoded. */
    picture = -1;

    /**
     * @param {Blob} blob
     * @param {Bookmarks} bookmarks it leaves those that are wanted as it passes
     */
    constructor(blob, bookmarks) {
        this.#blob = blob;
        this.#bookmarks = bookmarks;
    }

    /** Those of that picture, borrowed. */
    get pixels() {
        return this.#decoder.picture;
    }

    get draft() {
        return this.#decoder.draft;
    }

    /**
     * Decodes one picture on the shortest way to `target`.
     * @param {number} target
     * @returns {Promise<DecodedPicture>}
     * @throws {import("../decoder.js").CorruptStream} if the picture after `this.picture` is
     */
    async advance(target) {
        if (target !== this.picture + 1 && target !== this.#heading) this.#jumpTowards(target);
        const decoded = await this.#decodeNext();
        this.picture++;
        this.#heading = this.picture < target ? target : null;
        if (this.picture === target - NEAR) this.#near = this.#bookmark(decoded);
        if (this.#bookmarks.wanted.has(this.picture)) this.#bookmarks.add(this.#bookmark(decoded));
        return decoded;
    }

    /** The way on after a corrupt picture. */
    rewind() {
        this.#resumeAt({ picture: -1, offset: 0, pixels: null });
    }

    /** @param {number} target */
    #jumpTowards(target) {
        const best = this.#bookmarks.before(target, this.#near);
        if (best && (this.picture >= target || best.picture > this.picture)) this.#resumeAt(best);
    }

    /** @param {Bookmark} bookmark */
    #resumeAt({ picture, offset, pixels, draft }) {
        this.#decoder = new Decoder(offset, pixels, draft);
        this.#readBytes = offset;
        this.picture = picture;
        this.#heading = null;
    }

    async #decodeNext() {
        for (;;) {
            for (const event of this.#decoder) if (event.kind === "picture") return event;
            const bytes = await bytesAt(this.#blob, this.#readBytes, READ_BYTES);
            if (bytes.length === 0) throw new RangeError("the recording has no such picture");
            this.#decoder.push(bytes);
            this.#readBytes += bytes.length;
        }
    }

    /**
     * @param {Pixels} pixels
     * @returns {Bookmark}
     */
    #bookmark({ width, height, rgba }) {
        const pixels = { width, height, rgba: rgba.slice() };
        return { picture: this.picture, offset: this.#decoder.offset, pixels, draft: this.draft };
    }
}

/** The longest that it goes on without hearing of a command. */
const SLICE_MS = 8;

/** Decodes ahead in the player's spare time and leaves bookmarks, so that a far seek is short. */
export class Scout {
    #bookmarks;
    /** @type {Reel | null} null once it is done, as it holds three pictures */
    #reel;

    /**
     * @param {Blob} blob
     * @param {Bookmarks} bookmarks
     */
    constructor(blob, bookmarks) {
        this.#bookmarks = bookmarks;
        this.#reel = new Reel(blob, bookmarks);
    }

    /** The first picture that still lacks its bookmark. */
    get goal() {
        return this.#bookmarks.wanted.values().next().value;
    }

    /**
     * Returns when it has left a bookmark, or has no time or nothing to do.
     * @param {number} dueMs when the player has work of its own, by `performance.now`
     * @param {AbortSignal} signal
     * @returns {Promise<boolean>} whether it left one
     */
    async work(dueMs, signal) {
        const { goal } = this;
        if (goal === undefined) this.#reel = null;
        try {
            while (goal !== undefined && this.#reel && !signal.aborted) {
                const sliceEndMs = performance.now() + SLICE_MS;
                if (sliceEndMs > dueMs) break;
                while (this.goal === goal && performance.now() < sliceEndMs) {
                    await this.#reel.advance(goal);
                }
                await breathe();
                if (this.goal !== goal) return true;
            }
        } catch {
            this.#reel = null; // The player will meet the same fault, and report it.
        }
        return false;
    }
}
