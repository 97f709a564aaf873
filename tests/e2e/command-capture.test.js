// shot, encode and analyze: the commands that read a source.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import {
    BINARY, Program, assertSamePicture, atEnd, colourAt, crop, decodePictures, decodePng, output, reserveDisplay,
    seededPicture, solidPicture, startPainter, startXvfb, stopAtEnd, toBgrx, until,
} from "../support/index.js";
import { WorkFolder, splitPpms } from "./command-support.js";

const [first, second] = [1, 2].map((seed) => seededPicture(130, 70, seed));

async function startDisplay(t, display) {
    const xvfb = await stopAtEnd(t, startXvfb({ width: 130, height: 70, display }));
    const painter = await stopAtEnd(t, startPainter(xvfb.display));
    await painter.put(first);
    return { xvfb, painter };
}

function startEncode(t, work, args) {
    const all = ["encode", "--engine=cpu", "-o", "run.tcs", ...args];
    const encode = new Program(BINARY, all, { cwd: work.path });
    atEnd(t, () => encode.stop());
    return encode;
}

const lastRecorded = (work) => decodePictures(work.read("run.tcs")).at(-1);

test("shot saves the display, through the view's flags", async (t) => {
    const work = new WorkFolder();
    const shot = ["shot", "--display", (await startDisplay(t)).xvfb.display];
    await work.output([...shot, "-o", "whole.png"]);
    assertSamePicture(work.picture("whole.png"), first);
    const part = decodePng(await work.output([...shot, "--crop", "5,6,70,40", "-o", "-"]));
    assertSamePicture(part, crop(first, { x: 5, y: 6, width: 70, height: 40 }));
});

test("shot with no display fails at once, and names it", async () => {
    const display = reserveDisplay();
    await new WorkFolder().refusal(["shot", "--display", display], 1, new RegExp(display));
});

test("shot writes the format that the name asks for", async () => {
    const work = new WorkFolder();
    const orange = solidPicture(64, 32, 0xff8000);
    const shot = ["shot", work.rawSource([orange, solidPicture(64, 32, 0)])];
    await work.output([...shot, "-o", "a.JPG"]);
    const jpeg = decodePng(await output("convert", ["jpeg:-", "png:-"], { input: work.read("a.JPG") }));
    assertSamePicture(jpeg, orange, { tolerance: 3 });
    await work.output([...shot, "-o", "a.ppm"]);
    assertSamePicture(splitPpms(work.read("a.ppm"))[0], orange);
    for (const compression of ["fast", "best"]) {
        const png = await work.output([...shot, "--gray", "--width=16", "--compression", compression]);
        assert.equal(png[25], 0, "the colour type is gray");
        assertSamePicture(decodePng(png), solidPicture(16, 8, 0x979797), { tolerance: 1 });
    }
    await work.refusal([...shot, "-o", "a.webp"], 2, /cannot write \.webp/);
});

test("shot on a terminal saves a dated file, and prints no picture", async () => {
    const work = new WorkFolder();
    const shown = await work.onTerminal(`shot ${work.rawSource([first])}`);
    assertSamePicture(work.picture(shown.match(/tilecast-[\d-]+\.png/)[0]), first);
    const refused = await work.onTerminal(`shot ${work.rawSource([first])} -o -; echo status $?`);
    assert.match(refused, /is a terminal.*status 2/s);
});

test("encode keeps every frame of a pipe, equal ones too, at its own time", async () => {
    const frames = [first, first, second, second, first];
    const args = ["encode", "--source", "raw:130x70:-", "--fps", "10"];
    const input = Buffer.concat(frames.map(toBgrx));
    const pictures = decodePictures(await new WorkFolder().output(args, { input }));
    assert.deepEqual(pictures.map(({ timeUs }) => timeUs), frames.map((_, index) => index * 100_000));
    frames.forEach((frame, index) => assertSamePicture(pictures[index], frame));
});

test("encode gzips a .gz, and can replace its own input", async () => {
    const work = new WorkFolder();
    await work.output(["encode", work.rawSource([first, second]), "-o", "a.gz"]);
    await work.output(["encode", "--source=stream:a.gz", "--crop=1,2,30,40", "-o", "a.gz"]);
    const pictures = decodePictures(gunzipSync(work.read("a.gz")));
    assert.equal(pictures.length, 2);
    assertSamePicture(pictures[1], crop(second, { x: 1, y: 2, width: 30, height: 40 }));
});

test("encode refuses a name that promises another format", async () => {
    const work = new WorkFolder();
    const encode = ["encode", work.rawSource([first]), "-o"];
    await work.refusal([...encode, "run.WEBM"], 2, /no \.WEBM file/);
    await work.output([...encode, "run.2026"]);
    assert.deepEqual(readdirSync(work.path).sort(), ["frames.raw", "run.2026"]);
});

