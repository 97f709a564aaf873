// The real viewer, and noVNC, in a Chromium of their own.
import { once } from "node:events";
import { connect } from "node:net";
import { chromium } from "playwright-core";
import { freePort } from "../../tests/browser/support/nginx.js";
import { Program, findBrowser, until } from "../../tests/support/index.js";

export const OUR_CANVAS = "tilecast-view [part=picture]";
export const NOVNC_CANVAS = "#screen canvas";

/** Gives `{page, stop}`. */
export async function openViewer(url) {
    const args = ["--disable-gpu", "--force-color-profile=srgb", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
    const browser = await chromium.launch({ executablePath: await findBrowser("chromium"), args });
    const page = await browser.newPage({ viewport: { width: 960, height: 600 }, ignoreHTTPSErrors: true });
    await page.goto(url);
    return { page, stop: () => browser.close() };
}

const listens = (port) => until(async () => (await once(connect(port, "127.0.0.1").end(), "connect")) && true);

const VNC_SERVERS = {
    tigervnc: (port) => ["X0tigervnc", ["-rfbport", port, "-localhost", "-SecurityTypes", "None"]],
    x11vnc: (port) => ["x11vnc", ["-rfbport", port, "-localhost", "-nopw", "-forever", "-shared", "-quiet"]],
};

/** A VNC server at its defaults, and noVNC for it at `url + path`. Gives `{url, path, server, stop}`. */
export async function startNoVnc(name, xvfb) {
    const [vncPort, webPort] = [await freePort(), await freePort()];
    const server = new Program(...VNC_SERVERS[name](vncPort), { env: { DISPLAY: xvfb.display } });
    const proxy = new Program("websockify", ["--web=/usr/share/novnc", `127.0.0.1:${webPort}`, `127.0.0.1:${vncPort}`]);
    await Promise.all([listens(vncPort), listens(webPort)]);
    const stop = () => Promise.all([proxy.stop(), server.stop()]);
    return { url: `http://127.0.0.1:${webPort}`, path: "/vnc_lite.html?scale=true", server, stop };
}
