// A client of the control socket, written from docs/http.md.
import assert from "node:assert/strict";
import { once } from "node:events";
import WebSocket from "ws";
import { CONTROL_TOKEN } from "./control.js";
import { atEnd } from "./processes.js";
import { until } from "./until.js";

/** An open socket that has said nothing. `server` is a server, or the URL of its socket. The options are those of `ws`. */
export async function openSocket(t, server, options = {}) {
    const socket = new WebSocket(server.url ? `${server.url.replace(/^http/, "ws")}/control` : server, options);
    const inbox = [];
    socket.on("message", (bytes, isBinary) => {
        const end = isBinary ? bytes.indexOf("\n") : bytes.length;
        inbox.push({ ...JSON.parse(bytes.subarray(0, end)), ...(isBinary && { data: bytes.subarray(end + 1) }) });
    });
    await once(socket, "open");
    socket.on("error", () => {});
    atEnd(t, () => socket.terminate());
    let lastMs = performance.now();
    let lastId = 0;
    const person = {
        socket,
        inbox,
        closed: new Promise((resolve) => socket.on("close", resolve)),
        say: (message) => socket.send(JSON.stringify(message)),
        /** Waits for the next message of that type, and takes it out of the inbox. */
        async hears(type, fits = () => true) {
            const index = () => inbox.findIndex((message) => message.type === type && fits(message));
            await until(() => assert.ok(index() >= 0, `no ${type} among ${JSON.stringify(inbox)}`));
            return inbox.splice(index(), 1)[0];
        },
        start() {
            person.say({ type: "start" });
            lastMs = performance.now();
        },
        /** Sends events that have happened just now. */
        does(...actions) {
            for (const action of actions) {
                const nowMs = performance.now();
                person.say(action ? [nowMs - lastMs, action] : [nowMs - lastMs]);
                lastMs = nowMs;
            }
        },
        /** Keeps saying that what is down is still down, until the function that it gives is called. */
        keepsHolding() {
            const timer = setInterval(() => person.does(null), 70).unref();
            return () => clearInterval(timer);
        },
        call(name, fields = {}, data = "") {
            const id = ++lastId;
            socket.send(Buffer.concat([Buffer.from(`${JSON.stringify({ type: "call", id, name, fields })}\n`), Buffer.from(data)]));
            return person.hears("reply", (reply) => reply.id === id);
        },
    };
    return person;
}

/** A socket that the server has welcomed, with the members of that message. */
export async function joinControl(t, server, hello = { token: CONTROL_TOKEN }, options = {}) {
    const person = await openSocket(t, server, options);
    person.say({ type: "hello", ...hello });
    Object.assign(person, await person.hears("welcome")).start();
    return person;
}
