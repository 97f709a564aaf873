// The marks of a recording, beside its picture, and the button that shows them.

import { make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { dateAt, formatClock, formatDate, lastAtMost } from "../common/units.js";

/** @import { Contents, Mark } from "../worker/protocol.js" */

/** In a narrower element the list would crowd the picture, so it waits to be asked for. */
const WIDE_PX = 800;

/**
 * Whether its words stand out, as those of a failed test should among hundreds.
 * @param {Mark} mark
 */
export function isFailure({ text }) {
    return /\b(FAIL(ED|URE)?|ERROR)\b/.test(text);
}

export class MarkList {
    #jump;
    /** @type {Mark[]} */
    #marks = [];
    /** @type {Element | undefined} the row of the last mark that has passed */
    #current;
    #count = make("span");
    #rows = make("ol");
    element = make("section", { class: "marks", part: "marks", hidden: "" }, this.#rows);
    toggle = make("button", { class: "wide", title: "Marks" }, icon("flag"), this.#count);

    /** @param {(timeS: number) => void} jump */
    constructor(jump) {
        this.#jump = jump;
        this.toggle.setAttribute("aria-label", "Marks");
        this.toggle.onclick = () => this.#reveal(this.element.hidden);
    }

    /** @param {Contents | null} contents */
    open(contents) {
        this.#marks = contents?.marks ?? [];
        this.#current = undefined;
        this.#rows.replaceChildren();
        if (contents) for (const mark of this.#marks) this.#rows.append(this.#rowOf(mark, contents));
        this.#count.textContent = `${this.#marks.length}`;
        this.toggle.hidden = this.#marks.length === 0;
        const isWide = () => (this.element.parentElement?.clientWidth ?? 0) >= WIDE_PX;
        this.#reveal(!this.toggle.hidden && isWide());
    }

    /** @param {number} timeS */
    show(timeS) {
        const row = this.#rows.children[lastAtMost(this.#marks, timeS, (mark) => mark.timeS)];
        if (row === this.#current) return;
        this.#current?.removeAttribute("aria-current");
        row?.setAttribute("aria-current", "true");
        this.#current = row;
        // Not while the user is pointing at the list.
        if (!this.element.matches(":hover")) this.#scrollToCurrent();
    }

    /** @param {boolean} shown */
    #reveal(shown) {
        this.element.hidden = !shown;
        this.toggle.ariaPressed = `${shown}`;
        this.#scrollToCurrent();
    }

    /** scrollIntoView would move the page around the element too. */
    #scrollToCurrent() {
        if (!this.#current || this.element.hidden) return;
        const [row, list] = [this.#current, this.element].map((it) => it.getBoundingClientRect());
        if (row.top < list.top || row.bottom > list.bottom) {
            this.element.scrollTop += row.top - list.top - list.height / 3;
        }
    }

    /**
     * @param {Mark} mark
     * @param {Contents} contents
     */
    #rowOf(mark, contents) {
        const dateS = dateAt(contents, mark.timeS);
        const time = make("time", {}, formatClock(mark.timeS));
        if (dateS !== null) time.title = formatDate(dateS).time;
        const button = make("button", {}, time, make("bdi", {}, mark.text));
        button.onclick = () => this.#jump(mark.timeS);
        return make("li", isFailure(mark) ? { class: "failure" } : {}, button);
    }
}
