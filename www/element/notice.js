// Says in plain words why there is no present picture.

import { make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { CONDITION_INFO } from "../common/states.js";

/** @import { Condition } from "../common/states.js" */

export class Notice {
    #words = make("div", { class: "words", role: "status" });
    /** The element's children show here: a form for the token, say. */
    #card = make("div", { class: "card", part: "notice" }, this.#words, make("slot"));
    element = make("div", { class: "notice", hidden: "" }, this.#card);

    /**
     * @param {Condition} condition
     * @param {string} reason
     * @param {string | null} [label] the name of what should show
     */
    show(condition, reason, label) {
        const { notice, nextStep, hidesReason } = CONDITION_INFO[condition];
        this.element.hidden = !notice;
        this.#words.replaceChildren();
        if (!notice) return;
        const [iconName, title] = notice;
        this.#words.append(
            icon(iconName),
            make("h2", {}, title),
            label ? make("bdi", { class: "label" }, label) : "",
            ...[!hidesReason && reason, nextStep].flatMap((line) => (line ? make("p", {}, line) : [])),
        );
    }
}
