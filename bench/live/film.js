// A desktop with a film that plays right beside a terminal in which text appears, and what a canvas
// shows of the two.
/* global requestAnimationFrame, window */
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Program, output } from "../../tests/support/index.js";
import { Scene, toolPath } from "./desktop.js";

/** Neither lies on the grid of tiles, and they share a column of those. */
export const FILM = { x: 37, y: 150, width: 1280, height: 720 };
const TERMINAL = { x: 1317, y: 150, width: 560, height: 400 };
const FPS = 24;
const FRAME_BYTES = 4 * FILM.width * FILM.height;
const STAMP_ROWS = 16;

/** Filters of ffmpeg, which make other kinds of film from the corpus's. */
export const FILM_KINDS = {
    plain: "null",
    noise: "noise=alls=10:allf=t",
    cuts: "hflip=enable='mod(floor(n/24),2)',vflip=enable='mod(floor(n/48),2)'",
    pan: "select='eq(n,150)',scale=2560:-1,zoompan=z='1.2+on/500':x='on':y='on/2':d=288:s=1280x720:fps=24",
    animation: "lutyuv=y='32*floor(val/32)+16':u='16*floor(val/16)+8':v='16*floor(val/16)+8',gblur=sigma=0.7",
};

export async function loadFilm(corpus, kind = "plain") {
    const path = process.env.BENCH_FILM ?? join(corpus, "films", readdirSync(join(corpus, "films"))[0]);
    const format = ["-vf", FILM_KINDS[kind], "-frames:v", 288, "-s", `${FILM.width}x${FILM.height}`, "-f", "rawvideo", "-pix_fmt", "bgr0", "-"];
    const frames = await output("ffmpeg", ["-v", "error", "-i", path, ...format], { timeoutMs: 300_000 });
    return { frames, desktop: (await Scene.load(corpus, "typing")).picture(0) };
}

/** Gives `{play, drawnMs, freeze, stop}`. The text only grows, so any earlier state can be checked. */
export async function startFilmDesktop({ xvfb, painter }, { frames, desktop }) {
    const env = { DISPLAY: xvfb.display };
    await painter.put(desktop);
    const typing = `printf '\\033[?25l'; fold -w 1 "$0" | head -n 1200 |
        while IFS= read -r letter; do printf %s "$letter"; sleep 0.1; done; sleep 600`;
    const options = ["-fa", "DejaVu Sans Mono", "-fs", 10, "-bw", 0, "-geometry", `72x26+${TERMINAL.x}+${TERMINAL.y}`];
    const xterm = new Program("xterm", [...options, "-e", "sh", "-c", typing, "LICENSE"], { env });
    const player = new Program(toolPath("film_player"), [...Object.values(FILM), FPS], { env });
    player.child.stdin.end(frames);
    const lines = createInterface(player.child.stdout);
    await once(lines, "line");
    const drawnMs = [];
    lines.on("line", (line) => drawnMs.push(Number(line)));
    return {
        drawnMs,
        play: () => player.signal("SIGUSR1"),
        async freeze() {
            xterm.signal("SIGSTOP");
            await player.stop();
        },
        stop: () => Promise.all([player.stop(), xterm.stop()]),
    };
}

/** Runs in the page. It notes when each count first shows, and may keep a picture every half second. */
function watchCanvas(canvas, [film, terminal, samples]) {
    const context = canvas.getContext("2d");
    const read = ({ x, y, width, height }) => context.getImageData(x, y, width, height).data;
    const seen = (window.seen = { shown: [], samples: (window.samples ??= []) });
    const look = () => {
        const stamp = read({ x: film.x, y: film.y + 8, width: 192, height: 1 });
        let count = 0;
        for (let bit = 0; bit < 12; bit++) count |= (stamp[4 * (16 * bit + 8) + 1] >> 7) << bit;
        if (count !== seen.shown.at(-1)?.count) {
            const ms = performance.timeOrigin + performance.now();
            seen.shown.push({ count, ms });
            if (samples && !(ms < seen.samples.at(-1)?.ms + 480)) seen.samples.push({ count, ms, film: read(film), terminal: read(terminal) });
        }
        if (window.seen === seen) requestAnimationFrame(look);
    };
    look();
}

/** Runs in the page. */
function takeSample() {
    const encode = (bytes) => new Promise((resolve) => {
        const reader = new globalThis.FileReader();
        reader.onload = () => resolve(reader.result.split(",")[1]);
        reader.readAsDataURL(new Blob([bytes]));
    });
    const sample = window.samples.shift();
    return sample && Promise.all([sample.count, encode(sample.film), encode(sample.terminal)]);
}

function meanSquaredError(rgba, frames, count) {
    const bgrx = frames.subarray((count * FRAME_BYTES) % frames.length);
    let sum = 0;
    const start = 4 * FILM.width * STAMP_ROWS;
    for (let at = start; at < FRAME_BYTES; at += 4) {
        const luma = 0.299 * (rgba[at] - bgrx[at + 2]) + 0.587 * (rgba[at + 1] - bgrx[at + 1]) + 0.114 * (rgba[at + 2] - bgrx[at]);
        sum += ((luma * 219) / 255) ** 2; // on the scale of video, as ffmpeg measures it
    }
    return sum / ((FRAME_BYTES - start) / 4);
}

/** How many pixels are neither the terminal's background nor what the screen ends with. */
function countInexact(rgba, screen) {
    const colourAt = (x, y) => screen.data.readUInt32LE(4 * ((TERMINAL.y + y) * screen.width + TERMINAL.x + x));
    let count = 0;
    for (let i = 0; i < rgba.length / 4; i++) {
        const colour = rgba.readUInt32LE(4 * i);
        count += colour !== colourAt(0, 0) && colour !== colourAt(i % TERMINAL.width, Math.floor(i / TERMINAL.width));
    }
    return count;
}

/** To keep `samples` slows the page, so time and quality are watched in turn. */
export async function startWatching(canvas, { samples = false } = {}) {
    await canvas.evaluate(watchCanvas, [FILM, TERMINAL, samples]);
    return {
        /** Gives when each frame showed, and how late. */
        async stop(drawnMs) {
            const shown = await canvas.evaluate(() => {
                const { shown } = window.seen;
                window.seen = null;
                return shown;
            });
            return shown.slice(1).map(({ count, ms }) => ({ ms, lagMs: ms - drawnMs[count] }));
        },
        /** Then gives the film's luma `psnr`, and the most `inexact` pixels that the terminal had. */
        async judge(frames, screen) {
            const [errors, inexact] = [[], []];
            for (let sample; (sample = await canvas.evaluate(takeSample));) {
                errors.push(meanSquaredError(Buffer.from(sample[1], "base64"), frames, sample[0]));
                inexact.push(countInexact(Buffer.from(sample[2], "base64"), screen));
            }
            assert.ok(errors.length > 0);
            const mean = errors.reduce((sum, error) => sum + error) / errors.length;
            return { psnr: 10 * Math.log10(255 ** 2 / mean), inexact: Math.max(...inexact) };
        },
    };
}
