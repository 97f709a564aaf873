// GET /elements beside a walk with pyatspi. The program, the buses and both readers share one core.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { startAccessibleDesktop } from "../../tests/support/elements.js";
import { Program, controlling, output, scratchFolder, type } from "../../tests/support/index.js";
import { HEIGHT, WIDTH } from "./desktop.js";
import { median, printRow } from "./table.js";

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5);
/** Long enough for a browser to have told of every change. */
const REST_MS = 1500;

function calc(folder) {
    const row = (_, r) => Array.from({ length: 8 }, (_, c) => (c ? (r * 37 + c * 11) % 1000 : `Order ${r + 1}`)).join();
    writeFileSync(join(folder, "orders.csv"), Array.from({ length: 300 }, row).join("\n"));
    return ["localc", "--norestore", "--nologo", "--infilter=CSV:44", join(folder, "orders.csv")];
}

function chromium(folder) {
    const row = (_, r) => `<tr><td><input type=checkbox aria-label="Pick ${r + 1}"><td><a href="#${r}">Order ${r + 1}</a><td>${(r * 37) % 1000}<td>Sent<td><button>Open</button>`;
    writeFileSync(join(folder, "orders.html"), `<!doctype html><title>Orders</title><h1>Orders</h1>
        <label>Search <input autofocus></label><table border>${Array.from({ length: 300 }, row).join("")}</table>`);
    const flags = `--no-sandbox --test-type --no-first-run --disable-gpu --password-store=basic --start-maximized
        --disable-background-networking --disable-component-update`.split(/\s+/);
    return ["chromium", ...flags, "--host-resolver-rules=MAP * ~NOTFOUND", `--user-data-dir=${folder}/profile`, join(folder, "orders.html")];
}

function startPeer(env) {
    const peer = new Program("/usr/bin/python3", ["-B", fileURLToPath(new URL("pyatspi_walk.py", import.meta.url))], { env });
    const lines = createInterface(peer.child.stdout)[Symbol.asyncIterator]();
    async function walk() {
        peer.child.stdin.write("\n");
        return JSON.parse((await lines.next()).value ?? assert.fail(peer.stderr));
    }
    return Object.assign(peer, { walk });
}

async function timeRead(server) {
    const began = performance.now();
    const body = await server.bytes("/elements", controlling("GET"));
    return { ms: performance.now() - began, ...JSON.parse(body) };
}

/** All the cells, links and fields that the peer has read are in ours, with the same text. */
function assertAgree(ours, peer) {
    const wordsOf = ({ elements }) =>
        elements
            .filter(({ role }) => ["table cell", "link", "entry"].includes(role))
            .map(({ role, name, text }) => `${role}: ${name.trim()}: ${text.replaceAll("\ufffc", "")}`);
    const known = new Set(wordsOf(ours));
    assert.deepEqual(ours.notes, []);
    assert.ok(wordsOf(peer).length > 100);
    assert.deepEqual(wordsOf(peer).filter((words) => !known.has(words)), []);
}

async function measure(title, command, commit) {
    const desktop = await startAccessibleDesktop(`${WIDTH}x${HEIGHT}`);
    const program = desktop.launch(command(scratchFolder()), { SAL_USE_VCLPLUGIN: "gtk3" });
    let server = await desktop.serve();
    await server.find("Order 20");
    await sleep(5 * REST_MS);
    const [first, atOnce, again] = [[], [], []];
    for (let round = 0; round < ROUNDS; round++) {
        await server.stop();
        server = await desktop.serve();
        const peer = startPeer(desktop.env);
        await sleep(REST_MS);
        first.push([await timeRead(server), await peer.walk()]);
        await server.perform(...commit);
        await sleep(REST_MS);
        await server.read();
        await server.perform(type("x"));
        atOnce.push([await timeRead(server), await peer.walk()]);
        // The peer never meets a program that is still drawing the key, so this is the like comparison.
        await server.perform(type("x"));
        await sleep(REST_MS);
        again.push([await timeRead(server), await peer.walk()]);
        for (const pairs of [first, atOnce, again]) assertAgree(...pairs.at(-1));
        await peer.stop();
    }
    for (const each of [server, program, desktop]) await each.stop();
    const times = (pairs) => ({ ours: median(pairs.map(([ours]) => ours.ms)), peer: median(pairs.map(([, peer]) => peer.ms)), unit: "ms" });
    printRow(`the ${first[0][0].elements.length} visible elements of ${title}, against pyatspi`, { ...times(first), must: 3, aim: 8 });
    printRow("the same again, after one key", { ...times(again), must: 30, aim: 100 });
    printRow("the same while the program still handles that key", times(atOnce));
}

export async function elements() {
    const cores = readFileSync("/proc/self/status", "utf8").match(/Cpus_allowed_list:\s*(.*)/)[1];
    await output("taskset", ["-cp", cores.match(/\d+$/)[0], process.pid]);
    await measure("Calc", calc, [type("\n")]);
    await measure("Chromium", chromium, [type("y")]);
    await output("taskset", ["-cp", cores, process.pid]);
}
