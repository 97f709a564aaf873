// A recording within a page that plays it: compressed, in base64, over as many elements as it takes.
// server/formats/player_page.c writes the same.

import { CUT_PAGE_TYPE, bytesAt, readToBlob } from "../worker/blobs.js";
import { compressionOf } from "../worker/starts.js";

const TYPE = "application/x-tilecast";
const ELEMENT_START = `<script type="${TYPE}">`;
const ELEMENT_END = "</script>";
const ELEMENT_BYTES = 3 << 18;
/** Room for a byte order mark, and one character. */
const OPENING_BYTES = 4;

/**
 * @param {Blob} template the player, as the server gives it
 * @param {Blob} recording
 */
export async function pack(template, recording) {
    const packed = (await compressionOf(recording)) ? recording : await gzip(recording);
    const parts = [template];
    for (let at = 0; at < packed.size; at += ELEMENT_BYTES) {
        const text = await toBase64(packed.slice(at, at + ELEMENT_BYTES));
        const staysOpen = recording.type === CUT_PAGE_TYPE && at + ELEMENT_BYTES >= packed.size;
        parts.push(new Blob([ELEMENT_START, text, staysOpen ? "" : `${ELEMENT_END}\n`]));
    }
    return new Blob(parts, { type: "text/html" });
}

/**
 * @param {Blob} file
 * @returns {Promise<Blob>} the recording in it, if it is such a page; else itself
 */
export async function unpackIfPage(file) {
    if (!new TextDecoder().decode(await bytesAt(file, 0, OPENING_BYTES)).startsWith("<")) return file;
    const text = await file.text();
    const [, ...elements] = text.split(ELEMENT_START);
    const last = elements.at(-1);
    if (last === undefined) throw new Error("it is a page with no recording in it, or is cut short before that");
    // eslint-disable-next-line no-control-regex -- no text has these, and every recording's start does
    if (/[\x01-\x08]/.test(text)) throw new Error("another kind of file follows the page");
    return new Blob(elements.map(fromBase64), { type: last.includes(ELEMENT_END) ? "" : CUT_PAGE_TYPE });
}

/**
 * Takes the recording out of this page, so that it is held only once.
 * @param {Document} page
 */
export function unpack(page) {
    const elements = [...page.querySelectorAll(`script[type="${TYPE}"]`)];
    // The parser closes an element that is cut, but only a whole one has a line break after it.
    const type = elements.at(-1)?.nextSibling ? "" : CUT_PAGE_TYPE;
    const parts = elements.map((element) => {
        element.remove();
        return fromBase64(element.textContent ?? "");
    });
    return new Blob(parts, { type });
}

/** @param {Blob} plain */
async function gzip(plain) {
    const { blob, whole } = await readToBlob(plain.stream().pipeThrough(new CompressionStream("gzip")));
    if (!whole) throw new Error("the recording can no longer be read");
    return blob;
}

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
function toBase64(blob) {
    return new Promise((resolve, reject) => {
        const reader = new FileReader();
        reader.onload = () => resolve(`${reader.result}`.split(",")[1]);
        reader.onerror = () => reject(reader.error);
        reader.readAsDataURL(blob);
    });
}

/** @param {string} text it counts up to its first other character, and may be cut anywhere */
function fromBase64(text) {
    const digits = text.replace(/[^A-Za-z0-9+/][^]*/, "");
    const binary = atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    return new Blob([bytes]);
}
