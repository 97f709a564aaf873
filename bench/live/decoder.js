// The viewer's decoder in Chromium.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { chromium } from "playwright-core";
import { runTilecast, startTilecast } from "../../tests/support/index.js";
import { HEIGHT, Scene, WIDTH } from "./desktop.js";
import { median, printRow } from "./table.js";

/** Runs in the page: the mean time of an update in each of several passes, and the last pixels. */
async function timeDecoder(base64) {
    const { Decoder } = await import("/decoder.js");
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const means = [];
    let decoder;
    while (means.length < 7) {
        decoder = new Decoder();
        decoder.push(bytes);
        decoder.next();
        const began = performance.now();
        const { length } = [...decoder].filter(({ kind }) => kind === "picture");
        means.push((performance.now() - began) / length);
    }
    const digest = await crypto.subtle.digest("SHA-256", decoder.picture.rgba);
    return { means, digest: [...new Uint8Array(digest)] };
}

export async function decoder(corpus) {
    const scene = await Scene.load(corpus, "webscroll");
    const source = ["--source", `raw:${WIDTH}x${HEIGHT}:-`];
    const encoded = await runTilecast(["encode", ...source, "-o", "-"], { input: scene.frames });
    assert.equal(encoded.status, 0, encoded.stderr);

    const server = await startTilecast(source);
    const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";
    const browser = await chromium.launch({ executablePath });
    try {
        const page = await browser.newPage();
        await page.goto(`${server.url}/wall`);
        const { means, digest } = await page.evaluate(timeDecoder, encoded.stdout.toString("base64"));
        const expected = createHash("sha256").update(scene.picture(scene.count - 1).data);
        assert.deepEqual(Buffer.from(digest), expected.digest());
        const label = "the viewer's decoder on webscroll in Chromium, a frame";
        printRow(label, { ours: median(means), unit: "ms", must: 8, aim: 3 });
    } finally {
        await browser.close();
        await server.stop();
    }
}
