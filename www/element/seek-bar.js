// The seek bar: a slider over a picture of the recording's marks and outages.

import { make } from "../common/dom.js";
import { CONDITION_INFO } from "../common/states.js";
import { dateAt, formatClock, formatDate, lastAtMost } from "../common/units.js";
import { outageAt } from "./notices.js";

/** @import { Contents } from "../worker/protocol.js" */

/** @typedef {{timeS: number, text: string, kind: "mark" | "step" | "failure", choose: () => void}} Tick */

/** Marks that lie closer than one of these parts of the bar share a tick. */
const TICK_PLACES = 300;
/** A click so near the tick of a mark means that. Steps lie too close for this. */
const SNAP_PX = { mouse: 5, touch: 12 };

export class SeekBar {
    /** @type {Contents | null} */
    #contents = null;
    #durationS = 0;
    #dragging = false;
    /** @type {Tick[]} in order of time; they show with the next recording */
    ticks = [];
    /** @type {Tick | null} the one that was pressed, until the pointer moves off it */
    #pressed = null;
    #slider = make("input", { type: "range", min: "0", step: "any", "aria-label": "Seek" });
    #rail = make("div", { class: "rail" });
    /** Not within the rail, or each change of its fill would restyle hundreds of them. */
    #parts = make("div", { class: "parts" });
    #tip = make("div", { class: "tip", hidden: "" });
    element = make("div", { class: "track" }, this.#rail, this.#parts, this.#slider, this.#tip);

    /** @param {(timeS: number) => void} seek */
    constructor(seek) {
        const slider = this.#slider;
        slider.oninput = () => {
            this.#fill("--played", slider.valueAsNumber);
            if (!this.#pressed) seek(slider.valueAsNumber);
        };
        slider.onpointerdown = (event) => {
            this.#dragging = true;
            this.#pressed = this.#tickNear(event);
            this.#pressed?.choose();
        };
        slider.onpointermove = (event) => {
            if (this.#tickNear(event) !== this.#pressed) this.#pressed = null;
            this.#showTip(event);
        };
        slider.onpointerup = slider.onpointercancel = () => {
            this.#dragging = false;
            this.#pressed?.choose(); // Its position brings the thumb to the tick.
            this.#pressed = null;
        };
        slider.onpointerleave = () => (this.#tip.hidden = true);
    }

    /** @param {number} timeS up to which seeking is quick */
    set indexedS(timeS) {
        this.#rail.style.setProperty("--indexed", `${Math.min(timeS, Number.MAX_SAFE_INTEGER)}`);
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
            this.#parts.replaceChildren();
            for (const part of this.#partsOf(contents)) this.#parts.append(part);
        }
        this.#slider.setAttribute("aria-valuetext", formatClock(timeS));
        if (this.#dragging) return;
        this.#slider.valueAsNumber = timeS;
        this.#fill("--played", timeS);
    }

    /** @type {(property: string, seconds: number) => void} */
    #fill(property, seconds) {
        this.#rail.style.setProperty(property, `${seconds}`);
    }

    /** @param {Contents} contents */
    *#partsOf({ outages }) {
        const durationS = this.#durationS;
        const percent = (/** @type {number} */ seconds) => `${(100 * seconds) / (durationS || 1)}%`;
        for (const { timeS, endS } of outages.filter((it) => it.timeS <= durationS)) {
            const span = make("i", { class: "outage" });
            span.style.left = percent(timeS);
            span.style.width = percent(Math.min(endS, durationS) - timeS);
            yield span;
        }
        const taken = new Set();
        for (const { timeS, kind } of this.ticks.filter((it) => it.timeS <= durationS)) {
            const place = kind + Math.round((TICK_PLACES * timeS) / durationS);
            if (taken.has(place)) continue;
            taken.add(place);
            const element = make("i", { class: `tick ${kind}` });
            element.style.left = percent(timeS);
            yield element;
        }
    }

    /** @param {number} x in the viewport */
    #timeAt(x) {
        const { left, width } = this.#rail.getBoundingClientRect();
        return Math.max(0, Math.min((x - left) / width, 1)) * this.#durationS;
    }

    /**
     * A failure wins over the start of the next test, which follows it at once.
     * @param {PointerEvent} event
     * @returns {Tick | null}
     */
    #tickNear({ clientX, pointerType }) {
        const reachPx = pointerType === "touch" ? SNAP_PX.touch : SNAP_PX.mouse;
        const [lowS, timeS, highS] = [-1, 0, 1].map((by) => this.#timeAt(clientX + by * reachPx));
        const near = this.ticks.filter((tick) => tick.kind !== "step" && tick.timeS >= lowS && tick.timeS <= highS);
        near.sort((a, b) => Math.abs(a.timeS - timeS) - Math.abs(b.timeS - timeS));
        return near.find(({ kind }) => kind === "failure") ?? near[0] ?? null;
    }

    /** @param {PointerEvent} event */
    #showTip(event) {
        const contents = this.#contents;
        if (!contents) return;
        const near = this.#tickNear(event);
        const timeS = near?.timeS ?? this.#timeAt(event.clientX);
        const mark = near ?? this.ticks[lastAtMost(this.ticks, timeS, (each) => each.timeS)];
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
