// Whole recordings and cut ones, pages among them, through `decode` and as a source.
// tests/unit/test_decoder_joins.c tries every byte.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    BINARY, Program, assertSamePicture, atEnd, decodePictures, noisePicture, solidPicture, toBgrx, until,
} from "../support/index.js";
import {
    RELEASED, cutPageOf, eventsIn, heartbeat, loss, mark, packedIn, recordingOf, solidKey, solidUpdate, unwrapped,
} from "../support/messages.js";
import { WorkFolder, splitPpms } from "./command-support.js";
import { Site } from "./run-support.js";

const BLUE = solidPicture(32, 24, 0x0000ff);
const READERS = [
    ["decode", "-", "-o", "-"],
    ["analyze", "--source=stream:-"],
];

async function assertCalledCut(work, input) {
    for (const args of READERS) await work.refusal(args, 0, /warning: .*cut short/, { input });
}

test("whole files of the release open with no warning, pages too", async () => {
    const work = new WorkFolder();
    assert.equal(Object.keys(RELEASED).length, 13);
    for (const [what, input] of Object.entries(RELEASED)) {
        const pictures = splitPpms(await work.output(READERS[0], { input }));
        assert.equal(pictures.length, what.startsWith("encode") ? 3 : 4, what);
        assertSamePicture(pictures.at(-1), BLUE, { what });
        const again = await work.output(["encode", "--source=stream:-"], { input });
        assertSamePicture(decodePictures(again).at(-1), BLUE, { what });
    }
});

test("a page of the release is cut even if its stream stops between two blocks", async () => {
    const work = new WorkFolder();
    const input = cutPageOf(RELEASED["run.html"], RELEASED["stream.tcs.zst"]);
    await assertCalledCut(work, input);
    await work.refusal(["decode", "-", "-o", "copy.html"], 0, /cut short/, { input });
    await assertCalledCut(work, work.read("copy.html"));
});

test("a page of many elements decodes, as people save it and joined to another", async () => {
    const work = new WorkFolder();
    const noise = [1, 2].map((seed) => noisePicture(500, 300, seed));
    await work.output(["encode", work.rawSource(noise), "-o", "a.html"]);
    await work.output(["decode", "a.html", "-o", "b.html"]);
    const page = `${work.read("a.html")}`;
    assert.equal(`${work.read("b.html")}`, page);
    const input = Buffer.from(`\ufeff${page.replaceAll("\n", "\r\n")}${RELEASED["run.html"]}`);
    const pictures = splitPpms(await work.output(READERS[0], { input }));
    assert.equal(pictures.length, 6);
    noise.forEach((picture, at) => assertSamePicture(pictures[at], picture));
    assertSamePicture(pictures[5], BLUE);

    await assertCalledCut(work, Buffer.from(page.slice(0, page.lastIndexOf("<script"))));
});

test("a page with no recording, or with another file after it, is refused", async () => {
    const work = new WorkFolder();
    for (const [input, words] of [
        [Buffer.from("<!doctype html><p>A report"), /page with no recording/],
        [RELEASED["run.html"].subarray(0, 30000), /cut short before that/],
        [Buffer.concat([RELEASED["run.html"], RELEASED["run.tcs"]]), /another kind of file follows/],
    ]) {
        for (const args of READERS) await work.refusal(args, 1, words, { input });
    }
});

for (const name of ["a.tcs", "a.tcs.gz", "a.tcs.zst", "a.html"]) {
    test(`${name} of an encode that was killed has every picture, and is called cut`, async (t) => {
        const work = new WorkFolder();
        const args = ["encode", "--engine=cpu", "--source=raw:40x30:-", "-o", name];
        const encoder = new Program(BINARY, args, { cwd: work.path });
        atEnd(t, () => encoder.stop("SIGKILL"));
        // Their sizes leave each remainder of base64's three bytes.
        for (let count = 1; count <= 6; count++) {
            encoder.child.stdin.write(toBgrx(noisePicture(40, 30, count)));
            const decoded = async () => splitPpms((await work.run(["decode", name, "-o", "-"])).stdout);
            await until(async () => assert.equal((await decoded()).length, count));
        }
        await encoder.stop("SIGKILL");
        await assertCalledCut(work, work.read(name));
    });
}

test("a run is whole, and is cut if it stops before its last message", async (t) => {
    const [site, work] = [new Site(t), new WorkFolder()];
    for (const flags of [[], ["--bitrate=500"]]) {
        const run = await site.start(["-o", "a.html", ...flags]);
        await run.exit(0);
        await work.output(["decode", site.path("a.html"), "-o", "last.png"]);
        const { bytes, events } = site.recording("a.html");
        const { timeUs, reason } = events.findLast(({ kind }) => kind === "heartbeat");
        const end = bytes.lastIndexOf(reason) + reason.length - heartbeat(timeUs / 1e6, 7, reason).length;
        await assertCalledCut(work, bytes.subarray(0, end));
    }
});

test("what is made from a recording keeps its marks, and says what that lacked", async () => {
    const work = new WorkFolder();
    const start = recordingOf(solidKey(10, 1, 8, 8), loss("its start is gone"), mark(11, "login"));
    const whole = Buffer.concat([start, solidUpdate(12, 2, 8, 8), heartbeat(13, 2)]);
    const input = whole.subarray(0, -1);
    await work.refusal(["encode", "--source=stream:-", "-o", "a.html"], 0, /start is gone.*cut short/s, { input });
    await work.refusal(["decode", "a.html", "-o", "a.png"], 0, /start is gone.*made from is cut short/s);
    const marks = eventsIn(unwrapped(packedIn(work.read("a.html")))).filter(({ kind }) => kind === "mark");
    assert.deepEqual(marks.map(({ timeUs, text }) => [timeUs, text]), [[11e6, "login"]]);
});
