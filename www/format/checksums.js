// Describes a picture by the checksums of its tiles, to resume a stream from it. See docs/format.md.

import { TILE_SIDE, tilesAlong } from "./fields.js";

/** @import { Pixels } from "../decoder.js" */

const HEAD_BYTES = 4;
const CHECKSUM_BYTES = 6;
/** That of CRC-64/XZ, reflected. */
const POLYNOMIAL = 0xc96c5795d7870f42n;

/** The halves of the remainder of each byte, followed by two, one and no zero bytes: a pixel at a time. */
function makeTables() {
    const [lows, highs] = [new Int32Array(3 * 256), new Int32Array(3 * 256)];
    for (let index = 0; index < lows.length; index++) {
        let crc = BigInt(index & 255);
        for (let bits = 8 * (3 - (index >> 8)); bits > 0; bits--) crc = (crc >> 1n) ^ (crc & 1n ? POLYNOMIAL : 0n);
        lows[index] = Number(crc & 0xffffffffn);
        highs[index] = Number(crc >> 32n);
    }
    return { lows, highs };
}

/**
 * The body of `POST /stream`.
 * @param {Pixels} picture
 */
export function describePicture({ width, height, rgba }) {
    const { lows, highs } = makeTables();
    const pixels = new Int32Array(rgba.buffer, rgba.byteOffset, width * height);
    const out = new DataView(new ArrayBuffer(HEAD_BYTES + CHECKSUM_BYTES * tilesAlong(width) * tilesAlong(height)));
    out.setUint16(0, width, true);
    out.setUint16(2, height, true);
    for (let top = 0, at = HEAD_BYTES; top < height; top += TILE_SIDE) {
        for (let left = 0; left < width; left += TILE_SIDE, at += CHECKSUM_BYTES) {
            const [right, bottom] = [Math.min(left + TILE_SIDE, width), Math.min(top + TILE_SIDE, height)];
            let low = -1;
            let high = -1;
            for (let y = top; y < bottom; y++) {
                for (let x = left; x < right; x++) {
                    const mixed = low ^ pixels[y * width + x];
                    const red = mixed & 255;
                    const green = 256 + ((mixed >> 8) & 255);
                    const blue = 512 + ((mixed >> 16) & 255);
                    low = ((low >>> 24) | (high << 8)) ^ lows[red] ^ lows[green] ^ lows[blue];
                    high = (high >>> 24) ^ highs[red] ^ highs[green] ^ highs[blue];
                }
            }
            out.setInt32(at, ~low, true);
            out.setInt16(at + 4, ~high, true);
        }
    }
    return out.buffer;
}
