// The list of windows, and the actions `window` and `resize`.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import {
    CONTROL_FLAGS,
    Program,
    act,
    atEnd,
    controlling,
    output,
    reserveDisplay,
    startSway,
    startTilecast,
    stopAtEnd,
    until,
} from "../support/index.js";
import { OBEDIENT, Site } from "./run-support.js";

const placeOf = ({ x, y, width, height }) => ({ x, y, width, height });

/** A run whose PATH has only that window manager, or none. */
async function startRun(t, manager) {
    const site = new Site(t);
    mkdirSync(site.path("bin"));
    const paths = await output("sh", ["-c", 'for each; do command -v "$each"; done', "-", "Xvfb", "dbus-daemon", "sh", manager ?? "cat"]);
    for (const path of String(paths).trim().split("\n")) symlinkSync(path, site.path(`bin/${path.split("/").at(-1)}`));
    const flags = ["--size=400x300", "--max-size=640x480", ...(manager ? ["--desktop"] : [])];
    const job = await site.start(flags, OBEDIENT, { env: { PATH: site.path("bin"), HOME: site.folder } });
    atEnd(t, () => job.exit(0));
    const env = { DISPLAY: job.display, XAUTHORITY: job.authority };

    const post = (...actions) => job.fetch("/input", { method: "POST", body: JSON.stringify(actions) });
    const list = async (query = "") => (await (await job.fetch(`/windows?${query}`)).json()).windows;
    return {
        site,
        job,
        list,
        client: async (command, ...args) => String(await output(command, args, { env })),
        find: async (title) => (await list()).find((window) => window.title === title),
        async act(...actions) {
            const response = await post(...actions);
            assert.equal(response.status, 200, await response.text());
        },
        async refusal(status, action) {
            const response = await post(action);
            assert.equal(response.status, status);
            return (await response.json()).error;
        },
        async start(title, command, ...args) {
            const program = await stopAtEnd(t, new Program(command, args, { env }));
            await until(async () => (await list(`title=${title}`)).some(({ visible }) => visible));
            return program;
        },
    };
}

/** What is typed into it goes to a file of its title's name. */
function startTerminal(run, title) {
    const command = ["-e", "sh", "-c", 'exec cat >"$0"', run.site.path(title)];
    return run.start(title, "xterm", "-fn", "fixed", "-geometry", "30x8+20+20", "-T", title, ...command);
}

/** It has a menu open, and answers its close button with a dialog. */
const ASKER = `import tkinter as tk
root = tk.Tk(); root.title("asker"); root.minsize(100, 80)
def ask():
    dialog = tk.Toplevel(); dialog.title("sure?"); dialog.transient(root)
root.protocol("WM_DELETE_WINDOW", ask)
menu = tk.Toplevel(); menu.overrideredirect(True); menu.attributes("-type", "popup_menu"); menu.geometry("9x9+0+0")
root.mainloop()`;

const window = (title, state, place) => ({ do: "window", title, state, ...place });

