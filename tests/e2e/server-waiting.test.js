// after, stable, tolerance and timeout; the picture after actions; and carets.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
    CONTROL_FLAGS, assertSamePicture, colourAt, controlledDesktop, controlling, crop, decodePng, describeDifference,
    encodePng, paste, solidPicture, startXterm, stopAtEnd, until,
} from "../support/index.js";
import { WorkFolder } from "./command-support.js";
import {
    LONG, currentSeq, desktopFor, drawUntil, outcomeOf, pictureOf, postPng, rawGet, screenPicture, steppedDesktopFor,
    untilClients,
} from "./server-support.js";

describe("waiting", { concurrency: 3 }, () => {
    test("after waits for a change, on snapshots, /changes and /diff", async (t) => {
        const { painter, server } = await desktopFor(t);
        const wait = `after=${await currentSeq(server)}&${LONG}`;
        const changed = paste(screenPicture(1), solidPicture(5, 5, 0x123456), 70, 0);
        const snapshot = server.fetch(`/snapshot.png?${wait}`);
        const changes = server.json(`/changes?${wait}`);
        const diff = server.json(`/diff?${wait}`, { method: "POST", body: encodePng(screenPicture(1)) });
        await untilClients(server, { waiting: 3 });
        await painter.fill({ x: 70, y: 0, width: 5, height: 5 }, 0x123456);

        assert.equal(outcomeOf(await snapshot), "met");
        assertSamePicture(await pictureOf(await snapshot), changed);
        assert.deepEqual((await changes).rects, [{ x: 64, y: 0, width: 64, height: 64 }]);
        assert.equal((await diff).changed_pixels, 25);
        await untilClients(server, { waiting: 0 });
    });

    test("a change that came before the request, or a foreign number, is met", async (t) => {
        const { painter, server } = await desktopFor(t);
        const seq = await currentSeq(server);
        await painter.put(screenPicture(2));
        for (const after of [seq, 0, 17, "18446744073709551615"])
            assert.equal(outcomeOf(await server.fetch(`/snapshot.png?after=${after}`)), "met");
        assert.equal(outcomeOf(await server.fetch("/snapshot.png")), null);
    });

    test("neither a clock beside the crop nor the pointer counts", async (t) => {
        const { painter, server } = await desktopFor(t);
        const view = "crop=0,0,40,40";
        const seq = await currentSeq(server, view);
        const tick = async (step) => {
            await painter.fill({ x: 41, y: 0, width: 5, height: 5 }, step);
            await painter.warpPointer(step % 30, 10);
        };
        const ask = (wait) => server.fetch(`/snapshot.png?${view}&cursor=1&${wait}`);
        assert.equal(outcomeOf(await drawUntil(ask(`after=${seq}&timeout=400`), tick)), "timeout");
        assert.equal(outcomeOf(await drawUntil(ask("stable=300"), tick)), "met");
    });

    test("stable waits for the last of a series of changes", async (t) => {
        const { painter, server, tick, stepUntil } = await steppedDesktopFor(t);
        const reply = server.fetch(`/snapshot.png?after=${await currentSeq(server)}&stable=500&${LONG}`);
        const scenes = [2, 3, 4, 5].map(screenPicture);
        await untilClients(server, { waiting: 1 });
        for (const picture of scenes) await painter.put(picture).then(() => tick(400));
        assert.equal(outcomeOf(await stepUntil(reply)), "met");
        assertSamePicture(await pictureOf(await reply), scenes.at(-1));
    });

    test("tolerance passes a flicker, but not a slow progress bar", async (t) => {
        const { painter, server, stepUntil } = await steppedDesktopFor(t);
        const blink = (step) =>
            painter.fill({ x: 9, y: 9, width: 10, height: 1 }, step % 2 ? 0xffffff : 0);
        const creep = (step) => painter.fill({ x: step, y: 50, width: 1, height: 4 }, 0x00ff01);
        const outcome = async (query, draw) =>
            outcomeOf(await stepUntil(server.fetch(`/snapshot.png?${query}`), draw));
        assert.equal(await outcome("stable=300&tolerance=10", blink), "met");
        const tight = "stable=1000&timeout=1300";
        assert.equal(await outcome(`${tight}&tolerance=9`, blink), "timeout");
        assert.equal(await outcome(`${tight}&tolerance=10`, creep), "timeout");
    });

    test("tolerance holds for after, whether a lamp blinks before or during the wait", async (t) => {
        const { painter, server } = await desktopFor(t);
        const blink = (step) =>
            painter.fill({ x: 9, y: 9, width: 8, height: 5 }, step % 2 ? 0xffffff : 0);
        const wait = `/snapshot.png?after=${await currentSeq(server)}&stable=100&tolerance=200`;
        await blink(1);
        await currentSeq(server); // another client looks meanwhile
        const failing = server.refusal(`${wait}&timeout=500&on_timeout=fail`, 504);
        assert.match(await drawUntil(failing, blink), /did not change/);
        await painter.fill({ x: 100, y: 9, width: 20, height: 20 }, 0x123456);
        assert.equal(outcomeOf(await drawUntil(server.fetch(`${wait}&${LONG}`), blink)), "met");
    });

    test("a timeout gives the present picture, past the cap on captures, or 504", async (t) => {
        const { painter, server, clock } = await steppedDesktopFor(t, ["--fps", 0.01]);
        const dot = { x: 0, y: 0, width: 1, height: 1 };
        await painter.fill(dot, 0);
        const wait = server.fetch("/snapshot.png?stable=60000&timeout=100");
        await until(async () => (await server.json("/stats")).views === 1);
        await painter.fill(dot, 10);
        clock.run();
        const reply = await wait;
        assert.deepEqual([reply.status, outcomeOf(reply)], [200, "timeout"]);
        assert.equal(colourAt(await pictureOf(reply), 0, 0), 10);

        const path = `/changes?after=${await currentSeq(server)}&timeout=0`;
        assert.equal((await server.json(path)).changed, false);
        assert.match(await server.refusal(`${path}&on_timeout=fail`, 504), /did not change/);
    });

    test("one change answers many waiters, and those that left give up their places", async (t) => {
        const { painter, server } = await desktopFor(t);
        const area = { x: 0, y: 0, width: 8, height: 8 };
        const path = `/snapshot.png?crop=0,0,8,8&after=${await currentSeq(server)}&${LONG}`;
        const patient = Array.from({ length: 50 }, () => server.bytes(path));
        const leavers = Array.from({ length: 50 }, () => rawGet(server, path));
        await untilClients(server, { waiting: 100 });
        leavers.forEach((client) => client.drop());
        await untilClients(server, { waiting: 50 });
        await painter.put(screenPicture(2));
        const expected = crop(screenPicture(2), area);
        for (const png of await Promise.all(patient)) assertSamePicture(decodePng(png), expected);
    });
});

