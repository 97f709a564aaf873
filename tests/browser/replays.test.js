// A replay's link, its saving, and what it says of outages and of time.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertSamePicture, decodePictures, paint, reserveDisplay, until } from "../support/index.js";
import { packedIn, unwrapped } from "../support/messages.js";
import { hasText, openPage, reaches, shows } from "./support/browser.js";
import { drop, opens, savedBy, seekTo } from "./support/player.js";
import { paintedDesktop } from "./support/scenes.js";

async function replayOfTwoPictures(t, query = "") {
    const desktop = await paintedDesktop(t, ["--history", 60]);
    await desktop.server.snapshot();
    const second = await paint(desktop.painter, desktop.picture, 2);
    const page = await openPage(t, `${desktop.server.url}/?${query}`);
    await reaches(page, "live");
    await page.keyboard.press("r");
    await opens(page, "Replay");
    await seekTo(page, 1e6);
    await shows(page, second);
    return { ...desktop, page, second };
}

test("a replay's link shows the same footage later, or says that it is gone", async (t) => {
    const { page, painter, picture, server } = await replayOfTwoPictures(t);
    await page.keyboard.press(",");
    await shows(page, picture);
    const dateS = async () => Number((await page.locator(".date").getAttribute("title")).match(/or ([\d.]+)\.$/)[1]);
    await until(async () => assert.equal(Number(new URL(page.url()).searchParams.get("t")), await dateS()));
    await paint(painter, picture, 3);
    const later = await openPage(t, page.url());
    await reaches(later, "paused");
    await shows(later, picture);
    await later.goto(`${server.url}/?from=1000&to=1030`);
    assert.match(await reaches(later, "unreadable"), /no longer kept/);
});

test("a replay outlasts its server, wrong drops and keys, and is saved both ways", async (t) => {
    const { page, server, second } = await replayOfTwoPictures(t);
    await server.stop();
    for (const [slip, words] of [
        [() => page.keyboard.press("r"), /There is no replay/],
        [() => page.keyboard.press("l"), /The recording stays/],
        [() => drop(page, Buffer.from("my notes"), "notes.txt"), /notes.txt cannot be played/],
    ]) {
        await slip();
        await hasText(page.locator("#note"), words);
        await shows(page, second);
    }
    for (const [name, unpack] of [["Save as a stream", (bytes) => bytes], ["Save as a page", packedIn]]) {
        await page.getByRole("button", { name: "Save the recording" }).click();
        const { bytes } = await savedBy(page, () => page.getByRole("button", { name }).click());
        assertSamePicture(decodePictures(unwrapped(unpack(bytes))).at(-1), second);
    }
});

test("a replay shows that X died, on the picture and on the bar", async (t) => {
    const { xvfb, server } = await paintedDesktop(t, ["--history", 60], { display: reserveDisplay() });
    const page = await openPage(t, server.url);
    await reaches(page, "live");
    await xvfb.stop();
    await reaches(page, "offline");
    await page.keyboard.press("r");
    await seekTo(page, 1e6);
    await hasText(page.locator(".banner"), /Offline since \d\d:\d\d:\d\d/);
    assert.equal(await page.locator(".track .outage").count(), 1);
});

test("it says what a replay lacks of the time and the view that were asked for", async (t) => {
    const { page, server } = await replayOfTwoPictures(t, "gray=1&crop=0,0,50,50");
    await hasText(page.locator("#note"), /kept only the last.*without your (gray, crop|crop, gray)/);
    assert.doesNotMatch(page.url(), /gray|crop/);
    await page.goto(`${server.url}/?replay=9999999999`);
    assert.match(await reaches(page, "unreadable"), /1,?000,?000,?000/);
});
