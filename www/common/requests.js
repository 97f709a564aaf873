// How the pages, the element and the worker ask a server for things.

/** The most that nginx takes in one header. */
const LONGEST_TOKEN_BYTES = 8000;

/** A server may take a while to cut a long clip, but one that sends nothing for so long is stuck. */
const SILENCE_MS = 20000;

const SERVER_IS_DOWN = "the server is not running, or its proxy cannot reach it";
const NOT_TILECAST = "something other than tilecast answers at this address";

/** @type {Record<number, string>} what a status means where a proxy gives it, with no reason of the server's */
const PROXY_REASONS = {
    401: "a token is needed",
    403: "the proxy refuses access",
    404: "the proxy has nothing at this address",
    408: "the request took too long for the proxy",
    413: "that is too large for the proxy",
    429: "the proxy allows no more requests for now",
    502: SERVER_IS_DOWN,
    503: SERVER_IS_DOWN,
    504: "the server does not answer its proxy",
};

/** @param {number} status */
function proxyReason(status) {
    const known = PROXY_REASONS[status];
    return known ?? `the proxy ${status < 500 ? "refuses the request" : "cannot get an answer from the server"} (${status})`;
}

/** A reply that is not a success. */
export class Refusal extends Error {
    /**
     * @param {number} status
     * @param {{error?: unknown, state?: unknown} | null} body
     */
    constructor(status, body) {
        super(typeof body?.error === "string" ? body.error : proxyReason(status));
        this.status = status;
        /** The server's name for what is wrong. A proxy that asks for the token gives none. */
        this.state = status === 401 ? "locked" : `${body?.state ?? ""}`;
    }
}

/**
 * @typedef {object} RequestOptions besides those of fetch
 * @property {string | null} [token]
 * @property {string | null} [etag] with this, the reply may be a 304
 */

/**
 * The token goes in a header, which keeps it out of the logs of proxies. What cannot be a token
 * counts as none, so that the server asks for one.
 * @param {URL | string} url
 * @param {RequestOptions & RequestInit} options
 * @throws {Refusal}
 */
export async function request(url, { token, etag, ...init }) {
    // This header tells the server not to bring up the browser's own password box.
    const headers = new Headers({ "X-Requested-With": "tilecast" });
    if (token && !tokenFault(token)) headers.set("Authorization", `Bearer ${asHeaderBytes(token)}`);
    if (etag) headers.set("If-None-Match", etag);
    const response = await fetch(url, { ...init, headers, cache: "no-store" }).catch(async (error) => {
        if (!(error instanceof TypeError && (await refusesThisOrigin(url, init.signal)))) throw error;
        throw new Refusal(403, { error: allowOriginAdvice(), state: "foreign" });
    });
    if (response.ok || response.status === 304) return response;
    throw new Refusal(response.status, await response.json().catch(() => null));
}

/**
 * A browser does not say whether a server is away or has not allowed this page. But any page may read
 * its scripts, and only an allowed one its health.
 * @param {URL | string} route
 * @param {AbortSignal | null} [signal]
 */
async function refusesThisOrigin(route, signal) {
    if (!URL.canParse(route) || new URL(route).origin === globalThis.origin) return false;
    const reach = (/** @type {string} */ name) =>
        fetch(new URL(name, route), { method: "HEAD", cache: "no-store", signal }).catch(() => null);
    return Boolean((await reach("tilecast-view.js"))?.ok) && !(await reach("healthz")) && !signal?.aborted;
}

/** What to do about a server that has not allowed this page. */
export function allowOriginAdvice() {
    return self.origin === "null"
        ? "a page needs an origin, which a local file lacks: serve it over HTTP, and start tilecast with --allow-origin"
        : `start tilecast with --allow-origin ${self.origin}`;
}

/**
 * For a reply that has an end. It may take any time, but fails once the server has gone silent.
 * @param {URL | string} url
 * @param {RequestOptions & RequestInit} options
 * @returns {Promise<ReadableStream<Uint8Array<ArrayBuffer>>>}
 */
