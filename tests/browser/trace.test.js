// The tests, steps and failures of a recording, in a page that plays by itself.
import assert from "node:assert/strict";
import { before, test } from "node:test";
import {
    assertSamePicture, colourAt as colourOf, encodePng, imageSource, paste, solidPicture, until,
} from "../support/index.js";
import { WorkFolder } from "../e2e/command-support.js";
import { RELEASED, event, heartbeat, mark, recordingOf, solidKey, step } from "../support/messages.js";
import { hasText, openPage, pixelsOf, pointUnder, reaches, screenshotOf, shows } from "./support/browser.js";
import * as firefox from "./support/firefox.js";
import { startServer, startSite } from "./support/servers.js";
import { HEIGHT, START_S, WIDTH, batchAt, colourAt, eventAt, pageOf, testAt } from "./support/traces.js";
import { PHONE, drop } from "./support/user.js";

const solid = (colour) => solidPicture(WIDTH, HEIGHT, colour);
const FIRST = solidKey(START_S, 1, WIDTH, HEIGHT);
const MARKUP = "<img src=x onerror=alert(1)></script>";
const [GREEN, BLUE, GRAY, RED] = [0x00ff00, 0x0000ff, 0xc0c0c0, 0xff0000];
const DIFFERENCE = solid(GRAY);
paste(DIFFERENCE, solidPicture(4, 4, RED), 78, 20);
const png = (picture) => encodePng(picture).toString("base64");

const RUN = recordingOf(
    FIRST,
    ...testAt(1, "a.py::test_passes"),
    ...batchAt(2, [{ do: "drag", path: [[10, 20], [200, 100]] }], 2),
    eventAt(3, "result", { name: "a.py::test_passes", outcome: "passed" }),
    ...testAt(10, "a.py::test_sum"),
    ...batchAt(11, [{ do: "click", x: 160, y: 12 }], 3, { width: 640, height: 360, source: [0, 0, WIDTH, HEIGHT] }),
    eventAt(30, "failure", { test: "a.py::test_sum", message: `assert 13 == 12 ${MARKUP}`, file: "a.py", line: 7, source: "assert total() == 12" }),
    ...testAt(30.01, "a.py::test_crash"),
    colourAt(31, 4),
    ...batchAt(40, [{ do: "key", keys: "F5" }], 0),
    eventAt(40.5, "exit", { program: "editor", status: 139, signal: "SIGSEGV", output: `${"noise\n".repeat(40)}no such buffer` }),
    eventAt(45, "failure", { test: "a.py::test_crash", message: "no window" }),
    ...testAt(50, "a.py::test_looks"),
    eventAt(55, "failure", { test: "a.py::test_looks", message: "it differs", exits: ["editor has gone"], expected: png(solid(GREEN)), actual: png(solid(BLUE)), difference: png(DIFFERENCE) }),
    heartbeat(START_S + 60),
);

let runUrl;
before(async () => (runUrl = await pageOf(RUN)));

const rowsOf = (page) => page.locator(".entry .name").allTextContents();
const hasRows = (page, rows) => until(async () => assert.deepEqual(await rowsOf(page), rows));

async function middleOf(locator) {
    const { x, y, width, height } = await locator.boundingBox();
    return [x + width / 2, y + height / 2];
}

async function assertMarks(page, selector, expected) {
    const found = await pointUnder(page, ...(await middleOf(page.locator(selector))));
    assert.deepEqual(found.map(Math.round), expected);
}

