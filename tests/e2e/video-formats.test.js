// Each format's frames, one by one through `tilecast encode`.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import {
    assertSamePicture, copyPicture, crop, decodePictures, encodePng, noisePicture, output, paste, runTilecast,
    scratchFolder, seededPicture, solidPicture, toBgrx,
} from "../support/index.js";
import { SUBSAMPLING, makeJpeg, noiseFrame, referencePicture, saved, y4mFile } from "./video-support.js";

const SIZE = { width: 131, height: 67 };
const PART = { x: 3, y: 5, width: 99, height: 60 };
const CROP = ["--crop", "3,5,99,60"];

/** Gives the input through a pipe. */
async function encode(kind, input, args = []) {
    const result = await runTilecast(["encode", "--source", `${kind}:-`, "-o", "-", ...args], {
        input,
    });
    return { ...result, pictures: decodePictures(result.stdout) };
}

function assertPictures({ status, stderr, pictures }, expected, tolerance = 0) {
    assert.equal(status, 0, stderr);
    assert.equal(pictures.length, expected.length);
    for (const [i, picture] of expected.entries())
        assertSamePicture(pictures[i], picture, { tolerance, what: `frame ${i}` });
}

function cropped(pictures) {
    return pictures.map((picture) => crop(picture, PART));
}

