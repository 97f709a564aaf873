// What streams and the history cost while a scene plays, or while nothing does.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { visitWithEveryClient } from "../../tests/support/every-client.js";
import { crop, decodePng, resourcesOf } from "../../tests/support/index.js";
import { HEIGHT, Recorder, Scene, WIDTH, assertShows, cpuSeconds, onDesktop, playBack } from "./desktop.js";
import { printRow } from "./table.js";

const MB = 1e6;

/** Plays a prepared scene, and adds the share of a `core` that the server took meanwhile, in percent. */
async function watch(server, play) {
    const before = cpuSeconds(server);
    const played = await play();
    return { ...played, core: (100 * (cpuSeconds(server) - before)) / played.seconds };
}

export async function still(corpus) {
    const picture = (await Scene.load(corpus, "typing")).picture(0);
    await onDesktop(["--engine=cpu"], async ({ painter, server }) => {
        await painter.put(picture);
        const recorder = await Recorder.open(server);
        await sleep(3000);
        const { byteCount } = recorder;
        const seconds = 20;
        const { core } = await watch(server, () => sleep(1000 * seconds, { seconds }));
        const bytesPerS = (recorder.byteCount - byteCount) / seconds;
        const resident = resourcesOf(server).residentBytes / MB;
        await recorder.endsOn(picture);
        const label = "a still screen with one client";
        printRow(`${label}: processor`, { ours: core, unit: "% of a core", must: 1 });
        printRow(`${label}: sent`, { ours: bytesPerS, unit: "bytes/s", must: 100 });
        printRow(`${label}: resident`, { ours: resident, unit: "MB", must: 100 });
    });
}

export async function leftover(corpus) {
    const scene = await Scene.load(corpus, "webscroll");
    await onDesktop(["--engine=cpu", "--history=10"], async (desktop) => {
        const resident = () => resourcesOf(desktop.server).residentBytes / MB;
        await desktop.painter.put(scene.picture(119));
        await sleep(2000);
        const before = resident();
        await visitWithEveryClient(desktop, [0, 20, 40, 60, 80, 100].map((index) => scene.picture(index)));
        const beside = resident() - before;
        await sleep(60_000);
        const label = "memory over that at the start, a minute after 27 streams and all kinds of request; and just after";
        printRow(label, { ours: resident() - before, beside, unit: "MB", must: 20, aim: 5 });
    });
}

export async function scroll(corpus) {
    const scene = await Scene.load(corpus, "webscroll");
    await onDesktop([], async ({ xvfb, server }) => {
        const play = await scene.prepare(xvfb, 60, 600);
        const recorder = await Recorder.open(server);
        const { seconds, last, core } = await watch(server, play);
        const fps = ((await recorder.endsOn(scene.picture(last))) - 1) / seconds;
        const label = "webscroll played on Xvfb at 60 fps";
        printRow(`${label}: received`, { ours: fps, unit: "fps", must: 55, rate: true });
        printRow(`${label}: processor`, { ours: core, unit: "% of a core", aim: 100 / 3 });
    });
}

export async function crowd(corpus) {
    const scene = await Scene.load(corpus, "typing");
    await onDesktop([], async ({ xvfb, server }) => {
        const play = await scene.prepare(xvfb, 30, 300);
        const viewers = [];
        while (viewers.length < 1000) viewers.push(await Recorder.open(server, "", "zstd, gzip"));
        const { last, core } = await watch(server, play);
        const resident = resourcesOf(server).residentBytes / MB;
        const expected = scene.picture(last);
        for (const viewer of viewers) await viewer.endsOn(expected);
        const label = "1,000 viewers of typing at 30 fps, each ending exact";
        printRow(`${label}: processor`, { ours: core, unit: "% of a core", must: 100 });
        printRow(`${label}: resident`, { ours: resident, unit: "MB", must: 300 });
    });
}

