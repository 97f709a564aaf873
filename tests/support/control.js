// A server that takes input, and programs on its display that show what arrived.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startDesktop } from "./desktop.js";
import { Program, scratchFolder, stopAtEnd } from "./processes.js";
import { until } from "./until.js";

export const CONTROL_TOKEN = "control-0123456789abcdef";
export const CONTROL_FLAGS = ["--control-token", CONTROL_TOKEN];

/** The options of a request with the control token. A body that is an array is sent as JSON. */
export function controlling(method, body, headers = {}) {
    return {
        method,
        body: Array.isArray(body) ? JSON.stringify(body) : body,
        headers: { Authorization: `Bearer ${CONTROL_TOKEN}`, ...headers },
    };
}

export const type = (text) => ({ do: "type", text });
export const key = (keys) => ({ do: "key", keys });

/** Runs a batch that must succeed. */
export function act(server, actions, query = "") {
    return server.json(`/input?${query}`, controlling("POST", actions));
}

/** The whole keymap, as text. */
export function keymapOf(xvfb) {
    return xvfb.client("xkbcomp", "-w0", xvfb.display, "-");
}

/** `length` characters, of which `distinct` differ and are in no layout. */
export function foreignText(length, distinct) {
    const characters = Array.from({ length }, (_, i) => 0x4e00 + ((i * 7919) % distinct));
    return String.fromCodePoint(...characters);
}

/** An xterm that fills a small screen, and gives "\n" for Enter. */
export async function startXterm(xvfb, args = [], { echo = false } = {}) {
    const file = join(scratchFolder(), "typed");
    const script = `stty raw ${echo ? "" : "-"}echo icrnl; echo shown words; exec cat > "$0"`;
    const options = ["-fn", "fixed", "-geometry", "60x20+0+0", ...args];
    const xterm = new Program("xterm", [...options, "-e", "sh", "-c", script, file], {
        env: { DISPLAY: xvfb.display, LC_ALL: "C.UTF-8", XMODIFIERS: undefined },
    });
    await until(() => existsSync(file));
    await xvfb.client("xdotool", "search", "--sync", "--onlyvisible", "--pid", xterm.pid);
    let taken = 0;
    /** Waits until exactly this has come since the last call. */
    async function receives(text) {
        await until(() => assert.equal(readFileSync(file, "utf8").slice(taken), text));
        taken += text.length;
    }
    return Object.assign(xterm, { receives, typed: () => readFileSync(file, "utf8") });
}

/** Openbox, once it manages windows. Like xfwm4, it looks at every click before passing it on. */
export async function startOpenbox(xvfb) {
    const home = scratchFolder();
    const [ready, config] = ["ready", "rc.xml"].map((name) => join(home, name));
    const bindings = ["Left", "C-Left"].map(
        (button) => `<mousebind button="${button}" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>`,
    );
    writeFileSync(config, `<openbox_config><mouse><context name="Client">${bindings.join("")}</context></mouse></openbox_config>`);
    const args = ["--sm-disable", "--config-file", config, "--startup", `touch ${ready}`];
    const openbox = new Program("openbox", args, { env: { DISPLAY: xvfb.display, HOME: home } });
    await until(() => existsSync(ready));
    return openbox;
}

/** The keycodes that are down, and the core state of modifiers and buttons. */
export async function heldOn(xvfb) {
    const script = `import json, Xlib.display
d = Xlib.display.Display()
keys = d.query_keymap()
print(json.dumps({"keys": [k for k in range(256) if keys[k // 8] >> k % 8 & 1], "state": d.screen().root.query_pointer().mask}))`;
    return JSON.parse(await xvfb.client("/usr/bin/python3", "-c", script));
}

/** A program that grabs the keyboard, and so keeps all keys waiting until it is stopped. */
export async function freezeKeyboard(xvfb) {
    const script = `import signal, Xlib.display, Xlib.X as X
d = Xlib.display.Display()
d.screen().root.grab_keyboard(False, X.GrabModeAsync, X.GrabModeSync, 0)
print(flush=True)
signal.pause()`;
    const grabber = new Program("/usr/bin/python3", ["-c", script], { env: { DISPLAY: xvfb.display } });
    await once(grabber.child.stdout, "data");
    return grabber;
}

/** Presses or releases a key on Xvfb's own keyboard, which stands for a real one. */
export function useRealKey(xvfb, keycode, down) {
    const script = `import Xlib.display, Xlib.protocol.rq as rq
class FakeInput(rq.Request):
    _request = rq.Struct(rq.Card8("major"), rq.Opcode(2), rq.RequestLength(), rq.Card8("type"), rq.Card8("key"), rq.Pad(29), rq.Card8("device"))
d = Xlib.display.Display()
first_event = d.query_extension("XInputExtension").first_event
FakeInput(d.display, major=d.query_extension("XTEST").major_opcode, type=first_event + ${down ? 1 : 2}, key=${keycode}, device=7)
d.sync()`;
    return xvfb.client("/usr/bin/python3", "-c", script);
}

