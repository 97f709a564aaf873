// HTTP's corners, clients that vanish, the limits, and the end.
import assert from "node:assert/strict";
import { Readable } from "node:stream";
import { describe, test } from "node:test";
import {
    assertSamePicture, decodePictures, decodePng, noisePicture, openStream, resourcesOf, runTilecast, solidPicture,
    stopAtEnd, until,
} from "../support/index.js";
import {
    RawClient, currentSeq, desktopFor, rawGet, screenPicture, stillServerFor, stillSource, untilClients,
} from "./server-support.js";

const head = (line, headers = "") => `${line} HTTP/1.1\r\nHost: localhost\r\n${headers}\r\n`;
const statusesOf = (client) =>
    [...client.text.matchAll(/HTTP\/1\.[01] (\d+)/g)].map(([, code]) => +code);
const many = (length, make) => Array.from({ length }, (_, index) => make(index));

describe("connections", { concurrency: 5 }, () => {
    test("idle and half-sent requests time out, and waiting ones do not", async (t) => {
        const server = await stillServerFor(t);
        const waiting = rawGet(server, "/changes?stable=300000&timeout=300000").listen();
        await untilClients(server, { waiting: 1 });
        const texts = [
            "",
            "GET /sta",
            head("GET /stats"),
            head("POST /diff", "Content-Length: 9\r\n"),
        ];
        const clients = texts.map((text) => new RawClient(server, text).listen());
        await until(() => clients.every((client) => client.closed));
        assert.ok(!waiting.closed);
        waiting.drop();
    });

    test("requests that trickle in are cut off, and a slow but steady upload is not", async (t) => {
        const server = await stillServerFor(t);
        const unfinished = "GET /stats HTTP/1.1\r\nX-Slow: ";
        const length = "Content-Length: 100000000\r\n";
        const steady = new RawClient(server, head("POST /diff", length)).listen();
        const piece = Buffer.alloc(16 << 10);
        const texts = [
            unfinished,
            head("GET /stats") + unfinished,
            head("POST /diff", length),
            head("GET /healthz", length),
        ];
        const clients = texts.map((text) => new RawClient(server, text).listen());
        const trickle = () => {
            steady.socket.write(piece);
            clients.forEach((client) => client.socket.write("x"));
            return clients.every((client) => client.closed);
        };
        await until(trickle, { intervalMs: 200 });
        await server.json("/stats");
        assert.ok(!steady.closed);
        steady.drop();
    });

    test("500 dropped streams on a still screen leave nothing behind", async (t) => {
        const server = await stillServerFor(t, [], solidPicture(64, 64, 0x123456));
        await untilClients(server, { streams: 0 });
        const { descriptors } = resourcesOf(server);
        const clients = many(500, (i) =>
            rawGet(server, i % 5 ? "/stream" : "/stream.mjpg").listen(),
        );
        await until(() => clients.every((client) => client.body.length > 0));
        await untilClients(server, { streams: 500 });
        clients.forEach((client) => client.drop());
        await untilClients(server, { streams: 0 });
        await until(() => resourcesOf(server).descriptors <= descriptors);
    });

    test("one connection carries many requests, HEAD and errors among them", async (t) => {
        const server = await stillServerFor(t);
        const lines = [
            "HEAD /snapshot.png",
            "GET /nothing",
            "GET /changes?stable=1",
            "HEAD /stats",
        ];
        const client = new RawClient(server, lines.map((line) => head(line)).join("")).listen();
        await until(() => assert.deepEqual(statusesOf(client), [200, 404, 200, 200]));
        assert.ok(client.body.toString().startsWith("HTTP/1.1 404"), "HEAD has no body");
        const { length } = await server.bytes("/snapshot.png");
        assert.match(client.text, new RegExp(`Content-Length: ${length}\r`));
        assert.ok(!client.closed);
        client.drop();
    });

    test("a 304 states the length of its 200, and sends no body", async (t) => {
        const server = await stillServerFor(t);
        for (const path of ["/snapshot.png", "/snapshot.jpg", "/segments.png", "/histogram", "/"]) {
            const { headers } = await server.fetch(path, { method: "HEAD", headers: { "Accept-Encoding": "identity" } });
            const again = head(`GET ${path}`, `If-None-Match: ${headers.get("etag")}\r\n`);
            const client = new RawClient(server, again + head("GET /healthz")).listen();
            await until(() => assert.deepEqual(statusesOf(client), [304, 200]));
            const [, length] = client.text.match(/Content-Length: (\d+)/);
            assert.equal(length, headers.get("content-length"));
            assert.ok(client.body.toString().startsWith("HTTP/1.1 200"), path);
            client.drop();
        }
        assert.equal((await server.json("/stats")).totals.sent_bytes, 0);
    });

    test("HEAD of a stream ends after its head", async (t) => {
        const server = await stillServerFor(t, ["--history", 5]);
        for (const path of ["/stream", "/stream.mjpg", "/replay"]) {
            const client = new RawClient(server, head(`HEAD ${path}`)).listen();
            await until(() => client.closed);
            assert.deepEqual([statusesOf(client), client.body.length], [[200], 0], path);
        }
        await untilClients(server, { streams: 0 });
    });

    test("HTTP/1.0 needs no Host, and nonsense gets 400", async (t) => {
        const server = await stillServerFor(t);
        const old = rawGet(server, "/snapshot.png").listen();
        const nonsense = new RawClient(server, "GET / HTTP/one\r\n\r\n").listen();
        await until(() => old.closed && nonsense.closed);
        assertSamePicture(decodePng(old.body), screenPicture(1));
        assert.deepEqual(statusesOf(nonsense), [400]);
    });

    test("past --max-clients comes 503, and all else still answers", async (t) => {
        const server = await stillServerFor(t, ["--max-clients", 2]);
        const stream = await openStream(server);
        const waiter = rawGet(server, `/changes?after=${await currentSeq(server)}&timeout=99999`);
        await untilClients(server, { streams: 1, waiting: 1 });
        for (const path of ["/stream", "/stream.mjpg", "/snapshot.png?stable=1"])
            assert.match(await server.refusal(path, 503), /--max-clients/);
        assertSamePicture(await server.snapshot(), screenPicture(1));
        waiter.drop();
        await until(() => server.snapshot("stable=1"));
        await stream.stop();
    });

    test("1,000 different sizes neither pile up nor stop a stream", async (t) => {
        const { painter, server } = await desktopFor(t);
        const stream = await stopAtEnd(t, openStream(server));
        const ask = (i) =>
            `/snapshot.${i % 2 ? "png" : "jpg"}?crop=0,0,${1 + (i % 40)},${1 + Math.floor(i / 40)}`;
        for (let batch = 0; batch < 4; batch++) {
            const clients = many(250, (i) => rawGet(server, ask(250 * batch + i)).listen());
            await painter.put(screenPicture(batch));
            await stream.shows(screenPicture(batch));
            await until(() => clients.every((client) => client.closed));
            assert.deepEqual(clients.flatMap(statusesOf), Array(250).fill(200));
        }
        assert.ok((await server.json("/stats")).views <= 64);
    });

    test("past the limit on views in use comes 503, but a view in use can be shared", async (t) => {
        const server = await stillServerFor(t);
        const clients = many(64, (i) => rawGet(server, `/stream?crop=${i},0,1,1`).listen());
        await until(() => clients.every((client) => client.body.length > 0));
        assert.match(await server.refusal("/snapshot.png", 503), /64 different views/);
        assert.equal((await server.snapshot("crop=5,0,1,1&cursor=1")).width, 1);
        clients.forEach((client) => client.drop());
        await until(() => server.snapshot());
    });

    test("a picture or a body that is too large is refused before it takes memory", async (t) => {
        const server = await stillServerFor(t, [], solidPicture(9000, 1, 0));
        assert.match(await server.refusal("/snapshot.png?scale=4", 400), /36000x4.*too large/);
        const client = new RawClient(server, head("POST /diff", "Content-Length: 134217729\r\n")).listen();
        await until(() => client.closed);
        assert.deepEqual(statusesOf(client), [413]);
        assert.match(JSON.parse(client.body).error, /128 MB/);
    });

    test("a body of no stated length is held to the same limit", async (t) => {
        const server = await stillServerFor(t);
        const body = Readable.from(Array(129).fill(Buffer.alloc(1 << 20)));
        const options = { method: "POST", body, duplex: "half" };
        assert.match(await server.refusal("/diff", 413, options), /128 MB/);
    });

    test("past the limit on all bodies comes 503, before the upload", async (t) => {
        const server = await stillServerFor(t);
        const options = { method: "POST", body: await server.bytes("/snapshot.png") };
        const largest = head("POST /diff", "Content-Length: 134217728\r\nExpect: 100-continue\r\n");
        const clients = many(4, () => new RawClient(server, largest).listen());
        await until(() => assert.deepEqual(clients.flatMap(statusesOf), [100, 100, 100, 100]));
        const late = new RawClient(server, largest).listen();
        await until(() => late.closed);
        assert.deepEqual(statusesOf(late), [503]);
        const unstated = { method: "POST", body: Readable.from([options.body]), duplex: "half" };
        assert.match(await server.refusal("/diff", 503, unstated), /512 MB/);
        clients.forEach((client) => client.drop());
        await until(() => server.json("/diff", options));
    });

    test("SIGTERM ends streams and waiting requests, with a word to each", async (t) => {
        const server = await stillServerFor(t);
        const paths = ["/stream", "/stream.mjpg", "/snapshot.png?stable=300000&timeout=300000"];
        const [stream, mjpeg, waiter] = paths.map((path) => rawGet(server, path).listen());
        const halfSent = new RawClient(server, "GET /").listen();
        await untilClients(server, { streams: 2, waiting: 1 });
        await until(() => stream.body.length > 0);
        await server.stop();
        await until(() => [stream, mjpeg, waiter, halfSent].every((client) => client.closed));
        assertSamePicture(decodePictures(stream.body)[0], screenPicture(1));
        assert.ok(stream.text.endsWith("the server is stopping"));
        assert.deepEqual(statusesOf(waiter), [503]);
    });

    test("SIGTERM is a clean end in the middle of a slow picture too", async (t) => {
        const server = await stillServerFor(t, [], noisePicture(700, 700, 1));
        const client = rawGet(server, "/snapshot.png?compression=best&scale=3.9").listen();
        await until(async () => (await server.json("/stats")).stages_ms.scale.count > 0);
        await server.stop();
        await until(() => client.closed);
        // If this test was held up for seconds, the picture has been finished.
        assert.match(client.text.slice(0, 12), /^HTTP\/1\.\d (503|200)/);
    });

    test("a port in use is named", async (t) => {
        const { host } = new URL((await stillServerFor(t)).url);
        const { status, stderr } = await runTilecast([...stillSource(), "--listen", host]);
        assert.equal(status, 1);
        assert.ok(stderr.includes(`${host}: Address already in use`), stderr);
    });
});
