// Follows a live stream for as long as there is hope of one.

import { explain, request } from "../common/requests.js";
import { WORDS, conditionOf } from "../common/states.js";
import { breathe, sleep } from "../common/time.js";
import { Decoder } from "../decoder.js";
import { Backlog } from "./backlog.js";

/** @import { Decoded } from "../decoder.js" */
/** @import { Condition } from "../common/states.js" */
/** @import { Output } from "./protocol.js" */

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;
/** Heartbeats come far more often, so a connection this silent is dead. */
const SILENCE_MS = 15000;
const BACKLOG_MS = 1000;
/** The longest spell of decoding in which the page gets no patch. */
const SLICE_MS = 12;
const TRAFFIC_MS = 1000;

/**
 * @param {URL} url borrowed, and read anew for each connection
 * @param {string | null} token
 * @param {Output} output
 */
export function watch(url, token, output) {
    return new Watcher(url, token, output).run();
}

class Watcher {
    #url;
    #token;
    #output;
    #retryMs = FIRST_RETRY_MS;
    /** @type {Condition} */
    #condition = "connecting";
    /** What the server said when it ended the last stream. */
    #farewell = "";
    #tally = { since: performance.now(), pictures: 0, bytes: 0, decodeMs: 0 };
    #lastSaid = "";

    /**
     * @param {URL} url
     * @param {string | null} token
     * @param {Output} output
     */
    constructor(url, token, output) {
        this.#url = url;
        this.#token = token;
        this.#output = output;
    }

    async run() {
        const meter = setInterval(() => this.#reportTraffic(), TRAFFIC_MS);
        const { stopped } = this.#output;
        while (!stopped.aborted) {
            try {
                await this.#followUntilBehind();
            } catch (error) {
                // Where a heartbeat has said that the window is gone, the stream's end adds nothing.
                if (this.#condition === "closed") break;
                this.#say(conditionOf(error, "reconnecting"), explain(error, this.#url));
                if (!WORDS[this.#condition].outlook) break;
                // The jitter spreads out the viewers of a server that has just come back.
                await sleep(this.#retryMs * (1 - Math.random() / 4), stopped);
                this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
            }
        }
        clearInterval(meter);
    }

    /** Returns when a new connection is the quickest way to the present. Any other end throws. */
    async #followUntilBehind() {
        const connection = new AbortController();
        const giveUp = () => connection.abort(new Error("the server has gone silent"));
        let watchdog = setTimeout(giveUp, SILENCE_MS);
        const stop = () => connection.abort();
        this.#output.stopped.addEventListener("abort", stop, { signal: connection.signal });
        try {
            const { signal } = connection;
            const { body } = await request(this.#url, { token: this.#token, signal });
            const reader = body?.getReader();
            const decoder = new Decoder();
            const backlog = new Backlog();
            this.#farewell = "";
            for (;;) {
                const bytes = (await reader?.read())?.value;
                if (!bytes) throw new Error(this.#farewell || "the server closed the stream");
                clearTimeout(watchdog);
                watchdog = setTimeout(giveUp, SILENCE_MS);
                this.#tally.bytes += bytes.length;
                decoder.push(bytes);
                if (!(await this.#drain(decoder, backlog))) return;
            }
        } finally {
            clearTimeout(watchdog);
            connection.abort();
        }
    }

    /**
     * @param {Decoder} decoder
     * @param {Backlog} backlog
     * @returns {Promise<boolean>} whether we are keeping up
     */
    async #drain(decoder, backlog) {
        for (let sliceStart = performance.now(); ;) {
            const start = performance.now();
            const event = decoder.next();
            if (!event) return true;
            const decodeMs = performance.now() - start;
            this.#take(event);
            if (event.kind === "picture") {
                this.#tally.pictures++;
                this.#tally.decodeMs += decodeMs;
                const workMs = decodeMs + this.#output.patches.takeWorkMs();
                if (backlog.add(event, workMs) > BACKLOG_MS) return false;
            }
            if (performance.now() - sliceStart > SLICE_MS) {
                await breathe();
                sliceStart = performance.now();
            }
        }
    }

    /** @param {Decoded} event */
    #take(event) {
        if (event.kind === "mark") return;
        if (event.kind === "stats") {
            this.#output.report(event);
        } else if (event.kind === "picture") {
            this.#output.patches.add(event, event.key ? null : event.tiles);
            this.#output.patches.show();
            this.#retryMs = FIRST_RETRY_MS;
            this.#say("online");
        } else if (event.kind === "heartbeat" && event.condition === "ended") {
            this.#farewell = event.reason || "the server ended the stream";
        } else if (event.kind === "heartbeat") {
            this.#say(event.condition, event.reason);
        }
    }

    /** @param {Condition} condition */
    #say(condition, reason = "") {
        if (condition + reason === this.#lastSaid) return;
        this.#condition = condition;
        this.#lastSaid = condition + reason;
        this.#output.report({ kind: "state", state: condition, reason });
    }

    #reportTraffic() {
        const { since, pictures, bytes, decodeMs } = this.#tally;
        const now = performance.now();
        const seconds = (now - since) / 1000;
        this.#tally = { since: now, pictures: 0, bytes: 0, decodeMs: 0 };
        const traffic = {
            fps: pictures / seconds,
            bytesPerSecond: bytes / seconds,
            decodeMs: pictures && decodeMs / pictures,
        };
        this.#output.report({ kind: "traffic", traffic });
    }
}
