// Input with title= or window= reaches that window, or is refused.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    CONTROL_FLAGS, PLAIN_GTK, Program, act, assertSamePicture, controlledDesktop, controlling, describeDifference,
    freezeKeyboard, key, scratchFolder, startOpenbox, startXterm, stopAtEnd, type, until,
} from "../support/index.js";
import { LONG, steppedDesktopFor } from "./server-support.js";

const windowsOf = async (server) => (await server.json("/screen")).windows;
const SCREEN = { width: 800, height: 600 };

for (const managed of [false, true]) {
    test(`a covered window is raised and focused, ${managed ? "by" : "without"} a window manager`, async (t) => {
        const { xvfb, server } = await controlledDesktop(t, { screen: SCREEN });
        if (managed) await stopAtEnd(t, startOpenbox(xvfb));
        const editor = await stopAtEnd(t, startXterm(xvfb, ["-T", "Editor"]));
        const shell = await stopAtEnd(t, startXterm(xvfb, ["-T", "Shell"]));
        await act(server, [type("one é")], "title=Editor");
        await act(server, [key("2")], "title=Shell");
        await act(server, [{ do: "click", x: 50, y: 50 }], "title=Editor");
        await act(server, [type("3")]);
        await editor.receives("one é3");
        await shell.receives("2");
        assert.equal((await windowsOf(server)).at(-1).title, "Editor");
    });
}

test("input is refused under a locker, and where the window stays covered", async (t) => {
    const { xvfb, painter, server } = await controlledDesktop(t);
    await stopAtEnd(t, startOpenbox(xvfb));
    const editor = await stopAtEnd(t, startXterm(xvfb, ["-T", "Editor"]));
    await painter.createWindow({ x: 0, y: 0, width: 320, height: 200 }, { popUp: true });
    const locker = await stopAtEnd(t, freezeKeyboard(xvfb));
    const refusal = (action) => server.refusal("/input?title=Editor", 503, controlling("POST", [action]));
    assert.match(await refusal(type("secret")), /another program has grabbed/);
    await locker.stop();
    assert.match(await refusal({ do: "click", x: 50, y: 50 }), /not what lies under that point/);
    await act(server, [type("a")], "title=Editor");
    await editor.receives("a");
});

test("once the window has closed, the rest of a batch goes to no other", async (t) => {
    const { xvfb, server, clock } = await steppedDesktopFor(t, CONTROL_FLAGS);
    const shell = await stopAtEnd(t, startXterm(xvfb, ["-T", "Shell"]));
    const editor = await stopAtEnd(t, startXterm(xvfb, ["-T", "Editor"]));
    const batch = [type("\n"), { do: "wait", ms: 3000 }, type("rest")];
    const reply = server.refusal("/input?title=Editor", 404, controlling("POST", batch));
    await until(() => clock.advance(10).then(() => editor.typed() === "\n"), { intervalMs: 20 }); // The wait then stands still.
    await editor.stop();
    await until(async () => (await windowsOf(server)).length === 1);
    clock.run();
    assert.match(await reply, /has closed/);
    await act(server, [type("a")]);
    await shell.receives("a");
});

test("a window's picture shows its menus and dialogs, which take its input", async (t) => {
    const { xvfb, server } = await controlledDesktop(t, { screen: SCREEN });
    await stopAtEnd(t, startOpenbox(xvfb));
    const env = { ...PLAIN_GTK, GSETTINGS_BACKEND: "memory", DISPLAY: xvfb.display, HOME: scratchFolder() };
    await stopAtEnd(t, new Program("mousepad", ["--disable-server"], { env }));
    const [own] = await until(async () => (await windowsOf(server)).length === 1 && windowsOf(server));
    const view = "title=Mousepad";
    const bare = await server.snapshot(`${view}&idle=1&stable=300&${LONG}`);

    /** Waits until there is one more window, and the view shows what the screen does of it. */
    async function showsPopup() {
        await server.bytes(`/changes?idle=1&${LONG}`);
        await until(async () => {
            const [, popup] = await windowsOf(server);
            const [x, y] = [Math.max(popup.x, own.x), Math.max(popup.y, own.y)];
            const part = (left, top) => `crop=${x - left},${y - top},100,60`;
            assertSamePicture(await server.snapshot(`${view}&${part(own.x, own.y)}`), await server.snapshot(part(0, 0)));
            // Until it is painted, it holds what was behind it.
            assert.ok(describeDifference(await server.snapshot(view), bare));
        });
    }
    const closesPopup = () => until(async () => (await windowsOf(server)).length === 1);

    await act(server, [{ do: "click", x: 20, y: 12 }], view);
    await showsPopup();
    await act(server, [key("Down")], view);
    await showsPopup();
    await act(server, [key("Escape")], view);
    await closesPopup();
    await act(server, [key("ctrl+r")], view);
    await showsPopup();
    await act(server, [key("Escape")], view);
    await closesPopup();
    await until(async () => assertSamePicture(await server.snapshot(view), bare));
});
