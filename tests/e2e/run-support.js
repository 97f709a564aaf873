// What the tests of `tilecast run` share.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { Decoder } from "../../www/decoder.js";
import {
    BINARY,
    PATIENCE_MS,
    Program,
    atEnd,
    isolated,
    scratchFolder,
    startPainter,
    until,
} from "../support/index.js";
import { packedIn, unwrapped } from "../support/messages.js";

export const SIZE = { width: 160, height: 120 };
export const SMALL = ["--size=160x120", "--cursor=0"];

/** A script that says where it runs, and then exits with the status that it is sent. */
export const ANNOUNCE = 'echo "$DISPLAY $XAUTHORITY $TILECAST_URL $TILECAST_URL_TOKEN"';
export const OBEDIENT = `${ANNOUNCE}; read status; exit $status`;

function readOrNothing(path) {
    try {
        return readFileSync(path, "utf8");
    } catch {
        return ""; // the process has ended
    }
}

/** A folder for runs, with a TMPDIR whose name tells their processes from all others. */
export class Site {
    folder = scratchFolder();
    temporary = scratchFolder();

    constructor(t) {
        atEnd(t, () => this.processes().forEach(({ pid }) => signalIfThere(pid, "SIGKILL")));
    }

    options({ env, ...options } = {}) {
        return isolated({ cwd: this.folder, env: { TMPDIR: this.temporary, ...env }, ...options });
    }

    path(name) {
        return join(this.folder, name);
    }

    mkdir(name) {
        mkdirSync(this.path(name));
    }

    files() {
        return readdirSync(this.folder).sort();
    }

    /** Each is `{pid, name, commandLine}`. */
    processes() {
        const read = (pid, name) => readOrNothing(`/proc/${pid}/${name}`);
        return readdirSync("/proc")
            .filter((pid) => +pid && read(pid, "environ").includes(basename(this.temporary)))
            .map((pid) => ({
                pid: Number(pid),
                name: read(pid, "comm").trim(),
                commandLine: read(pid, "cmdline"),
            }));
    }

    pidOf(name) {
        return this.processes().find((process) => process.name === name).pid;
    }

    assertNothingLeft(...runs) {
        assert.deepEqual(this.processes(), []);
        assert.deepEqual(readdirSync(this.temporary), []);
        for (const { display } of runs) {
            for (const path of [`/tmp/.X11-unix/X${display.slice(1)}`, lockOf(display)])
                assert.ok(!existsSync(path), `${path} is left`);
        }
    }

    /** Starts a run of a script, in a process group of its own, and waits for its announcement. */
    async start(flags, script = OBEDIENT, { before = [], ...options } = {}) {
        const [command, ...args] = [...before, BINARY, "run", ...SMALL, ...flags];
        const settings = this.options({ detached: true, ...options });
        const run = new Run(command, [...args, "--", "sh", "-c", script], settings);
        await until(() => run.stdout.includes("\n") || run.result, { intervalMs: 5 });
        assert.match(run.stdout, /^:\d+ /, run.stderr);
        const [display, authority, url, token] = run.stdout.split("\n")[0].split(" ");
        return Object.assign(run, { display, authority, url, token });
    }

    /** What a page or a recording holds, which may be cut: `{picture, marks, events}`. */
    recording(name) {
        const file = readFileSync(this.path(name));
        const bytes = unwrapped(name.endsWith(".html") ? packedIn(file) : file);
        const decoder = new Decoder();
        decoder.push(bytes);
        const events = [...decoder];
        const { width, height, rgba } = decoder.picture;
        const marks = events.filter(({ kind }) => kind === "mark").map(({ text }) => text);
        return { picture: { width, height, data: Buffer.from(rgba) }, marks, events, bytes };
    }
}

const lockOf = (display) => `/tmp/.X${display.slice(1)}-lock`;

export function signalIfThere(pid, signal) {
    try {
        process.kill(pid, signal);
    } catch (error) {
        if (error.code !== "ESRCH") throw error;
    }
}

/** A program whose `stdout` is kept as text. */
export class Run extends Program {
    stdout = "";

    constructor(...args) {
        super(...args);
        this.child.stdout.setEncoding("utf8").on("data", (text) => (this.stdout += text));
    }

    shows(pattern) {
        return until(() => assert.match(this.stdout, pattern), { intervalMs: 5 });
    }

    send(text) {
        this.child.stdin.write(text);
    }

    /** Tells an obedient script to exit, and gives the run's status. */
    async exit(status) {
        this.send(`${status}\n`);
        return (await this.finish()).status;
    }

    fetch(path, options = {}) {
        const headers = { Authorization: `Bearer ${this.token}` };
        return fetch(this.url + path, { headers, signal: AbortSignal.timeout(PATIENCE_MS), ...options });
    }

    async mark(text) {
        assert.ok((await this.fetch("/mark", { method: "POST", body: text })).ok);
    }

    /** Covers its screen with a picture. */
    async show(picture) {
        const painter = await startPainter(this.display, { XAUTHORITY: this.authority });
        await painter.put(picture);
        await painter.stop();
    }
}
