// A film through slow links: the real viewer, and TigerVNC with noVNC.
// LINK=fast,slow,jpeg,nginx picks rows, and PEER=0 leaves noVNC out.
import { setTimeout as sleep } from "node:timers/promises";
import { startConfNginx } from "../../tests/browser/support/nginx.js";
import { decodePng, startSlowLink, until } from "../../tests/support/index.js";
import { Decoder } from "../../www/decoder.js";
import { Recorder, assertShows, cpuSeconds, onDesktop } from "./desktop.js";
import { percentile, printRow } from "./table.js";
import { FILM_KINDS, loadFilm, startFilmDesktop, startWatching } from "./film.js";
import { NOVNC_CANVAS, OUR_CANVAS, openViewer, startNoVnc } from "./viewers.js";

const WARM_UP_MS = 3000;
const WATCH_S = 12;

const LINKS = {
    fast: { label: "10 Mbit/s", mbits: 10, fps: 22, psnr: 38, lagMs: 150 },
    slow: { label: "2 Mbit/s", mbits: 2, fps: 22, psnr: 33, lagMs: 250 },
    jpeg: { label: "10 Mbit/s, JPEG drafts", mbits: 10, query: "draft=jpeg", fps: 20, psnr: 32, lagMs: 200 },
    nginx: { label: "10 Mbit/s, behind conf/nginx.conf", mbits: 10, nginx: true, fps: 22, psnr: 38, lagMs: 200 },
};

/** Runs `work` while the film plays in a viewer of ours or of the peer's. */
async function whileFilmPlays(pictures, { mbits, query = "", nginx, peer }, work) {
    await onDesktop(["--engine=cpu", "--cursor=0", ...(nginx ? ["--no-auth"] : [])], async (desktop) => {
        const started = [];
        const keep = async (starting) => (started.push(await starting), started.at(-1));
        try {
            const film = await keep(startFilmDesktop(desktop, pictures));
            const front = peer ? await keep(startNoVnc("tigervnc", desktop.xvfb))
                : nginx ? await keep(startConfNginx(desktop.server.url, desktop.server.url))
                : desktop.server;
            if (peer) desktop.server.signal("SIGSTOP");
            const link = await keep(startSlowLink(front.url, { mbits }));
            const { page } = await keep(openViewer(link.url + (front.path ?? `${nginx ? "/lobby" : ""}/?${query}`)));
            const canvas = page.locator(peer ? NOVNC_CANVAS : OUR_CANVAS);
            await until(() => canvas.evaluate(({ width }) => width === 1920));
            await sleep(WARM_UP_MS);
            film.play();
            await sleep(WARM_UP_MS);
            await work({ ...desktop, film, link, page, canvas });
        } finally {
            for (const each of started.reverse()) await each.stop();
        }
    });
}

async function timeSharpening({ server, page, canvas, link }, mbits) {
    const [beganMs, bytesBefore] = [performance.now(), link.byteCount()];
    await page.waitForFunction(() => globalThis.document.querySelector("tilecast-view").exact, null, { timeout: 120_000 });
    const seconds = (performance.now() - beganMs) / 1000;
    const neededS = (link.byteCount() - bytesBefore) / (125_000 * mbits);
    const shown = decodePng(Buffer.from((await canvas.evaluate((it) => it.toDataURL())).split(",")[1], "base64"));
    assertShows(shown, await server.snapshot());
    return { seconds, neededS };
}

async function measure(pictures, row) {
    let result;
    await whileFilmPlays(pictures, row, async (setup) => {
        const { server, film, canvas } = setup;
        const sampling = await startWatching(canvas, { samples: true });
        await sleep(1000 * WATCH_S);
        await sampling.stop(film.drawnMs);
        const watching = await startWatching(canvas);
        const cpuBefore = cpuSeconds(server);
        await sleep(1000 * WATCH_S);
        const core = (100 * (cpuSeconds(server) - cpuBefore)) / WATCH_S;
        const shown = await watching.stop(film.drawnMs);
        await film.freeze();
        const sharpening = row.peer ? null : await timeSharpening(setup, row.mbits);
        server.signal("SIGCONT");
        const quality = await sampling.judge(pictures.frames, await server.snapshot());
        result = { fps: shown.length / WATCH_S, lagMs: percentile(shown.map(({ lagMs }) => lagMs), 95), core, sharpening, ...quality };
    });
    return result;
}

export async function links(corpus) {
    const { LINK = `${Object.keys(LINKS)}`, PEER } = process.env;
    const pictures = await loadFilm(corpus);
    const peers = new Map();
    for (const name of LINK.split(",")) {
        const row = LINKS[name];
        if (!row) throw new Error(`LINK has "${name}": expected ${Object.keys(LINKS).join(", ")}`);
        const { label, mbits } = row;
        const ours = await measure(pictures, row);
        if (PEER !== "0" && !peers.has(mbits)) peers.set(mbits, await measure(pictures, { mbits, peer: true }));
        const peer = peers.get(mbits);
        printRow(`${label}: film`, { ours: ours.fps, beside: peer?.fps, unit: "fps", must: row.fps, rate: true });
        printRow(`${label}: luma PSNR`, { ours: ours.psnr, beside: peer?.psnr, unit: "dB", must: row.psnr, rate: true });
        printRow(`${label}: drawing to canvas, p95`, { ours: ours.lagMs, beside: peer?.lagMs, unit: "ms", must: row.lagMs });
        printRow(`${label}: inexact in the terminal`, { ours: ours.inexact, beside: peer?.inexact, unit: "pixels", must: 0 });
        printRow(`${label}: processor`, { ours: ours.core, unit: "% of a core", must: 60 });
        printRow(`${label}: from the film's end to exact`, { ours: ours.sharpening.seconds, unit: "s", must: ours.sharpening.neededS + 0.5 });
    }
}

