// What all commands share: help, errors and output files. And `diff`.
import assert from "node:assert/strict";
import { chmodSync, lstatSync, readFileSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
    BINARY, ROOT, assertSamePicture, copyPicture, decodePng, encodePng, noisePicture, paste, run, runTilecast,
    seededPicture, solidPicture,
} from "../support/index.js";
import { WorkFolder } from "./command-support.js";

const picture = noisePicture(40, 30, 1);

test("--version prints the name and the version", async () => {
    assert.match(String(await new WorkFolder().output(["--version"])), /^tilecast \d+\.\d+\.\d+\n$/);
});

test("--help fits a terminal, and the manual has each of its options", async () => {
    const help = String(await new WorkFolder().output(["--help"]));
    for (const line of help.split("\n")) assert.ok(line.length <= 80, line);
    const flags = [...help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)].map((match) => match[1]);
    assert.ok(flags.includes("--max-clients") && flags.includes("--output"));
    const manual = ["settings", "commands"].map((page) => readFileSync(`${ROOT}/docs/${page}.md`));
    for (const flag of flags) assert.ok(new RegExp(`${flag}[ \`]`).test(manual.join()), flag);
});

test("a command's help has its own options alone", async () => {
    const help = String(await new WorkFolder().output(["diff", "--help"]));
    assert.match(help, /^Usage: tilecast diff .*--threshold/s);
    assert.doesNotMatch(help, /--listen/);
});

test("a wrong call exits with 2, and a failure with 1", async () => {
    const work = new WorkFolder();
    work.write("bad.json", '{\n  "fps": 30,\n  "colour": 1\n}');
    await work.refusal(["--bogus"], 2, /^tilecast: unknown option --bogus/);
    await work.refusal(["--port", 9000], 2, /--port; did you mean --listen/);
    await work.refusal(["analyze", "run.tcs"], 2, /"run\.tcs".*--source/);
    await work.refusal(["--config", "bad.json"], 2, /bad\.json:3: unknown key "colour"/);
    await work.refusal(["shot", "--source", "vnc:1"], 2, /vnc/);
    await work.refusal(["--config", "absent.json"], 1, /absent\.json: No such file/);
    await work.refusal(["shot", "--source", "image:absent.png"], 1, /absent\.png.*No such file/);
    await work.refusal(["shot", work.rawSource([picture]), "-o", "bad.json/b.png"], 1, /b\.png: Not a directory/);
    await work.refusal(["shot", work.rawSource([picture]), "-o", "/dev/full"], 1, /No space/);
});

test("the folder of an output is made", async () => {
    const work = new WorkFolder();
    await work.output(["encode", work.rawSource([picture]), "-o", "a/b/c.tcs"]);
    for (const name of ["d/e.html", "f/g.mp4", "h/%d.png"]) await work.output(["decode", "a/b/c.tcs", "-o", name]);
    assert.deepEqual(["d", "f", "h"].map((name) => readdirSync(join(work.path, name))), [["e.html"], ["g.mp4"], ["1.png"]]);
});

test("a failed command leaves an existing file as it was", async () => {
    const work = new WorkFolder();
    work.write("old", "precious");
    work.write("junk", "junk");
    for (const args of [
        ["shot", "--source", "image:junk"],
        ["encode", "--source", "y4m:junk"],
        ["decode", "junk"],
        ["diff", "junk", "junk"],
    ]) {
        await work.refusal([...args, "-o", "old"], 1, /junk/);
        assert.equal(String(work.read("old")), "precious");
    }
    assert.deepEqual(readdirSync(work.path).sort(), ["junk", "old"]);
});

test("so does a write that runs out of room", async () => {
    const work = new WorkFolder();
    work.write("old.png", "precious");
    const limited = ['trap "" XFSZ; ulimit -f 1; exec "$@"', "-", BINARY];
    const args = ["shot", work.rawSource([picture]), "--engine=cpu", "-o", "old.png"];
    const { status, stderr } = await run("sh", ["-c", ...limited, ...args], { cwd: work.path });
    assert.match(stderr, /cannot write old\.png: File too large/);
    assert.equal(status, 1);
    assert.equal(String(work.read("old.png")), "precious");
    assert.deepEqual(readdirSync(work.path).sort(), ["frames.raw", "old.png"]);
});

test("a replaced file keeps its mode, and the link that leads to it", async () => {
    const work = new WorkFolder();
    const [file, link] = ["file.png", "link.png"].map((name) => join(work.path, name));
    work.write("file.png", "old");
    chmodSync(file, 0o640);
    symlinkSync("file.png", link);
    await work.output(["shot", work.rawSource([picture]), "-o", "link.png"]);
    assertSamePicture(work.picture("file.png"), picture);
    assert.equal(statSync(file).mode & 0o777, 0o640);
    assert.ok(lstatSync(link).isSymbolicLink());
});

