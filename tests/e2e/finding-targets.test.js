// Windows and images as targets: the routes that list them, and the actions that wait for them.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import {
    CONTROL_FLAGS, act, atEnd, clickAt, controlling, crop, desktopWithLog, encodePng, heldOn, seededPicture, startDesktop, until,
} from "../support/index.js";
import { SDKS, mcpOverHttp } from "../support/mcp.js";
import { LONG, postPng, steppedDesktopFor, untilClients } from "./server-support.js";

const PLACE = { x: 40, y: 30, width: 60, height: 40 };
const ICON = seededPicture(24, 16, 5);
const icon = { image: encodePng(ICON).toString("base64") };
const PATIENT = { ms: 60000 };

let xvfb, painter, server, stop;
before(async () => ({ xvfb, painter, server, stop } = await startDesktop({ args: ["--engine=cpu", ...CONTROL_FLAGS] })));
after(() => stop());

/** Shows a window until the test ends. */
async function show(t, title, place = PLACE, options = {}) {
    const id = await painter.createWindow(place, { title, ...options });
    atEnd(t, () => painter.unmap(id));
    return id;
}

async function showIcon(t, x, y) {
    const id = await show(t, "Icon", { x, y, width: ICON.width, height: ICON.height });
    await painter.put(ICON, 0, 0, id);
    return id;
}

const pointerOf = async (of = server) => (await of.json("/screen")).pointer;
const titlesOf = async (query) => (await server.json(`/windows?${query}`)).windows.map(({ title }) => title);

async function failureOf(actions, status, query = "") {
    const response = await server.fetch(`/input?${query}`, controlling("POST", actions));
    const body = await response.json();
    assert.equal(response.status, status, body.error);
    return body;
}

test("/windows filters by title, counts in the view's pixels, and keeps processes for control", async (t) => {
    await show(t, "Notes – Éditeur");
    await show(t, "Other", { x: 200, y: 100, width: 50, height: 50 });
    assert.deepEqual(await titlesOf(""), ["Notes – Éditeur", "Other"]);
    assert.deepEqual(await titlesOf("title=notes - éditeur&monitor=0"), ["Notes – Éditeur"]);
    assert.deepEqual(await titlesOf("title=Nothing"), []);
    assert.deepEqual(await titlesOf("index=-1"), ["Other"]);
    const { windows } = await server.json("/windows?crop=20,10,100,80&scale=0.5");
    assert.deepEqual(windows.map(({ x, y, width, height }) => [x, y, width, height]), [[10, 10, 30, 20]]);
    assert.ok(!("pid" in windows[0]));
    assert.ok("pid" in (await server.json("/windows", controlling("GET"))).windows[0]);
    await server.refusal("/elements", 401);
});

test("a route waits for a window to come or go, and at its timeout says what was nearest", async (t) => {
    const id = await show(t, "Draft");
    assert.match(await server.refusal("/windows?title=Drfat&until=found&timeout=0", 504), /no window with title "Drfat".*Nearest: window "Draft"/);
    assert.match(await server.refusal("/windows?title=Draft&until=gone&timeout=0", 504), /still there.*"Draft"/);
    const replies = ["title=Final&until=found", "title=Draft&until=gone"].map((query) => titlesOf(`${query}&${LONG}`));
    await untilClients(server, { waiting: 2 });
    await painter.setTitle(id, "Final");
    assert.deepEqual(await Promise.all(replies), [["Final"], []]);
});

test("/find waits for an image to come, and to go with its window", async (t) => {
    const find = (query) => server.json(`/find?${query}`, postPng(ICON));
    assert.deepEqual((await find("")).matches, []);
    const found = find(`until=found&${LONG}`);
    await untilClients(server, { waiting: 1 });
    const id = await showIcon(t, 101, 53);
    assert.deepEqual(await found, { matches: [{ x: 101, y: 53, width: 24, height: 16, score: 1 }] });
    const gone = ["title=Icon", `window=${id}`, ""].map((view) => find(`${view}&until=gone&${LONG}`));
    await untilClients(server, { waiting: 3 });
    await painter.unmap(id);
    assert.deepEqual(await Promise.all(gone), Array(3).fill({ matches: [] }));
    await server.refusal("/find", 400, { method: "POST", body: "no picture" });
});

