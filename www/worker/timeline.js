// When each picture of a recording shows and where it lies, found without decoding a pixel.

import { lastAtMost } from "../common/units.js";
import { CorruptStream, Fields } from "../format/fields.js";
import { MessageReader } from "../format/messages.js";

/** @import { Heartbeat, Key, Mark, Message, Note, Update } from "../format/messages.js" */
/** @import { Annotation, Contents, Showing } from "./protocol.js" */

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
    /** @type {Annotation[]} */
    annotations = [];
    /** @type {Contents["outages"]} */
    outages = [];
    /** @type {Contents["spans"]} */
    spans = [];
    /** @type {Contents["outages"][number] | null} the one that goes on */
    #outage = null;
    #lastTimeUs = Infinity;
    /** @type {Showing} that of the last picture */
    #showing = { firstS: 0, lastS: Infinity };
    /** @type {Annotation["pictures"][]} one for each of the recordings that the file joins */
    #stepPictures = [];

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
                    timeline.#add(message, offset, messages.recordings);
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
        timeline.#sortAnnotations();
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
     * @param {number} recording which of the joined ones it is in
     */
    #add(message, offset, recording) {
        const pictures = (this.#stepPictures[recording] ??= new Map());
        switch (message.kind) {
            case "key":
            case "update":
            case "heartbeat":
                this.#advance(message, offset);
                break;
            case "mark":
            case "step":
            case "event":
                this.#annotate(message, pictures);
                break;
            case "step picture":
                pictures.set(message.number, this.#showing);
                break;
            case "outage":
                if (this.#outage) this.#outage.sinceDateS = message.timeUs / 1e6;
        }
    }

    /**
     * A step is written when it ends, so its time lies before that of the messages around it.
     * @type {(message: Mark | Note, pictures: Annotation["pictures"]) => void}
     */
    #annotate({ kind, timeUs, text }, pictures) {
        const gapUs = timeUs - this.#lastTimeUs;
        const placedUs = this.durationUs + (Math.abs(gapUs) <= LONGEST_GAP_US ? gapUs : 0);
        const timeS = Math.max(placedUs / 1e6, this.spans.at(-1)?.timeS ?? 0);
        this.annotations.push({ kind, timeS, timeUs, text, pictures });
    }

    #sortAnnotations() {
        const all = this.annotations.sort((a, b) => a.timeS - b.timeS);
        // For older players, a step or an event comes with a mark of the same time.
        const described = new Set(all.filter(({ kind }) => kind !== "mark").map(({ timeUs }) => timeUs));
        this.annotations = all.filter(({ kind, timeUs }) => kind !== "mark" || !described.has(timeUs));
        for (const annotation of all) annotation.timeS = Math.min(annotation.timeS, this.durationS);
        this.marks = all.filter(({ kind }) => kind === "mark").map(({ timeS, text }) => ({ timeS, text }));
    }

    /** @type {(message: Key | Update | Heartbeat, offset: number) => void} */
    #advance(message, offset) {
        const gapUs = message.timeUs - this.#lastTimeUs;
        const steady = this.length > 0 && gapUs >= 0 && gapUs <= LONGEST_GAP_US;
        if (message.kind === "heartbeat" && this.length === 0) return;

        if (steady) this.durationUs += gapUs;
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
        this.#showing.lastS = (this.durationUs - 1) / 1e6;
        this.#showing = { firstS: this.durationS, lastS: Infinity };
    }
}
