// What `<tilecast-view control>` adds. It decides when input is sent: only with a token or a ticket that
// the server has taken, while nobody else holds control, and while the picture is live, so that nobody acts blind.

import { Refusal, explain } from "../common/requests.js";
import { REJECTED } from "../common/token-form.js";
import { GEOMETRY_PARAMETERS } from "../common/view-parameters.js";
import { ControlBar } from "./bar.js";
import { ClipboardBox } from "./clipboard-box.js";
import { followDisplay } from "./display.js";
import { InputForwarder } from "./forwarder.js";
import { endsControl } from "./keyboard.js";
import { InputSender } from "./sender.js";
import { controlStyles } from "./styles.js";
import { TextField } from "./text-field.js";
import { leaveTicket, takeTicket } from "./tickets.js";

/** @import { Screen } from "../element/screen.js" */
/** @import { TilecastView } from "../tilecast-view.js" */
/** @typedef {"off" | "asking" | "checking" | "on" | "waiting" | "paused" | "stopped" | "refused"} ControlState */

/**
 * @typedef {object} Target
 * @property {URL} stream
 * @property {string} token from the element's attributes; perhaps empty
 * @property {string | null} viewToken
 * @property {boolean} live
 */

const PROBLEM_SHOWS_MS = 8000;
const RETRY_MS = 3000;
const STALLED = "The connection has stalled: your input may not be arriving.";
const TICKET_REFUSED = "Control has expired, or the server has restarted.";

