// When the picture after an action comes, in real programs under xfwm4: at rest, and beside six busy
// loops. The other rules are judged on the same trace. BENCH_VERBOSE=1 lists each action.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CONTROL_FLAGS, Program, act, controlling, scratchFolder, startTilecast, startXvfb, until } from "../../tests/support/index.js";
import { PAGE, TASKS } from "./reaction-tasks.js";
import { Decoder } from "../../www/decoder.js";
import { Recorder } from "./desktop.js";
import { median, printRow } from "./table.js";

const LOOPS = 6;
const LOOP_S = 900;
const SLEEP_MS = 2000;
const PATIENCE = { timeoutMs: 120_000, intervalMs: 200 };

const nowMs = () => performance.timeOrigin + performance.now();

/** Tips and first-run dialogs would come on timers of their own. */
function makeHome() {
    const home = scratchFolder();
    const item = (path, name, value) => `<item oor:path="/org.openoffice.${path}"><prop oor:name="${name}"><value>${value}</value></prop></item>`;
    const folder = join(home, ".config/libreoffice/4/user");
    mkdirSync(folder, { recursive: true });
    writeFileSync(
        join(folder, "registrymodifications.xcu"),
        `<oor:items xmlns:oor="http://openoffice.org/2001/registry">${item("Office.Common/Misc", "ShowTipOfTheDay", false)}${item("Setup/Product", "ooSetupLastVersion", "99.0")}</oor:items>`,
    );
    writeFileSync(join(home, "page.html"), PAGE);
    return home;
}

export class Session {
    #programs = [];

    static async open() {
        const session = new Session();
        session.xvfb = await startXvfb({ width: 1280, height: 800 });
        session.home = makeHome();
        session.env = { DISPLAY: session.xvfb.display, HOME: session.home, LC_ALL: "C.UTF-8", NO_AT_BRIDGE: "1" };
        const bus = session.start("dbus-daemon --session --nofork --print-address");
        session.env.DBUS_SESSION_BUS_ADDRESS = String(await once(bus.child.stdout, "data")).trim();
        session.start("xfwm4");
        await until(async () => (await session.xvfb.client("xprop", "-root", "_NET_SUPPORTING_WM_CHECK")).includes("0x"));
        session.server = await startTilecast(["--display", session.xvfb.display, ...CONTROL_FLAGS]);
        return session;
    }

    start(command) {
        this.#programs.push(new Program("sh", ["-c", `exec ${command}`], { env: this.env, cwd: this.home, detached: true }));
        return this.#programs.at(-1);
    }

    /** Ends the last that was started, with all its children. */
    async endLast() {
        const program = this.#programs.pop();
        process.kill(-program.pid, "SIGKILL");
        program.child.stdout.destroy();
        program.child.stderr.destroy();
        await program.finish();
    }

    async shows(title) {
        const hasIt = async () => (await this.server.json("/screen")).windows.some((window) => window.title.includes(title));
        await until(hasIt, PATIENCE);
    }

    async rests(ms) {
        await this.server.bytes(`/snapshot.png?stable=${ms}&timeout=20000`);
    }

