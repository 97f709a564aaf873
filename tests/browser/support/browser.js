// Chromium's headless shell, which opens a page for half the processor time of the whole browser. Its pages
// fail their test on any error or breach of the CSP.
import assert from "node:assert/strict";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { PATIENCE_MS, assertSamePicture, atEnd, decodePng, findBrowser, until } from "../../support/index.js";

const FLAGS = [
    "--disable-gpu",
    "--force-color-profile=srgb",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*",
];

const browsers = new Map();

after(async () => {
    for (const browser of browsers.values()) await browser.close();
});

/** An emulated density would lay out in whole CSS pixels, which a real display does not. */
async function newContext(density, options) {
    if (!browsers.has(density)) {
        const executablePath = await findBrowser("headless");
        const args = [...FLAGS, `--force-device-scale-factor=${density}`];
        browsers.set(density, await chromium.launch({ executablePath, args }));
    }
    const viewport = density === 1 ? { width: 900, height: 600 } : null;
    return browsers.get(density).newContext({ viewport, ...options });
}

/**
 * Opens a page until the test ends. The options are those of a Playwright context, the display's
 * `density`, and `prepare`, which gets the page while it is still blank. `page.requests` lists all
 * that it has asked for.
 */
export async function openPage(t, url, { prepare, density = 1, ...options } = {}) {
    const context = await newContext(density, options);
    context.setDefaultTimeout(PATIENCE_MS);
    const page = Object.assign(await context.newPage(), { requests: [], faults: [] });
    page.on("request", (request) => page.requests.push(request));
    page.on("pageerror", (error) => page.faults.push(error.stack));
    page.on("console", (message) => {
        if (/Content.Security.Policy/i.test(message.text())) page.faults.push(message.text());
    });
    atEnd(t, async () => {
        await context.close();
        assert.deepEqual(page.faults, []);
    });
    await prepare?.(page);
    await page.goto(url);
    return page;
}

/** Waits for the page's <tilecast-view> to be in a state, and gives the words that it shows. */
export async function reaches(page, state) {
    const read = (view) => [view.getAttribute("state"), view.shadowRoot?.querySelector(".words").textContent];
    return until(async () => {
        const [found, words] = await page.locator("tilecast-view").evaluate(read);
        assert.equal(found, state);
        return words;
    });
}

/** Runs in the page, on a canvas or an image. `unpackPixels` takes what it gives. */
export function readPixels(source) {
    const { naturalWidth: width = source.width, naturalHeight: height = source.height } = source;
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(source, 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    let text = "";
    for (let at = 0; at < data.length; at += 8192) {
        text += String.fromCharCode.apply(null, data.subarray(at, at + 8192));
    }
    return { width, height, base64: btoa(text) };
}

export function unpackPixels({ width, height, base64 }) {
    return { width, height, data: Buffer.from(base64, "base64") };
}

/** The pixels of a canvas, or of an image. */
export async function pixelsOf(locator) {
    return unpackPixels(await locator.evaluate(readPixels));
}

/** Waits until the canvas of the page's <tilecast-view> holds exactly this picture. */
export async function shows(page, expected) {
    const canvas = page.locator("tilecast-view [part=picture]");
    await until(async () => assertSamePicture(await pixelsOf(canvas), expected));
}

/** What the user sees of the page, in the device's pixels. */
export async function screenshotOf(page) {
    return decodePng(await page.screenshot({ caret: "initial" }));
}

export async function hasText(locator, pattern) {
    await until(async () => assert.match(await locator.textContent(), pattern));
}

export function streamCount(server, count, options) {
    const streams = async () => (await server.json("/stats", options)).clients.streams;
    return until(async () => assert.equal(await streams(), count));
}

/** A headless tab is always visible, so this says otherwise as the browser would. */
export function setHidden(page, hidden) {
    return page.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
}

/** From now on, the page sets no timer that has a delay. */
export function stopTimers(page) {
    return page.evaluate(() => {
        const { setTimeout } = window;
        window.setTimeout = (action, ms) => (ms ? 0 : setTimeout(action));
    });
}

/** The point of the picture that shows at `x, y` of the window. */
export async function pointUnder(page, x, y) {
    const canvas = page.locator("tilecast-view [part=picture]");
    const box = await canvas.boundingBox();
    const scale = (await canvas.evaluate(({ width }) => width)) / box.width;
    return [(x - box.x) * scale, (y - box.y) * scale];
}
