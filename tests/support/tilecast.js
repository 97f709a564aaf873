// The program under test: $TILECAST_BINARY, or the one that `make` builds.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { decodePng, encodePng } from "./pictures.js";
import { Program, output, run, scratchFolder } from "./processes.js";
import { PATIENCE_MS, until } from "./until.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BINARY = resolve(ROOT, process.env.TILECAST_BINARY ?? "build/tilecast");
export const PROMTOOL = resolve(ROOT, process.env.PROMTOOL ?? "build/promtool/usr/bin/promtool");

/** Keeps the user's own display and settings out of the tests. */
export function isolated({ env, ...options }) {
    const ours = Object.keys(process.env).filter((name) => name.startsWith("TILECAST_"));
    const unset = ["DISPLAY", "WAYLAND_DISPLAY", ...ours].map((name) => [name, undefined]);
    const noSession = { DBUS_SESSION_BUS_ADDRESS: "unix:path=/dev/null", XDG_CURRENT_DESKTOP: undefined };
    return { ...options, env: { ...Object.fromEntries(unset), ...noSession, ...env } };
}

function assertNoSanitizerReport(stderr) {
    assert.ok(!/Sanitizer|runtime error:/.test(stderr), `a sanitizer reported:\n${stderr}`);
}

/** Runs it to its end, like `run`. A crash or a sanitizer's report fails the test. */
export async function runTilecast(args, options = {}) {
    const result = await run(BINARY, args, isolated(options));
    assertNoSanitizerReport(result.stderr);
    assert.equal(result.signal, null, `tilecast died of ${result.signal}:\n${result.stderr}`);
    return result;
}

/** A running server. `url` has no final slash, and paths start with one. */
class Tilecast extends Program {
    fetch(path, options = {}) {
        return fetch(this.url + path, { signal: AbortSignal.timeout(PATIENCE_MS), ...options });
    }

    /** The body of a reply that must be 200, as a Buffer. */
    async bytes(path, options) {
        const response = await this.fetch(path, options);
        const body = Buffer.from(await response.arrayBuffer());
        if (response.status !== 200) assert.fail(`${path} gave ${response.status}: ${body}`);
        return body;
    }

    async json(path, options) {
        return JSON.parse(await this.bytes(path, options));
    }

    /** The picture of `/snapshot.png?query`. */
    async snapshot(query = "", options = {}) {
        return decodePng(await this.bytes(`/snapshot.png?${query}`, options));
    }

    /** The message of a reply that must be an error with that status. */
    async refusal(path, status, options) {
        const response = await this.fetch(path, options);
        assert.equal(response.status, status, `the status of ${path}`);
        return (await response.json()).error;
    }

    /** Ends it with SIGTERM. Any exit but a clean one fails the test. */
    async stop() {
        const result = await super.stop();
        assertNoSanitizerReport(this.stderr);
        assert.equal(result.status, 0, `tilecast ended ${JSON.stringify(result)}:\n${this.stderr}`);
        return result;
    }
}

/** A loopback address for this process alone. No other test can take a port on it that is free for a while. */
export const OWN_HOST = `127.${1 + (process.pid >> 16)}.${(process.pid >> 8) & 255}.${process.pid & 255}`;

/** Starts a server on a free port, unless `args` hold a --listen, and waits until it listens. */
export async function startTilecast(args = [], options = {}) {
    const chosen = args.some((arg) => String(arg).startsWith("--listen"));
    const listen = chosen ? [] : ["--listen", "127.0.0.1:0"];
    const server = new Tilecast(BINARY, [...args, ...listen], isolated(options));
    const announced = () => server.stderr.match(/(?:https?:\/\/|unix:)\S+(?=\s)/);
    await until(() => announced() ?? server.result);
    assert.ok(announced(), `tilecast did not start:\n${server.stderr}`);
    return Object.assign(server, { url: announced()[0].replace(/\/$/, "") });
}

/** The flags for a server that shows one picture for ever. */
export function imageSource(picture) {
    const file = join(scratchFolder(), "picture.png");
    writeFileSync(file, encodePng(picture));
    return ["--source", `image:${file}`];
}

/** What a process holds: open descriptors, mapped shared segments and resident bytes. */
export function resourcesOf({ pid }) {
    const read = (name) => readFileSync(`/proc/${pid}/${name}`, "utf8");
    return {
        descriptors: readdirSync(`/proc/${pid}/fd`).length,
        segments: read("maps").match(/memfd:tilecast|\/SYSV/g)?.length ?? 0,
        residentBytes: 1024 * read("status").match(/VmRSS:\s*(\d+)/)[1],
    };
}

/** The path of a browser that scripts/browser knows: that in $CHROMIUM, $FIREFOX or the like, or one that will do. */
export async function findBrowser(name) {
    const find = () => output(join(ROOT, "scripts/browser"), [name], { timeoutMs: 600_000 });
    return process.env[name.toUpperCase()] ?? String(await find()).trim();
}
