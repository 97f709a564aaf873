// Recordings joined with cat, through `decode` and as a source.
import assert from "node:assert/strict";
import { test } from "node:test";
import { constants, gzipSync } from "node:zlib";
import { assertSamePicture, decodePictures, noisePicture, seededPicture } from "../support/index.js";
import { Workshop, splitPpms } from "./command-support.js";

const long = [1, 2].map((seed) => noisePicture(200, 150, seed));
const short = [3, 4].map((seed) => seededPicture(40, 30, seed));

const live = (bytes) => gzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH });
const cut = (bytes) => bytes.subarray(0, 0.6 * bytes.length);

function record(shop, pictures) {
    return shop.output(["encode", shop.rawSource(pictures), "--fps", 10]);
}

test("every whole picture is read, whatever the order and the wrapping", async () => {
    const shop = new Workshop();
    const [a, b] = [await record(shop, long), await record(shop, short)];
    shop.write("all.tcs", Buffer.concat([live(b), live(b), cut(gzipSync(a)), b, gzipSync(b), cut(a), b]));
    const expected = [...short, ...short, long[0], ...short, ...short, long[0], ...short];

    const decoded = await shop.run(["decode", "all.tcs", "-o", "-"]);
    assert.match(decoded.stderr, /^tilecast: warning: all.tcs joins recordings that are cut short: 2\n$/);
    const played = await shop.run(["encode", "--source", "stream:all.tcs", "-o", "-"]);
    assert.match(played.stderr, /warning: corrupt frames skipped: 2/);
    assert.deepEqual([decoded.status, played.status], [0, 0]);
    for (const pictures of [splitPpms(decoded.stdout), decodePictures(played.stdout)]) {
        assert.equal(pictures.length, expected.length);
        expected.forEach((picture, at) => assertSamePicture(pictures[at], picture, { what: `#${at}` }));
    }
});

test("another kind of file after a recording is said to be unread", async () => {
    const shop = new Workshop();
    const recording = await record(shop, short);
    shop.write("bad.tcs", Buffer.concat([recording, Buffer.from("a note on this recording\n")]));
    const unread = new RegExp(`at byte ${recording.length}, and unread from there`);
    await shop.refusal(["decode", "bad.tcs", "-o", "f%d.png"], 1, unread);
    assertSamePicture(shop.picture("f2.png"), short[1]);
    await shop.refusal(["analyze", "--source", "stream:bad.tcs"], 1, unread);
});

test("as a source, no time passes at a step back or at a leap of over a day", async () => {
    const SIGNATURE = "890454435301";
    const black = (time) => `4b${(11 + time.length / 2).toString(16).padStart(2, "0")}${time}03020101000000000000c0`;
    const [tenSeconds, years] = ["80ade204", "8080808080808001"];
    const beat = "4805" + "80dac409" + "02"; // at 20 s
    const parts = [black(tenSeconds), beat, SIGNATURE, black("00"), SIGNATURE, black(years)];
    const input = Buffer.from(SIGNATURE + parts.join(""), "hex");
    const again = await new Workshop().output(["encode", "--source", "stream:-", "-o", "-"], { input });
    assert.deepEqual(decodePictures(again).map(({ timeUs }) => timeUs / 1e6), [10, 20, 20]);
});
