// A film through slow links: the real viewer, and TigerVNC with noVNC.
import { setTimeout as sleep } from "node:timers/promises";
import { startConfNginx } from "../../tests/browser/support/nginx.js";
import { decodePng, startSlowLink, until } from "../../tests/support/index.js";
import { Recorder, assertShows, cpuSeconds, onDesktop } from "./desktop.js";
import { percentile, printRow } from "./table.js";
import { loadFilm, startFilmDesktop, startWatching } from "./film.js";
import { NOVNC_CANVAS, OUR_CANVAS, openViewer, startNoVnc } from "./viewers.js";

const WARM_UP_MS = 3000;
const WATCH_S = 12;

const ROWS = [
    { label: "10 Mbit/s", mbits: 10, fps: 22, psnr: 38, lagMs: 150 },
    { label: "2 Mbit/s", mbits: 2, fps: 22, psnr: 33, lagMs: 250 },
    { label: "10 Mbit/s, JPEG drafts", mbits: 10, query: "draft=jpeg", fps: 20, psnr: 32, lagMs: 200 },
    { label: "10 Mbit/s, behind conf/nginx.conf", mbits: 10, nginx: true, fps: 22, psnr: 38, lagMs: 200 },
];

/** Runs `work` while the film plays in a viewer of ours or of the peer's. */
async function whileFilmPlays(pictures, { mbits, query = "", nginx, peer }, work) {
    await onDesktop(["--engine=cpu", "--cursor=0"], async (desktop) => {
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
    const pictures = await loadFilm(corpus);
    const peers = new Map();
    for (const row of ROWS) {
        const { label, mbits } = row;
        const ours = await measure(pictures, row);
        if (!peers.has(mbits)) peers.set(mbits, await measure(pictures, { mbits, peer: true }));
        const peer = peers.get(mbits);
        printRow(`${label}: film`, { ours: ours.fps, beside: peer.fps, unit: "fps", must: row.fps, rate: true });
        printRow(`${label}: luma PSNR`, { ours: ours.psnr, beside: peer.psnr, unit: "dB", must: row.psnr, rate: true });
        printRow(`${label}: drawing to canvas, p95`, { ours: ours.lagMs, beside: peer.lagMs, unit: "ms", must: row.lagMs });
        printRow(`${label}: inexact in the terminal`, { ours: ours.inexact, beside: peer.inexact, unit: "pixels", must: 0 });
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
        const ours = ((shown.findLast(({ lagMs }) => lagMs > ROWS[1].lagMs)?.ms ?? fellMs) - fellMs) / 1000;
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
