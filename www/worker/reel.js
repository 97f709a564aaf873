// Any picture of a recording, in any order. The format runs forwards only, so going back means
// decoding from a key picture, or from a bookmark: a copy of a picture that was passed before.

import { Decoder } from "../decoder.js";
import { bytesAt } from "./blobs.js";
import { NEAR } from "./bookmarks.js";

/** @import { DecodedPicture, Pixels } from "../decoder.js" */
/** @import { Bookmark, Bookmarks } from "./bookmarks.js" */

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
