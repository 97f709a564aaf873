// Tells the server when its tallies arrived, by which it measures the link. See docs/format.md.

import { request } from "../common/requests.js";

/** @import { Tally } from "../format/messages.js" */

/** Each reply takes a little of the link that is being measured. */
const GAP_MS = 80;
/** A second may overtake one whose reply is queued behind the stream. */
const AT_ONCE = 2;

export class Receipts {
    #url;
    #options;
    #onFailure;
    #link = 0;
    /** @type {[number, number][]} */
    #arrivals = [];
    #underWay = 0;
    #throttled = false;

    /**
     * @param {URL} stream
     * @param {{token: string | null, signal: AbortSignal}} options
     * @param {(error: unknown) => void} onFailure
     */
    constructor(stream, options, onFailure) {
        this.#url = new URL("receipt", stream);
        this.#options = options;
        this.#onFailure = onFailure;
    }

    /**
     * @param {Tally} tally
     * @param {number} arrivedMs
     */
    note({ link, number }, arrivedMs) {
        if (link === 0) return;
        this.#link = link;
        this.#arrivals.push([number, Math.round(1000 * arrivedMs)]);
        this.#send();
    }

    async #send() {
        const closesBurst = this.#arrivals.some(([number]) => number % 2 === 1);
        if (!closesBurst || this.#throttled || this.#underWay === AT_ONCE) return;
        const body = JSON.stringify({ link: this.#link, arrivals: this.#arrivals.splice(0) });
        this.#throttled = true;
        setTimeout(() => {
            this.#throttled = false;
            this.#send();
        }, GAP_MS);
        this.#underWay++;
        await request(this.#url, { ...this.#options, method: "POST", body }).catch(this.#onFailure);
        this.#underWay--;
        this.#send();
    }
}

/** Past this, the rest may wait in the browser, and in the end hold the server back. */
const READ_AHEAD_BYTES = 16 << 20;

/**
 * @typedef {object} Piece
 * @property {Uint8Array} bytes
 * @property {number} arrivedMs
 * @property {boolean} isNewest it turns false when the next arrives
 */

/**
 * Reads on while its reader is busy, so that each piece has the time at which it came.
 * @param {ReadableStream<Uint8Array>} body
 * @returns {ReadableStreamDefaultReader<Piece>}
 */
export function timeArrivals(body) {
    /** @type {Piece | null} */
    let newest = null;
    const timing = new TransformStream(
        {
            transform(bytes, out) {
                if (newest) newest.isNewest = false;
                out.enqueue((newest = { bytes, arrivedMs: performance.now(), isNewest: true }));
            },
        },
        undefined,
        { highWaterMark: READ_AHEAD_BYTES, size: ({ bytes }) => bytes.length },
    );
    return body.pipeThrough(timing).getReader();
}
