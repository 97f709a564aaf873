import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
    assertSnapshot,
    atEnd,
    crop,
    keeper,
    openStream,
    paint,
    resourcesOf,
    seededRandom,
    sourceOf,
    startDesktop,
    startRelay,
    startTilecast,
    startXvfb,
    until,
} from "../support/index.js";

const SCREEN = { width: 512, height: 384 };

test("every client follows 100 resizes, and neither side keeps anything", async (t) => {
    const keep = keeper(t);
    const { xvfb, painter, server } = await keep(startDesktop({ screen: SCREEN }));
    const picture = await paint(painter, SCREEN, 1);
    const streams = [
        await keep(openStream(server, "cursor=0")),
        await keep(openStream(server, "cursor=0", { headers: { "Accept-Encoding": "identity" } })),
    ];
    async function resize(width, height) {
        await xvfb.resize(width, height);
        const expected = crop(picture, { x: 0, y: 0, width, height });
        for (const stream of streams) await stream.shows(expected);
        return expected;
    }

    await resize(SCREEN.width, SCREEN.height);
    const before = [server, xvfb].map(resourcesOf);
    const random = seededRandom(3);
    for (let round = 0; round < 50; round++) {
        await resize(32 + random(100), 32 + random(100)); // So each resize needs a new segment.
        await resize(SCREEN.width - random(200), SCREEN.height - random(200));
    }
    const last = await resize(SCREEN.width, SCREEN.height);
    await until(() => {
        const after = [server, xvfb].map(resourcesOf);
        for (const [i, { descriptors, segments }] of after.entries()) {
            assert.ok(descriptors <= before[i].descriptors, `${descriptors} descriptors`);
            assert.equal(segments, 1);
        }
        const growth = after[1].residentBytes - before[1].residentBytes;
        assert.ok(growth < 4 << 20, `X grew by ${growth} bytes`);
    });
    await assertSnapshot(server, last);
});

for (const method of ["shm-fd", "shm-sysv"]) {
    test(`SIGKILL leaves no ${method} segment behind`, async (t) => {
        const keep = keeper(t);
        const xvfb = await keep(startXvfb());
        const { display } = method === "shm-fd" ? xvfb : await keep(startRelay(xvfb));
        const server = await startTilecast(["--display", display]);
        atEnd(t, () => server.signal("SIGKILL"));
        const madeByServer = (line) => Number(line.trim().split(/\s+/)[4]) === server.pid;
        const sysv = () =>
            readFileSync("/proc/sysvipc/shm", "utf8").split("\n").filter(madeByServer);
        await server.snapshot();
        assert.equal((await sourceOf(server)).method, method);
        assert.equal(resourcesOf(xvfb).segments, 1);
        assert.equal(sysv().length, method === "shm-sysv" ? 1 : 0);
        server.signal("SIGKILL");
        await until(() => resourcesOf(xvfb).segments === 0 && sysv().length === 0);
    });
}
