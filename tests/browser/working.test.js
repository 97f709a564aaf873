// What makes a remote screen feel local: its pointer, its size, one bar, and a phone's keyboard.
import assert from "node:assert/strict";
import { test } from "node:test";
import { sizeFor } from "../../www/control/resizer.js";
import {
    CONTROL_TOKEN, assertSamePicture, colourAt, controlledDesktop, crop, decodePng, desktopWithXterm, noisePicture,
    paint, solidPicture, startSlowLink, stopAtEnd, until,
} from "../support/index.js";
import { hasText, openPage, pixelsOf, reaches, screenshotOf, shows, stopTimers } from "./support/browser.js";
import { desktopOnSlowLink } from "./support/servers.js";
import { PHONE, fingersOn } from "./support/user.js";

const PICTURE = "tilecast-view [part=picture]";

async function takeControl(page, submit = () => page.keyboard.press("Enter")) {
    await page.getByRole("switch", { name: "Control" }).click();
    await page.getByLabel("Control token").fill(CONTROL_TOKEN);
    await submit();
    await hasText(page.locator(".control-bar"), /You are in control/);
}

/** The browser's pointer over the picture: a keyword, or an image with its hotspot in the image's pixels. */
async function pointerOf(page) {
    const style = await page.locator(PICTURE).evaluate((canvas) => getComputedStyle(canvas).cursor);
    const [, png, density, x, y] = style.match(/base64,(.*?)"\) ([\d.]+)(?:x|dppx)\) (\d+) (\d+)/) ?? [];
    return png ? { ...decodePng(Buffer.from(png, "base64")), x: x * density, y: y * density } : style;
}

/** Waits until the pointer is a box of that colour, placed as `setPointer` places one. */
function pointerIs(page, box, colour) {
    return until(async () => {
        const pointer = await pointerOf(page);
        const place = { ...box, x: pointer.x - box.x, y: pointer.y - box.y };
        assertSamePicture(crop(pointer, place), solidPicture(box.width, box.height, colour));
        assert.deepEqual([pointer.width, pointer.height], [place.x + box.width, place.y + box.height]);
    });
}

test("the pointer is the browser's own, in the remote shape, and control costs no new picture", async (t) => {
    const { xvfb, painter, server } = await controlledDesktop(t);
    const picture = noisePicture(xvfb.width, xvfb.height, 1);
    await painter.put(picture);
    await painter.setPointer({ x: 3, y: 5, width: 12, height: 9 }, 0xff00ff);
    await painter.warpPointer(100, 100);
    const link = await stopAtEnd(t, startSlowLink(server.url, { mbits: 100, roundTripMs: 0 }));
    const page = await openPage(t, `${link.url}/?zoom=actual`, { density: 2 });
    const withPointer = await server.snapshot("cursor=1");
    await shows(page, withPointer);

    await takeControl(page);
    await shows(page, picture);
    await pointerIs(page, { x: 3, y: 5, width: 12, height: 9 }, 0xff00ff);
    await page.locator("tilecast-view").evaluate((view) => view.lens.set("3", null));
    await pointerIs(page, { x: 9, y: 15, width: 36, height: 27 }, 0xff00ff);
    await painter.setPointer({ x: 0, y: 6, width: 5, height: 20 }, 0x00ff80);
    await pointerIs(page, { x: 0, y: 18, width: 15, height: 60 }, 0x00ff80);
    await painter.setPointer({ x: 3, y: 5, width: 12, height: 9 }, 0xff00ff);

    const before = link.byteCount();
    await page.keyboard.press("Control+Alt+k");
    await shows(page, withPointer);
    assert.equal(await pointerOf(page), "grab");
    assert.ok(link.byteCount() - before < picture.data.length / 8, `${link.byteCount() - before} bytes`);

    // At half the size, shown twice as large, the pointer has its own size again.
    await page.goto(`${server.url}/?scale=0.5&zoom=2`);
    await takeControl(page);
    await pointerIs(page, { x: 3, y: 5, width: 12, height: 9 }, 0xff00ff);

    const hide = `import Xlib.display
d = Xlib.display.Display(); root = d.screen().root; mask = root.create_pixmap(1, 1, 1)
mask.fill_rectangle(mask.create_gc(foreground=0), 0, 0, 1, 1)
root.change_attributes(cursor=mask.create_cursor(mask, (0, 0, 0), (0, 0, 0), 0, 0)); d.set_close_down_mode(1); d.sync()`;
    await xvfb.client("/usr/bin/python3", "-c", hide);
    await until(async () => assert.equal(await pointerOf(page), "none"));
    let moves = 0;
    await until(async () => {
        await page.locator(PICTURE).hover({ position: { x: 20 + (moves++ % 2), y: 20 } });
        const dot = await pointerOf(page);
        assert.equal(dot.width, 12);
        assert.equal(colourAt(dot, dot.x, dot.y), 0);
    });
});

test("the screen's size is the window's, in whole pixels of the display", () => {
    const sizeOf = (width, height, density, coarse) =>
        Object.values(sizeFor({ width, height }, { width: 1920, height: 1080 }, density, coarse));
    assert.deepEqual(sizeOf(800.8, 599.99, 1.25), [1001, 750, 1]);
    assert.deepEqual(sizeOf(900, 500, 2), [1800, 1000, 1]);
    assert.deepEqual(sizeOf(900, 500, 2, true), [900, 500, 2]);
    assert.deepEqual(sizeOf(1000, 500, 2), [1920, 1000, 1]);
    assert.deepEqual(sizeOf(1440, 800, 2), [1440, 800, 2]);
    assert.deepEqual(sizeOf(3840, 2100, 1), [1920, 1080, 1]);
});

test("the screen follows the window when asked to, and shows pixel for pixel", async (t) => {
    const { painter, server } = await controlledDesktop(t, { screen: { width: 700, height: 500 } });
    const page = await openPage(t, server.url, { density: 1.5 });
    const view = page.locator("tilecast-view");
    const setRoom = (width, height) =>
        view.evaluate((it, css) => Object.assign(it.style, css), { flex: "none", width: `${width / 1.5}px`, height: `${height / 1.5}px` });
    async function becomes(width, height) {
        await until(async () => assert.deepEqual((await server.json("/screen")).monitors.map((it) => [it.width, it.height]), [[width, height]]));
        const picture = await paint(painter, { width, height }, width);
        await shows(page, picture);
        const { x, y } = await page.locator(PICTURE).boundingBox();
        const place = { x: Math.round(1.5 * x), y: Math.round(1.5 * y), width, height };
        await until(async () => assertSamePicture(crop(await screenshotOf(page), place), picture));
    }
    await setRoom(601, 403);
    await takeControl(page);
    const button = page.getByRole("button", { name: "Resize the screen" });
    await button.waitFor();
    assert.equal((await server.json("/screen")).width, 700);
    await button.click();
    await becomes(601, 403);
    await setRoom(800, 540);
    await becomes(700, 500);
    await page.getByRole("button", { name: "Choose the picture" }).click();
    await page.getByLabel("Larger text").click();
    await until(async () => assert.equal((await pixelsOf(page.locator(PICTURE))).width, 400));
});

test("only one virtual monitor counts as a screen to resize", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    assert.deepEqual((await server.json("/screen")).max_size, { width: 320, height: 200 });
    await xvfb.client("xrandr", "--setmonitor", "HDMI-1", "320/80x200/50+0+0", "screen");
    await until(async () => assert.equal((await server.json("/screen")).max_size, null));
});

