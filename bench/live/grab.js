// A 4K Xvfb that is wholly redrawn, with and without --framebuffer.
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { solidPicture, startPainter, startTilecast, startXvfb } from "../../tests/support/index.js";
import { Recorder } from "./stage.js";
import { median, millisecondsOf, printRow } from "./table.js";

const SCREEN = { width: 3840, height: 2160 };

async function timeRedrawing(xvfb, painter, args) {
    const server = await startTilecast(["--display", xvfb.display, "--cursor=0", ...args]);
    const recorder = await Recorder.open(server);
    const times = [];
    await sleep(500);
    while (times.length < 41) {
        const arrival = once(recorder.socket, "data");
        await painter.fill({ x: 0, y: 0, ...SCREEN }, times.length + 1);
        times.push(await millisecondsOf(() => arrival));
        await sleep(60);
    }
    await recorder.endsOn(solidPicture(SCREEN.width, SCREEN.height, times.length));
    await server.stop();
    return median(times);
}

export async function grab() {
    const folder = mkdtempSync("/dev/shm/tilecast-");
    const xvfb = await startXvfb({ ...SCREEN, args: ["-fbdir", folder] });
    const painter = await startPainter(xvfb.display);
    const peer = await timeRedrawing(xvfb, painter, []);
    const ours = await timeRedrawing(xvfb, painter, ["--framebuffer", `${folder}/Xvfb_screen0`]);
    printRow("4K filled anew, to bytes at a client: `--framebuffer` against without", { ours, peer, unit: "ms", must: 1.5, aim: 2.5 });
    await painter.stop();
    await xvfb.stop();
    rmSync(folder, { recursive: true });
}
