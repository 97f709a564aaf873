// The element's worker, seen from the page. It outlasts its jobs, so that a recording can still be
// opened after the server that gave us its code has gone.

import { allowOriginAdvice } from "../common/requests.js";

/** @import { Command, Contents, Job, Report } from "../worker/protocol.js" */

/**
 * @typedef {object} Prepared a job that waits its turn
 * @property {MessagePort} port
 * @property {(report: Report | null) => void} settle
 * @property {Contents} [contents]
 */

const RELOAD_MS = 2000;
/** @type {Report} */
const NO_WORKER = {
    kind: "state",
    state: "reconnecting",
    reason: "the decoder cannot be loaded from the server",
};

export class WorkerClient {
    /** A page that holds all its code puts another here. */
    static startWorker = (/** @type {() => URL} */ script) => new Worker(entryUrl(script()), { type: "module" });

    #script;
    #receive;
    /** @type {Worker | null} */
    #worker = null;
    /** @type {MessagePort | null} each job has its own, so nothing of an old one can arrive late */
    #port = null;
    /** @type {Prepared | null} */
    #prepared = null;
    /** @type {(() => void) | null} */
    #onNoWorker = null;
    #frame = 0;
    #timer = 0;

    /**
     * @param {() => URL} script gives the worker's
     * @param {(report: Report) => void} receive gets patches in animation frames, borrowed
     */
    constructor(script, receive) {
        this.#script = script;
        this.#receive = receive;
    }

    /** @param {Job} job */
    start(job) {
        this.stop();
        const opened = this.#prepared?.contents;
        if (this.#prepared && opened?.file === job.source) {
            this.#port = this.#prepared.port;
            this.#prepared = null;
            this.#port.onmessage = ({ data }) => this.#deliver(data);
            this.#receive({ kind: "opened", contents: opened });
            return;
        }
        this.#port = this.#post(job, (report) => this.#deliver(report));
        this.#onNoWorker = () => {
            this.#timer = setTimeout(() => this.start(job), RELOAD_MS);
            const hasNoOrigin = self.origin === "null" && job.kind === "watch";
            this.#receive(hasNoOrigin ? { kind: "state", state: "foreign", reason: allowOriginAdvice() } : NO_WORKER);
        };
    }

    /**
     * Opens a recording beside the present job. A job that plays its `file` then takes it over.
     * @param {Job} job
     * @returns {Promise<Contents | null>} null if another was prepared meanwhile
     */
    prepare(job) {
        this.#dropPrepared(null);
        return new Promise((resolve, reject) => {
            const settle = (/** @type {Report | null} */ report) => {
                if (report?.kind === "state") reject(new Error(report.reason));
                else if (report?.kind === "opened") resolve((prepared.contents = report.contents));
                else resolve(null);
            };
            /** @type {Prepared} */
            const prepared = { port: this.#post(job, settle), settle };
            this.#prepared = prepared;
        });
    }

    /** @param {Command} command */
    send(command) {
        this.#port?.postMessage(command, command.kind === "painted" ? [command.buffer] : []);
    }

    /** Ends the job. */
    stop() {
        this.send({ kind: "stop" });
        if (this.#port) this.#port.onmessage = null;
        this.#port = null;
        this.#onNoWorker = null;
        cancelAnimationFrame(this.#frame);
        clearTimeout(this.#timer);
    }

    /** Ends the worker too. */
    close() {
        this.stop();
        this.#dropPrepared(NO_WORKER);
        this.#worker?.terminate();
        this.#worker = null;
    }

    /**
     * @param {Job} job
     * @param {(report: Report) => void} take
     */
    #post(job, take) {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = ({ data }) => take(data);
        this.#worker ??= WorkerClient.startWorker(this.#script);
        this.#worker.onerror = () => {
            const retry = this.#onNoWorker;
            this.close();
            retry?.();
        };
        this.#worker.postMessage(job, [port2]);
        return port1;
    }

    /** @param {Report | null} outcome */
    #dropPrepared(outcome) {
        this.#prepared?.port.postMessage({ kind: "stop" });
        this.#prepared?.settle(outcome);
        this.#prepared = null;
    }

    /** @param {Report} report */
    #deliver(report) {
        this.#receive(report);
        if (report.kind !== "patch") return;
        // One patch for each frame of the display is enough.
        this.#frame = requestAnimationFrame(() => this.send({ kind: "painted", buffer: report.buffer }));
    }
}

/**
 * A worker's first script must come from the page's origin, but it may import from another.
 * @param {URL} url
 */
function entryUrl(url) {
    if (url.origin === self.origin) return url;
    const script = `import ${JSON.stringify(url)};`;
    return URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
}
