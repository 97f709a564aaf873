import { join } from "node:path";
import { output } from "./processes.js";
import { ROOT } from "./tilecast.js";

const FETCH_MS = 600_000;

/** The path of "chromium" or "firefox": that in $CHROMIUM or $FIREFOX, or one that will do. */
export async function findBrowser(name) {
    const find = () => output(join(ROOT, "scripts/browser"), [name], { timeoutMs: FETCH_MS });
    return process.env[name.toUpperCase()] ?? String(await find()).trim();
}
