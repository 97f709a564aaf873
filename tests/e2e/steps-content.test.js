// What is a step, what it says, what stays out of it, and who gets it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { controlledDesktop, controlling, encodePng, key, solidPicture, type, until } from "../support/index.js";
import { eventsIn } from "../support/messages.js";
import { callTool, pick, stepsIn } from "./steps-support.js";

const SCREEN = { width: 160, height: 120 };
const AT_ONCE = "react=0&stable=0";
const SECRET = "hunter2";

async function recordingDesktop(t, ...args) {
    const desktop = await controlledDesktop(t, { screen: SCREEN, args: ["--history=60", ...args] });
    const { server } = desktop;
    const send = (path, { method, body }) => server.fetch(path, controlling(method, body));
    return {
        ...desktop,
        post: async (path, body) => (await send(path, { method: "POST", body })).json().catch(() => null),
        call: (name, args, query = "") => callTool(send, name, args, `${AT_ONCE}&${query}`),
        replay: () => server.bytes("/replay", controlling("GET")),
    };
}

const marksIn = (bytes) => eventsIn(bytes).filter(({ kind }) => kind === "mark");

test("batches, waits, comparisons and MCP calls are steps, as they were sent", async (t) => {
    const { painter, server, post, call, replay } = await recordingDesktop(t);
    await painter.createWindow({ x: 40, y: 20, width: 100, height: 80 }, { title: "Editor" });
    const black = encodePng(solidPicture(160, 120, 0));
    const click = [{ do: "click", x: 10, y: 7.5 }];
    await post("/input?title=Editor&scale=0.5", click);
    await server.snapshot("stable=1&ignore=0,0,5,5&ignore=9,9,5,5&token=unused");
    await post("/diff", black);
    await post("/diff?until=match&timeout=1", encodePng(solidPicture(160, 120, 0xff)));
    await post("/input", [...click, { do: "click", x: 500, y: 5 }]);
    await call("click", { x: 3, y: 4, wait_ms: 0 });
    await call("windows");

    await server.snapshot();
    await post("/input", []);
    await post("/input?mark=0", click);
    await post(`/input.png?mark=0&${AT_ONCE}`, click);
    await server.snapshot("stable=1&mark=0");
    await post("/diff?mark=0", black);
    await call("click", { x: 3, y: 4 }, "mark=0");

    const recording = await replay();
    const { steps } = await stepsIn(recording);
    assert.deepEqual(pick(steps, "route", "tool", "arguments", "actions", "wait"), [
        { route: "/input", arguments: { scale: "0.5" }, actions: click, wait: null },
        { route: "/snapshot.png", arguments: { stable: "1", ignore: ["0,0,5,5", "9,9,5,5"] }, actions: [], wait: "met" },
        { route: "/diff", actions: [], wait: null },
        { route: "/diff", arguments: { until: "match", timeout: "1" }, actions: [], wait: "timeout" },
        { route: "/input", actions: [...click, { do: "click", x: 500, y: 5 }], wait: null },
        { tool: "click", arguments: { wait_ms: 0 }, actions: [{ do: "click", x: 3, y: 4 }], wait: "unchanged" },
        { tool: "windows", actions: [], wait: null },
    ]);
    assert.deepEqual(pick([steps[0]], "view", "width", "height", "source"), [{ view: { title: "Editor" }, width: 50, height: 40, source: [40, 20, 100, 80] }]);
    assert.ok(steps.every(({ found }) => !found));
    assert.equal(steps[2].result.match, true);
    assert.match(steps[3].error, /19200 pixels differ/);
    assert.match(steps[4].error, /action 1: the point 500,5 is outside/);
    assert.ok(steps.every(({ before, after }) => before && after));
    assert.deepEqual(marksIn(recording).map(({ timeUs }) => timeUs), [steps[0], steps[5]].map(({ time }) => Math.round(1e6 * time)));
});

