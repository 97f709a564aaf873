// Driving Chromium at 1080p, beside xdotool, scrot, ImageMagick and noVNC.
/* global document, requestAnimationFrame */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CONTROL_FLAGS, CONTROL_TOKEN, act, decodePng, scratchFolder, startXterm, until } from "../../tests/support/index.js";
import { startTextBox } from "../../tests/support/text-box.js";
import { Scene, WIDTH, onDesktop, processMs } from "./desktop.js";
import { median, millisecondsOf, printRow } from "./table.js";
import { NOVNC_CANVAS, OUR_CANVAS, openViewer, startNoVnc } from "./viewers.js";

/** Medians of works that take turns, and each give their time. */
async function race(rounds, works, between) {
    const times = works.map(() => []);
    for (let round = 0; round < rounds; round++) {
        for (const [i, work] of works.entries()) {
            times[i].push(await work(round));
            await between();
        }
    }
    const [ours, peer] = times.map(median);
    return { ours, peer, unit: "ms" };
}

export async function agent() {
    await onDesktop(CONTROL_FLAGS, async ({ xvfb, server }) => {
        const box = await startTextBox(xvfb);
        await act(server, [{ do: "click", x: 500, y: 500 }]);
        const file = join(scratchFolder(), "shot.png");
        const curl = (path, actions) =>
            processMs("curl", ["-sSfo", file, "-H", `Authorization: Bearer ${CONTROL_TOKEN}`, "--data-binary", JSON.stringify(actions), server.url + path]);
        const text = readFileSync(new URL("../../LICENSE", import.meta.url), "utf8").replace(/\s+/g, " ").slice(0, 1000);
        const arrived = () => until(async () => assert.equal(await box.text(), text), { intervalMs: 5 });
        const env = { DISPLAY: xvfb.display };
        const typing = await race(
            11,
            [() => curl("/input", [{ do: "type", text }]), () => processMs("xdotool", ["type", "--delay", 0, text], env)].map(
                (type) => async () => (await type()) + (await millisecondsOf(arrived)),
            ),
            () => box.page.fill("textarea", ""),
        );
        printRow("1,000 characters until Chromium has them, against `xdotool type --delay 0`", { ...typing, must: 1 });

        const script = 'xdotool mousemove "$1" 300 click --delay 0 1 && scrot -o "$0" && convert "$0" -resize 1024x "$0"';
        const looking = await race(
            15,
            [
                (round) => curl("/input.png?width=1024&react=0&stable=0", [{ do: "click", x: 100 + 30 * round, y: 300 }]),
                (round) => processMs("sh", ["-c", script, file, 200 + 50 * round], env),
            ],
            () => (assert.equal(decodePng(readFileSync(file)).width, 1024), sleep(100)),
        );
        printRow("a click and a PNG 1024 wide, against xdotool, scrot and convert", { ...looking, must: 4, aim: 10 });
        await box.stop();
    });
}

/** Runs in the page: from the next key until the canvas's first line changes. */
function timeEcho(canvas) {
    const look = () => canvas.getContext("2d").getImageData(0, 14, 360, 14).data.join();
    const before = look();
    globalThis.echoed = new Promise((resolve) => {
        function watch(beganMs) {
            if (look() === before) requestAnimationFrame(() => watch(beganMs));
            else resolve(performance.now() - beganMs);
        }
        document.defaultView.addEventListener("keydown", ({ timeStamp }) => watch(timeStamp), { capture: true, once: true });
    });
}

async function timeEchoes(url, selector, prepare) {
    const { page, stop } = await openViewer(url);
    const canvas = page.locator(selector);
    await until(() => canvas.evaluate(({ width }, whole) => width === whole, WIDTH));
    await prepare(page);
    const { x, y } = await canvas.boundingBox();
    await page.mouse.click(x + 60, y + 80);
    await sleep(2000);
    const times = [];
    while (times.length < 25) {
        await canvas.evaluate(timeEcho);
        await page.keyboard.press("a");
        times.push(await page.evaluate(() => globalThis.echoed));
        await sleep(120 + times.length);
    }
    await stop();
    return median(times);
}

export async function takeover(corpus) {
    const picture = (await Scene.load(corpus, "drag")).picture(60);
    await onDesktop(CONTROL_FLAGS, async ({ xvfb, painter, server }) => {
        await painter.put(picture);
        const xterm = await startXterm(xvfb, [], { echo: true });
        const ours = await timeEchoes(server.url, OUR_CANVAS, async (page) => {
            await page.getByRole("switch", { name: "Control" }).click();
            await page.getByLabel("Control token").fill(CONTROL_TOKEN);
            await page.keyboard.press("Enter");
            await page.getByText("You are in control").waitFor();
        });
        const vnc = await startNoVnc("x11vnc", xvfb);
        const peer = await timeEchoes(vnc.url + vnc.path, NOVNC_CANVAS, () => {});
        await Promise.all([vnc.stop(), xterm.stop()]);
        printRow("a key in the viewer to its echo on the canvas, against noVNC with x11vnc", { ours, peer, unit: "ms", must: 1, aim: 2 });
    });
}
