// One server on the wall: its thumbnail and its condition, both polled.

import { contextOf, make } from "../../common/dom.js";
import { explain, percentDecode, request, requestJson, routeUrl, splitToken } from "../../common/requests.js";
import { CONDITION_INFO, conditionOf } from "../../common/states.js";
import { sleep } from "../../common/time.js";
import { formatSpan } from "../../common/units.js";
import { Credentials } from "./credentials.js";

/** @import { ServerStats } from "../../common/requests.js" */

/** @typedef {[label: string, tone: string]} Status */

/** @type {Record<"still" | "blank", Status>} what only the wall says of a screen that is online */
const STATUSES = { still: ["Still", "accent"], blank: ["Blank", "warn"] };

const POLL_MS = 1000;
/** Longer than a server takes to say that its display is frozen. */
const TIMEOUT_MS = 5000;
/** Only a few sizes, so that walls share the server's views and a proxy's cache. */
const THUMBNAIL_WIDTHS = [320, 640, 1280];

export class Tile {
    /** @type {Status | null} null until the first answer */
    status = null;
    #removal = new AbortController();
    #stillAfterS;
    /** @type {string | null} */
    #etag = null;
    #hung = false;
    #canvas = make("canvas", { width: "0", height: "0" });
    #reason = make("span", { class: "reason" });
    #badge = make("span", { class: "badge" });

    /**
     * @param {string} address its viewer, perhaps with view parameters, a token, and a name after "#"
     * @param {number} stillAfterS
     */
    constructor(address, stillAfterS) {
        const { url, token } = splitToken(new URL(address, location.href));
        this.address = address;
        this.name = nameOf(url);
        this.server = url;
        this.server.hash = "";
        this.credentials = new Credentials(this.server.href, token);
        this.#stillAfterS = stillAfterS;
        this.button = make(
            "button",
            { class: "tile" },
            make("span", { class: "thumbnail" }, this.#canvas, this.#reason),
            make(
                "span",
                { class: "caption" },
                make("span", { class: "name" }, this.name),
                this.#badge,
            ),
        );
        this.element = make("li", {}, this.button);
    }

    /** @param {() => void} onPolled is called until `remove` */
    async poll(onPolled) {
        const { signal } = this.#removal;
        while (!signal.aborted) {
            if (!document.hidden) {
                await withConnection(this.server, this.#hung ? "failing" : "answering", () =>
                    this.#refresh(),
                );
                onPolled();
            }
            await sleep(POLL_MS, signal);
        }
    }

    remove() {
        this.#removal.abort();
        this.element.remove();
    }

    async #refresh() {
        const signal = AbortSignal.timeout(TIMEOUT_MS);
        try {
            const url = new URL("stats", routeUrl(this.server, ""));
            /** @type {ServerStats} */
            const stats = await this.credentials.open((token) => requestJson(url, { token, signal }));
            // Where there is no picture, its refusal names the cause.
            await this.#refreshThumbnail(signal);
            this.#showStats(stats);
        } catch (error) {
            const info = CONDITION_INFO[conditionOf(error, "offline")];
            const reason = signal.aborted ? "it does not answer" : explain(error, this.server);
            const { badge } = info.state === "reconnecting" ? CONDITION_INFO.offline : info;
            this.#show(badge, (info.hidesReason && info.notice?.[1]) || reason);
        }
        this.#hung = signal.aborted;
    }

    /** @param {AbortSignal} signal */
    async #refreshThumbnail(signal) {
        const url = routeUrl(this.server, "snapshot.jpg");
        url.searchParams.delete("scale");
        const wanted = this.button.clientWidth * devicePixelRatio;
        const width =
            THUMBNAIL_WIDTHS.find((each) => each >= wanted) ?? Math.max(...THUMBNAIL_WIDTHS);
        url.searchParams.set("width", `${width}`);
        url.searchParams.set("height", `${(width * 9) / 16}`);
        const { token } = this.credentials;
        const response = await request(url, { token, signal, etag: this.#etag });
        if (response.status === 304) return;
        const bitmap = await createImageBitmap(await response.blob());
        this.#canvas.width = bitmap.width;
        this.#canvas.height = bitmap.height;
        contextOf(this.#canvas).drawImage(bitmap, 0, 0);
        bitmap.close();
        this.#etag = response.headers.get("ETag");
    }

    /** @param {ServerStats} stats */
    #showStats({ blank, still_s }) {
        if (blank) this.#show(STATUSES.blank);
        else if (still_s >= this.#stillAfterS) this.#show(STATUSES.still, "", formatSpan(still_s));
        else this.#show(CONDITION_INFO.online.badge);
    }

    /** @param {Status} status */
    #show(status, reason = "", detail = "") {
        const [label, tone] = (this.status = status);
        this.#badge.textContent = `${label} ${detail}`.trim();
        this.#badge.dataset.tone = this.button.dataset.tone = tone;
        this.#reason.textContent = this.button.title = reason;
    }
}

/** @param {URL} server */
function nameOf(server) {
    const path = server.pathname.replace(/\/$/, "");
    const place = server.origin === location.origin && path ? path.slice(1) : server.host + path;
    return percentDecode(server.hash.slice(1) || place);
}

// Shares out the six connections that a browser allows to a host: four for the screens that answer,
// one for those that did not, and one left for the enlarged stream. So however many servers hang,
// they only wait for each other.

const POOL_SIZES = { answering: 4, failing: 1 };

/** @type {Map<string, {free: number, waiting: (() => void)[]}>} */
const pools = new Map();

/**
 * Runs a job once its pool has room.
 * @template Result
 * @param {URL} server
 * @param {keyof typeof POOL_SIZES} kind
 * @param {() => Promise<Result>} job uses one connection at a time
 */
export async function withConnection(server, kind, job) {
    const name = `${kind} ${server.origin}`;
    const pool = pools.get(name) ?? { free: POOL_SIZES[kind], waiting: [] };
    pools.set(name, pool);
    if (pool.free > 0) pool.free--;
    else await new Promise((resolve) => pool.waiting.push(() => resolve(null)));
    try {
        return await job();
    } finally {
        const next = pool.waiting.shift();
        if (next) next();
        else pool.free++;
    }
}
