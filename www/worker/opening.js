// Turns a file or a URL into a recording that is known to play.

import { request } from "../common/requests.js";
import { CUT_PAGE_TYPE, salvage, snapshot } from "./blobs.js";
import { unjoin } from "./joins.js";
import { Bookmarks, Reel } from "./seeking.js";
import { Timeline } from "./timeline.js";

/**
 * @typedef {object} Recording
 * @property {Blob} file as it came
 * @property {Blob} stream plain
 * @property {Timeline} timeline
 * @property {Bookmarks} bookmarks
 * @property {Reel} reel at the first picture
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

    const bookmarks = new Bookmarks(timeline);
    const reel = new Reel(stream, bookmarks);
    await reel.advance(0);
    return { file, stream, timeline, bookmarks, reel };
}

/**
 * @param {Blob | string} source
 * @param {string | null} token
 * @param {AbortSignal} signal
 */
async function obtain(source, token, signal) {
    if (source instanceof Blob) {
        return { blob: source instanceof File ? await snapshot(source) : source, whole: true };
    }
    const { body } = await request(source, { token, signal });
    return salvage(body ?? new Blob().stream());
}
