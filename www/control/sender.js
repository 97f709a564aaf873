// Sends actions to the server, in order. One request is under way at a time, and whatever happens
// meanwhile goes into the next. So a slow network gets larger batches, and builds no queue.

import { Refusal, request } from "../common/requests.js";

/**
 * @typedef {{do: string} & Record<string, string | number>} Action as /input takes it
 * @typedef {{key: string} | {button: string}} Hold
 * @import { Point } from "../worker/protocol.js"
 */

/** The parameters of a stream that say where its pixels are. */
const GEOMETRY = /^(monitor|window|window_key|title|crop|scale|width|height|fit)$/;
/** The server releases what is held when it has heard nothing for that long. */
const SHORTEST_LEASE_MS = 2000;
const RENEW_MS = 500;
/** Past this, what is waiting would arrive too late to mean what it meant. */
const TIMEOUT_MS = 10000;
/** X repeats a key that stays down for a quarter of a second or more, as its user has set it. */
const SLOW_MS = 200;
/** A drag keeps its shape, up to this many actions in a batch. */
const MAX_DRAG_ACTIONS = 30;
const LARGEST_BATCH = 500;
/** With LARGEST_BATCH, this stays within the server's limit on characters. */
const TEXT_PIECES = /.{1,40}/gsu;

export class InputSender {
    #url;
    #token;
    #onResult;
    /** @type {(Action[] | (() => Promise<unknown>))[]} */
    #waiting = [];
    #busy = false;
    /** @type {Map<string, Hold>} */
    #held = new Map();
    /** After a failure, nobody knows what the server holds. */
    #holdsAreUnknown = false;
    #roundTripMs = 0;
    #renewal = 0;

    /**
     * @param {URL} stream
     * @param {string} token
     * @param {(error: unknown) => void} onResult of each request; null for a success
     */
    constructor(stream, token, onResult) {
        this.#url = new URL("input?mark=0", stream);
        for (const [name, value] of stream.searchParams) {
            if (GEOMETRY.test(name)) this.#url.searchParams.set(name, value);
        }
        // A batch renews every hold of the same lease, so each viewer had better have its own.
        const leaseMs = SHORTEST_LEASE_MS + Math.floor(1000 * Math.random());
        this.#url.searchParams.set("lease", `${leaseMs}`);
        this.#token = token;
        this.#onResult = onResult;
    }

    /** Whether a key's release could come so long after its press that the key would repeat. */
    get slow() {
        return this.#roundTripMs > SLOW_MS;
    }

    /** @param {Action[]} actions with none, it only hears from the server */
    send(...actions) {
        const last = this.#waiting.at(-1);
        if (Array.isArray(last) && last.length < LARGEST_BATCH) last.push(...actions);
        else this.#waiting.push(actions);
        this.#wake();
    }

    /** @param {Point} point */
    move(point) {
        const batch = this.#waiting.at(-1);
        if (Array.isArray(batch) && batch.at(-1)?.do === "move") {
            const dragging = [...this.#held.values()].some((hold) => "button" in hold);
            if (!dragging || batch.length >= MAX_DRAG_ACTIONS) batch.pop();
        }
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
     * @param {Point} [point] for a press, which is left out if the point is refused
     */
    hold(hold, down, point) {
        const id = JSON.stringify(hold);
        if (down === this.#held.has(id)) return;
        if (down) this.#held.set(id, hold);
        else this.#held.delete(id);
        this.send(down ? { do: "down", ...hold, ...point } : { do: "up", ...hold });
    }

    releaseAll() {
        for (const hold of [...this.#held.values()].reverse()) this.hold(hold, false);
    }

    /** @param {() => Promise<unknown>} task runs after the actions so far, and before any later */
    enqueue(task) {
        this.#waiting.push(task);
        this.#wake();
    }

    /**
     * A request that does not wait in the queue.
     * @param {URL | string} route
     * @param {RequestInit} [init]
     */
    request(route, init) {
        const signal = AbortSignal.timeout(TIMEOUT_MS);
        return request(new URL(route, this.#url), { ...init, token: this.#token, signal });
    }

    /** The actions of one event travel together. */
    #wake() {
        if (this.#busy) return;
        this.#busy = true;
        clearTimeout(this.#renewal);
        queueMicrotask(() => this.#drain());
    }

    async #drain() {
        for (let next; (next = this.#waiting.shift());) {
            try {
                await (Array.isArray(next) ? this.#post(next) : next());
                this.#onResult(null);
            } catch (error) {
                this.#waiting = [];
                this.#held.clear();
                this.#holdsAreUnknown = true;
                this.#onResult(error);
            }
        }
        this.#busy = false;
        if (this.#held.size > 0) this.#renewal = setTimeout(() => this.send(), RENEW_MS);
    }

    /** A stream stays with the window that a title found, but each batch would search anew. */
    async #pinWindow() {
        const parameters = this.#url.searchParams;
        const title = parameters.get("title");
        if (!title) return;
        /** @type {{windows: {id: number, key: string, title: string}[]}} */
        const { windows } = await (await this.request("screen")).json();
        const matches = windows.filter((window) => window.title.includes(title));
        if (matches.length !== 1) {
            throw new Error(`${matches.length} windows have "${title}" in their titles: pick the one to control`);
        }
        parameters.delete("title");
        parameters.set("window", `${matches[0].id}`);
        parameters.set("window_key", matches[0].key);
    }

    /** @param {Action[]} actions */
    async #post(actions) {
        await this.#pinWindow();
        if (this.#holdsAreUnknown) actions.unshift({ do: "up" });
        this.#holdsAreUnknown = false;
        const start = performance.now();
        // A release must get there though the tab is closing.
        const keepalive = actions.every((action) => action.do === "up");
        try {
            await this.request(this.#url, { method: "POST", body: JSON.stringify(actions), keepalive });
            this.#roundTripMs = performance.now() - start;
        } catch (error) {
            // A point can be off the screen, or past a picture that has just shrunk. Nothing of such
            // a batch has run, and its keys are still wanted.
            const withoutPoints = actions.filter((action) => !("x" in action));
            const invalid = error instanceof Refusal && error.state === "invalid";
            if (!invalid || withoutPoints.length === actions.length) throw error;
            await this.#post(withoutPoints);
        }
    }
}
