// --history, /replay and /mark.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { describe, test } from "node:test";
import { gunzipSync } from "node:zlib";
import {
    assertSamePicture, becomesOffline, crop, decodePictures, describeDifference, noisePicture, openStream,
    reserveDisplay, startTilecast, startXvfb, stopAtEnd, until,
} from "../support/index.js";
import { eventsIn, outage } from "../support/messages.js";
import { WorkFolder } from "./command-support.js";
import { HEIGHT, WIDTH, ask, currentSeq, desktopFor, screenPicture } from "./server-support.js";

/** The seconds that a clip lacks by its header, and what `decode` says of it. Both routes must agree. */
async function missingFrom(server, query) {
    const verdicts = [];
    for (const route of ["/replay", "/replay.html"]) {
        const reply = await server.fetch(`${route}?${query}`);
        const input = Buffer.from(await reply.arrayBuffer());
        const { status, stderr } = await new WorkFolder().run(["decode", "-", "-o", "last.png"], { input });
        assert.equal(status, 0, stderr);
        verdicts.push({ seconds: reply.headers.get("x-clip-missing"), warning: stderr });
    }
    const [stream, page] = verdicts.map((it) => JSON.stringify(it).replace(/[\d.]+/g, "N"));
    assert.equal(page, stream);
    return verdicts[0];
}

const NOTHING_MISSING = { seconds: null, warning: "" };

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
    assert.ok(places.every((place, i) => place > (places[i - 1] ?? -1)), `found at ${places}`);
    assertSamePicture(pictures.at(-1), expected.at(-1));
}

describe("replay", { concurrency: 3 }, () => {
    test("it records with no client, and is a whole stream, gzipped or not", async (t) => {
        const { painter, server } = await desktopFor(t, ["--history", 600]);
        const scenes = [1, 2, 3].map(screenPicture);
        await play({ painter, server }, [scenes[0], scenes[0]]); // The figures of one request are out by the next.
        for (const picture of scenes.slice(1)) {
            const { bytes } = (await server.json("/stats")).history;
            await painter.put(picture);
            await until(async () => (await server.json("/stats")).history.bytes > bytes);
        }
        const plain = await ask(`${server.url}/replay`);
        assertHoldsInOrder(decodePictures(plain.body), scenes);
        const events = eventsIn(plain.body);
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
        await play(desktop, [2, 3, 4].map(screenPicture));
        await until(async () => decodePictures(await server.bytes("/replay")).length === 1);
        for (const [query, spanUs] of [
            ["seconds=0.25", 250_000],
            ["seconds=30", 1_000_000],
        ]) {
            const bytes = await server.bytes(`/replay?${query}`);
            const [start, end, ...more] = eventsIn(bytes);
            assert.deepEqual([end.timeUs - start.timeUs, more], [spanUs, []]);
            assertSamePicture(decodePictures(bytes)[0], screenPicture(4));
        }
        assert.match((await missingFrom(server, "seconds=30")).warning, /are missing: .*--history\n/);
        for (const query of ["", "seconds=1"]) assert.deepEqual(await missingFrom(server, query), NOTHING_MISSING);
    });

    test("past --history-mb the oldest goes, and the rest stays exact", async (t) => {
        const desktop = await desktopFor(t, ["--history", 600, "--history-mb", 2]);
        const noise = Array.from({ length: 24 }, (_, seed) => noisePicture(WIDTH, HEIGHT, seed));
        const from = await postMark(desktop.server, "start");
        for (const query of ["", "seconds=9999", `from=${from}`])
            assert.deepEqual(await missingFrom(desktop.server, query), NOTHING_MISSING);
        await play(desktop, noise);
        assert.match((await missingFrom(desktop.server, "")).warning, /are missing: .*--history-mb\n/);
        const { seconds } = await missingFrom(desktop.server, `from=${from}`);
        const [{ timeUs }] = eventsIn(await desktop.server.bytes(`/replay?from=${from}`));
        assert.equal(seconds, ((timeUs - Number(from.replace(".", ""))) / 1e6).toFixed(6));
        const pictures = decodePictures(await desktop.server.bytes("/replay"));
        assertHoldsInOrder(pictures, noise.slice(-4));
        assert.ok(pictures.every((picture) => describeDifference(picture, noise[0])));
        assert.ok((await desktop.server.json("/stats")).history.bytes <= 2 << 20);
    });

    test("it follows a resize, and outlives the display", async (t) => {
        const desktop = await desktopFor(t, ["--history", 600], { display: reserveDisplay() });
        const { xvfb, server } = desktop;
        const small = crop(screenPicture(2), { x: 0, y: 0, width: 100, height: 80 });
        await currentSeq(server);
        await xvfb.resize(100, 80);
        await play(desktop, [small]);
        await xvfb.stop();
        await until(async () => (await server.fetch("/healthz")).status === 503);
        const bytes = await server.bytes("/replay");
        assertHoldsInOrder(decodePictures(bytes), [screenPicture(1), small]);
        const states = eventsIn(bytes).map(({ state }) => state);
        assert.deepEqual(states.slice(-2), ["offline", "ended"]);
    });
});

