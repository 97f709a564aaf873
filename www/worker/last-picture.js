// The last exact pixels of a live stream, from which the next connection resumes. They outlast the
// job, as a hidden tab ends that. The server compares checksums, so they are safe to offer for any view.

import { describePicture } from "../format/checksums.js";

/** @import { Pixels } from "../decoder.js" */

/** @typedef {{pixels: Pixels, body: ArrayBuffer}} Offer */

export class LastPicture {
    #server = "";
    /** @type {Pixels | null} */
    #pixels = null;
    /** @type {Offer | null} */
    #offer = null;

    /**
     * @param {URL} stream
     * @param {Pixels} pixels borrowed until the next call
     */
    keep(stream, pixels) {
        this.#server = serverOf(stream);
        this.#pixels = pixels;
        this.#offer = null;
    }

    forget() {
        this.#pixels = this.#offer = null;
    }

    /**
     * One server is told nothing about the picture of another.
     * @param {URL} stream
     * @returns {Offer | null} it never changes
     */
    offerTo(stream) {
        if (!this.#pixels || serverOf(stream) !== this.#server) return null;
        const { width, height, rgba } = this.#pixels;
        this.#offer ??= { pixels: { width, height, rgba: rgba.slice() }, body: describePicture(this.#pixels) };
        this.#pixels = this.#offer.pixels;
        return this.#offer;
    }
}

/** @param {URL} stream */
const serverOf = ({ origin, pathname }) => origin + pathname;
