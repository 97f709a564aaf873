// What a server holds while it is driven, and after its clients have left.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { makeClock } from "../support/clock.js";
import { visitWithEveryClient } from "../support/every-client.js";
import {
    BINARY, CONTROL_FLAGS, act, assertSamePicture, controlling, decodePng, makePicture, startDesktop, stopAtEnd, until,
} from "../support/index.js";
import { Decoder } from "../../www/decoder.js";
import { LONG, currentSeq, desktopFor, outcomeOf, untilClients } from "./server-support.js";

const SCREEN = { width: 1024, height: 768 };
const PICTURE_BYTES = 4 * SCREEN.width * SCREEN.height;

const stripes = (seed, { width, height } = SCREEN) =>
    makePicture(width, height, (x, y) => ((x + 7 * seed) % 40 < 2 && y % 20 < 12 ? 31 * x + y : 0xf0f0f0));

/** A sanitizer keeps freed memory, so only the plain build's size says anything. */
const IS_PLAIN = !/[at]san\/tilecast$/.test(BINARY);

const privateBytes = ({ pid }) => 1024 * readFileSync(`/proc/${pid}/status`, "utf8").match(/RssAnon:\s*(\d+)/)[1];

function assertHoldsAtMost(server, bytes) {
    assert.ok(!IS_PLAIN || privateBytes(server) <= bytes, `it holds ${privateBytes(server)} bytes, and not ${bytes}`);
}

async function startWithHistory(t, env, screen = SCREEN) {
    const args = ["--engine=cpu", "--threads=2", "--history=600", ...CONTROL_FLAGS];
    return stopAtEnd(t, startDesktop({ screen, args, env }));
}

test("the history, its pointer and earlier frames take no copy of the screen, and lose no pixel", async (t) => {
    const { painter, server } = await startWithHistory(t);
    await painter.put(stripes(0));
    for (let step = 0; step < 8; step++) {
        await painter.fill({ x: 120 * step, y: 90 * step, width: 30, height: 9 }, step);
        const move = { do: "move", x: 100 * step, y: 300 };
        await server.bytes("/input.png?react=0&stable=0", controlling("POST", [move]));
        // The surface is one picture, and all else about as much. One more copy would make three.
        if (step % 4 === 0) await until(() => assertHoldsAtMost(server, 2.7 * PICTURE_BYTES));
    }
    const shown = decodePng(await server.bytes("/snapshot.png?cursor=1"));
    await until(async () => {
        const decoder = new Decoder();
        decoder.push(await server.bytes("/replay"));
        assert.ok([...decoder].length > 8);
        const { width, height, rgba } = decoder.picture;
        assertSamePicture({ width, height, data: Buffer.from(rgba) }, shown);
    });
});

test("a minute after its last client, it has given the memory back", async (t) => {
    const clock = await makeClock();
    clock.run();
    // A sanitizer checks only the freeing, and is too slow for so many clients of a large screen.
    const screen = IS_PLAIN ? SCREEN : { width: 400, height: 240 };
    const desktop = await startWithHistory(t, clock.env, screen);
    await visitWithEveryClient(desktop, [1, 2].map((seed) => stripes(seed, screen)));
    await untilClients(desktop.server, { waiting: 0, streams: 0 });
    await clock.advance(60_000);
    await until(() => assertHoldsAtMost(desktop.server, 4 * PICTURE_BYTES));
});

test("the answer to input does not wait for the next frame of --fps", async (t) => {
    const { painter, server } = await desktopFor(t, [...CONTROL_FLAGS, "--fps=0.001"], {}, (await makeClock()).env);
    for (let step = 0; step < 3; step++) {
        await act(server, [{ do: "move", x: 0, y: 0 }]);
        const reply = server.fetch(`/snapshot.png?after=${await currentSeq(server)}&${LONG}`);
        await untilClients(server, { waiting: 1 });
        await painter.fill({ x: 0, y: 0, width: 20, height: 20 }, step);
        assert.equal(outcomeOf(await reply), "met");
    }
});
