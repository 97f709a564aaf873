// /stream and /stream.mjpg.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { gunzipSync } from "node:zlib";
import {
    assertSamePicture, atEnd, crop, decodePictures, decodePng, noisePicture, openStream, output, paste, resourcesOf,
    solidPicture, stopAtEnd, until,
} from "../support/index.js";
import { HEIGHT, WIDTH, desktopFor, rawGet, screenPicture, stillServerFor, untilClients } from "./server-support.js";

const PLAIN = { headers: { "Accept-Encoding": "identity" } };
const PART_HEAD = "--tilecast-picture\r\nContent-Type: image/jpeg\r\n\r\n";

/** The pictures that are followed by the whole head of the next part, as a browser needs. */
function partsOf(client) {
    const parts = client.body.toString("latin1").split(PART_HEAD).slice(1, -1);
    return parts.map((part) => Buffer.from(part, "latin1"));
}

describe("streams", { concurrency: 3 }, () => {
    test("clients follow the screen, gzipped or not, on updates that are coded once", async (t) => {
        const { painter, server } = await desktopFor(t);
        const streams = [];
        for (const options of [
            {},
            PLAIN,
            {},
            PLAIN,
            { headers: { "Accept-Encoding": "gzip;q=0" } },
        ])
            streams.push(await stopAtEnd(t, openStream(server, "", options)));
        assert.deepEqual(
            streams.map(({ response }) => response.headers.get("content-encoding")),
            ["gzip", null, "gzip", null, null],
        );
        const picture = screenPicture(1);
        await Promise.all(streams.map((stream) => stream.shows(picture)));
        const before = (await server.json("/stats")).stages_ms;
        for (let x = 0; x < 10; x++) {
            await painter.fill({ x, y: 0, width: 1, height: 1 }, 0xfedcba);
            paste(picture, solidPicture(1, 1, 0xfedcba), x, 0);
            await Promise.all(streams.map((stream) => stream.shows(picture)));
        }
        const after = (await server.json("/stats")).stages_ms;
        assert.equal(after.encode.count - before.encode.count, 10);
        assert.equal(after.gzip.count - before.gzip.count, 10);
        for (const stream of streams) {
            const keys = stream.eventsOf("picture").map(({ key }) => key);
            assert.deepEqual(keys, [true, ...Array(10).fill(false)]);
        }
    });

    test("a stream of a view equals the snapshot of that view", async (t) => {
        const { painter, server } = await desktopFor(t);
        const view = "crop=11,13,250,150&scale=0.7&gray=1";
        const stream = await stopAtEnd(t, openStream(server, view));
        for (const seed of [2, 3]) {
            await painter.put(screenPicture(seed));
            await stream.shows(await server.snapshot(view));
        }
    });

    test("fps spaces the pictures, and the last change arrives", async (t) => {
        const { painter, server } = await desktopFor(t);
        const stream = await stopAtEnd(t, openStream(server, "fps=4&crop=0,0,8,8"));
        for (let colour = 1; stream.eventsOf("picture").length < 4; colour++)
            await painter.fill({ x: 0, y: 0, width: 8, height: 8 }, colour);
        await painter.put(screenPicture(2));
        await stream.shows(crop(screenPicture(2), { x: 0, y: 0, width: 8, height: 8 }));
        const times = stream.eventsOf("picture").map(({ timeUs }) => timeUs);
        times.slice(1).forEach((time, i) => assert.ok(time - times[i] >= 250_000, `${times}`));
    });

    test("a still screen sends only heartbeats, and stats to those who ask", async (t) => {
        const server = await stillServerFor(t);
        const quiet = await stopAtEnd(t, openStream(server));
        const curious = await stopAtEnd(t, openStream(server, "stats=1"));
        await until(() => quiet.eventsOf("heartbeat").length >= 1);
        await until(() => curious.eventsOf("stats").length >= 2);
        const [first, ...rest] = quiet.events;
        assert.ok(first.key && rest.every((event) => event.state === "online"));
        assert.equal(JSON.parse(curious.eventsOf("stats").at(-1).json).clients.streams, 2);

        const late = await stopAtEnd(t, openStream(server));
        await late.shows(screenPicture(1));
        assert.ok(late.events[0].timeUs > rest[0].timeUs, "a recording starts at its own time");
    });

    test("a slow client skips ahead, and holds up nobody", async (t) => {
        const { painter, server } = await desktopFor(t);
        const normal = await stopAtEnd(t, openStream(server, "", PLAIN));
        const [slow, deaf] = [0, 1].map(() => rawGet(server, "/stream"));
        atEnd(t, () => [slow, deaf].forEach((client) => client.drop()));
        await untilClients(server, { streams: 3 });
        const noise = [1, 2, 3].map((seed) => noisePicture(WIDTH, HEIGHT, seed));
        const play = async (frames) => {
            for (let frame = 0; frame < frames; frame++) {
                await painter.put(noise[frame % 3]);
                await normal.shows(noise[frame % 3]);
            }
        };
        await play(30);
        const { residentBytes } = resourcesOf(server);
        await play(60);
        const sentBytes = 60 * 3 * WIDTH * HEIGHT;
        // A sanitizer keeps freed memory, so only the plain build's size says anything.
        if (!/[at]san\/tilecast$/.test(process.env.TILECAST_BINARY))
            assert.ok(resourcesOf(server).residentBytes - residentBytes < sentBytes / 3);

        await painter.put(screenPicture(2));
        await normal.shows(screenPicture(2));
        slow.listen();
        await until(() => assertSamePicture(decodePictures(slow.body).at(-1), screenPicture(2)));
        assert.ok(slow.body.length < sentBytes / 6, `it was sent ${slow.body.length} bytes`);
        assert.ok((await server.json("/stats")).clients.catch_ups >= 1);
    });

    test("a gzipped stream that the server ends is a whole gzip file", async (t) => {
        const { painter, server } = await desktopFor(t);
        const client = rawGet(server, "/stream", "Accept-Encoding: gzip\r\n").listen();
        await until(() => client.body.length > 0);
        await painter.put(screenPicture(2));
        await server.snapshot();
        await server.stop();
        await until(() => client.closed);
        assertSamePicture(decodePictures(gunzipSync(client.body)).at(-1), screenPicture(2));
    });

    test("MJPEG is coded once for all, on change, and repeated while all is still", async (t) => {
        const { painter, server } = await desktopFor(t);
        const paths = ["/stream.mjpg", "/?action=stream"];
        const clients = paths.map((path) => rawGet(server, path, "Accept: image/*\r\n").listen());
        atEnd(t, () => clients.forEach((client) => client.drop()));
        await until(() => clients.every((client) => partsOf(client).length >= 2));
        assert.match(clients[0].text, /multipart\/x-mixed-replace; boundary=tilecast-picture/);
        assert.equal((await server.json("/stats")).stages_ms.jpeg.count, 1);

        await painter.fill({ x: 0, y: 0, width: WIDTH, height: HEIGHT }, 0x2080ff);
        const part = Buffer.concat([await server.bytes("/snapshot.jpg"), Buffer.from("\r\n")]);
        await until(() => clients.every((client) => partsOf(client).at(-1).equals(part)));
        assert.equal((await server.json("/stats")).stages_ms.jpeg.count, 2);
    });

    test("MJPEG parts have a length for programs, unless length= says otherwise", async (t) => {
        const server = await stillServerFor(t);
        const jpeg = await server.bytes("/snapshot.jpg");
        for (const [query, accept, hasLength] of [
            ["", "*/*", true],
            ["", "image/avif,image/*,*/*;q=0.8", false],
            ["", "text/html,*/*", false],
            ["length=0", "*/*", false],
            ["length=1", "image/*", true],
        ]) {
            const client = rawGet(server, `/stream.mjpg?${query}`, `Accept: ${accept}\r\n`);
            client.listen();
            await until(() => client.body.includes(jpeg));
            const head = String(client.body.subarray(0, client.body.indexOf(jpeg)));
            const length = head.match(/Content-Length: (\d+)\r\n/)?.[1];
            assert.equal(length, hasLength ? String(jpeg.length) : undefined, `${query} ${accept}`);
            client.drop();
        }
    });

    test("ffmpeg reads MJPEG, with the token as its password", async (t) => {
        const flat = solidPicture(64, 48, 0x2080ff);
        const server = await stillServerFor(t, ["--token", "sesame"], flat);
        const url = `${server.url.replace("//", "//any:sesame@")}/stream.mjpg`;
        const quick = ["-v", "error", "-probesize", 32, "-analyzeduration", 1];
        const onePng = ["-frames:v", 1, "-c:v", "png", "-f", "image2pipe", "-"];
        const png = await output("ffmpeg", [...quick, "-i", url, ...onePng]);
        assertSamePicture(decodePng(png), flat, { tolerance: 3 });
    });
});