const CORNER = { x: 0, y: 0, width: 10, height: 10 };
const move = controlling("POST", [{ do: "move", x: 100, y: 100 }]);

test("it waits for a late answer, and then for rest", async (t) => {
    const { painter, server, tick, stepUntil } = await steppedDesktopFor(t, CONTROL_FLAGS);
    const reply = server.fetch(`/input.png?react=60000&stable=500&${LONG}`, move);
    await until(() => tick(20).then(async () => (await server.json("/screen")).pointer.x === 100), { intervalMs: 20 });
    for (const colour of [0xff0000, 0x00ff00, 0x0000ff]) await painter.fill(CORNER, colour).then(() => tick(400));
    assert.equal(outcomeOf(await stepUntil(reply)), "met");
    assertSamePicture(await pictureOf(await reply), await server.snapshot());
});

test("typing gives the picture with its echo", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    await stopAtEnd(t, startXterm(xvfb, [], { echo: true }));
    const before = await server.snapshot("stable=300");
    const reply = await server.fetch(`/input.png?react=60000&${LONG}`, controlling("POST", [{ do: "type", text: "hello" }]));
    assert.equal(outcomeOf(reply), "met");
    assert.ok(describeDifference(await pictureOf(reply), before));
});

test("with no answer it says so after `react`, however long the timeout", async (t) => {
    const { server } = await controlledDesktop(t);
    const reply = await server.fetch(`/input.jpg?react=50&on_timeout=fail&${LONG}&width=200`, move);
    assert.equal(outcomeOf(reply), "unchanged");
    assert.equal(reply.headers.get("content-type"), "image/jpeg");
    assert.equal(reply.headers.get("x-source-rect"), "0,0,320,200");
});

