// min_score in /diff and in `tilecast diff`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { colourAt, copyPicture, encodePng, paste, solidPicture } from "../support/index.js";
import { WorkFolder } from "./command-support.js";
import { pictureOf, postPng, stillServerFor } from "./server-support.js";

const DOT = { x: 150, y: 100, width: 2, height: 2 };

/** Dashes, either on a row of pixels or between two. */
function dashes(height, colour) {
    const picture = solidPicture(200, 120, 0xffffff);
    for (let i = 0; i < 50; i++) {
        paste(picture, solidPicture(7, height, colour), 10 + (i % 10) * 12, 10 + Math.floor(i / 10) * 14);
    }
    return picture;
}

const hinted = dashes(1, 0);
const unhinted = dashes(2, 0x808080);
const dotted = paste(copyPicture(unhinted), solidPicture(DOT.width, DOT.height, 0), DOT.x, DOT.y);

test("/diff counts only the pixels that spoil the score", async (t) => {
    const server = await stillServerFor(t, [], dotted);
    const diff = (query, baseline = hinted) => server.json(`/diff?${query}`, postPng(baseline));
    const exact = await diff("");
    assert.deepEqual([exact.changed_pixels, exact.score], [704, undefined]);
    const scored = await diff("min_score=0.9");
    assert.deepEqual([scored.match, scored.box, scored.score < 0.9], [false, DOT, true]);
    assert.equal((await diff("min_score=0.9", dotted)).score, 1);

    const ignoring = await diff(`min_score=0.9&until=match&ignore=${Object.values(DOT)}`);
    assert.ok(ignoring.match && ignoring.score >= 0.9 && ignoring.score < 1, JSON.stringify(ignoring));
    assert.equal((await diff("min_score=0.9&ignore=0,0,200,120")).match, true);

    const shown = await pictureOf(await server.fetch("/diff.png?min_score=0.9&mode=highlight", postPng(hinted)));
    assert.deepEqual([colourAt(shown, DOT.x, DOT.y) === 0xff0000, colourAt(shown, 10, 10) === 0xff0000], [true, false]);
    const late = await server.fetch("/diff?min_score=0.9&until=match&timeout=1", postPng(hinted));
    assert.match((await late.json()).error, /the score is 0\.8\d*: 4 pixels differ .* within 150,100,2,2/);
});

test("tilecast diff exits with 3 below --min-score", async () => {
    const work = new WorkFolder();
    for (const [name, picture] of Object.entries({ hinted, unhinted, dotted })) {
        work.write(`${name}.png`, encodePng(picture));
    }
    const diff = (name, ...flags) => ["diff", name, "hinted.png", "--min-score=0.9", ...flags];
    const { match, score } = JSON.parse(await work.output(diff("unhinted.png")));
    assert.ok(match && score >= 0.9 && score < 1, String(score));
    await work.refusal(diff("dotted.png"), 3, /the score is 0\.8\d*, and --min-score is 0\.9/);
    await work.output(diff("dotted.png", "--max-pixels=4"));
});
