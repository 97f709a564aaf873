// The same pixels at every depth and size and by every method, with or without each extension.
import assert from "node:assert/strict";
import { closeSync, openSync, readFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import {
    assertSnapshot, atEnd, crop, hideExtension, noisePicture, openStream, paint, paste, resourcesOf, scratchFolder,
    seededRandom, solidPicture, sourceOf, startDesktop, startPainter, startRelay, startTilecast, startXvfb, stopAtEnd,
    until,
} from "../support/index.js";

/** Whole and small changes, which are grabbed in different ways, by a stream and by snapshots. */
async function assertFollowsDrawing(t, { xvfb, painter, server }) {
    const stream = await stopAtEnd(t, openStream(server, "cursor=0"));
    const picture = await paint(painter, xvfb, 1);
    await stream.shows(picture);
    const random = seededRandom(2);
    for (let round = 0; round < 6; round++) {
        for (let count = 0; count < 2; count++) {
            const part = noisePicture(1 + random(70), 1 + random(100), random(1000));
            const [x, y] = [random(xvfb.width), random(xvfb.height)];
            await painter.put(part, x, y);
            paste(picture, part, x, y);
        }
        await (round % 2 ? assertSnapshot(server, picture) : stream.shows(picture));
    }
}

/** Makes each MIT-SHM Attach name a segment that does not exist, as from another container. */
function spoilAttach(opcode) {
    return (requests) => {
        const at = requests.indexOf(Buffer.from([opcode, 1, 4, 0]));
        if (at >= 0) requests.writeUInt32LE(0x7fffffff, at + 8);
    };
}

const COLOURS = [0x808080, 0xff8000, 0xffffff, 0x0000ff];
const DEPTHS = {
    8: COLOURS,
    15: [0x848484, 0xff8400, 0xffffff, 0x0000ff],
    16: [0x848284, 0xff8200, 0xffffff, 0x0000ff],
    24: COLOURS,
    30: COLOURS,
};

describe("the pixels of a display", { concurrency: 3 }, () => {
    for (const [depth, shown] of Object.entries(DEPTHS)) {
        test(`depth ${depth} at 1023x767`, async (t) => {
            const screen = { width: 1023, height: 767, depth };
            const { painter, server } = await stopAtEnd(t, startDesktop({ screen }));
            const picture = solidPicture(screen.width, screen.height, 0);
            const boxes = [
                { x: 0, y: 0, width: 1023, height: 301 },
                { x: 961, y: 250, width: 62, height: 517 },
                { x: 3, y: 765, width: 700, height: 1 },
                { x: 1022, y: 766, width: 1, height: 1 },
            ];
            for (const [i, box] of boxes.entries()) {
                await painter.fill(box, COLOURS[i]);
                paste(picture, solidPicture(box.width, box.height, shown[i]), box.x, box.y);
                if (i % 2) await assertSnapshot(server, picture);
            }
            const window = await painter.createWindow({ x: 5, y: 5, width: 33, height: 21 }, { colour: COLOURS[1] });
            await assertSnapshot(server, solidPicture(33, 21, shown[1]), `window=${window}`);
        });
    }

    test("the colours of a DirectColor screen are its colormap's", async (t) => {
        const screen = { args: ["-cc", 5] };
        const { xvfb, painter, server } = await stopAtEnd(t, startDesktop({ screen }));
        for (const colour of COLOURS) {
            await painter.fill({ x: 0, y: 0, width: 320, height: 200 }, colour);
            await assertSnapshot(server, solidPicture(xvfb.width, xvfb.height, colour));
        }
        const place = { x: 5, y: 5, width: 33, height: 21 };
        const window = await painter.createWindow(place, { colour: 0x123456 });
        await assertSnapshot(server, solidPicture(33, 21, 0x123456), `window=${window}`);
    });

    const ways = [
        { name: "a local server", method: "shm-fd" },
        { name: "no MIT-SHM", method: "get-image", without: "MIT-SHM" },
        { name: "descriptors refused", method: "shm-sysv", relay: () => ({}) },
        {
            name: "all segments refused",
            method: "get-image",
            relay: async (painter) => ({ alter: spoilAttach(await painter.shmOpcode()) }),
        },
        { name: "X over TCP", method: "get-image", relay: () => ({ tcp: true }) },
        { name: "no Damage", method: "shm-fd", without: "DAMAGE", fallback: /no Damage/ },
        {
            name: "no XFixes",
            method: "shm-sysv",
            relay: () => ({ alter: hideExtension("XFIXES") }),
            fallback: /no XFixes/,
        },
        { name: "no RandR", method: "shm-fd", without: "RANDR", fallback: /no RandR/ },
        { name: "no Composite", method: "shm-fd", without: "Composite", fallback: /no Composite/ },
    ];
    for (const { name, method, without, relay, fallback = /^$/ } of ways) {
        test(`${name}: ${method}`, async (t) => {
            const args = without ? ["-extension", without] : [];
            const xvfb = await stopAtEnd(t, startXvfb({ width: 333, height: 211, args }));
            const painter = await stopAtEnd(t, startPainter(xvfb.display));
            const { display } = relay ? await stopAtEnd(t, startRelay(xvfb, await relay(painter))) : xvfb;
            const server = await stopAtEnd(t, startTilecast(["--display", display]));
            await assertFollowsDrawing(t, { xvfb, painter, server });
            const source = await sourceOf(server);
            assert.equal(source.method, method);
            assert.match(source.fallbacks.join(), fallback);
            const [monitor] = (await server.json("/screen")).monitors;
            assert.deepEqual([monitor.width, monitor.height], [333, 211]);
        });
    }

    test("strokes that race with the grabs are never lost", async (t) => {
        const { xvfb, painter, server } = await stopAtEnd(t, startDesktop({ args: ["--fps", 240] }));
        const stream = await stopAtEnd(t, openStream(server, "cursor=0"));
        const picture = solidPicture(xvfb.width, xvfb.height, 0);
        const random = seededRandom(3);
        for (let round = 0; round < 20; round++) {
            const strokes = Array.from({ length: 50 }, () => {
                const box = { x: random(320), y: random(200), width: 1 + random(9), height: 5 };
                const colour = random(1 << 24);
                paste(picture, solidPicture(box.width, box.height, colour), box.x, box.y);
                return painter.fill(box, colour);
            });
            await Promise.all(strokes);
            await assertSnapshot(server, picture);
        }
        await stream.shows(picture);
    });

    test("pixels that change with no damage event are found", async (t) => {
        const folder = scratchFolder();
        const screen = { width: 200, height: 300, args: ["-fbdir", folder] };
        const { server } = await stopAtEnd(t, startDesktop({ screen }));
        const picture = solidPicture(screen.width, screen.height, 0);
        const stream = await stopAtEnd(t, openStream(server, "cursor=0"));
        await stream.shows(picture);

        const path = join(folder, "Xvfb_screen0");
        const xwd = readFileSync(path);
        const firstPixel = xwd.readUInt32BE(0) + 12 * xwd.readUInt32BE(76);
        const file = openSync(path, "r+");
        for (let y = 0; y < screen.height; y += 23) {
            const x = y % 7 ? 0 : screen.width - 1;
            writeSync(file, Buffer.from([1, 2, 3]), 0, 3, firstPixel + 4 * (y * screen.width + x));
            paste(picture, solidPicture(1, 1, 0x030201), x, y);
        }
        closeSync(file);
        await stream.shows(picture);
        await assertSnapshot(server, picture);
    });
});

const SCREEN = { width: 512, height: 384 };

test("every client follows 100 resizes, and neither side keeps anything", async (t) => {
    const { xvfb, painter, server } = await stopAtEnd(t, startDesktop({ screen: SCREEN }));
    const picture = await paint(painter, SCREEN, 1);
    const streams = [
        await stopAtEnd(t, openStream(server, "cursor=0")),
        await stopAtEnd(t, openStream(server, "cursor=0", { headers: { "Accept-Encoding": "identity" } })),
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
        const xvfb = await stopAtEnd(t, startXvfb());
        const { display } = method === "shm-fd" ? xvfb : await stopAtEnd(t, startRelay(xvfb));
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
