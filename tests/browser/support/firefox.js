// Debian's Firefox. Playwright drives only its own build, so this is Puppeteer, over WebDriver BiDi.
import assert from "node:assert/strict";
import { after } from "node:test";
import puppeteer from "puppeteer-core";
import { PATIENCE_MS, assertSamePicture, atEnd, findBrowser, until } from "../../support/index.js";
import { readPixels, unpackPixels } from "./browser.js";

const PREFERENCES = {
    // Tests use loopback addresses, and Firefox has no business elsewhere.
    "network.dns.disabled": true,
    "dom.ipc.processPrelaunch.enabled": false,
};

let launching;

after(async () => (await launching)?.close());

async function launch() {
    return puppeteer.launch({
        browser: "firefox",
        executablePath: await findBrowser("firefox"),
        extraPrefsFirefox: PREFERENCES,
        defaultViewport: { width: 900, height: 600 },
        timeout: 4 * PATIENCE_MS,
    });
}

/** Opens a tab, in front of the others, until the test ends. An error in it fails the test. */
export async function openTab(t, url) {
    const tab = await (await (launching ??= launch())).newPage();
    tab.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    tab.on("pageerror", (error) => faults.push(error.stack));
    atEnd(t, async () => {
        await tab.close();
        assert.deepEqual(faults, []);
    });
    if (url) await tab.goto(url);
    return tab;
}

/** Waits for the tab's <tilecast-view> to be in a state, and gives the words that it shows. */
export async function reaches(tab, state) {
    await until(async () => assert.equal(await tab.$eval("tilecast-view", (it) => it.state), state));
    return tab.$eval("tilecast-view >>> .words", (words) => words.textContent);
}

export async function pixelsOf(tab) {
    return unpackPixels(await tab.$eval("tilecast-view >>> [part=picture]", readPixels));
}

/** Waits until the canvas of the tab's <tilecast-view> holds exactly this picture. */
export async function shows(tab, expected) {
    await until(async () => assertSamePicture(await pixelsOf(tab), expected));
}

/** The selector may reach into the element with ">>>". */
export async function hasText(tab, selector, pattern) {
    await until(async () => assert.match(await tab.$eval(selector, (it) => it.textContent), pattern));
}
