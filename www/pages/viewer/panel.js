// The statistics panel. Its plots fill while it is closed too, from messages in the stream.

import { byId, make } from "../../common/dom.js";
import { requestJson } from "../../common/requests.js";
import { formatNumber, formatRate, formatSpan } from "../../common/units.js";
import { pageToken } from "../storage.js";
import { viewUrl } from "./choices.js";
import { Histogram, Plot } from "./plots.js";

/** @import { ServerStats } from "../../common/requests.js" */
/** @import { Traffic } from "../../worker/protocol.js" */

const HISTOGRAM_TIMEOUT_MS = 5000;

export class Panel {
    #element = byId("panel", HTMLElement);
    #histogram = new Histogram(byId("histogram", HTMLCanvasElement));
    #fps = new Plot("Pictures", "Changed pictures that this page receives");
    #received = new Plot("This stream", "As this page reads it, after gzip is undone");
    #sent = new Plot("Sent to all", "What the server puts on the wire, for all its clients");
    #decode = new Plot("decode", "In this browser, the mean");
    /** @type {Map<string, Plot>} */
    #stages = new Map();
    #histogramStale = true;
    #fetchingHistogram = false;

    constructor() {
        const plots = [this.#fps, this.#received, this.#sent];
        byId("plots", HTMLElement).append(...plots.map((plot) => plot.element));
        byId("stages", HTMLElement).append(this.#decode.element);
    }

    /** @param {boolean} open */
    set open(open) {
        this.#element.hidden = !open;
    }

    /** @param {boolean} stale whether the figures have stopped coming */
    set stale(stale) {
        this.#element.classList.toggle("stale", stale);
    }

    pictureChanged() {
        this.#histogramStale = true;
    }

    /** @param {Traffic} traffic */
    addTraffic({ fps, bytesPerSecond, decodeMs }) {
        this.#fps.add(fps, `${Math.round(fps)} fps`);
        this.#received.add(bytesPerSecond, formatRate(bytesPerSecond));
        this.#decode.add(decodeMs, fps ? `${millis(decodeMs)} ms` : "–");
    }

    /** @param {ServerStats} stats */
    addStats(stats) {
        const sent = stats.throughput.sent_bytes_per_s;
        this.#sent.add(sent, formatRate(sent));
        for (const [name, { p50, p99 }] of Object.entries(stats.stages_ms)) {
            if (!p99 && !this.#stages.has(name)) continue;
            const text = p99 ? `${millis(p50 ?? 0)} · ${millis(p99)} ms` : "–";
            this.#stage(name).add(p50 ?? 0, text);
        }
        showFacts(stats);
        this.#refreshHistogram();
    }

    /** @param {string} name */
    #stage(name) {
        let plot = this.#stages.get(name);
        if (!plot) {
            plot = new Plot(name, "On the server");
            this.#stages.set(name, plot);
            this.#decode.element.before(plot.element);
        }
        return plot;
    }

    async #refreshHistogram() {
        if (this.#element.hidden || !this.#histogramStale || this.#fetchingHistogram) return;
        this.#histogramStale = false;
        this.#fetchingHistogram = true;
        const signal = AbortSignal.timeout(HISTOGRAM_TIMEOUT_MS);
        const options = { token: pageToken.value, signal };
        const histogram = await requestJson(viewUrl("histogram"), options).catch(() => null);
        this.#fetchingHistogram = false;
        if (histogram) this.#histogram.show(histogram);
        else this.#histogramStale = true;
    }
}

/** @param {number} ms */
function millis(ms) {
    return ms.toFixed(ms < 1 ? 2 : ms < 100 ? 1 : 0);
}

/** @param {ServerStats} stats */
function showFacts({ version, uptime_s, source, engine, throughput, clients }) {
    const ratio = throughput.compression_ratio;
    const facts = {
        Source: [source.kind, source.method].filter(Boolean).join(" · "),
        Engine: [engine.name, engine.device].filter(Boolean).join(" · "),
        Compression: ratio ? `${formatNumber(ratio)} : 1` : "–",
        Streams: `${clients.streams}`,
        Server: `${version} · up ${formatSpan(uptime_s)}`,
    };
    const rows = Object.entries(facts).flatMap(([name, value]) => [
        make("dt", {}, name),
        make("dd", { title: (name === "Engine" && engine.fallback_reason) || "" }, value),
    ]);
    byId("facts", HTMLElement).replaceChildren(...rows);
}
