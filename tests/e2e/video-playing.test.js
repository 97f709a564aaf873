// Files and pipes, played in real time by the server.
import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import {
    assertSamePicture,
    assertSnapshot,
    becomesOffline,
    crop,
    keeper,
    openStream,
    output,
    scratchFolder,
    seededPicture,
    sourceOf,
    startTilecast,
    toBgrx,
    until,
} from "../support/index.js";
import { makeJpeg, noiseFrame, referencePicture, saved, y4mFile } from "./video-support.js";

const FORMAT = { width: 70, height: 50, layout: 420 };
const FRAMES = [1, 2, 3, 4].map((seed) => noiseFrame(FORMAT, seed));

async function assertShowsFrame(server, index) {
    const expected = referencePicture(FRAMES[index], FORMAT);
    assertSamePicture(await server.snapshot(), expected, { tolerance: 1 });
}

test("a file plays at its own pace, and its last picture stays", async (t) => {
    const keep = keeper(t);
    const play = (rate) =>
        keep(startTilecast(["--source", `y4m:${saved(y4mFile({ ...FORMAT, rate }, FRAMES))}`]));
    const hourly = await play("1:3600");
    const brisk = await play("20:1");
    await until(() => assertShowsFrame(brisk, 3));
    await assertShowsFrame(hourly, 0);
    const source = await sourceOf(brisk);
    assert.deepEqual([source.kind, source.online, source.error], ["y4m", true, null]);
    const stream = await keep(openStream(brisk));
    await stream.shows(referencePicture(FRAMES[3], FORMAT), { tolerance: 1 });
});

test("a FIFO is offline until its writer comes, and can be confined", async (t) => {
    const path = join(scratchFolder(), "fifo");
    await output("mkfifo", [path]);
    const args = ["--source", `raw:200x100:${path}`, "--crop", "70,30,500,20"];
    const server = await keeper(t)(startTilecast(args));
    await becomesOffline(server, /waiting for the first frame from .*fifo/);
    const pictures = [1, 2].map((seed) => seededPicture(200, 100, seed));
    await writeFile(path, Buffer.concat(pictures.map(toBgrx)));
    const expected = crop(pictures[1], { x: 70, y: 30, width: 130, height: 20 });
    await until(() => assertSnapshot(server, expected));
    const { width, height, windows } = await server.json("/screen");
    assert.deepEqual([width, height, windows], [130, 20, []]);
});

test("a corrupt JPEG on a pipe is counted, and leaves the picture as it was", async (t) => {
    const server = await keeper(t)(startTilecast(["--source", "mjpeg:-"]));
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
