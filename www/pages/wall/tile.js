// One server on the wall: its thumbnail and its condition, both polled.

import { contextOf, make } from "../../common/dom.js";
import { Refusal, explain, request, requestJson, routeUrl } from "../../common/requests.js";
import { sleep } from "../../common/time.js";
import { formatSpan } from "../../common/units.js";
import { inLane } from "./lanes.js";

/** @import { Stats } from "../stats.js" */
/** @typedef {keyof typeof TONES} Condition */

/** In the order of the summary. */
export const TONES = {
    live: "good",
    still: "accent",
    blank: "warn",
    locked: "warn",
    offline: "bad",
};

const POLL_MS = 1000;
/** Longer than a server takes to say that its display is frozen. */
const TIMEOUT_MS = 5000;
/** Only a few sizes, so that walls share the server's views and a proxy's cache. */
const THUMBNAIL_WIDTHS = [320, 640, 1280];

export class Tile {
    /** @type {Condition | null} null until the first answer */
    condition = null;
    #stillAfterS;
    /** @type {string | null} */
    #etag = null;
    #hung = false;
    #canvas = make("canvas", { width: "0", height: "0" });
    #reason = make("span", { class: "reason" });
    #badge = make("span", { class: "badge" });

    /**
     * @param {URL} server its viewer, perhaps with view parameters, and with a name after "#"
     * @param {string | null} token
     * @param {number} stillAfterS
     */
    constructor(server, token, stillAfterS) {
        this.name = nameOf(server);
        this.server = new URL(server);
        this.server.hash = "";
        this.token = token;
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
    }

    /**
     * @param {() => void} onPolled
     * @param {AbortSignal} signal ends the polling
     */
    async poll(onPolled, signal) {
        while (!signal.aborted) {
            if (!document.hidden) {
                await inLane(this.server, this.#hung ? "failing" : "answering", () =>
                    this.#refresh(),
                );
                onPolled();
            }
            await sleep(POLL_MS, signal);
        }
    }

    async #refresh() {
        const signal = AbortSignal.timeout(TIMEOUT_MS);
        try {
            const url = new URL("stats", routeUrl(this.server, ""));
            /** @type {Stats} */
            const stats = await requestJson(url, { token: this.token, signal });
            if (stats.source.online) await this.#refreshThumbnail(signal);
            this.#judge(stats);
        } catch (error) {
            if (error instanceof Refusal && error.status === 401) {
                this.#mark("locked", "it needs another token");
            } else {
                const reason = signal.aborted ? "it does not answer" : explain(error, this.server);
                this.#mark("offline", reason);
            }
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
        const response = await request(url, { token: this.token, signal, etag: this.#etag });
        if (response.status === 304) return;
        const bitmap = await createImageBitmap(await response.blob());
        this.#canvas.width = bitmap.width;
        this.#canvas.height = bitmap.height;
        contextOf(this.#canvas).drawImage(bitmap, 0, 0);
        bitmap.close();
        this.#etag = response.headers.get("ETag");
    }

    /** @param {Stats} stats */
    #judge({ source, blank, still_s }) {
        if (!source.online) this.#mark("offline", source.error ?? "");
        else if (blank) this.#mark("blank");
        else if (still_s >= this.#stillAfterS) this.#mark("still", "", formatSpan(still_s));
        else this.#mark("live");
    }

    /** @param {Condition} condition */
    #mark(condition, reason = "", detail = "") {
        this.condition = condition;
        this.#badge.textContent =
            `${condition[0].toUpperCase()}${condition.slice(1)} ${detail}`.trim();
        this.#badge.dataset.tone = this.button.dataset.tone = TONES[condition];
        this.#reason.textContent = this.button.title = reason;
    }
}

/** @param {URL} server */
function nameOf(server) {
    const path = server.pathname.replace(/\/$/, "");
    const place = server.origin === location.origin && path ? path.slice(1) : server.host + path;
    // URLSearchParams undoes percent signs and, unlike decodeURIComponent, forgives a stray one.
    const name = (server.hash.slice(1) || place).replace(/[&+]/g, encodeURIComponent);
    return new URLSearchParams(`name=${name}`).get("name") ?? name;
}
