// Recordings and pages as people have them, whole and cut, in both browsers.
import assert from "node:assert/strict";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { constants, gzipSync } from "node:zlib";
import { WorkFolder } from "../e2e/command-support.js";
import {
    atEnd, imageSource, noisePicture, output, scratchFolder, seededPicture, solidPicture, until,
} from "../support/index.js";
import { RECORDING, RELEASED, cutPageOf, heartbeat, recordingOf, solidKey, solidUpdate } from "../support/messages.js";
import * as chromium from "./support/browser.js";
import * as firefox from "./support/firefox.js";
import { paintedDesktop, startServer } from "./support/servers.js";
import { sourcesUrl } from "./support/sources.js";
import { drop, dropPath, opens, savedBy } from "./support/user.js";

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

const work = new WorkFolder();
const urlOf = (name) => pathToFileURL(join(work.path, name)).href;
const NAMES = ["a.tcs", "a.tcs.gz", "a.tcs.zst", "a.html"];
/** Together they fill more than one element of a page. */
const NOISE = [1, 2].map((seed) => noisePicture(500, 300, seed));

before(async () => {
    const source = work.rawSource([1, 2, 3].map((colour) => solidPicture(8, 8, colour)));
    for (const name of NAMES) await work.output(["encode", source, "-o", name]);
    await work.output(["encode", work.rawSource(NOISE), "-o", "noise.html"]);
});

/** Runs in the page. For each size of a file: how many pictures it has, and what it is said to lack. */
async function judge([base64, sizes]) {
    const { openRecording } = await import("/worker/opening.js");
    const { unpackIfPage } = await import("/pages/packing.js");
    const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
    const verdicts = [];
    for (const size of sizes) {
        try {
            const file = await unpackIfPage(new Blob([bytes.subarray(0, size)]));
            const { length, fault, losses } = (await openRecording(file, null, new AbortController().signal)).timeline;
            verdicts.push({ size, pictures: length, words: [fault, ...losses].join("") });
        } catch (error) {
            verdicts.push({ size, pictures: 0, words: error.message });
        }
    }
    return verdicts;
}

const verdictsOn = (page, bytes, sizes = [bytes.length]) => page.evaluate(judge, [bytes.toString("base64"), sizes]);

for (const [browser, open] of [["Chromium", chromium.openPage], ["Firefox", firefox.openTab]]) {
    test(`${browser} finds a cut at any byte, and none in a whole file`, async (t) => {
        const page = await open(t, await sourcesUrl(t));
        for (const [name, bytes] of [...Object.entries(RELEASED), ...NAMES.map((it) => [it, work.read(it)])]) {
            const [{ pictures, words }] = await verdictsOn(page, bytes);
            assert.deepEqual([pictures >= 3, words], [true, ""], name);
        }
        // What follows the last message: a trailer, a frame's end, or that in base64 and a tag.
        for (const [name, tailBytes] of Object.entries({ "a.tcs": 0, "a.tcs.gz": 16, "a.tcs.zst": 7, "a.html": 22 })) {
            const bytes = work.read(name);
            const end = bytes.length - tailBytes;
            const sizes = Array.from({ length: Math.min(end, 130) }, (_, i) => end - 1 - i);
            const played = (await verdictsOn(page, bytes, sizes)).filter(({ pictures }) => pictures > 0);
            assert.ok(played.length > 30, name);
            assert.deepEqual(played.filter(({ words }) => words !== "it is cut off"), [], name);
        }
    });

    test(`${browser} finds a cut within a block of the release, though no message is cut`, async (t) => {
        const page = await open(t, await sourcesUrl(t));
        for (const bytes of [RELEASED["run.tcs.zst"], gzipSync(RELEASED["run.tcs"])]) {
            const sizes = Array.from({ length: bytes.length - 20 }, (_, i) => i);
            const quiet = (await verdictsOn(page, bytes, sizes)).filter(({ words }) => !words);
            for (const { size } of quiet) {
                const input = bytes.subarray(0, size);
                assert.equal((await work.run(["decode", "-", "-o", "-"], { input })).stderr, "", `at ${size}`);
            }
            assert.ok(quiet.length <= 7, "only between two blocks can nobody tell");
        }
        const joined = Buffer.concat([work.read("a.tcs").subarray(0, -6), RELEASED["run.tcs"]]);
        assert.match((await verdictsOn(page, joined))[0].words, /joins recordings, and some were cut/);
    });

    test(`${browser} warns in a cut page that plays by itself, while the first picture shows`, async (t) => {
        const pictures = [solidKey(0, 1, 8, 8), solidUpdate(3600, 2, 8, 8)];
        const { shows } = browser === "Firefox" ? firefox : chromium;
        const warningIn = (page) =>
            page.evaluate(() => {
                const line = document.querySelector("tilecast-view").shadowRoot.querySelector(".warning-line");
                return line.checkVisibility() ? line.textContent : null;
            });
        const asPage = async (input) => {
            await work.run(["decode", "-", "-o", "made.html"], { input });
            return work.read("made.html");
        };
        const cut = /^This recording ends early: it is cut off\. What happened after 1:00:00\.00 is missing\.$/;
        const whole = await asPage(recordingOf(RECORDING, ...pictures, heartbeat(3601, 2)));
        for (const [index, [bytes, words]] of [
            [whole, /^null$/],
            [await asPage(recordingOf(...pictures)), /^null$/],
            [await asPage(recordingOf(RECORDING, ...pictures)), cut],
            [cutPageOf(whole, gzipSync(recordingOf(...pictures))), cut],
        ].entries()) {
            work.write(`${index}.html`, bytes);
            const page = await open(t, urlOf(`${index}.html`));
            await shows(page, solidPicture(8, 8, 1));
            assert.match(`${await warningIn(page)}`, words);
        }
    });
}

test("a cut page stays cut when the viewer saves it, and its warning goes with it", async (t) => {
    const page = await chromium.openPage(t, await viewerUrl(t));
    await drop(page, cutPageOf(RELEASED["run.html"], RELEASED["stream.tcs.zst"]), "cut.html");
    await chromium.hasText(page.locator(".warning-line"), /ends early/);
    await page.getByRole("button", { name: "Save the recording" }).click();
    const { bytes } = await savedBy(page, () => page.getByRole("button", { name: "Save as a page" }).click());
    await work.refusal(["decode", "-", "-o", "a.png"], 0, /cut short/, { input: bytes });
    await drop(page, RELEASED["run.html"], "whole.html");
    await opens(page, "whole.html");
    assert.ok(await page.locator(".warning-line").isHidden());
});

test("/replay.html says that it lacks its start", async (t) => {
    const { server, painter } = await paintedDesktop(t, ["--history=1"]);
    const { time } = await server.json("/mark", { method: "POST", body: "start" });
    await painter.put(seededPicture(330, 210, 2));
    await until(async () => (await server.fetch(`/replay?from=${time}`, { method: "HEAD" })).headers.has("x-clip-missing"));
    const page = await chromium.openPage(t, `${server.url}/replay.html?from=${time}`);
    await chromium.hasText(page.locator(".warning-line"), /^The first [\d.]+ s of this clip are missing: .*--history\.$/);
});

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
