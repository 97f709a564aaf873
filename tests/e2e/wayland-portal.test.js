// GNOME, through the desktop portal and PipeWire.
import assert from "node:assert/strict";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { joinControl } from "../support/control-socket.js";
import {
    CONTROL_FLAGS,
    act,
    assertPointerAt,
    assertSamePicture,
    assertTellsOfCopies,
    assertShapeAt,
    atEnd,
    controlling,
    crop,
    decodePng,
    foreignText,
    heartbeats,
    noisePng,
    openStream,
    runTilecast,
    solidPicture,
    startGnome,
    startTilecast,
    stopAtEnd,
    until,
    untilNothingIsCopied,
} from "../support/index.js";

const REPORTS_CLICKS = "\\033[?1000h\\033[?1016h";

async function gnomeFor(t, { monitors, portal = [], ...options } = {}) {
    const keep = (starting) => stopAtEnd(t, starting);
    const gnome = await keep(startGnome(monitors, options));
    if (portal) await gnome.startPortal(...portal);
    const serve = (args = []) => keep(startTilecast(["--engine=cpu", ...args], { env: gnome.env }));
    const fill = (colour) => keep(gnome.startTerminal(["--fullscreen", "-o", "pad=0x0", "-o", `colors.background=${colour}`], REPORTS_CLICKS));
    return { gnome, serve, fill, keep };
}

const isOnline = (server) => until(() => server.json("/healthz"));
const isIn = (server, state, pattern) =>
    until(async () => {
        const reply = await (await server.fetch("/healthz")).json();
        assert.equal(reply.state, state, reply.error);
        assert.match(reply.error, pattern);
    });

async function allowed(gnome, server, dialog = 1) {
    await gnome.click("allow", dialog);
    await isOnline(server);
    return server;
}

test("it waits for permission, gives exact pixels, and asks only once", async (t) => {
    const { gnome, serve, fill, keep } = await gnomeFor(t);
    const server = await serve(["--cursor=0"]);
    await isIn(server, "asking", /waiting for permission/);
    await until(() => assert.match(server.stderr, /waiting for permission/));
    await allowed(gnome, server);
    const { source } = await server.json("/stats");
    assert.deepEqual([source.kind, source.method], ["wayland", "portal"]);
    const stream = await keep(openStream(server));
    await fill("ff8001");
    await stream.shows(solidPicture(640, 400, 0xff8001));
    await server.stop();

    const token = join(gnome.env.XDG_STATE_HOME, "tilecast/portal-view-token");
    assert.equal(statSync(token).mode & 0o777, 0o600);
    for (const args of [[], ["--source=portal"]]) {
        const { stdout } = await runTilecast(["shot", ...args], { env: gnome.env });
        assertSamePicture(decodePng(stdout), solidPicture(640, 400, 0xff8001));
    }
    assert.equal(gnome.dialogCount, 1);

    writeFileSync(token, "damaged");
    const shot = runTilecast(["shot"], { env: gnome.env });
    await gnome.click("allow", 2);
    assert.equal((await shot).status, 0);
});

test("a refusal, and sharing that is stopped, are reported and not asked again", async (t) => {
    const { gnome, serve, keep } = await gnomeFor(t, { monitors: ["1600x1000"], logical: true });
    const refused = await serve();
    await gnome.click("refuse");
    await isIn(refused, "declined", /was refused/);
    const stopped = await allowed(gnome, await serve(), 2);
    const stream = await keep(openStream(stopped));
    await gnome.click("stop", 2);
    await isIn(stopped, "declined", /sharing was stopped/);
    for (const later of ["lock", "unlock", "scale 2"]) await gnome.click(later, 2);
    // By the time that a new server has its picture, the two others would have asked too.
    await isOnline(await serve());
    await heartbeats(stream, 2);
    assert.equal(gnome.dialogCount, 2);
    await isIn(stopped, "declined", /sharing was stopped/);
    assert.equal(stream.eventsOf("heartbeat").at(-1).condition, "declined");
});

