// The viewer on a slow link, and the player with drafts.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    FILM_PLACE,
    assertSamePicture,
    crop,
    decodePng,
    filmFrame,
    keeper,
    runTilecast,
    startFilm,
    startSlowLink,
    until,
} from "../support/index.js";
import { splitPpms } from "../e2e/command-support.js";
import { corrupt, good } from "../viewer/fixtures.js";
import { hasText, openPage, pixelsOf, reaches, shows } from "./support/browser.js";
import * as firefox from "./support/firefox.js";
import { drop, opens, savedBy, seekTo } from "./support/player.js";
import { paintedDesktop } from "./support/scenes.js";

const CANVAS = "tilecast-view [part=picture]";

async function slowCinema(t) {
    const desktop = await paintedDesktop(t);
    const link = await keeper(t)(startSlowLink(desktop.server.url, { mbits: 1.5 }));
    return { ...desktop, link };
}

const FRAMES = Array.from({ length: 600 }, (_, index) => filmFrame(index));
const sameAs = (picture) => (frame) => frame.data.equals(crop(picture, FILM_PLACE).data);

function assertResemblesFilm(picture) {
    const { data } = crop(picture, FILM_PLACE);
    const errorOf = (frame) => data.reduce((sum, byte, i) => sum + Math.abs(byte - frame.data[i]), 0) / data.length;
    const least = Math.min(...FRAMES.map(errorOf));
    assert.ok(least > 0 && least < 4, `it is ${least} from the nearest frame`);
}

for (const codec of ["vp8", "jpeg"]) {
    test(`a slow link gets ${codec} drafts and exact PNGs, and then sharpens`, async (t) => {
        const { painter, server, link, picture } = await slowCinema(t);
        const prepare = (page) =>
            codec === "jpeg" &&
            page.context().route("**/lossy.js", async (route) => {
                const response = await route.fetch();
                await route.fulfill({ response, body: `delete globalThis.VideoDecoder; ${await response.text()}` });
            });
        const page = await openPage(t, link.url, { prepare });
        await shows(page, picture);
        await hasText(page.locator("#fidelity"), /Exact/);
        const stream = page.requests.map((request) => new URL(request.url())).find(({ pathname }) => pathname === "/stream");
        assert.equal(stream.searchParams.get("draft").split(",")[0], codec);

        const film = startFilm(t, painter);
        await hasText(page.locator("#fidelity"), /Draft/);
        await until(async () => assertResemblesFilm(await pixelsOf(page.locator(CANVAS))));
        const rest = { x: 181, y: 0, width: 149, height: 210 };
        assertSamePicture(crop(await pixelsOf(page.locator(CANVAS)), rest), crop(picture, rest));
        const saved = await savedBy(page, () => page.keyboard.press("s"));
        assert.ok(FRAMES.some(sameAs(decodePng(saved.bytes))));

        await film.stop();
        await shows(page, await server.snapshot());
        await hasText(page.locator("#fidelity"), /Exact/);
    });
}

test("the switch for exact only ends drafts", async (t) => {
    const { painter, link, picture } = await slowCinema(t);
    const page = await openPage(t, link.url);
    await shows(page, picture);
    startFilm(t, painter);
    await hasText(page.locator("#fidelity"), /Draft/);
    await page.keyboard.press("e");
    await hasText(page.locator("#fidelity"), /Exact/);
    assert.match(page.url(), /exact=1/);
    assert.ok(FRAMES.some(sameAs(await pixelsOf(page.locator(CANVAS)))));
});

test("a proxy that refuses receipts still lets the picture through", async (t) => {
    const { painter, server, link } = await slowCinema(t);
    const prepare = (page) => page.context().route("**/receipt", (route) => route.fulfill({ status: 405 }));
    const page = await openPage(t, link.url, { prepare });
    await painter.put(filmFrame(1));
    await shows(page, await server.snapshot());
    assert.ok(page.requests.some((request) => request.url().endsWith("/receipt")));
});

test("Firefox shows drafts, and sharpens", async (t) => {
    const { painter, server, link, picture } = await slowCinema(t);
    const tab = await firefox.openTab(t, link.url);
    await firefox.shows(tab, picture);
    const film = startFilm(t, painter);
    await firefox.hasText(tab, "#fidelity", /Draft/);
    await until(async () => assertResemblesFilm(await firefox.pixelsOf(tab)));
    await film.stop();
    await firefox.shows(tab, await server.snapshot());
});

test("the player shows what `decode` does, at any place among drafts", async (t) => {
    const page = await openPage(t, (await paintedDesktop(t)).server.url);
    for (const { name, bytes } of good.filter((each) => each.name.startsWith("draft"))) {
        const expected = splitPpms((await runTilecast(["decode", "-", "-o", "-"], { input: bytes })).stdout);
        await drop(page, bytes, `${name}.tcs`);
        await opens(page, `${name}.tcs`);
        await seekTo(page, 1e6);
        for (const picture of expected.reverse()) {
            await until(async () => assertSamePicture(await pixelsOf(page.locator(CANVAS)), picture, { tolerance: 12 }));
            await page.locator("tilecast-view").evaluate((view) => view.step(-1));
        }
    }
});

test("damaged lossy data is named as such", async (t) => {
    const { server } = await paintedDesktop(t);
    for (const { bytes, error } of corrupt.filter(({ inCodec }) => inCodec)) {
        const prepare = (page) => page.context().route("**/stream?*", (route) => route.fulfill({ body: bytes }));
        const page = await openPage(t, server.url, { prepare });
        await until(async () => assert.match(await reaches(page, "reconnecting"), new RegExp(error)));
    }
});