describe("video formats", { concurrency: 2 }, () => {
    for (const layout of Object.keys(SUBSAMPLING)) {
        test(`y4m ${layout}, in both ranges`, async () => {
            for (const full of [false, true]) {
                const format = { ...SIZE, layout, full };
                const frames = [1, 2].map((seed) => noiseFrame(format, seed));
                const expected = frames.map((frame) => referencePicture(frame, format));
                const result = await encode("y4m", y4mFile(format, frames), full ? CROP : []);
                assertPictures(result, full ? cropped(expected) : expected, 1);
                assert.deepEqual(result.pictures.map(({ timeUs }) => timeUs), [0, 40_000]);
            }
        });
    }

    test("mjpeg of changing sizes and kinds, with corrupt frames skipped and counted", async () => {
        const [first, second, third] = await Promise.all([
            makeJpeg({ ...SIZE, layout: 420 }, 1),
            makeJpeg({ width: 50, height: 90, layout: 422, full: false }, 2),
            makeJpeg({ ...SIZE, layout: 444 }, 3),
        ]);
        const [length, boundary] = [first.bytes.length, Buffer.from("\r\n--frame\r\n\r\n")];
        const holed = Buffer.concat([first.bytes.subarray(0, -99), first.bytes.subarray(-9)]);
        const input = Buffer.concat([
            first.bytes.subarray(length - 50),
            first.bytes,
            first.bytes.subarray(0, length - 50),
            second.bytes,
            boundary,
            holed,
            first.bytes.subarray(0, 70),
            third.bytes,
        ]);
        const result = await encode("mjpeg", input, ["--fps", 10]);
        assertPictures(result, [first.picture, second.picture, third.picture], 1);
        assert.match(result.stderr, /corrupt frames skipped: 4/);
        assert.deepEqual(result.pictures.map(({ timeUs }) => timeUs), [100_000, 300_000, 600_000]);
        assertPictures(await encode("mjpeg", first.bytes, CROP), cropped([first.picture]), 1);
    });

    test("a JPEG is whole if its data is, whatever its end marker and the filler around that", async () => {
        const { bytes, picture } = await makeJpeg({ ...SIZE, layout: 420 }, 1);
        const [data, end] = [bytes.subarray(0, -2), bytes.subarray(-2)];
        const boundary = Buffer.from("\r\n--a-long-boundary\r\nContent-Type: image/jpeg\r\n\r\n");
        for (const ending of [[], [Buffer.alloc(40), end], [end, end], [boundary], [Buffer.alloc(4000)]]) {
            const result = await encode("mjpeg", Buffer.concat(Array(5).fill([data, ...ending]).flat()));
            assertPictures(result, Array(5).fill(picture), 1);
            assert.equal(result.stderr, "");
        }
    });

    test("CMYK is read, and a progressive JPEG needs all of its scans", async () => {
        const make = (...options) => output("convert", ["-size", "32x16", "xc:#c08040", ...options, "-quality", 100, "jpeg:-"]);
        const expected = [solidPicture(32, 16, 0xc08040)];
        assertPictures(await encode("mjpeg", await make("-colorspace", "CMYK")), expected, 2);
        const progressive = await make("-interlace", "JPEG");
        assertPictures(await encode("mjpeg", progressive.subarray(0, -2)), expected, 2);
        const cut = progressive.subarray(0, progressive.lastIndexOf("ffda", undefined, "hex"));
        assert.match((await encode("mjpeg", cut)).stderr, /before its last scan/);
    });

    test("raw frames, and their stream as a source, joined and gzipped", async () => {
        const pictures = [seededPicture(SIZE.width, SIZE.height, 1)];
        for (const [x, y] of [
            [60, 60],
            [65, 3],
            [3, 5],
        ])
            pictures.push(paste(copyPicture(pictures.at(-1)), noisePicture(2, 2, x), x, y));
        const raw = await encode("raw:131x67", Buffer.concat(pictures.map(toBgrx)), ["--fps", 10]);
        assertPictures(raw, pictures);
        assertPictures(await encode("stream", gzipSync(raw.stdout), CROP), cropped(pictures));

        const other = seededPicture(40, 200, 2);
        const image = await encode("image", encodePng(other));
        const joined = await encode("stream", Buffer.concat([raw.stdout, image.stdout, raw.stdout]));
        assertPictures(joined, [...pictures, other, ...pictures]);
        const tenths = joined.pictures.map(({ timeUs }) => timeUs / 100_000);
        assert.deepEqual(tenths, [0, 1, 2, 3, 3, 3, 4, 5, 6]);
    });

    test("input that ends badly loses no frame before that", async () => {
        const format = { ...SIZE, layout: 420 };
        const frame = noiseFrame(format, 1);
        const cut = await encode("y4m", y4mFile(format, [frame, frame.subarray(1)]));
        assertPictures(cut, [referencePicture(frame, format)], 1);
        assert.match(cut.stderr, /warning: standard input: it is cut short within its last frame/);

        const long = await encode("y4m", y4mFile(format, [Buffer.concat([frame, frame])]));
        assert.equal(long.status, 1);
        assert.equal(long.pictures.length, 1);
        assert.match(long.stderr, /frame 2 does not start with FRAME/);
    });

    test("what cannot be played names its cause", async () => {
        const folder = scratchFolder();
        const causes = [
            [`y4m:${saved("RIFF....AVI ")}`, /a video: 1: not a Y4M file/],
            [`y4m:${saved("YUV4MPEG2 W4 H4 C420p10\n")}`, /colour space "C420p10"/],
            [`mjpeg:${saved("\n")}`, /holds no frames/],
            [`mjpeg:${saved(Buffer.from("ffd8ffd9", "hex"))}`, /no frame is readable: JPEG/],
            [`image:${saved("GIF89a and so on")}`, /not a PNG/],
            [`image:${saved(Buffer.from("ffd8ffe000104a464946", "hex"))}`, /a file for mjpeg:/],
            [`y4m:${saved(encodePng(solidPicture(1, 1, 0)))}`, /a file for image:/],
            [`stream:${saved("not a stream")}`, /a video: 1: .*stream/],
            [`raw:4x4:${saved("abc")}`, /cut short within its first frame/],
            ["raw:-", /raw:1920x1080:FILE|raw:WxH/],
            ["raw:40000x1:-", /too large/],
            [`y4m:${folder}/absent`, /absent: No such file/],
            [`y4m:${folder}`, /Is a directory/],
        ];
        for (const [source, cause] of causes) {
            const { status, stderr } = await runTilecast(["shot", "--source", source, "-o", "-"]);
            assert.notEqual(status, 0, source);
            assert.match(stderr, cause);
        }
    });
});
