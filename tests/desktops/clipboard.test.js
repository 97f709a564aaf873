// The viewer's clipboard in whole browsers, with no permission granted. Each runs on a display of its own, whose
// clipboard is the local one.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    CONTROL_TOKEN, act, assertSamePicture, controlledDesktop, copyTo, decodePng, desktopWithXterm, key, noisePng, pasteFrom,
    scratchFolder, startOpenbox, stopAtEnd, until,
} from "../support/index.js";
import { START_MS, launchProbe } from "./probe.js";
import { INSECURE_HOST, chromium, firefox } from "./programs.js";

const PNG = { type: "image/png" };
const X11_CLIENT = { GDK_BACKEND: "x11", WAYLAND_DISPLAY: undefined, DBUS_SESSION_BUS_ADDRESS: "unix:path=/dev/null", NO_AT_BRIDGE: "1" };

const holdsText = async (xvfb, text) => assert.equal(String(await pasteFrom(xvfb)), text);
const holdsPicture = async (xvfb, png) => assertSamePicture(decodePng(await pasteFrom(xvfb, PNG.type)), decodePng(png));

for (const [name, browser, host] of [
    ["Chromium", chromium, "127.0.0.1"],
    ["Chromium", chromium, INSECURE_HOST],
    ["Firefox", firefox, "127.0.0.1"],
    ["Firefox", firefox, INSECURE_HOST],
]) {
    test(`${name} carries the clipboard both ways, from a page on ${host}`, async (t) => {
        const remote = await desktopWithXterm(t, { args: ["--allow-host", INSECURE_HOST] });
        const local = await controlledDesktop(t, { screen: { width: 900, height: 700 } });
        await stopAtEnd(t, startOpenbox(local.xvfb));
        const [home, page] = [scratchFolder(), `http://${host}:${new URL(remote.server.url).port}/#control=${CONTROL_TOKEN}`];
        await stopAtEnd(t, launchProbe(await browser({ home, page }), { ...X11_CLIENT, DISPLAY: local.xvfb.display, HOME: home }));
        const press = (keys) => act(local.server, [key(keys)]);
        await until(() => press("period").then(() => assert.match(remote.xterm.typed(), /\./)), { timeoutMs: START_MS, intervalMs: 500 });
        /** The server refuses the keys of a browser that stalls for seconds, and its user would try again. */
        async function paste() {
            const count = () => remote.xterm.typed().split("\x16").length;
            const before = count();
            const hasArrived = () => until(() => count() > before, { timeoutMs: 5000 });
            await until(() => press("ctrl+v").then(hasArrived), { timeoutMs: START_MS });
        }
        /** A browser may set the clipboard only after a key, as there is one in any real copy. */
        const comesOver = (check) => until(() => press("period").then(check));
        /** A busy browser may give up on reading its clipboard. */
        const goesOver = (check) => until(() => paste().then(check));

        await copyTo(t, local.xvfb, "from here 世界");
        await goesOver(() => holdsText(remote.xvfb, "from here 世界"));
        await copyTo(t, remote.xvfb, "from there 世界");
        await comesOver(() => holdsText(local.xvfb, "from there 世界"));

        const [ours, theirs] = [noisePng(300), noisePng(300)];
        await copyTo(t, local.xvfb, ours, PNG);
        await goesOver(() => holdsPicture(remote.xvfb, ours));
        await copyTo(t, remote.xvfb, theirs, PNG);
        if (host !== INSECURE_HOST) await comesOver(() => holdsPicture(local.xvfb, theirs));
        await paste();
        assert.ok((await pasteFrom(remote.xvfb, PNG.type)).equals(theirs));
    });
}
