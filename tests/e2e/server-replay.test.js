// --history and /replay.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { Decoder } from "../../www/decoder.js";
import {
    assertSamePicture,
    crop,
    decodePictures,
    describeDifference,
    noisePicture,
    until,
} from "../support/index.js";
import { HEIGHT, WIDTH, ask, currentSeq, desktopFor, scene } from "./server-support.js";

function eventsOf(bytes) {
    const decoder = new Decoder();
    decoder.push(bytes);
    return [...decoder];
}

/** Paints each picture, and has it captured before the next. */
async function play({ painter, server }, pictures) {
    for (const picture of pictures) {
        await painter.put(picture);
        await currentSeq(server);
    }
}

/** Large pictures reach X in pieces, so a replay may also hold some that are half drawn. */
function assertHoldsInOrder(pictures, expected) {
    const places = expected.map((one) => pictures.findIndex((p) => !describeDifference(p, one)));
    assert.ok(
        places.every((place, i) => place > (places[i - 1] ?? -1)),
        `found at ${places}`,
    );
    assertSamePicture(pictures.at(-1), expected.at(-1));
}

describe("replay", { concurrency: 3 }, () => {
    test("it records with no client, and is a whole stream, gzipped or not", async (t) => {
        const { painter, server } = await desktopFor(t, ["--history", 600]);
        const scenes = [1, 2, 3].map(scene);
        await currentSeq(server);
        for (const picture of scenes.slice(1)) {
            const { bytes } = (await server.json("/stats")).history;
            await painter.put(picture);
            await until(async () => (await server.json("/stats")).history.bytes > bytes);
        }
        const plain = await ask(`${server.url}/replay`);
        assertHoldsInOrder(decodePictures(plain.body), scenes);
        const events = eventsOf(plain.body);
        assert.equal(events.at(-1).state, "ended");
        events.slice(1).forEach(({ timeUs }, i) => assert.ok(timeUs >= events[i].timeUs));

        const gzipped = await ask(`${server.url}/replay`, {
            headers: { "Accept-Encoding": "gzip" },
        });
        assert.equal(gzipped.headers["content-encoding"], "gzip");
        assertHoldsInOrder(decodePictures(gunzipSync(gzipped.body)), scenes);
    });

    test("it starts with the picture of that moment, and no earlier than --history", async (t) => {
        const desktop = await desktopFor(t, ["--history", 1]);
        const { server } = desktop;
        await play(desktop, [2, 3, 4].map(scene));
        await until(async () => (await server.json("/stats")).still_s > 1.2);
        for (const [query, spanUs] of [
            ["seconds=0.25", 250_000],
            ["seconds=30", 1_000_000],
        ]) {
            const bytes = await server.bytes(`/replay?${query}`);
            const [start, end, ...more] = eventsOf(bytes);
            assert.deepEqual([end.timeUs - start.timeUs, more], [spanUs, []]);
            assertSamePicture(decodePictures(bytes)[0], scene(4));
        }
    });

    test("past --history-mb the oldest goes, and the rest stays exact", async (t) => {
        const desktop = await desktopFor(t, ["--history", 600, "--history-mb", 2]);
        const noise = Array.from({ length: 24 }, (_, seed) => noisePicture(WIDTH, HEIGHT, seed));
        await play(desktop, noise);
        const pictures = decodePictures(await desktop.server.bytes("/replay"));
        assertHoldsInOrder(pictures, noise.slice(-4));
        assert.ok(pictures.every((picture) => describeDifference(picture, noise[0])));
        assert.ok((await desktop.server.json("/stats")).history.bytes <= 2 << 20);
    });

    test("it follows a resize, and outlives the display", async (t) => {
        const desktop = await desktopFor(t, ["--history", 600]);
        const { xvfb, server } = desktop;
        const small = crop(scene(2), { x: 0, y: 0, width: 100, height: 80 });
        await currentSeq(server);
        await xvfb.resize(100, 80);
        await play(desktop, [small]);
        await xvfb.stop();
        await until(async () => (await server.fetch("/healthz")).status === 503);
        const bytes = await server.bytes("/replay");
        assertHoldsInOrder(decodePictures(bytes), [scene(1), small]);
        const states = eventsOf(bytes).map(({ state }) => state);
        assert.deepEqual(states.slice(-2), ["offline", "ended"]);
    });
});