test("a run opens paused at its first failure, with the message, the source line and the last click", async (t) => {
    const page = await openPage(t, runUrl);
    await reaches(page, "paused");
    await hasText(page.locator(".clock"), /^0:30\.00/);
    await shows(page, solid(3));
    assert.equal(await page.locator(".details .message").textContent(), `assert 13 == 12 ${MARKUP}`);
    await hasText(page.locator(".details .source"), /^a\.py:7assert total\(\) == 12$/);
    assert.equal(await page.locator("tilecast-view img").count(), 0);
    await assertMarks(page, ".point", [80, 6]);

    await page.getByRole("button", { name: "click(160, 12)" }).click();
    await shows(page, solid(2));
    await page.getByRole("button", { name: "After" }).click();
    await shows(page, solid(3));
    await page.keyboard.press("b");
    await shows(page, solid(2));
    await page.keyboard.press("1");
    await assertMarks(page, ".point", [80, 6]);

    await page.keyboard.press("[");
    await page.keyboard.press("[");
    await hasText(page.locator(".details h3"), /^drag\(\[\(10, 20\), \(200, 100\)\]\)$/);
    await assertMarks(page, ".press", [10, 20]);
    await assertMarks(page, ".point", [200, 100]);
    await assertMarks(page, ".markers polyline >> nth=0", [105, 60]);

    await page.getByRole("treeitem", { name: "click(160, 12)" }).click();
    await page.keyboard.press("End");
    await hasText(page.locator(".clock"), /^1:00\.00/);
    await hasText(page.locator("[aria-selected=true]"), /it differs/);
    assert.equal(await page.locator(".markers > *").count(), 0);
});

test("a crash shows the program as it last was, and a mismatch its three pictures under a slider", async (t) => {
    const page = await openPage(t, runUrl);
    await reaches(page, "paused");
    await page.keyboard.press("n");
    await hasText(page.locator(".details"), /editor was killed by SIGSEGV.*no such buffer.*no window.*key\("F5"\)/s);
    await shows(page, solid(4));
    await page.keyboard.press("b");
    await shows(page, solid(0));

    await page.keyboard.press("n");
    await hasText(page.locator(".details"), /editor has gone.*it differs/s);
    for (const [kind, picture] of [["expected", solid(GREEN)], ["actual", solid(BLUE)], ["difference", DIFFERENCE]]) {
        assertSamePicture(await pixelsOf(page.locator(`.frame .${kind}`)), picture);
    }
    const closeUp = await pixelsOf(page.locator(".close-ups .difference"));
    assert.deepEqual([closeUp.height, colourOf(closeUp, closeUp.width >> 1, 22)], [52, RED]);
    const { x, y, width, height } = await page.locator(".frame").boundingBox();
    async function seen(...shares) {
        const screen = await screenshotOf(page);
        return shares.map((share) => colourOf(screen, Math.round(x + share * width), Math.round(y + 0.9 * height)));
    }
    assert.deepEqual(await seen(0.2, 0.3), [GREEN, BLUE], "it starts on what differs");
    await page.mouse.click(x + 0.8 * width, y + 10);
    assert.deepEqual(await seen(0.75, 0.85), [GREEN, BLUE]);
    await page.keyboard.press("Home");
    assert.deepEqual(await seen(0.05), [BLUE]);
    await page.getByRole("button", { name: "Difference" }).click();
    assert.deepEqual(await seen(0.5), [GRAY]);
    await page.getByRole("button", { name: "Screen", exact: true }).click();
    assert.ok(await page.locator(".comparison").isHidden());
});

test("a failure on a bare screen zooms in on its window, until one goes on or chooses a zoom", async (t) => {
    const desktop = solidPicture(1280, 1024, 0);
    paste(desktop, solidPicture(200, 100, GREEN), 300, 250);
    const work = new WorkFolder();
    const picture = await work.output(["encode", work.rawSource([desktop]), "-o", "-"]);
    const page = await openPage(t, await pageOf(Buffer.concat([picture, event(0, { event: "failure", message: "no" })])));
    const hasScale = (scale) => until(async () => assert.equal(await page.locator("tilecast-view").evaluate((view) => view.lens.scale), scale));
    await hasScale(1);
    const { x, y, width, height } = await page.locator(".stage").boundingBox();
    assert.deepEqual((await pointUnder(page, x + width / 2, y + height / 2)).map((at) => Math.round(at / 50)), [8, 6]);
    await page.keyboard.press("Home");
    await hasScale(null);
    await page.keyboard.press("n");
    await hasScale(1);
    await page.locator("tilecast-view").evaluate((view) => view.setAttribute("zoom", "3"));
    await page.keyboard.press("Home");
    await hasScale(3);
});

