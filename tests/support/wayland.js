// Headless compositors, and clients on them that show what arrived.
import assert from "node:assert/strict";
import { chmodSync, chownSync, existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { crop, decodePng, encodePng } from "./pictures.js";
import { Program, output, scratchFolder } from "./processes.js";
import { until } from "./until.js";

const NOBODY = 65534;
/** The path of a sway that has ext-image-copy-capture, to use in place of the system's. */
export const { NEWER_SWAY } = process.env;
const HEADLESS = { WLR_BACKENDS: "headless", WLR_RENDERER: "pixman", WLR_LIBINPUT_NO_DEVICES: "1" };

/** A private session: a folder for its sockets, and the `env` that leads there and nowhere else. */
export class Session {
    folder = scratchFolder();

    constructor(socket) {
        this.socket = join(this.folder, socket);
        this.env = {
            XDG_RUNTIME_DIR: this.folder,
            HOME: this.folder,
            XDG_CONFIG_HOME: this.folder,
            XDG_STATE_HOME: join(this.folder, "state"),
            WAYLAND_DISPLAY: socket,
            DBUS_SESSION_BUS_ADDRESS: `unix:path=${this.folder}/bus`,
            DISPLAY: undefined,
            LC_ALL: "C.UTF-8",
        };
    }

    client(command, args = [], options = {}) {
        return output(command, args, { env: this.env, ...options });
    }

    launch(command, args = [], options = {}) {
        return new Program(command, args, { ...options, env: { ...this.env, ...options.env } });
    }

    /** A terminal with the focus, which gives "\n" for Enter. `receives` is as for an xterm. */
    async startTerminal(args = [], prelude = "") {
        const file = join(scratchFolder(), "typed");
        const script = `stty raw -echo icrnl; printf '\\033[?25l${prelude}'; exec cat > "$0"`;
        const foot = this.launch("foot", [...args, "sh", "-c", script, file]);
        await until(() => existsSync(file));
        const typed = () => readFileSync(file, "utf8");
        let taken = 0;
        async function receives(text) {
            await until(() => assert.equal(typed().slice(taken), text));
            taken += text.length;
        }
        return Object.assign(foot, { receives, typed });
    }

    /** `receives` takes such as "press 272 at 10,20", "scroll vertical 1" and "down a". */
    async startEventLog() {
        const wev = this.launch("stdbuf", ["-oL", "wev"]);
        let log = "";
        wev.child.stdout.setEncoding("utf8").on("data", (text) => (log += text));
        await until(() => (log.match(/xdg_surface\] configure/g) ?? []).length > 1);
        function all() {
            let at;
            const pattern = /(?:motion|enter): .*x, y: (\d+)\.\d+, (\d+)\.|button: (\d+) .*state: (\d)|axis: \d \((\w+)\), value: (-?)|key: .*state: (\d).*\n\s+sym: (\S+)/g;
            // It asks for the devices anew whenever the seat changes, and so hears everything twice.
            const once = ["wl_pointer", "wl_keyboard"].reduce((text, device) => {
                const first = new RegExp(`\\[(\\d+): +${device}`).exec(text)?.[1];
                return text.replace(new RegExp(`^\\[(?!${first}:)\\d+: +${device}.*`, "gm"), "");
            }, log);
            return [...once.matchAll(pattern)].flatMap(([, x, y, button, pressed, axis, sign, down, key]) => {
                if (x) at = `${x},${y}`;
                if (button) return `${+pressed ? "press" : "release"} ${button} at ${at}`;
                if (axis) return `scroll ${axis} ${sign}1`;
                return key ? `${+down ? "down" : "up"} ${key}` : [];
            });
        }
        let taken = 0;
        async function receives(...events) {
            await until(() => assert.deepEqual(all().slice(taken), events));
            taken += events.length;
        }
        const receivesLast = (...events) => until(() => assert.deepEqual(all().slice(-events.length), events));
        return Object.assign(wev, { receives, receivesLast });
    }
}

/** A compositor on wlroots. The older ones refuse to run as root. */
class Wlroots extends Session {
    async run(command, args, backend = {}) {
        const user = process.getuid() === 0 && command !== NEWER_SWAY ? { uid: NOBODY, gid: NOBODY } : {};
        if (user.uid) chownSync(this.folder, NOBODY, NOBODY);
        rmSync(this.socket, { force: true });
        const env = { ...HEADLESS, WAYLAND_DISPLAY: undefined, SWAYSOCK: undefined, ...backend };
        this.program = this.launch(command, args, { env, cwd: this.folder, ...user });
        await until(() => assert.ok(existsSync(this.socket), this.program.stderr));
        return this;
    }

