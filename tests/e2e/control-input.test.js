// Batches of actions, as the programs on the display get them. Each runs once, and an error says how much ran.
import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
    CONTROL_FLAGS, CONTROL_TOKEN, act, blockInput, clickAt, controlledDesktop, controlling, desktopWithLog,
    desktopWithXterm, key, openStream, reserveDisplay, startEventLog, startOpenbox, startRelay, startTilecast,
    startXvfb, stopAtEnd, type, until,
} from "../support/index.js";
import { RawClient, ask, screenPicture, untilClients } from "./server-support.js";

/** Sends a batch on a socket of its own, and gives that once the server has queued the request. */
async function send(server, path, actions) {
    const body = JSON.stringify(actions);
    const head = [`POST ${path} HTTP/1.0`, `Authorization: Bearer ${CONTROL_TOKEN}`, `Content-Length: ${body.length}`];
    const { socket } = new RawClient(server, `${head.join("\r\n")}\r\n\r\n`);
    await new Promise((resolve) => socket.write(body, resolve));
    await ask(`${server.url}/screen`); // A later connection is read later.
    return socket;
}

test("each action arrives as its presses and releases", async (t) => {
    const { server, log } = await desktopWithLog(t);
    await act(server, [{ do: "click", x: 70, y: 80, button: "Right" }, { do: "click", count: 2 }]);
    await log.receives(...clickAt("70,80", 3), ...clickAt("70,80"), ...clickAt("70,80"));
    await act(server, [{ do: "drag", path: [[100, 90], [200, 150]], hold: "shift" }]);
    await log.receives("down Shift_L", "press 1 at 100,90", "release 1 at 200,150", "up Shift_L");
    await act(server, [{ do: "scroll", dy: 1, x: 90, y: 90 }, { do: "scroll", dx: -1 }]);
    await log.receives(...clickAt("90,90", 5), ...clickAt("90,90", 6));
    await act(server, [key("CTRL+s"), key("enter"), key("Esc")]);
    await log.receives("down Control_L", "down s", "up s", "up Control_L",
        "down Return", "up Return", "down Escape", "up Escape");
    await act(server, [{ ...key("Tab"), repeat: 2 }]);
    await log.receives("down Tab", "up Tab", "down Tab", "up Tab");
});

test("a button or a key that is held comes up first, and is then clicked or pressed", async (t) => {
    const { server, log } = await desktopWithLog(t);
    await act(server, [{ do: "down", button: "left", x: 70, y: 80 }, { do: "click" }, { do: "down", key: "a" }, key("a")]);
    await log.receives(...clickAt("70,80"), ...clickAt("70,80"), "down a", "up a", "down a", "up a");
});

test("moves and the clipboard cause no grab, and the seq of a key counts all that was drawn before it", async (t) => {
    const { painter, server } = await controlledDesktop(t, { args: ["--fps", "0.001"] });
    const seqOf = async (action) => (await server.json("/input", controlling("POST", [action]))).seq;
    const first = await seqOf(key("a"));
    await painter.fill({ x: 0, y: 0, width: 50, height: 50 }, 0xff0000);
    await server.json("/clipboard", controlling("PUT", "text"));
    await server.json("/screen");
    assert.equal(await seqOf({ do: "move", x: 10, y: 20 }), first);
    const second = await seqOf(key("a"));
    assert.ok(second > first);
    assert.equal((await server.json(`/changes?since=${second}`)).changed, false);
});

test("coordinates are those of the view", async (t) => {
    const { xvfb, painter, server } = await controlledDesktop(t);
    await xvfb.addMonitor("R", { x: 160, y: 0, width: 160, height: 200 });
    const window = await painter.createWindow({ x: 30, y: 40, width: 100, height: 50 }, { title: "Aim" });
    for (const [query, x, y] of [
        ["", 10, 20], ["width=160", 20, 40], ["scale=2", 5, 10], ["crop=100,50,80,80", 110, 70],
        ["monitor=R", 170, 20], [`window=${window}`, 40, 60], ["title=Aim&crop=5,5,40,40", 45, 65],
    ]) {
        await act(server, [{ do: "move", x: 10, y: 20 }], query);
        assert.deepEqual((await server.json("/screen")).pointer, { x, y }, query);
    }
});

