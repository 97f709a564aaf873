// Typing: under any layout, when programs are late, when others use the keyboard, and when the server dies.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
    CONTROL_FLAGS, act, atEnd, controlling, desktopWithLog, desktopWithXterm, foreignText, freezeKeyboard, heldOn, key,
    keymapOf, reserveDisplay, startTilecast, startXterm, startXvfb, stopAtEnd, type, until, useRealKey,
} from "../support/index.js";

const TEXT = "Grüße, 世界!";
const NOTHING_HELD = { keys: [], state: 0 };

const serve = (xvfb) => startTilecast(["--display", xvfb.display, "--engine=cpu", ...CONTROL_FLAGS]);
const keymapReturns = (xvfb, keymap) => until(async () => (await keymapOf(xvfb)) === keymap, { intervalMs: 200 });

describe("characters that the layout lacks", { concurrency: true }, () => {
    test("wait for a stopped program, and an error counts those that there was room for", async (t) => {
        const { xvfb, server, xterm } = await desktopWithXterm(t);
        const keymap = await keymapOf(xvfb);
        xterm.signal("SIGSTOP");
        await act(server, [type(TEXT)]);
        const text = foreignText(300, 300);
        const reply = await server.fetch("/input", controlling("POST", [type("a"), type(text)]));
        const { actions, characters } = await reply.json();
        assert.deepEqual([reply.status, actions], [504, 1]);
        assert.ok(characters > 0 && characters < 300);
        xterm.signal("SIGCONT");
        await xterm.receives(`${TEXT}a${text.slice(0, characters)}`);
        await keymapReturns(xvfb, keymap);
    });

    test("wait for the end of a grab", async (t) => {
        const { xvfb, server, xterm } = await desktopWithXterm(t);
        const keymap = await keymapOf(xvfb);
        const grabber = await stopAtEnd(t, freezeKeyboard(xvfb));
        await act(server, [type(TEXT), { do: "wait", ms: 3000 }]);
        await grabber.stop();
        await xterm.receives(TEXT);
        await keymapReturns(xvfb, keymap);
    });

    test("outlast a server that stops before their program has run", async (t) => {
        const { xvfb, server, xterm } = await desktopWithXterm(t);
        const keymap = await keymapOf(xvfb);
        xterm.signal("SIGSTOP");
        await act(server, [type(TEXT)]);
        await server.stop();
        await stopAtEnd(t, serve(xvfb));
        xterm.signal("SIGCONT");
        await xterm.receives(TEXT);
        await keymapReturns(xvfb, keymap);
    });

    test("outlast another server that had put them on keys", async (t) => {
        const { xvfb, server, xterm } = await desktopWithXterm(t);
        const other = await stopAtEnd(t, serve(xvfb));
        // It restores nothing while it holds a key.
        await act(other, [type(TEXT), { do: "down", key: "shift" }], "lease=60000");
        await xterm.receives(TEXT);
        const late = await stopAtEnd(t, startXterm(xvfb));
        late.signal("SIGSTOP");
        await act(server, [type(TEXT)]);
        await other.stop();
        late.signal("SIGCONT");
        await late.receives(TEXT);
    });

    test("arrive though the keymap has no empty key", async (t) => {
        const { xvfb, server, xterm } = await desktopWithXterm(t);
        const empty = [...(await xvfb.client("xmodmap", "-pke")).matchAll(/(\d+) =$/gm)];
        await xvfb.client("xmodmap", ...empty.flatMap(([, code]) => ["-e", `keycode ${code} = U${1200 + Number(code)}`]));
        const text = foreignText(200, 200);
        await act(server, [type(text)]);
        await xterm.receives(text);
    });
});

test("a Latin letter has its usual key under a layout without it", async (t) => {
    const { xvfb, server, log } = await desktopWithLog(t);
    for (const layout of ["ru", "gr", "ru,gr"]) {
        await xvfb.client("setxkbmap", layout);
        await act(server, [key("ctrl+a"), key("m")]);
        await log.receives("down Control_L", "down a", "up a", "up Control_L", "down m", "up m");
        assert.deepEqual(log.pressed("keycode").slice(-3), [37, 38, 58]);
    }
});

