// Pictures of compositors that let a client capture, with grim as the judge.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { test } from "node:test";
import { joinControl } from "../support/control-socket.js";
import {
    CONTROL_FLAGS,
    NEWER_SWAY,
    act,
    assertPointerAt,
    assertSamePicture,
    assertShapeAt,
    controlling,
    crop,
    decodePng,
    noisePicture,
    openStream,
    paste,
    runTilecast,
    solidPicture,
    startCage,
    startSway,
    startTilecast,
    startXvfb,
    stopAtEnd,
    until,
    untilNothingIsCopied,
} from "../support/index.js";
import { untilClients } from "./server-support.js";

async function servedSway(t, args = ["--cursor=0"], screen = {}) {
    const keep = (starting) => stopAtEnd(t, starting);
    const sway = await keep(startSway(screen));
    await sway.show(noisePicture(320, 200, 1));
    const server = await keep(startTilecast(["--engine=cpu", ...args], { env: sway.env }));
    return { sway, server, keep };
}

const agrees = (stream, sway) => until(async () => assertSamePicture(stream.picture, await sway.grim()));
const isOffline = (server, pattern) => until(async () => assert.match(await server.refusal("/healthz", 503), pattern));

test("with no flag it serves the session's compositor, and --display still means X11", async (t) => {
    const { sway, server, keep } = await servedSway(t, [], { xwayland: true });
    const { source } = await server.json("/stats");
    assert.match(`${source.kind} ${source.method}`, /^wayland (wlr-screencopy|ext-image-copy-capture)$/);
    if (NEWER_SWAY) assert.equal(source.method, "ext-image-copy-capture");
    assertSamePicture(await server.snapshot(), await sway.grim());
    const { display } = await keep(startXvfb({ width: 100, height: 80 }));
    const widthOf = async (args, env) => decodePng((await runTilecast(["shot", ...args], { env: { ...sway.env, ...env } })).stdout).width;
    assert.equal(await widthOf([], { DISPLAY: undefined }), 320);
    const ambiguous = await runTilecast(["shot"], { env: { ...sway.env, DISPLAY: display } });
    assert.notEqual(ambiguous.status, 0);
    assert.match(ambiguous.stderr, /give --source x11 or --source wayland/);
    assert.equal(await widthOf(["--source=wayland"], { DISPLAY: display }), 320);
    assert.equal(await widthOf(["--display", display]), 100);
    assert.equal(await widthOf([], { DISPLAY: display, WAYLAND_DISPLAY: "wayland-gone" }), 100);
});

test("streams, waits and snapshots follow a change, and a still screen is not copied", async (t) => {
    const { sway, server, keep } = await servedSway(t);
    const stream = await keep(openStream(server));
    await agrees(stream, sway);
    await untilNothingIsCopied(server, stream);
    const seq = (await server.fetch("/snapshot.png", { method: "HEAD" })).headers.get("x-frame-seq");
    const waiting = server.fetch(`/changes?after=${seq}`);
    await sway.show(noisePicture(320, 200, 2));
    assertSamePicture(await server.snapshot(), noisePicture(320, 200, 2));
    assert.equal((await waiting).headers.get("x-wait"), "met");
    await agrees(stream, sway);
});

test("every transform comes upright, in whole frames and in damage", async (t) => {
    const { sway, server, keep } = await servedSway(t);
    const stream = await keep(openStream(server));
    const lines = `${sway.folder}/lines`;
    appendFileSync(lines, "\x1b[?25l");
    await keep(sway.launch("foot", ["tail", "-f", lines]));
    for (const turn of ["90", "180", "270", "flipped", "flipped-90", "flipped-180", "flipped-270", "normal"]) {
        await sway.tell(`output HEADLESS-1 transform ${turn}`);
        await agrees(stream, sway);
        const before = await server.snapshot("stable=100");
        appendFileSync(lines, `${turn}\n`);
        await until(() => !stream.picture.data.equals(before.data));
        await agrees(stream, sway);
    }
});