async function useSecrets({ post, call }) {
    await post("/input", [type(SECRET), key("h"), key("shift+u"), { do: "down", key: "n" }, { do: "up" }, key("ctrl+s"), key("Enter")]);
    await call("type", { text: SECRET });
    await call("type", { txt: SECRET });
    await call("key", { keys: SECRET });
    await call("actions", { actions: JSON.stringify([type(SECRET)]) });
    await call("clipboard", { text: SECRET });
    await call("clipboard");
}

test("what is typed or pasted stays out, even of errors", async (t) => {
    const desktop = await recordingDesktop(t);
    await useSecrets(desktop);
    const recording = await desktop.replay();
    assert.ok(!recording.includes(SECRET));
    const { steps } = await stepsIn(recording);
    assert.deepEqual(steps[0].actions, [{ do: "type" }, key("*"), key("*"), { do: "down", key: "*" }, { do: "up" }, key("ctrl+s"), key("Enter")]);
    assert.deepEqual(steps.slice(1).map(({ tool, error }) => [tool, /--record-text/.test(error)]), [
        ["type", false], ["type", true], ["key", true], ["actions", false], ["clipboard", false], ["clipboard", false],
    ]);
});

test("--record-text keeps it for the control token, and a viewer still gets only marks", async (t) => {
    const desktop = await recordingDesktop(t, "--record-text");
    const { painter, server, post } = desktop;
    const viewed = await server.fetch("/stream?recording=1");
    const controlled = await server.fetch("/stream?recording=1", controlling("GET"));
    await useSecrets(desktop);
    await painter.createWindow({ x: 0, y: 0, width: 50, height: 50 }, { title: SECRET, colour: 0xff });
    await post("/event", JSON.stringify({ event: "failure", message: SECRET }));
    const forViewers = [await server.bytes("/replay"), await server.bytes("/replay.html")];
    const forControl = [await desktop.replay()];
    const bodies = [viewed, controlled].map(async (response) => Buffer.from(await response.arrayBuffer()));
    await server.stop();
    forViewers.push(await bodies[0]);
    forControl.push(await bodies[1]);

    for (const recording of forViewers) {
        assert.ok(!recording.includes(SECRET));
        assert.deepEqual((await stepsIn(recording, /has no steps.*control token/)).steps, []);
    }
    assert.deepEqual(marksIn(forViewers[0]), marksIn(forControl[0]));
    for (const recording of forControl) {
        const { steps } = await stepsIn(recording);
        assert.deepEqual(steps[0].actions.slice(0, 2), [type(SECRET), key("h")]);
        assert.match(steps[3].error, /no key "hunter2"/);
        assert.deepEqual(pick(steps.slice(5), "arguments", "result"), [{ arguments: { text: SECRET } }, { result: { text: SECRET } }]);
    }
});

test("windows and a client's events are on the timeline, and a wait that the server cuts short", async (t) => {
    const { painter, server, post } = await recordingDesktop(t);
    await painter.createWindow({ x: 0, y: 0, width: 20, height: 20 }, { title: "Old", colour: 0xff });
    const stream = await server.fetch("/stream?recording=1", controlling("GET"));
    await server.bytes("/mark", { method: "POST", body: "begin" });
    const name = "é".repeat(600);
    const { time } = await post("/event", JSON.stringify({ event: "test", name, mark: `x${name}` }));
    const id = await painter.createWindow({ x: 30, y: 20, width: 50, height: 40 }, { title: "<b>", colour: 0xff00 });
    await painter.createWindow({ x: 90, y: 0, width: 20, height: 20 }, { title: "Menu", popUp: true, colour: 0xff0000 });
    await post(`/input.png?${AT_ONCE}`, [key("F1")]);
    await painter.close(id);
    await post("/event", JSON.stringify({ event: "result", name: "one" }));
    const waiting = server.fetch("/snapshot.png?stable=300000&timeout=300000");
    await until(async () => (await server.json("/stats")).clients.waiting === 1);
    await server.snapshot();

    assert.match(await server.refusal("/event", 401, { method: "POST", body: "{}" }), /control token/);
    for (const body of ["", "[]", '{"event": 1}', '{"event": "test", "mark": 1}'])
        assert.match(await server.refusal("/event", 400, controlling("POST", body)), /"event"|not valid JSON/);
    const body = stream.arrayBuffer();
    await server.stop();
    await waiting.catch(() => null);

    const recording = Buffer.from(await body);
    const { steps } = await stepsIn(recording);
    const events = steps[0].events.filter(({ title }) => title !== "Old");
    const window = { id, title: "<b>", x: 30, y: 20, width: 50, height: 40 };
    assert.deepEqual(pick(events, "event", "name", "mark", ...Object.keys(window)), [
        { event: "test", name }, { event: "open", ...window }, { event: "close", ...window }, { event: "result", name: "one" },
    ]);
    assert.equal(events[0].time, time);
    assert.deepEqual(pick([marksIn(recording)[1]], "text", "timeUs"), [{ text: `x${name.slice(0, 499)}`, timeUs: Math.round(1e6 * time) }]);
    assert.deepEqual(pick(steps.slice(1), "route", "error"), [{ route: "/snapshot.png", error: "the server is stopping" }]);
});

