import { Program, output } from "./processes.js";

/** An X server in memory. `display` is its name, such as ":3". */
class Xvfb extends Program {
    /** Runs an X client against it, which must succeed, and gives the text that it printed. */
    async client(command, ...args) {
        return String(await output(command, args, { env: { DISPLAY: this.display } }));
    }

    /** It cannot grow past the size it started with. */
    async resize(width, height) {
        // With no --dpi, the size in millimetres is rounded down each time, until X refuses it.
        const size = ["--fb", `${width}x${height}`, "--dpi", 96];
        await this.client("xrandr", "--output", "screen", "--off", ...size);
    }

    /** `place` is `{x, y, width, height}`. */
    async addMonitor(name, { x, y, width, height }) {
        await this.client(
            "xrandr",
            "--setmonitor",
            name,
            `${width}/1x${height}/1+${x}+${y}`,
            "none",
        );
    }
}

/**
 * Starts Xvfb with a black screen on a free display. A test that lets the server come and go passes
 * a `display` from `reserveDisplay`, since other tests would take an ordinary one meanwhile.
 */
export async function startXvfb({
    width = 320,
    height = 200,
    depth = 24,
    display,
    args = [],
} = {}) {
    const screen = ["-screen", 0, `${width}x${height}x${depth}`];
    const common = ["-displayfd", 1, "-noreset", "-s", 0, "-extension", "GLX"];
    const named = display?.match(/:\d+$/) ?? [];
    const xvfb = new Xvfb("Xvfb", [...named, ...common, ...screen, ...args]);
    const number = await new Promise((resolve, reject) => {
        xvfb.child.stdout.once("data", (text) => resolve(Number.parseInt(text, 10)));
        xvfb.ended.then(() => reject(new Error(`Xvfb did not start:\n${xvfb.stderr}`)));
    });
    return Object.assign(xvfb, { display: display ?? `:${number}`, width, height });
}

let reserved = 0;

/**
 * A display name for this process alone, so that it stays ours while no server is on it. Its number
 * is far above those that Xvfb picks, and its prefix keeps clients from trying TCP.
 */
export function reserveDisplay() {
    return `unix/:${100_000 + process.pid * 100 + reserved++}`;
}
