// /stats and /metrics.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PROMTOOL, atEnd, openStream, output, until } from "../support/index.js";
import { HEIGHT, WIDTH, currentSeq, desktopFor, scene } from "./server-support.js";

describe("figures", { concurrency: 3 }, () => {
    test("with nobody watching, captures slow down, and any request wakes them", async (t) => {
        const { painter, server } = await desktopFor(t);
        let colour = 0;
        /** The frames that were captured while the screen changed 60 times, unwatched. */
        const framesAfter = async (quietMs) => {
            const { frames, uptime_s } = await server.json("/stats");
            await sleep(quietMs); // The rule is about time, and a request to ask would break it.
            for (let change = 0; change < 60; change++) {
                await painter.fill({ x: 0, y: 0, width: 1, height: 1 }, ++colour);
                await sleep(20);
            }
            const after = await server.json("/stats");
            const seconds = after.uptime_s - uptime_s - quietMs / 1000;
            return { frames: after.frames - frames, oneASecond: Math.ceil(seconds) + 2 };
        };
        await currentSeq(server);
        const idle = await framesAfter(10_100);
        assert.ok(idle.frames >= 1 && idle.frames <= idle.oneASecond, JSON.stringify(idle));
        const awake = await framesAfter(0);
        assert.ok(awake.frames > awake.oneASecond, JSON.stringify(awake));
    });

    test("/stats follows the work, and rests with the screen", async (t) => {
        const { painter, server } = await desktopFor(t);
        const stream = await openStream(server, "", { headers: { "Accept-Encoding": "identity" } });
        atEnd(t, () => stream.stop());
        await stream.shows(scene(1));
        const before = await server.json("/stats");
        let seed = 1;
        const busy = await until(async () => {
            await painter.put(scene(++seed));
            await stream.shows(scene(seed));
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
