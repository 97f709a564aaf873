// Reading a screen that is larger than the window, on a desk and on a phone.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { imageSource, seededPicture, startTilecast, until } from "../support/index.js";
import { hasText, openPage, pointUnder, reaches, stopTimers } from "./support/browser.js";
import { PHONE, fingersOn, line } from "./support/user.js";

const [WIDTH, HEIGHT] = [2000, 1236];
/** Of the picture's place in the window. */
const MIDDLE = [450, 322];

let server;
before(async () => (server = await startTilecast(imageSource(seededPicture(WIDTH, HEIGHT, 1)))));
after(() => server.stop());

async function openViewer(t, options) {
    const page = await openPage(t, server.url, options);
    await hasText(page.locator("#readout"), /2000 × 1236/);
    return page;
}

const scaleOf = async (page) => (await page.locator("[part=picture]").boundingBox()).width / WIDTH;

function isUnder(page, at, [x, y], slack = 3) {
    return until(async () => {
        const [foundX, foundY] = await pointUnder(page, ...at);
        const found = `${foundX}, ${foundY} is not ${x}, ${y}`;
        assert.ok(Math.hypot(foundX - x, foundY - y) <= slack, found);
    });
}

test("the wheel, the keys and a double click zoom about the pointer", async (t) => {
    const page = await openViewer(t);
    const fitted = await scaleOf(page);
    const at = [700, 200];
    await page.mouse.move(...at);
    const point = await pointUnder(page, ...at);
    const ways = [
        () => page.mouse.wheel(0, -120),
        () => page.keyboard.press("+"),
        () => page.keyboard.press("1"),
        () => page.keyboard.press("="),
        () => page.mouse.wheel(0, -360),
    ];
    for (const zoomIn of ways) {
        const before = await scaleOf(page);
        await zoomIn();
        await until(async () => (await scaleOf(page)) > 1.1 * before);
        await isUnder(page, at, point);
    }
    await hasText(page.locator("#readout"), / 28\d% /);

    const scales = [];
    for (let i = 0; i < 8; i++) {
        await page.keyboard.press("-");
        scales.push(await scaleOf(page));
    }
    assert.ok(scales.includes(1), "it stops at 1:1 on its way");
    assert.equal(scales.at(-1), fitted);
    await until(() => page.url() === `${server.url}/`);

    await page.mouse.dblclick(...at);
    assert.equal(await scaleOf(page), 1);
    await isUnder(page, at, point);
    await page.keyboard.press("0");
    assert.equal(await scaleOf(page), fitted);
});

test("1:1 opens in the middle, pans at once, and keeps its place", async (t) => {
    const page = await openViewer(t);
    await page.getByRole("button", { name: "1:1" }).click();
    await isUnder(page, MIDDLE, [1000, 618]);
    await page.keyboard.press("ArrowRight");
    await page.keyboard.press("ArrowUp");
    await isUnder(page, MIDDLE, [1080, 538]);
    await page.mouse.move(400, 300);
    await page.mouse.down();
    await page.mouse.move(300, 250, { steps: 3 });
    await page.mouse.up();
    const place = [1180, 588];
    await isUnder(page, MIDDLE, place);

    await page.keyboard.press("1");
    assert.ok((await scaleOf(page)) < 1);
    await page.keyboard.press("1");
    await isUnder(page, MIDDLE, place);
    await page.keyboard.press("g");
    await page.waitForURL(/\?zoom=actual&at=11\d\d,5\d\d&gray=1$/);
    await page.reload();
    await isUnder(page, MIDDLE, place);
    await page.setViewportSize({ width: 700, height: 444 });
    await isUnder(page, [350, 244], place);
});

test("two fingers zoom about their middle, and one pans", async (t) => {
    const page = await openViewer(t, PHONE);
    const touch = await fingersOn(page);
    const fitted = await scaleOf(page);
    const at = [140, 365];
    const point = await pointUnder(page, ...at);
    await touch([line([120, 365], [60, 365]), line([160, 365], [220, 365])]);
    await until(async () => Math.abs((await scaleOf(page)) / fitted - 4) < 0.05);
    await isUnder(page, at, point, 12);
    assert.equal(await page.evaluate(() => visualViewport.scale), 1, "the page is not zoomed");
    await touch([line(at, [200, 400])]);
    await isUnder(page, [200, 400], point, 12);
});

test("in full screen the menus work, and the bar comes at a touch", async (t) => {
    const page = await openViewer(t, PHONE);
    const barShows = async () => (await page.locator("#bar").boundingBox()).y === 0;
    await page.getByRole("button", { name: "Full screen" }).tap();
    await until(async () => (await page.locator("tilecast-view").boundingBox()).y === 0);
    await until(async () => (await page.locator("#bar").boundingBox()).y < -80);
    await stopTimers(page); // Or the bar would slide away again.
    await page.touchscreen.tap(180, 600);
    await page.getByRole("button", { name: "Choose the picture" }).tap();
    await page.getByLabel("Gray").tap();
    await until(() => page.url().endsWith("?gray=1"));
    await reaches(page, "live");
    assert.ok(await barShows());
    await page.getByRole("button", { name: "Full screen" }).tap();
    await until(() => page.evaluate(() => document.fullscreenElement === null));
});
