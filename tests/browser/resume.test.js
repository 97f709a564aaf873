// The viewer goes on from the picture that it holds.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { test } from "node:test";
import { OWN_HOST, atEnd, imageSource, noisePicture, paste, until } from "../support/index.js";
import { openPage, reaches, setHidden, shows, streamCount } from "./support/browser.js";
import { paintedDesktop, startServer } from "./support/servers.js";

/** A third of the noise in these tests, which takes three bytes a pixel. */
const SMALL_BYTES = 330 * 210;

/** Counts the `bytes` of streams, and cuts one off once that passes `cutAt`. With `refusesPost` it is such a proxy. */
async function startLink(t, server) {
    const { hostname, port } = new URL(server.url);
    const link = { bytes: 0, cutAt: Infinity, refusesPost: false };
    const sockets = [];
    const listener = createServer((client) => {
        const upstream = connect(port, hostname);
        let isStream = false;
        sockets.push(client);
        client.on("error", () => {}).on("close", () => upstream.destroy());
        upstream.on("error", () => {}).on("close", () => client.end());
        client.on("data", (bytes) => {
            isStream ||= /^\w+ \/stream/.test(bytes);
            if (link.refusesPost && /^POST /.test(bytes)) client.end("HTTP/1.1 405 No\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
            else upstream.write(bytes);
        });
        upstream.on("data", (bytes) => {
            if (!isStream) return void client.write(bytes);
            client.write(bytes.subarray(0, link.cutAt - link.bytes));
            link.bytes += bytes.length;
            if (link.bytes < link.cutAt) return;
            link.cutAt = Infinity;
            upstream.destroy();
        });
    });
    await once(listener.listen(0, OWN_HOST), "listening");
    atEnd(t, () => (listener.close(), sockets.forEach((socket) => socket.destroy())));
    return Object.assign(link, { url: `http://${OWN_HOST}:${listener.address().port}` });
}

const isExact = (page) => until(() => page.locator("tilecast-view").evaluate(({ state, exact }) => state === "live" && exact));

/** Runs in the page. It keeps the most black pixels that any picture has had. */
function watchForBlack(view) {
    view.addEventListener("picture", () => {
        const { data } = view.canvas.getContext("2d").getImageData(0, 0, view.canvas.width, view.canvas.height);
        const black = new Uint32Array(data.buffer).filter((pixel) => (pixel & 0xffffff) === 0).length;
        view.mostBlack = Math.max(view.mostBlack ?? 0, black);
    });
}

test("a return to a tab costs what has changed, shows no black, and a cut or a proxy that refuses POST spoils nothing", async (t) => {
    const { server, painter } = await paintedDesktop(t);
    const picture = noisePicture(330, 210, 1);
    await painter.put(picture);
    const link = await startLink(t, server);
    const page = await openPage(t, link.url);
    await shows(page, picture);

    async function bytesOfReturn(whileAway = () => {}) {
        await setHidden(page, true);
        await streamCount(server, 0);
        await whileAway();
        link.bytes = 0;
        await setHidden(page, false);
        await isExact(page);
        await shows(page, picture);
        return link.bytes;
    }
    async function drawNoise(side, seed) {
        await painter.put(noisePicture(side, side, seed), 5, 5);
        paste(picture, noisePicture(side, side, seed), 5, 5);
    }
    assert.ok((await bytesOfReturn()) < SMALL_BYTES);
    assert.ok((await bytesOfReturn(() => drawNoise(50, 2))) < SMALL_BYTES);

    const view = page.locator("tilecast-view");
    await view.evaluate(watchForBlack);
    await bytesOfReturn(() => drawNoise(200, 4));
    assert.ok((await view.evaluate(({ mostBlack }) => mostBlack)) < 10);

    link.cutAt = link.bytes + 8000;
    await drawNoise(100, 3);
    await shows(page, picture);
    assert.equal(link.cutAt, Infinity);

    link.refusesPost = true;
    assert.ok((await bytesOfReturn()) > SMALL_BYTES);
});

test("it resumes from a server that has restarted", async (t) => {
    const picture = noisePicture(330, 210, 1);
    const first = await startServer(t, imageSource(picture));
    const link = await startLink(t, first);
    const page = await openPage(t, link.url);
    await shows(page, picture);
    await first.stop();
    await reaches(page, "reconnecting");

    link.bytes = 0;
    paste(picture, noisePicture(9, 9, 2), 320, 200);
    await startServer(t, [...imageSource(picture), "--listen", new URL(first.url).host]);
    await shows(page, picture);
    assert.ok(link.bytes < SMALL_BYTES, `${link.bytes} bytes`);
});
