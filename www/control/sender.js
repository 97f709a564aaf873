// Sends a person's input over the control socket: in order, each event with its own time, and without
// waiting for replies. If the socket breaks it opens another, and says whether anything was lost.

import { Refusal } from "../common/requests.js";
import { ControlSocket, refusalOf } from "./socket.js";

/**
 * @typedef {{do: string} & Record<string, string | number>} Action as /input takes it
 * @typedef {{key: string} | {button: string}} Hold
 * @import { Point } from "../worker/protocol.js"
 * @import { Message } from "./socket.js"
 */

/**
 * @typedef {object} Outgoing an event, or another message
 * @property {number} timeMs
 * @property {Action} [action] an event with none says that what is down is still down
 * @property {Message} [message]
 * @property {Blob | Promise<unknown>} [data] a promise, until it is ready
 */

/**
 * @typedef {object} SenderCallbacks
 * @property {(error: unknown) => void} onLoss of some input. The server has then released everything.
 * @property {(stalled: boolean) => void} onStall
 * @property {(error: unknown) => void} onFailure there is no socket, and the sender is closed
 */

/** The server lifts a key that could repeat after 220 ms of silence, and the rest after 3 s. */
const RENEW_KEY_MS = 70;
const RENEW_MS = 500;
const MODIFIER = /^(Shift|Control|Alt|Meta)$/;
/** Input waits this long for a new socket: as long as the server lets a link delay it. */
const STALE_MS = 15000;
const STALE_PRESS_MS = 5000;
const TEXT_PIECES = /.{1,1000}/gsu;
const TIMED_EVENTS = ["pointerdown", "pointermove", "pointerup", "wheel", "keydown", "keyup"];

export class InputSender {
    /** The server's latest. It lets a new socket, or a new page, go on without the token. */
    ticket;
    #url;
    #hello;
    #callbacks;
    #socket;
    #wasWelcomed = false;
    #lifetime = new AbortController();
    /** @type {Outgoing[]} */
    #outbox = [];
    /** @type {Message | null} the last that was sent */
    #view = null;
    /** @type {Map<number, {resolve: (reply: any) => void, reject: (error: unknown) => void}>} */
    #calls = new Map();
    #lastCallId = 0;
    /** @type {Map<string, Message>} the latest of each type */
    #latest = new Map();
    #listeners = new EventTarget();
    /** @type {Map<string, Hold>} */
    #held = new Map();
    #renewal = 0;
    /** @type {Event | null} */
    #event = null;
    #sentUpToMs = 0;

