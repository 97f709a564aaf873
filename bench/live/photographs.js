// Photographs through slow links, in the real viewer and in noVNC with TigerVNC: how long until the
// picture is usable. SCENE=first,one,five,drag and MBITS=1,5 pick rows, and PEER=0 leaves noVNC out.
/* global CanvasRenderingContext2D, OffscreenCanvas, document, window */
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { copyPicture, crop, decodePng, output, paste, startSlowLink, until } from "../../tests/support/index.js";
import { HEIGHT, WIDTH, assertShows, onDesktop } from "./desktop.js";
import { printRow } from "./table.js";
import { OUR_CANVAS, openViewer, startNoVnc } from "./viewers.js";

const ROUND_TRIP_MS = 100;
const PATIENCE = { timeoutMs: 180_000, intervalMs: 50 };
/** A picture is usable once this share of its cells is within that mean error of the screen's. */
const USABLE = { share: 0.97, cellSide: 32, meanError: 12 };
/** Only the middle pixel of each square of this side is read, so that watching costs little. */
const SAMPLE_STEP = 5;

const PHOTO = { x: 470, y: 230, width: 960, height: 720 };
const WINDOW = { x: 150, y: 170, width: 800, height: 500 };
const TURN_MS = 1000;
const DRAG = { steps: 30, stepMs: 33, dx: 23, dy: 9 };

async function loadPictures(corpus) {
    async function load(name, { width, height }, filter = "null") {
        const scale = `scale=${width}:${height}:force_original_aspect_ratio=increase:flags=lanczos,crop=${width}:${height}`;
        const format = ["-vf", `${scale},${filter}`, "-f", "rawvideo", "-pix_fmt", "rgba", "-"];
        return { width, height, data: await output("ffmpeg", ["-v", "error", "-i", join(corpus, name), ...format]) };
    }
    const screen = { width: WIDTH, height: HEIGHT };
    const photos = [["sunset", "hflip"], ["flowers", "vflip"], ["city"], ["sunset"], ["flowers"]];
    const office = await load("desktops/calc.png", screen);
    return {
        office,
        window: crop(office, { ...WINDOW, x: 0, y: 0 }),
        wallpaper: await load("photos/city.png", screen),
        photos: await Promise.all(photos.map(([name, filter]) => load(`photos/${name}.png`, PHOTO, filter))),
    };
}

function pasted(picture, part, { x, y }) {
    const copy = copyPicture(picture);
    paste(copy, part, x, y);
    return copy;
}

async function setUpWallpaper(painter, { wallpaper, window }) {
    await painter.put(wallpaper, 0, 0, await painter.createWindow({ x: 0, y: 0, width: WIDTH, height: HEIGHT }));
    const id = await painter.createWindow(WINDOW);
    await painter.put(window, 0, 0, id);
    return { before: pasted(wallpaper, window, WINDOW), id };
}

const showingInTurn = (count) => async (painter, { office, photos }) => {
    await painter.put(office);
    async function play() {
        for (const [i, photo] of photos.slice(-count).entries()) {
            if (i > 0) await sleep(TURN_MS);
            await painter.put(photo, PHOTO.x, PHOTO.y);
        }
    }
    return { before: office, after: pasted(office, photos.at(-1), PHOTO), play };
};

async function setUpDrag(painter, pictures) {
    const { before, id } = await setUpWallpaper(painter, pictures);
    const placeAt = (step) => ({ x: WINDOW.x + step * DRAG.dx, y: WINDOW.y + step * DRAG.dy });
    async function play() {
        for (let step = 1; step <= DRAG.steps; step++) {
            await sleep(DRAG.stepMs);
            await painter.move(id, placeAt(step).x, placeAt(step).y);
        }
    }
    return { before, after: pasted(pictures.wallpaper, pictures.window, placeAt(DRAG.steps)), play };
}

