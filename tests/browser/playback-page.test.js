// Pages and videos that play without tilecast.
import assert from "node:assert/strict";
import { join } from "node:path";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Workshop } from "../e2e/command-support.js";
import { noisePicture } from "../support/index.js";
import * as chromium from "./support/browser.js";
import * as firefox from "./support/firefox.js";
import { paintedDesktop } from "./support/scenes.js";

const shop = new Workshop();
const urlOf = (name) => pathToFileURL(join(shop.folder, name)).href;
/** Together they fill more than one element of a page. */
const NOISE = [1, 2].map((seed) => noisePicture(500, 300, seed));

before(() => shop.output(["encode", shop.rawSource(NOISE), "-o", "noise.html"]));

test("a page plays from a file in Chromium, and asks for nothing else", async (t) => {
    const page = await chromium.openPage(t, urlOf("noise.html"), { offline: true });
    await chromium.shows(page, NOISE[1]);
    const fetched = page.requests.map((it) => it.url()).filter((url) => !url.startsWith("blob:"));
    assert.deepEqual(fetched, [urlOf("noise.html")]);
});

test("and in Firefox", async (t) => {
    await firefox.shows(await firefox.openTab(t, urlOf("noise.html")), NOISE[1]);
});

test("/replay.html plays where it is served, with its marks as text", async (t) => {
    const { server, picture } = await paintedDesktop(t, ["--history=60"]);
    await server.fetch("/snapshot.png");
    await server.fetch("/mark", { method: "POST", body: "<b>login</b>" });
    const page = await chromium.openPage(t, `${server.url}/replay.html`);
    await chromium.shows(page, picture);
    await page.getByText("<b>login</b>").first().waitFor({ state: "attached" });
});
