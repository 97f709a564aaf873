// The mouse and the keyboard, as the programs on the display get them.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    act,
    clickAt,
    controlledDesktop,
    controlling,
    foreignText,
    keeper,
    keymapOf,
    openStream,
    reserveDisplay,
    startEventLog,
    startXterm,
    until,
} from "../support/index.js";
import { scene } from "./server-support.js";

const type = (text) => ({ do: "type", text });
const key = (keys) => ({ do: "key", keys });

async function watched(t, options) {
    const desktop = await controlledDesktop(t, options);
    return { ...desktop, log: await keeper(t)(startEventLog(desktop.xvfb)) };
}

async function terminal(t) {
    const desktop = await controlledDesktop(t);
    return { ...desktop, xterm: await keeper(t)(startXterm(desktop.xvfb)) };
}

test("each action arrives as its presses and releases", async (t) => {
    const { server, log } = await watched(t);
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
    const { server, log } = await watched(t);
    await act(server, [{ do: "down", button: "left", x: 70, y: 80 }, { do: "click" }, { do: "down", key: "a" }, key("a")]);
    await log.receives(...clickAt("70,80"), ...clickAt("70,80"), "down a", "up a", "down a", "up a");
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
    const { server, log } = await watched(t);
    for (const [action, reason] of [
        [{ do: "jump" }, /"do" is move/],
        [{ do: "move", x: 320, y: 0 }, /outside the view, which is 320x200/],
        [{ do: "click", x: 1 }, /x and y/],
        [{ do: "click", buton: "left" }, /no field "buton"/],
        [key("ctrl+nokey"), /nokey/],
        [{ ...key("a"), repeat: 101 }, /1 to 100/],
        [type("x".repeat(20001)), /limit of 20000 characters/],
        [{ do: "wait", ms: 30001 }, /0 to 30000/],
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

test("text comes out exactly, whatever the layout and Caps Lock, and the keymap is restored", async (t) => {
    const { xvfb, server, xterm } = await terminal(t);
    const text = "Grüße, QWERTY azm 123 @#{}~^`'\" é€ Привет 世界 🙂\n\tend";
    for (const layout of ["us", "fr", "de", "ru"]) {
        await xvfb.client("setxkbmap", layout);
        const keymap = await keymapOf(xvfb);
        await act(server, [type(text), key("Caps_Lock"), type(text), key("Caps_Lock")]);
        await xterm.receives(text + text);
        if (layout === "ru") await server.stop();
        if (layout !== "fr") await until(async () => (await keymapOf(xvfb)) === keymap, { intervalMs: 200 });
    }
});

test("5,000 characters, of which 900 differ and none is in the layout, all arrive", async (t) => {
    const { server, xterm } = await terminal(t);
    const text = foreignText(5000, 900);
    await act(server, [type(text)]);
    await xterm.receives(text);
});

test("batches never interleave, and a wait holds up no stream or snapshot", async (t) => {
    const { painter, server, xterm } = await terminal(t);
    const stream = await keeper(t)(openStream(server, "cursor=0"));
    let done = false;
    const slow = act(server, [type("a"), { do: "wait", ms: 3000 }, type("b")]).then(() => (done = true));
    await xterm.receives("a");
    const next = act(server, [type("c")]);
    await painter.put(scene(2), 0, 0, await painter.createWindow({ x: 0, y: 0, width: 20, height: 20 }));
    await stream.shows(await server.snapshot());
    assert.equal(done, false);
    await Promise.all([slow, next]);
    await xterm.receives("bc");
});

test("what is held comes up at the end of its lease, and when the server stops", async (t) => {
    const { server, log } = await watched(t);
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
    const stream = await keeper(t)(openStream(server));
    await act(server, [key("F1")], "mark=0");
    await act(server, [{ do: "click", x: 5, y: 6 }, type("hunter2"), key("h"), key("ctrl+s")]);
    const [mark] = await until(() => stream.eventsOf("mark").length > 0 && stream.eventsOf("mark"));
    assert.equal(mark.text, "click 5,6; type; key *; key Control_L+s");
});

test("a text that the display's end cuts short says how far it got", async (t) => {
    const { xvfb, server } = await controlledDesktop(t, { screen: { display: reserveDisplay() } });
    const log = await keeper(t)(startEventLog(xvfb));
    const reply = server.fetch("/input", controlling("POST", [type("a"), type("b".repeat(19000))]));
    await until(() => log.pressed("keycode").length > 100);
    await xvfb.stop();
    const { status, headers } = await reply;
    const { actions, characters } = await (await reply).json();
    assert.deepEqual([status, headers.has("retry-after"), actions], [503, false, 1]);
    assert.ok(characters > 0 && characters < 19000);
});

test("input fails while the display is gone", async (t) => {
    const { xvfb, server } = await controlledDesktop(t, { screen: { display: reserveDisplay() } });
    await act(server, [key("a")]);
    await xvfb.stop();
    await server.refusal("/input", 503, controlling("POST", [key("a")]));
    await server.refusal("/clipboard", 503, controlling("GET"));
});
