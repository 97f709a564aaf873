// A view token lasts as long as the tab, and is kept out of the address bar and so out of shared links.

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
