// The ways in which X itself puts other windows' pixels and titles into what is shared.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
    assertSnapshot, colourAt, decodePictures, openStream, paint, paste, solidPicture, startPainter, startTilecast,
    startXvfb, stopAtEnd, until,
} from "../support/index.js";

const SECRET = 0xff0000;
const GREEN = 0x00ff00;
const PLACE = { x: 20, y: 30, width: 200, height: 100 };
const COVER = { x: 150, y: 0, width: 170, height: 80 };

/** A green window over a secret one. `serve` keeps a history, in which every picture can be seen. */
async function startScene(t, options = {}) {
    const xvfb = await stopAtEnd(t, startXvfb());
    const painter = await stopAtEnd(t, startPainter(xvfb.display));
    const whole = { x: 0, y: 0, width: xvfb.width, height: xvfb.height };
    const behind = await painter.createWindow(whole, { colour: SECRET });
    const window = await painter.createWindow(PLACE, { colour: GREEN, ...options });
    const flags = ["--display", xvfb.display, "--history", 60];
    const serve = (...args) => stopAtEnd(t, startTilecast([...flags, ...args]));
    return { painter, behind, window, serve };
}

function greenPart({ x, y, width, height }, size = PLACE) {
    const black = solidPicture(size.width, size.height, 0);
    return paste(black, solidPicture(width, height, GREEN), x, y);
}

function countSecret({ data }) {
    let count = 0;
    for (let at = 0; at < data.length; at += 4) count += data.readUIntBE(at, 3) === SECRET;
    return count;
}

async function assertNeverLeaked(server) {
    const pictures = decodePictures(await server.bytes("/replay?seconds=60"));
    assert.ok(pictures.length > 0);
    for (const picture of pictures) assert.equal(countSecret(picture), 0);
}

