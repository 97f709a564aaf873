// Recordings and the replay.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { constants, gunzipSync, gzipSync } from "node:zlib";
import {
    assertSamePicture, crop, decodePictures, decodePng, encodePng, imageSource, noisePicture, paint, reserveDisplay,
    runTilecast, seededPicture, solidPicture, startTilecast, toBgrx, until,
} from "../support/index.js";
import { heartbeat, mark, packedIn, recordingOf, solidKey, solidUpdate, unwrapped } from "../support/messages.js";
import { hasText, openPage, pixelsOf, reaches, shows } from "./support/browser.js";
import { paintedDesktop, startServer } from "./support/servers.js";
import { sourcesUrl } from "./support/sources.js";
import { drop, opens, pick, savedBy, seekTo } from "./support/user.js";

/** 2026-03-08T14:05:09Z */
const START_S = 1772978709;
const LIVE = seededPicture(100, 80, 1);
const TALL = seededPicture(150, 400, 2);
const FRAMES = Array.from({ length: 100 }, (_, i) =>
    crop(TALL, { x: 0, y: 3 * i, width: 150, height: 90 }),
);

let server;
/** FRAMES, at 50 a second. */
let recording;

async function encode(frames) {
    const source = `raw:${frames[0].width}x${frames[0].height}:-`;
    const input = Buffer.concat(frames.map(toBgrx));
    const args = ["encode", "--source", source, "--fps", 50, "-o", "-"];
    return (await runTilecast(args, { input })).stdout;
}

before(async () => {
    server = await startTilecast(imageSource(LIVE));
    recording = await encode(FRAMES);
});
after(() => server.stop());

