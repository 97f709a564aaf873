// A step's pictures are those that the client was given, whatever the recording is like.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
    CONTROL_FLAGS, CONTROL_TOKEN, assertSamePicture, controlledDesktop, controlling, decodePng, describeDifference, encodePng,
    noisePicture, seededPicture, solidPicture, startPainter, stopAtEnd, until,
} from "../support/index.js";
import { mcpOverHttp, SDKS } from "../support/mcp.js";
import { fixture } from "../viewer/fixtures.js";
import { WorkFolder } from "./command-support.js";
import { SIZE, Site } from "./run-support.js";
import { steppedDesktopFor } from "./server-support.js";
import { pick, stepsIn } from "./steps-support.js";

const AT_ONCE = "react=0&stable=0";
const move = (x, y) => [{ do: "move", x, y }];
const VIEWS = [
    "", "cursor=1", "scale=0.5", "width=101", "gray=1&scale=0.7", "crop=13,7,90,70", "crop=13,7,30,20&scale=3", "title=Covered",
    "title=Overhanging&width=33",
];

/** Two windows: one partly under the other, which reaches past the screen's edge. */
async function furnish(painter) {
    await painter.setPointer({ x: 0, y: 0, width: 9, height: 12 }, 0xff00ff);
    const covered = await painter.createWindow({ x: 20, y: 30, width: 100, height: 70 }, { title: "Covered" });
    await painter.createWindow({ x: 100, y: 60, width: 90, height: 80 }, { title: "Overhanging", colour: 0x336699 });
    return async (seed) => {
        await painter.put(seededPicture(SIZE.width, SIZE.height, seed));
        await painter.put(seededPicture(100, 70, seed + 100), 0, 0, covered);
    };
}

const RECORDINGS = { "a.html": ["--fps=0.01"], "a.tcs.zst": ["--scale=0.5"], "a.tcs.gz": ["--gray"], "a.tcs": ["--bitrate=16"] };

for (const [name, flags] of Object.entries(RECORDINGS)) {
    test(`${name} with ${flags} gives every view's pixels, without the pointer`, async (t) => {
        const site = new Site(t);
        const job = await site.start(["-o", name, "--cursor=1", ...flags]);
        const painter = await stopAtEnd(t, startPainter(job.display, { XAUTHORITY: job.authority }));
        const repaint = await furnish(painter);
        const png = async (path, options) => decodePng(Buffer.from(await (await job.fetch(path, options)).arrayBuffer()));
        const given = [];
        for (const [seed, view] of VIEWS.entries()) {
            await repaint(seed);
            const query = `${view}&cursor=0`;
            const picture = await png(`/input.png?${query}&${AT_ONCE}`, { method: "POST", body: JSON.stringify(move(5, 5)) });
            given.push(view === "cursor=1" ? await png("/snapshot.png?cursor=0") : picture);
            if (view === "cursor=1") assert.ok(describeDifference(picture, given.at(-1)), "the pointer shows");
        }
        await painter.stop();
        assert.equal(await job.exit(0), 0);
        const { steps, picture } = await stepsIn(readFileSync(site.path(name)));
        assert.deepEqual(pick(steps, "width", "height"), pick(given, "width", "height"));
        steps.forEach((step, i) => assertSamePicture(picture(step.after), given[i], { what: VIEWS[i] }));
    });
}

test("a replay and a stream at its own rate have what stood before and after each kind of step", async (t) => {
    const { painter, server } = await controlledDesktop(t, { screen: SIZE, args: ["--history=60"] });
    const stream = await server.fetch("/stream?fps=0.01&recording=1", controlling("GET"));
    const [one, two, three] = [1, 2, 3].map((seed) => seededPicture(SIZE.width, SIZE.height, seed));
    await painter.put(one);
    await server.bytes(`/input.jpg?${AT_ONCE}`, controlling("POST", move(30, 30)));

    const waiting = server.bytes("/diff?until=match", { method: "POST", body: encodePng(two) });
    await until(async () => (await server.json("/stats")).clients.waiting === 1);
    await server.snapshot(); // By its reply, the wait has looked once.
    await painter.put(two);
    await waiting;

    await painter.put(three);
    await server.snapshot();
    await server.bytes("/input", controlling("POST", move(40, 40)));
    const replay = await server.bytes("/replay.html", controlling("GET"));
    const streamed = stream.arrayBuffer();
    await server.stop();

    for (const recording of [replay, Buffer.from(await streamed)]) {
        const { steps, picture } = await stepsIn(recording, recording === replay ? /^$/ : /^$|cut short/);
        const expected = [[one, one], [one, two], [three, three]];
        assert.deepEqual(steps.map(({ route }) => route), ["/input.jpg", "/diff", "/input"]);
        steps.forEach(({ before, after }, i) => [before, after].forEach((name, j) => assertSamePicture(picture(name), expected[i][j])));
    }
});

