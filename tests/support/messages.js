// Recordings: their messages, to make some with chosen times; pages that hold them; and those of the release.
import { readFileSync, readdirSync } from "node:fs";
import { constants, gunzipSync } from "node:zlib";
import { Decoder } from "../../www/decoder.js";
import { Frame, beginsFrame } from "../../www/zstd/frame.js";

function varint(value) {
    return value < 128 ? [value] : [(value % 128) | 128, ...varint(Math.floor(value / 128))];
}

function message(letter, ...parts) {
    const payload = Buffer.concat(parts.map((part) => Buffer.from(part)));
    return Buffer.concat([Buffer.from([letter.charCodeAt(0), ...varint(payload.length)]), payload]);
}

const time = (seconds) => varint(Math.round(1e6 * seconds));

export const SIGNATURE = message("\x89", "TCS\x01");

export const RECORDING = message("R");

export const loss = (text) => message("L", text);

export const heartbeat = (seconds, state = 0, reason = "") =>
    message("H", time(seconds), [state], reason);

export const mark = (seconds, text) => message("M", time(seconds), text);

export const step = (seconds, members) => message("A", time(seconds), JSON.stringify(members));

export const event = (seconds, members) => message("E", time(seconds), JSON.stringify(members));

/** Of the stream's top left pixel. */
export const stepPicture = (number) => message("P", varint(number), [0, 1, 1, 1, 1, 0, 0, 0, 0, 1, 1]);

export const outage = (seconds) => message("O", time(seconds));

/** An update that changes nothing. */
export const still = (seconds) => message("U", time(seconds), [0, 0]);

/** Every tile of one colour: in each row a literal, and then more of the same. */
function solidBody(colour, width, height) {
    const [red, green, blue] = [colour >> 16, (colour >> 8) & 255, colour & 255];
    const [columns, rows] = [width, height].map((side) => Math.ceil(side / 64));
    const runs = [];
    for (let tile = 0; tile < columns * rows; tile++) {
        if (tile === 0) runs.push(0x01, ...(width > 1 ? [0x20] : []), ...(height > 1 ? [0xa0] : []));
        else if (tile < columns) runs.push(0x20, ...(height > 1 ? [0xa0] : []));
        else runs.push(0xa0);
    }
    const counts = [...varint(columns * rows), ...varint(runs.length)];
    return [counts, Buffer.alloc(6 * columns * rows), runs, [blue - green, green, red - green]];
}

export const solidKey = (seconds, colour, width, height) =>
    message("K", time(seconds), varint(width), varint(height), ...solidBody(colour, width, height));

export const solidUpdate = (seconds, colour, width, height) =>
    message("U", time(seconds), ...solidBody(colour, width, height));

export const recordingOf = (...messages) => Buffer.concat([SIGNATURE, ...messages]);

/** The events of a stream that is not gzipped, without their pixels. */
export function eventsIn(bytes) {
    const decoder = new Decoder();
    decoder.push(bytes);
    return Array.from(decoder, (event) => ({ ...event, rgba: undefined }));
}

/** The compressed stream in a page that plays by itself. */
export function packedIn(page) {
    const elements = `${page}`.matchAll(/<script type="application\/x-tilecast">([\w+/=]*)/g);
    return Buffer.concat(Array.from(elements, ([, text]) => Buffer.from(text, "base64")));
}

/** What one zstd frame or gzip member holds, which may be cut. A plain stream stays as it is. */
export function unwrapped(bytes) {
    if (bytes[0] === 0x1f) return gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH });
    if (!beginsFrame(bytes)) return bytes;
    const [frame, parts] = [new Frame(), []];
    for (let at = 0; at < bytes.length && !frame.done; ) {
        const { size, output } = frame.next(bytes.subarray(at));
        if (output) parts.push(Buffer.from(output));
        at += size;
    }
    return Buffer.concat(parts);
}

const RELEASE_FOLDER = new URL("../fixtures/release-0.1.0/", import.meta.url);
const ELEMENT_START = '<script type="application/x-tilecast">';

/** The bytes of the release's recordings, by name. The last picture of each is 32x24 and blue. */
export const RELEASED = Object.fromEntries(
    readdirSync(RELEASE_FOLDER)
        .filter((name) => name !== "README.md")
        .map((name) => [name, readFileSync(new URL(name, RELEASE_FOLDER))]),
);

/** A page with the player of `page`, which stops within its element, just after `packed`. */
export function cutPageOf(page, packed) {
    const player = page.subarray(0, page.indexOf(ELEMENT_START) + ELEMENT_START.length);
    return Buffer.concat([player, Buffer.from(packed.toString("base64").replaceAll("=", ""))]);
}
