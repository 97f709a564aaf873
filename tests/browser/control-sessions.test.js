// How a page comes to be in control, keeps that over a reload or a broken link, and shares it with others.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    CONTROL_FLAGS, CONTROL_TOKEN, OWN_HOST, desktopWithXterm, startTilecast, stopAtEnd, until,
} from "../support/index.js";
import { hasText, openPage, reaches } from "./support/browser.js";
import { startConfNginx } from "./support/nginx.js";

const LINK = `#control=${CONTROL_TOKEN}`;
const barSays = (page, words) => hasText(page.locator(".control-bar"), words);
const controlStateIs = (page, state) => page.locator(`tilecast-view[control-state=${state}]`).waitFor();

async function desktopFor(t, args = []) {
    const desktop = await desktopWithXterm(t, { args: ["--control-idle=3600", ...args] });
    await desktop.xvfb.client("xset", "r", "off");
    return desktop;
}

/** Reloads, and types while the page's main script has yet to come. */
async function typeDuringReload(page, text, meanwhile) {
    let release;
    const typed = new Promise((resolve) => (release = resolve));
    await page.route("**/viewer/main.js", (route) => typed.then(() => route.continue()), { times: 1 });
    await page.reload({ waitUntil: "commit" });
    await page.evaluate(() => import(new URL("pages/viewer/early-keys.js", location.href)).then(() => {}));
    await page.keyboard.type(text);
    await meanwhile?.();
    release();
}

test("behind conf/nginx.conf a link opens in control, which survives a reload with no token stored", async (t) => {
    const { server, xterm } = await desktopFor(t, ["--token=sesame"]);
    const nginx = await stopAtEnd(t, startConfNginx(server.url, server.url));
    const address = `https://${nginx.address}/lobby/`;
    const page = await openPage(t, address + LINK, { ignoreHTTPSErrors: true });
    await controlStateIs(page, "on");
    await page.keyboard.type("one ");
    await xterm.receives("one ");

    // However slowly the page loads on a busy machine, its keys then do not count as old.
    await page.addInitScript(() => Object.defineProperty(Event.prototype, "timeStamp", { get: () => performance.now() }));
    await typeDuringReload(page, "git log\n");
    await controlStateIs(page, "on");
    await page.keyboard.type("two");
    await xterm.receives("git log\ntwo");
    assert.equal(page.url(), address);
    // A duplicate of the tab would get this store, and so only watch.
    const kept = await page.evaluate(() => JSON.stringify([sessionStorage, localStorage, document.cookie]));
    assert.doesNotMatch(kept + page.requests.map((request) => request.url().split("#")[0]), /control-0123|tilecast-ticket/);

    await page.keyboard.press("Control+Alt+k");
    await page.reload();
    await reaches(page, "live");
    assert.equal(await page.locator("tilecast-view").evaluate((view) => view.control), false);
    await page.goto(`${address}?control=${CONTROL_TOKEN}`);
    await page.locator("#control:not([hidden])").waitFor();
    assert.equal(await page.locator("tilecast-view").evaluate((view) => view.control), false);
});

test("after a restart, a page goes on if it has the token, and else asks and says what was not sent", async (t) => {
    const { xvfb, xterm } = await desktopFor(t);
    const start = () => stopAtEnd(t, startTilecast(["--display", xvfb.display, "--engine=cpu", `--listen=${OWN_HOST}:8427`, ...CONTROL_FLAGS]));
    let server = await start();
    const page = await openPage(t, `${server.url}/${LINK}`);
    await controlStateIs(page, "on");
    await server.stop();
    await controlStateIs(page, "paused");
    server = await start();
    await controlStateIs(page, "on");
    await page.keyboard.type("again");
    await xterm.receives("again");

    await typeDuringReload(page, "git log", () => server.stop().then(start));
    await barSays(page, /expired, or the server has restarted/);
    await hasText(page.locator("#note"), /has not been sent/);
    assert.equal(new URL(page.url()).search, "");
    assert.equal(xterm.typed(), "again");
});

test("a second person sees who is in control, waits, and goes on when they stop", async (t) => {
    const { server, xterm } = await desktopFor(t);
    const ada = await openPage(t, `${server.url}/${LINK}&name=Ada%20<b>`);
    await until(async () => (await server.json("/stats")).holder);
    const other = await openPage(t, server.url);
    await hasText(other.locator("#holder"), /Ada <b>. is in control/);
    await other.evaluate((link) => (location.hash = link), LINK);
    await controlStateIs(other, "waiting");
    await barSays(other, /Ada <b>. is in control/);
    await other.mouse.move(300, 300);
    await other.keyboard.type("go");
    await ada.keyboard.type("mine ");
    await ada.getByRole("button", { name: "Stop" }).click();
    await controlStateIs(other, "on");
    await other.keyboard.type("yours");
    await xterm.receives("mine yours");
    assert.equal(new URL(other.url()).search, "");
});

test("typing waits for no reply, and a socket that breaks is replaced, with a word about what was lost", async (t) => {
    const { server, xterm } = await desktopFor(t);
    const link = { passesUp: true, passesDown: true };
    const prepare = (page) => page.routeWebSocket("**/control", (socket) => {
        const upstream = socket.connectToServer();
        socket.onMessage((message) => link.passesUp && upstream.send(message));
        upstream.onMessage((message) => link.passesDown && socket.send(message));
        Object.assign(link, { passesUp: true, passesDown: true, cut: () => socket.close() });
    });
    const page = await openPage(t, `${server.url}/${LINK}`, { prepare });
    await controlStateIs(page, "on");
    link.passesDown = false;
    await page.keyboard.type("unanswered ");
    await xterm.receives("unanswered ");

    link.passesUp = false;
    await page.keyboard.type("lost ");
    await link.cut();
    await barSays(page, /Some input was lost/);
    await page.keyboard.type("next");
    await xterm.receives("next");
});