test("a stream of a part of the screen has no pictures of the rest", async (t) => {
    const { painter, server } = await controlledDesktop(t, { screen: SIZE });
    await painter.createWindow({ x: 10, y: 10, width: 50, height: 40 }, { title: "Shared", colour: 0xff });
    const parts = ["title=Shared", "crop=5,5,60,60"];
    const streams = await Promise.all(parts.map((part) => server.fetch(`/stream?recording=1&${part}`, controlling("GET"))));
    await server.snapshot("stable=0");
    const given = await server.snapshot("stable=0&title=Shared");
    const bodies = streams.map((stream) => stream.arrayBuffer());
    await server.stop();
    for (const body of bodies) {
        const { steps, picture } = await stepsIn(Buffer.from(await body), /lacks 2 of its steps' pictures/);
        assert.deepEqual([steps[0].before, steps[0].after], [null, null]);
        assertSamePicture(picture(steps[1].after), given);
    }
});

test("a batch that does not wait has the screen's response as its after", async (t) => {
    const { painter, server } = await steppedDesktopFor(t, ["--history=60", ...CONTROL_FLAGS], SIZE);
    const response = seededPicture(SIZE.width, SIZE.height, 1);
    await server.bytes("/input", controlling("POST", move(40, 40)));
    await painter.put(response);
    const { steps, picture } = await stepsIn(await server.bytes("/replay", controlling("GET")));
    assertSamePicture(picture(steps[0].after), response);
    assert.ok(describeDifference(picture(steps[0].before), response));
});

test("under a low --fps, a step starts from the screen as it is, with or without its window", async (t) => {
    const { painter, server } = await controlledDesktop(t, { screen: SIZE, args: ["--history=60", "--fps=0.01"] });
    const empty = await server.snapshot();
    const waiting = server.snapshot("title=Late&timeout=30000");
    await until(async () => (await server.json("/stats")).clients.waiting === 1);
    await server.snapshot();
    const window = await painter.createWindow({ x: 10, y: 10, width: 50, height: 40 }, { title: "Late", colour: 0xff });
    const given = await waiting;
    await painter.fill({ x: 0, y: 0, width: 50, height: 40 }, 0xff00, window);
    await server.json("/screen"); // Its reply from X comes after the damage.
    await server.bytes("/input?title=Late", controlling("POST", move(5, 5)));

    const { steps, picture } = await stepsIn(await server.bytes("/replay", controlling("GET")));
    assertSamePicture(picture(steps[0].before), empty);
    assertSamePicture(picture(steps[0].after), given);
    assertSamePicture(picture(steps[1].before), solidPicture(50, 40, 0xff00));
});

test("an MCP call is one step, with the model's picture even where that was a JPEG", async (t) => {
    const { painter, server } = await controlledDesktop(t, { screen: { width: 640, height: 480 }, args: ["--history=60"] });
    const { client, use } = await mcpOverHttp(t, SDKS.handshake, `${server.url}/mcp?${AT_ONCE}`, CONTROL_TOKEN);
    await painter.put(seededPicture(640, 480, 1));
    const zoomed = await use("zoom", { x: 10, y: 10, width: 100, height: 50 });
    const noise = noisePicture(640, 480, 1);
    await painter.put(noise);
    const { content } = await client.callTool({ name: "screenshot" });
    assert.equal(content[0].mimeType, "image/jpeg");

    const { steps, picture } = await stepsIn(await server.bytes("/replay", controlling("GET")));
    assert.deepEqual(pick(steps, "tool", "arguments"), [{ tool: "zoom", arguments: { x: 10, y: 10, width: 100, height: 50 } }, { tool: "screenshot" }]);
    assertSamePicture(picture(steps[0].after), zoomed.picture);
    assertSamePicture(picture(steps[1].after), noise);
});

test("the fixture gives the steps that its comments describe, also when it is joined to itself", async () => {
    const { steps, picture } = await stepsIn(Buffer.concat([fixture("steps"), fixture("steps")]), /lacks 2 of its steps' pictures/);
    assert.deepEqual(pick(steps.slice(0, 3), "step", "time", "actions", "before", "after", "wait", "error"), [
        { step: 1, time: 0.001, actions: [{ do: "click", x: 2, y: 1 }], before: "0001.png", after: "0002.png", wait: "met" },
        { step: 2, time: 0.004, actions: [{ do: "type" }], before: "0003.png", after: "0004.png", wait: null },
        { step: 3, time: 0.006, actions: [], before: "0002.png", after: null, wait: null, error: "no match" },
    ]);
    assert.deepEqual(steps.slice(0, 2).map(({ events }) => events.map(({ event }) => event)), [["test", "open"], ["exit"]]);
    assert.deepEqual(pick(steps.slice(3), "after"), [{ after: "0006.png" }, { after: "0008.png" }, { after: null }]);
    assertSamePicture(picture("0001.png"), solidPicture(3, 2, 0xff8000));
    assertSamePicture(picture("0003.png"), solidPicture(1, 1, 0x5a5a5a));
    const colours = (name) => picture(name).data.toString("hex").match(/.{8}/g).map((rgba) => rgba.slice(0, 6)).join(" ");
    assert.equal(colours("0002.png"), "0000ff 0000ff 0000ff ff8000 ff8000 ff8000");
    assert.equal(colours("0004.png"), "000000 0000ff");
});

test("a corrupt recording gives the steps before the fault, and no other file is replaced", async () => {
    const folder = new WorkFolder();
    folder.write("bad.tcs", Buffer.concat([fixture("steps"), Buffer.from("550100", "hex")]));
    await folder.refusal(["decode", "bad.tcs", "-o", "steps.jsonl"], 1, /corrupt/);
    const lines = folder.read("steps.jsonl");
    assert.equal(String(lines).trim().split("\n").length, 3);
    folder.write("other.txt", "no recording");
    await folder.refusal(["decode", "other.txt", "-o", "steps.jsonl"], 1, /signature/);
    assert.deepEqual(folder.read("steps.jsonl"), lines);
});

test("two files of steps in one folder keep their own pictures", async () => {
    const folder = new WorkFolder();
    folder.write("a.tcs", fixture("steps"));
    for (const name of ["a", "b.2"]) {
        await folder.refusal(["decode", "a.tcs", "-o", `out/${name}.jsonl`], 0, /lacks 1/);
        const { before } = JSON.parse(String(folder.read(`out/${name}.jsonl`)).split("\n")[0]);
        assert.equal(before, `${name}-0001.png`);
        assertSamePicture(decodePng(folder.read(`out/${before}`)), solidPicture(3, 2, 0xff8000));
    }
});

test("encode keeps the steps of a recording, unless it changes the pictures", async () => {
    const folder = new WorkFolder();
    folder.write("a.tcs", fixture("steps"));
    await folder.output(["encode", "--source=stream:a.tcs", "-o", "b.tcs.zst"]);
    const [original, copy] = await Promise.all(["a.tcs", "b.tcs.zst"].map((name) => stepsIn(folder.read(name), /lacks 1/)));
    assert.deepEqual(copy.steps, original.steps);
    for (const { before } of copy.steps) assertSamePicture(copy.picture(before), original.picture(before));

    await folder.refusal(["encode", "--source=stream:a.tcs", "--crop=0,0,1,1", "-o", "c.tcs"], 0, /steps are left out/);
    await stepsIn(folder.read("c.tcs"), /has no steps/);
});
