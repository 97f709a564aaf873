// What a user does in Chromium: with the player, and with fingers.
import { readFileSync } from "node:fs";
import { hasText } from "./browser.js";

/** `file` is a path, or bytes. */
export async function pick(page, file, name = "run.tcs") {
    await page.getByRole("button", { name: "Recordings" }).click();
    const chooser = page.waitForEvent("filechooser");
    await page.getByRole("button", { name: "Open a recording" }).click();
    const bytes = { name, mimeType: "application/octet-stream", buffer: file };
    await (await chooser).setFiles(typeof file === "string" ? file : bytes);
}

/** In either browser. */
export function drop(page, buffer, name = "dropped.tcs") {
    const dropIt = ([base64, fileName]) => {
        const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([bytes], fileName));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    };
    return page.evaluate(dropIt, [buffer.toString("base64"), name]);
}

/** Drops a file or a folder of the disk, as a file manager would. */
export async function dropPath(page, path) {
    const session = await page.context().newCDPSession(page);
    const data = { items: [], files: [path], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) {
        await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
    }
}

/** Waits until the bar names a recording, and the player's controls are there. */
export async function opens(page, name) {
    await hasText(page.locator("#readout"), new RegExp(`^${name} · `));
    await page.getByLabel("Seek").waitFor();
}

export async function seekTo(page, seconds) {
    await page.getByLabel("Seek").waitFor();
    await page
        .locator("tilecast-view")
        .evaluate((view, to) => (view.pause(), view.seek(to)), seconds);
}

/** The file that an action downloads. */
export async function savedBy(page, action) {
    const [download] = await Promise.all([page.waitForEvent("download"), action()]);
    return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

/** For a page that was opened with PHONE. Gives `touch`, which takes each finger's path as `[x, y]` points, and lifts them at its end. */
export async function fingersOn(page) {
    const session = await page.context().newCDPSession(page);
    const send = (type, points) =>
        session.send("Input.dispatchTouchEvent", {
            type,
            touchPoints: points.map(([x, y], id) => ({ x, y, id })),
        });
    return async function touch(paths, whileDown) {
        for (const step of paths[0].keys()) {
            const points = paths.map((path) => path[step]);
            await send(step === 0 ? "touchStart" : "touchMove", points);
        }
        await whileDown?.();
        await send("touchEnd", []);
    };
}

/** A straight path. */
export function line([fromX, fromY], [toX, toY], steps = 10) {
    return Array.from({ length: steps + 1 }, (_, i) => [
        fromX + ((toX - fromX) * i) / steps,
        fromY + ((toY - fromY) * i) / steps,
    ]);
}