export class RemoteControl {
    /** @type {ControlState} */
    state = "off";
    #view;
    #screen;
    #field = new TextField((erased, text) => {
        for (let i = 0; i < erased; i++) this.#forwarder?.keyboard.tap("Backspace");
        this.#forwarder?.keyboard.write(text);
    });
    #bar = new ControlBar({
        onToken: (token) => {
            this.#typed = token;
            this.#wantsFocus = true;
            this.#begin();
        },
        onKey: (key) => this.#withKeyboard()?.tap(key),
        onLatch: (modifier) => this.#withKeyboard()?.toggleLatch(modifier),
    });
    #box = new ClipboardBox(() => this.#field.focus());
    /** @type {Target | null} */
    #target = null;
    /** @type {InputSender | null} */
    #sender = null;
    /** @type {InputForwarder | null} */
    #forwarder = null;
    /** The token that the user gave. It is kept in no store, and goes to no other server. */
    #typed = "";
    #accepted = "";
    #server = "";
    /** For the next socket, while there is none. */
    #ticket = "";
    #id = 0;
    /** @type {{name: string, isYou: boolean} | null | undefined} undefined until the server has said */
    #holder;
    #isAimed = false;
    #wantsFocus = false;
    #wantsHold = true;
    #problem = "";
    #problemEnd = 0;
    #retry = 0;

    /**
     * @param {TilecastView} view
     * @param {Screen} screen
     */
    constructor(view, screen) {
        this.#view = view;
        this.#screen = screen;
        const root = /** @type {ShadowRoot} */ (view.shadowRoot);
        root.adoptedStyleSheets = [...root.adoptedStyleSheets, controlStyles];
        screen.element.after(this.#field.element, this.#box.element);
        this.#bar.mount(view);
        this.#bindBar();
        // Wherever the focus is: a click on a notice takes it from the field.
        addEventListener("keydown", (event) => {
            if (!endsControl(event) || this.state === "off" || this.state === "stopped") return;
            event.preventDefault();
            event.stopPropagation();
            this.#stop();
        }, true);
        addEventListener("pagehide", () => {
            const ticket = this.#sender?.ticket ?? this.#ticket;
            if (ticket && this.#target) leaveTicket(this.#target.stream, ticket);
        });
        addEventListener("pageshow", ({ persisted }) => persisted && this.#target && takeTicket(this.#target.stream));
    }

    /**
     * @param {URL | null} stream the one that shows; null for no control
     * @param {string | null} viewToken that it shows with
     */
    follow(stream, viewToken) {
        const view = this.#view;
        // A token from an address is never tried.
        const token = view.getAttribute("control-token") ?? view.getAttribute("token") ?? "";
        const target = stream && { stream, token, viewToken, live: view.state === "live" };
        const keyOf = (/** @type {Target | null} */ it) => it && `${it.stream} ${it.token} ${it.live}`;
        if (keyOf(target) === keyOf(this.#target)) return;
        const server = target ? `${new URL(".", target.stream)} ${target.token}` : this.#server;
        this.#target = target;
        if (target && server !== this.#server) {
            if (this.#sender) this.#end("checking");
            this.#typed = this.#accepted = "";
            this.#ticket = takeTicket(target.stream);
        }
        this.#server = server;
        if (!target || this.state !== "stopped") this.#begin();
    }

    /**
     * @param {string} address of a route
     * @returns {string} the control token that its server has accepted; perhaps empty
     */
    tokenFor(address) {
        return this.#server.startsWith(`${new URL(".", address)} `) ? this.#accepted : "";
    }

    /** Gives the focus to whatever takes keys, now or once the server has answered. */
    focus() {
        this.#wantsFocus = this.state === "checking";
        if (this.state === "asking") this.#bar.form.focus();
        else if (["checking", "on", "waiting", "paused"].includes(this.state)) this.#field.focus();
    }

    #bindBar() {
        const { keyboard, clipboard, toggle } = this.#bar;
        const showKeyboard = (/** @type {boolean} */ shown) => {
            this.#field.onScreenKeyboard = shown;
            this.#bar.showTyping(shown);
        };
        keyboard.onclick = () => showKeyboard(!this.#field.onScreenKeyboard);
        clipboard.onclick = () => {
            if (!this.#box.element.hidden) this.#field.focus();
            else if (this.#forwarder) this.#box.open(this.#forwarder.clipboard);
        };
        toggle.onclick = () => {
            this.#wantsFocus = true;
            if (this.state === "stopped") this.#begin();
            else this.#stop();
        };
        this.#field.input.addEventListener("focus", () => (this.#box.element.hidden = true));
        this.#field.input.addEventListener("blur", () => showKeyboard(false));
    }

    #stop() {
        this.#field.forget();
        this.#end("stopped");
    }

    #withKeyboard() {
        this.#field.focus();
        this.#field.forget();
        return this.#forwarder?.keyboard;
    }

    /** Opens the socket, if there is anything to open it with. */
    #begin() {
        const target = this.#target;
        const token = this.#typed || target?.token || "";
        clearTimeout(this.#retry);
        if (!target || !(token || this.#ticket || this.#sender)) {
            this.#end(target ? "asking" : "off");
            return;
        }
        if (target.live && !this.#sender) this.#connect(target.stream, token);
        this.#aim();
    }

    /**
     * @param {URL} stream
     * @param {string} token
     */
    #connect(stream, token) {
        const hello = { token, ticket: this.#ticket, name: this.#view.getAttribute("control-name") ?? "" };
        const sender = new InputSender(new URL("control", stream), hello, {
            onLoss: (error) => {
                this.#forwarder?.releaseAll();
                this.#complain(`Some input was lost: ${explain(error, stream)}`);
            },
            onStall: (stalled) => this.#complain(stalled ? STALLED : this.#problem === STALLED ? "" : this.#problem),
            onFailure: (error) => this.#fail(error, stream),
        });
        this.#sender = sender;
        this.#ticket = "";
        sender.listen("welcome", ({ id, view_token: viewToken }) => {
            this.#id = id;
            if (viewToken) this.#view.dispatchEvent(new CustomEvent("viewtoken", { detail: viewToken }));
            // With a ticket, the server has not looked at the token.
            if (!hello.ticket) this.#accepted = token;
        });
        sender.listen("holder", ({ holder }) => {
            this.#holder = holder && { name: holder.name, isYou: holder.id === this.#id };
            this.#update();
        });
        sender.listen("warning", ({ warning }) => this.#complain(`Careful: ${warning}`));
    }

    /** Tells the server which view the points are in. No input is sent until then. */
    async #aim() {
        const [target, sender] = [this.#target, this.#sender];
        this.#isAimed = false;
        this.#update();
        if (!target?.live || !sender) return;
        const isCurrent = () => target === this.#target && sender === this.#sender;
        try {
            const parameters = await viewParametersOf(target.stream, sender);
            if (!isCurrent()) return;
            sender.tell({ type: "view", parameters });
            this.#isAimed = true;
            this.#update();
        } catch (error) {
            if (isCurrent()) this.#end("refused", explain(error, target.stream));
        }
    }

    /** For a control that has begun. */
    #update() {
        const sender = this.#sender;
        this.#bar.showHolder(this.#holder ?? null);
        if (!this.#target?.live || !sender) return this.#enter("paused");
        if (this.#holder === undefined || !this.#isAimed) return this.#enter("checking");
        if (this.#holder?.isYou === false) return this.#enter("waiting");
        this.#forwarder ??= this.#startForwarding(sender, this.#target);
        // A page that merely has the element on it pauses nobody.
        if (this.#wantsFocus && this.#wantsHold) sender.tell({ type: "take" });
        this.#wantsHold = false;
        this.#enter("on");
    }

    /**
     * @param {InputSender} sender
     * @param {Target} target
     */
    #startForwarding(sender, { stream, viewToken: token }) {
        const screen = this.#screen;
        const showLatches = () => this.#bar.showLatches(this.#forwarder?.keyboard.latched ?? new Set());
        const forwarder = new InputForwarder(sender, screen, this.#field, showLatches);
        const onResizeError = (/** @type {unknown} */ error) =>
            this.#complain(`The screen was not resized: ${explain(error, stream)}`);
        followDisplay({ view: this.#view, screen, sender, id: this.#id, stream, token, onResizeError }, forwarder.signal);
        return forwarder;
    }

    /** @param {string} problem */
    #complain(problem) {
        clearTimeout(this.#problemEnd);
        if (problem !== STALLED) this.#problemEnd = setTimeout(() => this.#problem && this.#complain(""), PROBLEM_SHOWS_MS);
        this.#bar.show(this.state, (this.#problem = problem));
    }

    /**
     * @param {unknown} error
     * @param {URL} stream
     */
    #fail(error, stream) {
        const named = error instanceof Refusal ? error.state : "";
        const reason = explain(error, stream);
        const ticket = this.#sender?.ticket ?? "";
        if (["locked", "forbidden", "expired"].includes(named)) {
            const hadOnlyTicket = ticket && !this.#typed && !this.#view.getAttribute("control-token");
            const refusal = hadOnlyTicket ? TICKET_REFUSED : named === "locked" ? REJECTED : reason;
            this.#typed = this.#accepted = "";
            this.#end("asking", named === "expired" ? reason : refusal);
            return;
        }
        // The picture tells of a server that has gone.
        this.#end(this.#target?.live ? "refused" : "paused", this.#problem || reason);
        this.#ticket = ticket;
        if (named !== "invalid") this.#retry = setTimeout(() => this.#begin(), RETRY_MS);
    }

    /** @param {ControlState} state */
    #end(state, problem = "") {
        this.#endForwarding();
        this.#sender?.close();
        this.#sender = null;
        this.#holder = undefined;
        this.#ticket = "";
        this.#wantsHold ||= state !== "refused" && state !== "paused";
        for (const timer of [this.#retry, this.#problemEnd]) clearTimeout(timer);
        this.#problem = "";
        this.#bar.showHolder(null);
        this.#enter(state, problem);
    }

    #endForwarding() {
        this.#forwarder?.end();
        this.#forwarder = null;
        this.#box.element.hidden = true;
    }

    /** @param {ControlState} state */
    #enter(state, problem = this.#problem) {
        if (state !== "on") this.#endForwarding();
        const changed = state !== this.state;
        this.state = state;
        this.#bar.show(state, problem);
        if (!changed) return;
        this.#view.setAttribute("control-state", state);
        this.#view.dispatchEvent(new Event("controlchange"));
        if (this.#wantsFocus) this.focus();
    }
}

/**
 * @param {URL} stream
 * @param {InputSender} sender
 * @returns {Promise<Record<string, string>>} those that say where its pixels are
 */
async function viewParametersOf(stream, sender) {
    const given = [...stream.searchParams].filter(([name]) => GEOMETRY_PARAMETERS.includes(name));
    const { title, ...parameters } = Object.fromEntries(given);
    if (!title) return parameters;
    // A stream stays with the window that a title found, but each event would search anew.
    /** @type {{id: number, key: string, title: string}[]} */
    const windows = (await sender.call("screen")).windows;
    const matches = windows.filter((window) => window.title.includes(title));
    if (matches.length !== 1) {
        throw new Error(`${matches.length} windows have "${title}" in their titles: pick the one to control`);
    }
    return { ...parameters, window: `${matches[0].id}`, window_key: matches[0].key };
}
