// What a page keeps for as long as its tab lasts.

import { splitToken, tokenFault } from "../common/requests.js";

/** Several servers may stand behind one host, each under its own path. */
const keyOf = (/** @type {string} */ name) =>
    `tilecast-${name}:${location.pathname.replace(/[^/]*$/, "")}`;

/** A browser that blocks cookies denies sessionStorage. Things then last until a reload. */
const unsaved = new Map();

export const tabStore = {
    /**
     * @param {string} name
     * @returns {string | null}
     */
    get(name) {
        try {
            return unsaved.get(name) ?? sessionStorage.getItem(keyOf(name));
        } catch {
            return null;
        }
    },

    /**
     * @param {string} name
     * @param {string} value
     */
    set(name, value) {
        try {
            sessionStorage.setItem(keyOf(name), value);
            unsaved.delete(name);
        } catch {
            unsaved.set(name, value);
        }
    },
};

/** The view token of the page's own server. It is kept out of the address bar, and so out of shared links. */
export const pageToken = {
    /** The control token of a link, which is never stored. It serves until there is a view token. */
    standIn: "",

    get value() {
        return tabStore.get("token") || this.standIn;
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
