// What the viewer does and says when something is wrong, or nobody is looking.
import assert from "node:assert/strict";
import { test } from "node:test";
import { untilClients } from "../e2e/server-support.js";
import {
    imageSource, openStream, paste, reserveDisplay, seededPicture, solidPicture, startPainter, startXvfb, stopAtEnd,
    until,
} from "../support/index.js";
import { hasText, openPage, reaches, setHidden, shows, streamCount } from "./support/browser.js";
import { paintedDesktop, startServer } from "./support/servers.js";
import { useSources } from "./support/sources.js";

const PICTURE = seededPicture(200, 120, 1);

test("it says why the screen is offline, and shows it whenever it is there", async (t) => {
    const display = reserveDisplay();
    const server = await startServer(t, ["--display", display, "--cursor=0"]);
    const page = await openPage(t, server.url);

    for (const picture of [PICTURE, seededPicture(150, 170, 2)]) {
        const words = await reaches(page, "offline");
        assert.match(words, /^The screen is offline.*(display|X server)/i);
        assert.match(await page.title(), /^Offline/);
        const xvfb = await stopAtEnd(t, startXvfb({ display, width: picture.width, height: picture.height }));
        const painter = await stopAtEnd(t, startPainter(display));
        await painter.put(picture);
        await shows(page, picture);
        assert.equal(await reaches(page, "live"), "");
        await painter.stop();
        await xvfb.stop();
    }
});

test("it reconnects to a server that comes back, keeping the last picture meanwhile", async (t) => {
    const first = await startServer(t, imageSource(PICTURE));
    const page = await openPage(t, first.url);
    await shows(page, PICTURE);
    await first.stop();
    assert.match(await reaches(page, "reconnecting"), /^Reconnecting/);
    await hasText(page.locator(".words"), /cannot be reached/);
    await shows(page, PICTURE);

    const next = seededPicture(90, 140, 2);
    await startServer(t, [...imageSource(next), "--listen", new URL(first.url).host]);
    await shows(page, next);
    await hasText(page.locator("#status"), /^Live$/);
});

test("it waits for a busy server, and gives up on a connection that has gone silent", async (t) => {
    const server = await startServer(t, [...imageSource(PICTURE), "--max-clients", 1]);
    const rival = await openStream(server);
    const page = await openPage(t, server.url);
    assert.match(await reaches(page, "busy"), /^The server is busy.*--max-clients/);

    // The worker's clock runs fast from here on.
    await page.workers()[0].evaluate(() => {
        const { setTimeout } = self;
        self.setTimeout = (action, ms) => setTimeout(action, ms / 8);
    });
    await rival.stop();
    await shows(page, PICTURE);
    server.signal("SIGSTOP");
    await hasText(page.locator(".words"), /^Reconnecting.*gone silent/);
    server.signal("SIGCONT");
    await reaches(page, "live");
});

test("a view that the server refuses shows its reason, as text", async (t) => {
    const server = await startServer(t, imageSource(PICTURE));
    const query = `?${new URLSearchParams({ scale: "<b>big</b>" })}`;
    const reason = await server.refusal(`/stream${query}`, 400);
    assert.match(reason, /<b>big<\/b>/);
    const page = await openPage(t, `${server.url}/${query}`);
    assert.equal(await reaches(page, "refused"), `This view cannot be shown${reason}`);
    await page.getByRole("button", { name: "Show the whole screen" }).click();
    await shows(page, PICTURE);
});

test("it asks for the token, and keeps it for the tab alone", async (t) => {
    const server = await startServer(t, [...imageSource(PICTURE), "--token", "open-sesame"]);
    const page = await openPage(t, server.url);
    assert.equal(await reaches(page, "unauthorized"), "This screen needs a token");
    await page.keyboard.type("gift1\n"); // Each of these is a shortcut, outside the field.
    await hasText(page.getByRole("alert"), /not accepted/);
    await page.getByLabel("Token").fill(" open-sesame ");
    await page.getByRole("button", { name: "Connect" }).click();
    await shows(page, PICTURE);
    assert.equal(page.url(), `${server.url}/`);

    await page.reload();
    await shows(page, PICTURE);
    const stores = await page.evaluate(() => [
        Object.values(sessionStorage),
        localStorage.length,
        document.cookie,
    ]);
    assert.deepEqual(stores, [["open-sesame"], 0, ""]);
});