test("the keys alone search, filter, fold and choose", async (t) => {
    const page = await openPage(t, runUrl);
    await reaches(page, "paused");
    const press = async (...keys) => {
        for (const key of keys) await page.keyboard.press(key);
    };
    await press("/");
    await page.keyboard.type("SUCH buffer");
    await hasRows(page, ["a.py::test_crash", "editor was killed by SIGSEGV"]);
    await press("Enter", "ArrowDown");
    await hasText(page.locator(".details h3"), /^editor was killed/);
    await press("/", "q");
    await hasText(page.locator(".nothing"), /Nothing matches/);
    await press("Escape", "Home", "ArrowLeft");
    assert.deepEqual((await rowsOf(page)).slice(0, 3), ["a.py::test_passes", "a.py::test_sum", "click(160, 12)"]);
    await press("ArrowRight", "ArrowRight");
    await hasText(page.locator(".details h3"), /^drag/);
    await press("Shift+Tab", "Space");
    assert.deepEqual((await rowsOf(page)).slice(0, 2), ["a.py::test_sum", "click(160, 12)"]);
});

test("a click on a red tick pauses at the failure, though the next test begins beside it", async (t) => {
    const page = await openPage(t, runUrl);
    await reaches(page, "paused");
    await page.keyboard.press("Home");
    await page.keyboard.press("Space");
    await reaches(page, "playing");
    const [x, y] = await middleOf(page.locator(".tick.failure").first());
    await page.mouse.click(x + 3, y);
    await reaches(page, "paused");
    await hasText(page.locator(".clock"), /^0:30\.00/);
    await hasText(page.locator(".details .message"), /13 == 12/);
});

test("a phone shows the cause under the picture, and the list in its place when asked", async (t) => {
    const page = await openPage(t, runUrl, PHONE);
    await hasText(page.locator(".clock"), /^0:30\.00/);
    await shows(page, solid(3));
    for (const selector of ["[part=picture]", ".message", ".source"]) {
        const { x, y, width, height } = await page.locator(selector).boundingBox();
        assert.ok(x >= 0 && x + width <= 360 && y + height <= (await page.locator(".player").boundingBox()).y, selector);
    }
    await page.getByRole("button", { name: "Steps and marks" }).tap();
    await page.getByRole("treeitem", { name: "click(160, 12)" }).tap();
    await shows(page, solid(2));
    await page.getByRole("button", { name: "After" }).tap();
    await shows(page, solid(3));
});

test("members of any type leave every entry readable", async (t) => {
    const names = ["route", "tool", "arguments", "actions", "ms", "view", "width", "source", "area", "found", "wait", "result", "error", "performed"];
    names.push("before", "name", "test", "outcome", "message", "file", "line", "traceback", "expected", "program", "signal", "output", "title");
    const values = [null, -1e308, MARKUP, { toString: 1, do: 1 }, [null, [[]], { do: "drag", path: [null, 1] }, { do: "click", on: { a: [{}] } }]];
    const messages = values.flatMap((value, at) => {
        const members = Object.fromEntries(names.map((name) => [name, value]));
        const events = ["test", "open", "exit", "failure", "result", "unknown"].map((kind) => event(START_S + at, { ...members, event: kind }));
        return [step(START_S + at, members), step(START_S + at, { actions: value }), step(START_S + at, [value]), ...events];
    });
    const page = await openPage(t, await pageOf(recordingOf(FIRST, ...messages, heartbeat(START_S + 9))));
    await reaches(page, "paused");
    const titles = await page.locator("tilecast-view").evaluate((view) => {
        const visit = (by) => (view.trace.move(by), view.trace.switchSide(), view.shadowRoot.querySelector(".details h3").textContent);
        return [-1, 1].flatMap((by) => Array.from({ length: 40 }, () => visit(by)));
    });
    assert.ok(titles.includes(MARKUP) && titles.at(-1) === "Failed");
    assert.equal(await page.locator("tilecast-view img").count(), 0);
});

