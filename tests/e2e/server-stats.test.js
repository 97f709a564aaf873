// /stats and /metrics, and the states that errors and heartbeats name.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
    PROMTOOL, atEnd, makeClock, openStream, output, reserveDisplay, startPainter, startRelay, startTilecast, startXvfb,
    stopAtEnd, until,
} from "../support/index.js";
import { HEIGHT, WIDTH, desktopFor, screenPicture, stillServerFor } from "./server-support.js";

describe("figures", { concurrency: 3 }, () => {
    test("with nobody watching, captures slow down, and any request wakes them", async (t) => {
        const xvfb = await stopAtEnd(t, startXvfb());
        const painter = await stopAtEnd(t, startPainter(xvfb.display));
        // A request to ask the server would wake it, so a relay watches for its grabs.
        const getImage = Buffer.from([await painter.shmOpcode(), 4, 8, 0]);
        let hasGrabbed = false;
        const { display } = await stopAtEnd(t, startRelay(xvfb, { alter: (requests) => (hasGrabbed ||= requests.includes(getImage)) }));
        const clock = await makeClock();
        const server = await stopAtEnd(t, startTilecast(["--engine=cpu", "--display", display], { env: clock.env }));
        atEnd(t, clock.run);
        const frames = async () => (await server.json("/stats")).frames;
        const change = (colour) => painter.fill({ x: 0, y: 0, width: 1, height: 1 }, colour).then(() => clock.advance(40));

        const before = await until(async () => (await frames()) || false);
        hasGrabbed = false;
        await clock.advance(11_000);
        await change(1);
        await until(() => hasGrabbed);
        // Under a second of changes. The pauses leave room for grabs that must not come.
        for (let colour = 2; colour < 22; colour++) await change(colour).then(() => sleep(10));
        assert.ok((await frames()) - before <= 3);

        for (let colour = 30; colour < 35; colour++) {
            const count = await frames();
            await change(colour);
            await until(async () => (await frames()) > count);
        }
    });

    test("/stats follows the work, and rests with the screen", async (t) => {
        const { painter, server } = await desktopFor(t);
        const stream = await stopAtEnd(t, openStream(server, "", { headers: { "Accept-Encoding": "identity" } }));
        await stream.shows(screenPicture(1));
        const before = await server.json("/stats");
        let seed = 1;
        const busy = await until(async () => {
            await painter.put(screenPicture(++seed));
            await stream.shows(screenPicture(seed));
            const stats = await server.json("/stats");
            assert.ok(stats.fps > 0 && Object.values(stats.throughput).every((rate) => rate > 0));
            return stats;
        });
        assert.deepEqual(busy.source, { ...busy.source, online: true, width: 320, error: null });
        assert.deepEqual([busy.clients.streams, busy.views, busy.history], [1, 1, null]);
        assert.ok(busy.frames > before.frames);
        for (const stage of ["grab", "scale", "encode"])
            assert.ok(busy.stages_ms[stage].p99 > 0, stage);

        await until(async () => {
            const { still_s, fps, throughput, totals } = await server.json("/stats");
            assert.deepEqual([still_s > 2, fps, throughput.encoded_bytes_per_s], [true, 0, 0]);
            assert.equal(totals.sent_bytes, stream.byteCount);
        });
    });

    test("blank agrees with /histogram, to the pixel", async (t) => {
        const { painter, server } = await desktopFor(t);
        const becomes = async (blank) => {
            assert.equal((await server.json("/histogram")).blank, blank);
            await until(async () => (await server.json("/stats")).blank === blank);
        };
        await becomes(false);
        await painter.fill({ x: 0, y: 0, width: WIDTH, height: HEIGHT }, 0x2040f0);
        await painter.fill({ x: 0, y: 0, width: 64, height: 1 }, 0xffffff);
        await becomes(true);
        await painter.fill({ x: 0, y: 7, width: 1, height: 1 }, 0xffffff);
        await becomes(false);
    });

    test("/metrics passes promtool, and has the figures of /stats", async (t) => {
        const { server } = await desktopFor(t);
        await server.snapshot();
        const input = await server.bytes("/metrics");
        await output(PROMTOOL, ["check", "metrics"], { input });
        const lines = String(input).split("\n");
        for (const line of [
            "tilecast_source_online 1",
            "tilecast_source_width_pixels 320",
            `tilecast_frames_total ${(await server.json("/stats")).frames}`,
            'tilecast_stage_duration_seconds_bucket{stage="png",le="+Inf"} 1',
        ])
            assert.ok(lines.includes(line), line);
    });
});

