// A picture is `{width, height, data}` with RGBA bytes, as in pngjs and on a canvas.
// A colour is a number, 0xRRGGBB. An area is `{x, y, width, height}`.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { PNG } from "pngjs";

/** Gives a function that returns the same series of integers below `limit` for the same seed. */
export function seededRandom(seed) {
    let state = Math.imul(seed + 1, 0x9e3779b1) | 1;
    return (limit) => {
        state ^= state << 13;
        state ^= state >>> 17;
        state ^= state << 5;
        return Math.floor(((state >>> 0) / 2 ** 32) * limit);
    };
}

/** A picture whose pixels have the colours `colourOf(x, y)`. */
export function makePicture(width, height, colourOf) {
    const data = Buffer.alloc(4 * width * height);
    for (let y = 0, at = 0; y < height; y++) {
        for (let x = 0; x < width; x++, at += 4)
            data.writeInt32BE((colourOf(x, y) << 8) | 0xff, at);
    }
    return { width, height, data };
}

export function solidPicture(width, height, colour) {
    return { width, height, data: Buffer.alloc(4 * width * height, makePicture(1, 1, () => colour).data) };
}

/** Every pixel is random, so it does not compress. */
export function noisePicture(width, height, seed) {
    const random = seededRandom(seed);
    return makePicture(width, height, () => random(1 << 24));
}

/** Like a desktop: flat boxes, a gradient and specks. */
export function seededPicture(width, height, seed) {
    const random = seededRandom(seed);
    const base = random(1 << 24);
    const picture = makePicture(width, height, (x, y) => base ^ ((x & 0xff) << 16) ^ (y & 0xff));
    for (let box = 0; box < 12; box++) {
        const [colour, speck] = [random(1 << 24), random(1 << 24)];
        const colourOf = () => (box % 3 === 0 && random(8) === 0 ? speck : colour);
        const part = makePicture(1 + random(width / 2), 1 + random(height / 2), colourOf);
        paste(picture, part, random(width), random(height));
    }
    return picture;
}

export function colourAt({ width, data }, x, y) {
    const at = 4 * (y * width + x);
    return (data[at] << 16) | (data[at + 1] << 8) | data[at + 2];
}

/** A copy of an area, which must lie within the picture. */
export function crop(picture, { x, y, width, height }) {
    return paste({ width, height, data: Buffer.alloc(4 * width * height) }, picture, -x, -y);
}

export function copyPicture({ width, height, data }) {
    return { width, height, data: Buffer.from(data) };
}

/** Draws `part` into `picture`, as far as it fits, and returns `picture`. */
export function paste(picture, part, x, y) {
    const [left, right] = [Math.max(0, -x), Math.min(part.width, picture.width - x)];
    const [top, bottom] = [Math.max(0, -y), Math.min(part.height, picture.height - y)];
    for (let row = top; row < bottom && left < right; row++) {
        const from = part.data.subarray(4 * (row * part.width + left), 4 * (row * part.width + right));
        picture.data.set(from, 4 * ((y + row) * picture.width + x + left));
    }
    return picture;
}

/** The bytes of a `raw:` frame. Their fourth byte is junk, as it may be from any source. */
export function toBgrx({ data }) {
    const bgrx = Buffer.alloc(data.length);
    for (let at = 0; at < data.length; at += 4) {
        bgrx[at] = data[at + 2];
        bgrx[at + 1] = data[at + 1];
        bgrx[at + 2] = data[at];
        bgrx[at + 3] = at >> 2;
    }
    return bgrx;
}

export function decodePng(bytes) {
    const { width, height, data } = PNG.sync.read(Buffer.from(bytes));
    return { width, height, data };
}

export function encodePng(picture) {
    return PNG.sync.write(copyPicture(picture));
}

/** Says how two pictures differ by more than `tolerance` in a channel, or gives null. */
export function describeDifference(actual, expected, tolerance = 0) {
    const [size, expectedSize] = [actual, expected].map(({ width, height }) => `${width}x${height}`);
    if (size !== expectedSize) return `the picture is ${size}, expected ${expectedSize}`;
    const [a, b] = [actual.data, expected.data];
    if (Buffer.compare(a, b) === 0) return null;
    let [count, first, last] = [0, -1, -1];
    for (let at = 0; at < b.length; at++) {
        if (Math.abs(a[at] - b[at]) <= tolerance || at >> 2 === last) continue;
        last = at >> 2;
        if (count++ === 0) first = last;
    }
    if (count === 0) return null;
    const place = (pixel) => `${pixel % actual.width},${Math.floor(pixel / actual.width)}`;
    const hex = (data) => Buffer.from(data.subarray(4 * first, 4 * first + 4)).toString("hex");
    return (
        `${count} pixels of ${size} differ, from ${place(first)} to ${place(last)}; ` +
        `the first is #${hex(a)}, expected #${hex(b)}`
    );
}

export function assertSamePicture(actual, expected, { tolerance = 0, what = "" } = {}) {
    const difference = describeDifference(actual, expected, tolerance);
    if (difference) assert.fail(what ? `${what}: ${difference}` : difference);
}

/** A PNG that is like no other, and does not compress. */
export function noisePng(side) {
    const data = randomBytes(4 * side * side).map((byte, i) => (i % 4 === 3 ? 255 : byte));
    return encodePng({ width: side, height: side, data });
}
