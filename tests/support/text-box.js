// Chromium in a real window on a display, where keys and clicks reach it through X.
import { chromium } from "playwright-core";
import { findBrowser } from "./tilecast.js";
import { PATIENCE_MS, until } from "./until.js";

const PAGE =
    '<meta charset="utf-8"><textarea autofocus spellcheck="false" ' +
    'style="position: fixed; inset: 0; width: 100%; height: 100%"></textarea>';

// Chromium lays the box out anew for every key, and answers nothing until it has taken them all.
// Thousands cost it seconds of processor, so on a busy machine they outlast the usual patience.
const BACKLOG_MS = 6 * PATIENCE_MS;

/** Covers the display with a page that is one text box. Gives `{page, text, stop}`. */
export async function startTextBox(xvfb, html = PAGE) {
    const context = await chromium.launchPersistentContext("", {
        executablePath: await findBrowser("chromium"),
        headless: false,
        viewport: null,
        env: { ...process.env, DISPLAY: xvfb.display, WAYLAND_DISPLAY: undefined },
        args: [
            "--disable-gpu",
            "--ozone-platform=x11",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--window-position=0,0",
            `--window-size=${xvfb.width},${xvfb.height}`,
        ],
    });
    context.setDefaultTimeout(PATIENCE_MS);
    const [page] = context.pages();
    await page.setContent(html);
    await until(() => page.evaluate("document.visibilityState === 'visible'"));
    return { page, text: () => page.inputValue("textarea", { timeout: BACKLOG_MS }), stop: () => context.close() };
}