test("sharing resumes after a change of scale and after a locked screen, with no dialog", async (t) => {
    const { gnome, serve, fill, keep } = await gnomeFor(t, { monitors: ["1600x1000"], logical: true });
    const server = await allowed(gnome, await serve(["--cursor=0"]));
    const stream = await keep(openStream(server));
    const shows = async (colour) => {
        const terminal = await fill(colour);
        await stream.shows(solidPicture(1600, 1000, parseInt(colour, 16)));
        await terminal.stop();
    };
    await gnome.click("scale 2");
    // A slow mutter is an outage too. Locking before the session has really ended could spend the token.
    await until(() => stream.eventsOf("heartbeat").some(({ reason }) => reason && !/not answering/.test(reason)));
    await shows("ff8001");

    await gnome.click("lock");
    await isIn(server, "offline", /screen is locked/);
    await gnome.click("unlock");
    await shows("0180ff");

    await gnome.click("lock");
    await isIn(server, "offline", /screen is locked/);
    await server.stop();
    const later = await serve();
    await isIn(later, "offline", /screen is locked/);
    await gnome.click("unlock");
    await isOnline(later);
    assert.equal(gnome.dialogCount, 1);
    await gnome.click("stop");
    await isIn(later, "declined", /sharing was stopped/);
});

test("a late portal and a restart of mutter are outages", async (t) => {
    const { gnome, serve, fill, keep } = await gnomeFor(t, { portal: null });
    const server = await serve(["--cursor=0"]);
    await isIn(server, "offline", /desktop portal cannot share/);
    await gnome.startPortal();
    const stream = await keep(openStream(await allowed(gnome, server)));
    await gnome.mutter.stop("SIGKILL");
    await isIn(server, "offline", /Wayland display/);
    await gnome.startMutter(["400x300"]);
    await fill("0180ff");
    await stream.shows(solidPicture(400, 300, 0x0180ff));
    assert.equal(gnome.dialogCount, 1);
    gnome.mutter.signal("SIGSTOP");
    await isIn(server, "offline", /not answering/);
    gnome.mutter.signal("SIGCONT");
});

test("keys arrive from the first, and what the layout lacks is refused", async (t) => {
    const { gnome, serve, fill, keep } = await gnomeFor(t);
    const terminal = await fill("000000");
    const server = await allowed(gnome, await serve(CONTROL_FLAGS));
    const text = `First <key> & ~all~\n${"a|B".repeat(100)}`;
    await act(server, [{ do: "type", text }, { do: "key", keys: "ctrl+a" }]);
    await terminal.receives(`${text}\x01`);
    const foreign = controlling("POST", [{ do: "type", text: "abc 世" }]);
    assert.match(await server.refusal("/input", 501, foreign), /no key for U4E16/);

    for (const pasted of ["Grüße 世", foreignText(50_000, 900)]) {
        await server.json("/clipboard", controlling("PUT", pasted));
        await act(server, [{ do: "key", keys: "ctrl+shift+v" }]);
        await terminal.receives(pasted);
        assert.equal(String(await server.bytes("/clipboard", controlling("GET"))), pasted);
    }
    await keep(gnome.launch("wl-copy", ["--foreground", "from a program"]));
    await until(async () => assert.equal(String(await server.bytes("/clipboard", controlling("GET"))), "from a program"));

    const [ours, theirs] = [noisePng(500), noisePng(500)];
    const holds = async (png) => (await server.bytes("/clipboard", controlling("GET", undefined, { Accept: "image/png" }))).equals(png);
    await server.json("/clipboard", controlling("PUT", ours));
    assert.ok((await gnome.client("wl-paste", ["--type", "image/png"])).equals(ours));
    assert.ok(await holds(ours));
    (await keep(gnome.launch("wl-copy", ["--foreground", "--type", "image/png"]))).child.stdin.end(theirs);
    await until(() => holds(theirs));
    await assertTellsOfCopies(t, server, (copied) => keep(gnome.launch("wl-copy", ["--foreground", copied])));
});

