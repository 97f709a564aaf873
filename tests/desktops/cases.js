// What is asked of each program, and what it must report. `run` takes a session (session.js).
//
//   layout  the X keyboard layout to run it under, if not "us"
//   only    the one program whose probe can run it
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { controlling, foreignText } from "../support/index.js";

const key = (keys) => ({ do: "key", keys });
const type = (text) => ({ do: "type", text });

/** One batch of clicks on the pad, each at a new place. */
function clicks(...options) {
    return async (session) => {
        const points = options.map(() => session.newPoint("pad"));
        await session.act(...options.map((option, i) => ({ do: "click", ...points[i], ...option })));
        const { pad } = session.probe.areas;
        const reports = options.flatMap(({ button = "left", count = 1, hold }, i) => {
            const [what, at] = [hold ? `${hold}+${button}` : button, `${points[i].x - pad.x},${points[i].y - pad.y}`];
            return Array.from({ length: count }, (_, done) => `click ${what} ${done + 1} at ${at}`);
        });
        await session.probe.receives(...reports);
    };
}

async function pushButtons(session) {
    const names = ["one", "two", "one", "two", "two", "one"];
    await session.act(...names.map((name) => session.click(name)));
    await session.probe.receives(...names.map((name) => `button ${name}`));
}

/** A program that asks X about the buttons in the frame after a press must not find them up already. */
async function pushButtonsInSlowFrames(session) {
    const toggle = () => session.probe.signal("SIGUSR1");
    toggle();
    await session.probe.receives("slow frames True");
    await pushButtons(session).finally(toggle);
    await session.probe.receives("slow frames False");
}

async function drag(session) {
    const path = ["source", "target"].map((name) => session.newPoint(name)).map(({ x, y }) => [x, y]);
    await session.act({ do: "drag", path });
    await session.probe.receives("drop parcel");
    // A drag holds the pointer until it is quite over.
    await session.act(session.click("one"));
    await session.probe.receives("button one");
}

const WAYS = { dy: ["up", "down"], dx: ["left", "right"] };

/** Programs differ in how far a notch goes, and may sum several. So three must go thrice as far as one. */
function scroll(axis, sign, hold) {
    return async (session) => {
        const { probe, limits } = session;
        const point = session.newPoint("pad");
        const turn = (notches) => session.act({ do: "scroll", ...point, [axis]: sign * notches, hold });
        const isMirrored = axis === "dx" && limits.includes("mirrors-sideways");
        const way = WAYS[axis][(sign < 0) === isMirrored ? 1 : 0];
        function distanceOf(report) {
            const start = `scroll ${hold ? `${hold}+` : ""}${way} `;
            assert.ok(report.startsWith(start), `it received "${report}", not "${start}..."`);
            return Number(report.slice(start.length));
        }
        await turn(1);
        const notch = distanceOf(await probe.next());
        await turn(3);
        let distance = 0;
        while (distance < 3 * notch) distance += distanceOf(await probe.next());
        assert.ok(distance === 3 * notch, `one notch went ${notch}, and three went ${distance}`);
    };
}

async function shortcuts(session) {
    await session.act(session.click("field"), key("ctrl+b"), key("shift+F8"), key("ctrl+b"));
    await session.probe.receives("shortcut ctrl+b", "shortcut shift+F8", "shortcut ctrl+b");
}

async function selectAll(session) {
    await session.act(session.click("field"), type("123"), key(session.keys.selectAll), type("45\n"));
    await session.probe.receives("enter 45");
}

/** Types each line as a batch of its own, with no wait for the program between them. */
function typing(...lines) {
    return async (session) => {
        const { desktop, limits, probe, server } = session;
        await session.act(session.click("field"));
        if (desktop.onlyLayout && /[^ -~]/.test(lines[0])) {
            assert.match(await server.refusal("/input", 501, controlling("POST", [type(lines[0])])), /no key/);
            await session.act(key("Return"));
            return probe.receives("enter ");
        }
        for (const line of lines) await session.act(type(`${line}\n`));
        const cut = (line) => String.fromCharCode(...Array.from(line, (character) => character.codePointAt(0)));
        await probe.receives(...lines.map((line) => `enter ${limits.includes("cuts-to-16-bits") ? cut(line) : line}`));
    };
}