export async function flood(corpus) {
    const scene = await Scene.load(corpus, "webscroll");
    await onDesktop([], async ({ xvfb, server }) => {
        const play = await scene.prepare(xvfb, 60, 600);
        const recorder = await Recorder.open(server);
        const rivals = [];
        for (let width = 600; width < 630; width++)
            rivals.push(await Recorder.open(server, `width=${width}`));
        let sizes = 0;
        let resident = 0;
        const askForSizes = async () => {
            while (sizes < 1000) {
                const path = `/snapshot.png?width=${900 + sizes++}`;
                await server.bytes(path, { method: "HEAD" });
                resident = Math.max(resident, resourcesOf(server).residentBytes / MB);
            }
        };
        const asking = Promise.all(Array.from({ length: 20 }, askForSizes));
        const { seconds, last } = await play();
        await asking;
        rivals.forEach(({ socket }) => socket.destroy());
        const fps = ((await recorder.endsOn(scene.picture(last))) - 1) / seconds;
        const label = "webscroll beside 30 scaled streams and snapshots of 1,000 sizes";
        printRow(`${label}: received`, { ours: fps, unit: "fps" });
        printRow(`${label}: resident`, { ours: resident, unit: "MB" });
    });
}

/** It plays faster than life, and scales by the frames that were captured. */
export async function history(corpus) {
    const scene = await Scene.load(corpus, "typing");
    await onDesktop(["--history", 600, "--fps", 1000], async ({ xvfb, server }) => {
        const framesInTenMinutes = 600 * 30;
        const play = await scene.prepare(xvfb, 600, framesInTenMinutes);
        const measure = async () => (await server.bytes("/changes"), server.json("/stats"));
        const before = await measure();
        const { last } = await play();
        const after = await measure();
        assertShows(playBack(await server.bytes("/replay?seconds=1")).picture, scene.picture(last));
        const perFrame =
            (after.history.bytes - before.history.bytes) / (after.frames - before.frames);
        const ours = (perFrame * framesInTenMinutes) / MB;
        const label = "history of ten minutes of typing, at 30 changes a second";
        printRow(label, { ours, unit: "MB", must: 10 });
    });
}

async function printRemembered(label, { server, painter }, must, pictures, pauseMs = 40) {
    const recorders = [await Recorder.open(server, "", "zstd"), await Recorder.open(server)];
    const settle = async () => (await server.bytes(`/changes?stable=${pauseMs}`), recorders.map(({ byteCount }) => byteCount));
    let [before, count, last] = [await settle(), 0, null];
    for (const { picture, counts } of pictures) {
        await painter.put((last = picture));
        if (counts) count++;
        const after = await settle();
        if (!counts) before = after;
    }
    const [ours, beside] = recorders.map(({ byteCount }, i) => (byteCount - before[i]) / count);
    for (const recorder of recorders) await recorder.endsOn(last);
    printRow(`${label}: zstd, and gzip`, { ours, beside, unit: "bytes a frame", must });
}

export async function remembering(corpus) {
    for (const [name, must] of Object.entries({ typing: 85, termscroll: 1100, webscroll: 17_000, drag: undefined })) {
        const scene = await Scene.load(corpus, name);
        function* frames() {
            for (let i = 0; i < scene.count; i++) yield { picture: scene.picture(i), counts: i > 0 };
        }
        await onDesktop([], (desktop) => printRemembered(name, desktop, must, frames()));
    }
}

const OFFICE_SCREENS = ["desktops/calc.png", "desktops/gimp.png", "screens/codec_wiki.png", "screens/windows.png"];

/** After each of four windows has been seen once, by switches that are new, and then by the same again. */
export async function switching(corpus) {
    const PAUSE_MS = 300;
    const kinds = { "four windows": [], "four office windows": [] };
    for (const name of ["typing", "termscroll", "webscroll", "drag"]) {
        const scene = await Scene.load(corpus, name);
        kinds["four windows"].push(scene.picture(scene.count - 1));
    }
    for (const name of OFFICE_SCREENS) {
        const picture = decodePng(readFileSync(join(corpus, name)));
        kinds["four office windows"].push(crop(picture, { x: 0, y: 0, width: WIDTH, height: HEIGHT }));
    }
    const [seen, returns] = [[0, 1, 2, 3], [2, 1, 0, 3]];
    for (const [kind, windows] of Object.entries(kinds)) {
        for (const [label, before] of [["a first return", seen], ["a repeated return", [...seen, ...returns]]]) {
            const visits = [...before, ...returns].map((index, i) => ({ picture: windows[index], counts: i >= before.length }));
            await onDesktop([], (desktop) => printRemembered(`${label} to one of ${kind}`, desktop, 3000, visits, PAUSE_MS));
        }
    }
}
