// One program on a desktop of its own, with a server that controls it.
import assert from "node:assert/strict";
import { controlling, output, scratchFolder } from "../support/index.js";
import { launchProbe } from "./probe.js";

/** No session bus, accessibility, input method or graphics card. */
const PLAIN = {
    LC_ALL: "C.UTF-8",
    DBUS_SESSION_BUS_ADDRESS: "unix:path=/dev/null",
    NO_AT_BRIDGE: "1",
    GTK_A11Y: "none",
    GSETTINGS_BACKEND: "memory",
    GSK_RENDERER: "cairo",
    XMODIFIERS: undefined,
    GTK_IM_MODULE: undefined,
    QT_IM_MODULE: undefined,
};
/** Longer than the server lets a batch run. */
const BATCH_MS = 90_000;
/** Clicks this far apart never make a double click. */
const STEP_PIXELS = 41;

/** The server has said that it could not give the input in time. */
export class Refusal extends Error {}

export class Session {
    server;
    probe;
    #env;
    #started = [];
    #layout = "us";
    #counter = 0;

    constructor(program, desktop) {
        this.program = program;
        this.desktop = desktop;
        this.limits = program.limits?.[desktop.name] ?? program.limits?.all ?? [];
        this.keys = { selectAll: "ctrl+a", paste: "ctrl+v", ...program.keys };
    }

    async start() {
        const keep = async (starting) => {
            this.#started.push(await starting);
            return this.#started.at(-1);
        };
        ({ env: this.#env, server: this.server } = await this.desktop.start(keep));
        // Out of the window's way, since the pointer would change a button's colour.
        await this.act({ do: "move", x: 799, y: 599 });
        const home = scratchFolder();
        const command = await this.program.command({ home, wayland: this.desktop.wayland });
        const folders = { HOME: home, TMPDIR: home, XDG_RUNTIME_DIR: home, XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home };
        this.probe = await keep(launchProbe(command, { ...this.#env, ...PLAIN, ...folders }));
        await this.probe.findAreas(this.server);
    }

    async stop() {
        const failures = [];
        for (const each of this.#started.splice(0).reverse()) await each.stop().catch((error) => failures.push(error));
        this.#layout = "us";
        if (failures.length > 0) throw failures[0];
    }

    async setLayout(layout = "us") {
        if (layout !== this.#layout) await output("setxkbmap", [layout], { env: this.#env });
        this.#layout = layout;
    }

    /** Empties the field, and drops what the last case still reports. */
    async reset() {
        const mark = `-${this.newNumber()}`; // A reset that was refused half-way may have left its own.
        await this.act({ do: "up" }, { do: "key", keys: "Escape" }, this.click("field"), { do: "wait", ms: 500 }, { do: "type", text: `${mark}\n` });
        while (!new RegExp(`^enter .*${mark}$`).test(await this.probe.next()));
    }

    async act(...actions) {
        const reply = await this.server.fetch("/input", { ...controlling("POST", actions), signal: AbortSignal.timeout(BATCH_MS) });
        const message = `/input gave ${reply.status}: ${(await reply.text()).trim()}`;
        if (reply.status === 503 || reply.status === 504) throw new Refusal(message);
        assert.equal(reply.status, 200, message);
    }

    newNumber() {
        return this.#counter++;
    }

    /** A point in that area, away from the last few. */
    newPoint(name) {
        const { x, y, height } = this.probe.areas[name];
        return { x: x + STEP_PIXELS * (1 + (this.newNumber() % 13)), y: y + (height >> 1) };
    }

    click(name) {
        return { do: "click", ...this.newPoint(name) };
    }
}
