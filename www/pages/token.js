// The token of the server that a page came from. It lives in sessionStorage, so it lasts as long
// as the tab, and is kept out of the address bar and so out of shared links.

import { make } from "../common/dom.js";
import { splitToken } from "../common/requests.js";

/** Several servers may stand behind one host, each under its own path. */
const KEY = `tilecast-token:${new URL(".", location.href).pathname}`;

export class Token {
    /** @type {string | null} */
    value = null;
    #input = make("input", {
        type: "password",
        placeholder: "Token",
        "aria-label": "Token",
        autocomplete: "current-password",
        required: "",
    });
    #complaint = make("p", { role: "alert" });
    form = make(
        "form",
        { class: "token-form", hidden: "" },
        this.#input,
        make("button", { class: "primary" }, "Connect"),
        this.#complaint,
    );

    /** @param {() => void} onEntered */
    constructor(onEntered) {
        this.value = storage()?.getItem(KEY) ?? null;
        this.#takeFromAddress();
        addEventListener("hashchange", () => this.#takeFromAddress() && onEntered());
        this.form.addEventListener("submit", (event) => {
            event.preventDefault();
            this.#keep(this.#input.value);
            this.#input.value = "";
            onEntered();
        });
    }

    /** @param {boolean} asking whether the server has just refused what we have */
    ask(asking) {
        this.form.hidden = !asking;
        this.#complaint.textContent = asking && this.value ? "That token was not accepted." : "";
        if (asking) this.#input.focus();
    }

    #takeFromAddress() {
        const { url, token } = splitToken(location.href);
        if (token === null) return false;
        history.replaceState(history.state, "", url);
        this.#keep(token);
        return true;
    }

    /** @param {string} token */
    #keep(token) {
        this.value = token.trim();
        storage()?.setItem(KEY, this.value);
    }
}

/** A browser that blocks cookies denies it to a framed page. The token then lasts until a reload. */
function storage() {
    try {
        return sessionStorage;
    } catch {
        return null;
    }
}
