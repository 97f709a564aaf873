// Tokens, and the form that asks for one. A token lasts as long as the tab, and is kept out of the
// address bar and so out of shared links.

import { make } from "../common/dom.js";
import { splitToken, tokenFault } from "../common/requests.js";
import { tabStore } from "./tab-store.js";

/** The token of the server that the page came from. */
export const pageToken = {
    get value() {
        return tabStore.get("token");
    },

    set value(token) {
        tabStore.set("token", token ?? "");
    },

    /** @param {() => void} onChange is called when a later address brings one */
    takeFromAddress(onChange) {
        const take = () => {
            const { url, token } = splitToken(location.href);
            if (token === null) return false;
            history.replaceState(history.state, "", url);
            if (!tokenFault(token.trim())) this.value = token.trim();
            return true;
        };
        take();
        addEventListener("hashchange", () => take() && onChange());
    },
};

export class TokenForm {
    #input;
    #complaint = make("p", { role: "alert" });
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
        this.element.append(this.#complaint);
        this.element.addEventListener("submit", (event) => {
            event.preventDefault();
            const token = this.#input.value.trim();
            this.#input.value = "";
            this.#complaint.textContent = tokenFault(token);
            if (!tokenFault(token)) onEntered(token);
        });
    }

    /** @param {boolean} asking */
    ask(asking) {
        if (asking === !this.element.hidden) return;
        this.element.hidden = !asking;
        this.#complaint.textContent = "";
        if (asking) this.#input.focus();
    }

    complain(complaint = "That token was not accepted.") {
        this.#complaint.textContent = complaint;
    }
}
