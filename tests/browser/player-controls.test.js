// The player's bar, and what the player says of times and links.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { decodePictures, imageSource, solidPicture } from "../support/index.js";
import { heartbeat, mark, outage, packedIn, recordingOf, solidKey, unwrapped } from "../support/messages.js";
import { hasText, openPage, reaches } from "./support/browser.js";
import { paintedDesktop, startServer } from "./support/servers.js";
import { HEIGHT, START_S, WIDTH, colourAt, pageOf } from "./support/traces.js";
import { PHONE, drop, opens, savedBy, seekTo } from "./support/user.js";

const FIRST = solidKey(START_S, 1, WIDTH, HEIGHT);
const [OFFLINE, HIDDEN] = [1, 3];

test("an outage is dated by its real start, and so is a picture that is saved in it", async (t) => {
    const server = await startServer(t, imageSource(solidPicture(8, 8, 0)));
    const page = await openPage(t, server.url, { timezoneId: "UTC" });
    for (const [messages, words, name] of [
        [[heartbeat(START_S, OFFLINE), outage(START_S - 69)], "Offline since 14:04:00.000", "08-140400.000"],
        [[heartbeat(START_S, OFFLINE), outage(START_S - 86400)], "Offline since 2026-03-07 14:05:09.000", "07-140509.000"],
        [[heartbeat(START_S, OFFLINE)], "Offline since before 14:05:09.000", "08-140509.000-or-earlier"],
        [[heartbeat(START_S + 1, HIDDEN), heartbeat(START_S + 2, OFFLINE)], "Offline since 14:05:11.000", "08-140510.000"],
    ]) {
        await drop(page, recordingOf(FIRST, ...messages, heartbeat(START_S + 30, 2)), `${name}.tcs`);
        await opens(page, `${name}.tcs`);
        await seekTo(page, 20);
        await hasText(page.locator(".banner b"), new RegExp(`^${words}$`));
        assert.equal((await savedBy(page, () => page.keyboard.press("s"))).name, `tilecast-2026-03-${name}.png`);
    }
});

test("a replay says when its link expires, and offers a page that lasts", async (t) => {
    const { server } = await paintedDesktop(t, ["--history", 600]);
    const page = await openPage(t, server.url, { timezoneId: "UTC" });
    await reaches(page, "live");
    await page.keyboard.press("r");
    await opens(page, "Replay");
    const link = new URL(page.url()).searchParams;
    const [start, end] = ["from", "to"].map((name) => new Date(1000 * (Number(link.get(name)) + 600)).toISOString().slice(11, 19));
    await hasText(page.locator("#note"), new RegExp(`link to this replay expires.*${start}.*${end}`));
    const { bytes } = await savedBy(page, () => page.locator("#note").getByRole("button", { name: "Save as a page" }).click());
    assert.ok(decodePictures(unwrapped(packedIn(bytes))).length > 0);
});

test("a recording is saved as a page though the server went before any was opened", async (t) => {
    const server = await startServer(t, imageSource(solidPicture(8, 8, 0)));
    let fetched;
    const prepare = (page) => void (fetched = page.waitForEvent("requestfinished", (it) => it.url().endsWith("template")));
    const page = await openPage(t, server.url, { prepare });
    await Promise.all([fetched, reaches(page, "live")]);
    await server.stop();
    await drop(page, recordingOf(FIRST));
    await page.getByRole("button", { name: "Save the recording" }).click();
    const { bytes } = await savedBy(page, () => page.getByRole("button", { name: "Save as a page" }).click());
    assert.deepEqual(unwrapped(packedIn(bytes)), recordingOf(FIRST));
});

test("an artifact that is still in its archive gets a hint", async (t) => {
    const page = await openPage(t, (await startServer(t, imageSource(solidPicture(8, 8, 0)))).url);
    await reaches(page, "live");
    const tar = Buffer.from(`${"run.html".padEnd(257, "\0")}${"ustar".padEnd(255, "\0")}<!doctype html>`);
    for (const [name, bytes, hint] of [
        ["a.zip", Buffer.concat([Buffer.from("PK\x03\x04"), recordingOf(FIRST)]), "unzip it"],
        ["a.tar", tar, "unpack it"],
        ["a.tgz", gzipSync(tar), "unpack it"],
    ]) {
        await drop(page, bytes, name);
        await hasText(page.locator("#note"), new RegExp(`^${name} .*${hint}`));
    }
});

const MARKS = Array.from({ length: 60 }, (_, i) => mark(START_S + i, `test ${i}`));
let longUrl;
const longPage = () => (longUrl ??= pageOf(recordingOf(FIRST, ...MARKS, colourAt(100, 2), heartbeat(START_S + 40000))));

test("the next picture after the last leads to the end, and Tab comes to the speed before the marks", async (t) => {
    const page = await openPage(t, await longPage());
    await seekTo(page, 200);
    let tabs = 0;
    for (; tabs < 15 && (await page.locator("select:focus").count()) === 0; tabs++) await page.keyboard.press("Tab");
    assert.ok(tabs < 15);
    await page.getByRole("button", { name: "Next picture" }).click();
    await hasText(page.locator(".clock"), /^11:06:40\.00 \//);
    await page.getByRole("button", { name: "Previous picture" }).click();
    await hasText(page.locator(".clock"), /^0:00\.00 \//);
});

test("the clock and every control fit on a phone", async (t) => {
    const page = await openPage(t, await longPage(), PHONE);
    await seekTo(page, 39000);
    await hasText(page.locator(".clock"), /^10:50:00\.00 \/ 11:06:40\.00$/);
    for (const width of [320, 360, 390, 530, 610, 730]) {
        await page.setViewportSize({ width, height: 640 });
        const cut = await page.locator(".row, .times").evaluateAll((all) => all.filter((it) => it.scrollWidth > it.clientWidth).length);
        assert.equal(cut, 0, `at ${width} px`);
    }
});
