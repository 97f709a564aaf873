// The live viewer in Firefox.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CONTROL_TOKEN, desktopWithXterm, seededPicture, startFilm, until } from "../support/index.js";
import { streamCount } from "./support/browser.js";
import { hasText, openTab, pixelsOf, reaches, shows } from "./support/firefox.js";
import { desktopOnSlowLink, drawScrollAndResize, paintedDesktop } from "./support/servers.js";

test("Firefox shows the screen exactly, through drawing, scrolling and resizing", async (t) => {
    const desktop = await paintedDesktop(t, ["--token", "secret"]);
    const tab = await openTab(t, desktop.server.url);
    assert.equal(await reaches(tab, "unauthorized"), "This screen needs a token");
    await tab.keyboard.type("secret\n");
    await drawScrollAndResize(desktop, (picture) => shows(tab, picture));
    await hasText(tab, "#readout", /^201 × 133 · (still|\d+ fps)/);
});

test("behind another tab it holds no stream, and shows the present on return", async (t) => {
    const { server, painter, picture } = await paintedDesktop(t);
    const tab = await openTab(t, server.url);
    await shows(tab, picture);
    const other = await openTab(t);
    for (const seed of [2, 3]) {
        await other.bringToFront();
        await reaches(tab, "idle");
        await streamCount(server, 0);
        const later = seededPicture(330, 210, seed);
        await painter.put(later);
        await tab.bringToFront();
        await shows(tab, later);
        await streamCount(server, 1);
    }
});

test("Firefox shows drafts, and sharpens", async (t) => {
    const { painter, server, link, picture } = await desktopOnSlowLink(t);
    const tab = await openTab(t, link.url);
    await shows(tab, picture);
    const film = startFilm(t, painter);
    await hasText(tab, "#fidelity", /Rough|Incomplete/);
    await until(async () => film.assertDraft(await pixelsOf(tab)));
    await film.stop();
    await shows(tab, await server.snapshot());
});

test("Firefox types too", async (t) => {
    const { xvfb, server, xterm } = await desktopWithXterm(t);
    await xvfb.client("xset", "r", "off"); // On a busy machine, a key's release may be late.
    const tab = await openTab(t, server.url);
    await (await tab.waitForSelector("#control:not([hidden])")).click();
    await hasText(tab, "#control-place >>> .control-bar", /needs its token/);
    await tab.keyboard.type(`${CONTROL_TOKEN}\n`);
    await hasText(tab, "#control-place >>> .control-bar", /You are in control/);
    await tab.keyboard.type("Grüße/'\n");
    await xterm.receives("Grüße/'\n");
});
