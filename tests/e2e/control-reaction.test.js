// /input.png and /input.jpg: the picture once the screen has answered.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    assertSamePicture,
    controlledDesktop,
    controlling,
    describeDifference,
    keeper,
    startXterm,
    until,
} from "../support/index.js";
import { LONG, drawUntil, outcomeOf, pictureOf } from "./waiting-support.js";

const CORNER = { x: 0, y: 0, width: 10, height: 10 };
const move = controlling("POST", [{ do: "move", x: 100, y: 100 }]);

test("it waits for a late answer, and then for rest", async (t) => {
    const { painter, server } = await controlledDesktop(t);
    const reply = server.fetch(`/input.png?react=60000&stable=1000&${LONG}`, move);
    await until(async () => (await server.json("/screen")).pointer.x === 100);
    for (const colour of [0xff0000, 0x00ff00, 0x0000ff]) await painter.fill(CORNER, colour);
    assert.equal(outcomeOf(await reply), "met");
    assertSamePicture(await pictureOf(await reply), await server.snapshot());
});

test("typing gives the picture with its echo", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    await keeper(t)(startXterm(xvfb, [], { echo: true }));
    const before = await server.snapshot("stable=300");
    const reply = await server.fetch(`/input.png?react=60000&${LONG}`, controlling("POST", [{ do: "type", text: "hello" }]));
    assert.equal(outcomeOf(reply), "met");
    assert.ok(describeDifference(await pictureOf(reply), before));
});

test("with no answer it says so after `react`, however long the timeout", async (t) => {
    const { server } = await controlledDesktop(t);
    const reply = await server.fetch(`/input.jpg?react=50&on_timeout=fail&${LONG}&width=200`, move);
    assert.equal(outcomeOf(reply), "unchanged");
    assert.equal(reply.headers.get("content-type"), "image/jpeg");
    assert.equal(reply.headers.get("x-source-rect"), "0,0,320,200");
});

test("what is ignored or tolerated is no answer, and what never rests times out", async (t) => {
    const { painter, server } = await controlledDesktop(t);
    const outcome = async (query) =>
        outcomeOf(await drawUntil(server.fetch(`/input.png?${query}`, move), (step) => painter.fill(CORNER, step + 1)));
    assert.equal(await outcome("ignore=0,0,10,10"), "unchanged");
    assert.equal(await outcome("tolerance=100"), "unchanged");
    assert.equal(await outcome("react=60000&stable=60000&timeout=500"), "timeout");
});
