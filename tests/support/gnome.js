// A real mutter and PipeWire with no display, behind a stand-in for the portal.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { until } from "./until.js";
import { Session } from "./wayland.js";

const STAND_IN = fileURLToPath(new URL("portal_stand_in.py", import.meta.url));
/** It starts no service by itself. */
const BUS_CONFIG = `<busconfig><type>session</type><listen>ADDRESS</listen><policy context="default">
    <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`;

class Gnome extends Session {
    #daemons = [];
    #said = "";

    async #startDaemon(socket, command, ...args) {
        this.#daemons.push(this.launch(command, args));
        if (socket) await until(() => existsSync(join(this.folder, socket)));
    }

    #configure(path, text) {
        mkdirSync(dirname(join(this.folder, path)), { recursive: true });
        writeFileSync(join(this.folder, path), text);
    }

    /**
     * `logical` is the layout of monitors that allows fractional scales. `keyboard` is as "es", or "us+ru:2".
     * Keys repeat only with `repeats`, since a busy machine can then make any typing fail.
     */
    async start(monitors, { logical = false, keyboard, repeats = false } = {}) {
        const features = logical ? "['scale-monitor-framebuffer']" : "@as []";
        const settings = `[org/gnome/mutter]\nexperimental-features=${features}\n[org/gnome/desktop/peripherals/keyboard]\nrepeat=${repeats}\n`;
        this.#configure("glib-2.0/settings/keyfile", settings);
        // Without gnome-shell, mutter always loads "us".
        const symbols = keyboard?.replace(/\bus\b/, "us(basic)");
        if (symbols) this.#configure("xkb/symbols/us", `default xkb_symbols "chosen" { include "${symbols}" };`);
        Object.assign(this.env, { GSETTINGS_BACKEND: "keyfile", DBUS_SYSTEM_BUS_ADDRESS: this.env.DBUS_SESSION_BUS_ADDRESS });
        const config = join(this.folder, "bus.conf");
        writeFileSync(config, BUS_CONFIG.replace("ADDRESS", this.env.DBUS_SESSION_BUS_ADDRESS));
        await this.#startDaemon("bus", "dbus-daemon", "--nofork", `--config-file=${config}`);
        await this.#startDaemon("pipewire-0", "pipewire");
        await this.#startDaemon(null, "wireplumber");
        await this.startMutter(monitors);
        return this;
    }

    async startMutter(monitors = ["640x400"]) {
        rmSync(this.socket, { force: true });
        const args = ["--headless", "--wayland", "--no-x11", ...monitors.flatMap((size) => ["--virtual-monitor", size])];
        this.mutter = this.launch("mutter", args, { env: { WAYLAND_DISPLAY: undefined } });
        const ping = ["--session", "--print-reply", "--dest=org.gnome.Mutter.ScreenCast", "/", "org.freedesktop.DBus.Peer.Ping"];
        await until(async () => assert.ok((await this.client("dbus-send", ping)) && existsSync(this.socket), this.mutter.stderr));
    }

    async startPortal(...args) {
        this.#said = "";
        this.portal = this.launch("/usr/bin/python3", [STAND_IN, ...args]);
        this.portal.child.stderr.on("data", (text) => process.stderr.write(text));
        this.portal.child.stdout.on("data", (text) => (this.#said += text));
        await until(() => assert.match(this.#said, /ready/, this.portal.stderr));
    }

    get dialogCount() {
        return this.#said.split("dialog").length - 1;
    }

    /** "allow" and "refuse" wait for that dialog, counted from 1. "stop" is the panel's. There are also "lock", "unlock" and "scale 2". */
    async click(button, dialog = 1) {
        await until(() => assert.equal(this.dialogCount, dialog));
        this.portal.child.stdin.write(`${button}\n`);
    }

    async stop() {
        for (const each of [this.portal, this.mutter, ...this.#daemons.reverse()]) await each?.stop("SIGKILL");
        assert.doesNotMatch(this.portal?.stderr ?? "", /Traceback/);
    }
}

export function startGnome(monitors, options) {
    return new Gnome("wayland-0").start(monitors, options);
}
