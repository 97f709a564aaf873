// The element's worker, seen from the page. It outlasts its jobs, so that a recording can still be
// opened after the server that gave us its code has gone.

/** @import { Command, Job, Report } from "../worker/protocol.js" */

const RELOAD_MS = 2000;

export class Session {
    /** A page that holds all its code puts another here. */
    static startWorker = () => new Worker(entryUrl(), { type: "module" });

    #receive;
    /** @type {Worker | null} */
    #worker = null;
    /** @type {MessagePort | null} each job has its own, so nothing of an old one can arrive late */
    #port = null;
    #frame = 0;
    #timer = 0;

    /** @param {(report: Report) => void} receive gets patches in animation frames, borrowed */
    constructor(receive) {
        this.#receive = receive;
    }

    /** @param {Job} job */
    start(job) {
        this.stop();
        const { port1, port2 } = new MessageChannel();
        this.#port = port1;
        port1.onmessage = ({ data }) => this.#deliver(data);
        this.#worker ??= Session.startWorker();
        this.#worker.onerror = () => {
            this.close();
            this.#timer = setTimeout(() => this.start(job), RELOAD_MS);
            const reason = "the decoder cannot be loaded from the server";
            this.#receive({ kind: "state", state: "reconnecting", reason });
        };
        this.#worker.postMessage(job, [port2]);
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
        if (this.#worker) this.#worker.onerror = () => this.close();
        cancelAnimationFrame(this.#frame);
        clearTimeout(this.#timer);
    }

    /** Ends the worker too. */
    close() {
        this.stop();
        this.#worker?.terminate();
        this.#worker = null;
    }

    /** @param {Report} report */
    #deliver(report) {
        if (report.kind !== "patch") {
            this.#receive(report);
            return;
        }
        this.#frame = requestAnimationFrame(() => {
            this.#receive(report);
            this.send({ kind: "painted", buffer: report.buffer });
        });
    }
}

/** A worker's first script must come from the page's origin, but it may import from another. */
function entryUrl() {
    const url = new URL("../worker/main.js", import.meta.url);
    if (url.origin === self.origin) return url;
    const script = `import ${JSON.stringify(url)};`;
    return URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
}