test("a target is looked for when its turn comes, and what is held stays held meanwhile", async (t) => {
    const { xvfb, painter, server, log } = await desktopWithLog(t);
    await xvfb.client("xset", "r", "off");
    const batch = [{ do: "down", key: "a" }, { do: "move", on: icon, ...PATIENT }, { do: "click", x: 5, y: 5 }, { do: "up" }];
    const done = act(server, batch, "lease=100");
    await log.receives("down a");
    await painter.put(ICON, 0, 0, await painter.createWindow(PLACE));
    assert.equal((await done).actions, 4);
    await log.receives(...clickAt("5,5"), "up a");
});

test("a click waits until its target is at rest", async (t) => {
    const { painter, server, tick, stepUntil } = await steppedDesktopFor(t, CONTROL_FLAGS);
    const id = await painter.createWindow(PLACE, { title: "Sliding" });
    const start = await pointerOf(server);
    const done = act(server, [{ do: "click", on: { title: "Sliding" } }]);
    for (let x = 50; x <= 150; x += 10) {
        await painter.move(id, x, 30);
        await tick(45);
        if (x > 80) await tick(150); // once it has been seen to move, such a pause is no rest
    }
    assert.deepEqual(await pointerOf(server), start);
    await stepUntil(done);
    assert.deepEqual(await pointerOf(server), { x: 180, y: 50 });
});

test("a click goes to a part of its target that is not covered, or waits for one", async (t) => {
    await show(t, "Below");
    const cover = await show(t, "Cover", { x: 30, y: 20, width: 80, height: 60 });
    const click = { do: "click", on: { title: "Below" } };
    assert.match((await failureOf([{ ...click, ms: 0 }], 504)).error, /window "Below" .* is covered by window "Cover"/);
    const done = act(server, [{ ...click, ...PATIENT }]);
    await painter.move(cover, 55, 20);
    await done;
    assert.deepEqual(await pointerOf(), { x: 46, y: 50 });
});

test("an image is found in the view's pixels, and clicked in the screen's", async (t) => {
    await show(t, "Large", { x: 100, y: 60, width: 96, height: 64 }).then((id) => painter.put(seededPicture(96, 64, 6), 0, 0, id));
    const part = crop(await server.snapshot("scale=0.5"), { x: 50, y: 30, width: 48, height: 32 });
    await act(server, [{ do: "move", on: { image: encodePng(part).toString("base64") } }], "scale=0.5");
    assert.deepEqual(await pointerOf(), { x: 148, y: 92 });
});

test("an ambiguous target is refused with its matches, unless one is better or an index chooses", async (t) => {
    await showIcon(t, 10, 10);
    await showIcon(t, 110, 10);
    await show(t, "Icons", { x: 10, y: 100, width: 20, height: 20 });
    const { error, state } = await failureOf([{ do: "click", on: icon }], 409);
    assert.equal(state, "ambiguous");
    assert.match(error, /2 matches: the image at 10,10,24,16 .*, the image at 110,10,24,16/);
    await act(server, [{ do: "move", on: { ...icon, index: 1 } }]);
    assert.deepEqual(await pointerOf(), { x: 122, y: 18 });
    assert.match((await failureOf([{ do: "window", title: "Icon", state: "close", ms: 0 }], 409)).error, /2 matches/);
    assert.match((await failureOf([{ do: "move", on: { ...icon, index: 2 }, ms: 0 }], 504)).error, /the index is 2, and 2 matched/);
});

