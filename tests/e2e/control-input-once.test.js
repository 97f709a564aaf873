// A batch runs once, and an error says how much of it ran.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import {
    CONTROL_TOKEN,
    act,
    controlledDesktop,
    controlling,
    keeper,
    startEventLog,
    startXterm,
} from "../support/index.js";

const key = (keys) => ({ do: "key", keys });
const type = (text) => ({ do: "type", text });

/** Sends a batch on a socket of its own, and gives that once the server has queued the request. */
async function send(server, path, actions) {
    const socket = connect(new URL(server.url).port, "127.0.0.1");
    await once(socket, "connect");
    const body = JSON.stringify(actions);
    const head = [`POST ${path} HTTP/1.0`, `Authorization: Bearer ${CONTROL_TOKEN}`, `Content-Length: ${body.length}`];
    await new Promise((resolve) => socket.write(`${head.join("\r\n")}\r\n\r\n${body}`, resolve));
    await server.json("/screen");
    return socket;
}

async function failure(reply) {
    const { status, headers } = await reply;
    const { actions } = await (await reply).json();
    return { status, actions, retry: headers.has("retry-after") };
}

test("a queued batch is dropped if its client closes, and not if it only stops sending", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    const xterm = await keeper(t)(startXterm(xvfb));
    for (const path of ["/input", "/input.png?react=0&stable=0"]) {
        const slow = act(server, [type("a"), { do: "wait", ms: 800 }]);
        await xterm.receives("a");
        (await send(server, path, [type("gone")])).destroy();
        const patient = (await send(server, path, [type("b")])).end();
        assert.match(await text(patient), /^HTTP\/1\.\d 200/);
        await slow;
        await xterm.receives("b");
    }
});

test("an error counts the actions that ran, and invites a retry only if none did", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    const log = await keeper(t)(startEventLog(xvfb));
    const post = (path, actions) => failure(server.fetch(path, controlling("POST", actions)));
    for (const path of ["/input", "/input.png", "/input.jpg"]) {
        assert.deepEqual(await post(path, [key("a"), { do: "jump" }]), { status: 400, actions: 0, retry: false });
        assert.deepEqual(await post(`${path}?title=None&timeout=1`, [key("a")]), { status: 404, actions: 0, retry: false });
    }
    const waiting = post("/input.png?react=60000&timeout=60000", [key("a"), key("b")]);
    await log.receives("down a", "up a", "down b", "up b");
    const running = post("/input", [key("c"), { do: "wait", ms: 30000 }, key("d")]);
    await log.receives("down c", "up c");
    const queued = text(await send(server, "/input", [key("e")]));
    await server.stop();
    assert.deepEqual(await waiting, { status: 503, actions: 2, retry: false });
    assert.deepEqual(await running, { status: 503, actions: 1, retry: false });
    assert.match(await queued, /^HTTP\/1\.\d 503.*Retry-After.*"actions": ?0/s);
});
