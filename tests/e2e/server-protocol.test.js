// What RFC 9110 and 9112 ask of a server, and the ways in which real clients speak them.
import assert from "node:assert/strict";
import { networkInterfaces } from "node:os";
import { describe, test } from "node:test";
import { until } from "../support/index.js";
import {
    RawClient, ask, currentSeq, desktopFor, screenPicture, stillServerFor, untilClients,
} from "./server-support.js";

const CLOSING = "Host: localhost\r\nConnection: close\r\n";

async function replyOn(client) {
    await until(() => client.closed);
    return { status: Number(client.text.split(" ")[1]), text: client.text, body: client.body };
}

function get(server, target, fields = "", host = CLOSING) {
    return replyOn(new RawClient(server, `GET ${target} HTTP/1.1\r\n${host}${fields}\r\n`).listen());
}

function halfClosed(server, target) {
    const client = new RawClient(server, `GET ${target} HTTP/1.1\r\nHost: localhost\r\n\r\n`).listen();
    client.socket.end();
    return client;
}

describe("the protocol", { concurrency: 3 }, () => {
    test("a client that shuts its sending side gets its reply", async (t) => {
        const server = await stillServerFor(t);
        const jpeg = await server.bytes("/snapshot.jpg");
        for (const path of ["/snapshot.jpg", "/screen", "/histogram", "/stats", "/"]) {
            for (let i = 0; i < 20; i++) {
                const { status, body } = await replyOn(halfClosed(server, path));
                assert.equal(status, 200, path);
                if (path === "/snapshot.jpg") assert.deepEqual(body, jpeg);
            }
        }
    });

    test("it does after a long wait too, while one that has left gives up its place", async (t) => {
        const { server, painter } = await desktopFor(t);
        const target = `/snapshot.png?after=${await currentSeq(server)}&timeout=60000`;
        const [staying, leaving] = [halfClosed(server, target), halfClosed(server, target)];
        await untilClients(server, { waiting: 2 });
        leaving.drop();
        await untilClients(server, { waiting: 1 });
        await painter.fill({ x: 0, y: 0, width: 9, height: 9 }, 0x123456);
        const { text, body } = await replyOn(staying);
        assert.match(text, /^HTTP\/1.1 200 OK\r\n[^]*X-Wait: met/);
        assert.deepEqual(body, await server.bytes("/snapshot.png"));
    });

    test("conditions hold over every line of their fields", async (t) => {
        const server = await stillServerFor(t);
        const tag = (await server.fetch("/snapshot.png")).headers.get("etag");
        for (const [fields, status] of [
            ["If-None-Match: *", 304],
            [`If-None-Match: "a"\r\nIf-None-Match: "b,c", W/${tag}`, 304],
            ['If-None-Match: "a"', 200],
            ["If-Match: *", 200],
            [`If-Match: "a"\r\nif-match: ${tag}`, 200],
            ['If-Match: "a"', 412],
            [`If-Match: W/${tag}`, 412],
        ])
            assert.equal((await get(server, "/snapshot.png", `${fields}\r\n`)).status, status, fields);
        await server.refusal("/stream", 412, { headers: { "If-Match": '"a"' } });
        await server.refusal("/mark", 412, { method: "POST", body: "x", headers: { "If-Match": tag } });
    });

    test("the coding is the one that the client weighs highest", async (t) => {
        const server = await stillServerFor(t, ["--history=5"]);
        for (const [lines, expected] of [
            [["br", "gzip"], "gzip"],
            [["gzip, deflate, br, zstd"], "zstd"],
            [["zstd;q=0.5, GZIP ; q=0.9"], "gzip"],
            [["gzip;q=0.1, identity"], undefined],
            [["*"], "gzip"],
            [["identity;q=0"], 406],
            [["*;q=0"], 406],
        ]) {
            const fields = lines.map((line) => `Accept-Encoding: ${line}\r\n`).join("");
            const { status, text } = await get(server, "/replay", fields);
            const coding = text.match(/Content-Encoding: (\w+)/)?.[1];
            assert.equal(status === 200 ? coding : status, expected, fields);
        }
        await server.refusal("/stats", 406, { headers: { "Accept-Encoding": "gzip, identity;q=0" } });
    });

    test("a request names one host, in its field or in its target", async (t) => {
        const server = await stillServerFor(t);
        assert.equal((await get(server, `${server.url}/stats`)).status, 200);
        assert.equal((await get(server, "http://foreign.example/stats")).status, 403);
        assert.equal((await get(server, "/stats", "", "Connection: close\r\n")).status, 400);
        assert.equal((await get(server, "/stats", "Host: localhost\r\n")).status, 400);
    });

    test("a scheme of authorization is known in any case", async (t) => {
        const server = await stillServerFor(t, ["--token", "open:sesame"]);
        for (const [field, status] of [
            [`basic ${btoa("any:open:sesame")}`, 200],
            [`BASIC  ${btoa(":open:sesame")}`, 200],
            ["bearer open:sesame", 200],
            [`Basic ${btoa("open:sesame")}`, 401],
            ["Basic !!!", 401],
        ])
            assert.equal((await get(server, "/stats", `Authorization: ${field}\r\n`)).status, status);
    });

    test("a head of any size gets a reply", async (t) => {
        const server = await stillServerFor(t);
        const sized = (size) => get(server, "/stats", `X-Filler: ${"x".repeat(size)}\r\n`);
        assert.equal((await sized(120_000)).status, 200);
        for (const size of [125_000, 130_000, 130_500, 130_800, 131_500])
            assert.equal((await sized(size)).status, 431, `${size} bytes`);
    });

    test("localhost is served at each of its addresses", async (t) => {
        const server = await stillServerFor(t, ["--listen=localhost:0"]);
        const { port } = new URL(server.url);
        const own = Object.values(networkInterfaces()).flat();
        for (const { address, family } of own.filter(({ internal }) => internal)) {
            const host = family === "IPv6" ? `[${address}]` : address;
            assert.equal((await ask(`http://${host}:${port}/healthz`)).status, 200, address);
        }
    });

    test("a final slash does no harm, and the description of the routes can be cached", async (t) => {
        const server = await stillServerFor(t, [], screenPicture(2));
        const { status, headers } = await ask(`${server.url}/wall/?token=a%20b`);
        assert.deepEqual([status, headers.location], [308, "../wall?token=a%20b"]);
        assert.equal((await server.fetch("/stats/")).status, 200);
        const etag = (await ask(`${server.url}/openapi.json`)).headers.etag;
        assert.equal((await server.fetch("/openapi.json", { headers: { "If-None-Match": etag } })).status, 304);
    });
});
