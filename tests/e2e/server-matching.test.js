// ignore, max_pixels and until=match, and the same in `shot`.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertSamePicture, colourAt, encodePng, paste, run, solidPicture } from "../support/index.js";
import { WorkFolder } from "./command-support.js";
import {
    LONG, currentSeq, desktopFor, drawUntil, outcomeOf, pictureOf, postPng, screenPicture, steppedDesktopFor,
    stillServerFor, untilClients,
} from "./server-support.js";

const CLOCK = { x: 250, y: 3, width: 60, height: 12 };
const SPINNER = { x: 55, y: 120, width: 20, height: 20 };
const RECTS = [CLOCK, SPINNER].map((rect) => Object.values(rect).join());
const IGNORE = RECTS.map((rect) => `ignore=${rect}`).join("&");

/** A desktop whose `redraw` redraws a clock and a spinner, never the same. */
async function busyDesktopFor(t, start = desktopFor) {
    const desktop = await start(t);
    let colour = 0x400000;
    const redraw = () =>
        Promise.all([CLOCK, SPINNER].map((at) => desktop.painter.fill(at, ++colour)));
    return { ...desktop, redraw };
}

describe("matching", { concurrency: 3 }, () => {
    test("a page with a clock and a spinner settles once both are ignored", async (t) => {
        const { server, redraw, stepUntil } = await busyDesktopFor(t, steppedDesktopFor);
        const ask = (query) => stepUntil(server.fetch(`/snapshot.png?${query}`), redraw);
        await redraw();
        const reply = await ask(`stable=200&${IGNORE}&${LONG}`);
        assert.deepEqual([outcomeOf(reply), reply.headers.get("x-ignored")], ["met", null]);
        assert.equal(colourAt(await pictureOf(reply), CLOCK.x, CLOCK.y) >> 16, 0x40);
        assert.equal(outcomeOf(await ask(`stable=1000&timeout=1300&ignore=${RECTS[0]}`)), "timeout");
    });

    test("after and /changes pass over what is ignored, in the view's pixels", async (t) => {
        const { painter, server, redraw } = await busyDesktopFor(t);
        const seq = await currentSeq(server);
        await redraw();
        const half = "scale=0.5&ignore=125,1,30,7&ignore=27,60,11,10";
        for (const view of [IGNORE, half]) {
            const reply = await drawUntil(server.fetch(`/changes?after=${seq}&timeout=200&${view}`), redraw);
            assert.deepEqual([outcomeOf(reply), (await reply.json()).changed], ["timeout", false]);
        }
        await painter.fill({ ...SPINNER, x: 54, width: 1 }, 0x123456);
        const { rects } = await server.json(`/changes?after=${seq}&${IGNORE}&${LONG}`);
        assert.deepEqual(rects, [{ x: 0, y: 64, width: 64, height: 128 }]);
    });

    test("until=match waits for the baseline, and then answers from that picture", async (t) => {
        const { painter, server, redraw } = await busyDesktopFor(t);
        const query = `until=match&${IGNORE}`;
        const early = await server.fetch(`/diff?${query}&timeout=50&on_timeout=picture`, postPng(screenPicture(2)));
        assert.deepEqual([outcomeOf(early), (await early.json()).match], ["timeout", false]);

        const [json, png] = ["/diff?stable=100&", "/diff.png?"].map((path) =>
            server.fetch(`${path}${query}&${LONG}`, postPng(screenPicture(2))),
        );
        await untilClients(server, { waiting: 2 });
        await painter.put(screenPicture(3));
        await painter.put(screenPicture(2));
        assert.equal(outcomeOf(await drawUntil(json, redraw)), "met");
        const same = { changed_pixels: 0, fraction: 0, max_delta: 0, box: null, match: true };
        assert.deepEqual(await (await json).json(), same);
        assertSamePicture(await pictureOf(await png), solidPicture(320, 200, 0));
    });

    test("until=match fails at its timeout, and says what differs", async (t) => {
        const server = await stillServerFor(t, [], solidPicture(40, 30, 0));
        const marked = postPng(paste(solidPicture(40, 30, 0), solidPicture(5, 2, 0x30), 7, 8));
        for (const route of ["/diff", "/diff.png"]) {
            const path = `${route}?until=match&timeout=0`;
            assert.match(
                await server.refusal(path, 504, marked),
                /did not match .* 10 pixels differ by up to 48, within 7,8,5,2/,
            );
            assert.match(
                await server.refusal(path, 504, postPng(solidPicture(9, 9, 0))),
                /did not match .* is 9x9, but the view is 40x30/,
            );
        }
    });

    test("until=match waits for the view to come to the baseline's size", async (t) => {
        const { painter, server } = await desktopFor(t);
        const window = await painter.createWindow({ x: 0, y: 0, width: 50, height: 50 }, { colour: 0xff });
        const reply = server.fetch(`/diff?window=${window}&until=match&${LONG}`, postPng(solidPicture(30, 20, 0xff)));
        await untilClients(server, { waiting: 1 });
        await painter.resize(window, 30, 20);
        assert.equal(outcomeOf(await reply), "met");
    });

    test("max_pixels decides the match", async (t) => {
        const server = await stillServerFor(t, [], solidPicture(40, 30, 0));
        const baseline = postPng(paste(solidPicture(40, 30, 0), solidPicture(5, 2, 0xff), 7, 7));
        const cases = {
            "": false,
            "max_pixels=9": false,
            "max_pixels=10": true,
            "max_pixels=8&ignore=7,7,1,9": true,
        };
        for (const [query, match] of Object.entries(cases)) {
            const reply = await server.fetch(`/diff?${query}&until=match&timeout=0&on_timeout=picture`, baseline);
            assert.deepEqual([(await reply.json()).match, outcomeOf(reply)], [match, match ? "met" : "timeout"]);
        }
    });

    test("ignore=transparent leaves out alpha 0, in a PNG of any kind", async (t) => {
        const server = await stillServerFor(t, [], solidPicture(8, 4, 0x102030));
        const work = new WorkFolder();
        work.write("a.png", encodePng(solidPicture(8, 4, 0x102030)));
        const holed = "-size 8x4 xc:white -alpha set -region 3x4 -alpha transparent +region";
        for (const [drawing, counted] of [
            [`${holed} png32:b.png`, 20],
            [`${holed} png64:b.png`, 20],
            [`${holed} png8:b.png`, 20],
            [`${holed} -define png:color-type=4 b.png`, 20],
            ["-size 8x4 xc:#ffffff01 png32:b.png", 32],
            ["-size 8x4 xc:white png24:b.png", 32],
            ["-size 8x4 xc:white png48:b.png", 32],
        ]) {
            assert.equal((await run("convert", drawing.split(" "), { cwd: work.path })).status, 0);
            const options = { method: "POST", body: work.read("b.png") };
            const reply = await server.json("/diff?ignore=transparent", options);
            assert.equal(reply.changed_pixels, counted, drawing);
            assert.equal((await server.json("/diff", options)).changed_pixels, 32, drawing);
            assert.deepEqual(JSON.parse(await work.output(["diff", "a.png", "b.png", "--ignore=transparent"])), reply);
        }
    });

    test("bad values are refused by name", async (t) => {
        const server = await stillServerFor(t);
        for (const [path, message] of [
            ["/snapshot.png?ignore=1,2,3,4&ignore=1,2,3", /ignore is "1,2,3"/],
            ["/snapshot.png?ignore", /ignore is ""/],
            ["/changes?ignore=transparent", /needs a baseline/],
            [`/changes?${"ignore=1,2,3,4&".repeat(257)}`, /more than 256 times/],
            ["/snapshot.png?fit=cover", /contain or exact/],
            ["/snapshot.png?fit=exact&width=40000&height=1", /40000/],
        ])
            assert.match(await server.refusal(path, 400), message);
        for (const query of ["until=still", "max_pixels=-1"])
            assert.match(
                await server.refusal(`/diff?${query}`, 400, postPng(screenPicture(1))),
                new RegExp(query.split("=")[0]),
            );
    });

    test("fit=exact gives that size, and a request's own size replaces the server's fit", async (t) => {
        const server = await stillServerFor(t, ["--width=100", "--height=100", "--fit=exact"]);
        const sizes = {
            "": [100, 100],
            "fit=contain": [100, 63],
            "width=64&height=64": [64, 40],
            "width=700&height=9&fit=exact": [700, 9],
        };
        for (const [query, size] of Object.entries(sizes)) {
            const { width, height } = await server.snapshot(query);
            assert.deepEqual([width, height], size, query);
        }
    });

    test("shot --stable waits like a request", async (t) => {
        const { xvfb, redraw } = await busyDesktopFor(t);
        const work = new WorkFolder();
        const shot = ["shot", "--display", xvfb.display, "-o", "s.png"];
        const ignore = RECTS.map((rect) => `--ignore=${rect}`);
        const restless = [...shot, "--stable=60000", "--timeout=100"];
        await work.refusal([...restless, "--on-timeout=fail"], 1, /did not settle/);
        assert.throws(() => work.read("s.png"));
        await work.refusal([...restless, "--on-timeout=picture"], 0, /warning: .*did not settle/);
        assertSamePicture(work.picture("s.png"), screenPicture(1));

        await redraw();
        await drawUntil(work.output([...shot, "--stable=200", "--timeout=60000", ...ignore]), redraw);
        assert.equal(colourAt(work.picture("s.png"), CLOCK.x, CLOCK.y) >> 16, 0x40);
        await work.refusal([...restless, "--ignore=transparent"], 2, /needs a baseline/);
    });

    test("shot --stable plays a file until it stands still", async () => {
        const work = new WorkFolder();
        const source = work.rawSource([1, 2, 3].map(screenPicture));
        await work.output(["shot", source, "--stable=500", "-o", "s.png"]);
        assertSamePicture(work.picture("s.png"), screenPicture(3));
    });
});
