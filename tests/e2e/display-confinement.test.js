// A server confined by --crop, --monitor or --window shows nothing else, on any route.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
    assertSamePicture, assertSnapshot, becomesOffline, decodePictures, decodePng, encodePng, openStream, paint, paste,
    reserveDisplay, solidPicture, sourceOf, startPainter, startTilecast, startXvfb, stopAtEnd, until,
} from "../support/index.js";

const SHARED = { x: 70, y: 40, width: 130, height: 90 };
const SECRET = 0xff0000;

/** A secret root and a secret window, around a shared window. */
async function startScene(t, screen = {}) {
    const xvfb = await stopAtEnd(t, startXvfb(screen));
    const painter = await stopAtEnd(t, startPainter(xvfb.display));
    await painter.fill({ x: 0, y: 0, width: xvfb.width, height: xvfb.height }, SECRET);
    await painter.setPointer({ x: 0, y: 0, width: 16, height: 16 }, SECRET);
    await painter.warpPointer(SHARED.x - 2, SHARED.y - 2);
    const around = { x: 20, y: 20, width: 250, height: 100 };
    const secret = await painter.createWindow(around, { colour: SECRET, title: "secret" });
    const window = await painter.createWindow(SHARED, { title: "shared" });
    const picture = await paint(painter, SHARED, 1, window);
    const serve = (...args) => stopAtEnd(t, startTilecast(["--display", xvfb.display, ...args]));
    return { xvfb, painter, secret, window, picture, serve };
}

