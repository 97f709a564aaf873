// A person drives the screen from the viewer.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    CONTROL_TOKEN, clickAt, controlledDesktop, desktopWithLog, startEventLog, startXterm,
    stopAtEnd, until,
} from "../support/index.js";
import { hasText, openPage, reaches, stopTimers } from "./support/browser.js";
import { bearer, paintedDesktop, startSite } from "./support/servers.js";
import { PHONE, fingersOn, line } from "./support/user.js";

async function takeControl(page, token = CONTROL_TOKEN) {
    await page.getByRole("switch", { name: "Control" }).click();
    await page.getByLabel("Control token").fill(token);
    await page.keyboard.press("Enter");
    await hasText(page.locator(".control-bar"), /You are in control/);
}

/** Where the middle of a pixel of the picture shows in the window. */
function placeOf(page, x, y) {
    return page.locator("tilecast-view [part=picture]").evaluate(async (canvas, point) => {
        // The picture is fitted to a new size of its element in the frame after that.
        for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
        const box = canvas.getBoundingClientRect();
        return [box.x, box.y].map((start, axis) => start + ((point[axis] + 0.5) * box.width) / canvas.width);
    }, [x, y]);
}

async function inControl(t, start, { query = "", ...options } = {}) {
    const { xvfb, server } = await controlledDesktop(t);
    const program = await stopAtEnd(t, start(xvfb));
    await xvfb.client("xset", "r", "off"); // On a starved machine, the server itself may release a key late.
    const page = await openPage(t, `${server.url}/?${query}`, options);
    await takeControl(page);
    return { xvfb, server, program, page };
}

test("nothing is sent without the token, which is kept in no store or address", async (t) => {
    const { xvfb, server, log } = await desktopWithLog(t);
    await xvfb.client("xset", "r", "off");
    const page = await openPage(t, server.url);
    await page.getByRole("switch", { name: "Control" }).click();
    await page.getByLabel("Control token").fill("a guess");
    await page.keyboard.press("Enter");
    await hasText(page.locator(".control-bar"), /not accepted/);
    await page.mouse.click(...(await placeOf(page, 90, 90)));
    await page.getByLabel("Control token").fill(CONTROL_TOKEN);
    await page.keyboard.press("Enter");
    await hasText(page.locator(".control-bar"), /You are in control/);
    await page.keyboard.press("g");
    await log.receives("down g", "up g");
    const kept = await page.evaluate(() => JSON.stringify([sessionStorage, localStorage, location.href, document.cookie]));
    assert.doesNotMatch(kept + page.requests.map((request) => request.url()), /control-0123|gray=1/);

    const other = await openPage(t, (await paintedDesktop(t)).server.url);
    await hasText(other.locator("#readout"), /B\/s/);
    assert.ok(await other.locator("#control").isHidden());
});

test("the mouse hits its pixel at any zoom and in full screen", async (t) => {
    const { program: log, page } = await inControl(t, startEventLog);
    for (const step of ["Zoom in", "Zoom in", "Full screen"]) {
        await page.mouse.click(...(await placeOf(page, 170, 95)), { button: "right" });
        await log.receives(...clickAt("170,95", 3));
        await page.getByRole("button", { name: step }).click();
    }
    await until(() => page.evaluate(() => document.fullscreenElement !== null));
    await page.mouse.move(...(await placeOf(page, 150, 100)));
    await page.mouse.wheel(0, 120);
    await log.receives(...clickAt("150,100", 5));
    await page.mouse.down();
    await page.mouse.move(...(await placeOf(page, 180, 110)), { steps: 5 });
    await page.mouse.up();
    await log.receives("press 1 at 150,100", "release 1 at 180,110");
});

