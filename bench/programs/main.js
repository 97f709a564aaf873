// Usage: node bench/programs/main.js CORPUS
// Makes CORPUS/programs: screens at 1080p of kinds that the published pictures lack.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { findBrowser } from "../../tests/support/index.js";
import { PAGES } from "./pages.js";

const folder = join(process.argv[2], "programs");
mkdirSync(folder, { recursive: true });
const browser = await chromium.launch({ executablePath: await findBrowser("chromium") });
const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
for (const [name, make] of Object.entries(PAGES)) {
    await page.setContent(`<body style="margin: 0; font: 13px DejaVu Sans; overflow: hidden">${make()}`);
    await page.screenshot({ path: join(folder, `${name}.png`) });
}
await browser.close();