test("text is exact under Caps Lock and held keys, which stay as they were", async (t) => {
    const { gnome, serve, fill } = await gnomeFor(t, { keyboard: "es" });
    const terminal = await fill("000000");
    const server = await allowed(gnome, await serve(CONTROL_FLAGS));
    const key = (keys) => ({ do: "key", keys });
    // "<" is also on the fourth level of an earlier key, and "Ω" only on such a level.
    const text = "aB1ñÑ<@Ω";
    await act(server, [key("capslock"), { do: "type", text }, key("q"), { do: "down", key: "z" }, { do: "up" }, key("capslock"), key("q")]);
    await terminal.receives(`${text}Qzq`);
    await act(server, [{ do: "down", key: "shift" }, { do: "down", key: "ctrl" }, { do: "type", text }]);
    await act(server, [{ do: "up", key: "ctrl" }, key("q"), { do: "up" }, key("q")]);
    await terminal.receives(`${text}Qq`);
});

for (const keyboard of ["ru", "us+ru:2"]) {
    test(`a shortcut goes by its key's place under the layout ${keyboard}`, async (t) => {
        const { gnome, serve, keep } = await gnomeFor(t, { keyboard });
        const log = await keep(gnome.startEventLog());
        const server = await allowed(gnome, await serve(CONTROL_FLAGS));
        await act(server, [{ do: "key", keys: "ctrl+a" }, { do: "type", text: "." }]);
        const letter = keyboard === "ru" ? "Cyrillic_ef" : "a";
        await log.receivesLast("down Control_L", `down ${letter}`, `up ${letter}`, "up Control_L", "down period", "up period");
    });
}

test("the pointer hits its pixel on a scaled monitor, and a drag makes no detour", async (t) => {
    const { gnome, serve, keep } = await gnomeFor(t, { monitors: ["1920x1200"], logical: true });
    await gnome.click("scale 2", 0);
    const terminal = await keep(gnome.startTerminal(["--fullscreen", "-o", "pad=0x0", "-o", "colors.background=00ff00"],  "\\033[?1002h\\033[?1016h"));
    const server = await allowed(gnome, await serve(CONTROL_FLAGS));
    await until(async () => assertSamePicture(await server.snapshot(), solidPicture(1920, 1200, 0x00ff00)));
    // The terminal counts pixels from 1.
    for (const [x, y] of [[1600, 1000], [100, 200], [1800, 40], [958, 1100]]) {
        await act(server, [{ do: "click", x, y }]);
        await terminal.receives(`\x1b[<0;${x + 1};${y + 1}M\x1b[<0;${x + 1};${y + 1}m`);
    }
    await act(server, [{ do: "down", x: 1500, y: 900, button: "left" }]);
    await terminal.receives("\x1b[<0;1501;901M");
    await act(server, [{ do: "up", x: 1700, y: 1100, button: "left" }]);
    await terminal.receives("\x1b[<32;1701;1101M\x1b[<0;1701;1101m");
});

test("a program that stops reading is not overrun", async (t) => {
    const { gnome, serve, fill } = await gnomeFor(t);
    const terminal = await fill("000000");
    const server = await allowed(gnome, await serve(CONTROL_FLAGS));
    await act(server, [{ do: "type", text: "-" }]);
    await terminal.receives("-");
    terminal.signal("SIGSTOP");
    const text = "aB".repeat(150);
    const reply = await (await server.fetch("/input", controlling("POST", [{ do: "type", text }]))).json();
    assert.match(reply.error, /has not read its input/);
    terminal.signal("SIGCONT");
    await act(server, [{ do: "type", text: text.slice(reply.characters) }]);
    await terminal.receives(text);
});

test("a key that the portal or mutter is slow to release may repeat, and the reply says so", async (t) => {
    const { gnome, serve } = await gnomeFor(t, { portal: null, repeats: true });
    for (const [i, stall] of [["--stalls"], ["--stalls-mutter", gnome.mutter.pid]].entries()) {
        await gnome.startPortal(...stall);
        const server = await serve(CONTROL_FLAGS);
        await (i === 0 ? allowed(gnome, server) : isOnline(server));
        await act(server, [{ do: "down", key: "a" }, { do: "wait", ms: 500 }, { do: "up" }]);
        for (const action of [{ do: "type", text: "a" }, { do: "key", keys: "Return" }])
            assert.match(await server.refusal("/input", 504, controlling("POST", [action])), /may have repeated/);
        await server.stop();
        await gnome.portal.stop();
    }
});

