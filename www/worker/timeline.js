// When each picture of a recording shows and where it lies, found without decoding a pixel.

import { lastAtMost } from "../common/units.js";
import { CorruptStream, Fields } from "../format/fields.js";
import { MessageReader } from "../format/messages.js";

/** @import { Heartbeat, Key, Message, Update } from "../format/messages.js" */
/** @import { Contents } from "./protocol.js" */

/**
 * @typedef {object} Cuts those that were found in decompressing a stream, and that it may not show
 * @property {boolean} midBlock its gzip or zstd data ends within a block
 * @property {boolean} openPage its page ends within an element
 * @property {boolean} joinsCut a cut recording had another joined to it
 */

const JOINS_CUT = "this file joins recordings, and some were cut short";
/** A longer gap, like a step back, is a join between two recordings and takes no time. */
const LONGEST_GAP_US = 24 * 3600 * 1e6;
/** A file's times count from 0, and a screen's from 1970. This is in 1979. */
const FIRST_DATE_US = 3e14;
/** So many bytes take about as long to decode as a tile that only moves. */
const BYTES_PER_WORK = 1024;

export class Timeline {
    /** @type {number[]} from the first picture; they never step back */
    timesUs = [];
    /** @type {number[]} how much decoding it takes to reach each picture from the first, in tiles */
    work = [];
    /** @type {Map<number, number>} an offset to decode from, by the number of each key picture */
    keys = new Map();
    durationUs = 0;
    mostPixels = 0;
    /** Why the recording ends early, if it does. */
    fault = "";
    /** @type {string[]} what else it lacks */
    losses = [];

    /** @type {Contents["marks"]} */
    marks = [];
    /** @type {Contents["outages"]} */
    outages = [];
    /** @type {Contents["spans"]} */
    spans = [];
    /** @type {Contents["outages"][number] | null} the one that goes on */
    #outage = null;
    #lastTimeUs = Infinity;

    /**
     * @param {Blob} blob a stream, not gzipped
     * @param {Partial<Cuts>} cuts
     */
    static async of(blob, cuts = {}) {
        const timeline = new Timeline();
        const messages = new MessageReader();
        const reader = blob.stream().getReader();
        try {
            let offset = 0;
            for (let read = await reader.read(); !read.done; read = await reader.read()) {
                messages.push(read.value);
                for (let message; (message = messages.next()); ) {
                    timeline.#add(message, offset);
                    // A picture's draft may come well before it.
                    if ("body" in message) offset = messages.offset;
                }
            }
            const isCut = messages.cut || cuts.midBlock || (cuts.openPage && messages.end !== "seen");
            if (isCut) timeline.fault = "it is cut off";
        } catch (error) {
            if (!(error instanceof CorruptStream)) throw error;
            timeline.fault = messages.offset > 0 ? error.message : "it is not a tilecast stream";
            await reader.cancel();
        }
        timeline.losses = [...messages.losses];
        if (cuts.joinsCut || messages.joinsCut) timeline.losses.push(JOINS_CUT);
        for (const mark of timeline.marks) mark.timeS = Math.min(mark.timeS, timeline.durationS);
        timeline.marks.sort((a, b) => a.timeS - b.timeS);
        return timeline;
    }

    get length() {
        return this.timesUs.length;
    }

    get durationS() {
        return this.durationUs / 1e6;
    }

    /**
     * @param {number} timeUs
     * @returns {number} the picture that shows then
     */
    pictureAt(timeUs) {
        return Math.max(0, lastAtMost(this.timesUs, timeUs, (each) => each));
    }

    /**
     * @param {number} picture the first that cannot be decoded
     * @param {string} fault
     */
    endBefore(picture, fault) {
        this.durationUs = this.timesUs[picture];
        this.timesUs.length = picture;
        this.fault = fault;
    }

    /**
     * @param {Message} message
     * @param {number} offset
     */
    #add(message, offset) {
        if (message.kind === "stats" || message.kind === "tally") return;
        const gapUs = message.timeUs - this.#lastTimeUs;
        const steady = this.length > 0 && gapUs >= 0 && gapUs <= LONGEST_GAP_US;
        const timeUs = this.durationUs + (steady ? gapUs : 0);
        if (message.kind === "mark") {
            this.marks.push({ timeS: timeUs / 1e6, text: message.text });
            return;
        }
        if (message.kind === "heartbeat" && this.length === 0) return;

        this.durationUs = timeUs;
        this.#lastTimeUs = message.timeUs;
        if (!steady) {
            const dated = message.timeUs >= FIRST_DATE_US;
            this.spans.push({ timeS: this.durationS, dateS: dated ? message.timeUs / 1e6 : null });
        }
        if (message.kind === "heartbeat") this.#addHeartbeat(message);
        else this.#addPicture(message, offset);
    }

    /** @param {Heartbeat} heartbeat */
    #addHeartbeat({ state, condition, reason }) {
        // Every recording of a run ends with its server.
        if (state === "ended" || condition === "stopping") return;
        if (condition === this.#outage?.condition) return;
        this.#endOutage();
        if (state === "online") return;
        this.#outage = { timeS: this.durationS, endS: Infinity, condition, reason };
        this.outages.push(this.#outage);
    }

    #endOutage() {
        if (this.#outage) this.#outage.endS = this.durationS;
        this.#outage = null;
    }

    /**
     * @param {Key | Update} picture
     * @param {number} offset
     */
    #addPicture(picture, offset) {
        this.#endOutage();
        if (picture.kind === "key") {
            this.keys.set(this.length, offset);
            this.mostPixels = Math.max(this.mostPixels, picture.width * picture.height);
        }
        const tiles = new Fields(picture.body).varint();
        const work = Math.max(1, tiles + Math.floor(picture.body.length / BYTES_PER_WORK));
        this.work.push((this.work.at(-1) ?? 0) + work);
        this.timesUs.push(this.durationUs);
    }
}
