// Turns a file or a URL into a recording that is known to play.

import { requestBody } from "../common/requests.js";
import { CUT_PAGE_TYPE, bytesAt, copyFile, readToBlob } from "./blobs.js";
import { unjoin } from "./joins.js";
import { SeekIndex, Seeker } from "./seeking.js";
import { Timeline } from "./timeline.js";

const ZIP_MAGIC = "PK\x03\x04";
const TAR_MAGIC = "ustar";
const TAR_MAGIC_AT = 257;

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
    await refuseArchive(file);
    const { stream, fault, ...cuts } = await unjoin(file);
    await refuseArchive(stream);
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
 * CI servers hand out their artifacts in archives.
 * @param {Blob} file
 */
async function refuseArchive(file) {
    const head = String.fromCharCode(...(await bytesAt(file, 0, TAR_MAGIC_AT + TAR_MAGIC.length)));
    if (head.startsWith(ZIP_MAGIC)) throw new Error("it is a zip archive, so unzip it and open the recording in it");
    if (head.startsWith(TAR_MAGIC, TAR_MAGIC_AT)) {
        throw new Error("it is a tar archive, so unpack it and open the recording in it");
    }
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
    return readToBlob(await requestBody(source, { token, signal }));
}