test("scales and 10 bits give the output's own pixels", async (t) => {
    const { sway, server } = await servedSway(t);
    for (const setting of ["scale 2", "scale 1.25", "scale 1 render_bit_depth 10"]) {
        await sway.tell(`output HEADLESS-1 ${setting}`);
        await until(async () => assertSamePicture(await server.snapshot(), await sway.grim()));
        assert.equal((await server.json("/screen")).width, 320);
    }
});

test("outputs touch whatever their scales", async (t) => {
    const { sway, server, keep } = await servedSway(t);
    const stream = await keep(openStream(server));
    await sway.tell("create_output");
    await sway.tell("output HEADLESS-2 mode 200x120 position -200 30; output HEADLESS-1 position 0 0");
    await sway.show(noisePicture(200, 120, 3), "HEADLESS-2");
    const shows = (width, height, ...places) =>
        until(async () => {
            const { monitors } = await server.json("/screen");
            assert.deepEqual(monitors.map(({ x, y }) => [x, y]), places);
            const expected = solidPicture(width, height, 0);
            for (const { name, x, y } of monitors) {
                const own = await sway.grim("-o", name);
                paste(expected, own, x, y);
                assertSamePicture(await server.snapshot(`monitor=${name}`), own);
            }
            assertSamePicture(stream.picture, expected);
        });
    await shows(520, 200, [200, 0], [0, 30]);
    const confined = await keep(startTilecast(["--monitor=HEADLESS-2", "--crop=5,6,50,40"], { env: sway.env }));
    assertSamePicture(await confined.snapshot(), crop(await sway.grim("-o", "HEADLESS-2"), { x: 5, y: 6, width: 50, height: 40 }));
    await sway.tell("output HEADLESS-1 scale 2 position 0 0; output HEADLESS-2 position 160 0");
    await shows(520, 200, [0, 0], [320, 0]);
    await sway.tell("output HEADLESS-2 position 0 100");
    await shows(320, 320, [0, 0], [0, 200]);
});

test("outputs come and go", async (t) => {
    const keep = (starting) => stopAtEnd(t, starting);
    const outer = await keep(startSway());
    const sway = await keep(startSway({ within: outer }));
    const server = await keep(startTilecast(["--cursor=0"], { env: sway.env }));
    const stream = await keep(openStream(server));
    const confinedTo = (name) => keep(startTilecast([`--monitor=${name}`], { env: sway.env }));
    const [going, coming] = [await confinedTo("WL-1"), await confinedTo("HEADLESS-1")];
    const has = (...names) => until(async () => assert.deepEqual((await server.json("/screen")).monitors.map(({ name }) => name), names));
    await isOffline(coming, /no monitor "HEADLESS-1"/);
    await sway.tell("create_output");
    await has("WL-1", "HEADLESS-1");
    await sway.show(noisePicture(100, 100, 1));
    await agrees(stream, sway);
    await until(async () => assertSamePicture(await coming.snapshot(), await sway.grim("-o", "HEADLESS-1")));
    await until(() => going.snapshot());
    await outer.tell('[title="WL-1"] kill');
    await has("HEADLESS-1");
    await agrees(stream, sway);
    await isOffline(going, /no monitor "WL-1"/);
});

test("--monitor INDEX never passes to another output", async (t) => {
    const keep = (starting) => stopAtEnd(t, starting);
    const outer = await keep(startSway());
    const sway = await keep(startSway({ within: outer }));
    await sway.tell("create_output");
    await until(() => sway.grim("-o", "HEADLESS-1"));
    const confined = await keep(startTilecast(["--monitor=0"], { env: sway.env }));
    assert.equal((await confined.json("/screen")).monitors[0].name, "WL-1");
    await until(() => outer.tell('[title="WL-1"] kill'));
    await isOffline(confined, /no monitor "WL-1"/);
});

