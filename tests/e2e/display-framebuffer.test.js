// Pixels from Xvfb's own memory, and large grabs that are taken in band by band.
import assert from "node:assert/strict";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
    assertSamePicture, becomesOffline, crop, noisePicture, openStream, paste, scratchFolder, solidPicture, startPainter,
    startRelay, startTilecast, startXvfb, stopAtEnd, until,
} from "../support/index.js";
import { Site } from "./run-support.js";

async function mapped(t, screen = {}) {
    const folder = scratchFolder();
    const xvfb = await stopAtEnd(t, startXvfb({ ...screen, args: ["-fbdir", folder] }));
    const painter = await stopAtEnd(t, startPainter(xvfb.display));
    const file = join(folder, "Xvfb_screen0");
    const serve = (...args) => stopAtEnd(t, startTilecast(["--display", xvfb.display, ...args]));
    return { xvfb, painter, file, serve };
}

test("it is exact, without the pointer, cropped, and after a resize", async (t) => {
    const { xvfb, painter, file, serve } = await mapped(t);
    const picture = noisePicture(320, 200, 1);
    await painter.put(picture);
    const pointer = { x: 0, y: 0, width: 4, height: 4 };
    await painter.setPointer(pointer, 0xff00ff);
    await painter.warpPointer(0, 0);
    const server = await serve("--framebuffer", file);
    assert.equal((await server.json("/stats")).source.method, "framebuffer");
    assertSamePicture(await server.snapshot(), picture);
    await painter.setPointer(pointer, 0x00ff00);
    assertSamePicture(await server.snapshot("cursor=1&crop=0,0,4,4"), solidPicture(4, 4, 0x00ff00));
    const confined = await serve("--framebuffer", file, "--crop=7,9,100,90");
    assertSamePicture(await confined.snapshot(), crop(picture, { x: 7, y: 9, width: 100, height: 90 }));
    const stream = await stopAtEnd(t, openStream(server, "cursor=0"));
    await xvfb.resize(200, 150);
    await painter.put(noisePicture(200, 150, 2));
    await stream.shows(noisePicture(200, 150, 2));
});

test("other depths give what the usual way gives", async (t) => {
    for (const depth of [8, 16, 30]) {
        const { xvfb, file, serve } = await mapped(t, { depth });
        const [direct, usual] = [await serve("--framebuffer", file), await serve()];
        await xvfb.client("xsetroot", "-mod", 5, 7, "-fg", "#ff8000", "-bg", "#2040c0");
        assertSamePicture(await direct.snapshot(), await usual.snapshot());
    }
});

test("no picture holds half of a request", async (t) => {
    const screen = { width: 1600, height: 1200 };
    const { painter, file, serve } = await mapped(t, screen);
    const server = await serve("--framebuffer", file);
    let drawing = true;
    const drawn = (async () => {
        for (let colour = 1; drawing; colour++) await painter.fill({ x: 0, y: 0, ...screen }, colour % 256);
    })();
    try {
        for (let round = 0; round < 30; round++) {
            const column = await server.snapshot("crop=800,0,1,1200");
            assertSamePicture(column, solidPicture(1, 1200, column.data[2]));
        }
    } finally {
        drawing = false;
        await drawn;
    }
});

test("a file that is another's, none at all, or cut short is named", async (t) => {
    const [one, other] = [await mapped(t), await mapped(t)];
    await becomesOffline(await one.serve("--framebuffer", other.file), /not the screen of this display/);
    const junk = join(scratchFolder(), "junk");
    const server = await one.serve("--framebuffer", junk);
    await becomesOffline(server, /cannot open/);
    writeFileSync(junk, "x".repeat(5000));
    await becomesOffline(server, /not a screen's file/);
    const cut = await other.serve("--framebuffer", other.file);
    await cut.snapshot();
    truncateSync(other.file, 20_000);
    await becomesOffline(cut, /cut short/);
});

test("a file that is cut between its check and its reading gives no crash, and no picture", async (t) => {
    const { xvfb, painter, file } = await mapped(t);
    const grabServer = Buffer.from([36, 0, 1, 0]);
    let grabCount = 0;
    const { display } = await stopAtEnd(t, startRelay(xvfb, { alter: (requests) => (grabCount += requests.includes(grabServer)) }));
    const server = await stopAtEnd(t, startTilecast(["--display", display, "--framebuffer", file, "--cursor=0"]));
    const stream = await stopAtEnd(t, openStream(server));
    const [place, green] = [{ x: 0, y: 0, width: 320, height: 200 }, solidPicture(320, 200, 0x00ff00)];
    await painter.put(green);
    await stream.shows(green);
    await painter.alone(async () => {
        grabCount = 0;
        await painter.fill(place, 0xff0000);
        await until(() => grabCount > 0); // The server has checked the file, and waits for its turn.
        truncateSync(file, 20_000);
    });
    await becomesOffline(server, /cut short/);
    await stream.shows(green);
});

test("a large change comes whole through the usual way too", async (t) => {
    const { painter, serve } = await mapped(t, { width: 1700, height: 1500 });
    const server = await serve("--cursor=0");
    const stream = await stopAtEnd(t, openStream(server));
    const picture = solidPicture(1700, 1500, 0);
    for (const place of [{ x: 0, y: 0, width: 1700, height: 1500 }, { x: 5, y: 70, width: 1690, height: 1300 }]) {
        await painter.fill(place, place.height);
        paste(picture, solidPicture(place.width, place.height, place.height), place.x, place.y);
        await stream.shows(picture);
    }
});

test("`run` uses it", async (t) => {
    const job = await new Site(t).start([]);
    assert.equal((await (await job.fetch("/stats")).json()).source.method, "framebuffer");
    assert.equal(await job.exit(0), 0);
});
