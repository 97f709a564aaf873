// A GTK editor in a real window on a display with no window manager.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Program, scratchFolder } from "./processes.js";
import { until } from "./until.js";

const PLAIN = { GDK_BACKEND: "x11", NO_AT_BRIDGE: "1", GSETTINGS_BACKEND: "keyfile", DBUS_SESSION_BUS_ADDRESS: "unix:path=/dev/null" };

/** mousepad, with its left edge at `x`, and the word "old" in it. */
export async function startEditor(xvfb, x = 0) {
    const home = scratchFolder();
    const file = join(home, "text");
    writeFileSync(file, "old");
    // It would take quick saves of its own for another program's, and ask about them.
    mkdirSync(join(home, "glib-2.0/settings"), { recursive: true });
    writeFileSync(join(home, "glib-2.0/settings/keyfile"), "[org/xfce/mousepad/preferences/file]\nmonitor-changes=false\n");
    const env = { ...PLAIN, DISPLAY: xvfb.display, HOME: home, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home };
    const editor = new Program("mousepad", ["--disable-server", file], { env });
    await xvfb.client("xdotool", "search", "--sync", "--onlyvisible", "--name", "Mousepad", "windowmove", "--sync", x, 0);

    const press = (keys) => xvfb.client("xdotool", "mousemove", x + 150, 150, "key", keys);
    const hasSelected = (text) => until(async () => assert.equal(await xvfb.client("xclip", "-o"), text));
    /** Saves until the file has this text. */
    async function holds(text) {
        const isSaved = () => press("ctrl+s").then(() => assert.equal(readFileSync(file, "utf8"), text));
        await until(isSaved, { intervalMs: 100 });
    }
    // SIGTERM would have it ask about its changes.
    return { press, hasSelected, holds, signal: (name) => editor.signal(name), stop: () => editor.stop("SIGKILL") };
}
