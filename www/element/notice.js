// Says in plain words why there is no present picture.

import { make } from "../common/dom.js";
import { icon } from "../common/icons.js";

/** @import { State } from "../worker/protocol.js" */

/** @type {Partial<Record<State | "idle", {icon: string, title: string, outlook?: string}>>} */
const NOTICES = {
    connecting: { icon: "spinner", title: "Connecting…" },
    loading: { icon: "spinner", title: "Loading the recording…" },
    reconnecting: { icon: "spinner", title: "Reconnecting…", outlook: "This page keeps trying" },
    offline: {
        icon: "offline",
        title: "The screen is offline",
        outlook: "It will show here as soon as it is back",
    },
    busy: { icon: "spinner", title: "The server is busy", outlook: "This page keeps trying" },
    unauthorized: { icon: "lock", title: "This screen needs a token" },
    refused: { icon: "warning", title: "This view cannot be shown" },
    ended: { icon: "offline", title: "The stream has ended" },
    unreadable: { icon: "warning", title: "This recording cannot be played" },
};

export class Notice {
    #words = make("div", { class: "words", role: "status" });
    /** The element's children show here: a form for the token, say. */
    #card = make("div", { class: "card", part: "notice" }, this.#words, make("slot"));
    element = make("div", { class: "notice", hidden: "" }, this.#card);

    /**
     * @param {State | "idle"} state
     * @param {string} reason
     */
    show(state, reason) {
        const notice = NOTICES[state];
        this.element.hidden = !notice;
        this.#words.replaceChildren();
        if (!notice) return;
        // The server's advice on tokens is written for programs.
        const lines = [state === "unauthorized" ? "" : reason, notice.outlook ?? ""].filter(
            Boolean,
        );
        this.#words.append(
            icon(notice.icon),
            make("h2", {}, notice.title),
            ...lines.map((line) => make("p", {}, line)),
        );
    }
}
