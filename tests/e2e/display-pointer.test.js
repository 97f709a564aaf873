import assert from "node:assert/strict";
import { test } from "node:test";
import {
    assertSnapshot, colourAt, copyPicture, hideExtension, openStream, paint, paste, solidPicture, startDesktop,
    startPainter, startRelay, startTilecast, startXvfb, stopAtEnd,
} from "../support/index.js";

function withPointer(picture, shape, colour, x, y) {
    const image = solidPicture(shape.width, shape.height, colour);
    return paste(copyPicture(picture), image, x - shape.x, y - shape.y);
}

test("the pointer is drawn at its hotspot, and only where it is asked for", async (t) => {
    const { xvfb, painter, server } = await stopAtEnd(t, startDesktop());
    const picture = await paint(painter, xvfb, 1);
    const shown = await stopAtEnd(t, openStream(server));
    const hidden = await stopAtEnd(t, openStream(server, "cursor=0"));
    await hidden.shows(picture);
    const picturesBefore = hidden.eventsOf("picture").length;

    const shape = { x: 3, y: 5, width: 12, height: 9 };
    await painter.setPointer(shape, 0xff00ff);
    const [right, bottom] = [xvfb.width - 1, xvfb.height - 1];
    const places = [
        [0, 0],
        [right, 0],
        [0, bottom],
        [right, bottom],
        [63, 64],
        [64, 64],
    ];
    for (const [x, y] of places) {
        await painter.warpPointer(x, y);
        const expected = withPointer(picture, shape, 0xff00ff, x, y);
        await shown.shows(expected);
        await assertSnapshot(server, expected, "cursor=1");
        await assertSnapshot(server, picture);
        const { pointer } = await server.json("/screen");
        assert.deepEqual([pointer.x, pointer.y], [x, y]);
    }

    const other = { x: 0, y: 19, width: 30, height: 20 };
    await painter.setPointer(other, 0x00ff80);
    await shown.shows(withPointer(picture, other, 0x00ff80, 64, 64));

    // Once this has arrived, so has anything that the pointer caused.
    await painter.fill({ x: 0, y: 0, width: 1, height: 1 }, 0x123456);
    await hidden.shows(paste(picture, solidPicture(1, 1, 0x123456), 0, 0));
    assert.equal(hidden.eventsOf("picture").length, picturesBefore + 1);
});

test("a window's pointer counts from its corner", async (t) => {
    const { painter, server } = await stopAtEnd(t, startDesktop());
    const place = { x: 40, y: 30, width: 100, height: 80 };
    const window = await painter.createWindow(place);
    const picture = await paint(painter, place, 2, window);
    const shape = { x: 1, y: 2, width: 6, height: 7 };
    await painter.setPointer(shape, 0xff00ff);
    await painter.warpPointer(50, 55);
    const expected = withPointer(picture, shape, 0xff00ff, 10, 25);
    await assertSnapshot(server, expected, `window=${window}&cursor=1`);
});

async function assertArrow({ xvfb, painter, server }) {
    await painter.fill({ x: 0, y: 0, width: xvfb.width, height: xvfb.height }, 0x808080);
    await painter.warpPointer(20, 30);
    const picture = await server.snapshot("cursor=1");
    const colours = [
        [20, 30],
        [22, 36],
        [19, 30],
    ].map(([x, y]) => colourAt(picture, x, y));
    assert.deepEqual(colours, [0xffffff, 0x000000, 0x808080]);
}

test("without XFixes it is an arrow", async (t) => {
    const xvfb = await stopAtEnd(t, startXvfb());
    const painter = await stopAtEnd(t, startPainter(xvfb.display));
    const { display } = await stopAtEnd(t, startRelay(xvfb, { alter: hideExtension("XFIXES") }));
    await assertArrow({ xvfb, painter, server: await stopAtEnd(t, startTilecast(["--display", display])) });
});

test("so is one whose image X withholds, since its maker has exited", async (t) => {
    const desktop = await stopAtEnd(t, startDesktop());
    await desktop.xvfb.client("xsetroot", "-cursor_name", "crosshair");
    await assertArrow(desktop);
});