export async function requestBody(url, options) {
    const silence = new AbortController();
    /** @type {<Result>(work: Promise<Result>) => Promise<Result>} */
    const watched = (work) => {
        const timer = setTimeout(() => silence.abort(new Error("the server does not answer")), SILENCE_MS);
        return work.finally(() => clearTimeout(timer));
    };
    const signal = AbortSignal.any([silence.signal, options.signal ?? silence.signal]);
    const { body } = await watched(request(url, { ...options, signal }));
    const reader = (body ?? new Blob().stream()).getReader();
    return new ReadableStream({
        async pull(controller) {
            const { value } = await watched(reader.read());
            if (value) controller.enqueue(value);
            else controller.close();
        },
    });
}

/** @type {(url: URL | string, options: RequestOptions & RequestInit) => Promise<Blob>} */
export async function requestBlob(url, options) {
    const reader = (await requestBody(url, options)).getReader();
    const parts = [];
    for (let read = await reader.read(); !read.done; read = await reader.read()) parts.push(read.value);
    return new Blob(parts);
}

/**
 * @param {URL | string} url
 * @param {RequestOptions & RequestInit} options
 */
export async function requestJson(url, options) {
    const text = await (await requestBlob(url, options)).text();
    try {
        return JSON.parse(text);
    } catch {
        throw new Error(NOT_TILECAST); // A proxy's login page, say.
    }
}

/**
 * @param {string} token
 * @returns {string} why no request could carry it; empty if one could
 */
export function tokenFault(token) {
    if (new TextEncoder().encode(token).length > LONGEST_TOKEN_BYTES) {
        return `That is too long for a token, which has at most ${LONGEST_TOKEN_BYTES} bytes.`;
    }
    return /\p{Cc}/u.test(token.trim()) ? "A token has no control characters." : "";
}

/**
 * A header holds one byte for each character, and the server compares UTF-8.
 * @param {string} text
 */
function asHeaderBytes(text) {
    return String.fromCharCode(...new TextEncoder().encode(text));
}

/**
 * In a token, "+" is far likelier to be base64 than a space.
 * @param {string} part a URL's `search` or `hash`
 */
export function tokenFields(part) {
    return new URLSearchParams(part.slice(1).replaceAll("+", "%2B"));
}

/**
 * Parts a URL from the token in its query or fragment.
 * @param {URL | string} address
 */
export function splitToken(address) {
    const url = new URL(address);
    const tokenIn = (/** @type {string} */ part) => tokenFields(part).get("token");
    const token = tokenIn(url.search) ?? tokenIn(url.hash);
    if (tokenIn(url.hash) !== null) url.hash = "";
    if (url.searchParams.has("token")) url.searchParams.delete("token");
    return { url, token };
}

/**
 * Unlike decodeURIComponent, it lets a stray % stand.
 * @param {string} text
 */
export function percentDecode(text) {
    return new URLSearchParams(`text=${text.replace(/[&+]/g, encodeURIComponent)}`).get("text") ?? text;
}

/**
 * @param {URL} server the address of its viewer, perhaps with view parameters
 * @param {string} route
 */
export function routeUrl(server, route) {
    const url = new URL(server);
    url.pathname = url.pathname.replace(/\/?$/, "/") + route;
    return url;
}

/**
 * Why a request failed, for a person. A browser never says which of these it was.
 * @param {unknown} error
 * @param {URL | string} url
 */
export function explain(error, url) {
    if (!(error instanceof TypeError)) return error instanceof Error ? error.message : `${error}`;
    return new URL(url).origin === self.origin
        ? "the server cannot be reached"
        : `the server cannot be reached, or lacks --allow-origin ${self.origin}`;
}

/**
 * @typedef {object} ServerStats the parts of /stats that the pages read
 * @property {string} version
 * @property {number} uptime_s
 * @property {{kind: string, online: boolean, method: string | null, error: string | null}} source
 * @property {{name: string, device: string | null, fallback_reason: string | null}} engine
 * @property {boolean} confined
 * @property {boolean} control whether a control token would be taken
 * @property {{name: string} | null} holder the person who has control
 * @property {{gray: boolean, cursor: boolean}} view what a stream shows unless it says otherwise
 * @property {number} still_s
 * @property {boolean} blank
 * @property {{sent_bytes_per_s: number, compression_ratio: number}} throughput
 * @property {Record<string, {p50?: number, p99?: number}>} stages_ms
 * @property {{streams: number}} clients
 * @property {{seconds: number} | null} history
 */
