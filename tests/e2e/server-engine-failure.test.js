// A CUDA failure, injected at the engine interface by failing_gpu.c.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

// The harness reads this when it is loaded.
const folder = dirname(process.env.TILECAST_BINARY ?? "build/tilecast");
process.env.TILECAST_BINARY = join(folder, "tests/tilecast-failing-gpu");
const support = await import("../support/index.js");
const { assertSamePicture, atEnd, decodePictures, encodePng, openStream, runTilecast } = support;
const { currentSeq, desktopFor, rawGet, screenPicture, stillServerFor, stillSource, untilClients } =
    await import("./server-support.js");

process.env.FAILING_GPU_CUE = join(support.scratchFolder(), "cue");
const cue = (operation) => writeFileSync(process.env.FAILING_GPU_CUE, operation);

async function assertFellBack(server, operation) {
    const { engine } = await server.json("/stats");
    assert.notEqual(engine.name, "cuda");
    assert.match(engine.fallback_reason, new RegExp(`injected fault in ${operation}`));
    await support.until(() => assert.ok(server.stderr.includes(engine.fallback_reason)));
}

test("at the start, auto moves to the CPU and cuda fails", async (t) => {
    for (const operation of ["open", "draw"]) {
        cue(operation);
        const server = await stillServerFor(t, ["--engine=auto"]);
        assertSamePicture(await server.snapshot(), screenPicture(1));
        await assertFellBack(server, operation);
        const refused = await runTilecast([...stillSource(), "--engine=cuda", "--listen=0"]);
        assert.equal(refused.status, 1);
        assert.match(refused.stderr, /injected fault/);
    }
});

for (const operation of ["draw", "coder_collect", "diff", "histogram"]) {
    test(`after a failure in ${operation}, streams, waiters and history go on`, async (t) => {
        cue("");
        const { painter, server } = await desktopFor(t, ["--engine=auto", "--history", 60]);
        const stream = await openStream(server);
        atEnd(t, () => stream.stop());
        await stream.shows(screenPicture(1));
        const waiter = server.json(`/changes?after=${await currentSeq(server)}&timeout=60000`);
        const patient = rawGet(server, "/changes?stable=60000&tolerance=5&timeout=60000");
        atEnd(t, () => patient.drop());
        await untilClients(server, { waiting: 2 });
        await server.json("/changes"); // A wait is counted before the loop has taken the picture that it compares with.
        assert.equal((await server.json("/stats")).engine.name, "cuda");

        cue(operation);
        await painter.put(screenPicture(2));
        await support.until(() => assertFellBack(server, operation));
        await support.until(() => stream.eventsOf("picture").filter(({ key }) => key).length === 2);
        await stream.shows(screenPicture(2));
        assert.ok((await waiter).changed);
        await painter.put(screenPicture(3));
        await stream.shows(screenPicture(3));
        await untilClients(server, { waiting: 1 });
        assert.ok(stream.eventsOf("heartbeat").every(({ state }) => state === "online"));
        assertSamePicture(decodePictures(await server.bytes("/replay")).at(-1), screenPicture(3));
    });
}

test("the request that meets the failure is answered all the same", async (t) => {
    for (const [operation, query] of [
        ["deflate_bands", ""],
        ["read", "compression=best"],
    ]) {
        cue(operation);
        const server = await stillServerFor(t, ["--engine=auto"]);
        assertSamePicture(await server.snapshot(query), screenPicture(1));
        await assertFellBack(server, operation);
    }
    cue("diff");
    const server = await stillServerFor(t, ["--engine=auto"]);
    const diff = await server.json("/diff", { method: "POST", body: encodePng(screenPicture(1)) });
    assert.equal(diff.changed_pixels, 0);
    await assertFellBack(server, "diff");
});

test("with --engine cuda, a failure in mid-run ends the server", async () => {
    cue("deflate_bands");
    const server = await support.startTilecast([...stillSource(), "--engine=cuda"]);
    await server.fetch("/snapshot.png").catch(() => {});
    assert.equal((await server.finish()).status, 1);
    assert.match(server.stderr, /cuda engine failed: injected fault/);
});
