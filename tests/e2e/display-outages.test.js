// An X server that is late, goes away, freezes or will not serve us.
import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, existsSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";
import {
    Program, assertSnapshot, atEnd, becomesOffline, openStream, output, paint, reserveDisplay, resourcesOf, runTilecast,
    scratchFolder, solidPicture, sourceOf, startDesktop, startPainter, startRelay, startTilecast, startXvfb, stopAtEnd,
    until,
} from "../support/index.js";

function heardOffline(stream, reason) {
    return until(() => stream.eventsOf("heartbeat").some((beat) => reason.test(beat.reason)));
}

/** An authority file with one cookie, for any host and display. */
function authorityFile(cookie) {
    const field = (text) => [0, text.length, ...Buffer.from(text)];
    const path = join(scratchFolder(), "authority");
    const fields = ["", "", "MIT-MAGIC-COOKIE-1", cookie].flatMap(field);
    writeFileSync(path, Buffer.from([0xff, 0xff, ...fields]));
    return path;
}

/**
 * Nothing can interrupt xcb_connect, so its thread is never joined. ThreadSanitizer then cannot know
 * that it is long done with the file name that libXau frees at exit.
 */
function exitingWhileConnecting() {
    const path = join(scratchFolder(), "suppressions");
    writeFileSync(path, "race:XauFileName\n");
    return { TSAN_OPTIONS: `${process.env.TSAN_OPTIONS ?? ""} suppressions=${path}` };
}

async function startRootlessXwayland(t) {
    const env = { XDG_RUNTIME_DIR: scratchFolder(), WAYLAND_DISPLAY: "wayland-test" };
    const shell = ["--shell=kiosk-shell.so", "--no-config", `--socket=${env.WAYLAND_DISPLAY}`];
    const weston = await stopAtEnd(t, new Program("weston", ["--backend=headless-backend.so", ...shell], { env }));
    await until(() => weston.result ?? existsSync(join(env.XDG_RUNTIME_DIR, env.WAYLAND_DISPLAY)));
    const options = ["-rootless", "-noreset", "-shm", "-extension", "GLX", "-displayfd", 1];
    const xwayland = await stopAtEnd(t, new Program("Xwayland", options, { env }));
    const number = await until(() => xwayland.child.stdout.read() ?? xwayland.result);
    assert.equal(xwayland.result, null, weston.stderr + xwayland.stderr);
    return `:${Number.parseInt(number, 10)}`;
}

