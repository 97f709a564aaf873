// The seek bar: a slider over a picture of the recording's marks and outages.

import { make } from "../common/dom.js";
import { CONDITION_INFO } from "../common/states.js";
import { dateAt, formatClock, formatDate, lastAtMost } from "../common/units.js";
import { outageAt } from "./notices.js";
import { isFailure } from "./mark-list.js";

/** @import { Contents, Mark } from "../worker/protocol.js" */

/** Marks that lie closer than one of these parts of the bar share a tick. */
const TICK_PLACES = 1000;
/** A click so near a tick means its mark. */
const SNAP_PX = 5;

export class SeekBar {
    /** @type {Contents | null} */
    #contents = null;
    #durationS = 0;
    #dragging = false;
    /** @type {Mark | null} the one that was pressed, until the pointer moves off it */
    #pressed = null;
    #slider = make("input", { type: "range", min: "0", step: "any", "aria-label": "Seek" });
    #rail = make("div", { class: "rail" });
    #tip = make("div", { class: "tip", hidden: "" });
    element = make("div", { class: "track" }, this.#rail, this.#slider, this.#tip);

    /** @param {(timeS: number) => void} seek */
    constructor(seek) {
        const slider = this.#slider;
        slider.oninput = () => {
            this.#fill("--played", slider.valueAsNumber);
            seek(this.#pressed?.timeS ?? slider.valueAsNumber);
        };
        slider.onpointerdown = (event) => {
            this.#dragging = true;
            this.#pressed = this.#markNear(event);
        };
        slider.onpointermove = (event) => {
            if (this.#markNear(event) !== this.#pressed) this.#pressed = null;
            this.#showTip(event);
        };
        slider.onpointerup = slider.onpointercancel = () => {
            if (this.#pressed) seek(this.#pressed.timeS);
            this.#dragging = false;
            this.#pressed = null;
        };
        slider.onpointerleave = () => (this.#tip.hidden = true);
    }

    /** @param {number} timeS up to which seeking is quick */
    set indexedS(timeS) {
        this.element.style.setProperty("--indexed", `${Math.min(timeS, Number.MAX_SAFE_INTEGER)}`);
    }

    /**
     * @param {number} timeS
     * @param {number} durationS less than that of the contents once a fault has been found
     * @param {Contents} contents
     */
    show(timeS, durationS, contents) {
        if (contents !== this.#contents || durationS !== this.#durationS) {
            this.#contents = contents;
            this.#durationS = durationS;
            this.#slider.max = `${durationS}`;
            this.#fill("--duration", durationS || 1);
            this.#rail.replaceChildren();
            for (const part of this.#partsOf(contents)) this.#rail.append(part);
        }
        this.#slider.setAttribute("aria-valuetext", formatClock(timeS));
        if (this.#dragging) return;
        this.#slider.valueAsNumber = timeS;
        this.#fill("--played", timeS);
    }

    /** @type {(property: string, seconds: number) => void} */
    #fill(property, seconds) {
        this.element.style.setProperty(property, `${seconds}`);
    }

    /** @param {Contents} contents */
    *#partsOf({ outages, marks }) {
        const durationS = this.#durationS;
        const percent = (/** @type {number} */ seconds) => `${(100 * seconds) / (durationS || 1)}%`;
        for (const { timeS, endS } of outages.filter((it) => it.timeS <= durationS)) {
            const span = make("i", { class: "outage" });
            span.style.left = percent(timeS);
            span.style.width = percent(Math.min(endS, durationS) - timeS);
            yield span;
        }
        const taken = new Set();
        for (const mark of marks.filter((it) => it.timeS <= durationS)) {
            const tick = isFailure(mark) ? "tick failure" : "tick";
            const place = tick + Math.round((TICK_PLACES * mark.timeS) / durationS);
            if (taken.has(place)) continue;
            taken.add(place);
            const element = make("i", { class: tick });
            element.style.left = percent(mark.timeS);
            yield element;
        }
    }

    /** @param {number} x in the viewport */
    #timeAt(x) {
        const { left, width } = this.#rail.getBoundingClientRect();
        return Math.max(0, Math.min((x - left) / width, 1)) * this.#durationS;
    }

    /**
     * @param {PointerEvent} event
     * @returns {Mark | null}
     */
    #markNear({ clientX }) {
        const marks = this.#contents?.marks ?? [];
        const [lowS, timeS, highS] = [-1, 0, 1].map((by) => this.#timeAt(clientX + by * SNAP_PX));
        const before = lastAtMost(marks, timeS, (mark) => mark.timeS);
        const near = [marks[before], marks[before + 1]].filter(
            (mark) => mark?.timeS >= lowS && mark.timeS <= highS,
        );
        return near.sort((a, b) => Math.abs(a.timeS - timeS) - Math.abs(b.timeS - timeS))[0] ?? null;
    }

    /** @param {PointerEvent} event */
    #showTip(event) {
        const contents = this.#contents;
        if (!contents) return;
        const timeS = this.#markNear(event)?.timeS ?? this.#timeAt(event.clientX);
        const mark = contents.marks[lastAtMost(contents.marks, timeS, (each) => each.timeS)];
        const outage = outageAt(contents, timeS);
        const dateS = dateAt(contents, timeS);
        const facts = [
            formatClock(timeS),
            dateS !== null && formatDate(dateS).time,
            outage && CONDITION_INFO[outage.condition].badge[0],
        ];
        const line = make("span", {}, facts.filter(Boolean).join(" · "));
        this.#tip.replaceChildren(mark ? make("bdi", {}, mark.text) : "", line);
        this.#tip.hidden = false;
        const { left, width } = this.element.getBoundingClientRect();
        const centred = event.clientX - left - this.#tip.offsetWidth / 2;
        this.#tip.style.left = `${Math.max(0, Math.min(centred, width - this.#tip.offsetWidth))}px`;
    }
}
