// Streams for slow links: what is lossy, what stays exact, and what zstd remembers.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isExact } from "../../www/format/draft.js";
import {
    FILM_PLACE, assertSamePicture, atEnd, copyPicture, crop, decodePictures, decodePng, filmFrame, makeClock,
    noisePicture, openStream, paste, solidPicture, startDesktop, startFilm, startPainter, startXterm, stopAtEnd, until,
} from "../support/index.js";
import { unwrapped } from "../support/messages.js";
import { WorkFolder, splitPpms } from "./command-support.js";
import { Site } from "./run-support.js";
import { RawClient, stillServerFor, untilClients } from "./server-support.js";

const SCREEN = { width: 400, height: 260 };

const blackDesktop = (t, env) => stopAtEnd(t, startDesktop({ screen: SCREEN, env, args: ["--engine=cpu", "--cursor=0"] }));

/** One whose clock moves with the film, which so has 25 frames a second on any machine. It runs once that stops. */
async function desktopForFilm(t) {
    const clock = await makeClock();
    const desktop = await blackDesktop(t, clock.env);
    atEnd(t, clock.run);
    const frameCount = async () => (await desktop.server.json("/stats")).frames;
    function play() {
        let seen = 0;
        const film = startFilm(t, desktop.painter, async () => {
            await clock.advance(40);
            await sleep(20);
            await until(async () => (await frameCount()) > seen, { intervalMs: 5 });
            seen = await frameCount();
        });
        return () => film.stop().then(clock.run);
    }
    return { ...desktop, play };
}

const draftsOf = (stream) => stream.eventsOf("picture").map(({ draft }) => draft);
const lossyCount = (stream) => new Set(draftsOf(stream).map(({ lossy }) => lossy)).size - 1;
const overlap = (a, b) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

async function endsExact(stream, server) {
    await stream.shows(await server.snapshot());
    await until(() => isExact(draftsOf(stream).at(-1)));
}

for (const [codec, x, y, where] of [
    ["vp8", 181, 30, "beside it"],
    ["jpeg", 110, 100, "over its corner"],
]) {
    test(`film goes as ${codec}, a terminal ${where} stays exact, and all ends exact`, async (t) => {
        const { xvfb, painter, server, play } = await desktopForFilm(t);
        const options = ["-fa", "DejaVu Sans Mono", "-fs", 9, "-geometry", `24x7+${x}+${y}`];
        const xterm = await stopAtEnd(t, startXterm(xvfb, options, { echo: true }));
        await painter.warpPointer(x + 20, y + 20);
        const stream = await stopAtEnd(t, openStream(server, `draft=${codec}&bitrate=600`));
        const stopFilm = play();
        await until(() => lossyCount(stream) > 5);
        const sentence = "Sphinx of black quartz, judge my vow: W@M#%&";
        await xvfb.client("xset", "r", "off");
        await xvfb.client("xdotool", "type", "--delay", 30, sentence);
        const terminal = { x, y, width: 160, height: 90 };
        await xterm.receives(sentence);
        await until(async () => {
            const typed = crop(await server.snapshot(), terminal);
            const { cover, lossy } = draftsOf(stream).at(-1);
            assert.equal(lossy.codec, codec);
            const covered = cover.reduce((sum, { width, height }) => sum + width * height, 0);
            assert.ok(covered > 0.75 * FILM_PLACE.width * FILM_PLACE.height, `${covered} are covered`);
            assertSamePicture(crop(stream.picture, terminal), typed);
        });
        for (const rect of draftsOf(stream).flatMap((draft) => draft.cover))
            assert.ok(!overlap(rect, terminal), JSON.stringify(rect));
        await stopFilm();
        await endsExact(stream, server);
    });
}

test("no draft goes to a link that keeps up, or to a client that did not ask", async (t) => {
    const { server, play } = await desktopForFilm(t);
    const queries = ["draft=vp8", "bitrate=3000", "draft=none&bitrate=3000", "draft=av9,vp8&bitrate=600"];
    const streams = await Promise.all(queries.map((query) => stopAtEnd(t, openStream(server, query))));
    const stopFilm = play();
    await until(() => lossyCount(streams.at(-1)) > 20);
    await stopFilm();
    for (const stream of streams) await endsExact(stream, server);
    assert.deepEqual(streams.slice(0, 3).map(lossyCount), [0, 0, 0]);
});

test("a small change overtakes a large one that is still being sent", async (t) => {
    const { painter, server } = await blackDesktop(t);
    const stream = await stopAtEnd(t, openStream(server, "draft=vp8&bitrate=200"));
    await endsExact(stream, server);
    await painter.put(noisePicture(400, 190, 1));
    await until(() => !isExact(draftsOf(stream).at(-1)));
    const key = { x: 20, y: 230, width: 8, height: 12 };
    await painter.fill(key, 0xff0000);
    await until(() => assertSamePicture(crop(stream.picture, key), solidPicture(8, 12, 0xff0000)));
    assert.ok(!isExact(draftsOf(stream).at(-1)));
});

