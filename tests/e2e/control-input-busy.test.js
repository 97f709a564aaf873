// A drag, a click that follows other input, and text that follows a shortcut wait for the work that they need, and for no other.
import assert from "node:assert/strict";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Program, act, atEnd, controlledDesktop, controlling, key, output, scratchFolder, startEventLog, stopAtEnd, type, until } from "../support/index.js";

const DRAG = [{ do: "drag", path: [[20, 30], [200, 150]] }];
/** Longer than a drag may wait. */
const REPLY_MS = 90_000;

async function startStandIn(t, name, ...args) {
    const path = fileURLToPath(new URL(name, import.meta.url));
    const { xvfb, server } = await controlledDesktop(t);
    const program = await stopAtEnd(t, new Program("/usr/bin/python3", [path, ...args], { env: { DISPLAY: xvfb.display } }));
    let said = "";
    program.child.stdout.on("data", (text) => (said += text));
    const says = (pattern) => until(() => pattern.exec(said) ?? assert.fail(`it said "${said}" ${program.stderr}`));
    const [, worker] = await says(/ready (\d+)\n/);
    return { xvfb, server, says, worker };
}

const programFor = (t, ...args) => startStandIn(t, "busy_program.py", ...args);

/** `resume` lets it go on. */
async function starvedProgramFor(t) {
    const fifo = join(scratchFolder(), "fifo");
    await output("mkfifo", [fifo]);
    const program = await programFor(t, "starved", fifo);
    const stateIs = (state) => readFileSync(`/proc/${program.worker}/stat`, "utf8").includes(`) ${state} `);
    const resume = () => until(() => (closeSync(openSync(fifo, "r+")), stateIs("Z")));
    atEnd(t, resume);
    await until(() => stateIs("D"));
    return { ...program, resume };
}

describe("a starved program", { concurrency: true }, () => {
    test("is waited for by a drag, though it was busy before", async (t) => {
        const { server, says, resume } = await starvedProgramFor(t);
        const done = act(server, DRAG);
        await says(/press/);
        // The pause is the fault under test: it is longer than a drag.
        await sleep(2000);
        await resume();
        await done;
        await says(/release at 200,150, done/);
    });

    test("that stays so gets the whole drag, and the reply is an error", async (t) => {
        const { server, says } = await starvedProgramFor(t);
        const request = { ...controlling("POST", DRAG), signal: AbortSignal.timeout(REPLY_MS) };
        assert.match(await server.refusal("/input", 504, request), /may have missed it/);
        await says(/release at 200,150, busy/);
    });

    test("does not hold up a drag in another", async (t) => {
        const { xvfb, server } = await starvedProgramFor(t);
        const log = await stopAtEnd(t, startEventLog(xvfb));
        await act(server, DRAG);
        await log.receives("press 1 at 20,30", "release 1 at 200,150");
    });

    test("gets no later click, which may be for its menu, until it has caught up", async (t) => {
        const { server, says, resume } = await starvedProgramFor(t);
        const clicks = [{ do: "click", x: 10, y: 10 }, { do: "click", x: 50, y: 50 }];
        const reply = await server.fetch("/input", controlling("POST", clicks));
        assert.deepEqual([reply.status, (await reply.json()).actions], [504, 1]);
        const done = act(server, clicks);
        await says(/(release at 10,10, busy.*){2}/s);
        await resume();
        await done;
        await says(/press at 50,50, done/);
    });

    test("gets text that follows a shortcut once it has caught up, or else late", async (t) => {
        const { server, says, resume } = await starvedProgramFor(t);
        await act(server, [{ do: "move", x: 10, y: 10 }, key("ctrl+l"), type("a")]);
        await says(/key a, busy/);
        const done = act(server, [key("ctrl+m"), type("b")]);
        await says(/key m, busy/);
        await sleep(500); // for text that did not wait
        await resume();
        await done;
        await says(/key b, done/);
    });
});

for (const habit of ["slow", "starting"]) {
    test(`a drag waits for a program that is ${habit}`, async (t) => {
        const { server, says, worker } = await programFor(t, habit);
        if (habit === "slow") await until(() => readFileSync(`/proc/${worker}/stat`, "utf8").includes(") S "));
        await act(server, DRAG);
        await says(/release at 200,150, done/);
    });
}

test("a drag does not wait for a program that never rests", async (t) => {
    const { server, says } = await programFor(t, "animating");
    await act(server, DRAG);
    await says(/release at 200,150, busy/);
});

test("a ping that stays unanswered is sent again", async (t) => {
    const { says, server } = await startStandIn(t, "late_pong_program.py");
    await act(server, [{ do: "click", x: 10, y: 10 }, { do: "click", x: 50, y: 50 }]);
    await says(/press at 10,10\npress at 50,50/);
});
