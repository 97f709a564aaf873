// What `<tilecast-view control>` adds. It decides when input is sent: only with a token that the
// server has taken, and only while the picture is live, so that nobody acts blind.

import { Refusal, explain } from "../common/requests.js";
import { ClipboardBox, ControlBar } from "./bar.js";
import { InputForwarder } from "./forwarder.js";
import { InputSender } from "./sender.js";
import { controlStyles } from "./styles.js";
import { TextField } from "./text-field.js";

/** @import { Screen } from "../element/screen.js" */
/** @import { TilecastView } from "../tilecast-view.js" */
/** @typedef {"off" | "asking" | "checking" | "on" | "paused" | "stopped" | "refused"} ControlState */

/**
 * @typedef {object} Target
 * @property {URL} stream
 * @property {string} token from the element's attributes; perhaps empty
 * @property {boolean} live
 */

const LOSS_SHOWS_MS = 5000;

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
    #wantsFocus = false;
    #lostMs = -Infinity;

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
    }

    /** @param {URL | null} stream the one that shows; null for no control */
    follow(stream) {
        const view = this.#view;
        // A token from an address is never tried.
        const token = view.getAttribute("control-token") ?? view.getAttribute("token") ?? "";
        const target = stream && { stream, token, live: view.state === "live" };
        const keyOf = (/** @type {Target | null} */ it) => it && `${it.stream} ${it.token} ${it.live}`;
        if (keyOf(target) === keyOf(this.#target)) return;
        const server = target ? `${new URL(".", target.stream)} ${target.token}` : this.#server;
        if (server !== this.#server) this.#typed = this.#accepted = "";
        this.#server = server;
        this.#target = target;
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
        else if (this.state === "on") this.#field.focus();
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
            else this.#end("stopped");
        };
        this.#field.input.addEventListener("focus", () => (this.#box.element.hidden = true));
        this.#field.input.addEventListener("blur", () => showKeyboard(false));
    }

    #withKeyboard() {
        this.#field.focus();
        this.#field.forget();
        return this.#forwarder?.keyboard;
    }

    #begin() {
        const target = this.#target;
        const token = this.#typed || target?.token;
        if (!target?.live || !token) {
            this.#end(!target ? "off" : token ? "paused" : "asking");
            return;
        }
        this.#end("checking");
        const sender = new InputSender(target.stream, token, (error) => {
            if (sender !== this.#sender) return;
            if (error) this.#fail(error, target.stream);
            else this.#succeed(sender, token);
        });
        this.#sender = sender;
        if (token === this.#accepted) this.#succeed(sender, token);
        sender.send();
    }

    /**
     * @param {InputSender} sender
     * @param {string} token
     */
    #succeed(sender, token) {
        this.#accepted = token;
        const showLatches = () => this.#bar.showLatches(this.#forwarder?.keyboard.latched ?? new Set());
        this.#forwarder ??= new InputForwarder(sender, this.#screen, this.#field, {
            onLatch: showLatches,
            onEscape: () => this.#end("stopped"),
        });
        if (this.state !== "on" || performance.now() - this.#lostMs > LOSS_SHOWS_MS) this.#enter("on");
    }

    /**
     * @param {unknown} error
     * @param {URL} stream
     */
    #fail(error, stream) {
        const named = error instanceof Refusal ? error.state : "";
        const reason = explain(error, stream);
        if (named === "locked" || named === "forbidden") {
            const message = named === "locked" ? "That token was not accepted." : reason;
            this.#typed = this.#accepted = "";
            this.#end("asking", message);
        } else if (this.state === "on") {
            this.#forwarder?.releaseAll();
            this.#enter("on", `Some input was lost: ${reason}`);
            this.#lostMs = performance.now();
        } else {
            this.#end("refused", reason);
        }
    }

    /** @param {ControlState} state */
    #end(state, problem = "") {
        this.#forwarder?.end();
        this.#forwarder = this.#sender = null;
        this.#box.element.hidden = true;
        this.#enter(state, problem);
    }

    /** @param {ControlState} state */
    #enter(state, problem = "") {
        const changed = state !== this.state;
        this.state = state;
        this.#bar.show(state, problem);
        if (!changed) return;
        this.#view.setAttribute("control-state", state);
        this.#view.dispatchEvent(new Event("controlchange"));
        if (this.#wantsFocus) this.focus();
    }
}