    async close() {
        await this.server.stop();
        while (this.#programs.length) await this.endLast();
        await this.xvfb.stop();
    }
}

/** Acts with the default wait, and traces the screen until it has been still for two seconds. */
async function take(session, label, { actions, title, inert, before }) {
    const recorder = await Recorder.open(session.server, "cursor=0");
    before?.();
    const askedMs = nowMs();
    const reply = await fetch(`${session.server.url}/input.png?timeout=${PATIENCE.timeoutMs}`, controlling("POST", actions));
    await reply.arrayBuffer();
    const answeredMs = nowMs();
    assert.equal(reply.status, 200, label);
    if (title) await session.shows(title);
    await session.rests(SLEEP_MS);
    const { changes, marks } = readTrace(recorder.bytes());
    const [actedMs] = marks;
    const pixelsMs = answerByPixels(changes, actedMs);
    const result = {
        inert,
        outcome: reply.headers.get("x-wait"),
        ms: answeredMs - askedMs,
        ours: judge(changes, actedMs, answeredMs, 1000 * reply.headers.get("x-frame-time") + 0.001),
        pixels: judge(changes, actedMs, pixelsMs),
        sleep: judge(changes, actedMs, actedMs + SLEEP_MS),
    };
    if (inert) assert.ok(changes.some(({ blink }) => blink), `${label}: no caret blinks`);
    if (process.env.BENCH_VERBOSE) {
        const times = changes.filter(({ blink }) => !blink).map(({ ms, tiles }) => `${Math.round(ms - askedMs)}:${tiles.length}`);
        const late = [result.ours, result.pixels, result.sleep].map(({ lateTiles }) => lateTiles);
        console.error(label, `@${Math.round(askedMs)}`, result.outcome, reply.headers.get("x-programs"), `${Math.round(result.ms)} ms; late tiles ${late}; changes ${times.join(" ")}`);
    }
    return result;
}

async function perform(session, { command, title, beside, steps }) {
    const launch = beside
        ? { title, actions: [{ do: "move", x: 1279, y: 799 }], before: () => session.start(command) }
        : { title, actions: [{ do: "key", keys: "Return" }] };
    if (!beside) {
        session.start("xterm -title Terminal -e sh");
        await session.shows("Terminal");
        await session.rests(500);
        await act(session.server, [{ do: "move", x: 1279, y: 799 }, { do: "type", text: `${command} > log 2>&1` }]);
    }
    await session.rests(500);
    const results = [await take(session, command, launch)];
    for (const step of steps) results.push(await take(session, `  ${JSON.stringify(step.actions)}`, step));
    await session.endLast();
    return results;
}

function printEarly(label, results) {
    const count = (rule) => results.filter((result) => result[rule].early).length;
    const row = { ours: count("ours"), unit: "early" };
    printRow(`${results.length} actions ${label}, beside 500 and 300 ms`, { ...row, beside: count("pixels"), must: Math.floor(results.length / 30), aim: 0 });
    printRow("the same, beside a sleep of 2 s", { ...row, beside: count("sleep") });
}

function printTimes(label, results) {
    const past = (rule) => median(results.map((result) => result[rule].pastMs).filter((ms) => ms !== undefined));
    const row = { ours: past("ours"), unit: "ms" };
    printRow(`past the last change ${label}, against 500 and 300 ms`, { ...row, peer: past("pixels"), must: 1, aim: 2 });
    printRow("the same, against a sleep of 2 s", { ...row, peer: past("sleep") });
    const inert = results.filter((result) => result.inert);
    const wrong = inert.filter(({ outcome }) => outcome !== "unchanged").length;
    printRow(`${inert.length} actions that change nothing beside a caret, ${label}`, { ours: wrong, unit: "not `unchanged`", must: 0 });
    printRow("their time, against 500 ms", { ours: median(inert.map(({ ms }) => ms)), peer: 500, unit: "ms", must: 1, aim: 2 });
}

/** Of all threads, to the nanosecond. */
function cpuMs({ pid }) {
    const of = (thread) => Number(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8").split(" ")[0]);
    return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + of(thread) / 1e6, 0);
}

/** Beside a caret that blinks, with a server that has never waited for comparison. */
async function printIdleCost(session) {
    session.start("xterm -title Terminal -bc");
    await session.shows("Terminal");
    const servers = [session.server, await startTilecast(["--display", session.xvfb.display])];
    await session.server.bytes("/snapshot.png?stable=1000&idle=1");
    await servers[1].bytes("/snapshot.png");
    const before = servers.map(cpuMs);
    await sleep(8000);
    const [ours, beside] = servers.map((server, i) => (cpuMs(server) - before[i]) / 8);
    printRow("with no wait open, beside a server that has never had one", { ours, beside, unit: "ms/s" });
    await servers[1].stop();
}

async function measure(label, loops) {
    const session = await Session.open();
    try {
        for (let i = 0; i < loops; i++) session.start(`timeout ${LOOP_S} sh -c 'while :; do :; done'`);
        const only = process.env.BENCH_PROGRAM ?? "";
        const results = [];
        for (const task of TASKS.filter(({ command }) => command.startsWith(only))) results.push(...(await perform(session, task)));
        printEarly(label, results);
        printTimes(label, results);
        if (!loops) await printIdleCost(session);
    } finally {
        await session.close();
    }
}

export const reactions = () => measure("at rest", 0);
export const loaded = () => measure(`beside ${LOOPS} busy loops`, LOOPS);

// What changed on a screen and when, from its stream; and when a rule would have answered.

const CARET_WIDTH = 3;
/** An answer came early if more than so many tiles changed after it. */
const EARLY_TILES = 12;

function widthOfChange(before, after, width) {
    let [left, right] = [width, -1];
    for (let i = 0; i < after.length; i++) {
        if (before[i] === after[i]) continue;
        left = Math.min(left, i % width);
        right = Math.max(right, i % width);
    }
    return right - left + 1;
}

/** Gives the `changes`, each `{ms, tiles, blink}`, and the times of the `marks`. */
function readTrace(bytes) {
    const decoder = new Decoder();
    decoder.push(bytes);
    const trace = { changes: [], marks: [] };
    let before;
    for (const event of decoder) {
        const ms = event.timeUs / 1000;
        if (event.kind === "mark") trace.marks.push(ms);
        if (event.kind !== "picture") continue;
        const after = new Uint32Array(event.rgba.slice().buffer);
        if (before) {
            const blink = widthOfChange(before, after, event.width) <= CARET_WIDTH;
            trace.changes.push({ ms, tiles: [...event.tiles], blink });
        }
        before = after;
    }
    return trace;
}

/** When `idle=0&react=500&stable=300` would answer, had it no notion of carets. */
function answerByPixels(changes, actedMs) {
    let dueMs = actedMs + 500;
    for (const { ms } of changes) if (ms > actedMs && ms <= dueMs) dueMs = ms + 300;
    return dueMs;
}

/** Judges an answer that showed the screen of `shownMs`, and came at `answeredMs`. */
function judge(changes, actedMs, answeredMs, shownMs = answeredMs) {
    const real = changes.filter(({ ms, blink }) => ms > actedMs && !blink);
    const lateTiles = new Set(real.filter(({ ms }) => ms > shownMs).flatMap(({ tiles }) => tiles)).size;
    const last = real.findLast(({ ms }) => ms <= shownMs);
    const early = lateTiles > EARLY_TILES;
    return { early, lateTiles, pastMs: last && !early ? answeredMs - last.ms : undefined };
}