/** The lag is back once it is under the 2 Mbit/s row's target for good. */
export async function fall(corpus) {
    await whileFilmPlays(await loadFilm(corpus), { mbits: 10 }, async ({ film, link, canvas }) => {
        const watching = await startWatching(canvas);
        const fellMs = Date.now();
        link.setRate(2);
        await sleep(6000);
        const shown = await watching.stop(film.drawnMs);
        const ours = ((shown.findLast(({ lagMs }) => lagMs > LINKS.slow.lagMs)?.ms ?? fellMs) - fellMs) / 1000;
        printRow("from 10 to 2 Mbit/s: until the lag is back", { ours, unit: "s", must: 3 });
    });
}

/** An exact client on loopback, with a drafted viewer beside it and then alone. */
export async function neighbour(corpus) {
    await whileFilmPlays(await loadFilm(corpus), { mbits: 10 }, async ({ server, page }) => {
        async function picturesPerS() {
            const recorder = await Recorder.open(server);
            await sleep(5000);
            return (await recorder.count()) / 5;
        }
        // A browser would take the cores from both.
        await page.goto("about:blank");
        const drafted = await Recorder.open(server, "draft=vp8&bitrate=10000");
        const ours = await picturesPerS();
        drafted.socket.destroy();
        const beside = await picturesPerS();
        printRow("an exact client beside a drafted one, and alone", { ours, beside, unit: "fps", must: 0.95 * beside, rate: true });
    });
}

/** A client with a `bitrate` that decodes no lossy picture, and so costs little. It gives `watch`, which gives a function for `{fps, kbps, burst}`. */
async function openCapped(server, kbps) {
    const recorder = await Recorder.open(server, `draft=vp8&bitrate=${kbps}`);
    const arrivals = [];
    recorder.socket.on("data", ({ length }) => arrivals.push({ ms: performance.now(), length }));
    const kbitsIn = (fromMs, seconds) =>
        arrivals.reduce((sum, { ms, length }) => sum + (ms >= fromMs && ms < fromMs + 1000 * seconds ? length : 0), 0) / 125;
    return async function watch() {
        const [fromMs, fromUs] = [performance.now(), 1000 * Date.now()];
        await sleep(1000 * WATCH_S);
        const untilUs = 1000 * Date.now();
        return () => {
            const decoder = new Decoder();
            decoder.push(recorder.bytes());
            const frames = new Set();
            for (const { draft, timeUs } of decoder) if (draft?.lossy && timeUs >= fromUs && timeUs < untilUs) frames.add(draft.lossy);
            const burst = Math.max(...arrivals.map(({ ms }) => kbitsIn(ms, 1))) / kbps;
            return { fps: frames.size / WATCH_S, kbps: kbitsIn(fromMs, WATCH_S) / WATCH_S, burst };
        };
    };
}

/** Gives the figures of clients with those bitrates, and the server's share of a `core`. */
async function watchCapped(pictures, bitrates) {
    let result;
    await onDesktop(["--engine=cpu", "--cursor=0"], async (desktop) => {
        const film = await startFilmDesktop(desktop, pictures);
        try {
            const watchers = [];
            for (const kbps of bitrates) watchers.push(await openCapped(desktop.server, kbps));
            await sleep(WARM_UP_MS);
            film.play();
            await sleep(WARM_UP_MS);
            const cpuBefore = cpuSeconds(desktop.server);
            const judges = await Promise.all(watchers.map((watch) => watch()));
            const core = (100 * (cpuSeconds(desktop.server) - cpuBefore)) / WATCH_S;
            result = { core, clients: judges.map((judge) => judge()) };
        } finally {
            await film.stop();
        }
    });
    return result;
}

export async function audience(corpus) {
    const { clients, core } = await watchCapped(await loadFilm(corpus), Array(8).fill(2000));
    const [slowest, fastest] = [Math.min, Math.max].map((pick) => pick(...clients.map(({ fps }) => fps)));
    const label = "eight viewers of a film at bitrate=2000";
    printRow(`${label}: the slowest, and the fastest`, { ours: slowest, beside: fastest, unit: "fps", must: (2 * fastest) / 3, aim: 0.95 * fastest, rate: true });
    printRow(`${label}: the fullest second of any`, { ours: 100 * Math.max(...clients.map(({ burst }) => burst)), unit: "% of the bitrate", must: 150 });
    printRow(`${label}: processor`, { ours: core, unit: "% of a core" });
}

/** FILM=noise,cuts picks kinds. An easy film takes less than it may, since it gets no finer than about 41 dB. */
export async function bitrate(corpus) {
    const KBPS = 4000;
    for (const kind of process.env.FILM?.split(",") ?? Object.keys(FILM_KINDS)) {
        const { clients: [{ fps, kbps }] } = await watchCapped(await loadFilm(corpus, kind), [KBPS]);
        printRow(`bitrate=${KBPS}, ${kind}: taken`, { ours: kbps, unit: "kbit/s", must: 0.8 * KBPS, rate: true });
        printRow(`bitrate=${KBPS}, ${kind}: film`, { ours: fps, unit: "fps", must: 22.5, rate: true });
    }
}
