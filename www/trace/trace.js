// What a recording says of itself: its tests, steps and failures, beside and over its picture. The
// element loads this folder only for a recording that has some.

import { make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { lastAtMost } from "../common/units.js";
import { AutoZoom } from "./auto-zoom.js";
import { Comparison, hasPictures } from "./comparison.js";
import { Details } from "./details.js";
import { Entries, crashBehind } from "./entries.js";
import { EntryList } from "./list.js";
import { Markers, placesOf } from "./markers.js";
import { traceStyles } from "./styles.js";

/** @import { Places } from "../element/playback.js" */
/** @import { Tick } from "../element/seek-bar.js" */
/** @import { Annotation, PlayerCommand, Position } from "../worker/protocol.js" */
/** @import { Entry } from "./entries.js" */

/**
 * @typedef {object} Side one of the pictures that an entry offers
 * @property {string} label
 * @property {number} timeS
 * @property {Entry | null} step whose places it marks
 * @property {boolean} [compares]
 */

/** Under this width, the list and the details share the room below the picture. */
const WIDE_PX = 720;
/** While the recording plays, a marker stays so long after its step. */
const MARKER_LINGERS_S = 0.5;

/**
 * @param {Entry} entry
 * @returns {Side[]}
 */
function sidesOf(entry) {
    const { kind, timeS, beforeS, afterS, lastInput, facts } = entry;
    if (kind === "step") {
        return [{ label: "Before", timeS: beforeS, step: entry }, { label: "After", timeS: afterS, step: entry }];
    }
    const exit = kind === "exit" ? entry : crashBehind(entry);
    if (exit) {
        return [{ label: "Before", timeS: exit.beforeS, step: exit.lastInput }, { label: "After", timeS, step: null }];
    }
    const screen = { label: "Screen", timeS, step: kind === "failure" ? lastInput : null };
    const comparison = { ...screen, label: "Compare", compares: true };
    return kind === "failure" && hasPictures(facts) ? [comparison, screen] : [screen];
}

/**
 * A click is best seen on what it clicked, and a wait by what it ended with.
 * @param {Entry} entry
 */
function firstSideOf(entry) {
    const sides = sidesOf(entry);
    const isLook = entry.kind === "step" && (entry.tone !== "" || placesOf(entry).paths.length === 0);
    return sides[isLook ? 1 : 0];
}

export class Trace {
    #entries;
    #send;
    #still;
    #autoZoom;
    #list;
    #details = new Details(
        (entry, side) => this.#choose(entry, side),
        (by) => this.move(by),
    );
    #markers = new Markers();
    #comparison = new Comparison();
    #panes;
    /** @type {Entry | null} the one that was chosen, or else the last that has begun */
    #current = null;
    /** @type {Side | null} null while it follows the clock */
    #side = null;
    /** @type {Side | null} the last that was zoomed in on */
    #zoomed = null;
    #timeS = 0;
    /** It shows and hides the list. */
    toggle = make("button", { title: "Steps and marks", "aria-label": "Steps and marks" }, icon("list"));

    /**
     * @param {Annotation[]} annotations
     * @param {Places} places
     * @param {(command: PlayerCommand) => void} send
     * @param {() => Promise<{image: ImageData} | null>} still
     */
    constructor(annotations, { panes, stage, screen }, send, still) {
        const entries = (this.#entries = new Entries(annotations));
        this.#send = send;
        this.#still = still;
        this.#panes = panes;
        this.#autoZoom = new AutoZoom(screen.viewport, stage);
        this.#list = new EntryList(entries, (entry, byPointer) => {
            this.#choose(entry);
            if (byPointer && entry.kind !== "test" && entry.kind !== "mark" && !this.#isWide) this.#reveal(false);
        });
        const root = /** @type {ShadowRoot} */ (panes.getRootNode());
        if (!root.adoptedStyleSheets.includes(traceStyles)) root.adoptedStyleSheets.push(traceStyles);
        this.toggle.onclick = () => this.#reveal(this.#list.element.hidden);
        this.toggle.hidden = this.#details.element.hidden = entries.all.length === 0;
        panes.classList.toggle("has-steps", entries.all.some(({ kind }) => kind !== "mark"));
        panes.append(this.#list.element, this.#details.element);
        stage.append(this.#comparison.element);
        screen.layers.append(this.#markers.element);
        this.#reveal(this.#isWide && entries.all.length > 0);
        this.#show();
        if (entries.failures.length > 0) this.#choose(entries.failures[0]);
    }

    remove() {
        for (const { element } of [this.#list, this.#details, this.#comparison, this.#markers]) element.remove();
        this.toggle.remove();
        this.release();
    }

    /** @returns {Tick[]} */
    get ticks() {
        const failures = new Set(this.#entries.failures);
        /** @type {(entry: Entry) => Tick["kind"]} */
        const kindOf = (entry) => {
            if (failures.has(entry) || (entry.kind === "exit" && entry.tone === "bad")) return "failure";
            return entry.kind === "test" || entry.kind === "mark" ? "mark" : "step";
        };
        return this.#entries.all
            .filter(({ kind }) => kind !== "window")
            .map((entry) => ({
                timeS: entry.timeS,
                text: entry.text,
                kind: kindOf(entry),
                choose: () => this.#choose(entry),
            }));
    }

    /** @param {Position} position */
    follow({ timeS, progress }) {
        if (this.#side) {
            if (progress === null && this.#current?.kind !== "mark") this.#zoomIn(this.#side);
            return;
        }
        this.#timeS = timeS;
        const { all } = this.#entries;
        this.#current = all[lastAtMost(all, timeS, (entry) => entry.timeS)] ?? null;
        this.#show();
    }

    /** The user has moved the clock, so it is followed again. */
    release() {
        this.#side = null;
        this.#autoZoom.leave();
    }

    /** @param {number} by 1 for the next entry, and -1 for the one before */
    move(by) {
        const isPast = by < 0 && !this.#side && this.#timeS > (this.#current?.timeS ?? Infinity);
        const entry = this.#entries.all[this.#place + (isPast ? 0 : by)];
        if (entry) this.#choose(entry);
    }

    /** After the last comes the first again. */
    nextFailure() {
        const { all, failures } = this.#entries;
        const later = new Set(all.slice(this.#place + 1));
        const next = failures.find((failure) => later.has(failure)) ?? failures[0];
        if (next) this.#choose(next);
    }

    switchSide() {
        if (!this.#current) return;
        const sides = sidesOf(this.#current);
        this.#choose(this.#current, sides.find(({ label }) => label !== this.#side?.label));
    }

    search() {
        this.#reveal(true);
        this.#list.focusSearch();
    }

    get #isWide() {
        return this.#panes.clientWidth >= WIDE_PX;
    }

    /** That of the current entry, or -1. */
    get #place() {
        return this.#current ? this.#entries.all.indexOf(this.#current) : -1;
    }

    /** @param {boolean} shown */
    #reveal(shown) {
        this.#list.element.hidden = !shown;
        this.toggle.ariaPressed = `${shown}`;
    }

    /** @type {(entry: Entry, side?: Side) => void} */
    #choose(entry, side = firstSideOf(entry)) {
        this.#current = entry;
        this.#side = side;
        this.#send({ kind: "pause" });
        this.#send({ kind: "seek", timeS: side.timeS });
        this.#show();
    }

    /** @param {Side} side */
    async #zoomIn(side) {
        if (side === this.#zoomed) return;
        this.#zoomed = side;
        const still = await this.#still();
        const points = side.step ? placesOf(side.step).paths.flat() : [];
        if (still && side === this.#side) this.#autoZoom.enter(still.image, points);
    }

    #show() {
        const [entry, side] = [this.#current, this.#side];
        const step = entry?.kind === "step" ? entry : (entry?.lastInput ?? null);
        const isUnderWay = step && this.#timeS <= step.timeS + step.lengthS + MARKER_LINGERS_S;
        this.#markers.show(side ? side.step : isUnderWay ? step : null);
        this.#comparison.show(side?.compares && entry ? entry.facts : null);
        this.#details.show(entry, entry ? sidesOf(entry) : [], side);
        this.#list.show(entry, side !== null);
    }
}