test("a batch with a bad action is refused by its index, and none of it runs", async (t) => {
    const { server, log } = await desktopWithLog(t);
    for (const [action, reason] of [
        [{ do: "jump" }, /"do" is move/],
        [{ do: "move", x: 320, y: 0 }, /outside the view, which is 320x200/],
        [{ do: "click", x: 1 }, /x and y/],
        [{ do: "click", buton: "left" }, /no field "buton"/],
        [key("ctrl+nokey"), /nokey/],
        [{ ...key("a"), repeat: 101 }, /1 to 100/],
        [type("x".repeat(20001)), /limit of 20000 characters/],
        [{ do: "wait", ms: 30001 }, /limit of 30000 ms of waits/],
    ]) {
        const error = await server.refusal("/input", 400, controlling("POST", [key("a"), action]));
        assert.match(error, /^action 1: /);
        assert.match(error, reason);
    }
    const many = Array(1001).fill(key("a"));
    assert.match(await server.refusal("/input", 400, controlling("POST", many)), /1000 actions/);
    await server.refusal("/input", 413, controlling("POST", " ".repeat(2 ** 20 + 1)));
    assert.doesNotMatch(await server.refusal("/input", 400, controlling("POST", "[hunter2")), /hunter/);
    await act(server, '\ufeff[{"do": "KEY", "keys": "b", "hold": null}]\r\n');
    await log.receives("down b", "up b");
});

test("batches never interleave, and one that waits holds up no stream or snapshot", async (t) => {
    const desktop = await desktopWithXterm(t);
    const { painter, server, xterm } = desktop;
    const stream = await stopAtEnd(t, openStream(server, "cursor=0"));
    const release = await blockInput(desktop);
    for (const batch of [[type("a"), { do: "wait", ms: 200 }, type("b")], [type("c")]]) (await send(server, "/input", batch)).end();
    await painter.put(screenPicture(2), 0, 0, await painter.createWindow({ x: 0, y: 0, width: 20, height: 20 }));
    await stream.shows(await server.snapshot());
    await xterm.receives(`${await release()}abc`);
});

test("what is held comes up at the end of its lease, and when the server stops", async (t) => {
    const { server, log } = await desktopWithLog(t);
    const hold = [{ do: "down", key: "shift" }, { do: "down", button: "left", x: 80, y: 80 }];
    const events = ["down Shift_L", "press 1 at 80,80", "release 1 at 80,80", "up Shift_L"];
    await act(server, hold, "lease=100");
    await log.receives(...events);
    await act(server, [...hold, { do: "up" }], "lease=60000");
    await log.receives(...events);
    await act(server, hold, "lease=60000");
    await log.receives(...events.slice(0, 2));
    const cutShort = server.fetch("/input", controlling("POST", [key("F2"), { do: "wait", ms: 30000 }]));
    await log.receives("down F2", "up F2");
    await server.stop();
    await log.receives(...events.slice(2));
    assert.equal((await cutShort).status, 503);
});

test("a batch leaves a mark, without what was typed", async (t) => {
    const { server } = await controlledDesktop(t);
    const stream = await stopAtEnd(t, openStream(server));
    await act(server, [key("F1")], "mark=0");
    await act(server, [{ do: "click", x: 5, y: 6 }, type("hunter2"), key("h"), key("ctrl+s")]);
    const [mark] = await until(() => stream.eventsOf("mark").length > 0 && stream.eventsOf("mark"));
    assert.equal(mark.text, "click 5,6; type; key *; key Control_L+s");
});

test("input fails while the display is gone", async (t) => {
    const { xvfb, server } = await controlledDesktop(t, { screen: { display: reserveDisplay() } });
    await act(server, [key("a")]);
    await xvfb.stop();
    await server.refusal("/input", 503, controlling("POST", [key("a")]));
    await server.refusal("/clipboard", 503, controlling("GET"));
});

