// One row, under the picture or in a bar of the page's. It says whose input is being sent, asks for the
// token, and has the keys that a phone lacks or a browser keeps for itself.

import { isolate, make, setText } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { TokenForm } from "../common/token-form.js";
import { barStyles } from "./styles.js";

/** @import { ControlState } from "./remote-control.js" */

/** @type {Record<ControlState, string>} */
const LABELS = {
    off: "",
    asking: "Control needs its token",
    checking: "Asking for control…",
    on: "You are in control",
    waiting: "Somebody else is in control",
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
    #pill = make("span", { class: "pill" }, icon("pointer"), this.#label);
    /** @type {keyof typeof LABELS} */
    #state = "off";
    /** @type {{name: string, isYou: boolean} | null} */
    #holder = null;
    /** It has its own styles, so that it can stand anywhere in the page. */
    element = make("div", { hidden: "" });
    #detail = make("p", { class: "detail", role: "status" });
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
        const row = make(
            "div",
            { class: "control-bar" },
            make("p", { class: "status", role: "status" }, this.#pill, hint),
            this.#detail,
            this.form.element,
            make("div", { class: "keys" }, ...keys),
            tools,
            this.toggle,
        );
        const root = this.element.attachShadow({ mode: "open" });
        root.adoptedStyleSheets = [barStyles];
        root.append(row);
        // The focus stays where the keys go, and a phone's keyboard with it.
        row.onmousedown = (event) => {
            if (!this.form.element.contains(/** @type {Node} */ (event.target))) event.preventDefault();
        };
        this.form.element.onkeydown = (event) => {
            event.stopPropagation();
            if (event.key === "Escape") this.toggle.click();
        };
    }

    /** @param {HTMLElement} view it goes under its picture, or into the element that its `control-bar` names */
    mount(view) {
        const page = /** @type {Document | ShadowRoot} */ (view.getRootNode());
        const place = view.isConnected && page.getElementById(view.getAttribute("control-bar") ?? "");
        if (!place) this.element.part.add("control-bar");
        (place || view.shadowRoot)?.append(this.element);
    }

    /**
     * @param {keyof typeof LABELS} state
     * @param {string} problem
     */
    show(state, problem) {
        this.element.hidden = state === "off";
        this.element.dataset.state = this.#state = state;
        this.#showLabel();
        this.#detail.textContent = state === "asking" ? "" : problem;
        this.form.ask(state === "asking", { focus: false });
        if (state === "asking") this.form.complain(problem);
        const running = state === "on" || state === "waiting" || state === "paused";
        if (running) this.form.reset();
        this.toggle.textContent = state === "stopped" ? "Take control" : running ? "Stop" : "Cancel";
        this.toggle.title = running ? "Stop (Ctrl+Alt+K)" : "";
    }

    /** @param {{name: string, isYou: boolean} | null} holder */
    showHolder(holder) {
        this.#holder = holder;
        this.#showLabel();
    }

    #showLabel() {
        const other = this.#holder?.isYou === false && ["waiting", "stopped"].includes(this.#state);
        const idle = this.#state === "on" && !this.#holder;
        setText(this.#label, other ? `${isolate(this.#holder?.name)} is in control` : LABELS[this.#state]);
        this.#pill.classList.toggle("idle", idle);
        this.#pill.title = idle ? "Other people and programs may act until your next input." : "";
    }

    /** @param {boolean} typing whether a small screen shows the keys in place of the rest */
    showTyping(typing) {
        this.keyboard.ariaPressed = `${typing}`;
        this.element.toggleAttribute("data-typing", typing);
    }

    /** @param {Set<string>} latched */
    showLatches(latched) {
        for (const [key, button] of this.#latches) button.ariaPressed = `${latched.has(key)}`;
    }
}
