import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { constants, gzipSync } from "node:zlib";
import {
    assertSamePicture, colourAt, decodePictures, noisePicture, output, paste, seededPicture, solidPicture,
} from "../support/index.js";
import { WorkFolder, splitPpms } from "./command-support.js";

const frames = [1, 2, 3].map((seed) => seededPicture(100, 70, seed));
const [RED, GREEN, BLUE] = [0xff0000, 0x00ff00, 0x0000ff];

function encode(work, pictures, fps = 60) {
    return work.output(["encode", work.rawSource(pictures), "--fps", fps]);
}

function assertSamePictures(actual, expected) {
    assert.equal(actual.length, expected.length);
    expected.forEach((picture, at) => assertSamePicture(actual[at], picture, { what: `#${at}` }));
}

test("it writes the last picture, numbered pictures, or PPMs", async () => {
    const work = new WorkFolder();
    work.write("run.tcs", await encode(work, frames));
    await work.output(["decode", "run.tcs", "-o", "100%.png"]);
    assertSamePicture(work.picture("100%.png"), frames[2]);

    await work.output(["decode", "run.tcs", "-o", "f%04d-%s.png"]);
    const names = readdirSync(work.path).filter((name) => name.startsWith("f0"));
    assert.deepEqual(names.sort(), ["f0001-%s.png", "f0002-%s.png", "f0003-%s.png"]);
    assertSamePictures(names.map((name) => work.picture(name)), frames);

    const input = gzipSync(work.read("run.tcs"), { finishFlush: constants.Z_SYNC_FLUSH });
    assertSamePictures(splitPpms(await work.output(["decode", "-", "-o", "-"], { input })), frames);
});

test("a recording cut at any byte gives all that came before, and a warning", async () => {
    const work = new WorkFolder();
    const whole = await encode(work, [RED, GREEN].map((colour) => solidPicture(2, 1, colour)));
    const quietSizes = [];
    for (let size = 0; size <= whole.length; size++) {
        const input = whole.subarray(0, size);
        const { status, stdout, stderr } = await work.run(["decode", "-", "-o", "-"], { input });
        const expected = decodePictures(input);
        assertSamePictures(splitPpms(stdout), expected);
        assert.equal(status, expected.length ? 0 : 1, stderr);
        if (!expected.length) assert.match(stderr, /no picture|before its first picture/);
        else if (!stderr.includes("warning: standard input is cut short")) quietSizes.push(size);
    }
    assert.deepEqual(quietSizes, [whole.length]);
});

test("so does a gzipped one", async () => {
    const work = new WorkFolder();
    const noise = [1, 2].map((seed) => noisePicture(100, 70, seed));
    const whole = gzipSync(await encode(work, noise));
    const input = whole.subarray(0, 0.75 * whole.length);
    await work.refusal(["decode", "-", "-o", "last.png"], 0, /cut short after picture 1/, { input });
    assertSamePicture(work.picture("last.png"), noise[0]);
});

test("a corrupt stream gives the pictures before the fault, and names it", async () => {
    const work = new WorkFolder();
    work.write("bad.tcs", Buffer.concat([await encode(work, frames), Buffer.from("K\x01\x00")]));
    for (const rate of [[], ["--fps=60"]]) {
        const { status, stdout, stderr } = await work.run(["decode", "bad.tcs", "-o", "-", ...rate]);
        assert.match(stderr, /^tilecast: bad\.tcs, after picture 3: \w/);
        assert.equal(status, 1);
        assertSamePictures(splitPpms(stdout), frames);
    }
});

test("a wrong -o is explained", async () => {
    const work = new WorkFolder();
    await work.refusal(["decode", "run.tcs"], 2, /needs -o/);
    await work.refusal(["decode", "run.tcs", "-o", "run.webm"], 2, /ffmpeg/);
    await work.refusal(["decode", "run.tcs.gz", "-o", "run.tcs.gz"], 2, /cannot write \.tcs\.gz/);
    await work.refusal(["decode", "run.tcs", "last.png"], 2, /"last\.png".*after -o/);
    await work.refusal(["decode", "run.tcs", "-o", "%d-%d.png"], 2, /two places/);
    await work.refusal(["decode", "run.tcs", "-o", "a.png", "--fps=30"], 2, /many pictures/);
});

test("no command writes one format under the name of another", async () => {
    const work = new WorkFolder();
    const source = work.rawSource(frames);
    await work.output(["encode", source, "-o", "run.tcs"]);
    await work.output(["shot", source, "-o", "a.png"]);
    const commands = [["decode", "run.tcs"], ["shot", source], ["encode", source], ["diff", "a.png", "a.png"]];
    for (const name of ["x.json", "x.TXT", "x.qoi", "x.tcs.xz", "x.html.gz", "x.tar.zst"]) {
        for (const args of commands) await work.refusal([...args, "-o", name], 2, /\.png|\.tcs/);
        await work.refusal(["run", "-o", name, "--", "true"], 2, /a recording is no/);
    }
    assert.deepEqual(readdirSync(work.path).sort(), ["a.png", "frames.raw", "run.tcs"]);
    for (const name of ["x", "x.tmp", "tmp.Xq3jsonT7a", "x.2026"]) {
        for (const args of commands) await work.output([...args, "-o", name]);
    }
    await work.output(["encode", source, "-o", "x.gz"]);
});

test("--fps repeats and drops pictures by their times", async () => {
    const work = new WorkFolder();
    const colours = [10, 20, 30, 40, 50, 60, 70];
    const input = await encode(work, colours.map((colour) => solidPicture(2, 2, colour)), 30);
    async function coloursAt(fps) {
        const ppms = await work.output(["decode", "-", "--fps", fps, "-o", "-"], { input });
        return splitPpms(ppms).map((picture) => colourAt(picture, 0, 0));
    }
    assert.deepEqual(await coloursAt(30), colours);
    assert.deepEqual(await coloursAt(60), colours.flatMap((colour) => [colour, colour]).slice(0, -1));
    assert.deepEqual(await coloursAt(10), [20, 50, 70]);
});

test("--fps keeps the time and the size across a resize, so that ffmpeg makes an MP4", async () => {
    const work = new WorkFolder();
    const parts = [];
    for (const picture of [
        solidPicture(64, 48, RED),
        solidPicture(32, 16, GREEN),
        solidPicture(128, 48, BLUE),
    ])
        parts.push(await encode(work, [picture, picture], 1));
    const input = Buffer.concat(parts);
    const ppms = await work.output(["decode", "-", "--fps", "10", "-o", "-"], { input });

    const onBlack = (part, x, y) => paste(solidPicture(64, 48, 0), part, x, y);
    assertSamePictures(splitPpms(ppms), [
        ...new Array(10).fill(solidPicture(64, 48, RED)),
        ...new Array(10).fill(onBlack(solidPicture(32, 16, GREEN), 16, 16)),
        ...new Array(11).fill(onBlack(solidPicture(64, 24, BLUE), 0, 12)),
    ]);
    const cwd = work.path;
    await output("ffmpeg", "-f image2pipe -framerate 10 -i - run.mp4".split(" "), { input: ppms, cwd });
    const probe = "-show_entries format=duration -of csv=p=0 run.mp4".split(" ");
    assert.equal(Number(await output("ffprobe", probe, { cwd })), 3.1);
});
