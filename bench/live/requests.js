// How soon one request or one drawing is answered.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
    BINARY, assertSamePicture, colourAt, decodePng, paste, run, scratchFolder, solidPicture,
} from "../../tests/support/index.js";
import { Scene, assertShows, onDesktop, playBackReply, processMs, toolPath } from "./desktop.js";
import { median, printRow } from "./table.js";

const ROUNDS = 21;
const BETWEEN_ROUNDS_MS = 40;

const glyph = (round) => ({ x: 8 * round, y: 0, width: 8, height: 16 });
const pasteGlyph = (picture, round) => paste(picture, solidPicture(8, 16, round), 8 * round, 0);

/** The desktops of three scenes, which have little in common. */
async function desktopsOf(corpus) {
    const pictures = [];
    for (const name of ["drag", "webscroll", "termscroll"])
        pictures.push((await Scene.load(corpus, name)).picture(60));
    return pictures;
}

/** Times whole processes that save a PNG. `change()` draws, and gives what the screen then shows. */
async function raceScrot({ xvfb, server }, change) {
    const file = join(scratchFolder(), "shot.png");
    const commands = {
        curl: ["curl", ["-sSfo", file, `${server.url}/snapshot.png`]],
        shot: [BINARY, ["shot", "--engine=cpu", "-o", file]],
        scrot: ["scrot", [file]],
    };
    const times = { curl: [], shot: [], scrot: [] };
    for (let round = 1; round <= ROUNDS; round++) {
        const expected = await change(round);
        for (const [name, command] of Object.entries(commands)) {
            times[name].push(await processMs(...command, { DISPLAY: xvfb.display }));
            assertSamePicture(decodePng(readFileSync(file)), expected);
            rmSync(file);
        }
    }
    return (name) => ({ ours: median(times[name]), peer: median(times.scrot), unit: "ms" });
}

export async function snapshot(corpus) {
    const desktops = await desktopsOf(corpus);
    await onDesktop([], async (desktop) => {
        const show = async (picture) => (await desktop.painter.put(picture), picture);
        const whole = await raceScrot(desktop, (round) => show(desktops[round % 3]));
        const picture = await show(desktops[0]);
        let keys = 0;
        const type = async () => {
            await desktop.painter.fill(glyph(++keys), keys);
            return pasteGlyph(picture, keys);
        };
        const typed = await raceScrot(desktop, type);
        printRow("`tilecast shot` against scrot", whole("shot"));
        printRow("curl of `/snapshot.png` against scrot, after the whole screen changed", whole("curl"));
        printRow("the same after a keystroke, with the PNG coded ahead", typed("curl"));
    });
}

export async function latency(corpus) {
    const picture = (await Scene.load(corpus, "typing")).picture(0);
    await onDesktop([], async ({ xvfb, painter, server }) => {
        await painter.put(picture);
        const rounds = 101;
        const args = [new URL(server.url).port, rounds];
        const env = { DISPLAY: xvfb.display };
        const { status, stdout, stderr } = await run(toolPath("stopwatch"), args, { env });
        assert.equal(status, 0, stderr);
        for (let round = 1; round <= rounds; round++) pasteGlyph(picture, round);
        const played = playBackReply(stdout);
        assertShows(played.picture, picture);
        assert.equal(played.count, 1 + rounds);
        const ours = median(stderr.trim().split("\n").map(Number));
        const label = "a small drawing on the X server to bytes at a loopback client";
        printRow(label, { ours, unit: "ms", must: 2, aim: 0.5 });
    });
}

export async function waiting(corpus) {
    const picture = (await Scene.load(corpus, "typing")).picture(0);
    await onDesktop([], async ({ painter, server }) => {
        await painter.put(picture);
        let round = 0;
        for (const stableMs of [0, 200]) {
            const delays = [];
            while (delays.length < ROUNDS) {
                const { seq } = await server.json("/changes");
                const reply = server.bytes(`/snapshot.png?after=${seq}&stable=${stableMs}`);
                await sleep(BETWEEN_ROUNDS_MS);
                const began = performance.now();
                // A square, since an upright block might be a text cursor, and the wait would hold to see.
                const [png] = await Promise.all([reply, painter.fill({ ...glyph(++round), width: 16 }, round)]);
                delays.push(performance.now() - began - stableMs);
                assert.equal(colourAt(decodePng(png), 8 * round, 0), round);
            }
            const label = `a snapshot with \`after\` and \`stable=${stableMs}\`, past its condition`;
            printRow(label, { ours: median(delays), unit: "ms", must: 20 });
        }
    });
}