test("sixteen slow clients get drafts, and one more is told to wait until another leaves", async (t) => {
    const { server, play } = await desktopForFilm(t);
    const stopFilm = play();
    const open = () => stopAtEnd(t, openStream(server, "draft=jpeg&bitrate=600"));
    const served = await Promise.all(Array.from({ length: 16 }, open));
    await until(() => served.every((stream) => lossyCount(stream) > 3));
    const last = await open();
    await until(() => assert.match(last.eventsOf("heartbeat").at(-1).reason, /slow viewers/));
    assert.equal(draftsOf(last).length, 0);
    await untilClients(server, { streams: 17, drafted: 16 });
    await served.pop().stop();
    await until(() => lossyCount(last) > 0);
    await stopFilm();
    for (const stream of [...served, last]) await endsExact(stream, server);
});

describe("a client that waits for its link", { concurrency: true }, () => {
    // No receipt is ever sent, and one picture takes over two minutes of that bitrate.
    for (const query of ["bitrate=16", "draft=none&receipts=1", "draft=jpeg&receipts=1"]) {
        test(`gets heartbeats with ${query}, and gives up its place when it closes`, async (t) => {
            const { painter, server } = await blackDesktop(t);
            await painter.put(noisePicture(SCREEN.width, SCREEN.height, 1));
            const stream = await stopAtEnd(t, openStream(server, query));
            startFilm(t, painter);
            await until(() => stream.eventsOf("heartbeat").length >= 2);
            assert.ok(stream.eventsOf("heartbeat").every(({ state }) => state === "online"));
            const times = stream.events.flatMap(({ timeUs }) => timeUs ?? []);
            if (query === "bitrate=16") assert.equal(new Set(times).size, 1, "its picture stands no longer");
            await stream.stop();
            await untilClients(server, { streams: 0, drafted: 0 });
        });
    }
});

test("wrong parameters and receipts are refused", async (t) => {
    const server = await stillServerFor(t);
    assert.match(await server.refusal("/stream?draft=h264", 400), /vp8, jpeg/);
    assert.match(await server.refusal("/stream?bitrate=1", 400), /bitrate/);
    for (const body of ["", "{}", '{"link":1,"arrivals":[[1]]}', '{"link":1,"arrivals":[[-1,2]]}'])
        assert.match(await server.refusal("/receipt", 400, { method: "POST", body }), /arrivals/);
    const late = { method: "POST", body: '{"link":1,"arrivals":[[1,2]]}' };
    assert.equal((await server.fetch("/receipt", late)).status, 204);
});

test("zstd makes a return to a picture cheap, and the ninth client gets gzip", async (t) => {
    const { painter, server } = await blackDesktop(t);
    const open = async () => {
        const client = new RawClient(server, "GET /stream HTTP/1.0\r\nAccept-Encoding: zstd, gzip\r\n\r\n").listen();
        atEnd(t, () => client.drop());
        await until(() => client.body.length > 0);
        return client;
    };
    const client = await open();
    const costs = [];
    for (const seed of [1, 2, 1]) {
        const [before, picture] = [client.bytes.length, noisePicture(400, 260, seed)];
        await painter.put(picture);
        await until(() => assertSamePicture(decodePictures(unwrapped(client.body)).at(-1), picture));
        costs.push(client.bytes.length - before);
    }
    assert.ok(costs[2] < costs[0] / 50, `${costs}`);
    const codings = [];
    while (codings.length < 8) codings.push(/Content-Encoding: (\w+)/.exec((await open()).text)[1]);
    assert.deepEqual(codings, [...Array(7).fill("zstd"), "gzip"]);
});

test("encode --bitrate keeps every frame of a film in a fraction, and ends exact", async () => {
    const work = new WorkFolder();
    const frames = Array.from({ length: 100 }, (_, index) => {
        const frame = copyPicture(solidPicture(SCREEN.width, SCREEN.height, 0xffffff));
        paste(frame, filmFrame(index), FILM_PLACE.x, FILM_PLACE.y);
        return frame;
    });
    const encode = ["encode", work.rawSource(frames), "--fps=25"];
    await work.output([...encode, "-o", "exact.tcs.zst"]);
    await work.output([...encode, "--bitrate=300", "-o", "small.tcs.zst"]);
    assert.ok(work.read("small.tcs.zst").length < work.read("exact.tcs.zst").length / 8);
    const decoded = splitPpms(await work.output(["decode", "small.tcs.zst", "--fps=25", "-o", "-"]));
    const inner = { x: 16, y: 26, width: 160, height: 130 };
    assertSamePicture(crop(decoded[50], inner), crop(frames[50], inner), { tolerance: 24 });
    assertSamePicture(decoded.at(-1), frames.at(-1));
});

test("run --bitrate records film as drafts, and ends exact", async (t) => {
    const site = new Site(t);
    const job = await site.start(["-o", "a.tcs.zst", "--bitrate=300"]);
    const painter = await stopAtEnd(t, startPainter(job.display, { XAUTHORITY: job.authority }));
    const film = startFilm(t, painter);
    await until(() => site.recording("a.tcs.zst").events.some(({ draft }) => draft?.lossy));
    await film.stop();
    const last = decodePng(Buffer.from(await (await job.fetch("/snapshot.png")).arrayBuffer()));
    assert.equal(await job.exit(0), 0);
    const { picture, events } = site.recording("a.tcs.zst");
    assertSamePicture(picture, last);
    assert.deepEqual(events.findLast(({ kind }) => kind === "picture").draft.cover, []);
});
