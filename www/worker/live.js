// Follows a live stream, and reconnects until a refusal is final.

import { Refusal, explain, request } from "../common/requests.js";
import { CONDITION_INFO, conditionOf } from "../common/states.js";
import { sleep, yieldToEventLoop } from "../common/time.js";
import { Decoder } from "../decoder.js";
import { LagMeter } from "./lag.js";
import { draftCodecs } from "./lossy.js";
import { Overlay } from "./overlay.js";
import { Receipts, timeArrivals } from "./receipts.js";

/** @import { Condition } from "../common/states.js" */
/** @import { Decoded } from "../decoder.js" */
/** @import { LastPicture } from "./last-picture.js" */
/** @import { Output } from "./protocol.js" */
/** @import { Piece } from "./receipts.js" */

/** @typedef {{decoder: Decoder, backlog: Backlog, overlay: Overlay, receipts: Receipts, wireBytes: number, hasPicture: boolean}} Reading */

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 2000;
/** Heartbeats come far more often, so a connection this silent is dead. */
const SILENCE_MS = 15000;
const BACKLOG_MS = 1000;
/** The longest period of decoding in which the page gets no patch. */
const SLICE_MS = 12;
const TRAFFIC_MS = 1000;
const NEW_ADDRESS = new Error("the stream's address has changed");

export class Watcher {
    #url;
    #token;
    #output;
    #lastPicture;
    #connection = new AbortController();
    #retryMs = FIRST_RETRY_MS;
    /** @type {Condition} */
    #condition = "connecting";
    /** What the server said when it ended the last stream. */
    #endReason = "";
    #traffic = { since: performance.now(), pictures: 0, bytes: 0, decodeMs: 0 };
    #lag = new LagMeter();
    #lastReported = "";
    #sendsReceipts = true;

    /**
     * @param {URL} url taken
     * @param {string | null} token
     * @param {Output} output
     * @param {LastPicture} lastPicture
     */
    constructor(url, token, output, lastPicture) {
        this.#url = url;
        this.#token = token;
        this.#output = output;
        this.#lastPicture = lastPicture;
    }

    /** @param {string} key of the window, for the next connection */
    pin(key) {
        this.#url.searchParams.set("window_key", key);
    }

    /** @param {string | null} value null for the server's default */
    setCursor(value) {
        const { searchParams } = this.#url;
        if (value === searchParams.get("cursor")) return;
        if (value === null) searchParams.delete("cursor");
        else searchParams.set("cursor", value);
        this.#connection.abort(NEW_ADDRESS);
    }

