// What `make run` shows.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { BINARY, Program, ROOT, atEnd, output, until } from "../support/index.js";

test("the demonstration shows three things that move, and Ctrl-C ends all of it", async (t) => {
    const demo = new Program(`${ROOT}/scripts/demo-display`, [BINARY, "--listen", 0], { env: { WAYLAND_DISPLAY: "wayland-9" } });
    atEnd(t, () => demo.stop());
    const [url] = await until(() => demo.stderr.match(/http:\/\/[\d.:]+(?=[/\s])/));
    const windows = await until(async () => {
        const screen = await (await fetch(`${url}/screen`)).json();
        return screen.windows.length === 3 && screen.windows;
    });
    for (const { x, y, width, height } of windows) {
        const snapshot = `${url}/snapshot.png?crop=${x},${y},${width},${height}`;
        const seen = new Set();
        await until(async () => seen.add((await fetch(snapshot)).headers.get("ETag")).size > 2);
    }

    const listed = readFileSync(`/proc/${demo.pid}/task/${demo.pid}/children`, "utf8");
    const children = listed.trim().split(" ");
    assert.equal(children.length, 5);
    assert.equal((await demo.stop("SIGINT")).status, 0, demo.stderr);
    assert.deepEqual(children.filter((pid) => existsSync(`/proc/${pid}`)), []);
});

test("it is chosen only with no desktop, or when asked for", async () => {
    for (const [desktop, args, expected] of [
        [{}, [], true],
        [{ DISPLAY: ":9" }, [], false],
        [{ WAYLAND_DISPLAY: "wayland-9" }, [], false],
        [{ DISPLAY: ":9", WAYLAND_DISPLAY: "wayland-9" }, ["DISPLAY="], true],
    ]) {
        const env = { DISPLAY: undefined, WAYLAND_DISPLAY: undefined, MAKEFLAGS: undefined, ...desktop };
        const plan = await output("make", ["-C", ROOT, "--dry-run", "run", "MAKE=true", ...args], { env });
        assert.equal(plan.includes("scripts/demo-display"), expected, JSON.stringify([desktop, args]));
    }
});
