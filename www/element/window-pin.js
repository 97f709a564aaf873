// Holds the element to the window that it first showed. X gives a closed window's id to the next
// one, so every later connection also gives the window's key.

import { requestJson } from "../common/requests.js";
import { sleep } from "../common/time.js";

/**
 * @typedef {{id: number, key: string, title: string, width: number, height: number}} WindowReport
 *     as /screen lists it
 */

/** How soon a new title is noticed. */
const POLL_MS = 3000;

export class WindowPin {
    /** @type {WindowReport | null} */
    window = null;
    #onChange;
    /** The server, and the window as its request names it. */
    #named = "";
    #following = new AbortController();

    /** @param {() => void} onChange */
    constructor(onChange) {
        this.#onChange = onChange;
    }

    /**
     * @param {URL} stream
     * @returns {URL} the same, with the key if one is known
     */
    pinned(stream) {
        const url = new URL(stream);
        const { searchParams } = url;
        const named = `${url.origin}${url.pathname} ${searchParams.get("window")}`;
        const key = searchParams.get("window_key");
        if (named !== this.#named || (key && key !== this.window?.key)) this.window = null;
        this.#named = named;
        if (this.window) searchParams.set("window_key", this.window.key);
        return url;
    }

    /**
     * Learns the key of the stream's window, and then its changes of title, until `stop`.
     * @param {URL} stream
     * @param {string | null} token
     */
    async follow(stream, token) {
        this.stop();
        const { signal } = (this.#following = new AbortController());
        while (stream.searchParams.has("window") && !signal.aborted) {
            const asking = requestJson(new URL("screen", stream), { token, signal });
            /** @type {{windows?: WindowReport[]}} */
            const { windows = [] } = await asking.catch(() => ({}));
            if (!signal.aborted) this.#findAmong(windows, this.pinned(stream).searchParams);
            await sleep(POLL_MS, signal);
        }
    }

    stop() {
        this.#following.abort();
    }

    /**
     * @param {WindowReport[]} windows
     * @param {URLSearchParams} query
     */
    #findAmong(windows, query) {
        const found = windows.find(({ id }) => id === Number(query.get("window")));
        if (!found?.key || found.key !== (query.get("window_key") ?? found.key)) return;
        const changed = found.title !== this.window?.title;
        this.window = found;
        if (changed) this.#onChange();
    }
}