test("keys that another program holds do not change the text, and its modifiers stay down", async (t) => {
    const { xvfb, server, xterm } = await desktopWithXterm(t);
    await xvfb.client("xset", "r", "off");
    await xvfb.client("xdotool", "keydown", "b");
    await xterm.receives("b");
    await xvfb.client("xdotool", "keydown", "shift", "keydown", "ctrl");
    await act(server, [type("abC1é"), key("x")]);
    await xterm.receives("abC1éx");
    assert.deepEqual((await heldOn(xvfb)).keys, [37, 50]);
});

test("nor do keys that a real keyboard holds", async (t) => {
    const { xvfb, server, xterm } = await desktopWithXterm(t);
    await xvfb.client("xset", "r", "off");
    const [shift, b] = [50, 56];
    for (const [keycode, given] of [[shift, ""], [b, "b"]]) {
        await useRealKey(xvfb, keycode, true);
        assert.deepEqual((await heldOn(xvfb)).keys, [keycode]);
        await act(server, [type("abC")]);
        await useRealKey(xvfb, keycode, false);
        await xterm.receives(`${given}abC`);
    }
    assert.deepEqual(await heldOn(xvfb), NOTHING_HELD);
});

test("no key is down while the server is paused in the middle of a text", async (t) => {
    const { xvfb, server, xterm } = await desktopWithXterm(t);
    const text = "abcdefgh ".repeat(2000);
    let isDone = false;
    const done = act(server, [type(text)]).finally(() => (isDone = true));
    for (let pauses = 0; pauses < 6 && !isDone; pauses++) {
        await server.fetch("/healthz");
        server.signal("SIGSTOP");
        const held = await heldOn(xvfb);
        server.signal("SIGCONT");
        assert.deepEqual(held, NOTHING_HELD);
    }
    await done;
    await xterm.receives(text);
});

test("the next server undoes what a killed one has left, and not what a live one holds", async (t) => {
    const xvfb = await stopAtEnd(t, startXvfb());
    await stopAtEnd(t, startXterm(xvfb));
    const first = await serve(xvfb);
    atEnd(t, () => first.signal("SIGKILL"));
    await act(first, [key("shift")]);
    const keymap = await keymapOf(xvfb);
    const holds = [{ key: "ctrl" }, { button: "left" }, { key: "世" }].map((hold) => ({ do: "down", ...hold }));
    await act(first, [type(foreignText(100, 100)), ...holds], "lease=60000");
    const held = await heldOn(xvfb);
    assert.ok(held.keys.length >= 2);

    const second = await stopAtEnd(t, serve(xvfb));
    await act(second, [{ do: "up" }]);
    assert.deepEqual(await heldOn(xvfb), held);
    await second.stop();

    first.signal("SIGKILL");
    await first.finish();
    const third = await stopAtEnd(t, serve(xvfb));
    await until(async () => assert.deepEqual(await heldOn(xvfb), NOTHING_HELD));
    await keymapReturns(xvfb, keymap);
    await third.stop();
    assert.doesNotMatch(await xvfb.client("xprop", "-root"), /_TILECAST_INPUT/);
});

test("text comes out exactly, whatever the layout and Caps Lock, and the keymap is restored", async (t) => {
    const { xvfb, server, xterm } = await desktopWithXterm(t);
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
    const { server, xterm } = await desktopWithXterm(t);
    const text = foreignText(5000, 900);
    await act(server, [type(text)]);
    await xterm.receives(text);
});

test("a text that the display's end cuts short says how far it got", async (t) => {
    const { xvfb, server, log } = await desktopWithLog(t, { screen: { display: reserveDisplay() } });
    const reply = server.fetch("/input", controlling("POST", [type("a"), type("b".repeat(19000))]));
    await until(() => log.pressed("keycode").length > 100);
    await xvfb.stop();
    const { status, headers } = await reply;
    const { actions, characters } = await (await reply).json();
    assert.deepEqual([status, headers.has("retry-after"), actions], [503, false, 1]);
    assert.ok(characters > 0 && characters < 19000);
});
