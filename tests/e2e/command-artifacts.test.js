// Pages and videos, from decode and encode. The browser tests play them.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import {
    BINARY, Program, assertSamePicture, atEnd, colourAt, decodePictures, noisePicture, output, solidPicture, toBgrx,
    until,
} from "../support/index.js";
import {
    heartbeat, mark, packedIn, recordingOf, solidKey, solidUpdate, still, unwrapped,
} from "../support/messages.js";
import { WorkFolder, splitPpms } from "./command-support.js";

const [RED, GREEN, BLUE] = [0xe02020, 0x20c040, 0x2040e0];
const T = 1.8e9;
const TITLE = "tests/a.py::test_b[x=1;#\\] Grüße";
const RUN = recordingOf(
    solidKey(T, RED, 101, 71),
    still(T + 0.5),
    mark(T + 1, TITLE),
    solidUpdate(T + 1.234, 0xffffff, 101, 71),
    solidUpdate(T + 1.2341, GREEN, 101, 71),
    mark(T + 5, "two\n[CHAPTER]"),
    mark(T + 5, "at once"),
    solidKey(T + 600, BLUE, 201, 41),
    heartbeat(T + 610, 2),
);

async function probe(work, name) {
    const args = "-v error -of json -show_format -show_streams -show_chapters -show_packets";
    const facts = JSON.parse(await output("ffprobe", [...args.split(" "), join(work.path, name)]));
    const frames = facts.packets.filter(({ codec_type }) => codec_type === "video");
    return { ...facts, times: frames.map(({ pts_time }) => Number(pts_time)) };
}

function assertNear(colour, expected) {
    for (const shift of [0, 8, 16]) {
        const difference = ((colour >> shift) & 255) - ((expected >> shift) & 255);
        assert.ok(Math.abs(difference) <= 6, `${colour.toString(16)} for ${expected.toString(16)}`);
    }
}

/** The environment for a run that finds only this shell script as its ffmpeg. */
function withFfmpeg(work, script) {
    work.write("ffmpeg", `#!/bin/sh\n${script}\n`);
    chmodSync(join(work.path, "ffmpeg"), 0o755);
    return { env: { PATH: work.path } };
}

test("a video has each change at its time, the largest size, and marks as chapters", async () => {
    const work = new WorkFolder();
    await work.output(["decode", "-", "-o", "-odd: name.MP4"], { input: gzipSync(RUN) });
    assert.deepEqual(readdirSync(work.path), ["-odd: name.MP4"]);
    const { streams, format, chapters, times } = await probe(work, "-odd: name.MP4");
    const { codec_name, pix_fmt, width, height } = streams[0];
    assert.deepEqual([codec_name, pix_fmt, width, height], ["h264", "yuv420p", 202, 72]);
    assert.deepEqual(times, [0, 1.234, 600, 609.98]);
    assert.equal(Number(format.duration), 610);
    assert.deepEqual(
        chapters.map(({ start_time, tags }) => [Number(start_time), tags.title]),
        [
            [0, "Start"],
            [1, TITLE],
            [5, "two [CHAPTER]"],
            [5.001, "at once"],
        ],
    );

    const toPpms = "-vsync passthrough -f image2pipe -c:v ppm -".split(" ");
    const input = ["-i", join(work.path, "-odd: name.MP4")];
    const frames = splitPpms(await output("ffmpeg", [...input, ...toPpms]));
    [RED, GREEN, BLUE, BLUE].forEach((colour, i) => assertNear(colourAt(frames[i], 100, 36), colour));
    assertNear(colourAt(frames[0], 10, 36), 0);
    assertNear(colourAt(frames[2], 10, 36), BLUE);
});

test("encode writes a video, and decode gives one a constant rate if asked", async () => {
    const work = new WorkFolder();
    const source = work.rawSource([RED, RED, GREEN].map((colour) => solidPicture(32, 32, colour)));
    await work.output(["encode", source, "--fps=2", "-o", "a.mp4"]);
    assert.deepEqual(readdirSync(work.path).sort(), ["a.mp4", "frames.raw"]);
    assert.deepEqual((await probe(work, "a.mp4")).times, [0, 1]);

    const input = recordingOf(solidKey(0, RED, 32, 32), heartbeat(1));
    await work.output(["decode", "-", "--fps=4", "-o", "a.mp4"], { input });
    assert.deepEqual((await probe(work, "a.mp4")).times.slice(0, 4), [0, 0.25, 0.5, 0.75]);
    await work.refusal(["decode", "-", "--fps=4", "-o", "a.html"], 2, /drop --fps/, { input });
});

