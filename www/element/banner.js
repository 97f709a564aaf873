// Says over the picture when that is not the screen of the bar's time: while a seek is under way,
// and where the source was offline.

import { dateAt, formatDate } from "../common/dates.js";
import { make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { lastAtMost } from "../common/search.js";
import { WORDS } from "../common/states.js";
import { formatClock } from "../common/units.js";

/** @import { Contents, Outage, Position } from "../worker/protocol.js" */

/**
 * @param {Contents} contents
 * @param {number} timeS
 * @returns {Outage | null}
 */
export function outageAt({ outages }, timeS) {
    const outage = outages[lastAtMost(outages, timeS, (each) => each.timeS)];
    return outage && timeS < outage.endS ? outage : null;
}

export class Banner {
    /** @type {Outage | "seeking" | null} */
    #subject = null;
    #progress = make("progress", { "aria-label": "Progress" });
    #pill = make("div", { class: "pill", role: "status" });
    element = make("div", { class: "banner", hidden: "" }, this.#pill);

    hide() {
        this.#subject = null;
        this.element.hidden = true;
        this.#pill.replaceChildren();
    }

    /**
     * @param {Position} position
     * @param {Contents} contents
     */
    show({ timeS, progress }, contents) {
        const subject = progress === null ? outageAt(contents, timeS) : "seeking";
        if (progress !== null) this.#progress.value = Math.min(progress, 1);
        if (subject === this.#subject) return;
        this.hide();
        if (!subject) return;
        this.#subject = subject;
        this.element.hidden = false;
        this.element.classList.toggle("seeking", subject === "seeking");
        if (subject === "seeking") this.#pill.append(make("b", {}, "Seeking…"), this.#progress);
        else this.#pill.append(...describe(subject, contents));
    }
}

/**
 * @param {Outage} outage
 * @param {Contents} contents
 */
function describe({ timeS, condition, reason }, contents) {
    const { notice, badge, terse } = WORDS[condition];
    const dateS = dateAt(contents, timeS);
    const since = dateS === null ? formatClock(timeS) : formatDate(dateS).time;
    const title = make("b", {}, `${badge[0]} since ${since}`);
    const cause = make("span", {}, (!terse && reason) || (notice?.[1] ?? ""));
    return [icon("offline"), make("p", {}, title, " ", cause)];
}
