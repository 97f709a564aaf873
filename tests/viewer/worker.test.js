// The parts of the worker that need no browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";

import { Decoder } from "../../www/decoder.js";
import { LastPicture } from "../../www/worker/last-picture.js";
import { Backlog, Watcher } from "../../www/worker/live.js";
import { Patches } from "../../www/worker/patches.js";
import { SeekIndex, Seeker } from "../../www/worker/seeking.js";
import { Timeline } from "../../www/worker/timeline.js";
import { good } from "./fixtures.js";

function varint(value) {
    return value < 128 ? [value] : [(value % 128) | 128, ...varint(Math.floor(value / 128))];
}

const message = (letter, payload) => [letter.charCodeAt(0), payload.length, ...payload];
const SIGNATURE = message("\x89", [0x54, 0x43, 0x53, 1]);
const TILE = [0, 0, 0, 0, 0, 0];
const heartbeat = (timeUs) => message("H", [...varint(timeUs), 0]);

/** A row of 40 black pixels, with the last one gray. */
const key = (timeUs, gray) =>
    message("K", [...varint(timeUs), 40, 1, 1, 3, ...TILE, 0x3f, 0x28, 0x00, 0, gray, 0]);

/** Moves the row one to the left and adds a pixel, so each picture needs many before it. */
const update = (timeUs, rise) =>
    message("U", [...varint(timeUs), 1, 3, 0, 0, 1, 0, 0, 0, 0x9f, 0x88, 0x00, 0, rise, 0]);

const blobOf = (...messages) => new Blob([new Uint8Array(messages.flat())]);

test("a timeline starts at the first picture, spans heartbeats, and never steps back", async () => {
    const first = [SIGNATURE, heartbeat(10), key(1000, 1), update(1500, 1), heartbeat(1700)];
    const joined = [SIGNATURE, key(20, 1), update(20, 1), update(120, 1), heartbeat(620)];
    const timeline = await Timeline.of(blobOf(...first, ...joined));
    assert.deepEqual(timeline.timesUs, [0, 500, 700, 700, 800]);
    assert.deepEqual([timeline.durationUs, timeline.fault], [1300, ""]);
    const times = [0, 499, 500, 700, 9999];
    assert.deepEqual(times.map((timeUs) => timeline.pictureAt(timeUs)), [0, 0, 1, 3, 4]);
});

test("a file's recording joined to a screen's does not span the years between", async () => {
    const nowUs = 1.8e15;
    const [file, screen] = [0, nowUs].map((us) => [SIGNATURE, key(us, 1), update(us + 50, 1)]);
    assert.deepEqual((await Timeline.of(blobOf(...file, ...screen))).timesUs, [0, 50, 50, 100]);
});

test("a seeker gives any picture in any order, and soon after it has been there", async () => {
    const messages = Array.from({ length: 500 }, (_, i) => (i % 300 ? update : key)(i, i % 251));
    const blob = blobOf(SIGNATURE, ...messages);
    const decoder = new Decoder();
    decoder.push(new Uint8Array(await blob.arrayBuffer()));
    const expected = Array.from(decoder, ({ rgba }) => rgba.slice());

    const seeker = new Seeker(blob, new SeekIndex(await Timeline.of(blob)));
    async function stepsTo(target) {
        let [steps, picture] = [0, null];
        for (; seeker.picture !== target; steps++) picture = await seeker.advance(target);
        assert.deepEqual(picture.rgba, expected[target]);
        return steps;
    }
    assert.equal(await stepsTo(499), 200, "it starts from the second key picture");
    assert.equal(await stepsTo(299), 300);
    for (const target of [298, 0, 300, 1, 450, 449, 32, 33, 31, 301, 170]) {
        assert.ok((await stepsTo(target)) <= 32, `to picture ${target}`);
    }
});

const EXACT = { exact: true, lossy: null };

test("a slow page gets one patch at a time, and ends with the last picture", () => {
    for (const { name, bytes } of good) {
        const sent = [];
        const patches = new Patches((patch) => sent.push(patch));
        let canvas = new Uint8ClampedArray(0);
        function paint() {
            assert.ok(sent.length <= 1);
            const { width, height, rects, buffer } = sent.pop();
            if (canvas.length !== 4 * width * height)
                canvas = new Uint8ClampedArray(4 * width * height);
            let at = 0;
            for (const rect of rects) {
                for (let y = rect.y; y < rect.y + rect.height; y++, at += 4 * rect.width) {
                    canvas.set(new Uint8Array(buffer, at, 4 * rect.width), 4 * (y * width + rect.x));
                }
            }
            patches.painted(buffer);
        }

        const decoder = new Decoder();
        decoder.push(bytes);
        let count = 0;
        for (const event of decoder) {
            if (event.kind !== "picture") continue;
            patches.add(event, event.key ? null : event.tiles);
            patches.show(EXACT);
            if (count++ % 2 === 0 && sent.length > 0) paint();
        }
        while (sent.length > 0) paint();
        assert.deepEqual(canvas, decoder.picture.rgba, name);
    }
});

test("of the JPEG drafts that queue up behind one, only the last is decoded", async (t) => {
    const ROW = [0, 0, 40, 1];
    const draft = (number) => message("D", [0, 1, ...ROW, 2, ...ROW, number]);
    const { readable, writable } = new TransformStream();
    const writer = writable.getWriter();
    const send = (...messages) => writer.write(new Uint8Array(messages.flat()));
    t.mock.method(globalThis, "fetch", async () => new Response(readable));
    t.mock.method(performance, "now", () => 0);

    const [decoded, stopped] = [[], new AbortController()];
    globalThis.createImageBitmap = async (blob) => {
        const [number] = new Uint8Array(await blob.arrayBuffer());
        decoded.push(number);
        if (number === 1) {
            await send(draft(2), update(2, 1));
            await send(draft(3), update(3, 1), draft(4), update(4, 1));
            await send(draft(5));
            await turn();
        } else if (number === 4) {
            stopped.abort();
            writer.close();
        }
        return { width: 40, height: 1, close() {} };
    };
    t.after(() => delete globalThis.createImageBitmap);

    send(SIGNATURE, draft(1), key(1, 1));
    const output = { patches: new Patches(() => {}), report() {}, stopped: stopped.signal };
    await new Watcher(new URL("http://localhost/stream"), null, output, new LastPicture()).run();
    assert.deepEqual(decoded, [1, 4]);
});

test("a backlog grows only while pictures come faster than they are decoded", () => {
    const backlog = new Backlog();
    const wait = (timeMs, workMs, key = false) =>
        backlog.add({ key, timeUs: 1000 * timeMs }, workMs);
    assert.equal(wait(0, 5000, true), 0);
    assert.deepEqual([wait(10, 9), wait(20, 9), wait(30, 50)], [0, 0, 0]);
    assert.deepEqual([wait(40, 50), wait(50, 50), wait(60, 50)], [40, 80, 120]);
    assert.equal(wait(1000, 50), 0, "a still spell pays it off");
    assert.equal(wait(0, 50), 0, "a clock that steps back adds nothing");
});
