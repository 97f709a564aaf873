// The WebSocket that carries a person's input: who gets in, what arrives, and who holds control.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { joinControl, openSocket } from "../support/control-socket.js";
import {
    CONTROL_FLAGS, CONTROL_TOKEN, act, blockInput, clickAt, controlling, copyTo, desktopWithLog, desktopWithXterm, heldOn, key,
    output, scratchFolder, startTilecast, stopAtEnd, type, until,
} from "../support/index.js";
import { SDKS, mcpOverHttp } from "../support/mcp.js";
import { stillServerFor } from "./server-support.js";

const NEVER_IDLE = ["--control-idle=3600"];
const VIEWING = { headers: { Authorization: "Bearer sesame" } };
const press = (x, y) => ({ do: "down", button: "left", x, y });
const RELEASE = { do: "up", button: "left" };

const holderIs = (server, expected, options) =>
    until(async () => assert.deepEqual((await server.json("/stats", options)).holder, expected));

async function refusalOf(t, server, message) {
    const stranger = await openSocket(t, server);
    stranger.socket.send(typeof message === "string" ? message : JSON.stringify(message));
    await stranger.closed;
    assert.deepEqual(stranger.inbox.map((it) => it.type), ["refusal"]);
    return stranger.inbox[0];
}

test("only the control token, in the first message and from an allowed page, opens a session", async (t) => {
    const server = await stillServerFor(t, [...CONTROL_FLAGS, "--token=sesame", "--allow-origin=https://friend.example"]);
    const hello = (members) => ({ type: "hello", ...members });
    for (const [message, state] of [
        [hello({}), "locked"],
        [hello({ token: `${CONTROL_TOKEN}x` }), "locked"],
        [hello({ token: "sesame" }), "forbidden"],
        [hello({ ticket: "0".repeat(32) }), "locked"],
        [hello({ token: 7, ticket: null }), "locked"],
        [[0, key("a")], "locked"],
        [`{"type": "hello", "token": "${CONTROL_TOKEN}"`, "invalid"],
        [hello({ token: CONTROL_TOKEN, name: "x".repeat(30_000) }), "invalid"],
    ]) {
        const refusal = await refusalOf(t, server, message);
        assert.equal(refusal.state, state);
        assert.ok(!refusal.error.includes(CONTROL_TOKEN));
    }
    const inUrl = `${server.url.replace("http", "ws")}/control?token=${CONTROL_TOKEN}`;
    assert.equal((await refusalOf(t, inUrl, hello({}))).state, "locked");

    await assert.rejects(openSocket(t, server, { origin: "https://foe.example" }), /403/);
    for (const origin of ["https://friend.example", server.url]) {
        assert.equal((await joinControl(t, server, { token: CONTROL_TOKEN }, { origin })).view_token, "sesame");
    }
    assert.match(await server.refusal("/control", 400), /a proxy must pass on the Upgrade/);
    await assert.rejects(openSocket(t, await stillServerFor(t)), /403/);
    await assert.rejects(openSocket(t, await stillServerFor(t, CONTROL_FLAGS), { headers: { Host: "foe.example" } }), /403/);
});

test("sockets that say nothing make room for one that has the token, and are told why", async (t) => {
    const server = await stillServerFor(t, CONTROL_FLAGS);
    const early = await joinControl(t, server);
    const oldest = await openSocket(t, server);
    await Promise.all(Array.from({ length: 256 }, () => openSocket(t, server)));
    await oldest.closed;
    assert.deepEqual(oldest.inbox, [
        { type: "refusal", state: "busy", error: "256 control sockets are open, and this one has sent no token" },
    ]);
    await joinControl(t, server);
    assert.equal((await early.call("nonsense")).state, "unknown");
});

test("it works over TLS and a Unix socket, and says when the server stops", async (t) => {
    const [cert, secret, path] = ["cert", "key", "socket"].map((name) => join(scratchFolder(), name));
    const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
    await output("openssl", ["req", "-x509", "-newkey", "ed25519", "-nodes", ...subject, "-keyout", secret, "-out", cert]);
    const { xvfb, xterm } = await desktopWithXterm(t);
    for (const [flags, address] of [[["--tls-cert", cert, "--tls-key", secret]], [[`--listen=unix:${path}`], `ws+unix:${path}:/control`]]) {
        const server = await stopAtEnd(t, startTilecast(["--display", xvfb.display, "--engine=cpu", ...CONTROL_FLAGS, ...flags]));
        const person = await joinControl(t, address ?? server, undefined, { ca: readFileSync(cert) });
        const large = "é".repeat(300_000);
        assert.equal((await person.call("write_clipboard", {}, large)).error, undefined);
        assert.equal(String((await person.call("read_clipboard")).data), large);
        person.does(type("Grüße"));
        await xterm.receives("Grüße");
        await server.stop();
        await person.closed;
        assert.equal((await person.hears("refusal")).state, "stopping");
    }
});

