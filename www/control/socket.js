// One connection to the server's control socket, from its hello to its end. docs/http.md has the protocol.

import { Refusal, request } from "../common/requests.js";

/**
 * @typedef {{type: string} & Record<string, any>} Message from the server
 * @typedef {object} SocketCallbacks
 * @property {(message: Message) => void} onMessage
 * @property {(stalled: boolean) => void} onStall input has gone unconfirmed for a while, or no longer has
 * @property {(error: unknown) => void} onEnd
 */

const STALL_MS = 4000;
/** On a slow link a confirmation can wait behind seconds of picture, so the socket is given up much later. */
const DEAD_MS = 15000;
const DEAD_DURING_CALL_MS = 300000;

export class ControlSocket {
    isOpen = false;
    /** Its reply, or its data, may fill the link for long. */
    awaitsCall = false;
    #socket;
    #callbacks;
    #lifetime = new AbortController();
    #sentCount = 0;
    #confirmedCount = 0;
    /** The number of the last message whose loss would matter. */
    #mattersUpTo = 0;
    /** Since when an answer has been due. */
    #waitingMs = performance.now();
    #stalled = false;

    /**
     * @param {URL} url with http: or https:
     * @param {{token: string, ticket: string, name: string}} hello
     * @param {SocketCallbacks} callbacks
     */
    constructor(url, hello, callbacks) {
        const { signal } = this.#lifetime;
        const socket = (this.#socket = new WebSocket(url.href.replace(/^http/, "ws")));
        this.#callbacks = callbacks;
        socket.binaryType = "arraybuffer";
        let upgraded = false;
        const greet = () => {
            upgraded = true;
            socket.send(JSON.stringify({ type: "hello", ...hello }));
        };
        const closed = async () => this.#end(upgraded ? new Error("the connection broke") : await askWhy(url, signal));
        socket.addEventListener("open", greet, { signal });
        socket.addEventListener("message", ({ data }) => this.#receive(parse(data)), { signal });
        socket.addEventListener("close", closed, { signal });
        const watchdog = setInterval(() => this.#watch(), 1000);
        signal.addEventListener("abort", () => clearInterval(watchdog));
    }

    /** Whether input that matters has been sent, and the server has not said that it came. */
    get hasUnconfirmed() {
        return this.#confirmedCount < this.#mattersUpTo;
    }

    /**
     * @param {unknown} message
     * @param {{matters?: boolean, data?: Blob}} [options]
     */
    send(message, { matters = false, data } = {}) {
        if (this.#confirmedCount === this.#sentCount++) this.#waitingMs = performance.now();
        if (matters) this.#mattersUpTo = this.#sentCount;
        const json = JSON.stringify(message);
        this.#socket.send(data ? new Blob([json, "\n", data]) : json);
    }

    close() {
        this.isOpen = false;
        this.#lifetime.abort();
        this.#socket.close();
    }

    /** @param {Message} message */
    #receive(message) {
        this.#waitingMs = performance.now();
        if (message.type === "welcome") this.isOpen = true;
        if (message.type === "ack") {
            this.#confirmedCount = message.count;
            this.#showStall(false);
        } else if (message.type === "refusal") this.#end(refusalOf(message));
        else this.#callbacks.onMessage(message);
    }

    #watch() {
        if (this.isOpen && this.#confirmedCount === this.#sentCount) return;
        const waitedMs = performance.now() - this.#waitingMs;
        if (waitedMs > (this.awaitsCall ? DEAD_DURING_CALL_MS : DEAD_MS)) this.#end(new Error("the server does not answer"));
        else if (waitedMs > STALL_MS && this.hasUnconfirmed) this.#showStall(true);
    }

    /** @param {boolean} stalled */
    #showStall(stalled) {
        if (stalled !== this.#stalled) this.#callbacks.onStall((this.#stalled = stalled));
    }

    /** @param {unknown} error */
    #end(error) {
        if (this.#lifetime.signal.aborted) return;
        this.#showStall(false);
        this.close();
        this.#callbacks.onEnd(error);
    }
}

/** @param {Message} message one with an error and a state */
export const refusalOf = (message) => new Refusal(0, { error: message.error, state: message.state });

/**
 * @param {string | ArrayBuffer} data
 * @returns {Message}
 */
function parse(data) {
    if (typeof data === "string") return JSON.parse(data);
    const bytes = new Uint8Array(data);
    const end = bytes.indexOf(0x0a);
    return { ...JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), data: new Blob([bytes.subarray(end + 1)]) };
}

/**
 * A browser never says why a WebSocket did not open, but a plain request gets the server's reason.
 * @param {URL} url
 * @param {AbortSignal} signal
 */
function askWhy(url, signal) {
    return request(url, { signal }).then(() => new Error("the server takes no WebSocket"), (error) => error);
}
