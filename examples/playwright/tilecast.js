// A fixture for Playwright Test. Each worker's browser gets a private desktop, and `screen` reaches what the page
// cannot: the browser's own buttons and menus, native dialogs, and other programs. Copy this file, and import `test` from it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test as base } from "@playwright/test";

/** It prints its environment, and ends with its standard input, and so with this worker. */
const STAND_IN = "console.log(JSON.stringify(process.env)); process.stdin.resume()";

/** @typedef {{name?: string, role?: string, text?: string, title?: string, image?: string, min_score?: number}} Target */

class Screen {
    /** Any route of the HTTP API. @param {string} path @param {string} [body] */
    async request(path, body) {
        const headers = { Authorization: `Bearer ${process.env.TILECAST_URL_TOKEN}` };
        const response = await fetch(process.env.TILECAST_URL + path, { method: body ? "POST" : "GET", headers, body });
        if (!response.ok) throw new Error((await response.json()).error);
        return Buffer.from(await response.arrayBuffer());
    }

    /** @param {...object} actions */
    async perform(...actions) {
        await this.request("/input", JSON.stringify(actions));
    }

    /** A lazy locator. `timeout` is in milliseconds. @param {Target} target */
    find(target, { timeout: ms = 30000 } = {}) {
        return {
            click: (options = {}) => this.perform({ do: "click", on: target, ms, ...options }),
            wait: () => this.perform({ do: "wait", for: target, ms }),
            waitGone: () => this.perform({ do: "wait", gone: target, ms }),
        };
    }
}

export { expect } from "@playwright/test";
export const test = base.extend({
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    desktop: [async ({}, use) => {
        const run = spawn("tilecast", ["run", "--desktop", "--", process.execPath, "-e", STAND_IN], { stdio: ["pipe", "pipe", "inherit"] });
        const ended = once(run, "exit");
        const failed = ended.then(([status]) => Promise.reject(new Error(`tilecast run ended with status ${status}`)));
        const [line] = await Promise.race([once(createInterface(run.stdout), "line"), failed]);
        process.env = JSON.parse(line); // The browser starts after this, and inherits it.
        await use(new Screen());
        run.stdin.end();
        await ended;
    }, { scope: "worker", auto: true }],

    /** A test that fails gets a recording of the whole screen. */
    screen: async ({ desktop }, use, testInfo) => {
        const { time } = JSON.parse(await desktop.request("/mark", testInfo.title));
        await use(desktop);
        if (testInfo.status !== testInfo.expectedStatus)
            await testInfo.attach("screen.html", { body: await desktop.request(`/replay.html?from=${time}`), contentType: "text/html" });
    },
});
