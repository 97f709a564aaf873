// A 4K Xvfb that is wholly redrawn, with and without --framebuffer. It uses the GPU, if there is one.
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { decodePng, solidPicture, startPainter, startTilecast, startXvfb } from "../../tests/support/index.js";
import { Recorder } from "./desktop.js";
import { median, millisecondsOf, printRow } from "./table.js";

const SCREEN = { width: 3840, height: 2160 };
const [ROUNDS, REDRAWS] = [3, 15];

/** `show(i)` draws picture 0 or 1. Gives medians: until a client has bytes, and of the server's stages. */
async function timeRedrawing(xvfb, args, show, pictures) {
    await show(1);
    const server = await startTilecast(["--display", xvfb.display, "--cursor=0", ...args]);
    const recorder = await Recorder.open(server, "", "identity");
    const times = [];
    await sleep(500);
    while (times.length < REDRAWS) {
        const arrival = once(recorder.socket, "data");
        await show(times.length % 2);
        times.push(await millisecondsOf(() => arrival));
        await sleep(80);
    }
    const { stages_ms: stages, engine } = await server.json("/stats");
    await recorder.endsOn(pictures[(REDRAWS - 1) % 2]);
    await server.stop();
    const packet = stages.grab.p50 + stages.compare.p50 + stages.scale.p50 + stages.encode.p50;
    return { client: median(times), packet, engine: engine.name };
}

async function race(label, xvfb, file, show, pictures) {
    const runs = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
        for (const [i, args] of [["--framebuffer", file], []].entries())
            runs[i].push(await timeRedrawing(xvfb, args, show, pictures));
    }
    const both = (figure) => runs.map((some) => median(some.map((run) => run[figure])));
    const [[ours, peer], [packet, beside]] = [both("client"), both("packet")];
    const { engine } = runs[0][0];
    printRow(`${label}, to bytes at a client: \`--framebuffer\` against without`, { ours, peer, unit: "ms", must: 1.5, aim: 2.5 });
    const targets = engine === "cuda" ? { must: 3, aim: 1.5 } : {};
    printRow(`the same from grab to packet, on the ${engine} engine`, { ours: packet, beside, unit: "ms", ...targets });
}

export async function grab(corpus) {
    const folder = mkdtempSync("/dev/shm/tilecast-");
    const file = `${folder}/Xvfb_screen0`;
    const xvfb = await startXvfb({ ...SCREEN, args: ["-fbdir", folder] });
    const painter = await startPainter(xvfb.display);

    const colours = [0x204080, 0xf0e0d0];
    const fills = colours.map((colour) => solidPicture(SCREEN.width, SCREEN.height, colour));
    await race("4K filled anew", xvfb, file, (i) => painter.fill({ x: 0, y: 0, ...SCREEN }, colours[i]), fills);

    const desktop = decodePng(readFileSync(join(corpus, "desktop-4k.png")));
    const negative = { ...desktop, data: desktop.data.map((byte, i) => (i % 4 === 3 ? byte : 255 - byte)) };
    const desktops = [desktop, negative];
    await race("a 4K desktop and its negative in turn", xvfb, file, (i) => painter.put(desktops[i]), desktops);

    await painter.stop();
    await xvfb.stop();
    rmSync(folder, { recursive: true });
}