test("no two presses of a button or a key have one timestamp", async (t) => {
    const { server, log } = await desktopWithLog(t);
    const [down, up] = [{ do: "down", button: "left" }, { do: "up" }];
    await act(server, [{ do: "click", x: 70, y: 80, count: 3 }, down, up, down, up, { do: "type", text: "ooo" }]);
    await log.receives(...Array(5).fill(clickAt("70,80")).flat(), ...Array(3).fill(["down o", "up o"]).flat());
    assert.equal(new Set(log.pressed("time")).size, 8);
});

test("a double click whose second press the display takes too late is an error", async (t) => {
    const xvfb = await stopAtEnd(t, startXvfb());
    const fakedPress = Buffer.from([2, 9, 0, 4, 1]);
    let presses = 0;
    function stallAtSecondPress(requests) {
        if (!requests.includes(fakedPress) || ++presses !== 2) return;
        xvfb.signal("SIGSTOP");
        setTimeout(() => xvfb.signal("SIGCONT"), 600);
    }
    const { display } = await stopAtEnd(t, startRelay(xvfb, { alter: stallAtSecondPress }));
    const server = await stopAtEnd(t, startTilecast(["--engine=cpu", "--display", display, ...CONTROL_FLAGS]));
    const doubleClick = controlling("POST", [{ do: "click", x: 70, y: 80, count: 2 }]);
    assert.match(await server.refusal("/input", 504, doubleClick), /too slow for clicks that count as one/);
});

test("while a window manager holds a click, its place and its keys stay as they are", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    const openbox = await stopAtEnd(t, startOpenbox(xvfb));
    const log = await stopAtEnd(t, startEventLog(xvfb));
    await act(server, [{ do: "click", x: 80, y: 90 }]);
    await log.receives(...clickAt("80,90"));
    openbox.signal("SIGSTOP");
    const done = act(server, [{ do: "click", x: 100, y: 110, hold: "ctrl" }, { do: "click", x: 150, y: 120 }]);
    await log.receives("down Control_L");
    // The pause is the fault under test: a manager that is later than any fixed wait.
    await sleep(1200);
    openbox.signal("SIGCONT");
    await done;
    await log.receives(...clickAt("100,110"), "up Control_L", ...clickAt("150,120"));
});

test("buttons and the wheel keep their meanings under any map of the pointer", async (t) => {
    const { xvfb, server, log } = await desktopWithLog(t);
    await act(server, [{ do: "move", x: 70, y: 80 }]);
    await xvfb.client("xmodmap", "-e", "pointer = 3 0 1 5 4 7 6 8 9 10");
    await act(server, [{ do: "click" }, { do: "click", button: "right" }, { do: "scroll", dy: 1, dx: 1 }]);
    await log.receives(...[1, 3, 5, 7].flatMap((button) => clickAt("70,80", button)));
    const middle = controlling("POST", [{ do: "click", button: "middle" }]);
    assert.match(await server.refusal("/input", 501, middle), /no button 2/);
});

async function failure(reply) {
    const { status, headers } = await reply;
    const { actions } = await (await reply).json();
    return { status, actions, retry: headers.has("retry-after") };
}

test("a queued batch is dropped if its client closes, and not if it only stops sending", async (t) => {
    const desktop = await desktopWithXterm(t);
    const { server, xterm } = desktop;
    for (const path of ["/input", "/input.png?react=0&stable=0"]) {
        const release = await blockInput(desktop);
        (await send(server, path, [type("gone")])).destroy();
        const reply = text((await send(server, path, [type("b")])).end());
        await xterm.receives(`${await release()}b`);
        assert.match(await reply, /^HTTP\/1\.\d 200/);
        await untilClients(server, { waiting: 0 });
    }
});

test("an error counts the actions that ran, and invites a retry only if none did", async (t) => {
    const { server, log } = await desktopWithLog(t);
    const post = (path, actions) => failure(server.fetch(path, controlling("POST", actions)));
    for (const path of ["/input", "/input.png", "/input.jpg"]) {
        assert.deepEqual(await post(path, [key("a"), { do: "jump" }]), { status: 400, actions: 0, retry: false });
        const query = path === "/input" ? "title=None" : "title=None&timeout=1";
        assert.deepEqual(await post(`${path}?${query}`, [key("a")]), { status: 404, actions: 0, retry: false });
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
