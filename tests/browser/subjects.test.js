// The viewer keeps to the window or monitor that was chosen, and says what has become of it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { crop, keeper, solidPicture, startPainter, until } from "../support/index.js";
import { hasText, openPage, reaches, setHidden, shows } from "./support/browser.js";
import { paintedDesktop, startServer } from "./support/scenes.js";

const PLACE = { x: 10, y: 10, width: 80, height: 50 };
const RED = solidPicture(80, 50, 0xff0000);

test("a window whose id has passed to another stays closed", async (t) => {
    const { xvfb, server } = await paintedDesktop(t);
    const first = await keeper(t)(startPainter(xvfb.display));
    const id = await first.createWindow(PLACE, { colour: 0xff0000, title: "first" });
    const page = await openPage(t, `${server.url}/?window=${id}`);
    await shows(page, RED);
    await hasText(page.locator("#readout"), /first/);

    await setHidden(page, true);
    await first.stop();
    await until(async () => (await server.json("/screen")).windows.length === 0);
    const second = await keeper(t)(startPainter(xvfb.display));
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