test("a step says where its target was, or why it was not found", async (t) => {
    const { painter, server, post, replay } = await recordingDesktop(t, "--allow-launch");
    await painter.createWindow({ x: 40, y: 20, width: 100, height: 80 }, { title: "Editor", colour: 0xff });
    await post("/input?scale=0.5", [key("F1"), { do: "move", on: { title: "Editor" } }]);
    await server.json("/windows?title=Editor&until=found");
    await post("/input", [type(SECRET), { do: "wait", for: { title: "Edtior" }, ms: 1 }]);
    await post("/input", [{ do: "wait", for: { text: SECRET }, ms: 1 }]);
    await post("/input", [{ do: "launch", command: ["true", SECRET] }]);
    await post("/input", [{ do: "launch", command: ["no-such-program", SECRET] }]);
    await post("/input", [{ do: "launch", command: [`true ${SECRET}`] }]);

    const recording = await replay();
    assert.ok(!recording.includes(SECRET));
    const { steps } = await stepsIn(recording);
    assert.deepEqual(steps[0].found, [{ action: 1, x: 20, y: 10, width: 50, height: 40, point: [45, 30] }]);
    assert.deepEqual(pick([steps[1]], "wait", "found"), [{ wait: "met", found: [{ title: "Editor", x: 40, y: 20, width: 100, height: 80 }] }]);
    assert.deepEqual(pick([steps[2]], "wait", "performed"), [{ wait: "timeout", performed: 1 }]);
    assert.match(steps[2].error, /Edtior.*Editor/);
    assert.deepEqual(steps[3].actions, [{ do: "wait", for: { text: null }, ms: 1 }]);
    assert.match(steps[3].error, /--record-text/);
    assert.deepEqual(steps[4].actions, [{ do: "launch", command: ["true"] }]);
    assert.match(steps[5].error, /cannot run no-such-program/);
});

test("a batch is a step up to where its client left, or the server stopped", async (t) => {
    const { server } = await recordingDesktop(t, "--allow-launch");
    const body = (await server.fetch("/stream?recording=1", controlling("GET"))).arrayBuffer();
    const launch = { do: "launch", command: ["true"] };
    const launched = (count) => until(async () => (await server.json("/programs", controlling("GET"))).programs.length === count);
    const leaving = new AbortController();
    const send = (path, { method, body }) => server.fetch(path, { ...controlling(method, body), signal: leaving.signal });
    const call = callTool(send, "actions", { actions: [launch, { do: "wait", for: { title: "Never" }, ms: 50000 }] });
    await launched(1);
    leaving.abort();
    await assert.rejects(call);
    const batch = server.fetch("/input", controlling("POST", [launch, { do: "wait", for: { title: "Never" }, ms: 50000 }]));
    await launched(2);
    await server.stop();
    await batch.catch(() => null);

    const { steps } = await stepsIn(Buffer.from(await body));
    assert.deepEqual(pick(steps, "tool", "performed", "error"), [
        { tool: "actions", performed: 1, error: "the client closed its connection" },
        { performed: 1, error: "the server is stopping" },
    ]);
});
