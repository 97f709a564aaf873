// window=, monitor= and /screen.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
    assertSnapshot, colourAt, crop, openStream, paint, paste, solidPicture, startDesktop, startPainter, startXterm,
    stopAtEnd, until,
} from "../support/index.js";
import { LONG } from "./server-support.js";

const PLACE = { x: 30, y: 20, width: 150, height: 100 };

async function sourceRect(server, query) {
    const response = await server.fetch(`/snapshot.png?${query}`);
    await response.arrayBuffer();
    return response.headers.get("X-Source-Rect");
}

test("a window is true when covered, and is followed until it closes", async (t) => {
    const { painter, server } = await stopAtEnd(t, startDesktop());
    const window = await painter.createWindow(PLACE, { border: 3 });
    await painter.createWindow({ x: 60, y: 0, width: 200, height: 90 }, { colour: 0xff0000 });
    let picture = await paint(painter, PLACE, 1, window);
    const query = `window=0x${window.toString(16)}`;
    const screen = await server.snapshot();
    await assertSnapshot(server, picture, query);
    await assertSnapshot(server, screen);
    assert.equal(await sourceRect(server, query), "33,23,150,100");

    const stream = await stopAtEnd(t, openStream(server, `window=${window}&cursor=0`));
    await painter.fill({ x: 70, y: 10, width: 5, height: 5 }, 0x00ff00, window);
    await stream.shows(paste(picture, solidPicture(5, 5, 0x00ff00), 70, 10));

    await painter.move(window, -50, 150);
    assert.equal(await sourceRect(server, query), "-47,153,150,100");
    await assertSnapshot(server, picture, query);

    for (const size of [
        { width: 700, height: 450 },
        { width: 65, height: 33 },
    ]) {
        await painter.resize(window, size.width, size.height);
        picture = await paint(painter, size, size.width, window);
        await stream.shows(picture);
    }
    const part = { x: 5, y: 6, width: 20, height: 10 };
    await assertSnapshot(server, crop(picture, part), `${query}&crop=5,6,20,10`);

    await painter.unmap(window);
    assert.match(await server.refusal(`/snapshot.png?${query}`, 503), /is hidden/);
    picture = await paint(painter, picture, 2, window);
    await painter.map(window);
    await stream.shows(picture);

    await painter.close(window);
    assert.match(await server.refusal(`/snapshot.png?${query}`, 404), /window 0x/);
    await until(() => stream.ended);
    assert.match(stream.eventsOf("heartbeat").at(-1).reason, /has closed/);
});

test("a program that is started again is found under its old window id", async (t) => {
    const { xvfb, server } = await stopAtEnd(t, startDesktop());
    const ids = new Set();
    for (const seed of [1, 2]) {
        const program = await stopAtEnd(t, startPainter(xvfb.display));
        const window = await program.createWindow(PLACE);
        await assertSnapshot(server, await paint(program, PLACE, seed, window), `window=${window}`);
        ids.add(window);
        await program.stop();
        await until(async () => (await server.json("/screen")).windows.length === 0);
    }
    assert.equal(ids.size, 1);
    assert.match(await server.refusal(`/snapshot.png?window=${[...ids][0]}`, 404), /window/);
});

describe("the first picture of a covered window", { concurrency: true }, () => {
    async function coveredWindow(t) {
        const { painter, server } = await stopAtEnd(t, startDesktop());
        const window = await painter.createWindow(PLACE);
        const picture = await paint(painter, PLACE, 3, window);
        await painter.createWindow({ ...PLACE, x: 80 }, { colour: 0xff0000 });
        return { painter, server, window, picture, query: `window=${window}` };
    }

    for (const kind of ["dropBackground", "makeBare"]) {
        for (const delayMs of [0, 700]) {
            test(`waits for its program to paint: ${kind}, ${delayMs} ms`, async (t) => {
                const { painter, server, window, picture, query } = await coveredWindow(t);
                await painter[kind](window);
                await Promise.all([painter.repaintWhenExposed(window, delayMs), assertSnapshot(server, picture, query)]);
            });
        }
    }

    test("is refused while its program is stopped, and true afterwards", async (t) => {
        const { xvfb, painter, server } = await stopAtEnd(t, startDesktop());
        const xterm = await stopAtEnd(t, startXterm(xvfb));
        const screen = await server.snapshot(`idle=1&stable=300&${LONG}`);
        const [{ id, ...place }] = (await server.json("/screen")).windows;
        const seen = crop(screen, { ...place, width: 300, height: 180 });
        await painter.createWindow({ x: 0, y: 0, width: 200, height: 100 }, { colour: 0xff0000 });
        xterm.signal("SIGSTOP");
        assert.match(await server.refusal(`/snapshot.png?window=${id}`, 503), /has not painted it where it is covered/);
        xterm.signal("SIGCONT");
        await until(() => assertSnapshot(server, seen, `window=${id}&crop=0,0,300,180`));
    });

    test("needs no painting where a terminal has no text", async (t) => {
        const { xvfb, painter, server } = await stopAtEnd(t, startDesktop());
        await stopAtEnd(t, startXterm(xvfb));
        await painter.createWindow({ x: 100, y: 100, width: 50, height: 50 }, { colour: 0xff0000 });
        const [{ id }] = (await server.json("/screen")).windows;
        assert.equal(colourAt(await server.snapshot(`window=${id}`), 120, 120), 0xffffff);
    });
});

