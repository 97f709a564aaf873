// Files and pipes, played in real time by the server; and recordings that were joined with cat.
import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { constants, gzipSync } from "node:zlib";
import {
    assertSamePicture, assertSnapshot, becomesOffline, crop, decodePictures, noisePicture, openStream, output,
    scratchFolder, seededPicture, sourceOf, startTilecast, stopAtEnd, toBgrx, until,
} from "../support/index.js";
import { WorkFolder, splitPpms } from "./command-support.js";
import { makeJpeg, noiseFrame, referencePicture, saved, y4mFile } from "./video-support.js";

const FORMAT = { width: 70, height: 50, layout: 420 };
const FRAMES = [1, 2, 3, 4].map((seed) => noiseFrame(FORMAT, seed));

async function assertShowsFrame(server, index) {
    const expected = referencePicture(FRAMES[index], FORMAT);
    assertSamePicture(await server.snapshot(), expected, { tolerance: 1 });
}

test("a file plays at its own pace, and its last picture stays", async (t) => {
    const play = (rate) =>
        stopAtEnd(t, startTilecast(["--source", `y4m:${saved(y4mFile({ ...FORMAT, rate }, FRAMES))}`]));
    const hourly = await play("1:3600");
    const brisk = await play("20:1");
    await until(() => assertShowsFrame(brisk, 3));
    await assertShowsFrame(hourly, 0);
    const source = await sourceOf(brisk);
    assert.deepEqual([source.kind, source.online, source.error], ["y4m", true, null]);
    const stream = await stopAtEnd(t, openStream(brisk));
    await stream.shows(referencePicture(FRAMES[3], FORMAT), { tolerance: 1 });
});

test("a FIFO is offline until its writer comes, and can be confined", async (t) => {
    const path = join(scratchFolder(), "fifo");
    await output("mkfifo", [path]);
    const args = ["--source", `raw:200x100:${path}`, "--crop", "70,30,500,20"];
    const server = await stopAtEnd(t, startTilecast(args));
    await becomesOffline(server, /waiting for the first frame from .*fifo/);
    const pictures = [1, 2].map((seed) => seededPicture(200, 100, seed));
    await writeFile(path, Buffer.concat(pictures.map(toBgrx)));
    const expected = crop(pictures[1], { x: 70, y: 30, width: 130, height: 20 });
    await until(() => assertSnapshot(server, expected));
    const { width, height, windows } = await server.json("/screen");
    assert.deepEqual([width, height, windows], [130, 20, []]);
});

test("a corrupt JPEG on a pipe is counted, and leaves the picture as it was", async (t) => {
    const server = await stopAtEnd(t, startTilecast(["--source", "mjpeg:-"]));
    const [first, second] = await Promise.all([1, 2].map((seed) => makeJpeg(FORMAT, seed)));
    const shows = async ({ picture }) =>
        assertSamePicture(await server.snapshot(), picture, { tolerance: 1 });
    const pipe = server.child.stdin;
    pipe.write(first.bytes);
    await until(() => shows(first));
    pipe.write(Buffer.concat([second.bytes.subarray(0, -40), second.bytes.subarray(-2)]));
    await until(async () => (await sourceOf(server)).skipped_frames === 1);
    await shows(first);
    pipe.write(second.bytes);
    await until(() => shows(second));
});

const long = [1, 2].map((seed) => noisePicture(200, 150, seed));
const short = [3, 4].map((seed) => seededPicture(40, 30, seed));

const live = (bytes) => gzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH });
const cut = (bytes) => bytes.subarray(0, 0.6 * bytes.length);

function record(work, pictures) {
    return work.output(["encode", work.rawSource(pictures), "--fps", 10]);
}

test("every whole picture is read, whatever the order and the wrapping", async () => {
    const work = new WorkFolder();
    const [a, b] = [await record(work, long), await record(work, short)];
    work.write("all.tcs", Buffer.concat([live(b), live(b), cut(gzipSync(a)), b, gzipSync(b), cut(a), b]));
    const expected = [...short, ...short, long[0], ...short, ...short, long[0], ...short];

    const decoded = await work.run(["decode", "all.tcs", "-o", "-"]);
    assert.match(decoded.stderr, /^tilecast: warning: all.tcs joins recordings that are cut short: 2\n$/);
    const played = await work.run(["encode", "--source", "stream:all.tcs", "-o", "-"]);
    assert.match(played.stderr, /warning: corrupt frames skipped: 2/);
    assert.deepEqual([decoded.status, played.status], [0, 0]);
    for (const pictures of [splitPpms(decoded.stdout), decodePictures(played.stdout)]) {
        assert.equal(pictures.length, expected.length);
        expected.forEach((picture, at) => assertSamePicture(pictures[at], picture, { what: `#${at}` }));
    }
});

test("another kind of file after a recording is said to be unread", async () => {
    const work = new WorkFolder();
    const recording = await record(work, short);
    work.write("bad.tcs", Buffer.concat([recording, Buffer.from("a note on this recording\n")]));
    const unread = new RegExp(`at byte ${recording.length}, and unread from there`);
    await work.refusal(["decode", "bad.tcs", "-o", "f%d.png"], 1, unread);
    assertSamePicture(work.picture("f2.png"), short[1]);
    await work.refusal(["analyze", "--source", "stream:bad.tcs"], 1, unread);
});

test("as a source, no time passes at a step back or at a leap of over a day", async () => {
    const SIGNATURE = "890454435301";
    const black = (time) => `4b${(11 + time.length / 2).toString(16).padStart(2, "0")}${time}03020101000000000000c0`;
    const [tenSeconds, years] = ["80ade204", "8080808080808001"];
    const beat = "4805" + "80dac409" + "02"; // at 20 s
    const parts = [black(tenSeconds), beat, SIGNATURE, black("00"), SIGNATURE, black(years)];
    const input = Buffer.from(SIGNATURE + parts.join(""), "hex");
    const again = await new WorkFolder().output(["encode", "--source", "stream:-", "-o", "-"], { input });
    assert.deepEqual(decodePictures(again).map(({ timeUs }) => timeUs / 1e6), [10, 20, 20]);
});
