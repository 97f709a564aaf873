// An X display's clipboard, as another program uses it.
import { Program, output, stopAtEnd } from "./processes.js";
import { until } from "./until.js";

/** Gives a Buffer, and fails if the owner lacks that type. */
export function pasteFrom(xvfb, type = "UTF8_STRING", selection = "clipboard") {
    return output("xclip", ["-o", "-selection", selection, "-t", type], { env: { DISPLAY: xvfb.display } });
}

/** An xclip that offers that one type, until something else is copied. */
export async function copyTo(t, xvfb, data, { type = "UTF8_STRING", selection = "clipboard" } = {}) {
    const env = { DISPLAY: xvfb.display };
    const xclip = await stopAtEnd(t, new Program("xclip", ["-quiet", "-selection", selection, "-t", type], { env }));
    xclip.child.stdin.end(data);
    const offered = (target) => pasteFrom(xvfb, target, selection);
    await until(async () => String(await offered("TARGETS")) === `TARGETS\n${type}\n` && (await offered(type)).equals(Buffer.from(data)));
    return xclip;
}