test("the screen is not stale where a window is followed", async (t) => {
    const { xvfb, painter, server } = await stopAtEnd(t, startDesktop());
    const window = await painter.createWindow({ x: 50, y: 50, width: 200, height: 150 });
    await server.snapshot(`window=${window}`);
    const picture = await server.snapshot();
    for (const [i, colour] of [0x0000ff, 0x00ff00, 0xff8000].entries()) {
        await painter.floodAndWarp(window, colour, i, i);
        await assertSnapshot(server, paste(picture, solidPicture(200, 150, colour), 50, 50));
    }
    for (let round = 0; round < 2; round++) {
        await xvfb.client("xset", "s", "noblank", "s", "activate");
        assert.equal(colourAt(await server.snapshot(), 100, 100), 0);
        await xvfb.client("xset", "s", "reset");
        await assertSnapshot(server, picture);
    }
});

test("a window moves, hides and closes with its frame, and leaves out pop-ups", async (t) => {
    const { painter, server } = await stopAtEnd(t, startDesktop());
    const frame = await painter.createWindow({ x: 10, y: 10, width: 200, height: 150 });
    const window = await painter.createWindow(PLACE, { parent: frame });
    const picture = await paint(painter, PLACE, 4, window);
    const button = { x: 5, y: 7, width: 30, height: 12 };
    await painter.createWindow(button, { parent: window, colour: 0x0000ff });
    await painter.createWindow({ ...button, x: 60, y: 60 }, { popUp: true, colour: 0xff0000 });
    const query = `window=${window}`;
    await assertSnapshot(server, paste(picture, solidPicture(30, 12, 0x0000ff), 5, 7), query);
    await painter.move(frame, 50, 0);
    assert.equal(await sourceRect(server, query), "80,20,150,100");
    await painter.unmap(frame);
    await server.refusal(`/snapshot.png?${query}`, 503);
    await painter.close(frame);
    await server.refusal(`/snapshot.png?${query}`, 404);
    assert.match(await server.refusal("/snapshot.png?window=0x7654321", 404), /no window 0x7654321/);
});

test("without Composite a window is its part of the screen, unless it is covered", async (t) => {
    const screen = { args: ["-extension", "Composite"] };
    const { painter, server } = await stopAtEnd(t, startDesktop({ screen }));
    const window = await painter.createWindow(PLACE);
    const picture = await paint(painter, PLACE, 5, window);
    await assertSnapshot(server, picture, `window=${window}`);
    await painter.move(window, -50, 0);
    const visible = crop(picture, { x: 50, y: 0, width: 100, height: 100 });
    await assertSnapshot(server, visible, `window=${window}`);
    const cover = await painter.createWindow({ x: 99, y: 99, width: 20, height: 20 });
    assert.match(await server.refusal(`/snapshot.png?window=${window}`, 503), /is covered/);
    await painter.move(cover, 100, 99);
    await assertSnapshot(server, visible, `window=${window}`);
});

test("a monitor is found by name or index, and followed", async (t) => {
    const { xvfb, painter, server } = await stopAtEnd(t, startDesktop());
    const picture = await paint(painter, xvfb, 6);
    const side = { x: 170, y: 10, width: 150, height: 120 };
    await xvfb.addMonitor("SIDE", side);
    const { monitors } = await server.json("/screen");
    const index = monitors.findIndex(({ name }) => name === "SIDE");
    assert.deepEqual(monitors[index], { ...monitors[index], ...side });
    await assertSnapshot(server, crop(picture, side), "monitor=SIDE");
    await assertSnapshot(server, crop(picture, side), `monitor=${index}`);
    assert.match(await server.refusal("/snapshot.png?monitor=9", 404), /\d \(SIDE\)/);

    const stream = await stopAtEnd(t, openStream(server, "monitor=SIDE&cursor=0"));
    await stream.shows(crop(picture, side));
    const moved = { x: 0, y: 50, width: 99, height: 101 };
    await xvfb.client("xrandr", "--delmonitor", "SIDE");
    await xvfb.addMonitor("SIDE", moved);
    await stream.shows(crop(picture, moved));
});

test("/screen lists what programs show, from bottom to top, with titles as text", async (t) => {
    const { xvfb, painter, server } = await stopAtEnd(t, startDesktop());
    const expected = [];
    async function add(bytes, title, options) {
        const id = await painter.createWindow(PLACE);
        await painter.setTitle(id, bytes, options);
        expected.push({ id, title, ...PLACE });
    }
    const markup = '<b>"☃"</b>\n\u001b[2J';
    await add(markup, markup);
    await add("café", "café", { legacy: true });
    const compound = Buffer.from("\x1b-L\xbf\xe0\xd8 \x1b%G\xe2\x80\x94\x1b%@ \x1b$(BF|K\\", "latin1");
    await add(compound, "При — 日本", { compound: true });
    await add(Buffer.from("\x1b$(Zunknown"), "", { compound: true });
    await add(Buffer.from("61ffeda080f490808062e298", "hex"), "ab");
    await add("☃".repeat(500), "☃".repeat(85));

    const frame = await painter.createWindow({ x: 5, y: 6, width: 200, height: 150 });
    const inner = await painter.createWindow({ x: 1, y: 1, width: 190, height: 140 }, { parent: frame });
    const id = await painter.createWindow(PLACE, { parent: inner, title: "framed" });
    await painter.manage(id);
    expected.push({ id, title: "framed", ...PLACE, x: 36, y: 27 });

    await painter.unmap(await painter.createWindow(PLACE, { title: "hidden" }));
    await painter.createWindow({ ...PLACE, x: -500 }, { title: "off the screen" });
    await painter.raise(expected[0].id);
    expected.push(expected.shift());

    const { width, height, windows } = await server.json("/screen");
    assert.deepEqual([width, height], [xvfb.width, xvfb.height]);
    assert.deepEqual(windows, expected.map((window, i) => ({ ...window, key: windows[i].key })));
});
