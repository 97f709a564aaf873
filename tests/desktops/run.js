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
import { Session } from "./session.js";

const LOADS = [
    { name: "rest", busyLoops: 0 },
    { name: "busy", busyLoops: 3 * availableParallelism() },
];
const FULL = Boolean(process.env.FULL);
const REPEATS = Number(process.env.REPEATS ?? (FULL ? 20 : 1));
/** Sessions mostly wait, so more than there are cores can run at once. */
const JOBS = Number(process.env.TEST_JOBS ?? 2 * availableParallelism());
/** A failure takes long, and more of them say nothing new. */
const MAX_FAILURES = 3;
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

/** The sample runs each case under one load. Neighbours in the table take the other. */
function casesFor({ program, desktop }, load) {
    const isSample = !FULL && !process.env.CASE && !process.env.LOAD;
    const turn = PROGRAMS.indexOf(program) + DESKTOPS.indexOf(desktop) + LOADS.indexOf(load);
    return cases
        .filter(({ name, layout }) => !program.lacks?.includes(name) && (!layout || desktop.hasLayouts))
        .filter((each) => !isSample || (turn + CASES.indexOf(each)) % LOADS.length === 0);
}

/** A program on a desktop, and its score. */
class Pair {
    passed = 0;
    tried = 0;
    #session = null;

    constructor(program, desktop) {
        this.program = program;
        this.desktop = desktop;
        this.name = `PROGRAM=${program.name} DESKTOP=${desktop.name}`;
    }

    async #fail(what, error) {
        console.log(`FAILED: ${this.name} ${what}: ${error.message}`);
        process.exitCode = 1;
        const png = await this.#session.server?.bytes("/snapshot.png").catch(() => null);
        if (!png) return;
        mkdirSync(PICTURES, { recursive: true });
        writeFileSync(join(PICTURES, `${this.program.name}-${this.desktop.name}.png`), png);
    }

    async #restart() {
        await this.stop();
        this.#session = new Session(this.program, this.desktop);
        await this.#session.start();
    }

    async #repeat({ name, layout, run }, load) {
        await this.#session.setLayout(layout);
        for (let i = 0, failures = 0; i < REPEATS && failures < MAX_FAILURES; i++) {
            this.tried++;
            try {
                await run(this.#session);
                this.passed++;
            } catch (error) {
                failures++;
                await this.#fail(`CASE=${name} LOAD=${load.name}, try ${i + 1}`, error);
                await this.#session.reset().catch(() => this.#restart());
                await this.#session.setLayout(layout);
            }
        }
    }

    async run(load) {
        const [start, passedBefore, triedBefore] = [performance.now(), this.passed, this.tried];
        try {
            if (!this.#session) await this.#restart();
            for (const each of casesFor(this, load)) await this.#repeat(each, load);
        } catch (error) {
            this.tried++;
            await this.#fail(`LOAD=${load.name}`, error);
            await this.stop();
        }
        const [passed, tried] = [this.passed - passedBefore, this.tried - triedBefore];
        const seconds = Math.round((performance.now() - start) / 1000);
        console.log(`${passed === tried ? "ok" : "not ok"}: ${this.name} LOAD=${load.name}: ${passed} of ${tried} in ${seconds} s`);
    }

    async stop() {
        await this.#session?.stop().catch((error) => this.#fail("at the end", error));
        this.#session = null;
    }
}

function printTable(pairs) {
    const cell = (program, desktop) => {
        const pair = pairs.find((each) => each.program === program && each.desktop === desktop);
        return pair ? `${pair.passed}/${pair.tried}` : "";
    };
    const rows = [
        ["program", ...desktops.map(({ title }) => title)],
        ["---", ...desktops.map(() => "---")],
        ...programs.map((program) => [program.title, ...desktops.map((desktop) => cell(program, desktop))]),
    ];
    console.log(`\n${rows.map((row) => `| ${row.join(" | ")} |`).join("\n")}`);
}

const pairs = programs
    .flatMap((program) => desktops.map((desktop) => new Pair(program, desktop)))
    .filter(({ program, desktop }) => !(program.x11Only && desktop.wayland))
    .filter((pair) => loads.some((load) => casesFor(pair, load).length > 0));
if (pairs.length === 0) throw new Error("That program, desktop and case do not go together.");
process.on("SIGINT", () => process.exit(130)).on("SIGTERM", () => process.exit(143));

// Busy loops load the whole machine, so the pairs that run together change loads together.
for (let first = 0; first < pairs.length; first += JOBS) {
    const group = pairs.slice(first, first + JOBS);
    for (const load of loads) {
        const loops = Array.from({ length: load.busyLoops }, () => new Worker("for (;;);", { eval: true }));
        await Promise.all(group.map((pair) => pair.run(load)));
        await Promise.all(loops.map((loop) => loop.terminate()));
    }
    await Promise.all(group.map((pair) => pair.stop()));
}
printTable(pairs);