/** `setUp` draws the screen `before`. Any `play` then turns it into `after`, and the time counts from its end. */
const SCENES = {
    first: { label: "first picture with a photograph as wallpaper", setUp: setUpWallpaper },
    one: { label: "one photograph", setUp: showingInTurn(1) },
    five: { label: "the last of five photographs", setUp: showingInTurn(5) },
    drag: { label: "a window dragged over a photograph", setUp: setUpDrag },
};

function samplesOf({ data }) {
    const samples = [];
    for (let y = SAMPLE_STEP >> 1; y < HEIGHT; y += SAMPLE_STEP) {
        for (let x = SAMPLE_STEP >> 1; x < WIDTH; x += SAMPLE_STEP) samples.push(data.readUInt32LE(4 * (y * WIDTH + x)));
    }
    return Buffer.from(Uint32Array.from(samples).buffer).toString("base64");
}

/** Runs in the page, before its own scripts. It looks at the screen's canvas only after that was painted. */
function watchPainting({ width, height, step, usable, samples }) {
    const LOOK_MS = 30;
    const [columns, rows] = [width / step, height / step];
    const small = new OffscreenCanvas(columns, rows).getContext("2d", { willReadFrequently: true });
    small.imageSmoothingEnabled = false;
    small.globalCompositeOperation = "copy";
    const cellAlong = (sample) => Math.floor((step * sample + (step >> 1)) / usable.cellSide);
    const cellColumns = cellAlong(columns - 1) + 1;
    const cellOf = Uint16Array.from({ length: columns * rows }, (_, i) => cellAlong(Math.floor(i / columns)) * cellColumns + cellAlong(i % columns));
    const watch = (window.watch = {
        expect: (base64) => Object.assign(watch, { usableMs: null, expected: Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)) }),
    });
    watch.expect(samples);

    let timer = 0;
    function look(canvas) {
        timer = 0;
        small.drawImage(canvas, 0, 0, columns, rows);
        const [shown, { expected }] = [small.getImageData(0, 0, columns, rows).data, watch];
        const excess = new Int32Array(cellOf.at(-1) + 1);
        for (let at = 0; at < shown.length; at++) {
            if (at % 4 < 3) excess[cellOf[at >> 2]] += Math.abs(shown[at] - expected[at]) - usable.meanError;
        }
        const isUsable = excess.filter((sum) => sum <= 0).length >= usable.share * excess.length;
        watch.usableMs = isUsable ? (watch.usableMs ?? watch.paintedMs) : null;
    }
    const { prototype } = CanvasRenderingContext2D;
    for (const name of ["putImageData", "drawImage"]) {
        const paint = prototype[name];
        prototype[name] = function (...args) {
            paint.apply(this, args);
            if (this.canvas.width !== width || !this.canvas.isConnected) return;
            watch.paintedMs = Date.now();
            timer ||= setTimeout(look, LOOK_MS, this.canvas);
        };
    }
}

/** Runs in the page. */
function setHidden(hidden) {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}

const isLiveAndExact = (page) => page.locator("tilecast-view").evaluate(({ state, exact }) => state === "live" && exact);

/**
 * Waits until the picture is usable and the link is idle, and ours is `expected` to the pixel. Gives
 * `{usableMs, paintedMs}`. The peer's `last` picture need only be usable.
 */
async function settle({ page, link, isPeer }, expected, last) {
    const IDLE_BYTES_PER_S = 5000;
    const times = await until(async () => {
        const byteCount = link.byteCount();
        await sleep(1000);
        const isIdle = link.byteCount() - byteCount < IDLE_BYTES_PER_S;
        if (!(isPeer ? isIdle || last : isIdle && (await isLiveAndExact(page)))) return false;
        return page.evaluate(() => window.watch.usableMs && { usableMs: window.watch.usableMs, paintedMs: window.watch.paintedMs });
    }, PATIENCE);
    if (isPeer) return times;
    const url = await page.locator(OUR_CANVAS).evaluate((canvas) => canvas.toDataURL());
    assertShows(decodePng(Buffer.from(url.split(",")[1], "base64")), expected);
    return times;
}

