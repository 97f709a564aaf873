// Viewers may use up each of their limits, and control still works.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
    BINARY,
    CONTROL_FLAGS,
    Program,
    act,
    atEnd,
    controlledDesktop,
    controlling,
    isolated,
    keeper,
    startXvfb,
    until,
} from "../support/index.js";
import { Wire, ask, getByWire, untilClients } from "./server-support.js";

const MOVE = [{ do: "move", x: 1, y: 1 }];
const SCREENSHOT = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "wait", arguments: { ms: 0 } } });

function openMany(t, length, open) {
    const wires = Array.from({ length }, (_, index) => open(index));
    atEnd(t, () => wires.forEach((wire) => wire.drop()));
    return wires;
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
        const head = "POST /diff HTTP/1.1\r\nHost: localhost\r\nContent-Length: 134217728\r\nExpect: 100-continue\r\n\r\n";
        const wires = openMany(t, 4, () => new Wire(server, head).listen());
        await until(() => wires.every((wire) => wire.text.includes("100")));
        await assertControlWorks(server);
        assert.match(await server.refusal("/mark", 503, { method: "POST", body: "x" }), /request bodies/);
    });

    test("every place of --max-clients", async (t) => {
        const { server } = await controlledDesktop(t, { args: ["--max-clients=2"] });
        openMany(t, 2, () => getByWire(server, "/stream").listen());
        await untilClients(server, { streams: 2 });
        await assertControlWorks(server);
        assert.match(await server.refusal("/snapshot.png?stable=1", 503), /--max-clients/);
    });

    test("every view", async (t) => {
        const { server } = await controlledDesktop(t);
        const wires = openMany(t, 64, (i) => getByWire(server, `/stream?crop=${i},0,1,1`).listen());
        await until(() => wires.every((wire) => wire.body.length > 0));
        await assertControlWorks(server);
        assert.match(await server.refusal("/snapshot.png?width=78", 503), /64 different views/);
    });

    test("every connection", async (t) => {
        const xvfb = await keeper(t)(startXvfb());
        const args = ["--nofile=300", BINARY, "--engine=cpu", "--listen=0", "--display", xvfb.display, ...CONTROL_FLAGS];
        const server = await keeper(t)(new Program("prlimit", args, isolated({})));
        [, server.url] = await until(() => server.stderr.match(/serving (\S+)\/\n/));
        const room = Number(server.stderr.match(/room for (\d+) clients/)[1]);
        const streams = openMany(t, room, () => getByWire(server, "/stream").listen());
        await until(() => streams.every((wire) => wire.body.length > 0));
        const head = "POST /diff HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n\r\n";
        const uploads = openMany(t, 40, () => new Wire(server, head).listen());
        const trickle = setInterval(() => uploads.forEach((wire) => wire.socket.write(Buffer.alloc(8 << 10))), 1000);
        atEnd(t, () => clearInterval(trickle));
        const { status } = await ask(`${server.url}/clipboard`, { ...controlling("GET"), signal: AbortSignal.timeout(30_000) });
        assert.equal(status, 200);
        assert.ok(streams.every((wire) => !wire.closed));
    });
});