test("keys, dead keys and an input method give their text", async (t) => {
    const { program: xterm, page } = await inControl(t, startXterm);
    await page.keyboard.type("Hi, {you}!\n");
    await page.keyboard.press("Control+a");
    await xterm.receives("Hi, {you}!\n\x01");
    const session = await page.context().newCDPSession(page);
    const compose = (text) => session.send("Input.imeSetComposition", { text, selectionStart: 1, selectionEnd: 1 });
    await session.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Dead", code: "Equal" });
    await compose("´");
    await session.send("Input.insertText", { text: "é" });
    for (const text of ["せ", "せかい"]) await compose(text);
    await session.send("Input.insertText", { text: "世界" });
    await page.keyboard.type("z");
    await xterm.receives("é世界z");
});

test("keys come up when the window loses the focus, and when the page vanishes", async (t) => {
    const { program: log, page } = await inControl(t, startEventLog);
    await page.keyboard.down("Shift");
    await log.receives("down Shift_L");
    await page.evaluate(() => dispatchEvent(new Event("blur")));
    await log.receives("up Shift_L");
    await page.keyboard.up("Shift");
    await page.keyboard.down("Alt");
    await log.receives("down Alt_L");
    await page.close();
    await log.receives("up Alt_L");
});

test("on a phone a finger presses long, clicks and drags, and the keyboard types", async (t) => {
    const { program: log, page } = await inControl(t, startEventLog, PHONE);
    const touch = await fingersOn(page);
    await touch([[await placeOf(page, 120, 90)]], () => log.receives(...clickAt("120,90", 3)));
    await stopTimers(page); // Or a finger that is slow to move or lift would be a long press too.
    await touch([[await placeOf(page, 100, 100)]]);
    await log.receives(...clickAt("100,100"));
    await page.locator(".control-bar").getByRole("button", { name: "Keyboard" }).tap();
    await page.keyboard.insertText("ok");
    await page.getByRole("button", { name: "Esc" }).tap();
    await log.receives("down o", "up o", "down k", "up k", "down Escape", "up Escape");
    await touch([line(await placeOf(page, 200, 80), await placeOf(page, 260, 150))]);
    await log.receives("press 1 at 200,80", "release 1 at 260,150");
});

test("<tilecast-view control> drives a scaled view from an allowed site", async (t) => {
    const site = await startSite(t);
    const { server, log } = await desktopWithLog(t, { args: ["--allow-origin", site.url] });
    site.files["/"] = `<script type="module" src="${server.url}/tilecast-view.js"></script>
        <tilecast-view control control-token="${CONTROL_TOKEN}" src="${server.url}/?crop=100,60,200,120"></tilecast-view>`;
    const page = await openPage(t, site.url);
    await reaches(page, "live");
    await hasText(page.locator(".control-bar"), /You are in control/);
    await page.mouse.click(...(await placeOf(page, 20, 30)));
    await log.receives(...clickAt("120,90"));
});

test("keys go to the window that shows, though a later one with its title covers it", async (t) => {
    const start = (xvfb) => startXterm(xvfb, ["-T", "Editor"]);
    const { xvfb, program, page } = await inControl(t, start, { query: "title=Editor" });
    await stopAtEnd(t, start(xvfb));
    await page.keyboard.type("ok");
    await program.receives("ok");
});

test("a replay has its steps once the control token has been entered", async (t) => {
    const { server } = await paintedDesktop(t, ["--history=60", `--control-token=${CONTROL_TOKEN}`]);
    const page = await openPage(t, server.url);
    await reaches(page, "live");
    const body = JSON.stringify([{ do: "click", x: 20, y: 30 }]);
    await server.json("/input", { method: "POST", body, ...bearer(CONTROL_TOKEN) });
    const replay = async () => {
        await page.getByRole("button", { name: "Recordings" }).click();
        await page.getByRole("button", { name: "Replay the last 30" }).click();
    };
    await replay();
    await hasText(page.locator(".tree"), /click 20,30/);
    await page.getByRole("button", { name: "Go live" }).click();
    await takeControl(page);
    await replay();
    await hasText(page.locator(".tree"), /click\(20, 30\)/);
});
