import assert from "node:assert/strict";
import { test } from "node:test";
import {
    assertSamePicture,
    copyPicture,
    decodePng,
    encodePng,
    noisePicture,
    paste,
    run,
    seededPicture,
    solidPicture,
} from "../support/index.js";
import { Workshop } from "./command-support.js";

function shopWith(picture, baseline) {
    const shop = new Workshop();
    shop.write("a.png", encodePng(picture));
    shop.write("b.png", encodePng(baseline));
    return shop;
}

const diff = async (shop, ...args) => JSON.parse(await shop.output(["diff", "a.png", ...args]));

test("changed_pixels equals ImageMagick's count, for baselines of each kind", async () => {
    const baseline = seededPicture(131, 77, 1);
    const picture = paste(copyPicture(baseline), noisePicture(40, 9, 2), 60, 60);
    for (let at = 0; at < picture.data.length; at += 4 * 37) picture.data[at + (at % 3)] ^= 1;
    const shop = shopWith(picture, baseline);
    const cwd = shop.folder;
    for (const conversion of [
        "png24:c.png",
        "png32:c.png",
        "png8:c.png",
        "-interlace PNG png24:c.png",
        "-colorspace Gray -depth 8 c.png",
    ]) {
        assert.equal(
            (await run("convert", ["b.png", ...conversion.split(" ")], { cwd })).status,
            0,
        );
        const { stderr } = await run("compare", "-metric AE a.png c.png null:".split(" "), { cwd });
        const expected = Number.parseFloat(stderr);
        assert.ok(expected > 0, stderr);
        assert.equal((await diff(shop, "c.png")).changed_pixels, expected, conversion);
    }
});

test("it reports the share, the largest step and the box, and saves the picture", async () => {
    const place = (colour, patch) =>
        paste(solidPicture(20, 10, colour), solidPicture(5, 4, patch), 3, 2);
    const shop = shopWith(place(0x808080, 0x8a7b80), solidPicture(20, 10, 0x808080));
    const box = { x: 3, y: 2, width: 5, height: 4 };
    const changed = { changed_pixels: 20, fraction: 0.1, max_delta: 10, box, match: false };
    assert.deepEqual(await diff(shop, "b.png", "-o", "d.png"), changed);
    assertSamePicture(shop.picture("d.png"), place(0, 0x0a0500));

    const piped = await shop.run(["diff", "a.png", "b.png", "--mode=subtract", "-o", "-"]);
    assertSamePicture(decodePng(piped.stdout), place(0, 0x0a0000));
    assert.deepEqual(JSON.parse(piped.stderr), changed);

    const unchanged = { changed_pixels: 0, fraction: 0, max_delta: 10, box: null, match: true };
    assert.deepEqual(await diff(shop, "b.png", "--threshold=10"), unchanged);
});

test("it exits with 3 past --max-pixels, and leaves out what --ignore names", async () => {
    const baseline = solidPicture(20, 10, 0);
    const shop = shopWith(paste(copyPicture(baseline), solidPicture(5, 4, 0xff), 3, 2), baseline);
    const past = await shop.run(["diff", "a.png", "b.png", "--max-pixels=19", "-o", "d.png"]);
    assert.deepEqual([past.status, JSON.parse(past.stdout).match], [3, false]);
    assertSamePicture(shop.picture("d.png"), shop.picture("a.png"));
    assert.equal((await diff(shop, "b.png", "--max-pixels=20")).match, true);

    const left = await diff(shop, "b.png", "--ignore", "0,0,4,99", "--ignore", "-9,5,99,1");
    assert.deepEqual(left.box, { x: 4, y: 2, width: 4, height: 3 });
    const env = { TILECAST_ENGINE: "cpu", TILECAST_IGNORE: "0,0,4,99 -9,5,99,1" };
    assert.deepEqual(JSON.parse(await shop.output(["diff", "a.png", "b.png"], { env })), left);
});

test("it refuses another size, a cut file and a name that is no PNG's", async () => {
    const shop = shopWith(solidPicture(20, 10, 0), solidPicture(10, 20, 0));
    shop.write("cut.png", shop.read("a.png").subarray(0, 45));
    await shop.refusal(["diff", "a.png", "b.png"], 1, /a\.png is 20x10 and b\.png is 10x20/);
    await shop.refusal(["diff", "a.png", "cut.png"], 1, /^tilecast: cut\.png: \w/);
    await shop.refusal(["diff", "a.png", "a.png", "-o", "d.jpg"], 2, /should end in \.png/);
});
