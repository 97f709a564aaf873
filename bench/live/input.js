// A person's input through slow links: the real viewer, and noVNC with TigerVNC.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { CONTROL_FLAGS, CONTROL_TOKEN, startEventLog, startSlowLink, until } from "../../tests/support/index.js";
import { onDesktop } from "./desktop.js";
import { median, percentile, printRow } from "./table.js";
import { NOVNC_CANVAS, OUR_CANVAS, openViewer, startNoVnc } from "./viewers.js";

const TEXT = "the quick brown fox jumps over the lazy dog and types on at a steady pace for a while";
const DOUBLE_CLICKS = 6;
const DOUBLE_CLICK_MS = 400;

/** X stamps its events by this clock, cut to 32 bits. */
const monotonicMs = () => Number(process.hrtime.bigint() / 1000n) / 1000;

/** Holds each piece towards the server back for up to `jitterMs`, in order. The delays are the same in every run. */
async function startJitter(url, jitterMs) {
    let seed = 1;
    const random = () => (seed = (48271 * seed) % 2147483647) / 2147483647;
    const sockets = [];
    const relay = { upBytes: 0 };
    const listener = createServer({ noDelay: true }, (client) => {
        const server = connect(new URL(url).port, "127.0.0.1").setNoDelay();
        let passed = Promise.resolve();
        client.on("data", (bytes) => {
            relay.upBytes += bytes.length;
            passed = Promise.all([passed, jitterMs && sleep(jitterMs * random())]).then(() => server.write(bytes));
        });
        client.on("close", () => server.destroy());
        server.pipe(client);
        for (const socket of [client, server]) sockets.push(socket.on("error", () => {}));
    });
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const stop = () => (listener.close(), sockets.forEach((socket) => socket.destroy()));
    return Object.assign(relay, { url: `http://127.0.0.1:${listener.address().port}`, stop });
}

/** Gives what `work({page, log, relay})` gives, in a viewer that is in control. */
async function inControl({ peer, mbits = 5, roundTripMs = 100, jitterMs = 0 }, work) {
    let result;
    await onDesktop(["--engine=cpu", ...CONTROL_FLAGS], async ({ xvfb, server }) => {
        const started = [];
        const keep = async (starting) => (started.push(await starting), started.at(-1));
        try {
            const log = await keep(startEventLog(xvfb));
            const front = peer ? await keep(startNoVnc("tigervnc", xvfb)) : server;
            const link = await keep(startSlowLink(front.url, { mbits, roundTripMs }));
            const relay = await keep(startJitter(link.url, jitterMs));
            const { page } = await keep(openViewer("about:blank"));
            await page.goto(relay.url + (front.path ?? `/#control=${CONTROL_TOKEN}`), { timeout: 120_000 });
            const canvas = page.locator(peer ? NOVNC_CANVAS : OUR_CANVAS);
            await until(() => canvas.evaluate(({ width }) => width === 1920), { timeoutMs: 120_000 });
            await (peer ? canvas.focus() : page.getByText("You are in control").waitFor());
            await page.mouse.move(480, 300);
            await sleep(3000);
            result = await work({ page, log, relay });
        } finally {
            for (const each of started.reverse()) await each.stop();
        }
    });
    return result;
}

/** From each key's event in the page to the time that X gave it. */
async function timeKeys({ page, log, relay }) {
    await page.evaluate(() => {
        globalThis.keyTimes = [];
        const note = ({ timeStamp }) => globalThis.keyTimes.push(performance.timeOrigin + timeStamp);
        globalThis.addEventListener("keydown", note, true);
    });
    const bytesBefore = relay.upBytes;
    for (const letter of TEXT) {
        await page.keyboard.press(letter, { delay: 50 });
        await sleep(60);
    }
    const keyBytes = (relay.upBytes - bytesBefore) / TEXT.length;
    await log.receives(...[...TEXT].flatMap((letter) => ["down", "up"].map((way) => `${way} ${letter.trim() || "space"}`)));
    const toMonotonicMs = monotonicMs() - (performance.timeOrigin + performance.now());
    const typed = await page.evaluate(() => globalThis.keyTimes);
    const times = log.pressed("time").map((ms, i) => ms - ((typed[i] + toMonotonicMs) % 2 ** 32));
    return { medianMs: median(times), p95Ms: percentile(times, 95), keyBytes };
}

export async function typing() {
    for (const mbits of [1, 5]) {
        const [ours, peer] = [await inControl({ mbits }, timeKeys), await inControl({ mbits, peer: true }, timeKeys)];
        const label = `steady typing at ${mbits} Mbit/s`;
        printRow(`${label}: key to X`, { ours: ours.medianMs, peer: peer.medianMs, unit: "ms", must: 1 / 1.1, aim: 1 });
        printRow(`${label}: key to X, p95`, { ours: ours.p95Ms, peer: peer.p95Ms, unit: "ms" });
        printRow(`${label}: sent for a key`, { ours: ours.keyBytes, peer: peer.keyBytes, unit: "bytes" });
    }
}

/** How many double clicks, with presses 134 ms apart, X has stamped as such. */
async function countDoubleClicks({ page, log }) {
    for (let round = 0; round < DOUBLE_CLICKS; round++) {
        for (let step = 0; step < 20; step++) await Promise.all([page.mouse.move(300 + 20 * round + step, 300), sleep(16)]);
        await sleep(200);
        for (let click = 0; click < 2; click++) {
            await Promise.all([page.mouse.down(), sleep(60)]);
            await Promise.all([page.mouse.up(), sleep(74)]);
        }
        await sleep(1000);
    }
    const times = await until(() => log.pressed("time").length === 2 * DOUBLE_CLICKS && log.pressed("time"));
    return times.filter((ms, i) => i % 2 === 1 && ms - times[i - 1] < DOUBLE_CLICK_MS).length;
}

export async function clicks() {
    for (const link of [{ roundTripMs: 200 }, { roundTripMs: 700 }, { roundTripMs: 200, jitterMs: 500 }]) {
        const [ours, beside] = [await inControl(link, countDoubleClicks), await inControl({ ...link, peer: true }, countDoubleClicks)];
        const jitter = link.jitterMs ? `, and up to ${link.jitterMs} ms more` : "";
        const figures = { ours, beside, unit: `of ${DOUBLE_CLICKS}`, must: DOUBLE_CLICKS, rate: true };
        printRow(`double clicks at a round trip of ${link.roundTripMs} ms${jitter}`, figures);
    }
}
