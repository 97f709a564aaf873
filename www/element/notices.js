// The messages that show over and above the picture.

import { make, setText } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { CONDITION_INFO } from "../common/states.js";
import { dateAt, formatClock, formatMoment, lastAtMost } from "../common/units.js";

/** @import { Condition } from "../common/states.js" */
/** @import { Contents, Outage, Position } from "../worker/protocol.js" */

/** Says why there is no present picture. */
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

/**
 * @param {Contents} contents
 * @param {number} timeS
 * @returns {Outage | null}
 */
export function outageAt({ outages }, timeS) {
    const outage = outages[lastAtMost(outages, timeS, (each) => each.timeS)];
    return outage && timeS < outage.endS ? outage : null;
}

/**
 * An outage that lasts from the first picture began before it. Only newer recordings say when.
 * @param {Outage} outage
 * @param {Contents} contents
 */
export function beginningOf({ timeS, sinceDateS }, contents) {
    return { dateS: sinceDateS ?? dateAt(contents, timeS), isEarlier: timeS === 0 && sinceDateS === undefined };
}

/**
 * Says over the picture when that is not the screen of the bar's time: while a seek is under way,
 * and where the source was offline.
 */
export class Banner {
    /** @type {Outage | "seeking" | null} */
    #shown = null;
    #progress = make("progress", { "aria-label": "Progress" });
    #pill = make("div", { class: "pill", role: "status" });
    element = make("div", { class: "banner", hidden: "" }, this.#pill);

    hide() {
        this.#shown = null;
        this.element.hidden = true;
        this.#pill.replaceChildren();
    }

    /**
     * @param {Position} position
     * @param {Contents} contents
     */
    show({ timeS, progress }, contents) {
        const shown = progress === null ? outageAt(contents, timeS) : "seeking";
        if (progress !== null) this.#progress.value = Math.min(progress, 1);
        if (shown === this.#shown) return;
        this.hide();
        if (!shown) return;
        this.#shown = shown;
        this.element.hidden = false;
        this.element.classList.toggle("seeking", shown === "seeking");
        if (shown === "seeking") this.#pill.append(make("b", {}, "Seeking…"), this.#progress);
        else this.#pill.append(...describe(shown, contents));
    }
}

/**
 * @param {Outage} outage
 * @param {Contents} contents
 */
function describe(outage, contents) {
    const { notice, badge, hidesReason } = CONDITION_INFO[outage.condition];
    const { dateS, isEarlier } = beginningOf(outage, contents);
    const nowS = dateAt(contents, outage.timeS) ?? 0;
    const since = dateS === null ? formatClock(outage.timeS) : formatMoment(dateS, nowS);
    const title = make("b", {}, `${badge[0]} since ${isEarlier ? "before " : ""}${since}`);
    const cause = make("span", {}, (!hidesReason && outage.reason) || (notice?.[1] ?? ""));
    return [icon("offline"), make("p", {}, title, " ", cause)];
}

/** Says above the picture, for as long as a recording shows, what that lacks. */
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
        setText(this.#text, text);
    }
}

/** @param {string} words */
function toSentence(words) {
    return `${words.charAt(0).toUpperCase()}${words.slice(1)}.`;
}
