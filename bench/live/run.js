// `tilecast run` beside xvfb-run, with ffmpeg's x11grab as that one's recorder.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BINARY, Program, assertSamePicture, decodePng, output, scratchFolder } from "../../tests/support/index.js";
import { packedIn, unwrapped } from "../../tests/support/messages.js";
import { HEIGHT, WIDTH, cpuSeconds, playBack, processMs } from "./desktop.js";
import { median, printRow } from "./table.js";

const MB = 1e6;
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);
const SIZE = `${WIDTH}x${HEIGHT}`;
const XVFB_RUN = ["xvfb-run", "--auto-servernum", `--server-args=-screen 0 ${SIZE}x24`];
const STAND_IN = ["sh", "-c", "env -0; echo; read line"];

/** Starts a command that makes a display. It lasts until its standard input has a line. */
async function openDisplay([command, ...args]) {
    const program = new Program(command, [...args, ...STAND_IN]);
    let text = "";
    while (!text.endsWith("\0\n")) text += await once(program.child.stdout, "data");
    const variables = text.split("\0").map((line) => line.match(/^([^=]*)=?(.*)/s).slice(1));
    const close = async () => {
        program.child.stdin.end("\n");
        assert.equal((await program.finish()).status, 0, program.stderr);
    };
    return { pid: program.pid, env: Object.fromEntries(variables.slice(0, -1)), close };
}

/** A process and its descendants, each as `{pid, name}`. */
async function familyOf(ancestor) {
    const lines = String(await output("ps", ["-eo", "pid=,ppid=,comm="])).trim().split("\n");
    const all = lines.map((line) => line.trim().split(/\s+/));
    const from = ([pid, , name]) => [
        { pid, name },
        ...all.filter(([, parent]) => parent === pid).flatMap(from),
    ];
    return from(all.find(([pid]) => Number(pid) === ancestor));
}

function startChromium(url, env) {
    const flags = `--kiosk --window-position=0,0 --window-size=${WIDTH},${HEIGHT} --test-type
        --no-first-run --disable-gpu --disable-quic --disable-sync --disable-component-update
        --disable-background-networking`.split(/\s+/);
    if (process.getuid() === 0) flags.push("--no-sandbox");
    return new Program("chromium", [...flags, `--user-data-dir=${scratchFolder()}`, url], { env });
}

/**
 * Plays the page on a display. Once that shows, `begin` gives the recorder's processes. The result is
 * the processor time of a minute, of the `recorder` and of `xvfb`, and the `browser` to stop.
 */
async function playSuite(display, rounds, begin) {
    const page = readFileSync(new URL("suite.html", import.meta.url));
    const site = createServer((request, response) => {
        if (!site.emit(request.url, response)) response.end(page);
    }).listen(0, "127.0.0.1");
    await once(site, "listening");
    const browser = startChromium(`http://127.0.0.1:${site.address().port}/`, display.env);
    const [beginning] = await once(site, "/begin");
    const family = await familyOf(display.pid);
    const groups = [await begin(family), family.filter(({ name }) => name === "Xvfb")];
    const spent = () => groups.map((group) => group.reduce((sum, p) => sum + cpuSeconds(p), 0));
    const before = spent();
    beginning.end(String(rounds));
    (await once(site, "/end"))[0].end();
    const [recorder, xvfb] = spent().map((seconds, i) => ((seconds - before[i]) * 3) / rounds);
    site.close().closeAllConnections();
    return { recorder, xvfb, browser };
}

async function withNoRecorder() {
    const display = await openDisplay(XVFB_RUN);
    const played = await playSuite(display, 1, () => []);
    await played.browser.stop();
    await display.close();
    return played;
}

async function withFfmpeg() {
    const file = join(scratchFolder(), "run.mp4");
    const display = await openDisplay(XVFB_RUN);
    const args = `-nostdin -v error -f x11grab -framerate 30 -video_size ${SIZE}
        -i ${display.env.DISPLAY} -c:v libx264 -preset ultrafast -pix_fmt yuv420p`.split(/\s+/);
    let ffmpeg;
    const played = await playSuite(display, ROUNDS, () => [
        (ffmpeg = new Program("ffmpeg", [...args, file], { env: display.env })),
    ]);
    await ffmpeg.stop("SIGINT");
    await played.browser.stop();
    await display.close();
    const count = "-v error -count_packets -show_entries stream=nb_read_packets -of csv=p=0";
    const frames = Number(await output("ffprobe", [...count.split(" "), file]));
    assert.ok(frames > 0.9 * 30 * 20 * ROUNDS, `the video has only ${frames} frames`);
    return { ...played, bytes: statSync(file).size };
}

async function withTilecast() {
    const file = join(scratchFolder(), "run.html");
    const display = await openDisplay([BINARY, "run", "--size", SIZE, "-o", file, "--"]);
    const played = await playSuite(display, ROUNDS, (family) =>
        family.filter(({ name }) => name !== "Xvfb"),
    );
    const { TILECAST_URL: url, TILECAST_URL_TOKEN: token } = display.env;
    const headers = { Authorization: `Bearer ${token}` };
    const shown = await fetch(`${url}/snapshot.png?cursor=1`, { headers });
    const expected = decodePng(await shown.arrayBuffer());
    const began = performance.now();
    await display.close();
    const endingMs = performance.now() - began;
    await played.browser.stop();
    const { picture, count } = playBack(unwrapped(packedIn(readFileSync(file))));
    assertSamePicture(picture, expected);
    assert.ok(count > 100 * ROUNDS, `the page has only ${count} pictures`);
    return { ...played, endingMs, bytes: statSync(file).size };
}

export async function recording() {
    const [bare, peer, ours] = [await withNoRecorder(), await withFfmpeg(), await withTilecast()];
    const row = (label, figureOf, rest) =>
        printRow(`a minute of Chromium, beside x11grab: ${label}`, {
            ours: figureOf(ours),
            peer: figureOf(peer),
            ...rest,
        });
    const targets = { unit: "s", must: 10, aim: 20 };
    row("the recorder's processor time", ({ recorder }) => recorder, targets);
    row("with what it adds to Xvfb's", ({ recorder, xvfb }) => recorder + xvfb - bare.xvfb, targets);
    row("the page, beside the MP4", ({ bytes }) => bytes / MB, { unit: "MB", must: 1 });
    const label = "from the command's end until the page is written and all has ended";
    printRow(label, { ours: ours.endingMs, unit: "ms", must: 1000 });
}

async function raceToEnd(label, commands) {
    const times = commands.map(() => []);
    for (let round = 0; round < 21; round++) {
        for (const [i, [command, ...args]] of commands.entries()) {
            times[i].push(await processMs(command, args));
            await sleep(50); // xvfb-run leaves its Xvfb to end by itself
        }
    }
    const [ours, peer] = times.map(median);
    printRow(label, { ours, peer, unit: "ms", must: 1, aim: 1.3 });
}

export async function start() {
    const xvfbRun = ["xvfb-run", "--auto-servernum"];
    await raceToEnd("run -- true with no D-Bus of its own, beside xvfb-run true", [
        [BINARY, "run", "--session-bus=shared", "--", "true"],
        [...xvfbRun, "true"],
    ]);
    await raceToEnd("run -- true, beside xvfb-run dbus-run-session true", [
        [BINARY, "run", "--", "true"],
        [...xvfbRun, "dbus-run-session", "true"],
    ]);
}
