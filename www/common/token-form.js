// The form that asks for a token.

import { make } from "./dom.js";
import { tokenFault } from "./requests.js";

export const REJECTED = "That token was not accepted.";

export class TokenForm {
    #input;
    #error = make("p", { role: "alert" });
    element = make("form", { class: "token-form", hidden: "" });
    /** Whether the token that is being tried was entered here. */
    #entered = false;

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
        });
        this.element.append(this.#input, make("button", { class: "primary" }, action));
        this.element.append(this.#error);
        this.element.addEventListener("submit", (event) => {
            event.preventDefault();
            const token = this.#input.value.trim();
            this.#input.value = "";
            if (!token) return;
            this.#entered = true;
            this.complain(tokenFault(token));
            if (!tokenFault(token)) onEntered(token);
        });
        this.#input.addEventListener("input", () => (this.#error.textContent = ""));
        // The key that opened the form may still be down.
        let firstPress = "";
        this.#input.addEventListener("keydown", (event) => {
            if (!event.repeat) firstPress = event.code;
            else if (event.code !== firstPress) event.preventDefault();
        });
    }

    /** @param {boolean} asking */
    ask(asking, { focus = true } = {}) {
        if (asking === !this.element.hidden) return;
        this.element.hidden = !asking;
        this.#error.textContent = "";
        if (asking && focus) this.focus();
    }

    /** Forgets what was typed, and any error message. Call it once a token has been accepted. */
    reset() {
        this.#entered = false;
        this.#input.value = this.#error.textContent = "";
    }

    focus() {
        this.#input.focus();
    }

    /** It is an error only if the user entered the token. One from a link or a store gets a plain note. */
    complain(message = REJECTED) {
        this.#error.classList.toggle("plain", !this.#entered);
        this.#error.textContent = message === REJECTED && !this.#entered ? "The token that this page had was not accepted." : message;
    }
}
