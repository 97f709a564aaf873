// The picture and the controls of the viewer, on a live screen, a monitor or a window.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    assertSamePicture, colourAt, crop, decodePng, imageSource, noisePicture, paste, solidPicture, startPainter,
    stopAtEnd, until,
} from "../support/index.js";
import { hasText, openPage, pixelsOf, reaches, screenshotOf, setHidden, shows } from "./support/browser.js";
import { drawScrollAndResize, paintedDesktop, startServer } from "./support/servers.js";
import { PHONE, savedBy } from "./support/user.js";

const pictureBox = (page) => page.locator("[part=picture]").boundingBox();
const queryOf = (page) => new URL(page.url()).search;

test("the canvas equals the screen through drawing, scrolling and resizing", async (t) => {
    const desktop = await paintedDesktop(t);
    const page = await openPage(t, desktop.server.url);
    await drawScrollAndResize(desktop, (picture) => shows(page, picture));
    await hasText(page.locator("#readout"), /^201 × 133 · (still|\d+ fps) · [\d.]+ k?B\/s$/);
    assert.deepEqual(page.requests.filter((request) => !request.url().startsWith(desktop.server.url)), []);
});

test("on a HiDPI display it fits the window, is crisp at 1:1, and fills the screen", async (t) => {
    const [density, width, height] = [1.5, 331, 211];
    const picture = noisePicture(width, height, 1);
    const server = await startServer(t, imageSource(picture));
    const page = await openPage(t, server.url, { density });
    await shows(page, picture);
    const fitted = await pictureBox(page);
    const room = await page.locator("main").boundingBox();
    const scale = Math.min(room.width / width, room.height / height);
    assert.ok(Math.hypot(fitted.width - scale * width, fitted.height - scale * height) < 1);

    await page.keyboard.down("1");
    await page.keyboard.down("1"); // It repeats, as when held.
    assert.equal(queryOf(page), "?zoom=actual");
    const box = await pictureBox(page);
    const [x, y] = [box.x, box.y].map((css) => Math.round(css * density + 0.01));
    assertSamePicture(crop(await screenshotOf(page), { x, y, width, height }), picture);

    await page.keyboard.press("f");
    await page.locator(":fullscreen tilecast-view").waitFor();
});

test("choices change the picture, live in the URL, and come back from a link", async (t) => {
    const { server, painter, xvfb, picture } = await paintedDesktop(t);
    const monitor = { x: 100, y: 10, width: 200, height: 120 };
    await xvfb.addMonitor("RIGHT", monitor);
    const page = await openPage(t, server.url);
    await page.getByRole("button", { name: "Choose the picture" }).click();

    await page.getByLabel("Monitor").selectOption("RIGHT");
    await shows(page, crop(picture, monitor));
    await page.getByRole("combobox", { name: "Size" }).selectOption({ label: "Half" });
    await page.getByLabel("Gray").check();
    assert.equal(queryOf(page), "?monitor=RIGHT&scale=0.5&gray=1");
    const chosen = await server.snapshot("monitor=RIGHT&scale=0.5&gray=1");
    await shows(page, chosen);
    await hasText(page.locator("#size-note"), /can be heavier/);

    await page.goto(`${server.url}/?gray=Yes&scale=0.5&monitor=RIGHT`);
    await shows(page, chosen);
    assert.ok(await page.getByLabel("Gray").isChecked());
    assert.equal(await page.locator("#size").inputValue(), "scale=0.5");

    const title = '<img src=x onerror="alert(1)"> & “café”';
    const place = { x: 5, y: 5, width: 70, height: 50 };
    const id = await painter.createWindow(place, { colour: 0xff8000, title });
    await page.goto(`${server.url}/?monitor=RIGHT`);
    await page.keyboard.press("p");
    await page.locator("#window").selectOption({ label: `\u2068${title}\u2069 (70 × 50)` });
    assert.match(queryOf(page), new RegExp(`^\\?window=0x${id.toString(16)}&window_key=\\w{16}$`));
    await shows(page, solidPicture(70, 50, 0xff8000));
    assert.equal(await page.locator("img").count(), 1, "the logo is the only image");

    await painter.close(id);
    assert.match(await reaches(page, "ended"), /The window has closed/);
    await page.keyboard.press("Escape");
    await page.getByRole("button", { name: "Show the whole screen" }).click();
    await shows(page, await server.snapshot());
});

