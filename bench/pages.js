// Usage: node bench/pages.js CORPUS
// Makes CORPUS/programs: screens at 1080p of kinds that the published pictures lack. They are a spreadsheet,
// a form, a dark editor and a map, the same each time.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { findBrowser, seededRandom } from "../tests/support/index.js";

const random = seededRandom(1);
const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");
const WORDS = read("LICENSE").toLowerCase().match(/[a-z]{3,}/g);
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i)).join("");
const words = (count) => many(count, () => `${WORDS[random(WORDS.length)]} `);
const toolbar = (style) => `<div style="padding: 8px; ${style}">${many(14, () => `<button>${words(1)}</button> `)}</div>`;

function spreadsheet() {
    const cell = (column, row) => (row > 24 || column > 9 ? "" : column < 3 ? words(1) : (random(1e6) / 100).toFixed(2));
    const line = (row) => `<tr><th>${row + 1}${many(22, (column) => `<td>${cell(column, row)}`)}`;
    return `<style>td, th { border: 1px solid #ccc; height: 18px; overflow: hidden } th { background: #eee }</style>
        ${toolbar("background: #f3f3f3")}
        <table style="border-collapse: collapse; table-layout: fixed; width: 100%">${many(52, line)}</table>`;
}

function form() {
    const field = (i) => `<label>${words(2)}</label>${
        [`<input value="${words(2)}">`, `<select><option>${words(1)}</select>`, "<input>", '<input type="checkbox" checked>'][i % 4]
    }`;
    const group = () => `<fieldset style="display: grid; grid: auto / 1fr 2fr; gap: 22px; margin: 20px; padding: 20px">
        <legend>${words(2)}</legend>${many(8, field)}</fieldset>`;
    return `<div style="background: #efefef; height: 1080px">${toolbar("background: #2b579a")}
        <div style="display: grid; grid: auto / 1fr 1fr">${many(4, group)}</div></div>`;
}

function editor() {
    const colours = ["#9cdcfe", "#569cd6", "#dcdcaa", "#ce9178", "#4ec9b0"];
    const code = read("LICENSE").replace(/\w+/g, (word) => `<span style="color: ${colours[word.length % 5]}">${word}</span>`);
    return `<div style="display: flex; height: 1080px; background: #1e1e1e; color: #ccc">
        <div style="width: 300px; background: #252526; line-height: 22px">${many(30, () => `${words(1)}.c<br>`)}</div>
        <pre style="margin: 0 20px; font: 14px/19px DejaVu Sans Mono">${code}\n${many(30, () => `${" ".repeat(4 * random(4))}${words(1 + random(9))}\n`)}</pre></div>`;
}

function map() {
    const place = () => `${random(1920)} ${random(1080)}`;
    const way = (steps, reach) => `M${place()}${many(steps, () => `l${random(2 * reach) - reach} ${random(2 * reach) - reach}`)}`;
    return `<svg width="1920" height="1080" style="background: #f2efe9">
        ${many(40, (i) => `<path d="${way(5, 160)}z" fill="${i % 4 ? "#c8e6b0" : "#aad3df"}"/>`)}
        ${many(120, (i) => `<path d="${way(4, 260)}" fill="none" stroke="${i % 9 ? "#fff" : "#fcd6a4"}" stroke-width="${i % 9 ? 4 : 9}"/>`)}
        ${many(70, () => `<text transform="translate(${place()}) rotate(${random(60) - 30})" fill="#555">${words(2)}</text>`)}</svg>`;
}

const PAGES = { spreadsheet, form, editor, map };

const folder = join(process.argv[2], "programs");
mkdirSync(folder, { recursive: true });
const browser = await chromium.launch({ executablePath: await findBrowser("chromium") });
const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
for (const [name, make] of Object.entries(PAGES)) {
    await page.setContent(`<body style="margin: 0; font: 13px DejaVu Sans; overflow: hidden">${make()}`);
    await page.screenshot({ path: join(folder, `${name}.png`) });
}
await browser.close();
