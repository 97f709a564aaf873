// Shows on the picture where a step clicked, dragged or scrolled, and what it found.

import { make, makeSvg } from "../common/dom.js";
import { performedIn } from "./entries.js";
import { listOf, numberOf, objectOf, textOf } from "./values.js";

/** @import { Point, Rect } from "../worker/protocol.js" */
/** @import { Entry } from "./entries.js" */
/** @import { Members } from "./values.js" */

/** @typedef {{paths: Point[][], boxes: Rect[]}} Places in the recording's pixels; a click is a path of one point */

const POINTING = ["click", "move", "drag", "scroll", "down", "up"];
const MOST_MARKERS = 50;
/** How far back to look for where the pointer was left. */
const MOST_STEPS_BACK = 100;

/**
 * @param {Members} step
 * @returns {(x: unknown, y: unknown) => Point} from the step's view to the recording's picture
 */
function mappingOf({ width, height, source, area }) {
    const [left, top, across, down] = listOf(area ?? source ?? [0, 0, width, height]).map(numberOf);
    const [scaleX, scaleY] = [across / numberOf(width) || 1, down / numberOf(height) || 1];
    return (x, y) => ({ x: left + numberOf(x) * scaleX, y: top + numberOf(y) * scaleY });
}

/** @type {(entry: Entry, stepsBack?: number) => Places} */
export function placesOf({ kind, facts, lastInput }, stepsBack = MOST_STEPS_BACK) {
    if (kind !== "step") return { paths: [], boxes: [] };
    const map = mappingOf(facts);
    const found = listOf(facts.found).map(objectOf);
    /** @type {Point[][]} */
    const paths = [];
    let isHeld = false;
    for (const [index, action] of performedIn(facts).entries()) {
        if (!POINTING.includes(textOf(action.do)) || action.key) continue;
        const targets = found.filter((target) => target.action === index).map(({ point }) => point);
        const given = targets.length > 0 ? targets : listOf(action.path ?? [[action.x, action.y]]);
        const points = given.map(listOf).map(([x, y]) => map(x, y)).filter(({ x, y }) => Number.isFinite(x + y));
        if (points.length === 0 && paths.length === 0) points.push(...pointerAfter(lastInput, stepsBack));
        if (isHeld && paths.length > 0) paths[paths.length - 1].push(...points);
        else if (points.length > 0) paths.push(points);
        if (action.do === "down" || action.do === "up") isHeld = action.do === "down";
    }
    const differing = objectOf(facts.result).box;
    const boxes = [...found, ...(differing ? [objectOf(differing)] : [])].map(({ x, y, width, height }) => {
        const [from, to] = [map(x, y), map(numberOf(x) + numberOf(width), numberOf(y) + numberOf(height))];
        return { ...from, width: to.x - from.x, height: to.y - from.y };
    });
    return { paths, boxes: boxes.filter(({ x, y, width, height }) => Number.isFinite(x + y + width + height)) };
}

/** @type {(step: Entry | null, stepsBack: number) => Point[]} one point, if it is known */
function pointerAfter(step, stepsBack) {
    for (let left = stepsBack; step && left > 0; step = step.lastInput, left--) {
        const path = placesOf(step, 0).paths.at(-1);
        if (path) return path.slice(-1);
    }
    return [];
}

export class Markers {
    /** @type {Entry | null} */
    #shown = null;
    element = make("div", { class: "markers" });

    /** @param {Entry | null} step */
    show(step) {
        if (step === this.#shown) return;
        this.#shown = step;
        const { paths, boxes } = step ? placesOf(step) : { paths: [], boxes: [] };
        this.element.replaceChildren(...boxes.slice(0, MOST_MARKERS).map((box) => placed("found", box)));
        for (const [index, path] of paths.slice(0, MOST_MARKERS).entries()) {
            if (path.length > 1) this.element.append(lineThrough(path), placed("press", path[0]));
            const ring = this.element.appendChild(placed("point", path[path.length - 1]));
            if (paths.length > 1) ring.dataset.order = `${index + 1}`;
        }
    }
}

/**
 * The styles turn the picture's pixels into lengths, so that a marker follows any zoom.
 * @param {string} className
 * @param {Point | Rect} place
 */
function placed(className, place) {
    const element = make("i", { class: className });
    for (const [side, pixels] of Object.entries(place)) element.style.setProperty(`--at-${side}`, `${pixels}`);
    return element;
}

/** @param {Point[]} path */
function lineThrough(path) {
    const points = path.map(({ x, y }) => `${x},${y}`).join(" ");
    return makeSvg("svg", { viewBox: "0 0 1000 1000" }, makeSvg("polyline", { points }), makeSvg("polyline", { points }));
}