/** More different characters than there are spare keys, so that keys must be used again. */
async function typeMany(session) {
    const text = foreignText(300, 300);
    if (!session.limits.includes("never-answers")) return typing(text)(session);
    await session.act(session.click("field"));
    const reply = await session.server.fetch("/input", controlling("POST", [type(text)]));
    assert.equal(reply.status, 504);
    const { characters = 0 } = await reply.json();
    await session.act(key("Return"));
    await session.probe.receives(`enter ${text.slice(0, characters)}`);
    // The spare keys would stay taken for a minute.
    await session.stop();
    await session.start();
}

function withCapsLock(run) {
    return async (session) => {
        await session.act(key("Caps_Lock"));
        await run(session).finally(() => session.act(key("Caps_Lock")));
    };
}

/** The program reads nothing for the case's first second. */
function paused(run) {
    return async (session) => {
        session.probe.signal("SIGSTOP");
        await Promise.all([run(session), sleep(1000).then(() => session.probe.signal("SIGCONT"))]);
    };
}

/** A program fetches the clipboard in its own time, so Enter waits until the text shows. */
async function paste(session) {
    const text = `Grüße, 世界 🙂 ${session.newNumber()}`;
    await session.server.json("/clipboard", controlling("PUT", text));
    await session.act(key(session.keys.paste));
    await session.probe.shows(text);
    await session.act(key("Return"));
    await session.probe.receives(`enter ${text}`);
}

async function pasteIntoEmpty(session) {
    await session.act(session.click("field"));
    await paste(session);
}

async function pasteOverSelection(session) {
    await session.act(session.click("field"), type("old"), key(session.keys.selectAll));
    await paste(session);
}

const ASCII = String.fromCharCode(...Array.from({ length: 95 }, (_, i) => 32 + i));
const MIXED = "Zyx @[~^`] Grüße, Привет";

export const CASES = [
    { name: "click", run: clicks({}, { button: "right" }, { button: "middle" }) },
    { name: "double-click", run: clicks({ count: 2 }) },
    { name: "triple-click", run: clicks({ count: 3 }) },
    { name: "ctrl-click", run: clicks({ hold: "ctrl" }, {}, { hold: "ctrl" }) },
    { name: "shift-click", run: clicks({ hold: "shift" }, { hold: "ctrl+shift" }) },
    { name: "buttons", run: pushButtons },
    { name: "drag", run: drag },
    { name: "scroll", run: scroll("dy", 1) },
    { name: "scroll-sideways", run: scroll("dx", 1) },
    { name: "ctrl-scroll", run: scroll("dy", -1, "ctrl") },
    { name: "shortcuts", run: shortcuts },
    { name: "select-all", run: selectAll },
    { name: "text-ascii", run: typing(ASCII, "bookkeeper  aAaA") },
    { name: "text-accents", run: typing("Müller", "Muñoz", "Orléans", "ÉØŁ Ærø żółć ß") },
    { name: "text-scripts", run: typing("Привет Ελλάδα שלום مرحبا", "世界 こんにちは 안녕 नमस्ते") },
    { name: "text-many", run: typeMany },
    { name: "text-emoji", run: typing("a🙂b𠮷c") },
    { name: "text-caps-lock", run: withCapsLock(typing("Mixed Case 123")) },
    { name: "text-paused", run: paused(typing("Grüße, 世界!", "Ærø, Привет")) },
    { name: "paste", run: pasteIntoEmpty },
    { name: "paste-over", run: pasteOverSelection },
    { name: "text-de", layout: "de", run: typing(MIXED) },
    { name: "text-ru", layout: "ru", run: typing(MIXED) },
    { name: "shortcuts-ru", layout: "ru", run: shortcuts },
    { name: "select-all-ru", layout: "ru", run: selectAll },
    { name: "text-fr-ru", layout: "fr,ru", run: typing(MIXED) },
    { name: "slow-frames", only: "gtk4", run: pushButtonsInSlowFrames },
];