test("what keeps a video from being made is named before the input is read", async () => {
    const work = new WorkFolder();
    for (const args of [
        ["decode", "none.tcs"],
        ["encode", "--source=raw:2x2:none.raw"],
    ]) {
        const env = { PATH: "/nowhere" };
        await work.refusal([...args, "-o", "a.mp4"], 1, /needs ffmpeg.*\.html/, { env });
        await work.refusal([...args, "-o", "/dev/null/a.mp4"], 1, /a\.mp4: Not a directory/);
        await work.refusal([...args, "-o", "a.mp4"], 1, /libx264/, withFfmpeg(work, "echo mpeg4"));
    }
    assert.deepEqual(readdirSync(work.path), ["ffmpeg"]);
});

test("an ffmpeg that fails costs neither the old video nor the recording", async () => {
    const work = new WorkFolder();
    work.write("a.mp4", "old");
    const picture = noisePicture(700, 500, 1);
    const options = withFfmpeg(work, 'case $* in *pipe:0*) exit 7;; *) echo " libx264 ";; esac');
    const args = ["encode", work.rawSource([picture]), "-o", "a.mp4"];
    const { status, stderr } = await work.run(args, options);
    assert.equal(status, 1);
    const [, kept] = stderr.match(/ffmpeg failed, with status 7; the recording is in (.*)/);
    assertSamePicture(decodePictures(gunzipSync(work.read(kept)))[0], picture);
    assert.equal(`${work.read("a.mp4")}`, "old");
    assert.equal(readdirSync(work.path).length, 4);
});

test("a page holds the very stream, from a file or a pipe, gzipped or not", async () => {
    const work = new WorkFolder();
    // Too large for one element of the page.
    const source = work.rawSource([noisePicture(700, 500, 1)]);
    const large = await work.output(["encode", source]);
    await work.output(["encode", source, "-o", "a.html"]);
    assert.deepEqual(unwrapped(packedIn(work.read("a.html"))), large);
    work.write("large.tcs", large);
    await work.output(["decode", "large.tcs", "-o", "a.html"]);
    assert.deepEqual(unwrapped(packedIn(work.read("a.html"))), large);

    for (const text of ["</script>", "</script>!", "</script>!!"]) {
        const input = gzipSync(Buffer.concat([RUN, mark(T, text)]), { level: 0 });
        await work.output(["decode", "-", "-o", "a.html"], { input });
        assert.deepEqual(packedIn(work.read("a.html")), input);
    }
});

test("a cut or corrupt recording gives an artifact of what it holds, and other files none", async () => {
    const work = new WorkFolder();
    for (const name of ["a.html", "a.mp4"]) {
        const refusal = (input, status, words) =>
            work.refusal(["decode", "-", "-o", name], status, words, { input });
        await refusal(Buffer.from("no recording"), 1, /signature/);
        await refusal(Buffer.from("PK\x03\x04 and more"), 1, /unzip it/);
        await refusal(RUN.subarray(0, 12), 1, /before its first picture/);
        assert.ok(!existsSync(join(work.path, name)));
        await refusal(Buffer.concat([RUN, Buffer.from("K\x01\x00")]), 1, /after picture 5/);
        assert.ok(work.read(name).length > 0);
        const before = work.read(name);
        const input = recordingOf(solidKey(0, BLUE, 8, 8), Buffer.from("K\x01\x00"));
        const { stderr } = await work.run(["decode", "-", "-o", name], { input });
        assert.ok(work.read(stderr.match(/stays as it was.* in .*\/(.*)/)[1]).length > 0);
        assert.deepEqual(work.read(name), before);
        await refusal(RUN.subarray(0, -20), 0, /cut short after picture 4/);
    }
    const { times, chapters } = await probe(work, "a.mp4");
    assert.deepEqual(times.slice(0, 2), [0, 1.234]);
    assert.equal(chapters.at(-1).tags.title, "the recording is cut short here");
});

test("a page that encode is still writing holds every picture so far", async (t) => {
    const work = new WorkFolder();
    const args = ["encode", "--engine=cpu", "--source=raw:40x30:-", "-o", "a.html"];
    const encoder = new Program(BINARY, args, { cwd: work.path });
    atEnd(t, () => encoder.stop("SIGKILL"));
    for (const seed of [1, 2, 3]) {
        const picture = noisePicture(40, 30, seed);
        // The source reads a frame ahead.
        encoder.child.stdin.write(Buffer.concat([picture, picture].map(toBgrx)));
        await until(() => {
            const stream = unwrapped(packedIn(work.read("a.html")));
            assertSamePicture(decodePictures(stream).at(-1), picture);
        });
    }
});
