// Errors and heartbeats name what is wrong.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { atEnd, openStream, reserveDisplay, startTilecast, until } from "../support/index.js";
import { desktopFor, stillServerFor } from "./server-support.js";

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
        const confined = await startTilecast(["--display", xvfb.display, "--window", window]);
        atEnd(t, () => confined.stop());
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
