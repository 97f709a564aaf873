// idle: a wait lasts until the display's programs have stopped working.
import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
    CONTROL_FLAGS, Program, assertSamePicture, controlledDesktop, controlling, describeDifference, scratchFolder,
    startRelay, startSway, startTilecast, startXvfb, stopAtEnd, until,
} from "../support/index.js";
import { LONG, outcomeOf, pictureOf, stillServerFor } from "./server-support.js";

const ENTER = controlling("POST", [{ do: "move", x: 50, y: 50 }, { do: "key", keys: "Return" }]);
const MOVE = controlling("POST", [{ do: "move", x: 60, y: 60 }]);
const verdictOf = (reply) => `${outcomeOf(reply)}, ${reply.headers.get("x-programs")}`;
const spin = (seconds) => `timeout --foreground ${seconds} sh -c 'while :; do :; done'`;

/** A terminal that hides its cursor, and then runs the script in a folder of its own. */
async function terminalFor(t, server, command, env, script) {
    const cwd = scratchFolder();
    const all = `stty -echo; printf '\\033[?25l'; : > ready; ${script}; exec cat`;
    await stopAtEnd(t, new Program(command[0], [...command.slice(1), "sh", "-c", all], { env, cwd }));
    await until(() => existsSync(join(cwd, "ready")));
    await until(async () => (await server.json("/screen")).windows.length > 0);
    await until(async () => verdictOf(await server.fetch("/snapshot.png?idle=1&stable=300")) === "met, idle");
    return cwd;
}

const XTERM = ["xterm", "-fn", "fixed", "-geometry", "60x20+0+0", "-e"];

async function onX11(t, script) {
    const { xvfb, server } = await controlledDesktop(t);
    return { server, folder: await terminalFor(t, server, XTERM, { DISPLAY: xvfb.display }, script) };
}

async function onSway(t, script, command) {
    const sway = await stopAtEnd(t, startSway({ xwayland: command === XTERM }));
    const env = { ...sway.env, DISPLAY: undefined };
    const server = await stopAtEnd(t, startTilecast(["--engine=cpu", ...CONTROL_FLAGS], { env }));
    return { server, folder: await terminalFor(t, server, command, sway.env, script) };
}

const DISPLAYS = {
    X11: onX11,
    Wayland: (t, script) => onSway(t, script, ["foot"]),
    Xwayland: (t, script) => onSway(t, script, XTERM),
};

for (const [name, start] of Object.entries(DISPLAYS)) {
    test(`on ${name}, the picture comes once a program has worked out its answer`, async (t) => {
        const { server, folder } = await start(t, `read line; echo busy; ${spin(1)}; : > answered; echo answer`);
        const reply = await server.fetch(`/input.png?${LONG}`, ENTER);
        assert.ok(existsSync(join(folder, "answered")));
        assert.equal(verdictOf(reply), "met, idle");
        assertSamePicture(await pictureOf(reply), await server.snapshot("stable=300"));
    });
}

test("a wait that gives up on a program says so, and the next action is not held", async (t) => {
    const work = "timeout --foreground 60 sh -c ': > working; while [ -e working ]; do :; done'";
    const { server, folder } = await onX11(t, `read line; ${work}; read line; ${work}`);
    assert.equal(verdictOf(await server.fetch("/input.png?timeout=1000", ENTER)), "timeout, busy");
    assert.equal(verdictOf(await server.fetch(`/input.png?${LONG}`, MOVE)), "unchanged, unknown");
    assert.equal(verdictOf(await server.fetch("/input.png?idle=0", MOVE)), "unchanged, null");

    await until(() => rmSync(join(folder, "working")));
    await until(async () => verdictOf(await server.fetch("/snapshot.png?idle=1")) === "met, idle");
    const refusal = await server.refusal("/input.png?timeout=500&on_timeout=fail", 504, ENTER);
    assert.match(refusal, /programs did not stop working/);
});

test("a build in a terminal holds neither actions nor a baseline", async (t) => {
    const { server, folder } = await onX11(t, "read line; timeout --foreground 60 sh -c 'while :; do sh -c \": > built\"; done'");
    await server.json("/input", ENTER);
    await until(() => existsSync(join(folder, "built")));
    assert.equal(verdictOf(await server.fetch("/snapshot.png?idle=1&timeout=3000")), "met, unknown");
    assert.equal(verdictOf(await server.fetch(`/input.png?${LONG}`, MOVE)), "unchanged, unknown");
});

test("a program that is starting counts before it has connected", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    const before = await server.snapshot();
    const script = `${spin(1)}; exec xterm -bg red -e cat`;
    await stopAtEnd(t, new Program("sh", ["-c", script], { env: { DISPLAY: xvfb.display } }));
    const reply = await server.fetch(`/snapshot.png?idle=1&stable=100&${LONG}`);
    assert.equal(verdictOf(reply), "met, idle");
    assert.ok(describeDifference(await pictureOf(reply), before));
});

test("the work of another display's program does not count", async (t) => {
    const { server } = await controlledDesktop(t);
    const other = await stopAtEnd(t, new Program("sh", ["-c", `exec ${spin(60)}`], { env: { DISPLAY: ":99999" } }));
    assert.equal(verdictOf(await server.fetch(`/snapshot.png?idle=1&${LONG}`)), "met, idle");
    assert.equal(other.result, null);
});

test("where processes cannot be seen, pixels decide and the reply says so", async (t) => {
    const xvfb = await stopAtEnd(t, startXvfb());
    const { display } = await stopAtEnd(t, startRelay(xvfb, { tcp: true }));
    const flags = ["--engine=cpu", "--display", display, ...CONTROL_FLAGS];
    const remote = await stopAtEnd(t, startTilecast(flags));
    assert.equal(verdictOf(await remote.fetch("/input.png", MOVE)), "unchanged, unknown");
    const file = await stillServerFor(t);
    assert.equal(verdictOf(await file.fetch("/snapshot.png?idle=1")), "met, unknown");
    assert.match(await file.refusal("/snapshot.png?idle=2", 400), /idle/);
});
