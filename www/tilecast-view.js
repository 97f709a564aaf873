// <tilecast-view src="http://host:8080/"> shows a live screen or a recording on any page.
// docs/embedding.md lists its attributes, properties and events.

import { make } from "./common/dom.js";
import { routeUrl, splitToken } from "./common/requests.js";
import { CONDITION_INFO } from "./common/states.js";
import { REGION_PARAMETERS } from "./common/view-parameters.js";
import { Notice } from "./element/notices.js";
import { Playback } from "./element/playback.js";
import { playerStyles } from "./element/player-styles.js";
import { Screen } from "./element/screen.js";
import { styles } from "./element/styles.js";
import { WindowPin } from "./element/window-pin.js";
import { WorkerClient } from "./element/worker-client.js";

/** @import { Condition } from "./common/states.js" */
/** @import { RemoteControl } from "./control/remote-control.js" */
/** @import { DraftLayer, Job, Report } from "./worker/protocol.js" */

/** @typedef {"exact" | "rough" | "incomplete"} Fidelity */

const RECORDING_PATH = /(\/replay|\.tcs|\.gz|\.zst)$/i;
const TOUCH_ONLY = "(any-pointer: coarse) and (not (any-pointer: fine))";

// Only in this file is import.meta.url the same in the sources and in their bundle.
const workerScript = () => new URL("worker/main.js", import.meta.url);

export class TilecastView extends HTMLElement {
    static observedAttributes = [
        ...["src", "token", "zoom", "at", "gestures", "flash", "label"],
        ...["control", "control-token"],
    ];