function sizeOfJpeg(bytes) {
    const at = bytes.indexOf(Buffer.from([0xff, 0xc0, 0, 17]));
    return [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
}

async function startOfReply(server, path) {
    let bytes = Buffer.alloc(0);
    for await (const piece of (await server.fetch(path)).body) {
        bytes = Buffer.concat([bytes, piece]);
        if (bytes.length > 1000) break;
    }
    return bytes;
}

async function assertEveryPictureIs(t, server, picture) {
    const size = [picture.width, picture.height];
    for (const query of ["", "cursor=1", "crop=-60,-30,999,999"])
        await assertSnapshot(server, picture, query);
    await (await stopAtEnd(t, openStream(server))).shows(picture);
    for (const path of [
        "/snapshot.jpg",
        "/snapshot",
        "/?action=snapshot",
        "/stream.mjpg",
        "/?action=stream",
    ])
        assert.deepEqual(sizeOfJpeg(await startOfReply(server, path)), size, path);
    const replayed = decodePictures(await server.bytes("/replay?seconds=30"));
    assertSamePicture(replayed.at(-1), picture);
    for (const { width, height } of replayed) assert.deepEqual([width, height], size);

    const black = { method: "POST", body: encodePng(solidPicture(...size, 0)) };
    assertSamePicture(decodePng(await server.bytes("/diff.png", black)), picture);
    const same = { method: "POST", body: encodePng(picture) };
    assert.equal((await server.json("/diff", same)).changed_pixels, 0);
    assert.equal((await server.json("/histogram")).pixels, size[0] * size[1]);
    const segments = decodePng(await server.bytes("/segments.png"));
    assert.deepEqual([segments.width, segments.height], size);
    const source = await sourceOf(server);
    assert.deepEqual([source.width, source.height], size);
}

async function assertLayoutIsConfined(server, { painter, window, secret }) {
    const whole = { x: 0, y: 0, width: SHARED.width, height: SHARED.height };
    const screen = await server.json("/screen");
    assert.deepEqual([screen.width, screen.height], [whole.width, whole.height]);
    for (const monitor of screen.monitors) assert.deepEqual(monitor, { ...monitor, ...whole });
    const [{ id: shownId, key }] = screen.windows;
    assert.deepEqual(screen.windows, [{ id: shownId, key, title: "shared", ...whole }]);
    assert.equal(screen.pointer, null);

    for (const query of [`window=${secret}`, `window=${window}`, "monitor=0"])
        for (const path of ["/snapshot.png", "/stream", "/stream.mjpg", "/histogram"])
            await server.refusal(`${path}?${query}`, 403);
    await server.refusal(`/snapshot.png?crop=${SHARED.width},0,10,10`, 400);

    await painter.warpPointer(SHARED.x + 7, SHARED.y + 9);
    const { pointer } = await server.json("/screen");
    assert.deepEqual([pointer.x, pointer.y], [7, 9]);
    await painter.warpPointer(0, 0);
}

async function assertOnlyInsideChangesShow(server, { painter, window, secret, picture }) {
    const { seq } = await server.json("/changes?since=0");
    await painter.fill({ x: 0, y: 0, width: 250, height: 100 }, 0x00ff00, secret);
    const outside = await server.json(`/changes?since=${seq}`);
    assert.deepEqual([outside.seq, outside.changed], [seq, false]);
    await painter.fill({ x: 128, y: 88, width: 2, height: 2 }, 0x0000ff, window);
    await assertSnapshot(server, paste(picture, solidPicture(2, 2, 0x0000ff), 128, 88));
}

describe("confinement", { concurrency: 2 }, () => {
    const flags = {
        "--crop": () => Object.values(SHARED).join(),
        "--monitor": ({ xvfb }) => xvfb.addMonitor("SHARED", SHARED).then(() => "SHARED"),
        "--window": ({ window }) => window,
    };
    for (const [flag, valueFor] of Object.entries(flags)) {
        test(`${flag} holds on every route`, async (t) => {
            const scene = await startScene(t);
            const server = await scene.serve(flag, await valueFor(scene), "--history", 30);
            await assertEveryPictureIs(t, server, scene.picture);
            await assertLayoutIsConfined(server, scene);
            await assertOnlyInsideChangesShow(server, scene);
        });
    }

    test("a window shows neither what covers it nor a pointer over that", async (t) => {
        const { painter, secret, window, picture, serve } = await startScene(t);
        await painter.raise(secret);
        await painter.warpPointer(SHARED.x + 7, SHARED.y + 9);
        const server = await serve("--window", window);
        await assertSnapshot(server, picture, "cursor=1");
        assert.equal((await server.json("/screen")).pointer, null);
    });

    test("a crop counts from the window's corner, and hides its title", async (t) => {
        const { painter, window, serve } = await startScene(t);
        const server = await serve("--window", window, "--crop", "100,70,50,50");
        await painter.fill({ x: 100, y: 70, width: 30, height: 20 }, 0x123456, window);
        await assertSnapshot(server, solidPicture(30, 20, 0x123456));
        assert.deepEqual((await server.json("/screen")).windows, []);
        await painter.resize(window, 100, 70);
        await becomesOffline(server, /--crop 100,70,50,50 lies outside the picture of 100x70/);
    });

    test("a closed window stays offline, even when its id is used again", async (t) => {
        const display = reserveDisplay();
        const { xvfb, painter, window, picture, serve } = await startScene(t, { display });
        const server = await serve("--window", window);
        await painter.unmap(window);
        await becomesOffline(server, /is hidden/);
        await painter.map(window);
        await until(() => assertSnapshot(server, picture));

        await xvfb.stop();
        await becomesOffline(server, /no X server/);
        server.signal("SIGSTOP"); // Ids go by the order of connection.
        const again = await startScene(t, { display });
        server.signal("SIGCONT");
        assert.equal(again.window, window);
        await becomesOffline(server, /has closed/);

        const second = await again.serve("--window", window);
        await assertSnapshot(second, picture);
        await again.painter.close(window);
        await becomesOffline(second, /has closed/);
        await second.refusal("/screen", 503);
    });

    test("a monitor that is unplugged is offline until it returns", async (t) => {
        const { xvfb, picture, serve } = await startScene(t);
        await xvfb.addMonitor("SHARED", SHARED);
        const server = await serve("--monitor", "SHARED");
        await xvfb.client("xrandr", "--delmonitor", "SHARED");
        await becomesOffline(server, /no monitor "SHARED"/);
        await xvfb.addMonitor("SHARED", SHARED);
        await until(() => assertSnapshot(server, picture));
    });

    test("a monitor's index does not pass to the next one when it is unplugged", async (t) => {
        const { xvfb, picture, serve } = await startScene(t);
        await xvfb.addMonitor("SHARED", SHARED);
        const server = await serve("--monitor", 0);
        await assertSnapshot(server, picture);
        await xvfb.client("xrandr", "--delmonitor", "SHARED");
        await becomesOffline(server, /no monitor "SHARED"/);
        await xvfb.addMonitor("OTHER", { x: 0, y: 0, width: 50, height: 30 });
        await xvfb.addMonitor("SHARED", SHARED);
        await until(() => assertSnapshot(server, picture));
    });

    test("without Composite a window is refused, since others could show in it", async (t) => {
        const { window, serve } = await startScene(t, {
            args: ["-extension", "Composite"],
        });
        await becomesOffline(await serve("--window", window), /needs the Composite extension/);
    });
});
