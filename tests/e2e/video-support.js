// Video frames for the tests, and the pictures that they stand for in floating point.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { makePicture, output, scratchFolder, seededRandom } from "../support/index.js";

export const SUBSAMPLING = { 420: [2, 2], 422: [2, 1], 444: [1, 1], 411: [4, 1], mono: null };

/** Cuts the bytes of one frame into planes. `size` tells how many it has used. */
export function planesOf(bytes, { width, height, layout }) {
    const [across, down] = SUBSAMPLING[layout] ?? [Infinity, Infinity];
    const chromaWidth = Math.ceil(width / across);
    const [luma, chroma] = [width * height, chromaWidth * Math.ceil(height / down)];
    const sample = (start) => (x, y) =>
        chroma ? bytes[start + Math.floor(y / down) * chromaWidth + Math.floor(x / across)] : 128;
    return {
        size: luma + 2 * chroma,
        y: (x, y) => bytes[y * width + x],
        u: sample(luma),
        v: sample(luma + chroma),
    };
}

export function noiseFrame(format, seed) {
    const random = seededRandom(seed);
    return Buffer.from(Array.from({ length: planesOf([], format).size }, () => random(256)));
}

/** BT.601 from its definition, with the nearest chroma sample. */
export function referencePicture(bytes, format) {
    const planes = planesOf(bytes, format);
    const [black, lumaRange, chromaRange] = format.full ? [0, 255, 255] : [16, 219, 224];
    const level = (value) => Math.min(255, Math.max(0, Math.round(255 * value)));
    return makePicture(format.width, format.height, (x, y) => {
        const luma = (planes.y(x, y) - black) / lumaRange;
        const red = luma + (1.402 * (planes.v(x, y) - 128)) / chromaRange;
        const blue = luma + (1.772 * (planes.u(x, y) - 128)) / chromaRange;
        const green = (luma - 0.299 * red - 0.114 * blue) / 0.587;
        return (level(red) << 16) | (level(green) << 8) | level(blue);
    });
}

export function y4mHeader({ width, height, layout, full, rate = "25:1" }) {
    const range = full ? " XCOLORRANGE=FULL" : "";
    return Buffer.from(`YUV4MPEG2 W${width} H${height} F${rate} Ip A1:1 C${layout}${range}\n`);
}

export function y4mFile(format, frames) {
    const marked = frames.flatMap((frame) => [Buffer.from("FRAME\n"), frame]);
    return Buffer.concat([y4mHeader(format), ...marked]);
}

/**
 * A JPEG from ffmpeg, and the picture that it stands for. Its planes are made of flat 8x8 blocks
 * and are quantised as finely as can be, so that every decoder gets them back exactly.
 */
export async function makeJpeg({ width, height, layout, full = true }, seed) {
    const format = { width, height, layout, full };
    const [across, down] = SUBSAMPLING[layout];
    const random = seededRandom(seed);
    const plane = (columns, rows) => {
        const levels = Array.from({ length: columns * rows }, () => random(256));
        const blockOf = (i) => ((i / columns) & ~7) * columns + ((i % columns) & ~7);
        return Buffer.from(levels.map((_, i) => levels[blockOf(i)]));
    };
    const chroma = () => plane(Math.ceil(width / across), Math.ceil(height / down));
    const input = Buffer.concat([plane(width, height), chroma(), chroma()]);
    const raw = [
        "-f",
        "rawvideo",
        "-pix_fmt",
        `yuv${full ? "j" : ""}${layout}p`,
        "-s",
        `${width}x${height}`,
    ];
    const finest = ["-qmin", 1, "-q:v", 1, "-strict", "unofficial"];
    const args = ["-v", "error", ...raw, "-i", "-", ...finest, "-f", "mjpeg", "-"];
    return {
        bytes: await output("ffmpeg", args, { input }),
        picture: referencePicture(input, format),
    };
}

export function saved(bytes) {
    const path = join(scratchFolder(), "a video: 1");
    writeFileSync(path, bytes);
    return path;
}