test("control takes no room from the picture, and its keys end with it", async (t) => {
    const { server, xterm } = await desktopWithXterm(t);
    const page = await openPage(t, server.url);
    await reaches(page, "live");
    const room = await page.locator("tilecast-view .screen").boundingBox();
    await takeControl(page, () => page.keyboard.down("Enter"));
    for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down("Enter");
    await page.keyboard.up("Enter");
    await page.keyboard.type("ok");
    await xterm.receives("ok");
    assert.deepEqual(await page.locator("tilecast-view .screen").boundingBox(), room);

    const watcher = await openPage(t, server.url, PHONE);
    await until(async () => {
        await page.keyboard.press("Shift");
        assert.match(await watcher.locator("#holder").textContent(), / is in control$/);
        const [bar, tools] = await Promise.all(["header", "nav"].map((it) => watcher.locator(it).boundingBox()));
        assert.ok(tools.y + tools.height <= bar.height + 1);
    });

    await server.stop();
    await reaches(page, "reconnecting");
    await page.getByText("Reconnecting…").click();
    await page.keyboard.press("Control+Alt+k");
    await page.getByRole("switch", { name: "Control", checked: false }).waitFor();
});

test("on a phone the word being composed comes before a key of the bar, or a tap", async (t) => {
    const { server, xterm } = await desktopWithXterm(t);
    const page = await openPage(t, server.url, PHONE);
    await takeControl(page);
    const session = await page.context().newCDPSession(page);
    const compose = (text) => session.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    const tap = (name) => page.locator(".control-bar").getByRole("button", { name }).tap();
    await tap("Keyboard");
    assert.ok((await page.locator("tilecast-view .screen").boundingBox()).height > 590);

    await compose("again");
    await tap("Ctrl");
    await compose("s");
    await xterm.receives("again\x13");
    await compose("word");
    await tap("Tab");
    await xterm.receives("word\t");
    await compose("last");
    await stopTimers(page);
    await (await fingersOn(page))([[[180, 340]]]);
    await xterm.receives("last");
    await page.keyboard.insertText(".");
    await xterm.receives(".");
});

test("the toolbar tells a still screen from one that the link cannot keep up with", async (t) => {
    const { painter, link, picture } = await desktopOnSlowLink(t);
    const page = await openPage(t, `${link.url}/?exact=1`);
    const [status, fidelity, readout] = ["#status", "#fidelity", "#readout"].map((id) => page.locator(id));
    await shows(page, picture);
    await hasText(readout, / still /);

    link.setRate(0.02);
    await painter.put(noisePicture(picture.width, picture.height, 1));
    await hasText(status, /^\d+ s late$/);
    assert.ok(await fidelity.isHidden());
    assert.doesNotMatch(await readout.textContent(), /still/);
    link.setRate(100);
    await hasText(status, /^Live$/);
    await fidelity.getByText("Exact").waitFor();
});
