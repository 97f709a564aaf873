// The wall, with real servers.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    assertSamePicture, imageSource, reserveDisplay, seededPicture, solidPicture, until,
} from "../support/index.js";
import { hasText, openPage, pixelsOf, reaches, shows, streamCount } from "./support/browser.js";
import { reserveAddress, startProxy } from "./support/nginx.js";
import { bearer, paintedDesktop, startServer } from "./support/servers.js";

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
    await page.setViewportSize({ width: 240, height: 600 });
    for (const badge of await page.locator("#summary .badge").all()) {
        const [box, room] = [await badge.boundingBox(), await page.locator("header").boundingBox()];
        assert.ok(box.x + box.width <= room.width && box.y + box.height <= room.height);
    }
    await page.setViewportSize({ width: 900, height: 600 });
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
    await hasText(tile(4), /server is not running.*Offline$/);
    await hasText(tile(3), /does not answer.*Offline$/);
    servers[3].signal("SIGCONT");
    await hasText(tile(3), /Still/);

    assert.deepEqual(streams().map((request) => request.url().split("?")[0]), [`${proxy.url}/kiosk-5/stream`]);
    await page.keyboard.press("Escape");
    await streamCount(servers[5], 0, bearer("fleet"));
});

test("servers on other origins show with their own names and tokens", async (t) => {
    const address = reserveAddress();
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
    await hasText(tileOf(page, "no-cors"), new RegExp(`--allow-origin ${host.url}.*Refused$`));
    await tileOf(page, name).click();
    await shows(page, picture);

    const opened = page.context().waitForEvent("page");
    await page.getByRole("link", { name: "Open its viewer" }).click();
    await shows(await opened, picture);
    assert.equal((await opened).url(), `${open.url}/`);
});

/** A wall's host and its kiosks. Each `restart` brings one back on its address, with other flags. */
function planFleet(t, pictures) {
    const start = (picture, args) => {
        const listen = ["--listen", reserveAddress()];
        const flags = [...imageSource(picture), ...listen, ...args];
        let server;
        const restart = async (...more) => {
            await server?.stop();
            server = await startServer(t, [...flags, ...more]);
        };
        return { url: `http://${listen[1]}`, restart };
    };
    const host = start(pictures[0], []);
    const kiosks = pictures.map((picture) => start(picture, ["--allow-origin", host.url]));
    const walls = kiosks.map(({ url }, i) => ["--wall", `${url}#kiosk-${i}`]);
    return { host, kiosks, walls };
}

async function enter(place, token) {
    await place.getByLabel("Token").fill(token);
    await place.getByRole("button", { name: "Connect" }).click();
}

test("when tokens change under an open wall, it asks, and recovers by itself", async (t) => {
    const pictures = [1, 2].map((seed) => seededPicture(160, 90, seed));
    const { host, kiosks } = planFleet(t, pictures);
    const routes = Object.fromEntries(kiosks.map(({ url }, i) => [`/kiosk-${i}/`, url]));
    const proxy = await startProxy(t, { "/": host.url, ...routes });
    const useToken = (token) =>
        Promise.all([
            host.restart("--token", token, ...Object.keys(routes).flatMap((path) => ["--wall", path])),
            ...kiosks.map((kiosk) => kiosk.restart("--token", token)),
        ]);
    await useToken("old");
    const page = await openPage(t, `${proxy.url}/wall?still=3600#token=old`);
    const [summary, prompt, dialog] = ["#summary", "#prompt", "dialog"].map((it) => page.locator(it));
    await hasText(summary, /^2 live$/);

    await host.restart("--token", "own", ...Object.keys(routes).flatMap((path) => ["--wall", path]));
    await hasText(prompt, /This wall needs a token/);
    await enter(prompt, "own");
    await prompt.waitFor({ state: "hidden" });
    await page.reload();
    await hasText(summary, /^2 live$/);

    await useToken("new");
    await hasText(summary, /^2 locked$/);
    await hasText(prompt, /This wall needs a token/);
    await enter(prompt, "wrong");
    await hasText(prompt.getByRole("alert"), /not accepted/);
    await enter(prompt, "new");
    await hasText(summary, /^2 live$/);
    await prompt.waitFor({ state: "hidden" });

    await kiosks[1].restart("--token", "odd");
    await hasText(prompt, /1 screen needs a token/);
    await enter(prompt, "wrong");
    await hasText(prompt.getByRole("alert"), /not accepted/);
    await tileOf(page, "kiosk-1").click();
    await reaches(page, "unauthorized");
    const polls = () => page.requests.filter((request) => request.url().endsWith("/kiosk-1/stats")).length;
    const before = polls();
    await until(() => polls() > before + 6);
    assert.equal(await dialog.locator(".token-form p").textContent(), "");
    await kiosks[1].restart("--token", "new");
    await shows(page, pictures[1]);
    await kiosks[1].restart("--token", "odd");
    await enter(dialog, "wrong");
    await hasText(dialog.getByRole("alert"), /not accepted/);
    await enter(dialog, "odd");
    await reaches(page, "live");
    await page.reload();
    await hasText(summary, /^2 live$/);
});