    /**
     * @param {URL} url of the socket
     * @param {{token: string, ticket: string, name: string}} hello
     * @param {SenderCallbacks} callbacks
     */
    constructor(url, hello, callbacks) {
        this.#url = url;
        this.#hello = hello;
        this.ticket = hello.ticket;
        this.#callbacks = callbacks;
        this.#socket = this.#connect();
        const options = { capture: true, passive: true, signal: this.#lifetime.signal };
        for (const type of TIMED_EVENTS) addEventListener(type, (event) => (this.#event = event), options);
    }

    /** @param {Action[]} actions */
    send(...actions) {
        for (const action of actions) this.#post({ action });
    }

    /** @param {Point} point */
    move(point) {
        this.send({ do: "move", ...point });
    }

    /** @param {string} text */
    type(text) {
        const typable = text.toWellFormed().replace(/\r\n?/g, "\n").replace(/[^\P{Cc}\n\t]/gu, "");
        for (const piece of typable.match(TEXT_PIECES) ?? []) this.send({ do: "type", text: piece });
    }

    /**
     * Presses or releases, unless it is so already.
     * @param {Hold} hold
     * @param {boolean} down
     * @param {Point} [point] for a press
     */
    hold(hold, down, point) {
        const id = JSON.stringify(hold);
        if (down === this.#held.has(id)) return;
        if (down) this.#held.set(id, hold);
        else this.#held.delete(id);
        this.send(down ? { do: "down", ...hold, ...point } : { do: "up", ...hold });
        clearInterval(this.#renewal);
        const mayRepeat = [...this.#held.values()].some((it) => "key" in it && !MODIFIER.test(it.key));
        if (this.#held.size > 0) this.#renewal = setInterval(() => this.#post({}), mayRepeat ? RENEW_KEY_MS : RENEW_MS);
    }

    /** @param {string} key one that is held repeats over there by itself, unless a stall has lifted it */
    repeat(key) {
        this.send({ do: "down", key });
    }

    releaseAll() {
        for (const hold of [...this.#held.values()].reverse()) this.hold(hold, false);
    }

    /** @param {Message} message goes in its place among the events */
    tell(message) {
        this.#post({ message });
    }

    /**
     * The server performs it after the events so far, and before any later.
     * @param {string} name
     * @param {object} [fields]
     * @param {Blob | Promise<Blob>} [data]
     * @returns {Promise<Record<string, any> & {data: Blob}>}
     */
    call(name, fields = {}, data = undefined) {
        return new Promise((resolve, reject) => {
            const id = ++this.#lastCallId;
            this.#calls.set(id, { resolve, reject });
            const entry = this.#post({ message: { type: "call", id, name, fields }, data });
            if (!(data instanceof Promise)) return;
            const ready = (/** @type {Blob} */ blob) => {
                entry.data = blob;
                this.#flush();
            };
            data.then(ready, (error) => this.#outbox.includes(entry) && this.#lose(error));
        });
    }

    /**
     * @param {string} type
     * @param {(message: any) => void} listener gets the latest message of that type now, and then each new one
     * @param {AbortSignal} [signal]
     */
    listen(type, listener, signal) {
        this.#listeners.addEventListener(type, () => listener(this.#latest.get(type)), { signal });
        if (this.#latest.has(type)) listener(this.#latest.get(type));
    }

    close() {
        if (this.#socket.isOpen) this.#socket.send({ type: "release" });
        this.#lifetime.abort();
        this.#socket.close();
        this.#forget(new Error("control has ended"), true);
    }

    #connect() {
        this.#wasWelcomed = false;
        return new ControlSocket(this.#url, { ...this.#hello, ticket: this.ticket }, {
            onMessage: (message) => this.#receive(message),
            onStall: this.#callbacks.onStall,
            onEnd: (error) => this.#recover(error),
        });
    }

    /** @param {unknown} error that has ended the socket */
    #recover(error) {
        const isLost = this.#socket.hasUnconfirmed || this.#held.size > 0 || this.#outbox.some(matters);
        this.#forget(error, true);
        if (isLost) this.#callbacks.onLoss(error);
        if (this.#wasWelcomed && !(error instanceof Refusal)) {
            this.#socket = this.#connect();
        } else {
            this.close();
            this.#callbacks.onFailure(error);
        }
    }

    /** @param {unknown} error */
    #lose(error) {
        this.#forget(error, false);
        this.tell({ type: "release" });
        this.#callbacks.onLoss(error);
    }

    /**
     * Drops the input that has not been sent.
     * @param {unknown} error for its calls
     * @param {boolean} sentCallsToo
     */
    #forget(error, sentCallsToo) {
        const unsent = this.#outbox.map(({ message }) => message?.id);
        for (const [id, { reject }] of this.#calls) {
            if ((sentCallsToo || unsent.includes(id)) && this.#calls.delete(id)) reject(error);
        }
        this.#outbox = this.#outbox.filter(({ message }) => message?.type === "view");
        this.#held.clear();
        clearInterval(this.#renewal);
    }

    /** @param {Message} message */
    #receive(message) {
        if (message.type === "welcome") {
            this.#wasWelcomed = true;
            this.ticket = message.ticket;
            if (this.#view) this.#socket.send(this.#view);
            this.#outbox = this.#outbox.filter((entry) => entry.message || entry.action);
            const lost = this.#outbox.some(isStale) && new Error("the connection was down");
            if (lost) this.#forget(lost, false);
            this.#start();
            if (lost) this.#callbacks.onLoss(lost);
        } else if (message.type === "error") {
            this.#forget(refusalOf(message), false);
            this.#start();
            this.#callbacks.onLoss(refusalOf(message));
        } else if (message.type === "reply") {
            const call = this.#calls.get(message.id);
            this.#calls.delete(message.id);
            this.#socket.awaitsCall = this.#calls.size > 0;
            if ("error" in message) call?.reject(refusalOf(message));
            else call?.resolve({ data: new Blob(), ...message });
            return;
        }
        this.#latest.set(message.type, message);
        this.#listeners.dispatchEvent(new Event(message.type));
    }

    #start() {
        this.#socket.send({ type: "start" });
        this.#sentUpToMs = Math.round(this.#outbox[0]?.timeMs ?? performance.now());
        this.#flush();
    }

    /** @param {Omit<Outgoing, "timeMs">} outgoing */
    #post(outgoing) {
        // A busy page gets its events late and in a bunch, but each knows when it happened.
        const entry = { timeMs: this.#event?.eventPhase ? this.#event.timeStamp : performance.now(), ...outgoing };
        this.#outbox.push(entry);
        if (this.#lifetime.signal.aborted) this.#forget(new Error("control has ended"), true);
        else this.#flush();
        return entry;
    }

    #flush() {
        for (let next; this.#socket.isOpen && (next = this.#outbox[0]); this.#outbox.shift()) {
            const { timeMs, action, message, data } = next;
            if (data instanceof Promise) return;
            if (message?.type === "view") this.#view = message;
            const gapMs = message ? 0 : Math.max(0, Math.round(timeMs) - this.#sentUpToMs);
            this.#sentUpToMs += gapMs;
            this.#socket.awaitsCall = this.#calls.size > 0;
            this.#socket.send(message ?? (action ? [gapMs, action] : [gapMs]), { matters: matters(next), data });
        }
    }
}

/** @param {Outgoing} outgoing */
function isStale(outgoing) {
    const isPress = outgoing.action?.button && outgoing.action.do !== "up";
    return matters(outgoing) && performance.now() - outgoing.timeMs > (isPress ? STALE_PRESS_MS : STALE_MS);
}

/** @param {Outgoing} outgoing */
function matters({ action, data }) {
    return data !== undefined || (action !== undefined && action.do !== "move");
}