for (const manager of [null, "openbox", "xfwm4"]) {
    test(`windows under ${manager ?? "no window manager"}`, async (t) => {
        const run = await startRun(t, manager);
        const one = await startTerminal(run, "one");
        await startTerminal(run, "two");

        await t.test("each has its class and process", async () => {
            const listed = await run.find("one");
            assert.deepEqual([listed.class, listed.pid, listed.type, listed.minimised], ["XTerm", one.pid, "normal", false]);
        });

        await t.test("focus raises a covered window, and keys then reach it", async () => {
            for (const title of ["one", "two", "one"]) {
                await run.act(window(title, "focus"));
                const windows = await run.list();
                assert.deepEqual(windows.filter(({ focused }) => focused).map((each) => each.title), [title]);
                assert.equal(windows.at(-1).title, title);
                await run.act({ do: "type", text: `${title}\n` });
            }
            await until(() => assert.equal(readFileSync(run.site.path("one"), "utf8"), "one\none\n"));
        });

        await t.test("a window is placed exactly, and keeps what is not given", async () => {
            const place = { x: 50, y: 60, width: 4 + 40 * 6, height: 4 + 10 * 13 };
            await run.act(window("one", undefined, { width: place.width + 2 })); // no whole number of characters
            await run.act(window("one", undefined, place));
            assert.deepEqual(placeOf(await run.find("one")), place);
            await run.act(window("one", undefined, { x: 70, width: place.width + 12 }));
            const { x, y, height } = await run.find("one");
            assert.deepEqual([x, y, height], [70, 60, place.height]);
        });

        await t.test(manager ? "it is minimised, maximised and restored" : "states need a window manager", async () => {
            if (!manager) return assert.match(await run.refusal(501, window("one", "minimise")), /takes a window manager/);
            const before = placeOf(await run.find("one"));
            const stateAfter = async (state) => {
                await run.act(window("one", state));
                const { visible, minimised, maximised } = await run.find("one");
                return { visible, minimised, maximised };
            };
            assert.deepEqual(await stateAfter("minimise"), { visible: false, minimised: true, maximised: false });
            assert.ok(!(await (await run.job.fetch("/screen")).json()).windows.some(({ title }) => title === "one"));
            assert.deepEqual(await stateAfter("maximise"), { visible: true, minimised: false, maximised: true });
            assert.ok((await run.find("one")).width > 390);
            await stateAfter("minimise");
            assert.deepEqual(await stateAfter("restore"), { visible: true, minimised: false, maximised: false });
            assert.deepEqual(placeOf(await run.find("one")), before);
        });

        await t.test("the screen grows and shrinks, and a maximised window follows", async () => {
            if (manager) await run.act(window("two", "maximise"));
            const resolution = async () => (await run.client("xdpyinfo")).match(/resolution: +(\d+)/)[1];
            const before = await resolution();
            for (const [width, height] of [[640, 480], [333, 251], [500, 400]]) {
                await run.act({ do: "resize", width, height }, { do: "move", x: width - 1, y: height - 1 });
                const screen = await (await run.job.fetch("/screen")).json();
                assert.deepEqual(placeOf(screen.monitors[0]), { x: 0, y: 0, width, height });
                assert.deepEqual(screen.pointer, { x: width - 1, y: height - 1 });
                if (manager) await until(async () => Math.abs((await run.find("two")).width - width) < 12);
            }
            assert.ok(Math.abs((await resolution()) - before) <= 2, "millimetres are rounded, and no more");
            assert.equal((await run.client("xrandr")).match(/tilecast-/g).length, 1);
            assert.match(await run.refusal(400, { do: "resize", width: 641, height: 480 }), /at most 640x480.*--max-size/);
        });

        await t.test("close answers once the window has gone", async () => {
            await run.act(window("one", "close"));
            assert.equal(await run.find("one"), undefined);
        });

        await t.test("menus and dialogs are told apart, and a program may ask before it closes", async () => {
            await run.start("asker", "/usr/bin/python3", "-c", ASKER);
            const menu = await until(async () => (await run.list()).find(({ type }) => type === "menu") ?? null);
            assert.match(await run.refusal(501, { do: "window", id: menu.id, state: "minimise" }), /no window manager looks after/);
            await run.act(window("two", "focus"), window("asker", "close"));
            assert.equal((await run.find("sure?")).type, "dialog");
            assert.equal((await run.find("two")).focused, false);
            if (manager) assert.match(await run.refusal(400, window("asker", undefined, { width: 20 })), /is now 100x/);
        });
    });
}

test("Xvnc takes any size", async (t) => {
    const display = reserveDisplay();
    const flags = ["-geometry", "320x200", "-rfbport", -1, "-SecurityTypes", "None", "-extension", "GLX", "-displayfd", 1];
    const xvnc = await stopAtEnd(t, new Program("Xtigervnc", [display.replace("unix/", ""), ...flags, "-rfbunixpath", new Site(t).path("rfb")]));
    await once(xvnc.child.stdout, "data");
    const server = await stopAtEnd(t, startTilecast(["--engine=cpu", "--display", display, ...CONTROL_FLAGS]));
    for (const [width, height] of [[801, 603], [640, 480], [100, 64]]) {
        await act(server, [{ do: "resize", width, height }]);
        const picture = await server.snapshot();
        assert.deepEqual([picture.width, picture.height], [width, height]);
    }
});

test("on Wayland, windows of one title are focused and closed, and the rest is refused", async (t) => {
    const sway = await stopAtEnd(t, startSway());
    const flags = ["--engine=cpu", "--allow-launch", ...CONTROL_FLAGS];
    const server = await stopAtEnd(t, startTilecast(flags, { env: sway.env }));
    const list = async () => (await server.json("/windows")).windows;
    const launch = { do: "launch", command: ["foot", "--title=twin", "cat"] };
    await act(server, [launch, launch]);
    await until(async () => (await list()).filter((each) => each.title === "twin" && each.class === "foot").length === 2);
    const ids = (await list()).map(({ id }) => id);
    for (const id of ids) {
        await act(server, [{ do: "window", id, state: "focus" }]);
        assert.deepEqual((await list()).filter(({ focused }) => focused).map((each) => each.id), [id]);
    }
    const refusal = (action) => server.refusal("/input", 501, controlling("POST", [action]));
    assert.match(await refusal({ do: "window", id: ids[0], state: "minimise" }), /the compositor did not minimise/);
    assert.match(await refusal({ do: "window", id: ids[0], x: 5 }), /only the compositor places windows/);
    assert.match(await refusal({ do: "resize", width: 99, height: 99 }), /only an X screen/);
    await act(server, [{ do: "window", id: ids[0], state: "close" }]);
    assert.deepEqual((await list()).map(({ id }) => id), [ids[1]]);
});