test("a flag that could have no effect is refused, and so is a confinement that would not hold", async () => {
    const inRun = { TILECAST_URL: "http://127.0.0.1:9" };
    for (const [line, reason, env] of [
        ["mcp --crop 0,0,10,10", /crop cannot go with --url or TILECAST_URL/, inRun],
        ["mcp", /window cannot go with --url/, { ...inRun, TILECAST_WINDOW: "7" }],
        ["mcp --fps 5", /--fps cannot go with --url/, inRun],
        ["mcp --url 127.0.0.1:9 --display :9", /--display cannot go with --url/],
        ["mcp --url-token secret", /needs --url/],
        ["mcp --control-token 0123456789abcdef", /mcp has no option --control-token/],
        ["shot --display :9 --source image:a.png", /--display is for the source x11/],
        ["shot --quality 50 -o a.png", /--quality is for a JPEG/],
        ["shot --compression best -o a.jpg", /--compression is for a PNG/],
        ["shot --fit exact", /needs --width or --height/],
        ["shot --ignore 0,0,5,5", /--ignore needs --stable/],
        ["shot --engine cpu --gpu 1", /--gpu is for/],
        ["decode a.tcs --quality 50 -o a.mp4", /--quality is for a JPEG/],
        ["encode --source y4m:a.y4m --fps 5", /--fps cannot apply/],
        ["diff a.png b.png --mode highlight", /give -o too/],
        ["run --keep failed true", /give -o too/],
        ["--history-mb 5", /needs --history/],
        ["--no-auth", /cannot go with a token/, { TILECAST_TOKEN: "secret" }],
    ]) {
        const { status, stderr } = await runTilecast(line.split(" "), { env });
        assert.match(stderr, reason, line);
        assert.equal(status, 2, line);
    }
});

function folderWith(picture, baseline) {
    const work = new WorkFolder();
    work.write("a.png", encodePng(picture));
    work.write("b.png", encodePng(baseline));
    return work;
}

const diff = async (work, ...args) => JSON.parse(await work.output(["diff", "a.png", ...args]));

test("changed_pixels equals ImageMagick's count, for baselines of each kind", async () => {
    const baseline = seededPicture(131, 77, 1);
    const picture = paste(copyPicture(baseline), noisePicture(40, 9, 2), 60, 60);
    for (let at = 0; at < picture.data.length; at += 4 * 37) picture.data[at + (at % 3)] ^= 1;
    const work = folderWith(picture, baseline);
    const cwd = work.path;
    for (const conversion of [
        "png24:c.png",
        "png32:c.png",
        "png8:c.png",
        "-interlace PNG png24:c.png",
        "-colorspace Gray -depth 8 c.png",
    ]) {
        assert.equal((await run("convert", ["b.png", ...conversion.split(" ")], { cwd })).status, 0);
        const { stderr } = await run("compare", "-metric AE a.png c.png null:".split(" "), { cwd });
        const expected = Number.parseFloat(stderr);
        assert.ok(expected > 0, stderr);
        assert.equal((await diff(work, "c.png")).changed_pixels, expected, conversion);
    }
});

test("it reports the share, the largest step and the box, and saves the picture", async () => {
    const place = (colour, patch) =>
        paste(solidPicture(20, 10, colour), solidPicture(5, 4, patch), 3, 2);
    const work = folderWith(place(0x808080, 0x8a7b80), solidPicture(20, 10, 0x808080));
    const box = { x: 3, y: 2, width: 5, height: 4 };
    const changed = { changed_pixels: 20, fraction: 0.1, max_delta: 10, box, match: false };
    assert.deepEqual(await diff(work, "b.png", "-o", "d.png"), changed);
    assertSamePicture(work.picture("d.png"), place(0, 0x0a0500));

    const piped = await work.run(["diff", "a.png", "b.png", "--mode=subtract", "-o", "-"]);
    assertSamePicture(decodePng(piped.stdout), place(0, 0x0a0000));
    assert.deepEqual(JSON.parse(piped.stderr), changed);

    const unchanged = { changed_pixels: 0, fraction: 0, max_delta: 10, box: null, match: true };
    assert.deepEqual(await diff(work, "b.png", "--threshold=10"), unchanged);
});

test("it exits with 3 past --max-pixels, and leaves out what --ignore names", async () => {
    const baseline = solidPicture(20, 10, 0);
    const work = folderWith(paste(copyPicture(baseline), solidPicture(5, 4, 0xff), 3, 2), baseline);
    const past = await work.run(["diff", "a.png", "b.png", "--max-pixels=19", "-o", "d.png"]);
    assert.deepEqual([past.status, JSON.parse(past.stdout).match], [3, false]);
    assertSamePicture(work.picture("d.png"), work.picture("a.png"));
    assert.equal((await diff(work, "b.png", "--max-pixels=20")).match, true);

    const left = await diff(work, "b.png", "--ignore", "0,0,4,99", "--ignore", "-9,5,99,1");
    assert.deepEqual(left.box, { x: 4, y: 2, width: 4, height: 3 });
    const env = { TILECAST_ENGINE: "cpu", TILECAST_IGNORE: "0,0,4,99 -9,5,99,1" };
    assert.deepEqual(JSON.parse(await work.output(["diff", "a.png", "b.png"], { env })), left);
});

test("it refuses another size, a cut file and a name that is no PNG's", async () => {
    const work = folderWith(solidPicture(20, 10, 0), solidPicture(10, 20, 0));
    work.write("cut.png", work.read("a.png").subarray(0, 45));
    await work.refusal(["diff", "a.png", "b.png"], 1, /a\.png is 20x10 and b\.png is 10x20/);
    await work.refusal(["diff", "a.png", "cut.png"], 1, /^tilecast: cut\.png: \w/);
    await work.refusal(["diff", "a.png", "a.png", "-o", "d.jpg"], 2, /should end in \.png/);
});
