// The draft that lies over a picture. No pixel is decoded here: worker/overlay.js does that.

import { CorruptStream, Fields } from "./fields.js";

/** @import { DraftLayer, Rect } from "../worker/protocol.js" */

const CODECS = /** @type {const} */ ([null, "vp8", "jpeg"]);
const BEHIND = 1;
const MAX_RECTS = 65535;
const MAX_SIDE = 32767;
const VP8_KEY_HEAD_BYTES = 10;

/**
 * @typedef {object} Lossy
 * @property {"vp8" | "jpeg"} codec
 * @property {Rect} area
 * @property {Uint8Array<ArrayBuffer>} data
 * @property {boolean} key whether it stands alone
 * @property {Lossy | null} follows if not, the one to decode before it
 *
 * @typedef {object} Draft it never changes, so a copy of a decoder's state may share it
 * @property {boolean} behind some tiles outside the cover are yet to come
 * @property {Rect[]} cover
 * @property {Lossy | null} lossy
 */

/** @type {Draft} */
export const NO_DRAFT = { behind: false, cover: [], lossy: null };

/** @param {Draft} draft */
export function isExact({ behind, cover }) {
    return !behind && cover.length === 0;
}

/**
 * @param {Uint8Array<ArrayBuffer>} payload kept
 * @param {Lossy | null} last
 * @param {{width: number, height: number}} size of the picture
 * @returns {Draft}
 */
export function readDraft(payload, last, { width, height }) {
    const fields = new Fields(payload);
    const behind = (fields.bytes(1)[0] & BEHIND) !== 0;
    const cover = Array.from({ length: readNumber(fields, MAX_RECTS) }, () => readRect(fields));
    const lossy = fields.offset < payload.length ? readLossy(fields, payload, last) : last;
    const area = lossy?.area ?? { x: 0, y: 0, width: 0, height: 0 };
    if (!contains({ x: 0, y: 0, width, height }, area)) throw new CorruptStream("a draft lies outside the picture");
    const pixels = cover.reduce((sum, rect) => sum + rect.width * rect.height, 0);
    if (pixels > area.width * area.height || !cover.every((rect) => contains(area, rect))) {
        throw new CorruptStream("a draft covers more than its lossy picture");
    }
    return { behind, cover, lossy };
}

/** @type {(fields: Fields, payload: Uint8Array<ArrayBuffer>, last: Lossy | null) => Lossy} */
function readLossy(fields, payload, last) {
    const [number] = fields.bytes(1);
    const codec = CODECS[number];
    if (!codec) throw new CorruptStream(`a draft has the unknown codec ${number}`);
    const area = readRect(fields);
    const data = payload.subarray(fields.offset);
    const key = codec === "jpeg" || (data[0] & 1) === 0;
    if (codec === "vp8") {
        if (!key && last?.codec !== "vp8") throw new CorruptStream("a draft's VP8 data has no frame to follow");
        const size = key ? sizeOfKeyFrame(data) : last?.area;
        if (size?.width !== area.width || size.height !== area.height) {
            throw new CorruptStream("a draft's VP8 data is of another size");
        }
    }
    return { codec, area, data, key, follows: key ? null : last };
}

/** @param {Uint8Array} data */
function sizeOfKeyFrame(data) {
    if (data.length < VP8_KEY_HEAD_BYTES) throw new CorruptStream("a draft's VP8 data is damaged");
    const side = (/** @type {number} */ at) => (data[at] | (data[at + 1] << 8)) & 0x3fff;
    return { width: side(6), height: side(8) };
}

/** @type {(fields: Fields, highest: number) => number} */
function readNumber(fields, highest) {
    const number = fields.varint();
    if (number > highest) throw new CorruptStream("a number in a draft is too large");
    return number;
}

/** @param {Fields} fields */
function readRect(fields) {
    const [x, y, width, height] = Array.from({ length: 4 }, () => readNumber(fields, MAX_SIDE));
    if (width === 0 || height === 0) throw new CorruptStream("a draft has an empty rectangle");
    return { x, y, width, height };
}

/** @type {(outer: Rect, inner: Rect) => boolean} */
function contains(outer, { x, y, width, height }) {
    return x >= outer.x && y >= outer.y && x + width <= outer.x + outer.width && y + height <= outer.y + outer.height;
}

/**
 * Paints a draft's lossy picture, where its cover lets it show.
 * @param {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} context
 * @param {NonNullable<DraftLayer["lossy"]>} lossy
 * @param {Rect[]} within the rest is left as it is
 */
export function paintCover(context, { image, area, cover }, within = cover) {
    context.save();
    for (const rects of new Set([cover, within])) {
        context.beginPath();
        for (const { x, y, width, height } of rects) context.rect(x, y, width, height);
        context.clip();
    }
    context.drawImage(image, area.x, area.y);
    context.restore();
}
