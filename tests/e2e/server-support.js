// What the server's tests share: servers that end with their test, and HTTP by hand.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import {
    atEnd,
    encodePng,
    scratchFolder,
    seededPicture,
    startDesktop,
    startTilecast,
    until,
} from "../support/index.js";

export const [WIDTH, HEIGHT] = [320, 200];

/** A new picture of the size of the test screens. */
export const scene = (seed) => seededPicture(WIDTH, HEIGHT, seed);

/** A display that shows `scene(1)` and a server on it, whose streams leave out the pointer. */
export async function desktopFor(t, args = [], screen = {}) {
    const desktop = await startDesktop({ screen, args: ["--engine=cpu", "--cursor=0", ...args] });
    atEnd(t, () => desktop.stop());
    await desktop.painter.put(scene(1));
    return desktop;
}

/** The flags for a source that shows one picture for ever. */
export function stillSource(picture = scene(1)) {
    const path = join(scratchFolder(), "still.png");
    writeFileSync(path, encodePng(picture));
    return ["--engine=cpu", "--source", `image:${path}`];
}

export async function stillServerFor(t, args = [], picture = scene(1)) {
    const server = await startTilecast([...stillSource(picture), ...args]);
    atEnd(t, () => server.stop());
    return server;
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
export class Wire {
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
export function getByWire(server, path, headers = "") {
    return new Wire(server, `GET ${path} HTTP/1.0\r\n${headers}\r\n`);
}