test("each token goes only to the origin that it was given for", async (t) => {
    const { host, kiosks, walls } = planFleet(t, [1, 2].map((seed) => seededPicture(160, 90, seed)));
    await Promise.all([host, ...kiosks].map((it) => it.restart("--token", `for-${new URL(it.url).port}`, ...(it === host ? walls.flat() : []))));
    const page = await openPage(t, `${host.url}/wall?still=3600`);
    const [summary, prompt] = ["#summary", "#prompt"].map((it) => page.locator(it));
    await hasText(prompt, /This wall needs a token/);
    await enter(prompt, `for-${new URL(host.url).port}`);
    for (const before of [/^2 locked$/, /^1 live1 locked$/]) {
        await hasText(summary, before);
        const [, port] = (await page.locator("#prompt-title").textContent()).match(/^1 screen needs the token of .*:(\d+)$/);
        await enter(prompt, `for-${port}`);
    }
    await hasText(summary, /^2 live$/);
    await page.reload();
    await hasText(summary, /^2 live$/);
    const sent = page.requests.filter((request) => request.headers().authorization);
    const pairs = sent.map((request) => `${new URL(request.url()).port}: ${request.headers().authorization}`);
    const ports = [host, ...kiosks].map(({ url }) => new URL(url).port);
    assert.deepEqual(new Set(pairs), new Set(ports.map((port) => `${port}: Bearer for-${port}`)));
});

test("an open wall follows its list, and Back closes an enlarged tile", async (t) => {
    const pictures = [1, 2].map((seed) => seededPicture(160, 90, seed));
    const { host, kiosks, walls } = planFleet(t, pictures);
    await Promise.all([host.restart(...walls[0]), ...kiosks.map((kiosk) => kiosk.restart())]);
    const page = await openPage(t, `${host.url}/wall?still=3600`);
    const dialog = page.locator("dialog");
    await tileOf(page, "kiosk-0").click();
    await shows(page, pictures[0]);
    await page.goBack();
    await dialog.waitFor({ state: "hidden" });
    await page.goForward();
    await shows(page, pictures[0]);
    await page.keyboard.press("Escape");
    await until(() => page.evaluate(() => !history.state?.enlarged));

    await host.restart(...walls.flat());
    await hasText(page.locator("#grid"), /^kiosk-0Livekiosk-1Live$/);
    // The policy that the page came with barred the new kiosk, until the wall reloaded itself.
    page.faults = page.faults.filter((fault) => !fault.includes(kiosks[1].url));
    await tileOf(page, "kiosk-1").click();
    await shows(page, pictures[1]);
    await host.restart(...walls[0]);
    await hasText(page.locator("#grid"), /^kiosk-0Live$/);
    await dialog.waitFor({ state: "hidden" });

    await page.goBack(); // To the entry that the wall reloaded.
    await page.reload();
    await hasText(page.locator("#grid"), /^kiosk-0Live$/);
    await host.restart(...walls.flat());
    await hasText(page.locator("#grid"), /^kiosk-0Livekiosk-1Live$/);
    page.faults = page.faults.filter((fault) => !fault.includes(kiosks[1].url));
});

test("a wall of no servers says how to fill it", async (t) => {
    const server = await startServer(t, imageSource(seededPicture(16, 9, 1)));
    const page = await openPage(t, `${server.url}/wall`);
    await hasText(page.locator("#message"), /empty.*--wall/s);
});
