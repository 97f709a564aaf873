// A headless sway at 1080p, beside grim and wayvnc.
import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../../tests/browser/support/nginx.js";
import { assertSamePicture, decodePng, startSway, startTilecast, until } from "../../tests/support/index.js";
import { HEIGHT, Recorder, Scene, WIDTH, cpuSeconds, processMs } from "./desktop.js";
import { median, millisecondsOf, printRow } from "./table.js";

const FRAME_MS = 1000 / 60;
const PLAY_MS = 15_000; // Processor time comes in ticks of 10 ms.
const TEXT = readFileSync(new URL("../../docs/format.md", import.meta.url), "utf8");

/** Runs `work({sway, print})`. A terminal lies over a part of a desktop's picture. */
async function onSway(corpus, work) {
    const sway = await startSway({ width: WIDTH, height: HEIGHT });
    await sway.show((await Scene.load(corpus, "drag")).picture(60));
    await sway.tell("gaps inner all set 100; gaps inner 100");
    const path = join(sway.folder, "tty");
    const foot = sway.launch("foot", ["sh", "-c", 'tty > "$0"; sleep 1000', path]);
    const tty = await until(() => readFileSync(path, "utf8").trim() || false);
    const print = (text) => appendFileSync(tty, text);
    print(TEXT.slice(0, 3000));
    await sleep(500);
    try {
        await work({ sway, print });
    } finally {
        await foot.stop();
        await sway.stop();
    }
}

/** A client that always has an update asked for, in one lossless encoding, and decodes nothing. */
async function watchVnc(port, encoding) {
    const socket = await until(async () => {
        const attempt = connect(port, "127.0.0.1");
        return (await once(attempt, "connect")) && attempt;
    });
    for (const answer of ["RFB 003.008\n", [1], [1], [2, 0, 0, 1, 0, 0, 0, encoding]]) {
        await once(socket, "data");
        socket.write(Buffer.from(answer));
    }
    const ask = (incremental) => socket.write(Buffer.from([3, incremental, 0, 0, 0, 0, WIDTH >> 8, WIDTH & 255, HEIGHT >> 8, HEIGHT & 255]));
    socket.on("data", () => ask(1)).on("error", () => {});
    ask(0);
    return socket;
}

async function shareOfCore(program, play) {
    await sleep(1000);
    const before = cpuSeconds(program);
    const ms = await millisecondsOf(play);
    return (1e5 * (cpuSeconds(program) - before)) / ms;
}

async function coreOfWayvnc(sway, encoding, play) {
    const port = await freePort();
    const wayvnc = sway.launch("wayvnc", ["--max-fps=60", "127.0.0.1", port]);
    const socket = await watchVnc(port, encoding);
    let before;
    const core = await shareOfCore(wayvnc, () => ((before = socket.bytesRead), play()));
    assert.ok(socket.bytesRead > before + 10_000, wayvnc.stderr);
    socket.destroy();
    await wayvnc.stop();
    return core;
}

async function raceGrim({ sway, print }, server) {
    const file = join(sway.folder, "shot.png");
    const times = [[], []];
    for (let round = 0; round < 21; round++) {
        print("x");
        await sleep(30 + round);
        times[0].push(await processMs("curl", ["-sSfo", file, `${server.url}/snapshot.png`]));
        const ours = decodePng(readFileSync(file));
        times[1].push(await processMs("grim", [file], sway.env));
        assertSamePicture(ours, decodePng(readFileSync(file)));
    }
    const [ours, peer] = times.map(median);
    printRow("sway: curl of `/snapshot.png` after a change, against grim", { ours, peer, unit: "ms", must: 3, aim: 10 });
}

export async function wayland(corpus) {
    await onSway(corpus, async (desktop) => {
        const { sway, print } = desktop;
        const serve = () => startTilecast(["--engine=cpu"], { env: sway.env });
        let server = await serve();
        await raceGrim(desktop, server);
        const viewer = await Recorder.open(server, "", "zstd");
        const ours = await shareOfCore(server, () => sleep(20_000));
        printRow("sway: a still screen with one viewer", { ours, unit: "% of a core", must: 0.5, aim: 0.1 });
        const delays = [];
        while (delays.length < 51) {
            await sleep(40 + (delays.length % 17));
            delays.push(await millisecondsOf(() => (print("y"), once(viewer.socket, "data"))));
        }
        printRow("sway: a letter to a terminal, to bytes at a client", { ours: median(delays), unit: "ms", must: FRAME_MS + 3 });
        await server.stop();

        const lines = TEXT.split("\n");
        for (const [name, stepMs, textOf] of [["typing", 33, (i) => TEXT[i]], ["scrolling", 16, (i) => `${lines[i % lines.length]}\n`]]) {
            async function play() {
                for (let i = 0; i < PLAY_MS / stepMs; i++) await sleep(stepMs, print(textOf(i)));
            }
            server = await serve();
            const recorder = await Recorder.open(server, "", "zstd");
            const core = await shareOfCore(server, play);
            await sleep(100);
            await recorder.endsOn(await sway.grim());
            await server.stop();
            const [TIGHT, ZRLE] = [7, 16];
            const peer = Math.min(await coreOfWayvnc(sway, TIGHT, play), await coreOfWayvnc(sway, ZRLE, play));
            printRow(`sway: ${name}, against wayvnc's cheaper lossless coding`, { ours: core, peer, unit: "% of a core", must: 1, aim: 2 });
        }
    });
}
