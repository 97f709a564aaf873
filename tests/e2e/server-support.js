// What the server's tests share: servers that end with their test, HTTP by hand, and waits.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import {
    atEnd, decodePng, encodePng, imageSource, makeClock, seededPicture, startDesktop, startTilecast, stopAtEnd, until,
} from "../support/index.js";

export const [WIDTH, HEIGHT] = [320, 200];

/** A new picture of the size of the test screens. */
export const screenPicture = (seed) => seededPicture(WIDTH, HEIGHT, seed);

/** A display that shows `screenPicture(1)` and a server on it, whose streams leave out the pointer. */
export async function desktopFor(t, args = [], screen = {}, env = {}) {
    const desktop = await stopAtEnd(t, startDesktop({ screen, env, args: ["--engine=cpu", "--cursor=0", ...args] }));
    await desktop.painter.put(screenPicture(1));
    return desktop;
}

/**
 * The same, with a `clock` that moves only when the test says. `tick` has the server take in what was
 * drawn, and then advances that. `stepUntil` is `drawUntil` with a tick after each drawing.
 */
export async function steppedDesktopFor(t, args = [], screen = {}) {
    const clock = await makeClock();
    const desktop = await desktopFor(t, args, screen, clock.env);
    atEnd(t, clock.run);
    async function tick(ms) {
        await desktop.server.bytes("/changes");
        await clock.advance(ms);
        await desktop.server.bytes("/changes"); // So that waits judge the pause before the next drawing ends it.
    }
    async function stepUntil(reply, draw = () => {}, stepMs = 100) {
        return drawUntil(reply, (step) => Promise.resolve(draw(step)).then(() => tick(stepMs)));
    }
    return { ...desktop, clock, tick, stepUntil };
}

/** The flags for a source that shows one picture for ever. */
export const stillSource = (picture = screenPicture(1)) => ["--engine=cpu", ...imageSource(picture)];

export function stillServerFor(t, args = [], picture = screenPicture(1)) {
    return stopAtEnd(t, startTilecast([...stillSource(picture), ...args]));
}

export const seqOf = (response) => response.headers.get("x-frame-seq");

/** The present sequence number, by a snapshot of that view. */
export async function currentSeq(server, query = "") {
    return seqOf(await server.fetch(`/snapshot.png?${query}`, { method: "HEAD" }));
}

/** Waits until /stats counts these clients, such as `{waiting: 1}`. */
export function untilClients(server, expected) {
    return until(async () => {
        const { clients } = await server.json("/stats");
        assert.deepEqual(clients, { ...clients, ...expected });
    });
}

/** A request with any headers, Host too: `{status, headers, body}`. The body is as it was sent. */
export async function ask(url, options = {}, send = request) {
    const [response] = await once(send(url, { agent: false, ...options }).end(), "response");
    const body = Buffer.concat(await response.toArray());
    return { status: response.statusCode, headers: response.headers, body };
}

/** A connection that has sent `text`, and reads nothing until `listen` is called. */
export class RawClient {
    closed = false;
    #chunks = [];

    constructor(server, text) {
        const { hostname, port } = new URL(server.url);
        this.socket = connect(port, hostname).on("error", () => {});
        this.socket.on("close", () => (this.closed = true)).write(text);
    }

    listen() {
        this.socket.on("data", (chunk) => this.#chunks.push(chunk));
        return this;
    }

    get bytes() {
        return Buffer.concat(this.#chunks);
    }

    get text() {
        return this.bytes.toString("latin1");
    }

    /** What has come after the first head. */
    get body() {
        const { bytes } = this;
        const end = bytes.indexOf("\r\n\r\n");
        return bytes.subarray(end < 0 ? bytes.length : end + 4);
    }

    drop() {
        this.socket.destroy();
    }
}

/** With HTTP/1.0, so that the body comes without chunks. */
export function rawGet(server, path, headers = "") {
    return new RawClient(server, `GET ${path} HTTP/1.0\r\n${headers}\r\n`);
}

export const LONG = "timeout=60000";
export const outcomeOf = (response) => response.headers.get("x-wait");
export const pictureOf = async (response) => decodePng(await response.arrayBuffer());

/** Calls `draw` with 0, 1, 2 and so on, until the reply has come. */
export async function drawUntil(reply, draw) {
    let answered = false;
    Promise.allSettled([reply]).then(() => (answered = true));
    for (let step = 0; !answered; step++) await Promise.all([draw(step), sleep(20)]);
    return reply;
}

/** The options of a request that posts a picture. */
export const postPng = (picture) => ({ method: "POST", body: encodePng(picture) });