test("a missing target fails with the count of actions performed, and leaves nothing held", async () => {
    const batch = [{ do: "move", x: 3, y: 4 }, { do: "down", key: "shift" }, { do: "click", on: { title: "Never" }, ms: 1 }, { do: "move", x: 9, y: 9 }];
    const { error, actions } = await failureOf(batch, 504, "lease=60000");
    assert.match(error, /^action 2: found no window with title "Never"/);
    assert.equal(actions, 2);
    assert.deepEqual(await pointerOf(), { x: 3, y: 4 });
    assert.deepEqual(await heldOn(xvfb), { keys: [], state: 0 });
});

test("a bad target, or a bad point behind one, is refused before anything is done", async () => {
    const start = await pointerOf();
    const wait = { do: "wait", for: { title: "Never" }, ...PATIENT };
    for (const [action, reason] of [
        [{ do: "click", on: "OK" }, /on must be an object, such as/],
        [{ do: "click", on: {} }, /a target needs name, role/],
        [{ do: "click", on: { label: "OK" } }, /no member "label": it takes name, role/],
        [{ do: "click", on: { name: 7 } }, /name must be a string/],
        [{ do: "click", on: { name: " " } }, /name is " "/],
        [{ do: "click", on: { name: "OK" }, x: 1, y: 1 }, /not both/],
        [{ do: "click", on: { image: "AAAA" } }, /must be a PNG/],
        [{ do: "click", on: { ...icon, min_score: 2 } }, /at most 1/],
        [{ do: "click", on: { ...icon, name: "OK" } }, /image cannot go with/],
        [{ do: "drag", on: icon }, /drag needs/],
        [{ do: "wait" }, /wait needs/],
        [{ do: "wait", for: icon, gone: icon }, /not both/],
        [{ do: "move", x: 5000, y: 0 }, /outside the view/],
    ]) {
        const { error, actions } = await failureOf([{ do: "move", x: 77, y: 77 }, wait, action], 400);
        assert.match(error, /^action 2: /);
        assert.match(error, reason);
        assert.equal(actions, 0);
    }
    await failureOf([{ do: "move", x: 77, y: 77 }, { do: "launch", command: ["true"] }], 403);
    assert.deepEqual(await pointerOf(), start);
});

test("a batch whose client has left stops waiting, and never acts", async (t) => {
    const leaving = new AbortController();
    const batch = [{ do: "move", x: 1, y: 1 }, { do: "move", on: { title: "Late" }, ...PATIENT }];
    const sent = server.fetch("/input", { ...controlling("POST", batch), signal: leaving.signal }).catch(() => {});
    await until(async () => assert.deepEqual(await pointerOf(), { x: 1, y: 1 }));
    leaving.abort();
    await sent;
    await act(server, []);
    await show(t, "Late");
    await act(server, [{ do: "wait", for: { title: "Late" } }]);
    assert.deepEqual(await pointerOf(), { x: 1, y: 1 });
});

test("a drag goes from one target to another", async (t) => {
    await showIcon(t, 10, 10);
    await show(t, "Bin", { x: 200, y: 100, width: 40, height: 40 });
    await act(server, [{ do: "drag", on: icon, to: { title: "Bin" } }]);
    assert.deepEqual(await pointerOf(), { x: 220, y: 120 });
});

test("an action on a target waits for the view's window too", async (t) => {
    const done = act(server, [{ do: "move", on: icon, ...PATIENT }], "title=Icon");
    await showIcon(t, 60, 70);
    await done;
    assert.deepEqual(await pointerOf(), { x: 72, y: 78 });
});

test("a model that may only look can wait for a window, but learns nothing of elements", async (t) => {
    const mcp = await mcpOverHttp(t, SDKS.handshake, `${server.url}/mcp?idle=0&stable=0`);
    const waited = mcp.use("wait", { for: '{"title": "Report", "name": ""}', gone: {}, ms: 50000 });
    await untilClients(server, { waiting: 1 });
    await show(t, "Report");
    assert.ok((await waited).picture);
    assert.match(await mcp.refusal("wait", { for: { name: "OK" } }), /control token/);
    assert.match(await mcp.refusal("elements", {}), /control token/);
});
