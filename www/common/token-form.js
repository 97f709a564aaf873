// The form that asks for a token.

import { make } from "./dom.js";
import { tokenFault } from "./requests.js";

export class TokenForm {
    #input;
    #error = make("p", { role: "alert" });
    element = make("form", { class: "token-form", hidden: "" });

    /**
     * @param {(token: string) => void} onEntered
     * @param {{name?: string, action?: string}} words
     */
    constructor(onEntered, { name = "Token", action = "Connect" } = {}) {
        this.#input = make("input", {
            type: "password",
            placeholder: name,
            "aria-label": name,
            autocomplete: "current-password",
            required: "",
        });
        this.element.append(this.#input, make("button", { class: "primary" }, action));
        this.element.append(this.#error);
        this.element.addEventListener("submit", (event) => {
            event.preventDefault();
            const token = this.#input.value.trim();
            this.#input.value = "";
            this.#error.textContent = tokenFault(token);
            if (!tokenFault(token)) onEntered(token);
        });
    }

    /** @param {boolean} asking */
    ask(asking, { focus = true } = {}) {
        if (asking === !this.element.hidden) return;
        this.element.hidden = !asking;
        this.#error.textContent = "";
        if (asking && focus) this.focus();
    }

    /** Forgets what was typed, and any error message. */
    reset() {
        this.#input.value = this.#error.textContent = "";
    }

    focus() {
        this.#input.focus();
    }

    complain(message = "That token was not accepted.") {
        this.#error.textContent = message;
    }
}