test("events keep their order and their view, and slow clicks that come in a bunch stay apart", async (t) => {
    const { xvfb, server, log } = await desktopWithLog(t);
    await xvfb.client("xset", "r", "off");
    const person = await joinControl(t, server);
    person.say({ type: "view", parameters: { crop: "100,50,200,100" } });
    const bunch = [[0, { do: "move", x: 900, y: 900 }], [0, press(10, 10)], [50, RELEASE], [650, press(10, 10)], [50, RELEASE]];
    for (const event of bunch) person.say(event);
    // This one comes in fragments, with a ping between them.
    person.socket.send('[0, {"do": "key", ', { fin: false });
    person.socket.ping();
    person.socket.send('"keys": "a"}]');
    await log.receives(...clickAt("110,60"), ...clickAt("110,60"), "down a", "up a");
    const [first, second] = log.pressed("time");
    assert.ok(second - first > 500, `a program would count ${second - first} ms as a double click`);
    await person.hears("ack", ({ count }) => count === 8);

    // A key that could repeat comes up by itself, unless its client keeps holding it.
    person.does({ do: "down", key: "b" });
    await log.receives("down b", "up b");
    assert.deepEqual(person.inbox.filter((message) => message.type === "error"), []);
});

test("after an error, input is dropped until the client has seen it", async (t) => {
    const { server, log } = await desktopWithLog(t);
    const person = await joinControl(t, server);
    for (const [action, error] of [
        [press(900, 900), /outside the view/],
        [{ do: "launch", command: ["true"] }, /an event is a move/],
        [{ do: "click", on: { name: "OK" } }, /with no target/],
        [key("nonsense"), /nonsense/],
    ]) {
        person.does({ do: "down", key: "shift" }, action, key("a"));
        assert.match((await person.hears("error")).error, error);
        person.does(key("b"));
        await log.receives("down Shift_L", "up Shift_L");
        person.start();
    }
    const pasting = person.call("write_clipboard", {}, Buffer.from([0xff]));
    person.does(key("ctrl+v"));
    assert.equal((await pasting).state, "invalid");
    await person.hears("error");
    person.start();
    person.does(key("c"));
    await log.receives("down c", "up c");
});

test("a link that drops or stalls leaves nothing held, and loses only drags and old clicks, with a word", async (t) => {
    const { server, log } = await desktopWithLog(t);
    const late = await joinControl(t, server);
    const silent = await joinControl(t, server);
    async function stallInClick() {
        silent.does({ do: "down", key: "ctrl" }, press(10, 10));
        await log.receives("down Control_L", "press 1 at 10,10", "release 1 at 10,10", "up Control_L");
    }
    await stallInClick();
    // These were sent at once, and the link has kept them.
    for (const action of [RELEASE, key("v"), { do: "up", key: "ctrl" }, key("a")]) silent.say([0, action]);
    await log.receives("down Control_L", "down v", "up v", "up Control_L", "down a", "up a");
    silent.start();
    await stallInClick();
    silent.does({ do: "move", x: 20, y: 20 }, key("b"));
    assert.match((await silent.hears("error")).error, /the button that you held was released/);
    silent.say({ type: "release" });
    await holderIs(server, null);

    for (const action of [press(10, 10), key("c")]) late.say([0, action]);
    assert.match((await late.hears("error")).error, /the connection delayed it by \d+ s/);
    late.start();
    late.does({ do: "down", key: "alt" });
    late.socket.close();
    await log.receives("down Alt_L", "up Alt_L");
});

test("a key does not stay down while the clipboard's owner is slow", async (t) => {
    const { xvfb, server, log } = await desktopWithLog(t);
    await xvfb.client("xset", "r", "off");
    const person = await joinControl(t, server);
    // On a busy machine the server may give up on the owner before the release shows here.
    await until(async () => {
        const text = `copied at ${performance.now()}`;
        const owner = await copyTo(t, xvfb, text);
        owner.signal("SIGSTOP");
        person.does({ do: "down", key: "c" });
        const reading = person.call("read_clipboard");
        await log.receives("down c", "up c");
        owner.signal("SIGCONT");
        assert.equal(String((await reading).data), text);
    });
});

