import { startPainter } from "./painter.js";
import { startTilecast } from "./tilecast.js";
import { startXvfb } from "./xvfb.js";

/**
 * Starts an Xvfb with the options `screen`, a painter on it, and a server with the flags `args`.
 * Gives `{xvfb, painter, server, stop}`.
 */
export async function startDesktop({ screen = {}, args = [] } = {}) {
    const xvfb = await startXvfb(screen);
    const desktop = { xvfb, stop };
    async function stop() {
        try {
            await desktop.server?.stop();
        } finally {
            await desktop.painter?.stop();
            await desktop.xvfb.stop();
        }
    }
    try {
        desktop.painter = await startPainter(xvfb.display);
        desktop.server = await startTilecast(["--display", xvfb.display, ...args]);
    } catch (error) {
        await stop();
        throw error;
    }
    return desktop;
}
