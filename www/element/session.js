// One worker doing one job, seen from the page.

/** @import { Command, Report } from "../worker/protocol.js" */

const WORKER_URL = new URL("../worker/main.js", import.meta.url);

/** A worker's first script must come from the page's origin, but it may import from another. */
const ENTRY_URL =
    WORKER_URL.origin === self.origin
        ? WORKER_URL
        : URL.createObjectURL(
              new Blob([`import ${JSON.stringify(WORKER_URL)};`], { type: "text/javascript" }),
          );

const RESTART_MS = 2000;

export class Session {
    #job;
    #receive;
    #worker;
    #frame = 0;
    #timer = 0;

    /**
     * @param {Command} job
     * @param {(report: Report) => void} receive gets patches in animation frames, and borrows them
     */
    constructor(job, receive) {
        this.#job = job;
        this.#receive = receive;
        this.#worker = this.#start();
    }

    get live() {
        return this.#job.kind === "watch";
    }

    /** @param {Command} command */
    send(command) {
        this.#worker.postMessage(command, command.kind === "painted" ? [command.buffer] : []);
    }

    close() {
        this.#worker.onmessage = this.#worker.onerror = null;
        this.#worker.terminate();
        cancelAnimationFrame(this.#frame);
        clearTimeout(this.#timer);
    }

    #start() {
        const worker = new Worker(ENTRY_URL, { type: "module" });
        worker.onmessage = (/** @type {MessageEvent<Report>} */ { data: report }) => {
            if (report.kind !== "patch") {
                this.#receive(report);
                return;
            }
            this.#frame = requestAnimationFrame(() => {
                this.#receive(report);
                this.send({ kind: "painted", buffer: report.buffer });
            });
        };
        // The worker's code comes from the server too, which may be away just now.
        worker.onerror = () => {
            this.close();
            this.#timer = setTimeout(() => (this.#worker = this.#start()), RESTART_MS);
            const reason = "the decoder cannot be loaded from the server";
            this.#receive({ kind: "state", state: "reconnecting", reason });
        };
        worker.postMessage(this.#job);
        return worker;
    }
}