    async run() {
        const meter = setInterval(() => this.#reportTraffic(), TRAFFIC_MS);
        const { stopped } = this.#output;
        while (!stopped.aborted) {
            try {
                await this.#followUntilBehind();
            } catch (error) {
                if (this.#connection.signal.reason === NEW_ADDRESS) continue;
                // Where a heartbeat has said that the window is gone, the stream's end adds nothing.
                if (this.#condition === "closed") break;
                this.#reportState(conditionOf(error, "reconnecting"), explain(error, this.#url));
                if (!CONDITION_INFO[this.#condition].nextStep) break;
                // The jitter spreads out the viewers of a server that has just come back.
                await sleep(this.#retryMs * (1 - Math.random() / 4), stopped);
                this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
            }
        }
        clearInterval(meter);
    }

    /** Returns when a new connection is the quickest way to the present. Any other end throws. */
    async #followUntilBehind() {
        const connection = (this.#connection = new AbortController());
        const overlay = new Overlay(this.#output.patches);
        const giveUp = () => connection.abort(new Error("the server has gone silent"));
        let watchdog = setTimeout(giveUp, SILENCE_MS);
        const stop = () => connection.abort();
        this.#output.stopped.addEventListener("abort", stop, { signal: connection.signal });
        try {
            const options = { token: this.#token, signal: connection.signal };
            const { body, decoder } = await this.#connect(options);
            const reader = body && timeArrivals(body);
            const receipts = new Receipts(this.#url, options, (error) => {
                // A proxy may let nothing but GET pass.
                this.#sendsReceipts &&= !(error instanceof Refusal && error.status < 500);
                connection.abort(error);
            });
            const reading = { decoder, backlog: new Backlog(), overlay, receipts, wireBytes: 0, hasPicture: false };
            this.#endReason = "";
            for (;;) {
                const piece = (await reader?.read())?.value;
                if (!piece) throw new Error(this.#endReason || "the server closed the stream");
                clearTimeout(watchdog);
                watchdog = setTimeout(giveUp, SILENCE_MS);
                if (!this.#sendsReceipts) this.#traffic.bytes += piece.bytes.length;
                reading.decoder.push(piece.bytes);
                if (!(await this.#drain(reading, piece))) return;
                this.#lag.notePiece(reading.decoder.midMessage, piece.arrivedMs);
            }
        } finally {
            clearTimeout(watchdog);
            connection.abort();
            overlay.close();
            this.#lag = new LagMeter();
        }
    }

    /**
     * Resumes from the last picture, if there is one.
     * @param {{token: string | null, signal: AbortSignal}} options
     */
    async #connect(options) {
        const url = await this.#address();
        const offer = this.#lastPicture.offerTo(url);
        if (offer) {
            try {
                const { body } = await request(url, { ...options, method: "POST", body: offer.body });
                return { body, decoder: new Decoder(0, offer.pixels) };
            } catch (error) {
                // A proxy may let nothing but GET pass.
                if (!(error instanceof Refusal) || error.status > 501) throw error;
            }
        }
        return { body: (await request(url, options)).body, decoder: new Decoder() };
    }

    async #address() {
        const url = new URL(this.#url);
        if (!url.searchParams.has("draft")) url.searchParams.set("draft", `${await draftCodecs()}`);
        if (this.#sendsReceipts) url.searchParams.set("receipts", "1");
        return url;
    }

    /**
     * @param {Reading} reading
     * @param {Piece} piece the last that the decoder was given
     * @returns {Promise<boolean>} whether we are keeping up
     */
    async #drain(reading, piece) {
        for (let sliceStart = performance.now(); ;) {
            const start = performance.now();
            const event = reading.decoder.next();
            if (!event) break;
            const decodeMs = performance.now() - start;
            const isFirst = !reading.hasPicture;
            await this.#take(event, reading, piece.arrivedMs);
            if (event.kind === "picture") {
                this.#traffic.pictures++;
                this.#traffic.decodeMs += performance.now() - start;
                const workMs = decodeMs + this.#output.patches.takeWorkMs();
                if (reading.backlog.add({ key: event.key || isFirst, timeUs: event.timeUs }, workMs) > BACKLOG_MS) return false;
            }
            if (performance.now() - sliceStart > SLICE_MS) {
                await this.#showHeldBack(reading);
                await yieldToEventLoop();
                sliceStart = performance.now();
            }
        }
        if (piece.isNewest) await this.#showHeldBack(reading);
        return true;
    }

    /** @param {Reading} reading */
    async #showHeldBack({ overlay }) {
        const start = performance.now();
        await overlay.show();
        this.#traffic.decodeMs += performance.now() - start;
    }

    /** @type {(event: Decoded, reading: Reading, arrivedMs: number) => Promise<void>} */
    async #take(event, reading, arrivedMs) {
        if (event.kind === "picture" || event.kind === "heartbeat") this.#lag.noteMessage(event, arrivedMs);
        if (event.kind === "stats") {
            this.#output.report(event);
        } else if (event.kind === "tally") {
            reading.receipts.note(event, arrivedMs);
            this.#traffic.bytes += event.bytes - reading.wireBytes;
            reading.wireBytes = event.bytes;
        } else if (event.kind === "picture") {
            this.#lastPicture.keep(this.#url, event);
            // The page may still show the drafts of the connection before, or nothing.
            reading.overlay.add(event, event.key || !reading.hasPicture ? null : event.tiles, event.draft);
            reading.hasPicture = true;
            // No JPEG builds on another, so of those that have queued up only the last is decoded.
            if (event.draft.lossy?.codec !== "jpeg" || event.draft.cover.length === 0) await reading.overlay.show();
            // A live stream never goes back, so the frames before may be freed.
            if (event.draft.lossy && event.draft.cover.length > 0) event.draft.lossy.follows = null;
            this.#retryMs = FIRST_RETRY_MS;
            this.#reportState("online");
        } else if (event.kind === "heartbeat" && event.condition === "ended") {
            this.#endReason = event.reason || "the server ended the stream";
        } else if (event.kind === "heartbeat" && (reading.hasPicture || event.condition !== "online")) {
            this.#reportState(event.condition, event.reason);
        }
    }

    /** @param {Condition} condition */
    #reportState(condition, reason = "") {
        if (condition + reason === this.#lastReported) return;
        this.#condition = condition;
        this.#lastReported = condition + reason;
        this.#output.report({ kind: "state", state: condition, reason });
    }

    #reportTraffic() {
        const { since, pictures, bytes, decodeMs } = this.#traffic;
        const now = performance.now();
        const seconds = (now - since) / 1000;
        this.#traffic = { since: now, pictures: 0, bytes: 0, decodeMs: 0 };
        const traffic = {
            fps: pictures / seconds,
            bytesPerSecond: bytes / seconds,
            decodeMs: pictures && decodeMs / pictures,
            lagMs: this.#lag.takeMs(now),
        };
        this.#output.report({ kind: "traffic", traffic });
    }
}

/**
 * How far the decoder has fallen behind a live stream.
 *
 * A browser takes in tens of megabytes before it pushes back on the server, so a slow page must
 * notice by itself. This is Lindley's equation for a queue: a picture waits as long as the one
 * before it waited and was worked on, less the time between the two. It compares no clocks of two
 * machines, and a slow network does not count: there the server skips ahead.
 */
export class Backlog {
    #lastTimeUs = Infinity;
    #queuedMs = 0;

    /**
     * @param {{key: boolean, timeUs: number}} picture
     * @param {number} workMs what it took to decode and hand on
     * @returns {number} how many milliseconds it had waited for the decoder
     */
    add({ key, timeUs }, workMs) {
        const gapMs = (timeUs - this.#lastTimeUs) / 1000;
        const waitedMs = gapMs < 0 ? 0 : Math.max(0, this.#queuedMs - gapMs);
        // Starting afresh costs a key picture too, so that cannot be a reason to.
        this.#queuedMs = waitedMs + (key ? 0 : workMs);
        this.#lastTimeUs = timeUs;
        return waitedMs;
    }
}