test("one person holds control, whom viewers see, and programs are told that they are paused", async (t) => {
    const { xvfb, server, log } = await desktopWithLog(t, { args: [...NEVER_IDLE, "--token=sesame"] });
    const ada = await joinControl(t, server, { token: CONTROL_TOKEN, name: ` Ada\n${"é".repeat(40)}` });
    const other = await joinControl(t, server);
    await act(server, [{ do: "down", key: "shift" }], "lease=60000");
    const waiting = server.fetch("/input", controlling("POST", [key("a"), { do: "wait", for: { title: "never" }, ms: 60000 }]));
    await log.receives("down Shift_L", "down A", "up A");

    ada.does(press(10, 10));
    const letGo = ada.keepsHolding();
    const interrupted = await waiting;
    assert.deepEqual([interrupted.status, interrupted.headers.get("retry-after"), (await interrupted.json()).actions], [503, null, 1]);
    await log.receives("up Shift_L", "press 1 at 10,10");
    const holder = { id: ada.id, name: `Ada ${"é".repeat(29)}` };
    await holderIs(server, holder, VIEWING);
    assert.deepEqual((await other.hears("holder", (message) => message.holder)).holder, holder);

    other.does({ do: "move", x: 99, y: 99 }, key("b"));
    assert.equal((await other.hears("error")).state, "paused");
    assert.equal((await other.call("resize", { width: 100, height: 100 })).state, "paused");
    for (const [path, options] of [
        ["/input", controlling("POST", [{ do: "up" }])],
        ["/input.png", controlling("POST", [key("c")])],
        ["/clipboard", controlling("PUT", "text")],
    ]) {
        const reply = await server.fetch(path, options);
        const { state, actions = 0 } = await reply.json();
        assert.deepEqual([reply.status, reply.headers.get("retry-after"), state, actions], [503, "1", "paused", 0]);
    }
    const mcp = await mcpOverHttp(t, SDKS.handshake, `${server.url}/mcp`, CONTROL_TOKEN);
    assert.match(await mcp.refusal("type", { text: "d" }), /paused while a person is in control.*nothing was performed/);
    await mcp.use("screenshot");
    await server.bytes("/clipboard", controlling("GET"));

    letGo();
    ada.say({ type: "release" });
    await holderIs(server, null, VIEWING);
    await act(server, [key("e")]);
    await log.receives("release 1 at 10,10", "down e", "up e");
    assert.deepEqual((await heldOn(xvfb)).keys, []);
});

test("the hold lapses when its holder is idle", async (t) => {
    const server = await stillServerFor(t, [...CONTROL_FLAGS, "--control-idle=1"]);
    const [first, second] = [await joinControl(t, server), await joinControl(t, server)];
    await second.hears("holder", ({ holder }) => holder === null);
    first.say({ type: "take" });
    await second.hears("holder", ({ holder }) => holder?.name === "Guest 1");
    await second.hears("holder", ({ holder }) => holder === null);
    second.say({ type: "take" });
    await first.hears("holder", ({ holder }) => holder?.id === second.id);
});

test("input that waits too long behind a program's batch is dropped, and its person is told", async (t) => {
    const desktop = await desktopWithXterm(t);
    const release = await blockInput(desktop);
    const person = await joinControl(t, desktop.server);
    person.does(type("old"));
    assert.equal((await person.hears("error")).state, "busy");

    // What comes later is given its own time to wait.
    person.start();
    person.does(null);
    await person.hears("ack", ({ count }) => count === 4);
    person.say({ type: "take" });
    await person.hears("ack", ({ count }) => count === 5);
    assert.ok(person.inbox.every((message) => message.type !== "error"));

    const text = await release();
    person.start();
    person.does(type("new"));
    await desktop.xterm.receives(`${text}new`);
});

test("a ticket continues a session, until its successor is known to have arrived", async (t) => {
    const server = await stillServerFor(t, [...CONTROL_FLAGS, ...NEVER_IDLE]);
    const first = await joinControl(t, server, { token: CONTROL_TOKEN, name: "Ada" });
    first.say({ type: "take" });
    await holderIs(server, { id: first.id, name: "Ada" });

    const interrupted = await openSocket(t, server);
    interrupted.say({ type: "hello", ticket: first.ticket });
    const { ticket: unseen } = await interrupted.hears("welcome");
    assert.equal((await first.hears("refusal")).state, "expired");
    const second = await joinControl(t, server, { ticket: first.ticket });
    assert.deepEqual([second.id, second.name], [first.id, "Ada"]);
    await second.hears("ack");
    for (const ticket of [first.ticket, unseen]) assert.equal((await refusalOf(t, server, { type: "hello", ticket })).state, "locked");
    assert.equal((await server.fetch("/input", { method: "POST", body: "[]", headers: { Authorization: `Bearer ${second.ticket}` } })).status, 401);
});