describe("outages of the display", { concurrency: true }, () => {
    test("X starts late, exits, and returns at another size", async (t) => {
        const display = reserveDisplay();
        const server = await stopAtEnd(t, startTilecast(["--display", display]));
        await becomesOffline(server, /no X server is running on display/);

        let stream;
        for (const size of [
            { width: 320, height: 200 },
            { width: 417, height: 131 },
        ]) {
            const xvfb = await stopAtEnd(t, startXvfb({ ...size, display }));
            const picture = await paint(await stopAtEnd(t, startPainter(display)), size, size.width);
            await until(() => assertSnapshot(server, picture));
            stream ??= await stopAtEnd(t, openStream(server, "cursor=0"));
            await stream.shows(picture);
            assert.equal((await sourceOf(server)).error, null);
            assert.equal((await server.fetch("/healthz")).status, 200);

            stream.events.length = 0;
            await xvfb.stop();
            await becomesOffline(server, /no X server is running on display/);
            await heardOffline(stream, /display/);
            assert.equal(resourcesOf(server).segments, 0);
        }
    });

    test("a slow stream resumes when X returns, not at its next picture", async (t) => {
        const display = reserveDisplay();
        const first = await stopAtEnd(t, startXvfb({ display }));
        const server = await stopAtEnd(t, startTilecast(["--display", display]));
        const query = "cursor=0&fps=0.01";
        const stream = await stopAtEnd(t, openStream(server, query));
        await first.stop();
        await heardOffline(stream, /display/);

        const { width, height } = await stopAtEnd(t, startXvfb({ width: 417, height: 131, display }));
        await until(() => server.snapshot());
        const newcomer = await stopAtEnd(t, openStream(server, query));
        for (const each of [stream, newcomer]) await each.shows(solidPicture(width, height, 0));
    });

    test("a frozen server is offline until it thaws, and its windows live on", async (t) => {
        const { xvfb, painter, server } = await stopAtEnd(t, startDesktop());
        const place = { x: 10, y: 10, width: 90, height: 70 };
        const window = await painter.createWindow(place);
        const stream = await stopAtEnd(t, openStream(server, `window=${window}&cursor=0`));
        await stream.shows(await paint(painter, place, 1, window));

        xvfb.signal("SIGSTOP");
        assert.match(await server.refusal("/snapshot.png", 503), /not answering/);
        await becomesOffline(server, /not answering/);
        await heardOffline(stream, /not answering/);
        xvfb.signal("SIGCONT");
        await stream.shows(await paint(painter, place, 2, window));
    });

    test("a server that is frozen from the start", async (t) => {
        const xvfb = await stopAtEnd(t, startXvfb());
        const picture = await paint(await stopAtEnd(t, startPainter(xvfb.display)), xvfb, 3);
        xvfb.signal("SIGSTOP");
        const start = (env) => stopAtEnd(t, startTilecast(["--display", xvfb.display], { env }));
        const [server, quitter] = await Promise.all([start(), start(exitingWhileConnecting())]);
        await becomesOffline(server, /not answering/);
        await quitter.stop();
        xvfb.signal("SIGCONT");
        await until(() => assertSnapshot(server, picture));
    });

    test("a network that fails in the middle of an image", async (t) => {
        const xvfb = await stopAtEnd(t, startXvfb());
        const painter = await stopAtEnd(t, startPainter(xvfb.display));
        const relay = await stopAtEnd(t, startRelay(xvfb, { tcp: true }));
        const server = await stopAtEnd(t, startTilecast(["--display", relay.display]));
        const stream = await stopAtEnd(t, openStream(server, "cursor=0"));
        await stream.shows(await paint(painter, xvfb, 4));
        relay.allowance = 20_000;
        await stream.shows(await paint(painter, xvfb, 5));
        await heardOffline(stream, /lost the connection/);
    });

    test("a refused authorisation names XAUTHORITY, and a good cookie ends it", async (t) => {
        const cookie = "0123456789abcdef";
        const good = { XAUTHORITY: authorityFile(cookie) };
        const xvfb = await stopAtEnd(t, startXvfb({ args: ["-auth", good.XAUTHORITY] }));
        const picture = await paint(await stopAtEnd(t, startPainter(xvfb.display, good)), xvfb, 6);
        const args = ["--display", xvfb.display];

        const absent = join(scratchFolder(), "absent");
        const shot = await runTilecast(["shot", "-o", "-", ...args], {
            env: { XAUTHORITY: absent },
        });
        assert.equal(shot.status, 1);
        assert.ok(shot.stderr.includes(`XAUTHORITY is ${absent}`), shot.stderr);

        const env = { XAUTHORITY: authorityFile("another cookie!!") };
        const server = await stopAtEnd(t, startTilecast(args, { env }));
        await becomesOffline(server, /refused the connection: set XAUTHORITY/);
        copyFileSync(good.XAUTHORITY, env.XAUTHORITY);
        await until(() => assertSnapshot(server, picture));
    });

    test("an untrusted cookie is named as the cause", async (t) => {
        const env = { XAUTHORITY: authorityFile("0123456789abcdef") };
        const { display } = await stopAtEnd(t, startXvfb({ args: ["-auth", env.XAUTHORITY] }));
        const painter = await stopAtEnd(t, startPainter(display, env));
        const window = await painter.createWindow({ x: 0, y: 0, width: 9, height: 9 });
        const untrusted = join(scratchFolder(), "untrusted");
        await output("xauth", ["-f", untrusted, "generate", display, ".", "untrusted"], { env });
        for (const flags of [[], ["--window", window]]) {
            const args = ["--display", display, ...flags];
            const server = await stopAtEnd(t, startTilecast(args, { env: { XAUTHORITY: untrusted } }));
            await becomesOffline(server, /untrusted client: use ssh -Y/);
        }
    });

    test("a server with no room for a client says so, until it has some", async (t) => {
        const xvfb = await stopAtEnd(t, startXvfb({ args: ["-maxclients", 64] }));
        const path = `/tmp/.X11-unix/X${xvfb.display.slice(1)}`;
        const clients = Array.from({ length: 64 }, () => connect(path).on("error", () => {}));
        const leave = () => clients.forEach((client) => client.destroy());
        atEnd(t, leave);
        await Promise.all(clients.map((client) => once(client, "connect")));
        const server = await stopAtEnd(t, startTilecast(["--display", xvfb.display]));
        await becomesOffline(server, /maximum number of clients/);
        leave();
        await until(() => server.snapshot());
    });

    test("rootless XWayland names Wayland, and still shares one window", async (t) => {
        const display = await startRootlessXwayland(t);
        await becomesOffline(await stopAtEnd(t, startTilecast(["--display", display])), /Wayland session/);

        const painter = await stopAtEnd(t, startPainter(display));
        const place = { x: 10, y: 10, width: 90, height: 70 };
        const window = await painter.createWindow(place);
        const picture = await paint(painter, place, 7, window);
        const server = await stopAtEnd(t, startTilecast(["--display", display, "--window", window]));
        await assertSnapshot(server, picture);
    });

    test("a missing or malformed display name is explained", async () => {
        const shot = (args, env) => runTilecast(["shot", "-o", "-", ...args], { env });
        assert.match((await shot([])).stderr, /set DISPLAY or give --display/);
        assert.match((await shot([], { WAYLAND_DISPLAY: "wayland-0" })).stderr, /Wayland/);
        assert.match((await shot(["--display", "1"])).stderr, /"1" is not a display name/);
    });
});
