import { Program, output } from "./processes.js";

let displayCount = 0;

/** For this process alone, and far above the numbers that other X servers pick. */
const newDisplayNumber = () => 100_000 + process.pid * 100 + (displayCount++ % 100);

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
        await this.client("xrandr", "--setmonitor", name, `${width}/1x${height}/1+${x}+${y}`, "none");
    }
}

/**
 * Starts Xvfb with a black screen on a display that no other test has had. A test that lets the
 * server come and go passes a `display` from `reserveDisplay`.
 */
export async function startXvfb({
    width = 320,
    height = 200,
    depth = 24,
    display = `:${newDisplayNumber()}`,
    args = [],
} = {}) {
    const screen = ["-screen", 0, `${width}x${height}x${depth}`];
    const common = ["-displayfd", 1, "-noreset", "-s", 0, "-extension", "GLX"];
    const xvfb = new Xvfb("Xvfb", [display.match(/:\d+$/)[0], ...common, ...screen, ...args]);
    await new Promise((resolve, reject) => {
        xvfb.child.stdout.once("data", resolve);
        xvfb.ended.then(() => reject(new Error(`Xvfb did not start:\n${xvfb.stderr}`)));
    });
    return Object.assign(xvfb, { display, width, height });
}

/** A display name that stays ours while no server is on it. Its prefix keeps clients from trying TCP then. */
export function reserveDisplay() {
    return `unix/:${newDisplayNumber()}`;
}