    /** The judge. */
    async grim(...args) {
        return decodePng(await this.client("grim", ["-l", 0, ...args, "-"]));
    }

    stop(signal) {
        return this.program.stop(signal);
    }
}

class Sway extends Wlroots {
    #pictures = 0;

    /** `within` another, WL-1 is a window there, and goes when that is closed. With `xwayland`, `env.DISPLAY` names that. */
    async start({ width = 320, height = 200, within, xwayland = false } = {}) {
        const config = join(this.folder, "config");
        const lines = [`xwayland ${xwayland ? "force" : "disable"}`, "default_border none", "focus_follows_mouse no", "swaynag_command -"];
        writeFileSync(config, [...lines, `output HEADLESS-1 mode ${width}x${height}`, ""].join("\n"));
        // create_output must go to a headless backend: as wlroots makes a window, it can read an event and then wait for that for ever.
        const nested = { WLR_BACKENDS: "headless,wayland", WLR_HEADLESS_OUTPUTS: "0", WAYLAND_DISPLAY: within?.socket };
        await this.run(NEWER_SWAY ?? "sway", ["-c", config], within && nested);
        const name = await until(() => readdirSync(this.folder).find((each) => each.includes(`.${this.program.pid}.sock`)) ?? false);
        this.env.SWAYSOCK = join(this.folder, name);
        await until(() => this.grim());
        if (xwayland) this.env.DISPLAY = await this.#findXwayland();
        return this;
    }

    async #findXwayland() {
        const file = join(this.folder, "display");
        // Xwayland admits only sway's own user at first.
        await this.tell(`exec xhost +si:localuser:${userInfo().username} && echo "$DISPLAY" > ${file}`);
        return until(() => /^:\d+(?=\n)/.exec(readFileSync(file, "utf8"))?.[0] ?? false);
    }

    tell(command) {
        return this.client("swaymsg", [command]);
    }

    /** Stretches a picture over an output, and waits until something new shows there. */
    async show(picture, name = "HEADLESS-1") {
        const path = join(this.folder, `${this.#pictures++}.png`);
        writeFileSync(path, encodePng(picture));
        chmodSync(path, 0o644);
        const before = await this.grim("-o", name);
        await this.tell(`output ${name} bg ${path} stretch`);
        await until(async () => {
            const { data } = await this.grim("-o", name);
            const words = new Uint32Array(data.buffer, data.byteOffset, data.length / 4);
            return !data.equals(before.data) && new Set(words).size > 50;
        });
    }
}

export function startSway(screen) {
    return new Sway("wayland-1").start(screen);
}

export function startCage(...command) {
    return new Wlroots("wayland-0").run("cage", ["--", ...command]);
}

/** The two pictures differ, and only within a pointer's reach of that place. */
export function assertPointerAt({ width, data }, plain, x, y) {
    const differs = (byte, i) => byte !== plain.data[i];
    const [first, last] = [data.findIndex(differs), data.findLastIndex(differs)].map((i) => i >> 2);
    for (const at of [first, last])
        assert.ok(at >= 0 && Math.hypot((at % width) - x, Math.floor(at / width) - y) < 24, `${at}`);
}

/** The last shape that a control socket was told of, with its hotspot at that place, is the pointer in the picture. */
export function assertShapeAt({ inbox }, picture, x, y) {
    const notice = inbox.findLast(({ type }) => type === "cursor");
    assert.equal(notice?.shape, "image");
    const shape = decodePng(Buffer.from(notice.png, "base64"));
    const drawn = crop(picture, { x: x - notice.x, y: y - notice.y, width: shape.width, height: shape.height });
    const opaque = ({ data }) => data.filter((_, i) => shape.data[i | 3] === 255);
    assert.ok(opaque(shape).length > 0);
    assert.deepEqual(opaque(drawn), opaque(shape));
}

/** Waits for that many more heartbeats of a stream. */
export async function heartbeats(stream, count) {
    const wanted = stream.eventsOf("heartbeat").length + count;
    await until(() => stream.eventsOf("heartbeat").length >= wanted);
}

/** Waits until the server takes no pixels from its source between two heartbeats of a stream. */
export async function untilNothingIsCopied(server, stream) {
    const copied = async () => (await server.json("/stats")).totals.captured_bytes;
    await until(async () => {
        const before = await copied();
        await heartbeats(stream, 2);
        assert.equal(await copied(), before);
    });
}
