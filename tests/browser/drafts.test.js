// The viewer on a slow link, and the player with drafts.
import assert from "node:assert/strict";
import { test } from "node:test";
import { splitPpms } from "../e2e/command-support.js";
import { assertSamePicture, crop, decodePng, filmFrame, runTilecast, startFilm, until } from "../support/index.js";
import { corrupt, good } from "../viewer/fixtures.js";
import { hasText, openPage, pixelsOf, reaches, shows } from "./support/browser.js";
import { desktopOnSlowLink, paintedDesktop } from "./support/servers.js";
import { drop, opens, savedBy, seekTo } from "./support/user.js";

const CANVAS = "tilecast-view [part=picture]";

for (const codec of ["vp8", "jpeg"]) {
    test(`a slow link gets ${codec} drafts and exact PNGs, and then sharpens`, async (t) => {
        const { painter, server, link, picture } = await desktopOnSlowLink(t);
        const prepare = (page) =>
            codec === "jpeg" &&
            page.context().route("**/worker/main.js", async (route) => {
                const response = await route.fetch();
                await route.fulfill({ response, body: `delete globalThis.VideoDecoder; ${await response.text()}` });
            });
        const page = await openPage(t, link.url, { prepare });
        await shows(page, picture);
        await hasText(page.locator("#fidelity"), /Exact/);
        const stream = page.requests.map((request) => new URL(request.url())).find(({ pathname }) => pathname === "/stream");
        assert.equal(stream.searchParams.get("draft").split(",")[0], codec);

        const film = startFilm(t, painter);
        await hasText(page.locator("#fidelity"), /Rough|Incomplete/);
        await until(async () => film.assertDraft(await pixelsOf(page.locator(CANVAS))));
        const rest = { x: 181, y: 0, width: 149, height: 210 };
        assertSamePicture(crop(await pixelsOf(page.locator(CANVAS)), rest), crop(picture, rest));
        const saved = await savedBy(page, () => page.keyboard.press("s"));
        film.assertExact(decodePng(saved.bytes));

        await film.stop();
        await shows(page, await server.snapshot());
        await hasText(page.locator("#fidelity"), /Exact/);
    });
}

test("the switch for exact only ends drafts", async (t) => {
    const { painter, link, picture } = await desktopOnSlowLink(t);
    const page = await openPage(t, link.url);
    await shows(page, picture);
    const film = startFilm(t, painter);
    await hasText(page.locator("#fidelity"), /Rough|Incomplete/);
    await page.keyboard.press("e");
    await hasText(page.locator("#fidelity"), /Exact/);
    assert.match(page.url(), /exact=1/);
    await until(async () => film.assertExact(await pixelsOf(page.locator(CANVAS))));
});

test("a proxy that refuses receipts still lets the picture through", async (t) => {
    const { painter, server, link } = await desktopOnSlowLink(t);
    const prepare = (page) => page.context().route("**/receipt", (route) => route.fulfill({ status: 405 }));
    const page = await openPage(t, link.url, { prepare });
    await painter.put(filmFrame(1));
    await shows(page, await server.snapshot());
    await until(() => page.requests.some((request) => request.url().endsWith("/receipt")));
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
