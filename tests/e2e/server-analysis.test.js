// /changes, /diff, /histogram and /segments.png.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { test } from "node:test";
import {
    colourAt, decodePng, encodePng, makePicture, paste, run, scratchFolder, solidPicture,
} from "../support/index.js";
import { currentSeq, desktopFor, screenPicture, stillServerFor } from "./server-support.js";

const post = (body) => ({ method: "POST", body, duplex: "half" });
const sum = (counts) => counts.reduce((total, count) => total + count);

test("/changes covers what changed since a sequence number", async (t) => {
    const { painter, server } = await desktopFor(t);
    const since = await currentSeq(server);
    assert.deepEqual(await server.json(`/changes?since=${since}`), {
        seq: Number(since),
        changed: false,
        rects: [],
    });
    await painter.fill({ x: 60, y: 60, width: 10, height: 10 }, 0x010203);
    await painter.fill({ x: 319, y: 199, width: 1, height: 1 }, 0x010203);
    const { seq, changed, rects } = await server.json(`/changes?since=${since}`);
    assert.ok(changed && seq > since);
    assert.deepEqual(rects, [
        { x: 0, y: 0, width: 128, height: 128 },
        { x: 256, y: 192, width: 64, height: 8 },
    ]);
    const elsewhere = await server.json(`/changes?since=${since}&crop=128,0,100,100`);
    assert.equal(elsewhere.changed, false);
    for (const query of ["", "since=1", `since=${seq + 1e9}`]) {
        const all = await server.json(`/changes?${query}`);
        assert.deepEqual(all.rects, [{ x: 0, y: 0, width: 320, height: 200 }], query);
    }
});

test("/diff counts the pixels that ImageMagick counts", async (t) => {
    const server = await stillServerFor(t);
    const baseline = paste(screenPicture(1), solidPicture(30, 20, 0x808080), 100, 50);
    const files = ["screen.png", "baseline.png"].map((name) => join(scratchFolder(), name));
    writeFileSync(files[0], await server.bytes("/snapshot.png"));
    writeFileSync(files[1], encodePng(baseline));
    const expected = Number((await run("compare", ["-metric", "AE", ...files, "null:"])).stderr);

    const result = await server.json("/diff", post(encodePng(baseline)));
    assert.equal(result.changed_pixels, expected);
    assert.equal(result.fraction, expected / 64000);
    assert.deepEqual(result.box, { x: 100, y: 50, width: 30, height: 20 });
    const chunked = post(Readable.from([encodePng(baseline)]));
    const lenient = await server.json(`/diff?threshold=${result.max_delta}`, chunked);
    assert.deepEqual([lenient.changed_pixels, lenient.box], [0, null]);
});

test("/diff.png has three modes", async (t) => {
    const server = await stillServerFor(t, [], solidPicture(4, 4, 0x405060));
    const baseline = post(encodePng(solidPicture(4, 4, 0x503060)));
    for (const [query, colour] of [
        ["", 0x102000],
        ["mode=subtract", 0x002000],
        ["mode=highlight", 0xff0000],
    ]) {
        const picture = decodePng(await server.bytes(`/diff.png?${query}`, baseline));
        assert.equal(colourAt(picture, 3, 3), colour, query);
    }
});

test("a baseline that cannot be compared is refused, with the cause", async (t) => {
    const server = await stillServerFor(t);
    const png = encodePng(screenPicture(1));
    for (const query of ["scale=0.5", "scale=0.5&stable=1"])
        assert.match(await server.refusal(`/diff?${query}`, 400, post(png)), /320x200.*160x100/);
    assert.match(await server.refusal("/diff", 400, post("GIF89a, and so on")), /PNG/);
    assert.match(await server.refusal("/diff", 400, post(png.subarray(0, 500))), /PNG/);
    assert.match(await server.refusal("/diff", 400, post("")), /--data-binary/);
});

test("/histogram and /segments.png class each pixel", async (t) => {
    const stripes = [0x101010, 0xc0c0c0, 0x0040ff, 0xff4000];
    const server = await stillServerFor(t, [], makePicture(40, 10, (x) => stripes[x % 4]));
    const histogram = await server.json("/histogram");
    const { red, green, blue, luma, hsv } = histogram;
    assert.deepEqual([red, green, blue, luma, hsv.counts].map(sum), Array(5).fill(400));
    assert.deepEqual([histogram.pixels, green[0x40], histogram.blank], [400, 200, false]);
    assert.deepEqual(histogram.segments, { dark: 0.25, neutral: 0.25, cool: 0.25, warm: 0.25 });
    assert.equal((await server.json("/histogram?dark_below=0")).segments.neutral, 0.5);
    assert.equal((await server.json("/histogram?crop=1,0,1,10")).blank, true);

    const png = await server.bytes("/segments.png");
    assert.equal(png[25], 3, "the PNG's colour type");
    const row = Array.from({ length: 8 }, (_, x) => colourAt(decodePng(png), x, 5));
    assert.equal(new Set(row).size, 4);
    assert.deepEqual(row.slice(4), row.slice(0, 4));
});