test("the pointer is only in views that ask for it, whoever else is watching", async (t) => {
    const keep = (starting) => stopAtEnd(t, starting);
    // As on a graphics card, the pointer of a nested sway is no part of its picture until a client asks for that.
    const sway = await keep(startSway({ within: await keep(startSway()) }));
    await sway.show(noisePicture(320, 200, 1), "WL-1");
    const plain = await sway.grim();
    const serve = (args) => keep(startTilecast(["--engine=cpu", ...args], { env: sway.env }));
    const [server, other] = [await serve(CONTROL_FLAGS), await serve(["--history=5"])];
    const stream = await keep(openStream(server));
    const seq = (await server.fetch("/snapshot.png", { method: "HEAD" })).headers.get("x-frame-seq");
    for (const x of [120, 200]) {
        await act(server, [{ do: "move", x, y: 90 }]);
        await until(() => assertPointerAt(stream.picture, plain, x, 90));
        assertSamePicture(await server.snapshot("cursor=1"), stream.picture);
        for (const picture of [await server.snapshot(), await other.snapshot(), await sway.grim()]) assertSamePicture(picture, plain);
    }
    await server.refusal(`/snapshot.png?after=${seq}&timeout=100&on_timeout=fail`, 504);
    const person = await joinControl(t, server);
    if (NEWER_SWAY) await until(() => assertShapeAt(person, stream.picture, 200, 90));
    else assert.equal((await person.hears("cursor")).shape, "unknown");
});

test("windows are listed by title, and a view of one is refused", async (t) => {
    const { sway, server, keep } = await servedSway(t);
    const foot = await keep(sway.startTerminal(["--title", "Привет <b>"]));
    const titles = (expected) => until(async () => assert.deepEqual((await server.json("/screen")).windows.map(({ title }) => title), expected));
    await titles(["Привет <b>"]);
    const { can } = await server.json("/screen");
    assert.deepEqual(can, { ...can, list_windows: true, view_windows: false, input: true, clipboard: true });
    assert.match(await server.refusal("/snapshot.png?title=<b>", 501), /ext_foreign_toplevel_image_capture/);
    await foot.stop();
    await titles([]);
});

test("a compositor that hangs or restarts is an outage, and SIGTERM still ends the server", async (t) => {
    const { sway, server, keep } = await servedSway(t, ["--cursor=0", ...CONTROL_FLAGS]);
    const stream = await keep(openStream(server));
    sway.program.signal("SIGSTOP");
    await isOffline(server, /not answering/);
    await server.refusal("/snapshot.png", 503);
    sway.program.signal("SIGCONT");
    await sway.show(noisePicture(320, 200, 2));
    await agrees(stream, sway);

    await sway.stop();
    await isOffline(server, /Wayland display wayland-1/);
    await sway.start({ width: 200, height: 100 });
    await sway.show(noisePicture(200, 100, 3));
    await agrees(stream, sway);
    await act(server, [{ do: "move", x: 5, y: 5 }]);

    const terminal = await keep(sway.startTerminal());
    await until(async () => (await server.json("/screen")).windows.length > 0);
    const typing = controlling("POST", [{ do: "type", text: "a".repeat(20_000) }]);
    const pending = [server.fetch("/snapshot.png?stable=20000&timeout=25000"), server.fetch("/input", typing)];
    await untilClients(server, { waiting: 1 });
    await until(() => terminal.typed() !== "");
    sway.program.signal("SIGSTOP");
    await server.stop();
    sway.program.signal("SIGCONT");
    for (const reply of await Promise.all(pending)) assert.equal(reply.status, 503);
});

test("cage is served, and input names what it lacks", async (t) => {
    const keep = (starting) => stopAtEnd(t, starting);
    const cage = await keep(startCage("foot", "sh", "-c", "printf '\\033[?25lkiosk'; sleep 60"));
    const server = await keep(startTilecast(CONTROL_FLAGS, { env: cage.env }));
    await until(async () => assertSamePicture(await server.snapshot("stable=300"), await cage.grim()));
    const { can } = await server.json("/screen");
    const typing = await server.fetch("/input", controlling("POST", [{ do: "type", text: "a" }]));
    // Cage has had virtual input since 0.1.5.
    assert.equal(typing.status, can.input ? 200 : 501);
    if (!can.input) assert.match((await typing.json()).error, /lacks zwp_virtual_keyboard_manager_v1/);
    assert.match(await server.refusal("/clipboard", 501, controlling("GET")), /zwlr_data_control_manager_v1/);
});