/** An Xvfb, a painter and a server that takes input, until the test ends. */
export function controlledDesktop(t, { screen = {}, args = [] } = {}) {
    return stopAtEnd(t, startDesktop({ screen, args: ["--engine=cpu", ...CONTROL_FLAGS, ...args] }));
}

/** A controlled desktop with an `xterm`. */
export async function desktopWithXterm(t, options) {
    const desktop = await controlledDesktop(t, options);
    return { ...desktop, xterm: await stopAtEnd(t, startXterm(desktop.xvfb)) };
}

/**
 * Starts a batch that runs until `release` is called, so that others queue behind it: its xterm is stopped, and
 * its text needs more spare keys than there are. `release` gives that text.
 */
export async function blockInput({ server, xterm }) {
    const text = foreignText(300, 300);
    xterm.signal("SIGSTOP");
    const done = server.bytes("/input.png?react=0&stable=0&idle=0", controlling("POST", [type(text)]));
    await until(async () => (await server.json("/stats")).clients.waiting === 1);
    return () => (xterm.signal("SIGCONT"), done.then(() => text));
}

/** A controlled desktop with an event `log`. */
export async function desktopWithLog(t, options) {
    const desktop = await controlledDesktop(t, options);
    return { ...desktop, log: await stopAtEnd(t, startEventLog(desktop.xvfb)) };
}

/** A window over the whole display that lists what it gets, as "press 1 at 10,20" or "down a". */
export async function startEventLog(xvfb) {
    const geometry = `${xvfb.width}x${xvfb.height}+0+0`;
    const args = ["-geometry", geometry, "-bw", 0, "-event", "button", "-event", "keyboard"];
    const xev = new Program("stdbuf", ["-oL", "xev", ...args], { env: { DISPLAY: xvfb.display } });
    let text = "";
    xev.child.stdout.setEncoding("utf8").on("data", (more) => (text += more));
    await xvfb.client("xdotool", "search", "--sync", "--onlyvisible", "--name", "Event Tester");
    const words = { ButtonPress: "press", ButtonRelease: "release", KeyPress: "down", KeyRelease: "up" };
    const pattern = /^(\w+) event.*\n.*root:\((\d+,\d+)\).*\n.*?(?:button (\d+)|keysym \w+, (\w+)\))/gm;
    const all = () =>
        [...text.matchAll(pattern)].map(([, kind, at, button, key]) =>
            button ? `${words[kind]} ${button} at ${at}` : `${words[kind]} ${key}`,
        );
    let taken = 0;
    /** Waits until exactly these have come since the last call. */
    async function receives(...events) {
        await until(() => assert.deepEqual(all().slice(taken), events));
        taken += events.length;
    }
    /** The values of a field, such as "time" or "keycode", in all presses so far. */
    const pressed = (field) =>
        [...text.matchAll(new RegExp(`^\\w+Press event.*?\\b${field} (\\d+)`, "gms"))].map(([, value]) => Number(value));
    return Object.assign(xev, { receives, pressed });
}

/** The two events of a click, for an event log. */
export const clickAt = (at, button = 1) => [`press ${button} at ${at}`, `release ${button} at ${at}`];

/** Keeps a GTK program away from the user's settings and session. */
export const PLAIN_GTK = { GDK_BACKEND: "x11", NO_AT_BRIDGE: "1", GSETTINGS_BACKEND: "keyfile", DBUS_SESSION_BUS_ADDRESS: "unix:path=/dev/null" };

/** mousepad, for a display with no window manager, with its left edge at `x`, and the word "old" in it. */
export async function startEditor(xvfb, x = 0) {
    const home = scratchFolder();
    const file = join(home, "text");
    writeFileSync(file, "old");
    // It would take quick saves of its own for another program's, and ask about them.
    mkdirSync(join(home, "glib-2.0/settings"), { recursive: true });
    writeFileSync(join(home, "glib-2.0/settings/keyfile"), "[org/xfce/mousepad/preferences/file]\nmonitor-changes=false\n");
    const env = { ...PLAIN_GTK, DISPLAY: xvfb.display, HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home };
    const editor = new Program("mousepad", ["--disable-server", file], { env });
    await xvfb.client("xdotool", "search", "--sync", "--onlyvisible", "--name", "Mousepad", "windowmove", "--sync", x, 0);

    const press = (keys) => xvfb.client("xdotool", "mousemove", x + 150, 150, "key", keys);
    const hasSelected = (text) => until(async () => assert.equal(await xvfb.client("xclip", "-o"), text));
    /** Saves until the file has this text. While keys are on their way, `save` must follow the same way, or they mix. */
    async function holds(text, save = () => press("ctrl+s")) {
        const isSaved = () => save().then(() => assert.equal(readFileSync(file, "utf8"), text));
        await until(isSaved, { intervalMs: 100 });
    }
    // SIGTERM would have it ask about its changes.
    return { press, hasSelected, holds, signal: (name) => editor.signal(name), stop: () => editor.stop("SIGKILL") };
}