test("what cannot be a token is refused in words, and the right one still works", async (t) => {
    const server = await startServer(t, [...imageSource(PICTURE), "--token", "open-sesame"]);
    const huge = "é".repeat(100_000);
    for (const token of [huge, "a%0Ab"]) {
        await reaches(await openPage(t, `${server.url}/#token=${token}`), "unauthorized");
    }
    const page = await openPage(t, server.url);
    await page.getByLabel("Token").fill(huge);
    await page.keyboard.press("Enter");
    await hasText(page.getByRole("alert"), /too long/);
    await page.evaluate((token) => sessionStorage.setItem("tilecast-token:/", token), huge);
    await page.reload();
    await page.getByLabel("Token").fill("open-sesame");
    await page.keyboard.press("Enter");
    await shows(page, PICTURE);
});

test("a token in the link leaves the address bar, and goes into no URL or Referer", async (t) => {
    const token = "s3cr+t/==";
    const server = await startServer(t, [...imageSource(PICTURE), "--token", token]);
    for (const tail of [`&token=${encodeURIComponent(token)}`, `#token=${token}`]) {
        const page = await openPage(t, `${server.url}/?zoom=actual${tail}`);
        await shows(page, PICTURE);
        assert.equal(page.url(), `${server.url}/?zoom=actual`);
        const later = page.requests.slice(1);
        assert.ok(later.some((request) => request.url().includes("/stream")));
        for (const request of later) {
            assert.doesNotMatch(`${request.url()} ${request.headers().referer}`, /s3cr/);
        }
    }
});

test("a hidden tab closes its stream, and shows the present on return", async (t) => {
    const { server, painter, picture } = await paintedDesktop(t);
    const page = await openPage(t, server.url);
    await shows(page, picture);
    await streamCount(server, 1);
    await setHidden(page, true);
    await streamCount(server, 0);
    const later = seededPicture(330, 210, 2);
    await painter.put(later);
    await setHidden(page, false);
    await shows(page, later);
});

test("a decoder that cannot keep up skips to the present", async (t) => {
    const { server, painter, picture } = await paintedDesktop(t);
    const page = await openPage(t, server.url, { prepare: useSources });
    await shows(page, picture);
    // Its first update takes until the screen's last pixel changes, and by its own clock a minute.
    const release = `${server.url}/changes?crop=329,209,1,1&after=${(await server.json("/changes")).seq}&timeout=60000`;
    await page.workers()[0].evaluate(async (url) => {
        const { Decoder } = await import(new URL("../decoder.js", location.href));
        const { next } = Decoder.prototype;
        self.decoded = 0;
        Decoder.prototype.next = function () {
            const event = next.call(this);
            self.slowDecoder ??= this;
            if (this !== self.slowDecoder || event?.kind !== "picture" || event.key || self.decoded++ > 0) return event;
            const request = new XMLHttpRequest();
            request.open("GET", url, false);
            request.send();
            const now = performance.now.bind(performance);
            performance.now = () => now() + 60_000;
            return event;
        };
    }, release);

    // Waiting for another client to get each change makes each an update of its own.
    const other = await stopAtEnd(t, openStream(server));
    for (const [x, y] of [...Array.from({ length: 10 }, (_, i) => [10 * i, 0]), [320, 200]]) {
        const square = solidPicture(10, 10, 0x080503 + x);
        await painter.put(square, x, y);
        await other.shows(paste(picture, square, x, y));
        if (x === 0) await untilClients(server, { waiting: 1 });
    }
    await shows(page, picture);
    await until(() => page.requests.filter((each) => each.url().includes("/stream")).length > 1);
    assert.equal(await page.workers()[0].evaluate(() => self.decoded), 2);
    await reaches(page, "live");
});