describe("what is not a window's own", { concurrency: 2 }, () => {
    for (const confined of [true, false]) {
        test(`${confined ? "--window" : "window="} is black outside its shape`, async (t) => {
            const { painter, window, serve } = await startScene(t, { border: 2 });
            const left = { x: 0, y: 0, width: 100, height: 100 };
            await painter.shape(window, left);
            const server = await (confined ? serve("--window", window) : serve());
            const query = confined ? "cursor=0" : `cursor=0&window=${window}`;
            await assertSnapshot(server, greenPart(left), query);

            const stream = await stopAtEnd(t, openStream(server, query));
            const middle = { x: 70, y: 10, width: 90, height: 50 };
            await painter.shape(window, middle);
            await stream.shows(greenPart(middle));
            await painter.unmap(window);
            await painter.map(window);
            for (let width = 201; width <= 230; width++) await painter.resize(window, width, 120);
            await assertSnapshot(server, greenPart(middle, { width: 230, height: 120 }), query);
            if (confined) await assertNeverLeaked(server);
        });
    }

    test("a shaped child shows its parent, and a shaped parent hides nothing", async (t) => {
        const { painter, window: parent, serve } = await startScene(t);
        const size = { x: 0, y: 0, width: 90, height: 60 };
        const window = await painter.createWindow(size, { parent, colour: 0x0000ff });
        const child = await painter.createWindow(size, { parent: window, colour: GREEN });
        await painter.shape(parent, { x: 0, y: 0, width: 30, height: 30 });
        await painter.shape(child, { x: 0, y: 0, width: 50, height: 60 });
        const expected = paste(solidPicture(90, 60, 0x0000ff), solidPicture(50, 60, GREEN), 0, 0);
        await assertSnapshot(await serve("--window", window), expected);
    });

    test("with no background it has no picture until it is painted", async (t) => {
        const { painter, window, serve } = await startScene(t);
        await painter.makeBare(window);
        await painter.unmap(window);
        await painter.map(window);
        const button = { x: 5, y: 5, width: 40, height: 20 };
        await painter.createWindow(button, { parent: window, colour: GREEN });
        const pane = { x: 100, y: 10, width: 90, height: 80 };
        await painter.makeBare(await painter.createWindow(pane, { parent: window }));
        const cover = await painter.createWindow(COVER, { colour: SECRET });
        const server = await serve("--window", window);
        assert.match(await server.refusal("/snapshot.png", 503), /has not painted it/);

        // What the program leaves out is black.
        const dot = { x: 0, y: 99, width: 1, height: 1 };
        const paintsDot = (size) =>
            until(async () => {
                await painter.fill(dot, GREEN, window);
                await assertSnapshot(server, paste(greenPart(button, size), solidPicture(1, 1, GREEN), dot.x, dot.y));
            });
        await paintsDot();
        await painter.close(cover);
        await painter.unmap(window);
        await painter.map(window);
        await paintsDot();
        await painter.resize(window, 250, 150);
        await paintsDot({ width: 250, height: 150 });
        await assertNeverLeaked(server);
    });

    test("a program with no background is asked to paint", async (t) => {
        const { painter, window, serve } = await startScene(t);
        const picture = await paint(painter, PLACE, 1, window);
        await painter.makeBare(window);
        await Promise.all([
            painter.repaintWhenExposed(window, 10),
            serve("--window", window).then((server) =>
                until(() => assertSnapshot(server, picture)),
            ),
        ]);
    });

    test("what a program drew over its background is kept", async (t) => {
        const { painter, window, serve } = await startScene(t);
        const picture = await paint(painter, PLACE, 2, window);
        await painter.dropBackground(window);
        await assertSnapshot(await serve("--window", window), picture);
    });

    test("window= is refused while its covered part is unpainted, and leaves the screen as it is", async (t) => {
        const { painter, window, serve } = await startScene(t);
        await painter.makeBare(window);
        await painter.createWindow(COVER, { colour: SECRET });
        const server = await serve();
        const screen = await server.snapshot();
        assert.match(await server.refusal(`/snapshot.png?window=${window}`, 503), /has not painted it/);
        await assertSnapshot(server, screen);
    });

    test("changes behind it and over it move no number", async (t) => {
        const { painter, behind, window, serve } = await startScene(t);
        await painter.shape(window, { x: 0, y: 0, width: 100, height: 100 });
        const server = await serve("--window", window);
        const numbers = async () => [
            (await server.json("/changes?since=0")).seq,
            (await server.json("/stats")).frames,
        ];
        const before = await numbers();
        assert.ok(before.every(Boolean));
        await painter.fill({ x: 0, y: 0, width: 320, height: 200 }, 0x0000ff, behind);
        await painter.close(await painter.createWindow(COVER, { colour: SECRET }));
        await painter.unmap(window);
        await painter.map(window);
        assert.deepEqual(await numbers(), before);
    });

    test("the pointer's image is not one that another window gives it", async (t) => {
        const { painter, behind, window, serve } = await startScene(t);
        const box = { x: 0, y: 0, width: 16, height: 16 };
        await painter.setPointer(box, SECRET, behind);
        await painter.setPointer(box, 0x0000ff, window);
        await painter.warpPointer(PLACE.x + 10, PLACE.y + 10);
        const server = await serve("--window", window);
        assert.equal(colourAt(await server.snapshot("cursor=1"), 20, 12), 0x0000ff);
        await painter.grabPointer(behind);
        const grabbed = await server.snapshot("cursor=1");
        assert.deepEqual([countSecret(grabbed), colourAt(grabbed, 10, 10)], [0, 0xffffff]);
    });

    test("the pointer is hidden over a sibling within the same frame", async (t) => {
        const { painter, window: parent, serve } = await startScene(t);
        const size = { x: 0, y: 0, width: 90, height: 60 };
        const window = await painter.createWindow(size, { parent, colour: GREEN });
        await painter.createWindow({ ...size, x: 40 }, { parent, colour: SECRET });
        await painter.warpPointer(PLACE.x + 50, PLACE.y + 10);
        const server = await serve("--window", window);
        await assertSnapshot(server, solidPicture(90, 60, GREEN), "cursor=1");
        assert.equal((await server.json("/screen")).pointer, null);
    });

    test("--crop does not name a window that it shows nothing of", async (t) => {
        const { painter, serve } = await startScene(t, { title: "mail" });
        const server = await serve("--crop", "10,10,300,180");
        const titles = async () => (await server.json("/screen")).windows.map((w) => w.title);
        await painter.createWindow({ ...PLACE, width: 100 }, { title: "left" });
        assert.deepEqual(await titles(), ["mail", "left"]);
        await painter.createWindow({ ...PLACE, x: 110, width: 110 }, { title: "right" });
        assert.deepEqual(await titles(), ["left", "right"]);
    });
});