test("a picked recording plays, pauses, steps and seeks, pixel for pixel", async (t) => {
    const page = await openPage(t, server.url);
    await pick(page, recording, "<i>run<i>.tcs");
    await shows(page, FRAMES[99]);
    await reaches(page, "paused");
    await hasText(page.locator("#readout"), /^<i>run<i>\.tcs · 150 × 90$/);
    await hasText(page.locator(".count"), /picture 100 of 100/);

    await page.getByRole("button", { name: "Previous picture" }).click();
    await shows(page, FRAMES[98]);
    for (const picture of [20, 70, 33, 0, 64]) {
        await page.getByLabel("Seek").fill(`${(20 * picture + 10) / 1000}`);
        await shows(page, FRAMES[picture]);
    }
    await page.keyboard.press(",");
    await shows(page, FRAMES[63]);
    await hasText(page.locator(".clock"), /^0:01\.26 \//);
    await page.keyboard.press(".");
    await page.getByRole("button", { name: "Next picture" }).click();
    await shows(page, FRAMES[65]);
    await page.keyboard.press("ArrowLeft");
    await shows(page, FRAMES[0]);

    // A heartbeat ten minutes on keeps it from ending before a slow machine has paused it.
    await drop(page, Buffer.concat([recording, heartbeat(600)]));
    await hasText(page.locator(".clock"), /\/ 10:00\.00$/);
    await seekTo(page, 0);
    await reaches(page, "paused");
    await hasText(page.locator(".clock"), /^0:00\.00/);
    await page.getByLabel("Speed").selectOption("0.25");
    await page.getByRole("button", { name: "Play" }).click();
    await hasText(page.locator(".count"), /picture ([3-9]|\d\d+) of/);
    await page.getByRole("button", { name: "Pause" }).click();
    await reaches(page, "paused");
    // The last position may come after the state.
    await until(async () => {
        const pausedAt = (await page.locator(".count").textContent()).match(/\d+/)[0];
        assertSamePicture(await pixelsOf(page.locator("[part=picture]")), FRAMES[pausedAt - 1]);
    });

    await page.getByRole("button", { name: "Go live" }).click();
    await shows(page, LIVE);
});

test("a dropped recording plays up to where it is cut or corrupt, gzipped or not", async (t) => {
    const page = await openPage(t, server.url);
    const cut = recording.subarray(0, recording.length >> 1);
    const kept = decodePictures(cut).length;
    await drop(page, gzipSync(cut).subarray(0, -8));
    await seekTo(page, 99);
    await shows(page, FRAMES[kept - 1]);
    await hasText(page.locator(".warning-line"), /ends early: it is cut off/);

    // An update that names a tile and has no runs for it.
    const corrupt = Buffer.from("5509000100000000000000", "hex");
    const other = [noisePicture(70, 70, 1), noisePicture(70, 70, 2)];
    await drop(page, Buffer.concat([recording, await encode(other), corrupt, recording]));
    await hasText(page.locator(".count"), /of 203/);
    await seekTo(page, 1.01);
    await shows(page, FRAMES[50]);
    await page.locator("tilecast-view").evaluate((view) => view.step(52));
    await shows(page, other[1]);
    await hasText(page.locator(".warning-line"), /corrupt stream: the runs give out/);

    for (const [bytes, reason] of [
        [encodePng(noisePicture(2, 2, 1)), /not a tilecast stream/],
        [Buffer.alloc(0), /no picture/],
        [recording.subarray(0, 20), /cut off/],
    ]) {
        await drop(page, bytes);
        await hasText(page.locator("#note"), reason);
        await shows(page, other[1]);
    }
});

test("a recording opens after the server has gone, and stops before a corrupt key", async (t) => {
    const brief = await startServer(t, imageSource(LIVE));
    const page = await openPage(t, brief.url);
    await shows(page, LIVE);
    await brief.stop();
    const keyWithNoTile = Buffer.from("4b050001010000", "hex");
    await drop(page, Buffer.concat([recording, keyWithNoTile]));
    await seekTo(page, 99);
    await hasText(page.locator(".warning-line"), /lacks a tile/);
    await shows(page, FRAMES[99]);
});

test("gzip cut at any byte gives up all that it holds", async (t) => {
    const page = await openPage(t, await sourcesUrl(t));
    // It inflates to many chunks at once, which a careless reader would lose at the cut.
    const gzip = gzipSync(Buffer.concat([noisePicture(4, 4, 1).data, Buffer.alloc(200_000)]));
    const sizes = await page.evaluate(
        async (bytes) => {
            const { unjoin } = await import("/worker/joins.js");
            const cuts = bytes.map((_, i) => new Blob([new Uint8Array(bytes.slice(0, i + 1))]));
            const results = await Promise.all(cuts.slice(2).map((cut) => unjoin(cut)));
            return results.map(({ stream, damaged }) => !damaged && stream.size);
        },
        [...gzip],
    );
    const options = { finishFlush: constants.Z_SYNC_FLUSH };
    const held = sizes.map((_, i) => gunzipSync(gzip.subarray(0, i + 3), options).length);
    assert.deepEqual(sizes, held);
});

test("the replay shows what happened while nobody watched", async (t) => {
    const { server, painter } = await paintedDesktop(t, ["--history", 60]);
    const pictures = [2, 3].map((seed) => seededPicture(330, 210, seed));
    for (const picture of pictures) {
        await painter.put(picture);
        await until(async () => {
            const replay = decodePictures(await server.bytes("/replay?seconds=30"));
            return replay.at(-1).data.equals(picture.data);
        });
    }
    const page = await openPage(t, server.url);
    await page.keyboard.press("r");
    await opens(page, "Replay");
    await seekTo(page, 99);
    await shows(page, pictures[1]);
    await page.keyboard.press(",");
    await shows(page, pictures[0]);
});

test("a replay without history says what is missing", async (t) => {
    const page = await openPage(t, `${server.url}/?replay=30`);
    assert.match(await reaches(page, "unreadable"), /--history/);
});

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

test("a far seek shows its progress, and S saves the picture that the bar names, by its time", async (t) => {
    const page = await openPage(t, server.url, { timezoneId: "UTC" });
    const updates = Array.from({ length: 600 }, (_, i) => solidUpdate(START_S + i + 1, i + 1, 64, 64));
    await drop(page, recordingOf(solidKey(START_S, 0, 64, 64), ...updates));
    await seekTo(page, 0);
    await shows(page, solidPicture(64, 64, 0));
    // By the worker's clock, every picture now takes long.
    await page.workers().at(-1).evaluate(() => {
        let nowMs = performance.now();
        performance.now = () => (nowMs += 100);
    });
    // S is pressed the moment that the seek shows, and so before its end.
    await page.locator(".banner").evaluate((banner) => {
        new MutationObserver((_, observer) => {
            if (!/Seeking/.test(banner.textContent)) return;
            observer.disconnect();
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "s", code: "KeyS", bubbles: true }));
        }).observe(banner, { childList: true, subtree: true });
    });
    const { name, bytes } = await savedBy(page, () => seekTo(page, 590));
    assert.equal(name, "tilecast-2026-03-08-141459.000.png");
    assertSamePicture(decodePng(bytes), solidPicture(64, 64, 590));
    await hasText(page.locator(".date"), /^2026-03-08 14:14:59/);
});

test("the keys work after a click on a control, and go from mark to mark", async (t) => {
    const page = await openPage(t, server.url);
    const start = [solidKey(START_S, 1, 64, 64), solidUpdate(START_S + 0.1, 2, 64, 64)];
    const later = [mark(START_S + 100, "<b>one</b>"), solidUpdate(START_S + 150, 3, 64, 64), mark(START_S + 200, "two")];
    await drop(page, recordingOf(...start, ...later, heartbeat(START_S + 900)), "run.tcs");
    await opens(page, "run.tcs");
    await seekTo(page, 0);
    await page.getByLabel("Speed").click();
    await page.getByLabel("Speed").selectOption("0.25");
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "Next picture" }).click();
    for (const state of ["playing", "paused"]) {
        await page.keyboard.press("Space");
        await reaches(page, state);
    }
    await shows(page, solidPicture(64, 64, 2));
    for (const clock of [/^1:40\.00/, /^3:20\.00/]) {
        await page.keyboard.press("]");
        await hasText(page.locator(".clock"), clock);
    }
    await shows(page, solidPicture(64, 64, 3));
    await until(async () => assert.match(await page.locator(".marks").textContent(), /<b>one<\/b>.*two/));
});