test("a recording with marks alone lists them whole, and opens at a red one", async (t) => {
    const long = `FAILED ${"word ".repeat(60)}end`;
    const marks = [mark(START_S + 1, MARKUP), mark(START_S + 2, long), mark(START_S + 2, "next")];
    const page = await openPage(t, await pageOf(recordingOf(FIRST, ...marks, heartbeat(START_S + 9))));
    await reaches(page, "paused");
    await hasRows(page, [MARKUP, long, "next"]);
    assert.equal(await page.locator(".details h3").textContent(), long);

    await page.goto(await pageOf(RELEASED["run.tcs"]));
    await page.locator(".entry").first().waitFor();
    await hasRows(page, await page.locator("tilecast-view").evaluate((view) => view.contents.marks.map(({ text }) => text)));
});

const BROWSERS = { Chromium: openPage, Firefox: firefox.openTab };
let longUrl;

function longRun() {
    const steps = Array.from({ length: 10_000 }, (_, i) => step(START_S + i / 10, { actions: [{ do: "click", x: i, y: 1 }], ms: 20 }));
    const failure = eventAt(500.05, "failure", { test: "long", message: "halfway" });
    return pageOf(Buffer.concat([recordingOf(FIRST, ...testAt(0, "long"), failure), ...steps, heartbeat(START_S + 1000)]));
}

for (const [name, open] of Object.entries(BROWSERS)) {
    test(`${name} draws only the rows in sight of 10,000 steps`, async (t) => {
        const page = await open(t, await (longUrl ??= longRun()));
        for (const [scrollTop, words] of [[null, "halfway"], [1e9, "click(9999, 1)"], [0, "click(0, 1)"]]) {
            await until(async () => {
                const { text, nodes } = await page.evaluate((top) => {
                    const root = document.querySelector("tilecast-view").shadowRoot;
                    const tree = root.querySelector(".tree");
                    if (top !== null) tree.scrollTop = top;
                    const { y, bottom } = tree.getBoundingClientRect();
                    const isInSight = (row) => row.getBoundingClientRect().y > y - 1 && row.getBoundingClientRect().bottom < bottom + 1;
                    const rows = [...tree.querySelectorAll(".entry")].filter(isInSight);
                    return { text: rows.map((row) => row.textContent).join(), nodes: root.querySelectorAll("*").length };
                }, scrollTop);
                assert.ok(text.includes(words) && nodes < 1000, `${nodes} nodes: ${text}`);
            });
        }
    });
}

test("an element loads the list's code only for a recording that needs it, and the viewer beforehand", async (t) => {
    const site = await startSite(t);
    const server = await startServer(t, [...imageSource(solid(9)), "--allow-origin", site.url]);
    site.files["/"] = `<script type="module" src="${server.url}/tilecast-view.js"></script><tilecast-view src="${server.url}">`;
    site.files["/run.tcs"] = RUN;
    const page = await openPage(t, site.url);
    await shows(page, solid(9));
    assert.deepEqual(page.requests.map((it) => it.url()).filter((url) => url.includes("/trace/")), []);
    await page.locator("tilecast-view").evaluate((view) => (view.src = "run.tcs"));
    await hasText(page.locator(".details .message"), /13 == 12/);

    const fetched = page.waitForEvent("requestfinished", (it) => it.url().endsWith("/trace.js"));
    await page.goto(server.url);
    await Promise.all([fetched, shows(page, solid(9))]);
    await server.stop();
    await drop(page, RUN);
    await hasText(page.locator(".details .message"), /13 == 12/);
});