test("what is ignored or tolerated is no answer, and what never rests times out", async (t) => {
    const { painter, server, stepUntil } = await steppedDesktopFor(t, CONTROL_FLAGS);
    const outcome = async (query) =>
        outcomeOf(await stepUntil(server.fetch(`/input.png?${query}`, move), (step) => painter.fill(CORNER, step + 1), 20));
    assert.equal(await outcome("ignore=0,0,10,10"), "unchanged");
    assert.equal(await outcome("tolerance=100"), "unchanged");
    assert.equal(await outcome("react=60000&stable=60000&timeout=500"), "timeout");
});

const BAR = { x: 100, y: 56, width: 1, height: 17 };
const page = () => solidPicture(320, 200, 0xffffff);
const withBar = () => paste(page(), solidPicture(BAR.width, BAR.height, 0), BAR.x, BAR.y);

/** A white page with a bar. `blink` turns that off or on, and `blinkUntil` does so every 300 ms of the server's clock. */
async function pageFor(t) {
    const desktop = await steppedDesktopFor(t);
    await desktop.painter.put(withBar());
    let colour = 0;
    const blink = () => desktop.painter.fill(BAR, (colour ^= 0xffffff));
    const blinkUntil = (reply) => desktop.stepUntil(reply, blink, 300);
    const leaveOn = () => colour && blink();
    return { ...desktop, blink, blinkUntil, leaveOn };
}

// tests/unit/test_engine_changes.c has the fine points.
describe("carets", { concurrency: 3 }, () => {
    test("a terminal's block is neither an answer nor unrest, and a full stop is one", async (t) => {
        const { xvfb, server } = await controlledDesktop(t);
        await stopAtEnd(t, startXterm(xvfb, ["-bc", "-bcn", 700, "-bcf", 700], { echo: true }));
        const outcome = async (query, action) =>
            outcomeOf(await server.fetch(`/input.png?${query}&${LONG}`, controlling("POST", [action])));
        await outcome("stable=1000", { do: "move", x: 300, y: 150 });
        assert.equal(await outcome("react=60000&stable=1000", { do: "type", text: "." }), "met");
        assert.equal(await outcome("react=1000&width=200", { do: "key", keys: "shift" }), "unchanged");
        assert.equal(await outcome("react=60000", { do: "type", text: "." }), "met");
    });

    test("after and stable pass over a bar, while /changes and /diff see it", async (t) => {
        const { server, blinkUntil } = await pageFor(t);
        const seq = await currentSeq(server);
        const changes = await blinkUntil(server.fetch(`/changes?after=${seq}&${LONG}`));
        assert.deepEqual([outcomeOf(changes), (await changes.json()).changed], ["met", true]);
        const queries = [`after=${seq}&timeout=1500`, `after=${seq}&timeout=1500&ignore=0,0,9,9`, `stable=1000&${LONG}`];
        const replies = await blinkUntil(Promise.all(queries.map((query) => server.fetch(`/snapshot.png?${query}`))));
        assert.deepEqual(replies.map(outcomeOf), ["timeout", "timeout", "met"]);
        const diff = server.fetch(`/diff?after=${await currentSeq(server)}&${LONG}`, postPng(page()));
        assert.equal(outcomeOf(await blinkUntil(diff)), "met");
    });

    test("so does shot --stable", async (t) => {
        const { xvfb, blink } = await pageFor(t);
        const shot = ["shot", "--display", xvfb.display, "--stable=1000", "--timeout=20000", "-o", "s.png"];
        await drawUntil(new WorkFolder().output(shot), () => blink().then(() => sleep(400)));
    });

    test("a baseline matches in either phase, also once the blinking has stopped", async (t) => {
        const { server, blinkUntil, leaveOn, stepUntil } = await pageFor(t);
        await currentSeq(server);
        const match = (picture) => server.json(`/diff?until=match&stable=1000&${LONG}`, postPng(picture));
        for (const reply of await blinkUntil(Promise.all([page(), withBar()].map(match)))) assert.equal(reply.match, true);
        await leaveOn();
        const { changed_pixels, caret, match: matched } = await stepUntil(match(page()));
        assert.deepEqual([changed_pixels, caret, matched], [17, BAR, true]);
        assert.equal((await server.json("/diff", postPng(page()))).match, false);

        const withComma = paste(page(), solidPicture(1, 1, 0), BAR.x - 1, BAR.y + 14);
        const refusal = server.refusal("/diff?until=match&timeout=1500", 504, postPng(withComma));
        assert.match(await stepUntil(refusal), /18 pixels differ/);
    });
});