const timeOf = async (server) =>
    (await server.fetch("/snapshot.png", { method: "HEAD" })).headers.get("x-frame-time");
const postMark = async (server, body) =>
    (await server.json("/mark", { method: "POST", body })).time.toFixed(6);
const marksOf = (events) => events.filter(({ kind }) => kind === "mark").map(({ text }) => text);

describe("clips between two times, and marks", { concurrency: 3 }, () => {
    test("from and to take the pictures that X-Frame-Time names", async (t) => {
        const { painter, server } = await desktopFor(t, ["--history", 600]);
        const times = [];
        for (const seed of [1, 2, 3, 4]) {
            await painter.put(screenPicture(seed));
            times.push(await timeOf(server));
        }
        const bytes = await server.bytes(`/replay?from=${times[1]}&to=${times[2]}`);
        const [pictures, events] = [decodePictures(bytes), eventsIn(bytes)];
        assertSamePicture(pictures[0], screenPicture(2));
        assertSamePicture(pictures.at(-1), screenPicture(3));
        assert.deepEqual(
            [events[0].timeUs, events.at(-1).timeUs],
            [times[1], times[2]].map((time) => Number(time.replace(".", ""))),
        );
        const first = await server.bytes(`/replay?to=${times[0]}`);
        assertSamePicture(decodePictures(first).at(-1), screenPicture(1));

        const expired = await server.fetch("/replay?from=1000&to=2000");
        assert.deepEqual([expired.status, (await expired.json()).state], [410, "expired"]);
        assert.match(await server.refusal("/replay?from=3999999999", 400), /in the future/);
        assert.match(await server.refusal("/replay?from=2&to=1", 400), /later than to/);
        assert.match(await server.refusal("/replay?from=noon", 400), /since 1970/);
        assert.match(await server.refusal("/replay?seconds=0", 400), /most 1000000000,/);
    });

    test("a clip that starts within an outage says so", async (t) => {
        const { xvfb, server } = await desktopFor(t, ["--history", 600], { display: reserveDisplay() });
        await currentSeq(server);
        await xvfb.stop();
        await becomesOffline(server, /no X server/); // That is its last reason.
        const from = await postMark(server, "after the crash");
        const clip = await server.bytes(`/replay?from=${from}`);
        assert.deepEqual(eventsIn(clip).map(({ kind, state }) => state ?? kind), ["picture", "offline", "mark", "ended"]);
        const crash = eventsIn(await server.bytes("/replay")).find(({ state }) => state === "offline");
        assert.ok(clip.includes(outage(crash.timeUs / 1e6)), "and when that began");
    });

    test("a clip from a mark that came before any picture says what it lacks", async (t) => {
        const display = reserveDisplay();
        const server = await stopAtEnd(t, startTilecast(["--display", display, "--history", 600]));
        const from = await postMark(server, "too early");
        await stopAtEnd(t, startXvfb({ display }));
        await until(async () => (await server.fetch("/replay", { method: "HEAD" })).ok);
        assert.match((await missingFrom(server, `from=${from}`)).warning, /no picture yet/);
    });

    test("a mark follows what was drawn, in every stream and in the replay", async (t) => {
        const { painter, server } = await desktopFor(t, ["--history", 600]);
        const streams = await Promise.all(["", "width=100"].map((q) => openStream(server, q)));
        await painter.put(screenPicture(2));
        const from = await postMark(server, "\ufeff Grüße <b>\r\n");
        await painter.put(screenPicture(3));
        await postMark(server, "second");
        for (const stream of streams) {
            await until(() => assert.deepEqual(marksOf(stream.events), ["Grüße <b>", "second"]));
            await stream.stop();
        }
        const clip = await server.bytes(`/replay?from=${from}`);
        assert.deepEqual(marksOf(eventsIn(clip)), ["Grüße <b>", "second"]);
        assertSamePicture(decodePictures(clip)[0], screenPicture(2));
    });

    test("a mark that is not short UTF-8 text, or is a foreign page's, is refused", async (t) => {
        const { server } = await desktopFor(t);
        const refusal = (status, body, headers) =>
            server.refusal("/mark", status, { method: "POST", body, headers });
        assert.match(await refusal(400, " \n"), /empty/);
        assert.match(await refusal(400, Buffer.from([0xff])), /UTF-8/);
        assert.match(await refusal(400, "a\0b"), /UTF-8/);
        assert.match(await refusal(413, "é".repeat(501)), /1002 bytes/);
        assert.match(await refusal(413, Buffer.alloc(5000)), /4096/);
        assert.match(await refusal(403, "x", { Origin: "http://example.org" }), /another origin/);
        await postMark(server, "é".repeat(500));
    });

    test("marks on a still screen stay within --history-mb", async (t) => {
        const { server } = await desktopFor(t, ["--history", 600, "--history-mb", 1]);
        const flood = async () => {
            for (let i = 0; i < 400; i++) await postMark(server, randomBytes(750).toString("base64"));
        };
        await Promise.all([1, 2, 3, 4].map(flood));
        assert.ok((await server.json("/stats")).history.bytes <= 1 << 20);
        assertSamePicture(decodePictures(await server.bytes("/replay"))[0], screenPicture(1));
    });
});