test("encode that fails midway keeps both the old file and the frames so far", async () => {
    const work = new WorkFolder();
    const good = await work.output(["encode", work.rawSource([first, second])]);
    work.write("bad.tcs", Buffer.concat([good, Buffer.from("K\x01\x00")]));
    work.write("old.tcs", "precious");
    const { status, stderr } = await work.run(["encode", "--source=stream:bad.tcs", "-o", "old.tcs"]);
    assert.equal(status, 1);
    assert.equal(String(work.read("old.tcs")), "precious");
    const kept = readdirSync(work.path).find((name) => name.endsWith(".part"));
    assert.ok(stderr.includes(kept), stderr);
    assertSamePicture(decodePictures(work.read(kept)).at(-1), second);
});

test("encode records a display with its pointer, until Ctrl-C", async (t) => {
    const work = new WorkFolder();
    const { xvfb, painter } = await startDisplay(t);
    await painter.setPointer({ x: 0, y: 0, width: 4, height: 4 }, 0x123456);
    const encode = startEncode(t, work, ["--display", xvfb.display]);
    await until(() => existsSync(join(work.path, "run.tcs")));
    await painter.warpPointer(100, 10);
    await until(() => colourAt(lastRecorded(work), 101, 11) === 0x123456);
    assert.equal((await encode.stop("SIGINT")).status, 0, encode.stderr);
    assert.equal(work.read("run.tcs").at(-1), 2, "the last heartbeat says that it ended");
});

test("encode follows a window, and ends when that closes", async (t) => {
    const work = new WorkFolder();
    const { xvfb, painter } = await startDisplay(t);
    await painter.setPointer({ x: 0, y: 0, width: 1, height: 1 }, 0x123456);
    await painter.warpPointer(0, 0);
    const window = await painter.createWindow({ x: 10, y: 10, width: 40, height: 30 }, { colour: 9 });
    const flags = ["--display", xvfb.display, "--window", window, "--crop=5,5,20,20"];
    const encode = startEncode(t, work, flags);
    await until(() => assertSamePicture(lastRecorded(work), solidPicture(20, 20, 9)));
    await painter.move(window, 50, 20);
    await painter.warpPointer(57, 28);
    await until(() => colourAt(lastRecorded(work), 2, 3) === 0x123456);
    await painter.close(window);
    assert.equal((await encode.finish()).status, 0, encode.stderr);
    await work.refusal(["shot", ...flags], 1, /window/);
});

test("encode outlasts its display, and its file outlasts a kill", async (t) => {
    const work = new WorkFolder();
    const display = reserveDisplay();
    const { xvfb } = await startDisplay(t, display);
    const encode = startEncode(t, work, ["--display", display, "--cursor=0"]);
    await until(() => assertSamePicture(lastRecorded(work), first));
    await xvfb.stop();
    await until(() => encode.stderr.includes("waiting for the source"));
    await (await startDisplay(t, display)).painter.put(second);
    await until(() => assertSamePicture(lastRecorded(work), second));
    await encode.stop("SIGKILL");
    await work.refusal(["decode", "run.tcs", "-o", "last.png"], 0, /warning: run.tcs is cut short/);
    assertSamePicture(work.picture("last.png"), second);
});

test("analyze prints a histogram for each frame", async () => {
    const work = new WorkFolder();
    const orange = solidPicture(130, 70, 0xff8000);
    const analyze = ["analyze", work.rawSource([orange, orange, first]), "--fps=4"];
    const linesOf = async (args) => String(await work.output(args)).trim().split("\n");
    const results = (await linesOf(analyze)).map((line) => JSON.parse(line));
    assert.deepEqual(
        results.map(({ frame, time_s, blank }) => [frame, time_s, blank]),
        [
            [1, 0, true],
            [2, 0.25, true],
            [3, 0.5, false],
        ],
    );
    assert.deepEqual(results[0].segments, { dark: 0, neutral: 0, cool: 0, warm: 1 });
    const red = new Array(256).fill(0);
    for (let at = 0; at < first.data.length; at += 4) red[first.data[at]]++;
    assert.deepEqual(results[2].red, red);
    const [allDark] = await linesOf([...analyze, "--dark-below=256"]);
    assert.equal(JSON.parse(allDark).segments.dark, 1);
});

test("analyze shows its progress on a terminal, and ends quietly with its reader", async () => {
    const work = new WorkFolder();
    const source = work.rawSource(new Array(200).fill(solidPicture(8, 8, 0)));
    const shown = await work.onTerminal(`analyze ${source} | head -n 1 > one.json`);
    assert.match(shown, /^frame 1 at 0\.0 s/);
    assert.doesNotMatch(shown, /tilecast:|\n/);
    assert.equal(JSON.parse(work.read("one.json")).pixels, 64);
});
