// Which of the viewer's clipboard and the screen's is pasted. tests/desktops/clipboard.test.js has whole browsers.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    CONTROL_TOKEN, assertSamePicture, controlledDesktop, copyTo, decodePng, desktopWithXterm, noisePng, pasteFrom,
    startEditor, startSlowLink, stopAtEnd, until,
} from "../support/index.js";
import { openPage, setHidden } from "./support/browser.js";

const PNG = { type: "image/png" };

async function inControl(t, url, permissions = ["clipboard-read", "clipboard-write"]) {
    const calls = [];
    const note = ({ payload }) => /"type":"call"/.test(payload) && calls.push(JSON.parse(payload));
    const prepare = (blank) => blank.on("websocket", (socket) => socket.on("framesent", note));
    const page = await openPage(t, `${url}/#control=${CONTROL_TOKEN}`, { permissions, prepare });
    await page.locator("tilecast-view[control-state=on]").waitFor();
    const field = page.getByLabel("Keys for the screen");
    return {
        page,
        reads: () => calls.filter(({ name }) => name === "read_clipboard"),
        copy: (text) => page.evaluate((it) => navigator.clipboard.writeText(it), text),
        holds: (text) => until(async () => assert.equal(await page.evaluate(() => navigator.clipboard.readText()), text)),
        away: (action) => field.blur().then(action).then(() => field.focus()),
    };
}

test("the newer clipboard is pasted, and only a remote copy changes the local one", async (t) => {
    const { xvfb, server, xterm } = await desktopWithXterm(t);
    await copyTo(t, xvfb, "old");
    const { page, reads, copy, holds, away } = await inControl(t, server.url);
    /** To xterm Ctrl+V is a character, which shows that the paste is over. */
    async function pastes(text) {
        await page.keyboard.press("Control+v");
        await xterm.receives("\x16");
        assert.equal(String(await pasteFrom(xvfb)), text);
    }

    await copy("from here");
    await page.keyboard.press("Control+c");
    await xterm.receives("\x03");
    assert.equal(String(await pasteFrom(xvfb)), "old");
    await page.keyboard.press("Shift+Insert");
    await xterm.receives("from here");
    assert.deepEqual(reads(), []);

    const owner = await copyTo(t, xvfb, "from a menu 世界\n");
    await holds("from a menu 世界\n");
    await setHidden(page, true);
    await page.locator("tilecast-view[control-state=paused]").waitFor();
    await setHidden(page, false);
    await page.locator("tilecast-view[control-state=on]").waitFor();
    await pastes("from a menu 世界\n");
    assert.equal(String(await pasteFrom(xvfb, "TARGETS")), "TARGETS\nUTF8_STRING\n", "its program has lost it");

    await owner.stop();
    await until(() => page.keyboard.press("Control+v").then(() => xterm.receives("\x16")).then(() => pasteFrom(xvfb)));
    await pastes("from a menu 世界\n");

    await copyTo(t, xvfb, "private", { type: "application/x-private" });
    await page.keyboard.press("Control+v");
    await xterm.receives("\x16");
    assert.equal(String(await pasteFrom(xvfb, "application/x-private")), "private");

    await away(async () => {
        await copy("copied elsewhere");
        await copyTo(t, xvfb, "copied by an agent");
        await page.getByRole("button", { name: "Clipboard" }).click();
        await until(async () => assert.equal(await page.getByLabel("The screen's clipboard").inputValue(), "copied by an agent"));
    });
    await pastes("copied elsewhere");

    // As in a busy Firefox.
    await page.getByLabel("Keys for the screen").evaluate(async (field) => {
        const [key, clipboardData] = [{ key: "v", code: "KeyV", ctrlKey: true }, new DataTransfer()];
        field.dispatchEvent(new KeyboardEvent("keydown", key));
        await new Promise((resolve) => setTimeout(resolve, 50));
        clipboardData.setData("text/plain", "late");
        field.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        field.dispatchEvent(new KeyboardEvent("keyup", key));
    });
    await xterm.receives("\x16");
    assert.equal(String(await pasteFrom(xvfb)), "late");
});

test("a paste that comes before the news of a remote copy leaves that alone", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    const editor = await stopAtEnd(t, startEditor(xvfb));
    const link = await stopAtEnd(t, startSlowLink(server.url, { mbits: 50, roundTripMs: 300 }));
    const { page, copy, holds } = await inControl(t, link.url);
    await editor.press("ctrl+a");
    await editor.hasSelected("old");
    await copy("stale");
    for (const keys of ["Control+c", "End", "Control+v"]) await page.keyboard.press(keys);
    await editor.holds("oldold", () => page.keyboard.press("Control+s"));
    await holds("old");

    await copy("new");
    for (const keys of ["Control+a", "Control+v"]) await page.keyboard.press(keys);
    await editor.holds("new", () => page.keyboard.press("Control+s"));
});

test("a picture comes over in pieces that keys pass, and is not sent back", async (t) => {
    const { xvfb, server, xterm } = await desktopWithXterm(t);
    const link = await stopAtEnd(t, startSlowLink(server.url, { mbits: 50 }));
    const { page, reads } = await inControl(t, link.url);
    const picture = noisePng(450); // Over 1 MB, xclip would serve only one reader at a time.
    link.setRate(0.1);
    await copyTo(t, xvfb, picture, PNG);
    await until(() => reads().length > 1);
    await page.keyboard.press("a");
    await xterm.receives("a");
    await page.mouse.click(450, 300);
    assert.deepEqual(reads().slice(0, 2).map(({ fields }) => [fields.offset, fields.max_bytes]), [[0, 8192], [8192, 8192]]);

    link.setRate(200);
    const local = () =>
        page.evaluate(async () => {
            const blob = await (await navigator.clipboard.read())[0].getType("image/png");
            return new Uint8Array(await blob.arrayBuffer()).toBase64();
        });
    assertSamePicture(decodePng(Buffer.from(await until(local), "base64")), decodePng(picture));
    await page.keyboard.press("Control+v");
    await xterm.receives("\x16");
    assert.equal(String(await pasteFrom(xvfb, "TARGETS")), "TARGETS\nimage/png\n");
});

test("the clipboard box shows a picture, and a paste does not undo its text", async (t) => {
    const { xvfb, server, xterm } = await desktopWithXterm(t);
    await copyTo(t, xvfb, noisePng(90), PNG);
    const { page, copy } = await inControl(t, server.url);
    await copy("stale");
    await page.getByRole("button", { name: "Clipboard" }).click();
    await until(async () => assert.equal(await page.getByAltText("The picture").evaluate((it) => it.naturalWidth), 90));
    await page.keyboard.type("typed");
    await page.getByRole("button", { name: "Send to the screen" }).click();
    await page.keyboard.press("Shift+Insert");
    await xterm.receives("typed");
});
