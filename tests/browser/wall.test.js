// The wall, with real servers.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    assertSamePicture,
    imageSource,
    reserveDisplay,
    seededPicture,
    solidPicture,
    until,
} from "../support/index.js";
import { hasText, openPage, pixelsOf, shows, streamCount } from "./support/browser.js";
import { freePort, startProxy } from "./support/nginx.js";
import { bearer, paintedDesktop, startServer } from "./support/scenes.js";

const TOKEN = ["--token", "fleet"];

const tileOf = (page, name) =>
    page.locator(".tile", { has: page.getByText(name, { exact: true }) });

function thumbnailShows(tile, expected) {
    const canvas = tile.locator("canvas");
    return until(async () => assertSamePicture(await pixelsOf(canvas), expected, { tolerance: 3 }));
}

test("twenty servers behind one host are all marked, and only one streams", async (t) => {
    const desktop = await paintedDesktop(t, TOKEN);
    const pictures = Array.from({ length: 17 }, (_, i) => seededPicture(160, 90, i));
    const sources = [
        ...pictures.map(imageSource),
        imageSource(solidPicture(160, 90, 0x204060)),
        ["--display", reserveDisplay()],
    ];
    const others = await Promise.all(sources.map((args) => startServer(t, [...args, ...TOKEN])));
    const servers = [...others, desktop.server];
    const walls = servers.flatMap((_, i) => ["--wall", `/kiosk-${i}/`]);
    const host = await startServer(t, [...sources[0], ...TOKEN, ...walls]);
    const routes = Object.fromEntries(servers.map(({ url }, i) => [`/kiosk-${i}/`, url]));
    const proxy = await startProxy(t, { "/": host.url, ...routes });

    const revalidated = new Set();
    const prepare = (page) =>
        page.on("response", (reply) => reply.status() === 304 && revalidated.add(reply.url()));
    const page = await openPage(t, `${proxy.url}/wall?still=2`, { prepare });
    const tile = (i) => tileOf(page, `kiosk-${i}`);
    await page.getByLabel("Token").fill("fleet");
    await page.keyboard.press("Enter");

    await hasText(page.locator("#summary"), /^18 still1 blank1 offline$/);
    await hasText(tile(0), /Still \d+ (s|min)$/);
    await hasText(tile(17), /Blank$/);
    await hasText(tile(18), /(display|X server).*Offline$/i);
    await thumbnailShows(tile(17), solidPicture(160, 90, 0x204060));
    await until(() => revalidated.size === 19);
    const streams = () => page.requests.filter((request) => request.url().includes("/stream"));
    assert.equal(streams().length, 0);

    // With a stream open and a server hung, the others still get through.
    await tile(5).click();
    await shows(page, pictures[5]);
    servers[3].signal("SIGSTOP");
    await desktop.painter.fill({ x: 0, y: 0, width: 330, height: 210 }, 0xe08020);
    await thumbnailShows(tile(19), solidPicture(283, 180, 0xe08020));
    await servers[4].stop();
    await hasText(tile(4), /502.*Offline$/);
    await hasText(tile(3), /does not answer.*Offline$/);
    servers[3].signal("SIGCONT");
    await hasText(tile(3), /Still/);

    assert.deepEqual(
        streams().map((request) => request.url()),
        [`${proxy.url}/kiosk-5/stream`],
    );
    await page.keyboard.press("Escape");
    await streamCount(servers[5], 0, bearer("fleet"));
});

test("servers on other origins show with their own names and tokens", async (t) => {
    const address = `127.0.0.1:${await freePort()}`;
    const picture = seededPicture(160, 90, 1);
    const start = (...args) => startServer(t, [...imageSource(picture), ...args]);
    const allow = ["--allow-origin", `http://${address}`];
    const [open, closed] = await Promise.all([start(...allow, "--token", "own"), start()]);
    const name = "<b>Lobby</b> & café";
    const walls = [
        `${open.url}/?token=own#${encodeURIComponent(name)}`,
        `${open.url}#no-token`,
        `${closed.url}#no-cors`,
    ];
    const host = await start("--listen", address, ...walls.flatMap((url) => ["--wall", url]));
    const page = await openPage(t, `${host.url}/wall?still=3600`);

    await hasText(tileOf(page, name), /Live$/);
    await hasText(tileOf(page, "no-token"), /Locked$/);
    await hasText(tileOf(page, "no-cors"), new RegExp(`--allow-origin ${host.url}.*Offline$`));
    await tileOf(page, name).click();
    await shows(page, picture);

    const opened = page.context().waitForEvent("page");
    await page.getByRole("link", { name: "Open its viewer" }).click();
    await shows(await opened, picture);
    assert.equal((await opened).url(), `${open.url}/`);
});

test("a wall of no servers says how to fill it", async (t) => {
    const server = await startServer(t, imageSource(seededPicture(16, 9, 1)));
    const page = await openPage(t, `${server.url}/wall`);
    await hasText(page.locator("#message"), /empty.*--wall/s);
});
