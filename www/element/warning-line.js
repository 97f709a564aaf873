// Says above the picture, for as long as a recording shows, what that lacks.

import { make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { formatClock } from "../common/units.js";

/** @import { Contents, Position } from "../worker/protocol.js" */

export class WarningLine {
    #text = make("p", { role: "alert" });
    element = make("div", { class: "warning-line", part: "warning", hidden: "" }, icon("warning"), this.#text);

    hide() {
        this.element.hidden = true;
        this.#text.textContent = "";
    }

    /**
     * @param {Pick<Position, "fault" | "durationS">} end a corrupt picture moves it, once that is found
     * @param {Contents} contents
     */
    show({ fault, durationS }, { losses }) {
        const ending = `this recording ends early: ${fault}. What happened after ${formatClock(durationS)} is missing`;
        const text = [...(fault ? [ending] : []), ...losses].map(toSentence).join(" ");
        this.element.hidden = !text;
        // Writing the same text again would undo a selection, and have it read out again.
        if (this.#text.textContent !== text) this.#text.textContent = text;
    }
}

/** @param {string} words */
function toSentence(words) {
    return `${words.charAt(0).toUpperCase()}${words.slice(1)}.`;
}