const PLACE = { x: 0, y: 0, width: 80, height: 60 };

async function stateOf(server, path, options) {
    const response = await server.fetch(path, options);
    return `${response.status} ${(await response.json()).state}`;
}

const conditionsOf = (stream) => stream.eventsOf("heartbeat").map(({ condition }) => condition);
const reaches = (stream, condition) =>
    until(() => assert.equal(conditionsOf(stream).at(-1), condition));

describe("states", { concurrency: 3 }, () => {
    test("each kind of error has its own", async (t) => {
        const { xvfb, server } = await desktopFor(t, [], { display: reserveDisplay() });
        for (const [path, expected] of [
            ["/nothing", "404 unknown"],
            ["/snapshot.png?window=0x1234567", "404 closed"],
            ["/snapshot.png?monitor=RIGHT", "404 missing"],
            ["/snapshot.png?crop=900,0,10,10", "400 missing"],
            ["/snapshot.png?scale=x", "400 invalid"],
            ["/diff", "405 invalid"],
            ["/replay", "404 no_history"],
            ["/snapshot.png?stable=5000&timeout=1&on_timeout=fail", "504 timeout"],
        ])
            assert.equal(await stateOf(server, path), expected, path);
        await xvfb.stop();
        await until(async () => assert.equal(await stateOf(server, "/screen"), "503 offline"));
        assert.equal(await stateOf(await stillServerFor(t, ["--token=x"]), "/stats"), "401 locked");
    });

    test("a window is hidden, then closed, whether asked for or confined to", async (t) => {
        const { xvfb, painter, server } = await desktopFor(t);
        const window = await painter.createWindow(PLACE);
        const confined = await stopAtEnd(t, startTilecast(["--display", xvfb.display, "--window", window]));
        const streams = [await openStream(server, `window=${window}`), await openStream(confined)];

        await painter.unmap(window);
        for (const stream of streams) await reaches(stream, "hidden");
        assert.equal(await stateOf(server, `/stream?window=${window}`), "503 hidden");
        assert.equal(await stateOf(confined, "/stream"), "503 hidden");

        await painter.close(window);
        await until(() => streams[0].ended);
        assert.deepEqual(conditionsOf(streams[0]).slice(-2), ["closed", "ended"]);
        await reaches(streams[1], "closed");
        assert.equal(await stateOf(confined, "/stream"), "503 closed");
        assert.equal(await stateOf(confined, "/healthz"), "503 closed");

        await confined.stop();
        await reaches(streams[1], "stopping");
    });

    test("/stats gives the view that a stream has by default", async (t) => {
        const viewWith = async (args) => (await (await stillServerFor(t, args)).json("/stats")).view;
        assert.deepEqual(await viewWith([]), { gray: false, cursor: true });
        assert.deepEqual(await viewWith(["--gray", "--cursor=0"]), { gray: true, cursor: false });
    });
});

test("/stats says when the saver is why the screen is black", async (t) => {
    const { xvfb, server } = await desktopFor(t);
    for (const [command, cause] of [["activate", "screen saver"], ["reset", null]]) {
        await xvfb.client("xset", "s", command);
        await until(async () => assert.equal((await server.json("/stats")).blanked_by, cause));
    }
});
