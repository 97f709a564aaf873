// Any picture of a recording, in any order. The format runs forwards only, so going back means
// decoding from a key picture, or from a seek point: a copy of a picture that was passed before.

import { yieldToEventLoop } from "../common/time.js";
import { Decoder } from "../decoder.js";
import { TILE_SIDE } from "../format/fields.js";
import { READ_BYTES, bytesAt } from "./blobs.js";

/** @import { DecodedPicture, Pixels } from "../decoder.js" */
/** @import { Draft } from "../format/draft.js" */
/** @import { Timeline } from "./timeline.js" */

/** @typedef {{picture: number, offset: number, pixels: Pixels | null, draft?: Draft}} SeekPoint */

const COPIES_BYTES = 256 << 20;
/** This many pictures decode at once, even if every tile changes. */
const NEAR = 32;

/** The places from which decoding can begin: key pictures, and copies of pictures that were passed. */
export class SeekIndex {
    /** @type {SeekPoint[]} */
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

    /** @param {SeekPoint} point */
    add(point) {
        this.wanted.delete(point.picture);
        this.#all.push(point);
    }

    /**
     * @param {number} target
     * @param {SeekPoint | null} other one more to consider
     * @returns {SeekPoint | null} the last that stands before it
     */
    before(target, other) {
        let best = null;
        for (const point of [...this.#all, other]) {
            if (!point || point.picture >= target) continue;
            if (!best || point.picture > best.picture) best = point;
        }
        return best;
    }
}

export class Seeker {
    #blob;
    #index;
    #decoder = new Decoder();
    #readBytes = 0;
    /** @type {SeekPoint | null} just short of the last far target, so that stepping back is quick */
    #near = null;
    /** @type {number | null} the target whose shortest way it is on */
    #currentTarget = null;

    /** The number of the last picture decoded. */
    picture = -1;

    /**
     * @param {Blob} blob
     * @param {SeekIndex} index it adds those that are wanted as it passes
     */
    constructor(blob, index) {
        this.#blob = blob;
        this.#index = index;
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
        if (target !== this.picture + 1 && target !== this.#currentTarget) this.#jumpTowards(target);
        const decoded = await this.#decodeNext();
        this.picture++;
        this.#currentTarget = this.picture < target ? target : null;
        if (this.picture === target - NEAR) this.#near = this.#seekPoint(decoded);
        if (this.#index.wanted.has(this.picture)) this.#index.add(this.#seekPoint(decoded));
        return decoded;
    }

    /** The way on after a corrupt picture. */
    rewind() {
        this.#resumeAt({ picture: -1, offset: 0, pixels: null });
    }

    /** @param {number} target */
    #jumpTowards(target) {
        const best = this.#index.before(target, this.#near);
        if (best && (this.picture >= target || best.picture > this.picture)) this.#resumeAt(best);
    }

    /** @param {SeekPoint} point */
    #resumeAt({ picture, offset, pixels, draft }) {
        this.#decoder = new Decoder(offset, pixels, draft);
        this.#readBytes = offset;
        this.picture = picture;
        this.#currentTarget = null;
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
     * @returns {SeekPoint}
     */
    #seekPoint({ width, height, rgba }) {
        const pixels = { width, height, rgba: rgba.slice() };
        return { picture: this.picture, offset: this.#decoder.offset, pixels, draft: this.draft };
    }
}

/** The longest that it goes on without hearing of a command. */
const SLICE_MS = 8;

/** Decodes ahead in the player's spare time and adds seek points, so that a far seek is short. */
export class Indexer {
    #index;
    /** @type {Seeker | null} null once it is done, as it holds three pictures */
    #seeker;

    /**
     * @param {Blob} blob
     * @param {SeekIndex} index
     */
    constructor(blob, index) {
        this.#index = index;
        this.#seeker = new Seeker(blob, index);
    }

    /** The first picture that still lacks its seek point. */
    get goal() {
        return this.#index.wanted.values().next().value;
    }

    /**
     * Returns when it has added a seek point, or has no time or nothing to do.
     * @param {number} dueMs when the player has work of its own, by `performance.now`
     * @param {AbortSignal} signal
     * @returns {Promise<boolean>} whether it added one
     */
    async work(dueMs, signal) {
        const { goal } = this;
        if (goal === undefined) this.#seeker = null;
        try {
            while (goal !== undefined && this.#seeker && !signal.aborted) {
                const sliceEndMs = performance.now() + SLICE_MS;
                if (sliceEndMs > dueMs) break;
                while (this.goal === goal && performance.now() < sliceEndMs) {
                    await this.#seeker.advance(goal);
                }
                await yieldToEventLoop();
                if (this.goal !== goal) return true;
            }
        } catch {
            this.#seeker = null; // The player will meet the same fault, and report it.
        }
        return false;
    }
}
