// /stream.mjpg in an <img>. Chromium shows a part only once it has the headers of the next.
import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { test } from "node:test";
import {
    assertSamePicture, atEnd, colourAt, crop, reserveDisplay, solidPicture, startXvfb, stopAtEnd, until,
} from "../support/index.js";
import { openPage, screenshotOf } from "./support/browser.js";
import { paintedDesktop, startSite } from "./support/servers.js";

const SCREEN = { x: 0, y: 0, width: 330, height: 210 };
const [FIRST, SECOND] = [0xc02040, 0x20a0e0];
const JPEG_START = Buffer.from([0xff, 0xd8, 0xff]);
const JPEG_END = Buffer.from([0xff, 0xd9]);

async function setUp(t, options) {
    const site = await startSite(t);
    const desktop = await paintedDesktop(t, ["--allow-origin", site.url], options);
    await desktop.painter.fill(SCREEN, FIRST);
    await desktop.server.snapshot();
    site.files["/"] = '<!doctype html><body style="margin: 0"><img>';
    const page = await openPage(t, site.url);
    const load = (url) => page.locator("img").evaluate((image, src) => (image.src = src), url);
    const sees = (colour) =>
        until(async () => {
            const expected = solidPicture(SCREEN.width, SCREEN.height, colour);
            assertSamePicture(crop(await screenshotOf(page), SCREEN), expected, { tolerance: 3 });
        });
    return { ...desktop, site, page, load, sees };
}

test("an <img> on an allowed site follows the screen", async (t) => {
    const { server, painter, load, sees } = await setUp(t);
    await load(`${server.url}/stream.mjpg`);
    await sees(FIRST);
    await painter.fill(SCREEN, SECOND);
    await sees(SECOND);
});

test("a screen that is gone shows as stripes, until it is back, and so does a stopped server", async (t) => {
    const display = reserveDisplay();
    const { server, xvfb, page, load, sees } = await setUp(t, { display });
    const seesStripes = () =>
        until(async () => {
            const picture = await screenshotOf(page);
            const reds = [16, 48, 80].map((x) => Math.round((colourAt(picture, x, 0) >> 16) / 28));
            assert.deepEqual(reds, [5, 1, 5]);
        });
    await load(`${server.url}/stream.mjpg`);
    await sees(FIRST);
    await xvfb.stop();
    await seesStripes();
    await stopAtEnd(t, startXvfb({ display, width: SCREEN.width, height: SCREEN.height }));
    await sees(0);
    await server.stop();
    await seesStripes();
});

// The repeat every second would hide a picture that shows late. So a relay drops the repeats.
test("the first picture and a change each show with no later picture behind them", async (t) => {
    const { server, painter, site, load, sees } = await setUp(t);
    const headers = { Accept: "image/avif,image/webp,*/*" };
    const [upstream] = await once(get(`${server.url}/stream.mjpg`, { headers }), "response");
    atEnd(t, () => upstream.destroy());
    /** What the server wrote, from each chunk that starts a JPEG up to the next such. */
    const bursts = [Buffer.alloc(0)];
    upstream.on("error", () => {}); // The server stops first.
    upstream.on("data", (chunk) => {
        const another = chunk.includes(JPEG_START) && bursts.at(-1).includes(JPEG_START);
        bursts.push(another ? chunk : Buffer.concat([bursts.pop(), chunk]));
    });
    const jpegIn = (burst) =>
        burst.subarray(burst.indexOf(JPEG_START), burst.lastIndexOf(JPEG_END));
    const finished = () => bursts.slice(0, -1);

    const relay = await new Promise((resolve) => {
        site.files["/relay"] = resolve;
        load("/relay");
    });
    relay.writeHead(200, { "Content-Type": upstream.headers["content-type"] });
    const first = await until(() => finished()[0] ?? null);
    relay.write(first);
    await sees(FIRST);

    await painter.fill(SCREEN, SECOND);
    const differs = (burst) => !jpegIn(burst).equals(jpegIn(first));
    relay.write(await until(() => finished().find(differs) ?? null));
    await sees(SECOND);
    assert.equal(relay.destroyed, false);
});
