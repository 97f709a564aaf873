// Drives real programs on real desktops, and judges by what each program reports that it received.
// CONTRIBUTING.md has the variables. It ends with the table for docs/control.md.
import { mkdirSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { Worker } from "node:worker_threads";
import { BINARY } from "../support/index.js";
import { CASES } from "./cases.js";
import { DESKTOPS } from "./desktops.js";
import { PROGRAMS } from "./programs.js";
import { Refusal, Session } from "./session.js";

const FULL = Boolean(process.env.FULL);
const IS_SAMPLE = ["FULL", "PROGRAM", "DESKTOP", "CASE", "LOAD"].every((variable) => !process.env[variable]);
const REPEATS = Number(process.env.REPEATS ?? (FULL ? 20 : 1));
const LOADS = [
    { name: "rest", busyLoops: 0 },
    { name: "busy", busyLoops: Number(process.env.BUSY_LOOPS ?? (IS_SAMPLE ? 1 : 3) * availableParallelism()) },
];
/** Sessions mostly wait, so more than there are cores can run at once. */
const JOBS = Number(process.env.TEST_JOBS ?? 2 * availableParallelism());
/** A failure takes long, and more of them say nothing new. */
const MAX_FAILURES = 3;
/** A server that is starved may refuse, and its user would try again. To be refused each time is a failure. */
const MAX_TRIES = 8;
/** Each pair's screen at its last failure. */
const PICTURES = join(dirname(BINARY), "desktop-failures");

/** The rows that a variable names, by the starts of their names and with commas between. */
function pick(variable, rows) {
    const starts = (process.env[variable] ?? "").split(",");
    const unknown = starts.find((start) => !rows.some(({ name }) => name.startsWith(start)));
    if (unknown) throw new Error(`${variable} has no "${unknown}". It has: ${rows.map(({ name }) => name).join(", ")}`);
    return rows.filter(({ name }) => starts.some((start) => name.startsWith(start)));
}

const [programs, desktops, cases, loads] = Object.entries({ PROGRAM: PROGRAMS, DESKTOP: DESKTOPS, CASE: CASES, LOAD: LOADS })
    .map(([variable, rows]) => pick(variable, rows));

/**
 * The sample gives each pair one load and every third case, and its neighbours in the table the others.
 * So each case runs in every program, and on every desktop.
 */
function casesFor({ program, desktop }, load) {
    const turn = PROGRAMS.indexOf(program) + DESKTOPS.indexOf(desktop);
    const isInSample = (each) => turn % LOADS.length === LOADS.indexOf(load) && (turn + CASES.indexOf(each)) % 3 === 0;
    return cases
        .filter(({ only = program.name }) => only === program.name)
        .filter(({ name, layout }) => !program.lacks?.includes(name) && (!layout || desktop.hasLayouts))
        .filter((each) => !IS_SAMPLE || isInSample(each));
}

let isInterrupted = false;

/** A program on a desktop, and its score. */
class Pair {
    passed = 0;
    failed = 0;
    refused = 0;
    #session = null;

    constructor(program, desktop) {
        this.program = program;
        this.desktop = desktop;
        this.name = `PROGRAM=${program.name} DESKTOP=${desktop.name}`;
    }

    async #fail(what, error) {
        console.log(`FAILED: ${this.name} ${what}: ${error.message} ${error.cause ?? ""}`);
        this.failed++;
        process.exitCode = 1;
        const png = await this.#session.server?.bytes("/snapshot.png").catch(() => null);
        if (!png) return;
        mkdirSync(PICTURES, { recursive: true });
        writeFileSync(join(PICTURES, `${this.program.name}-${this.desktop.name}.png`), png);
    }

    async #stop() {
        await this.#session?.stop().catch((error) => this.#fail("at the end", error));
        this.#session = null;
    }

    async #restart() {
        await this.#stop();
        this.#session = new Session(this.program, this.desktop);
        await this.#session.start();
    }

    async #runCase({ name, layout, run }, load, triesLeft = MAX_TRIES) {
        await this.#session.setLayout(layout);
        try {
            await run(this.#session);
            this.passed++;
        } catch (error) {
            const what = `CASE=${name} LOAD=${load.name}`;
            const triesAgain = error instanceof Refusal && triesLeft > 1;
            if (triesAgain) {
                this.refused++;
                console.log(`refused: ${this.name} ${what}: ${error.message}`);
            } else {
                await this.#fail(what, error);
            }
            await this.#session.reset().catch(() => this.#restart());
            if (triesAgain) await this.#runCase({ name, layout, run }, load, triesLeft - 1);
        }
    }

    async run(load, repeats) {
        const [start, passedBefore, failedBefore] = [performance.now(), this.passed, this.failed];
        try {
            await this.#restart();
            for (const each of Array(repeats).fill(casesFor(this, load)).flat()) {
                if (isInterrupted || this.failed - failedBefore >= MAX_FAILURES) break;
                await this.#runCase(each, load);
            }
        } catch (error) {
            await this.#fail(`LOAD=${load.name}`, error);
        }
        await this.#stop();
        const [passed, failed] = [this.passed - passedBefore, this.failed - failedBefore];
        const seconds = Math.round((performance.now() - start) / 1000);
        console.log(`${failed ? "not ok" : "ok"}: ${this.name} LOAD=${load.name}: ${passed} of ${passed + failed} in ${seconds} s`);
    }
}

function printTable(pairs) {
    const cell = (program, desktop) => {
        const pair = pairs.find((each) => each.program === program && each.desktop === desktop);
        return pair ? `${pair.passed}/${pair.passed + pair.failed}${pair.refused ? ` (${pair.refused})` : ""}` : "";
    };
    const rows = [
        ["program", ...desktops.map(({ title }) => title)],
        ["---", ...desktops.map(() => "---")],
        ...programs.map((program) => [program.title, ...desktops.map((desktop) => cell(program, desktop))]),
    ];
    console.log(`\n${rows.map((row) => `| ${row.join(" | ")} |`).join("\n")}`);
    console.log("Passed of those tried, and in brackets the refusals that were tried again.\n");
}

/** Busy loops load the whole machine, so all pairs are through with one load before the next begins. */
async function runAll(pairs, load, repeats) {
    const waiting = pairs.filter((pair) => casesFor(pair, load).length > 0);
    const loops = Array.from({ length: load.busyLoops }, () => new Worker("for (;;);", { eval: true }));
    const work = async () => {
        while (waiting.length > 0 && !isInterrupted) await waiting.pop().run(load, repeats);
    };
    await Promise.all(Array.from({ length: JOBS }, work));
    await Promise.all(loops.map((loop) => loop.terminate()));
}

const pairs = programs
    .flatMap((program) => desktops.map((desktop) => new Pair(program, desktop)))
    .filter(({ program, desktop }) => !(program.x11Only && desktop.wayland))
    .filter((pair) => loads.some((load) => casesFor(pair, load).length > 0));
if (pairs.length === 0) throw new Error("That program, desktop and case do not go together.");

// The first signal lets the cases in hand end, and still gives the table.
for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
        process.exitCode = 1;
        if (isInterrupted) process.exit();
        isInterrupted = true;
    });
}

// A full run goes in rounds of 1, 2, 4 ... repeats, so that one which is cut short has covered everything.
for (let done = 0; done < REPEATS && !isInterrupted; ) {
    const repeats = FULL ? Math.min(done + 1, REPEATS - done) : REPEATS;
    for (const load of loads) await runAll(pairs, load, repeats);
    done += repeats;
    printTable(pairs);
}
