// Child processes, and whatever else must not outlive the test that started it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PATIENCE_MS } from "./until.js";

const running = new Set();
const folders = [];
const cleanups = new WeakMap();

process.on("exit", () => {
    for (const child of running) child.kill("SIGKILL");
    for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** A new folder, which is removed when the test file ends. */
export function scratchFolder() {
    folders.push(mkdtempSync(join(tmpdir(), "tilecast-")));
    return folders.at(-1);
}

/** A running program. `env` adds to the environment, and an undefined value removes a variable. */
export class Program {
    stderr = "";
    /** `{status, signal}` once it has ended. */
    result = null;

    constructor(command, args, { env, ...options } = {}) {
        this.child = spawn(command, args.map(String), {
            env: { ...process.env, ...env },
            ...options,
        });
        this.pid = this.child.pid;
        running.add(this.child);
        this.child.on("error", (error) => (this.stderr += error.message));
        this.child.stdin?.on("error", () => {}); // A program may end without reading all its input.
        this.child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
        this.ended = new Promise((resolve) => {
            this.child.on("close", (status, signal) => {
                running.delete(this.child);
                resolve((this.result = { status, signal }));
            });
        });
    }

    /** Sends a signal, if it is still running. */
    signal(name) {
        this.child.kill(name);
    }

    /** Waits for its end, and kills it if that takes too long. */
    async finish(timeoutMs = PATIENCE_MS) {
        const timer = setTimeout(() => this.signal("SIGKILL"), timeoutMs);
        await this.ended;
        clearTimeout(timer);
        return this.result;
    }

    async stop(signal = "SIGTERM") {
        this.child.stdout?.resume();
        this.signal("SIGCONT");
        this.signal(signal);
        return this.finish();
    }
}

/** Runs a command to its end: `{status, signal, stdout, stderr}`. `stdout` is a Buffer. */
export async function run(command, args = [], { input, timeoutMs, ...options } = {}) {
    const program = new Program(command, args, options);
    const chunks = [];
    program.child.stdout?.on("data", (chunk) => chunks.push(chunk));
    program.child.stdin?.end(input);
    const result = await program.finish(timeoutMs);
    return { ...result, stdout: Buffer.concat(chunks), stderr: program.stderr };
}

/** Runs a command that must succeed, and gives its stdout as a Buffer. */
export async function output(command, args = [], options = {}) {
    const { status, stdout, stderr } = await run(command, args, options);
    assert.equal(status, 0, `${command} ${args.join(" ")} failed:\n${stderr}`);
    return stdout;
}

/**
 * Calls `stop` when the test ends, the latest first. With plain `t.after`, one that fails would
 * skip the rest, and what they left running would hang the whole file.
 */
export function atEnd(t, stop) {
    if (!cleanups.has(t)) {
        cleanups.set(t, []);
        t.after(async () => {
            const failures = [];
            for (const each of cleanups.get(t).reverse()) {
                await Promise.resolve()
                    .then(each)
                    .catch((error) => failures.push(error));
            }
            if (failures.length > 0) throw failures[0];
        });
    }
    cleanups.get(t).push(stop);
}

/** Awaits something that was started, gives it, and calls its `stop` when the test ends. */
export async function stopAtEnd(t, starting) {
    const started = await starting;
    atEnd(t, () => started.stop());
    return started;
}
