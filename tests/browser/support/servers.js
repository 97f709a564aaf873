// Screens and sites to point the browser at. Each lasts until its test ends.
import { once } from "node:events";
import { createServer } from "node:http";
import {
    OWN_HOST, atEnd, crop, noisePicture, paint, paste, seededPicture, startDesktop, startSlowLink, startTilecast,
    stopAtEnd,
} from "../../support/index.js";

/** A page goes on asking for a server that has stopped, so its port must not pass to another test's. */
const withAddress = (args) => (args.includes("--listen") ? args : [...args, "--listen", `${OWN_HOST}:0`]);

export function bearer(token) {
    return { headers: { Authorization: `Bearer ${token}` } };
}

/** A desktop that shows `picture`, served without its pointer. Its size is no multiple of a tile. */
export async function paintedDesktop(t, args = [], { display } = {}) {
    const screen = { width: 330, height: 210, display };
    const desktop = await stopAtEnd(t, startDesktop({ screen, args: ["--cursor=0", ...withAddress(args)] }));
    desktop.picture = seededPicture(screen.width, screen.height, 1);
    await desktop.painter.put(desktop.picture);
    return desktop;
}

export const startServer = (t, args) => stopAtEnd(t, startTilecast(withAddress(args)));

/** Somebody else's site. It serves `site.files`, which map paths to HTML, bytes or a handler. */
export async function startSite(t) {
    const site = { files: {}, headers: {} };
    const server = createServer((request, response) => {
        const body = site.files[request.url];
        if (typeof body === "function") return body(response);
        const type = typeof body === "string" ? "text/html" : "application/octet-stream";
        return response
            .writeHead(body ? 200 : 404, { "Content-Type": type, ...site.headers })
            .end(body);
    });
    await once(server.listen(0, OWN_HOST), "listening");
    atEnd(t, () => {
        server.close();
        server.closeAllConnections();
    });
    return Object.assign(site, { url: `http://${OWN_HOST}:${server.address().port}` });
}

/** A painted desktop, and a `link` to it of 1.5 Mbit/s. */
export async function desktopOnSlowLink(t) {
    const desktop = await paintedDesktop(t);
    const link = await stopAtEnd(t, startSlowLink(desktop.server.url, { mbits: 1.5 }));
    return { ...desktop, link };
}

/** Changes a painted desktop in each way that has its own coding. `shows` waits for each result. The last is 201x133. */
export async function drawScrollAndResize({ xvfb, painter, picture }, shows) {
    await shows(picture);
    for (const [x, y] of [[0, 0], [300, 190], [60, 60]]) {
        const speck = noisePicture(30, 20, x);
        await painter.put(speck, x, y);
        paste(picture, speck, x, y);
    }
    await shows(picture);

    const tall = seededPicture(330, 400, 2);
    const scrolledBy = (y) => crop(tall, { x: 0, y, width: 330, height: 210 });
    for (let y = 0; y <= 140; y += 7) await painter.put(scrolledBy(y));
    await shows(scrolledBy(140));

    await xvfb.resize(201, 133);
    await shows(await paint(painter, { width: 201, height: 133 }, 3));
}