    #screen = new Screen(() => this.#emit("zoom"));
    #notice = new Notice();
    #stage = make("div", { class: "stage" }, this.#screen.element);
    #panes = make("div", { class: "panes" }, this.#stage);
    #playback = new Playback(
        (command) => this.#worker.send(command),
        (type, detail) => this.#emit(type, detail),
        { panes: this.#panes, stage: this.#stage, screen: this.#screen },
    );
    #pin = new WindowPin(() => {
        this.#worker.send({ kind: "pin", key: this.#pin.window?.key ?? "" });
        this.#showNotice();
        this.#emit("window", this.#pin.window);
    });
    #worker = new WorkerClient(workerScript, (report) => this.#receive(report));
    /** @type {Blob | string | null} the file, or the screen or part, that the canvas is from */
    #pictureFrom = null;
    /** @type {Blob | null} */
    #recording = null;
    /** @type {Condition} */
    #condition = "idle";
    #reason = "";
    /** @type {RemoteControl | null} */
    #remoteControl = null;
    #drawsPointer = false;
    #restartQueued = false;
    #attachment = new AbortController();

    constructor() {
        super();
        const root = this.attachShadow({ mode: "open" });
        root.adoptedStyleSheets = [styles, playerStyles];
        const { banner, warning, bar } = this.#playback;
        this.#stage.append(banner.element, this.#notice.element);
        root.append(warning.element, bar.element, this.#panes); // Tab comes to the controls first.
        this.addEventListener("controlchange", () => this.#followPointer());
        this.#adoptProperties();
    }

    /** A property that was set before this class was defined would hide its accessor for good. */
    #adoptProperties() {
        for (const [name, value] of Object.entries(this)) {
            if (!Object.hasOwn(TilecastView.prototype, name)) continue;
            Reflect.deleteProperty(this, name);
            if (Object.getOwnPropertyDescriptor(TilecastView.prototype, name)?.set) Reflect.set(this, name, value);
        }
    }

    get src() {
        return this.getAttribute("src") ?? "";
    }

    set src(address) {
        this.setAttribute("src", address);
    }

    /** A file to play. While there is one, `src` is ignored. */
    get recording() {
        return this.#recording;
    }

    set recording(file) {
        if (file === this.#recording) return;
        this.#recording = file;
        // What came from `src` plays on when it is given its own copy.
        if (file !== this.contents?.file) this.reload();
    }

    /** What the recording holds, once it has opened; else null. */
    get contents() {
        return this.#playback.contents;
    }

    /** What shows the recording's marks and steps; null if it has none. */
    get trace() {
        return this.#playback.trace;
    }

    get state() {
        return CONDITION_INFO[this.#condition].state;
    }

    /** The state, in more detail. */
    get condition() {
        return this.#condition;
    }

    /** Why it is in that state; perhaps empty. */
    get reason() {
        return this.#reason;
    }

    /** Holds the picture at its own size, pixel for pixel. It is 0x0 until there is one. */
    get canvas() {
        return this.#screen.canvas;
    }

    /** Whether every pixel of the canvas is the screen's own, with none lossy or yet to come. */
    get exact() {
        return !this.hasAttribute("draft");
    }

    /** "rough" if it is all there and current, but partly lossy; "incomplete" if parts are old or blank. */
    get fidelity() {
        return /** @type {Fidelity} */ (this.getAttribute("draft") ?? "exact");
    }

    /** The viewport, which zooms and pans. */
    get lens() {
        return this.#screen.viewport;
    }

    /** Whether the user may drive the screen. */
    get control() {
        return this.hasAttribute("control");
    }

    set control(wanted) {
        this.toggleAttribute("control", wanted);
    }

    get controlState() {
        return this.#remoteControl?.state ?? "off";
    }

    /**
     * Under control, the keys then go to the screen.
     * @param {FocusOptions} [options]
     */
    focus(options) {
        if (this.control) this.#remoteControl?.focus();
        else super.focus(options);
    }

    /** Starts afresh, once, however many attributes are changing. */
    reload() {
        if (this.#restartQueued) return;
        this.#restartQueued = true;
        queueMicrotask(() => {
            this.#restartQueued = false;
            this.#restart();
        });
    }

    /**
     * Opens a recording, and leaves what shows alone. Setting `recording` to its `file` then shows it.
     * @param {Blob | string} source a file, or its URL
     */
    preload(source) {
        if (typeof source === "string") source = new URL(source, document.baseURI).href;
        // A replay has its steps only for the control token.
        const controlToken = typeof source === "string" && this.#remoteControl?.tokenFor(source);
        return this.#worker.prepare({ kind: "play", source, token: controlToken || this.getAttribute("token") });
    }

    /** The picture of the recording's position, even if a seek has yet to get there. */
    still() {
        return this.#playback.still();
    }

    play() {
        this.#playback.command({ kind: "play" });
    }

    pause() {
        this.#playback.command({ kind: "pause" });
    }

    /** @param {number} timeS from the start of the recording */
    seek(timeS) {
        if (Number.isFinite(timeS)) this.#playback.command({ kind: "seek", timeS });
    }

    /** @param {number} pictures negative to go back */
    step(pictures = 1) {
        if (Number.isInteger(pictures)) this.#playback.command({ kind: "step", pictures });
    }

    connectedCallback() {
        this.#attachment = new AbortController();
        const { signal } = this.#attachment;
        document.addEventListener("visibilitychange", () => this.#onVisibility(), { signal });
        this.#screen.followDensity(signal);
        this.reload();
    }

    disconnectedCallback() {
        this.#attachment.abort();
        this.reload();
    }

    /**
     * @param {string} name
     * @param {string | null} before
     * @param {string | null} value
     */
    attributeChangedCallback(name, before, value) {
        if (name === "zoom" || name === "at") {
            this.lens.set(this.getAttribute("zoom"), this.getAttribute("at"));
        } else if (name === "gestures") this.#screen.gestures.wheelZooms = value !== null;
        else if (name === "flash") this.#screen.flashing = value !== null;
        else if (name === "label") this.#showNotice();
        else if (name.startsWith("control")) this.#followControl();
        else if (value !== before && !this.#recording) this.reload();
    }

    // A browser allows six connections to a host, and a tab that nobody sees should not hold one.
    #onVisibility() {
        if (this.#job()?.kind === "watch") this.reload();
        else if (document.hidden) this.pause();
    }

    #restart() {
        const job = this.isConnected ? this.#job() : null;
        const from = typeof job?.source === "string" ? pictureKeyOf(job.source) : job?.source;
        if (from !== this.#pictureFrom) this.#screen.clear();
        this.#pictureFrom = from ?? null;
        this.#playback.reset();
        this.#pin.stop();

        if (!job) {
            this.#worker.close();
            if (this.isConnected && this.src) this.#enter("refused", `"${this.src}" is not a URL`);
            else this.#enter("idle");
        } else if (job.kind === "watch" && document.hidden) {
            this.#worker.stop();
            this.#enter("idle");
        } else {
            this.#enter(job.kind === "watch" ? "connecting" : "loading");
            this.#worker.start(job);
            this.#followPointer();
        }
    }

    /** @returns {Job | null} */
    #job() {
        if (this.#recording) return { kind: "play", source: this.#recording, token: null };
        if (!this.src || !URL.canParse(this.src, document.baseURI)) return null;
        const { url, token: inUrl } = splitToken(new URL(this.src, document.baseURI));
        const token = this.getAttribute("token") || inUrl;
        if (RECORDING_PATH.test(url.pathname)) return { kind: "play", source: url.href, token };
        const stream = url.pathname.endsWith("/stream") ? url : routeUrl(url, "stream");
        return { kind: "watch", source: this.#pin.pinned(stream).href, token };
    }

    /** @param {Report} report */
    #receive(report) {
        switch (report.kind) {
            case "patch":
                if (this.#screen.paint(report)) this.#emit("resize");
                if (report.layer) this.#noteFidelity(report.layer);
                this.#emit("picture");
                break;
            case "state":
                this.#enter(report.state, report.reason);
                break;
            case "traffic":
                this.#emit("traffic", report.traffic);
                break;
            case "stats":
                this.#emit("stats", JSON.parse(report.json));
                break;
            default:
                this.#playback.receive(report);
        }
    }

    /** @param {DraftLayer} layer */
    #noteFidelity({ exact, behind }) {
        const fidelity = exact ? "exact" : behind ? "incomplete" : "rough";
        if (fidelity === this.fidelity) return;
        if (exact) this.removeAttribute("draft");
        else this.setAttribute("draft", fidelity);
        this.#emit("exactchange");
    }

    /** @param {Condition} condition */
    #enter(condition, reason = "") {
        if (condition === this.#condition && reason === this.#reason) return;
        this.#condition = condition;
        this.#reason = reason;
        this.setAttribute("state", this.state);
        this.#showNotice();
        this.#followWindow();
        this.#followControl();
        this.#playback.bar.playing = condition === "playing";
        this.#emit("statechange");
    }

    #showNotice() {
        const title = this.#job()?.kind === "watch" ? this.#pin.window?.title : null;
        this.#notice.show(this.#condition, this.#reason, this.getAttribute("label") || title);
    }

    #followWindow() {
        const job = this.state === "live" ? this.#job() : null;
        if (job?.kind === "watch") this.#pin.follow(new URL(job.source), job.token);
        else this.#pin.stop();
    }

    /** A page that only watches never loads the code for control. */
    async #followControl() {
        if (this.control && this.state === "live" && !this.#remoteControl) {
            const { RemoteControl } = await import("./control/remote-control.js");
            this.#remoteControl ??= new RemoteControl(this, this.#screen);
        }
        const job = this.control && this.isConnected ? this.#job() : null;
        this.#remoteControl?.follow(job?.kind === "watch" ? new URL(job.source) : null, job?.token ?? null);
        if (!this.control) this.#followPointer();
    }

    /** A mouse in control has the browser's pointer, so the picture goes without. A finger has none. */
    #followPointer() {
        const job = this.#job();
        if (job?.kind !== "watch") return;
        const state = this.controlState;
        // A wait that will pass changes nothing, and the first picture does not wait for control's code.
        if (!this.control) this.#drawsPointer = false;
        else if (state !== "checking" && state !== "paused") this.#drawsPointer = state === "on" || state === "off";
        const isLocal = this.#drawsPointer && !matchMedia(TOUCH_ONLY).matches;
        this.#worker.send({ kind: "cursor", value: isLocal ? "0" : new URL(job.source).searchParams.get("cursor") });
    }

    /**
     * @param {string} type
     * @param {unknown} [detail]
     */
    #emit(type, detail) {
        this.dispatchEvent(new CustomEvent(type, { detail }));
    }
}

/**
 * Two addresses with the same key show the same thing, if perhaps at another size.
 * @param {string} address
 */
function pictureKeyOf(address) {
    const { origin, pathname, searchParams } = new URL(address);
    return [origin, pathname, ...REGION_PARAMETERS.map((name) => searchParams.get(name))].join();
}

// A page that shows several servers may well load this file from each.
if (!customElements.get("tilecast-view")) customElements.define("tilecast-view", TilecastView);
