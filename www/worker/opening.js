// Turns a file or a URL into a recording that is known to play.

import { request } from "../common/requests.js";
import { CUT_PAGE_TYPE, copyFile, readToBlob } from "./blobs.js";
import { unjoin } from "./joins.js";
import { SeekIndex, Seeker } from "./seeking.js";
import { Timeline } from "./timeline.js";

/**
 * @typedef {object} Recording
 * @property {Blob} file as it came
 * @property {Blob} stream plain
 * @property {Timeline} timeline
 * @property {SeekIndex} index
 * @property {Seeker} seeker at the first picture
 */

/**
 * @param {Blob | string} source
 * @param {string | null} token
 * @param {AbortSignal} signal
 * @returns {Promise<Recording>}
 */
export async function openRecording(source, token, signal) {
    const { blob: file, whole } = await obtain(source, token, signal);
    const { stream, fault, ...cuts } = await unjoin(file);
    signal.throwIfAborted();
    const timeline = await Timeline.of(stream, { ...cuts, openPage: file.type === CUT_PAGE_TYPE });
    if (fault) timeline.fault = fault;
    if (!whole) timeline.fault = "the download broke off";
    if (timeline.length === 0) throw new Error(timeline.fault || "it holds no picture");

    const index = new SeekIndex(timeline);
    const seeker = new Seeker(stream, index);
    await seeker.advance(0);
    return { file, stream, timeline, index, seeker };
}

/**
 * @param {Blob | string} source
 * @param {string | null} token
 * @param {AbortSignal} signal
 */
async function obtain(source, token, signal) {
    if (source instanceof Blob) {
        return { blob: source instanceof File ? await copyFile(source) : source, whole: true };
    }
    const { body } = await request(source, { token, signal });
    return readToBlob(body ?? new Blob().stream());
}
