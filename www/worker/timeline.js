// When each picture of a recording shows and where it lies, found without decoding a pixel.

import { CorruptStream } from "../format/fields.js";
import { MessageReader } from "../format/messages.js";

/** @import { Message } from "../format/messages.js" */

/** A longer gap, like a step back, is a seam between two recordings and takes no time. */
const LONGEST_GAP_US = 24 * 3600 * 1e6;

export class Timeline {
    /** @type {number[]} from the first picture; they never step back */
    timesUs = [];
    /** @type {Map<number, number>} an offset to decode from, by the number of each key picture */
    keys = new Map();
    durationUs = 0;
    mostPixels = 0;
    /** Why the recording ends early, if it does. */
    fault = "";
    #lastTimeUs = Infinity;

    /** @param {Blob} blob a stream, not gzipped */
    static async of(blob) {
        const timeline = new Timeline();
        const messages = new MessageReader();
        const reader = blob.stream().getReader();
        try {
            let offset = 0;
            for (let read = await reader.read(); !read.done; read = await reader.read()) {
                messages.push(read.value);
                for (let message; (message = messages.next()); offset = messages.offset) {
                    timeline.#add(message, offset);
                }
            }
            if (messages.midMessage) timeline.fault = "it is cut off in the middle of a message";
        } catch (error) {
            if (!(error instanceof CorruptStream)) throw error;
            timeline.fault = messages.offset > 0 ? error.message : "it is not a tilecast stream";
            await reader.cancel();
        }
        return timeline;
    }

    get length() {
        return this.timesUs.length;
    }

    /**
     * @param {number} timeUs
     * @returns {number} the picture that shows then
     */
    pictureAt(timeUs) {
        let [low, high] = [0, this.length - 1];
        while (low < high) {
            const middle = Math.ceil((low + high) / 2);
            if (this.timesUs[middle] <= timeUs) low = middle;
            else high = middle - 1;
        }
        return low;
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
        if (message.kind === "stats" || message.kind === "mark") return;
        const gapUs = message.timeUs - this.#lastTimeUs;
        if (this.length > 0 && gapUs > 0 && gapUs <= LONGEST_GAP_US) this.durationUs += gapUs;
        this.#lastTimeUs = message.timeUs;
        if (message.kind === "key") {
            this.keys.set(this.length, offset);
            this.mostPixels = Math.max(this.mostPixels, message.width * message.height);
        }
        if (message.kind !== "heartbeat") this.timesUs.push(this.durationUs);
    }
}