test("where keys do not repeat, a slow release is no error", async (t) => {
    const { gnome, serve } = await gnomeFor(t, { portal: ["--stalls"] });
    await act(await allowed(gnome, await serve(CONTROL_FLAGS)), [{ do: "type", text: "a" }]);
});

test("what a killed server held comes up", async (t) => {
    const { gnome, keep } = await gnomeFor(t);
    const log = await keep(gnome.startEventLog());
    const server = await allowed(gnome, await startTilecast(["--engine=cpu", ...CONTROL_FLAGS], { env: gnome.env }));
    atEnd(t, () => server.signal("SIGKILL"));
    await act(server, [{ do: "down", key: "ctrl" }]);
    await log.receivesLast("down Control_L");
    server.signal("SIGKILL");
    await log.receivesLast("down Control_L", "up Control_L");
});

test("monitors lie side by side, and the pointer hits its pixel and follows cursor=", async (t) => {
    const { gnome, serve, fill, keep } = await gnomeFor(t, { monitors: ["640x480", "640x480"] });
    const server = await allowed(gnome, await serve(CONTROL_FLAGS));
    const { width, monitors } = await server.json("/screen");
    assert.deepEqual([width, monitors.map(({ x }) => x).sort()], [1280, [0, 640]]);
    const right = monitors.find(({ x }) => x === 640);
    const look = (cursor) => server.snapshot(`monitor=${right.name}&cursor=${cursor}`);
    // No program is there yet: one hides the pointer as that enters, and a busy PipeWire may lose its next image.
    for (const [x, y] of [[400, 300], [140, 90]]) {
        await act(server, [{ do: "move", x: 640 + x, y }]);
        await until(async () => assertPointerAt(await look(1), await look(0), x, y));
    }
    await act(server, [{ do: "move", x: 140, y: 90 }]);
    await until(async () => assertSamePicture(await look(1), await look(0)));

    const terminal = await fill("00ff00");
    const green = solidPicture(640, 480, 0x00ff00);
    const own = await until(async () => {
        const screen = await server.snapshot();
        return monitors.find((monitor) => crop(screen, monitor).data.equals(green.data)) ?? false;
    });
    await act(server, [{ do: "click", x: 41, y: 301 }, { do: "scroll", dy: 1 }], `monitor=${own.name}`);
    // The terminal counts pixels from 1, and makes three lines of a notch.
    await terminal.receives(`\x1b[<0;42;302M\x1b[<0;42;302m${"\x1b[<65;42;302M".repeat(3)}`);
    // A busy PipeWire may lose an image, but each entry into the terminal brings another.
    const person = await joinControl(t, server);
    await until(async () => {
        if (person.inbox.findLast(({ type }) => type === "cursor")?.shape !== "image") {
            await act(server, [{ do: "move", x: 640 - own.x + 140, y: 90 }]);
            await act(server, [{ do: "move", x: own.x + 41, y: 301 }]);
        }
        assertShapeAt(person, await server.snapshot(`monitor=${own.name}&cursor=1`), 41, 301);
    });
    // Asking for one monitor's frame again makes mutter redraw the other, which must not ask in turn.
    await untilNothingIsCopied(server, await keep(openStream(server)));
});

test("a portal that only shows is used, and input names what it lacks", async (t) => {
    const { gnome, serve } = await gnomeFor(t, { portal: ["--view-only"] });
    const server = await allowed(gnome, await serve(CONTROL_FLAGS));
    assert.equal((await server.json("/screen")).can.input, false);
    const click = controlling("POST", [{ do: "click", x: 1, y: 1 }]);
    assert.match(await server.refusal("/input", 501, click), /lacks org.freedesktop.portal.RemoteDesktop/);
});