test("Back undoes each choice of picture, and not each switch", async (t) => {
    const { server, xvfb, picture } = await paintedDesktop(t, ["--history", 60]);
    const monitor = { x: 100, y: 10, width: 200, height: 120 };
    await xvfb.addMonitor("RIGHT", monitor);
    const page = await openPage(t, server.url);
    await page.keyboard.press("p");
    await page.getByLabel("Monitor").selectOption("RIGHT");
    await page.keyboard.press("Escape");
    await page.keyboard.press("i");
    await shows(page, crop(picture, monitor));
    await page.keyboard.press("r");
    await page.getByLabel("Seek").waitFor();

    await page.goBack();
    await reaches(page, "live");
    await shows(page, crop(picture, monitor));
    await page.goBack();
    await shows(page, picture);
    assert.equal(await page.getByLabel("Monitor").inputValue(), "");
    await page.goForward();
    await shows(page, crop(picture, monitor));
    assert.equal(queryOf(page), "?monitor=RIGHT&panel=1");
});

test("a confined server's viewer offers no monitor or window", async (t) => {
    const { server } = await paintedDesktop(t, ["--crop", "10,10,100,80"]);
    const page = await openPage(t, server.url);
    await page.keyboard.press("p");
    await page.locator("#monitor:disabled").waitFor();
    assert.ok(await page.locator("#window").isDisabled());
    assert.ok(await page.locator("#size").isEnabled());
});

test("a saved snapshot is the screen, and flashing marks only the changed tile", async (t) => {
    const { server, painter, picture } = await paintedDesktop(t);
    const page = await openPage(t, server.url);
    await shows(page, picture);
    await page.keyboard.press("t");
    await page.locator("tilecast-view").evaluate((view) => {
        const overlay = view.shadowRoot.querySelector(".flash");
        view.addEventListener("picture", () => {
            const { data } = overlay.getContext("2d").getImageData(0, 0, 6, 4);
            window.lit = [...Array(24).keys()].filter((tile) => data[4 * tile + 3] > 0);
        });
    });
    const speck = noisePicture(9, 9, 1);
    await painter.put(speck, 140, 70);
    await shows(page, paste(picture, speck, 140, 70));
    assert.deepEqual(await page.evaluate(() => window.lit), [8]);
    await until(async () => (await pixelsOf(page.locator(".flash"))).data.every((byte) => !byte));

    const { name, bytes } = await savedBy(page, () => page.keyboard.press("s"));
    assert.match(name, /^tilecast-[\d-]+\.png$/);
    assertSamePicture(decodePng(bytes), picture);
});

test("the panel gives the server's figures and the screen's colours", async (t) => {
    const { server, painter } = await paintedDesktop(t);
    await painter.fill({ x: 0, y: 0, width: 330, height: 210 }, 0xe08020);
    const page = await openPage(t, `${server.url}/?panel=1`);
    const { engine, version } = await server.json("/stats");
    await hasText(page.locator("#facts"), new RegExp(`Engine${engine.name}.*Streams1.*${version}`));
    await hasText(page.locator("#plots"), /\d+ fps.*B\/s.*B\/s/);
    await hasText(page.locator("#stages"), /grab[\d.]+ · [\d.]+ ms.*decode/);

    await hasText(page.locator(".axes"), /100%10%1%0\s*064128192255/);

    // Halfway up, each channel has one peak: blue, green and red, from left to right.
    const histogram = page.locator("#histogram");
    const isRight = async () => {
        const plot = await pixelsOf(histogram);
        assert.equal(plot.width, (await histogram.boundingBox()).width);
        const strongestAt = (level) => {
            const colour = colourAt(plot, Math.floor((level * plot.width) / 255), plot.height >> 1);
            const channels = [colour >> 16, (colour >> 8) & 255, colour & 255];
            return colour ? "rgb"[channels.indexOf(Math.max(...channels))] : "-";
        };
        assert.equal([0x20, 0x50, 0x80, 0xb0, 0xe0].map(strongestAt).join(""), "b-g-r");
    };
    await until(isRight);
    await page.setViewportSize({ width: 600, height: 600 });
    await until(isRight);
});

