// Windows by their titles and their keys, and waits for a window.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
    assertSamePicture, controlledDesktop, controlling, decodePng, makeClock, runTilecast, solidPicture, startPainter,
    startTilecast, stopAtEnd, until,
} from "../support/index.js";
import { WorkFolder } from "./command-support.js";
import {
    LONG, currentSeq, desktopFor, drawUntil, outcomeOf, pictureOf, postPng, rawGet, untilClients,
} from "./server-support.js";

const PLACE = { x: 20, y: 30, width: 60, height: 40 };
const solid = (colour) => solidPicture(60, 40, colour);

test("title= is the topmost window whose title contains it", async (t) => {
    const { xvfb, painter, server } = await desktopFor(t);
    const lower = await painter.createWindow(PLACE, { colour: 0xff0000, title: "Grüße one" });
    await painter.createWindow(PLACE, { colour: 0x00ff00, title: "Grüße two" });
    assertSamePicture(await server.snapshot("title=Grüße"), solid(0x00ff00));
    assertSamePicture(await server.snapshot(`title=${"Grüße".normalize("NFD")}`), solid(0x00ff00));
    assertSamePicture(await server.snapshot("title=e+one&stable=10"), solid(0xff0000));
    await painter.raise(lower);
    assertSamePicture(await server.snapshot("title=Grüße"), solid(0xff0000));
    const shot = await runTilecast(["shot", "--display", xvfb.display, "--title", "two"]);
    assertSamePicture(decodePng(shot.stdout), solid(0x00ff00));
    assert.match(await server.refusal("/snapshot.png?title=three", 404), /"three"/);
    await server.refusal(`/snapshot.png?title=one&window=${lower}`, 400);

    const confined = await stopAtEnd(t, startTilecast(["--display", xvfb.display, "--crop=0,0,9,9"]));
    await confined.refusal("/snapshot.png?title=one", 403);
});

test("a key outlives the server, and does not pass to the next window with that id", async (t) => {
    const { xvfb, server } = await desktopFor(t);
    const first = await stopAtEnd(t, startPainter(xvfb.display));
    const id = await first.createWindow(PLACE, { colour: 0xff0000 });
    const [{ key }] = (await server.json("/screen")).windows;
    const query = `window=${id}&window_key=${key}`;
    const other = await stopAtEnd(t, startTilecast(["--display", xvfb.display]));
    assertSamePicture(await other.snapshot(query), solid(0xff0000));

    await first.stop();
    await until(async () => (await server.json("/screen")).windows.length === 0);
    const second = await stopAtEnd(t, startPainter(xvfb.display));
    assert.equal(await second.createWindow(PLACE, { colour: 0x00ff00 }), id);
    assert.match(await other.refusal(`/stream?${query}`, 404), /has closed/);
    assertSamePicture(await other.snapshot(`window=${id}`), solid(0x00ff00));
    await server.refusal(`/snapshot.png?window_key=${key}`, 400);
});

const APP = solid(0x336699);
const BASELINE = postPng(APP);
const openApp = (painter) => painter.createWindow(PLACE, { colour: 0x336699, title: "An App" });
const openSplash = (painter) => painter.createWindow({ ...PLACE, width: 9 }, { title: "App" });

describe("waiting for a window", { concurrency: 3 }, () => {
    test("every route's wait outlasts the launch", async (t) => {
        const { painter, server } = await desktopFor(t);
        const view = `title=App&${LONG}`;
        const replies = [
            server.fetch(`/snapshot.png?${view}`),
            server.fetch(`/snapshot.jpg?${view}&stable=50`),
            server.fetch(`/changes?${view}&after=${await currentSeq(server)}`),
            server.fetch(`/histogram?${view}&stable=0`),
            server.fetch(`/diff?${view}&until=match`, BASELINE),
        ];
        await untilClients(server, { waiting: replies.length });
        await openApp(painter);
        for (const reply of replies) assert.equal(outcomeOf(await reply), "met");
        assertSamePicture(await pictureOf(await replies[0]), APP);
    });

    test("actions wait for their window", async (t) => {
        const { painter, server } = await controlledDesktop(t);
        const move = controlling("POST", [{ do: "move", x: 5, y: 6 }]);
        const reply = server.fetch(`/input.png?title=App&${LONG}`, move);
        await untilClients(server, { waiting: 1 });
        await openApp(painter);
        assertSamePicture(await pictureOf(await reply), APP);
        assert.deepEqual((await server.json("/screen")).pointer, { x: 25, y: 36 });
    });

    for (const end of ["close", "unmap"]) {
        test(`it goes on with the next window after a splash screen's ${end}`, async (t) => {
            const { painter, server } = await desktopFor(t);
            const splash = await openSplash(painter);
            const reply = server.fetch(`/diff?title=App&until=match&${LONG}`, BASELINE);
            await until(async () => (await server.json("/stats")).views > 0);
            await painter[end](splash);
            await openApp(painter);
            assert.equal((await (await reply).json()).match, true);
        });
    }

    test("a window that never comes is an error, and a client that left is dropped", async (t) => {
        const { server } = await desktopFor(t);
        const absent = /no visible window has "App" in its title, after the timeout of 60 ms/;
        assert.match(await server.refusal("/snapshot.png?title=App&timeout=60", 404), absent);
        const path = "/diff?title=App&until=match&timeout=60";
        assert.match(await server.refusal(path, 504, BASELINE), absent);
        assert.match(await server.refusal("/snapshot.png?title=App", 404), /title$/);

        const leaver = rawGet(server, "/snapshot.png?title=App&timeout=300000");
        await untilClients(server, { waiting: 1 });
        leaver.drop();
        await untilClients(server, { waiting: 0 });
    });

    test("shot --stable waits for the window, past a splash screen", async (t) => {
        const { xvfb, painter } = await desktopFor(t);
        const work = new WorkFolder();
        const shot = ["shot", "--display", xvfb.display, "--title=App", "-o", "s.png"];
        for (const wait of [["--stable=50"], ["--idle"], []])
            await work.refusal([...shot, ...wait, "--timeout=60"], 1, /after the timeout/);

        const clock = await makeClock();
        let splash;
        const launch = async (step) => {
            await clock.advance(20);
            if (step === 10) splash = await openSplash(painter);
            if (step === 30) await painter.close(splash).then(() => openApp(painter));
        };
        await drawUntil(work.output([...shot, "--stable=1000", "--timeout=60000", "--engine=cpu"], { env: clock.env }), launch);
        assertSamePicture(work.picture("s.png"), APP);
    });
});
