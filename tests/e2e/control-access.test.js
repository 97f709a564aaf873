// Who may use the mouse, the keyboard and the clipboard, and that viewers cannot crowd them out.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
    BINARY, CONTROL_FLAGS, CONTROL_TOKEN, Program, act, atEnd, controlledDesktop, controlling, isolated, runTilecast,
    startXvfb, stopAtEnd, until,
} from "../support/index.js";
import { RawClient, ask, desktopFor, rawGet, stillServerFor, untilClients } from "./server-support.js";

const ROUTES = [
    ["POST", "/input", "[]"],
    ["POST", "/input.png?react=0", "[]"],
    ["POST", "/input.jpg?react=0", "[]"],
    ["PUT", "/clipboard", "text"],
    ["GET", "/clipboard"],
];
const bearer = (token) => ({ Authorization: `Bearer ${token}` });

async function assertAll(server, status, headers, query = "") {
    for (const [method, path, body] of ROUTES) {
        const url = path + (path.includes("?") ? "&" : "?") + query;
        const response = await server.fetch(url, { method, body, headers });
        assert.equal(response.status, status, `${method} ${url} ${JSON.stringify(headers)}`);
        assert.doesNotMatch(response.headers.get("www-authenticate") ?? "", /Basic/);
    }
}

test("control is off unless it is asked for", async (t) => {
    const { server } = await desktopFor(t);
    await assertAll(server, 403, bearer(CONTROL_TOKEN));
    assert.equal((await server.json("/stats")).control, false);
});

test("only the control token, as a bearer, controls; it views too, and is never logged", async (t) => {
    const { server } = await controlledDesktop(t, { args: ["--token", "view"] });
    await assertAll(server, 200, bearer(CONTROL_TOKEN));
    await assertAll(server, 403, bearer("view"));
    await assertAll(server, 401, {});
    await assertAll(server, 401, bearer(`${CONTROL_TOKEN}x`));
    await assertAll(server, 401, {}, `token=${CONTROL_TOKEN}`);
    await assertAll(server, 401, { Cookie: `token=${CONTROL_TOKEN}` });
    await assertAll(server, 401, { Authorization: `Basic ${btoa(`a:${CONTROL_TOKEN}`)}` });
    assert.equal((await server.json("/stats", controlling("GET"))).control, true);
    await server.refusal(`/stats?token=${CONTROL_TOKEN}`, 401);
    assert.ok(!server.stderr.includes(CONTROL_TOKEN));
});

test("a page on a foreign origin is refused, even with the token", async (t) => {
    const { server } = await controlledDesktop(t, { args: ["--allow-origin", "https://friend.example"] });
    const from = (Origin) => ({ ...bearer(CONTROL_TOKEN), Origin });
    await assertAll(server, 403, from("https://foe.example"));
    await assertAll(server, 403, from("null"));
    await assertAll(server, 200, from(server.url));
    await assertAll(server, 200, from("https://friend.example"));
    await server.refusal("/mcp", 403, controlling("POST", "{}", from("https://foe.example")));
});

test("a weak token, or a confined server, is refused at the start", async () => {
    for (const [args, reason] of [
        [["--control-token", "short"], /too short/],
        [[...CONTROL_FLAGS, "--token", CONTROL_TOKEN], /same as the view token/],
        [[...CONTROL_FLAGS, "--crop", "0,0,9,9"], /cannot be confined/],
        [[...CONTROL_FLAGS, "--window", "7"], /cannot be confined/],
        [["mcp", "--control", "--monitor", "0"], /cannot be confined/],
    ]) {
        const { status, stderr } = await runTilecast(args);
        assert.equal(status, 2);
        assert.match(stderr, reason);
    }
});

test("a file takes no input, and a route names all of its methods", async (t) => {
    const server = await stillServerFor(t, CONTROL_FLAGS);
    assert.match(await server.refusal("/input", 501, controlling("POST", [])), /only a display/);
    const response = await server.fetch("/clipboard", controlling("POST", "text"));
    assert.equal(response.status, 405);
    assert.equal(response.headers.get("allow"), "GET, HEAD, PUT, OPTIONS");
});

const MOVE = [{ do: "move", x: 1, y: 1 }];
const SCREENSHOT = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "wait", arguments: { ms: 0 } } });

function openMany(t, length, open) {
    const clients = Array.from({ length }, (_, index) => open(index));
    atEnd(t, () => clients.forEach((client) => client.drop()));
    return clients;
}

/** Uploads that go on, so that the server does not take them for stalled. */
function uploadSlowly(t, server, length, headers) {
    const uploads = openMany(t, length, () => new RawClient(server, `POST /diff HTTP/1.1\r\nHost: localhost\r\n${headers}\r\n`).listen());
    const trickle = setInterval(() => uploads.forEach((client) => client.socket.write(Buffer.alloc(8 << 10))), 1000);
    atEnd(t, () => clearInterval(trickle));
    return uploads;
}

async function assertControlWorks(server, view = "width=77") {
    await act(server, MOVE);
    await server.bytes(`/input.png?react=0&stable=1&${view}`, controlling("POST", MOVE));
    await server.json("/clipboard", controlling("PUT", "text"));
    const { result } = await server.json(`/mcp?${view}`, controlling("POST", SCREENSHOT));
    assert.ok(!result.isError, JSON.stringify(result));
}

describe("control works while viewers hold", { concurrency: 2 }, () => {
    test("all the room for bodies", async (t) => {
        const { server } = await controlledDesktop(t);
        const clients = uploadSlowly(t, server, 4, "Content-Length: 134217728\r\nExpect: 100-continue\r\n");
        await until(() => clients.every((client) => client.text.includes("100")));
        await assertControlWorks(server);
        assert.match(await server.refusal("/mark", 503, { method: "POST", body: "x" }), /request bodies/);
    });

    test("every place of --max-clients", async (t) => {
        const { server } = await controlledDesktop(t, { args: ["--max-clients=2"] });
        openMany(t, 2, () => rawGet(server, "/stream").listen());
        await untilClients(server, { streams: 2 });
        await assertControlWorks(server);
        assert.match(await server.refusal("/snapshot.png?stable=1", 503), /--max-clients/);
    });

    test("every view", async (t) => {
        const { server } = await controlledDesktop(t);
        const clients = openMany(t, 64, (i) => rawGet(server, `/stream?crop=${i},0,1,1`).listen());
        await until(() => clients.every((client) => client.body.length > 0));
        await assertControlWorks(server);
        assert.match(await server.refusal("/snapshot.png?width=78", 503), /64 different views/);
    });

    test("every connection", async (t) => {
        const xvfb = await stopAtEnd(t, startXvfb());
        const args = ["--nofile=300", BINARY, "--engine=cpu", "--listen=0", "--display", xvfb.display, ...CONTROL_FLAGS];
        const server = await stopAtEnd(t, new Program("prlimit", args, isolated({})));
        [, server.url] = await until(() => server.stderr.match(/serving (\S+)\/\n/));
        const room = Number(server.stderr.match(/room for (\d+) clients/)[1]);
        const streams = openMany(t, room, () => rawGet(server, "/stream").listen());
        await until(() => streams.every((client) => client.body.length > 0));
        uploadSlowly(t, server, 40, "Content-Length: 9000000\r\n");
        const { status } = await ask(`${server.url}/clipboard`, { ...controlling("GET"), signal: AbortSignal.timeout(30_000) });
        assert.equal(status, 200);
        assert.ok(streams.every((client) => !client.closed));
    });
});
