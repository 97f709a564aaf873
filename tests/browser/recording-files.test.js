// Files as people have them, in both browsers, and the player's keys.
import assert from "node:assert/strict";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { constants, gzipSync } from "node:zlib";
import { assertSamePicture, atEnd, decodePng, imageSource, output, scratchFolder, solidPicture, until } from "../support/index.js";
import { heartbeat, mark, recordingOf, solidKey, solidUpdate } from "../support/messages.js";
import * as chromium from "./support/browser.js";
import * as firefox from "./support/firefox.js";
import { drop, dropPath, opens, savedBy, seekTo } from "./support/player.js";
import { startServer } from "./support/scenes.js";

/** 2026-03-08T14:05:09Z */
const START_S = 1772978709;
const solid = (colour) => solidPicture(64, 64, colour);
const clip = (colour) => recordingOf(solidKey(START_S, 1, 64, 64), solidUpdate(START_S + 0.1, colour, 64, 64));
const liveGzip = (bytes) => gzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH });
const zstd = (input) => output("zstd", ["-c"], { input });
const viewerUrl = async (t) => (await startServer(t, imageSource(solid(0)))).url;

const BROWSERS = {
    Chromium: { ...chromium, open: chromium.openPage, offer: dropPath },
    Firefox: { ...firefox, open: firefox.openTab, offer: async (tab, path) => (await tab.$("#file")).uploadFile(path) },
};

for (const [name, { open, shows, offer, reaches }] of Object.entries(BROWSERS)) {
    test(`${name} plays plain, gzip, zstd, cut, joined and growing files to their last picture`, async (t) => {
        const page = await open(t, await viewerUrl(t));
        await reaches(page, "live");
        const makers = [
            (bytes) => bytes,
            (bytes) => gzipSync(bytes),
            zstd,
            (bytes) => Buffer.concat([bytes, solidUpdate(START_S + 0.2, 9, 64, 64).subarray(0, -2)]),
            (bytes) => gzipSync(bytes).subarray(0, -6),
            (bytes) => Buffer.concat([liveGzip(clip(7)), liveGzip(bytes)]),
            async (bytes) => Buffer.concat([clip(7), await zstd(clip(8)), gzipSync(bytes)]),
        ];
        for (const [index, make] of makers.entries()) {
            await drop(page, await make(clip(0x102030 + index)));
            await shows(page, solid(0x102030 + index));
        }
        const path = join(scratchFolder(), "growing.tcs");
        writeFileSync(path, clip(0xabcdef));
        const writer = setInterval(() => appendFileSync(path, heartbeat(START_S + 0.1)), 20);
        atEnd(t, () => clearInterval(writer));
        await offer(page, path);
        await shows(page, solid(0xabcdef));
    });
}

test("a dropped folder is called a folder", async (t) => {
    const page = await chromium.openPage(t, await viewerUrl(t));
    await chromium.reaches(page, "live");
    await dropPath(page, scratchFolder());
    await chromium.hasText(page.locator("#note"), /it is a folder/);
});

test("a far seek shows its progress, and S saves the picture that the bar names, by its time", async (t) => {
    const page = await chromium.openPage(t, await viewerUrl(t), { timezoneId: "UTC" });
    const updates = Array.from({ length: 600 }, (_, i) => solidUpdate(START_S + i + 1, i + 1, 1920, 1080));
    await drop(page, recordingOf(solidKey(START_S, 0, 1920, 1080), ...updates));
    await seekTo(page, 590);
    await chromium.hasText(page.locator(".banner"), /Seeking/);
    const { name, bytes } = await savedBy(page, () => page.keyboard.press("s"));
    assert.equal(name, "tilecast-2026-03-08-141459.000.png");
    assertSamePicture(decodePng(bytes), solidPicture(1920, 1080, 590));
    await chromium.hasText(page.locator(".date"), /^2026-03-08 14:14:59/);
});

test("the keys work after a click on a control, and go from mark to mark", async (t) => {
    const page = await chromium.openPage(t, await viewerUrl(t));
    const later = [mark(START_S + 100, "<b>one</b>"), solidUpdate(START_S + 150, 3, 64, 64), mark(START_S + 200, "two")];
    await drop(page, Buffer.concat([clip(2), ...later, heartbeat(START_S + 900)]), "run.tcs");
    await opens(page, "run.tcs");
    await seekTo(page, 0);
    await page.getByLabel("Speed").click();
    await page.getByLabel("Speed").selectOption("0.25");
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "Next picture" }).click();
    for (const state of ["playing", "paused"]) {
        await page.keyboard.press("Space");
        await chromium.reaches(page, state);
    }
    await chromium.shows(page, solid(2));
    for (const clock of [/^1:40\.00/, /^3:20\.00/]) {
        await page.keyboard.press("]");
        await chromium.hasText(page.locator(".clock"), clock);
    }
    await chromium.shows(page, solid(3));
    await until(async () => assert.match(await page.locator(".marks").textContent(), /<b>one<\/b>.*two/));
});
