// Windows by their titles and their keys.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSamePicture, decodePng, keeper, runTilecast, solidPicture, startPainter, startTilecast, until } from "../support/index.js";
import { desktopFor } from "./server-support.js";

const PLACE = { x: 10, y: 10, width: 40, height: 30 };
const solid = (colour) => solidPicture(40, 30, colour);

test("title= is the topmost window whose title contains it", async (t) => {
    const { xvfb, painter, server } = await desktopFor(t);
    const lower = await painter.createWindow(PLACE, { colour: 0xff0000, title: "Grüße one" });
    await painter.createWindow(PLACE, { colour: 0x00ff00, title: "Grüße two" });
    assertSamePicture(await server.snapshot("title=Grüße"), solid(0x00ff00));
    assertSamePicture(await server.snapshot("title=e+one&stable=10"), solid(0xff0000));
    await painter.raise(lower);
    assertSamePicture(await server.snapshot("title=Grüße"), solid(0xff0000));
    const shot = await runTilecast(["shot", "--display", xvfb.display, "--title", "two"]);
    assertSamePicture(decodePng(shot.stdout), solid(0x00ff00));
    assert.match(await server.refusal("/snapshot.png?title=three", 404), /"three"/);
    await server.refusal(`/snapshot.png?title=one&window=${lower}`, 400);

    const confined = await keeper(t)(startTilecast(["--display", xvfb.display, "--crop=0,0,9,9"]));
    await confined.refusal("/snapshot.png?title=one", 403);
});

test("a key outlives the server, and does not pass to the next window with that id", async (t) => {
    const { xvfb, server } = await desktopFor(t);
    const first = await keeper(t)(startPainter(xvfb.display));
    const id = await first.createWindow(PLACE, { colour: 0xff0000 });
    const [{ key }] = (await server.json("/screen")).windows;
    const query = `window=${id}&window_key=${key}`;
    const other = await keeper(t)(startTilecast(["--display", xvfb.display]));
    assertSamePicture(await other.snapshot(query), solid(0xff0000));

    await first.stop();
    await until(async () => (await server.json("/screen")).windows.length === 0);
    const second = await keeper(t)(startPainter(xvfb.display));
    assert.equal(await second.createWindow(PLACE, { colour: 0x00ff00 }), id);
    assert.match(await other.refusal(`/stream?${query}`, 404), /has closed/);
    assertSamePicture(await other.snapshot(`window=${id}`), solid(0x00ff00));
    await server.refusal(`/snapshot.png?window_key=${key}`, 400);
});

test("/stats says when the saver is why the screen is black", async (t) => {
    const { xvfb, server } = await desktopFor(t);
    for (const [command, cause] of [["activate", "screen saver"], ["reset", null]]) {
        await xvfb.client("xset", "s", command);
        await until(async () => assert.equal((await server.json("/stats")).blanked_by, cause));
    }
});