test("on a phone every control has a name and fits a finger, light and dark", async (t) => {
    const { server, picture } = await paintedDesktop(t);
    const page = await openPage(t, server.url, PHONE);
    await shows(page, picture);
    await page.keyboard.press("p");
    const controls = await page.locator(":is(button, select, input):visible").all();
    assert.ok(controls.length >= 12);
    for (const control of controls) {
        assert.match(await control.ariaSnapshot(), /^- '?\w+ ".+"/);
        const { x, width, height } = await control.evaluate((it) =>
            (it.closest("label") ?? it).getBoundingClientRect(),
        );
        assert.ok(x >= 0 && x + width <= 360 && width >= 44 && height >= 44);
    }
    await server.stop();
    await hasText(page.locator("#status:visible"), /Reconnecting/);

    const barBlue = async (colorScheme) => {
        await page.emulateMedia({ colorScheme });
        return colourAt(await screenshotOf(page), 2, 2) & 255;
    };
    await until(async () => (await barBlue("light")) > 200);
    await until(async () => (await barBlue("dark")) < 60);
});

const PLACE = { x: 10, y: 10, width: 80, height: 50 };
const RED = solidPicture(80, 50, 0xff0000);

test("a window whose id has passed to another stays closed", async (t) => {
    const { xvfb, server } = await paintedDesktop(t);
    const first = await stopAtEnd(t, startPainter(xvfb.display));
    const id = await first.createWindow(PLACE, { colour: 0xff0000, title: "first" });
    const page = await openPage(t, `${server.url}/?window=${id}`);
    await shows(page, RED);
    await hasText(page.locator("#readout"), /first/);

    await setHidden(page, true);
    await first.stop();
    await until(async () => (await server.json("/screen")).windows.length === 0);
    const second = await stopAtEnd(t, startPainter(xvfb.display));
    assert.equal(await second.createWindow(PLACE, { colour: 0x00ff00, title: "second" }), id);
    const retry = () => page.getByRole("button", { name: "Try again" }).click();
    for (const comeBack of [() => setHidden(page, false), retry, () => page.reload()]) {
        await comeBack();
        assert.match(await reaches(page, "ended"), /has closed.*first|first.*has closed/);
    }
});

test("a monitor that is missing at a reconnection shows once it is back", async (t) => {
    const { xvfb, server, picture } = await paintedDesktop(t);
    const page = await openPage(t, `${server.url}/?monitor=RIGHT`);
    assert.match(await reaches(page, "offline"), /no monitor "RIGHT"/);
    await xvfb.addMonitor("RIGHT", PLACE);
    await shows(page, crop(picture, PLACE));
});

test("a minimised window is called so, and a closed one is not promised back", async (t) => {
    const { xvfb, painter, server } = await paintedDesktop(t);
    const id = await painter.createWindow(PLACE, { colour: 0xff0000 });
    const confined = await startServer(t, ["--display", xvfb.display, "--window", id, "--cursor=0"]);
    await painter.unmap(id);
    const pages = [await openPage(t, `${server.url}/?window=${id}`), await openPage(t, confined.url)];
    for (const page of pages) assert.match(await reaches(page, "offline"), /minimised/);
    await painter.map(id);
    for (const page of pages) await shows(page, RED);
    await painter.close(id);
    for (const page of pages) assert.match(await reaches(page, "ended"), /^(?!.*back).*has closed/);
});

test("the switches start from the server's defaults", async (t) => {
    const { server, picture } = await paintedDesktop(t, ["--gray"]);
    const page = await openPage(t, server.url);
    await until(() => page.locator("#gray").isChecked());
    assert.equal(await page.locator("#cursor").isChecked(), false);
    await page.keyboard.press("g");
    await shows(page, picture);
});

test("before the stream, the viewer asks only for what its page names and for its worker", async (t) => {
    const { server, picture } = await paintedDesktop(t);
    const page = await openPage(t, server.url);
    await shows(page, picture);
    const paths = page.requests.map((request) => new URL(request.url()).pathname.slice(1));
    const html = String(await server.bytes("/"));
    const unnamed = paths.slice(1, paths.indexOf("stream")).filter((path) => !html.includes(`"${path}"`));
    assert.deepEqual(unnamed, ["worker/main.js"]);
});
