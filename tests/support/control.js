// A server that takes input, and programs on its display that show what arrived.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Program, scratchFolder } from "./processes.js";
import { until } from "./until.js";

export const CONTROL_TOKEN = "control-0123456789abcdef";
export const CONTROL_FLAGS = ["--control-token", CONTROL_TOKEN];

/** The options of a request with the control token. A body that is an array is sent as JSON. */
export function controlling(method, body, headers = {}) {
    return {
        method,
        body: Array.isArray(body) ? JSON.stringify(body) : body,
        headers: { Authorization: `Bearer ${CONTROL_TOKEN}`, ...headers },
    };
}

/** Runs a batch that must succeed. */
export function act(server, actions, query = "") {
    return server.json(`/input?${query}`, controlling("POST", actions));
}

/** The whole keymap, as text. */
export function keymapOf(xvfb) {
    return xvfb.client("xkbcomp", "-w0", xvfb.display, "-");
}

/** `length` characters, of which `distinct` differ and are in no layout. */
export function foreignText(length, distinct) {
    const characters = Array.from({ length }, (_, i) => 0x4e00 + ((i * 7919) % distinct));
    return String.fromCodePoint(...characters);
}

/** An xterm that fills a small screen, and gives "\n" for Enter. */
export async function startXterm(xvfb, args = []) {
    const file = join(scratchFolder(), "typed");
    const script = 'stty raw -echo icrnl; echo shown words; exec cat > "$0"';
    const options = ["-fn", "fixed", "-geometry", "60x20+0+0", ...args];
    const xterm = new Program("xterm", [...options, "-e", "sh", "-c", script, file], {
        env: { DISPLAY: xvfb.display, LC_ALL: "C.UTF-8", XMODIFIERS: undefined },
    });
    await until(() => existsSync(file));
    await xvfb.client("xdotool", "search", "--sync", "--onlyvisible", "--pid", xterm.pid);
    let taken = 0;
    /** Waits until exactly this has come since the last call. */
    async function receives(text) {
        await until(() => assert.equal(readFileSync(file, "utf8").slice(taken), text));
        taken += text.length;
    }
    return Object.assign(xterm, { receives });
}
