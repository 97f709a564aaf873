// A wall clock that is set while the program runs, as NTP does on a kiosk.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
    BINARY, CONTROL_FLAGS, Program, assertSamePicture, controlling, decodePictures, isolated, makeClock, openStream,
    paint, scratchFolder, startPainter, startTilecast, startXvfb, stopAtEnd, until,
} from "../support/index.js";
import { eventsIn } from "../support/messages.js";

const DAY_S = 86_400;
/** Far less than any step, and far more than a test takes. */
const NEAR_S = 900;

const assertDate = (seconds, shift) => assert.ok(Math.abs(seconds - shift - Date.now() / 1000) < NEAR_S, `${seconds} at a shift of ${shift}`);

/** It ends at the new date, and by the format's rule for playing, the step takes no time. */
function assertSound(events, shift) {
    const times = events.filter(({ kind }) => kind === "picture" || kind === "heartbeat").map(({ timeUs }) => timeUs / 1e6);
    assertDate(times.at(-1), shift);
    const gaps = times.slice(1).map((time, i) => time - times[i]);
    assert.deepEqual(gaps.filter((gap) => gap > NEAR_S && gap <= DAY_S), []);
}

for (const shift of [3600, -3600, 400 * DAY_S]) {
    test(`times follow a step of ${shift} s, and numbers, replays and recordings stay sound`, async (t) => {
        const { env, run, stepDate } = await makeClock();
        run();
        const xvfb = await stopAtEnd(t, startXvfb());
        const painter = await stopAtEnd(t, startPainter(xvfb.display));
        const first = await paint(painter, xvfb, 1);
        const server = await stopAtEnd(t, startTilecast(["--display", xvfb.display, "--engine=cpu", "--history=600", "--cursor=0", ...CONTROL_FLAGS], { env }));
        const file = join(scratchFolder(), "run.tcs");
        const encode = await stopAtEnd(t, new Program(BINARY, ["encode", "--display", xvfb.display, "--engine=cpu", "-o", file], isolated({ env })));
        await until(() => decodePictures(readFileSync(file)).length > 0);
        const stream = await stopAtEnd(t, openStream(server));
        async function facts() {
            const { headers } = await server.fetch("/snapshot.png", { method: "HEAD" });
            return { seq: BigInt(headers.get("x-frame-seq")), time: headers.get("x-frame-time") };
        }
        const before = await facts();
        assertDate(before.time, 0);

        stepDate(shift);
        await until(async () => assertDate((await facts()).time, shift));
        const { time: marked } = await server.json("/mark", controlling("POST", "set"));
        assertDate(marked, shift);
        const second = await paint(painter, xvfb, 2);
        assert.ok((await facts()).seq > before.seq);
        await stream.shows(second);
        assertSound(stream.events, shift);
        assertDate(stream.eventsOf("mark")[0].timeUs / 1e6, shift);

        const whole = await server.bytes("/replay");
        assertSound(eventsIn(whole), shift);
        assertDate(decodePictures(whole)[0].timeUs / 1e6, 0);
        const since = decodePictures(await server.bytes(`/replay?from=${marked}`));
        assert.equal(since[0].timeUs, Math.round(marked * 1e6));
        assertSamePicture(since[0], first);
        assertSamePicture(since.at(-1), second);

        await until(() => assertSound(eventsIn(readFileSync(file)), shift));
        await encode.stop();
    });
}
