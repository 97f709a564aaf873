// How steps and events become the rows of the list, and places on the picture.
import assert from "node:assert/strict";
import { test } from "node:test";

import { describeStep } from "../../www/trace/calls.js";
import { Entries, crashBehind } from "../../www/trace/entries.js";
import { placesOf } from "../../www/trace/markers.js";
import { Timeline } from "../../www/worker/timeline.js";
import { event, heartbeat, mark, recordingOf, solidKey, solidUpdate, step, stepPicture } from "../support/messages.js";
import { fixture } from "./fixtures.js";

const entriesIn = async (...bytes) => new Entries((await Timeline.of(new Blob(bytes))).annotations);
const entriesOf = (...messages) => entriesIn(recordingOf(solidKey(0, 1, 8, 8), ...messages, heartbeat(100)));
const input = (seconds, actions, more) => step(seconds, { route: "/input", actions, ms: 100, width: 100, height: 100, ...more });
const TIMEOUT = { route: "/find", error: "nothing was found" };
const CRASH = { event: "exit", program: "/usr/bin/editor", status: 139, signal: "SIGSEGV" };

test("a step reads as the Python client's calls", () => {
    for (const [members, expected] of [
        [{ actions: [{ do: "click", x: 160, y: 12, button: "left", count: 1 }] }, "click(160, 12)"],
        [{ actions: [{ do: "click", button: "right", count: 2 }] }, 'click(button="right", count=2)'],
        [{ actions: [{ do: "drag", path: [[1, 2], [3, 4.5]] }] }, "drag([(1, 2), (3, 4.5)])"],
        [{ actions: [{ do: "type" }, { do: "type", text: 'a"\n' }] }, 'type(…); type("a\\"\\n")'],
        [{ actions: [{ do: "down", button: "left" }, { do: "scroll", dy: 3, dx: 0 }] }, 'down(button="left"); scroll(3)'],
        [{ actions: [{ do: "click", on: { name: "7", role: "push button" } }] }, 'find(name="7", role="push button").click()'],
        [{ actions: [{ do: "wait", for: { image: "iVBOR" }, ms: 50 }] }, "find(image=…).wait(timeout=50)"],
        [{ actions: [{ do: "move", on: { title: "A", name: "b", index: 2 }, ms: 9 }] }, 'find(title="A").find(name="b").nth(2).hover(timeout=9)'],
        [{ actions: [{ do: "drag", on: {}, to: { name: "b", index: 0 } }] }, 'find(…).drag_to(find(name="b").first)'],
        [{ route: "/elements", arguments: { name: "7", text: null, best: "1", until: "gone" } }, 'find(name="7", text=…).wait_gone()'],
        [{ actions: [{ do: "click", on: { name: "a" } }, { do: "key", keys: "ctrl+a" }, { do: "type" }] }, 'find(name="a").fill(…)'],
        [{ actions: [{ do: "launch", command: ["mousepad", "a.txt"] }] }, 'launch(["mousepad", "a.txt"])'],
        [{ route: "/snapshot.png", arguments: { stable: "300", title: "12" } }, 'snapshot(stable=300, title="12")'],
        [{ route: "/diff", arguments: { until: "match", on_timeout: "picture", timeout: "9" } }, "assert_matches(timeout=9)"],
        [{ tool: "screenshot", arguments: { zoom: true } }, "screenshot(zoom=True)"],
    ]) {
        assert.equal(describeStep(members), expected);
    }
});

test("a step that names no size has that of its source", async () => {
    const { all } = await entriesOf(step(1, { route: "/input", actions: [{ do: "click", x: 1, y: 2 }], source: [3, 4, 50, 60] }));
    assert.deepEqual([all[0].facts.width, all[0].facts.height], [50, 60]);
});

test("the fixture's steps lie in its test, and hide the mark that repeats one", async () => {
    const { top, all } = await entriesIn(fixture("steps"));
    assert.equal(top[0].text, "test_blue");
    assert.equal(top[0].children[0].text, "click(2, 1)");
    assert.deepEqual(all.filter(({ kind }) => kind === "mark"), []);
});

test("a step lies at its start, and has its own pictures though a joined recording reuses their numbers", async () => {
    const one = recordingOf(
        solidKey(50, 1, 8, 8),
        solidUpdate(52.01, 2, 8, 8),
        stepPicture(1),
        solidUpdate(53, 3, 8, 8),
        input(52, [{ do: "click" }], { before: 1, after: 2 }),
        stepPicture(2),
        solidUpdate(54, 4, 8, 8),
    );
    const { all } = await entriesIn(one, one);
    assert.deepEqual(all.map(({ timeS, beforeS, afterS }) => [timeS, beforeS, afterS]), [[2, 2.01, 3], [6, 6.01, 7]]);
});

test("a step that began before its clip hides no mark at the clip's start", async () => {
    const { all } = await entriesIn(recordingOf(solidKey(50, 1, 8, 8), mark(50, "start"), input(49, [{ do: "click" }])));
    assert.deepEqual(all.map(({ timeS, text }) => [timeS, text]), [[0, "start"], [0, "click()"]]);
});

test("a timeout or a crash is a failure only if no test passed in spite of it", async () => {
    const passing = [event(1, { event: "test", name: "a[ERROR]" }), mark(1, "a[ERROR]"), step(2, TIMEOUT), event(3, CRASH)];
    const result = event(4, { event: "result", name: "a[ERROR]", outcome: "passed" });
    const failing = [event(5, { event: "test", name: "b" }), event(7, CRASH), event(8, { event: "failure", test: "b", message: "x\ny" })];
    const textsOf = async (...messages) => (await entriesOf(...messages)).failures.map(({ text }) => text);
    assert.deepEqual(await textsOf(...passing, result), []);
    assert.deepEqual(await textsOf(...passing), ["find()", "editor was killed by SIGSEGV"], "the run was killed");
    assert.deepEqual(await textsOf(step(2, TIMEOUT), event(3, { ...CRASH, signal: "SIGTERM" })), ["find()"], "an agent's session");
    assert.deepEqual(await textsOf(mark(1, "a"), mark(2, "FAILED a")), ["FAILED a"]);

    const { failures, top } = await entriesOf(...passing, result, ...failing, event(9, { ...CRASH, signal: "SIGKILL" }));
    assert.deepEqual(top.map(({ tone, children }) => [tone, ...children.map((it) => it.tone)]), [["", "warn", "warn"], ["bad", "bad", "bad", "warn"]]);
    assert.deepEqual([failures.length, failures[0].text, crashBehind(failures[0]).timeS], [1, "x", 7]);
});

test("places go from the step's view to the recording's picture", async () => {
    const found = [{ action: 0, x: 10, y: 10, width: 20, height: 10, point: [20, 15] }];
    const { all } = await entriesOf(
        input(1, [{ do: "click", on: {} }, { do: "drag", path: [[0, 0], [50, 50]] }], { found, source: [7, 7, 1, 1], area: [100, 200, 50, 200] }),
        input(2, [{ do: "key", keys: "F5" }]),
        input(3, [{ do: "down", button: "left" }, { do: "move", x: 1, y: 2 }, { do: "up" }, { do: "click", x: 9, y: 9 }], { error: "no", performed: 3 }),
    );
    const end = { x: 125, y: 300 };
    assert.deepEqual(all.map((entry) => placesOf(entry)), [
        { paths: [[{ x: 110, y: 230 }], [{ x: 100, y: 200 }, end]], boxes: [{ x: 105, y: 220, width: 10, height: 20 }] },
        { paths: [], boxes: [] },
        { paths: [[end, { x: 1, y: 2 }]], boxes: [] },
    ]);
});
