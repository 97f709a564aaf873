// The strip under the picture. It says whether input is being sent, asks for the token, and has the
// keys that a phone lacks or a browser keeps for itself.

import { make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { TokenForm } from "../common/token-form.js";
import { copyLocally } from "./clipboard.js";

/** @import { Clipboard } from "./clipboard.js" */
/** @import { ControlState } from "./remote-control.js" */

/** @type {Record<ControlState, string>} */
const LABELS = {
    off: "",
    asking: "Control needs its token",
    checking: "Asking for control…",
    on: "You are in control",
    paused: "Control waits for the picture",
    stopped: "You are only watching",
    refused: "No control",
};

/** The label and the name of each. */
const MODIFIERS = { Ctrl: "Control", Alt: "Alt", Super: "Meta" };
const KEYS = { Esc: "Escape", Tab: "Tab" };
const ARROWS = { "←": "ArrowLeft", "↑": "ArrowUp", "↓": "ArrowDown", "→": "ArrowRight" };

/**
 * @typedef {object} BarCallbacks
 * @property {(token: string) => void} onToken
 * @property {(key: string) => void} onKey
 * @property {(modifier: string) => void} onLatch
 */

export class ControlBar {
    #label = make("b");
    #detail = make("span", { class: "detail" });
    keyboard = make("button", { class: "typing", "aria-label": "Keyboard" }, icon("keyboard"));
    clipboard = make("button", { "aria-label": "Clipboard", title: "Clipboard" }, icon("clipboard"));
    toggle = make("button", { class: "toggle" });
    /** @type {Map<string, HTMLElement>} */
    #latches = new Map();

    /** @param {BarCallbacks} callbacks */
    constructor({ onToken, onKey, onLatch }) {
        this.form = new TokenForm(onToken, { name: "Control token", action: "Take control" });
        const keys = Object.entries({ ...KEYS, ...MODIFIERS, ...ARROWS }).map(([label, key]) => {
            const button = make("button", label in ARROWS ? { class: "arrow", "aria-label": key } : {}, label);
            if (label in MODIFIERS) this.#latches.set(key, button);
            button.onclick = () => (label in MODIFIERS ? onLatch(key) : onKey(key));
            return button;
        });
        const hint = make("span", { class: "hint" }, "Click the picture to type");
        const tools = make("div", { class: "tools" }, this.keyboard, this.clipboard);
        this.element = make(
            "div",
            { class: "control-bar", part: "control-bar", hidden: "" },
            make("p", { role: "status" }, icon("pointer"), this.#label, this.#detail, hint),
            this.form.element,
            make("div", { class: "keys" }, ...keys),
            tools,
            this.toggle,
        );
        // The focus stays where the keys go, and a phone's keyboard with it.
        this.element.onmousedown = (event) => {
            if (!this.form.element.contains(/** @type {Node} */ (event.target))) event.preventDefault();
        };
        this.form.element.onkeydown = (event) => {
            event.stopPropagation();
            if (event.key === "Escape") this.toggle.click();
        };
    }

    /**
     * @param {ControlState} state
     * @param {string} problem
     */
    show(state, problem) {
        this.element.hidden = state === "off";
        this.#label.textContent = LABELS[state];
        this.#detail.textContent = state === "asking" ? "" : problem;
        this.form.ask(state === "asking", { focus: false });
        if (state === "asking") this.form.complain(problem);
        const running = state === "on" || state === "paused";
        this.toggle.textContent = state === "stopped" ? "Take control" : running ? "Stop" : "Cancel";
        this.toggle.title = state === "on" ? "Stop (Ctrl+Alt+K)" : "";
    }

    /** @param {Set<string>} latched */
    showLatches(latched) {
        for (const [key, button] of this.#latches) button.ariaPressed = `${latched.has(key)}`;
    }
}

/** Shows the remote clipboard and takes a new text for it, for devices with no copy or paste key. */
export class ClipboardBox {
    #text = make("textarea", { "aria-label": "The screen's clipboard", spellcheck: "false" });
    #error = make("p", { role: "alert" });
    #copy = make("button", {}, "Copy to this device");
    #send = make("button", { class: "primary" }, "Send to the screen");
    element = make(
        "div",
        { class: "clipboard-box", hidden: "" },
        this.#text,
        this.#error,
        make("div", {}, this.#copy, this.#send),
    );

    /** @param {() => void} onDone */
    constructor(onDone) {
        this.#copy.onclick = async () => {
            if (await copyLocally(this.#text.value)) onDone();
            else this.#error.textContent = "The browser refused. Select the text, and copy it.";
        };
        this.#send.addEventListener("click", onDone);
        this.element.onkeydown = (event) => {
            event.stopPropagation();
            if (event.key === "Escape") onDone();
        };
    }

    /** @param {Clipboard} clipboard */
    async open(clipboard) {
        this.element.hidden = false;
        this.#text.value = this.#error.textContent = "";
        this.#text.focus();
        this.#send.onclick = () => clipboard.set(this.#text.value);
        try {
            const text = await clipboard.read();
            if (this.#text.value) return;
            this.#text.value = text;
            this.#text.select();
        } catch (error) {
            this.#error.textContent = /** @type {Error} */ (error).message;
        }
    }
}