/** All that comes down the link, HTTP's headers too, until the picture is live and exact. */
async function bytesOfReturn(viewer, expected) {
    const { page, link } = viewer;
    await page.evaluate(setHidden, true);
    await sleep(2000);
    const byteCount = link.byteCount();
    await page.evaluate(setHidden, false);
    await until(() => isLiveAndExact(page), PATIENCE);
    const bytes = link.byteCount() - byteCount;
    await settle(viewer, expected);
    return bytes;
}

async function watchScene({ before, after, play }, front, mbits, isPeer) {
    const link = await startSlowLink(front.url, { mbits, roundTripMs: ROUND_TRIP_MS });
    const { page, stop } = await openViewer("about:blank");
    const viewer = { page, link, isPeer };
    try {
        await page.addInitScript(watchPainting, { width: WIDTH, height: HEIGHT, step: SAMPLE_STEP, usable: USABLE, samples: samplesOf(before) });
        let beganMs;
        const begin = () => (beganMs ??= Date.now());
        if (isPeer) page.on("websocket", begin);
        else page.on("request", (request) => new URL(request.url()).pathname === "/stream" && begin());
        const openedMs = Date.now();
        await page.goto(link.url + (front.path ?? "/"), { timeout: PATIENCE.timeoutMs });
        let times = await settle(viewer, before, !play);
        if (play) {
            await page.evaluate((samples) => void window.watch.expect(samples), samplesOf(after));
            await play();
            beganMs = Date.now();
            times = await settle(viewer, after, true);
        }
        return {
            usableS: (times.usableMs - beganMs) / 1000,
            exactS: (times.paintedMs - beganMs) / 1000,
            withPageS: (times.usableMs - openedMs) / 1000,
            returnBytes: play || isPeer ? undefined : await bytesOfReturn(viewer, before),
        };
    } finally {
        await stop();
        await link.stop();
    }
}

async function measure(scene, pictures, mbits, isPeer) {
    let result;
    await onDesktop(["--engine=cpu"], async ({ xvfb, painter, server }) => {
        const script = await scene.setUp(painter, pictures);
        const peer = isPeer ? await startNoVnc("tigervnc", xvfb) : null;
        if (peer) server.signal("SIGSTOP");
        try {
            result = await watchScene(script, peer ?? server, mbits, isPeer);
        } finally {
            server.signal("SIGCONT");
            await peer?.stop();
        }
    });
    return result;
}

/** A first picture counts from the page's request for it, and in a row of its own from the request for the page, with an empty cache. */
export async function photographs(corpus) {
    const { SCENE = `${Object.keys(SCENES)}`, MBITS = "1,5", PEER } = process.env;
    const pictures = await loadPictures(corpus);
    for (const mbits of MBITS.split(",").map(Number)) {
        for (const name of SCENE.split(",")) {
            const scene = SCENES[name];
            if (!scene) throw new Error(`SCENE has "${name}": expected ${Object.keys(SCENES).join(", ")}`);
            const ours = await measure(scene, pictures, mbits, false);
            const peer = PEER === "0" ? null : await measure(scene, pictures, mbits, true);
            const label = `${mbits} Mbit/s, ${scene.label}`;
            const targets = peer && { must: 1, aim: 2 };
            printRow(`${label}: until usable`, { ours: ours.usableS, peer: peer?.usableS, unit: "s", ...targets });
            printRow(`${label}: until exact`, { ours: ours.exactS, unit: "s" });
            if (ours.returnBytes === undefined) continue;
            printRow(`${label}: until usable, with loading the page`, { ours: ours.withPageS, peer: peer?.withPageS, unit: "s" });
            printRow(`${mbits} Mbit/s, a return to an unchanged tab`, { ours: ours.returnBytes, unit: "bytes", must: 5000 });
        }
    }
}
