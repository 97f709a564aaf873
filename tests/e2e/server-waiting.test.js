// after, stable, tolerance and timeout.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
    assertSamePicture,
    colourAt,
    crop,
    decodePng,
    encodePng,
    paste,
    solidPicture,
} from "../support/index.js";
import { currentSeq, desktopFor, getByWire, scene, untilClients } from "./server-support.js";
import { LONG, drawUntil, outcomeOf, pictureOf } from "./waiting-support.js";

describe("waiting", { concurrency: 3 }, () => {
    test("after waits for a change, on snapshots, /changes and /diff", async (t) => {
        const { painter, server } = await desktopFor(t);
        const wait = `after=${await currentSeq(server)}&${LONG}`;
        const changed = paste(scene(1), solidPicture(5, 5, 0x123456), 70, 0);
        const snapshot = server.fetch(`/snapshot.png?${wait}`);
        const changes = server.json(`/changes?${wait}`);
        const diff = server.json(`/diff?${wait}`, { method: "POST", body: encodePng(scene(1)) });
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
        await painter.put(scene(2));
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
        const { painter, server } = await desktopFor(t);
        const reply = server.fetch(
            `/snapshot.png?after=${await currentSeq(server)}&stable=1500&${LONG}`,
        );
        const scenes = [2, 3, 4, 5].map(scene);
        await untilClients(server, { waiting: 1 });
        for (const picture of scenes) await Promise.all([painter.put(picture), sleep(50)]);
        assert.equal(outcomeOf(await reply), "met");
        assertSamePicture(await pictureOf(await reply), scenes.at(-1));
    });

    test("tolerance passes a flicker, but not a slow progress bar", async (t) => {
        const { painter, server } = await desktopFor(t);
        const blink = (step) =>
            painter.fill({ x: 9, y: 9, width: 10, height: 1 }, step % 2 ? 0xffffff : 0);
        const creep = (step) => painter.fill({ x: step, y: 50, width: 1, height: 4 }, 0x00ff01);
        const outcome = async (query, draw) =>
            outcomeOf(await drawUntil(server.fetch(`/snapshot.png?${query}`), draw));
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
        const { painter, server } = await desktopFor(t, ["--fps", 0.01]);
        const dot = { x: 0, y: 0, width: 1, height: 1 };
        await painter.fill(dot, 0);
        const wait = server.fetch("/snapshot.png?stable=60000&timeout=2000");
        const reply = await drawUntil(wait, (step) => painter.fill(dot, step));
        assert.deepEqual([reply.status, outcomeOf(reply)], [200, "timeout"]);
        assert.ok(colourAt(await pictureOf(reply), 0, 0) >= 10, "it is from the request's time");

        const path = `/changes?after=${await currentSeq(server)}&timeout=0`;
        assert.equal((await server.json(path)).changed, false);
        assert.match(await server.refusal(`${path}&on_timeout=fail`, 504), /did not change/);
    });

    test("one change answers many waiters, and those that left give up their places", async (t) => {
        const { painter, server } = await desktopFor(t);
        const area = { x: 0, y: 0, width: 8, height: 8 };
        const path = `/snapshot.png?crop=0,0,8,8&after=${await currentSeq(server)}&${LONG}`;
        const patient = Array.from({ length: 50 }, () => server.bytes(path));
        const leavers = Array.from({ length: 50 }, () => getByWire(server, path));
        await untilClients(server, { waiting: 100 });
        leavers.forEach((wire) => wire.drop());
        await untilClients(server, { waiting: 50 });
        await painter.put(scene(2));
        const expected = crop(scene(2), area);
        for (const png of await Promise.all(patient)) assertSamePicture(decodePng(png), expected);
    });
});
