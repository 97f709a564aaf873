// Any picture of a recording, in any order. The format runs forwards only, so going back means
// decoding from a key picture, or from a bookmark: a copy of a picture that was passed before.

import { Decoder } from "../decoder.js";

/** @import { DecodedPicture, Pixels } from "../decoder.js" */
/** @import { Timeline } from "./timeline.js" */
/** @typedef {{picture: number, offset: number, pixels: Pixels | null}} Bookmark */

const READ_BYTES = 1 << 20;
const BOOKMARK_BYTES = 256 << 20;
/** This many pictures decode in the blink of an eye. */
const NEAR = 32;

export class Reel {
    #blob;
    #decoder = new Decoder();
    #readBytes = 0;
    /** @type {Map<number, Bookmark>} by the picture that each stands on */
    #bookmarks = new Map();
    /** @type {Bookmark | null} just short of the last far target, so that stepping back is quick */
    #near = null;
    #spacing;

    /** The number of the last picture decoded. */
    picture = -1;

    /**
     * @param {Blob} blob
     * @param {Timeline} timeline
     */
    constructor(blob, timeline) {
        this.#blob = blob;
        const room = Math.max(1, Math.floor(BOOKMARK_BYTES / (4 * timeline.mostPixels)));
        this.#spacing = Math.max(NEAR, Math.ceil(timeline.length / room));
        for (const [key, offset] of timeline.keys) {
            this.#bookmarks.set(key - 1, { picture: key - 1, offset, pixels: null });
        }
    }

    /**
     * Decodes one picture on the shortest way to `target`.
     * @param {number} target
     * @returns {Promise<DecodedPicture>}
     * @throws {import("../decoder.js").CorruptStream} if the picture after `this.picture` is
     */
    async advance(target) {
        if (target !== this.picture + 1) this.#jumpTowards(target);
        const decoded = await this.#decodeNext();
        this.picture++;
        if (this.picture === target - NEAR) this.#near = this.#bookmark(decoded);
        if (this.picture % this.#spacing === 0 && !this.#bookmarks.has(this.picture)) {
            this.#bookmarks.set(this.picture, this.#bookmark(decoded));
        }
        return decoded;
    }

    /** The way on after a corrupt picture. */
    rewind() {
        this.#resumeAt({ picture: -1, offset: 0, pixels: null });
    }

    /** @param {number} target */
    #jumpTowards(target) {
        let best = null;
        let nearest = this.picture < target ? this.picture : -Infinity;
        for (const bookmark of [...this.#bookmarks.values(), this.#near]) {
            if (!bookmark || bookmark.picture <= nearest || bookmark.picture >= target) continue;
            best = bookmark;
            nearest = bookmark.picture;
        }
        if (best) this.#resumeAt(best);
    }

    /** @param {Bookmark} bookmark */
    #resumeAt({ picture, offset, pixels }) {
        this.#decoder = new Decoder(offset, pixels);
        this.#readBytes = offset;
        this.picture = picture;
    }

    async #decodeNext() {
        for (;;) {
            for (const event of this.#decoder) if (event.kind === "picture") return event;
            const slice = this.#blob.slice(this.#readBytes, this.#readBytes + READ_BYTES);
            if (slice.size === 0) throw new RangeError("the recording has no such picture");
            this.#decoder.push(new Uint8Array(await slice.arrayBuffer()));
            this.#readBytes += slice.size;
        }
    }

    /**
     * @param {Pixels} pixels
     * @returns {Bookmark}
     */
    #bookmark({ width, height, rgba }) {
        const pixels = { width, height, rgba: rgba.slice() };
        return { picture: this.picture, offset: this.#decoder.offset, pixels };
    }
}
