// Under the picture: all that is known of one entry, and the switch between its pictures.

import { isolate, make, setText } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { formatLength } from "../common/units.js";
import { callsOf } from "./calls.js";
import { crashBehind, problemOf } from "./entries.js";
import { iconOf } from "./list.js";
import { listOf, numberOf, objectOf, textOf } from "./values.js";

/** @import { Entry } from "./entries.js" */
/** @import { Side } from "./trace.js" */

/** @type {Map<unknown, string>} */
const WAITS = new Map([
    ["met", "the wait was met"],
    ["timeout", "the wait ran out"],
    ["unchanged", "the screen did not change"],
]);
const MOST_CALLS = 100;
const MOST_EXITS = 3;

export class Details {
    /** @type {Entry | null | undefined} */
    #shown;
    #isWhole = false;
    #choose;
    #symbol = make("span", { class: "symbol" });
    #title = make("bdi");
    #switch = make("div", { class: "switch", role: "group", "aria-label": "Picture" });
    #body = make("div", { class: "body" });
    #facts = make("p", { class: "facts" });
    element = make("section", { class: "details", part: "details", "aria-label": "Details" });

    /**
     * @param {(entry: Entry, side?: Side) => void} choose
     * @param {(by: number) => void} move
     */
    constructor(choose, move) {
        this.#choose = choose;
        const arrows = [-1, 1].map((by) => {
            const label = by < 0 ? "Previous step" : "Next step";
            const button = make("button", { "aria-label": label, title: label }, icon(by < 0 ? "up" : "down"));
            button.onclick = () => move(by);
            return button;
        });
        const heading = make("h3", {}, this.#symbol, this.#title);
        // The buttons are at the foot, where they stay put as the height changes.
        this.element.append(heading, this.#body, this.#facts, make("nav", {}, this.#switch, ...arrows));
    }

    /**
     * @param {Entry | null} entry
     * @param {Side[]} sides
     * @param {Side | null} side null while it only follows the clock, and must not change its height
     */
    show(entry, sides, side) {
        if (entry !== this.#shown) this.#showSwitch(entry, sides);
        for (const [at, button] of [...this.#switch.children].entries()) {
            button.ariaPressed = `${sides[at].label === side?.label}`;
        }
        if (entry === this.#shown && this.#isWhole === (side !== null)) return;
        [this.#shown, this.#isWhole] = [entry, side !== null];
        this.element.className = `details ${entry?.kind ?? ""} ${entry?.tone ?? ""} ${side ? "whole" : ""}`;
        this.#symbol.replaceChildren(entry ? iconOf(entry) : "");
        setText(this.#title, (entry?.kind === "failure" && textOf(entry.facts.test)) || (entry?.text ?? ""));
        this.#body.replaceChildren(...(entry && side ? partsOf(entry) : []));
        this.#body.scrollTop = 0;
        const lastInput = entry?.kind === "failure" || entry?.kind === "exit" ? entry.lastInput : null;
        if (lastInput) this.#facts.replaceChildren("Last action: ", this.#linkTo(lastInput));
        else this.#facts.textContent = entry && factsOf(entry);
    }

    /** @type {(entry: Entry | null, sides: Side[]) => void} */
    #showSwitch(entry, sides) {
        this.#switch.replaceChildren();
        if (!entry || sides.length < 2) return;
        for (const side of sides) {
            this.#switch.appendChild(make("button", {}, side.label)).onclick = () => this.#choose(entry, side);
        }
    }

    /** @param {Entry} step */
    #linkTo(step) {
        const button = make("button", { class: "link" }, step.text);
        button.onclick = () => this.#choose(step);
        return button;
    }
}

/** @param {Entry} entry */
function* partsOf(entry) {
    const crash = crashBehind(entry);
    if (crash) yield make("div", { class: "cause" }, messageOf(crash.text), ...outputOf(crash));
    // A program that several tests share may have ended before this one began.
    for (const exit of crash ? [] : listOf(entry.facts.exits).slice(-MOST_EXITS)) {
        yield make("div", { class: "cause" }, messageOf(textOf(exit)));
    }
    if (entry.kind === "exit") yield* outputOf(entry);
    if (entry.kind === "step") yield* stepParts(entry);
    if (entry.kind === "failure") yield make("div", { class: "cause" }, ...failureParts(entry));
    const traceback = textOf(entry.facts.traceback);
    if (traceback) yield make("details", {}, make("summary", {}, "Traceback"), make("pre", {}, traceback));
}

/** @param {string} text */
function messageOf(text) {
    const [headline] = text.split(/\n|(?<=\w\.) (?=[A-Z])/, 1);
    return make("pre", { class: "message" }, make("b", {}, headline), text.slice(headline.length));
}

/** @param {Entry} failure */
function* failureParts({ facts: { message, file, line, source } }) {
    yield messageOf(textOf(message).trim() || "Failed");
    if (!textOf(file) && !textOf(source)) return;
    const place = [file, line].map(textOf).filter(Boolean).join(":");
    yield make("div", { class: "source" }, make("bdi", {}, place), make("pre", {}, textOf(source)));
}

/** @param {Entry} exit */
function outputOf({ facts }) {
    const output = textOf(facts.output).trimEnd();
    // Its last lines matter most, so the box starts scrolled to them.
    return output ? [make("div", { class: "output" }, make("pre", {}, output))] : [];
}

/** @param {Entry} step */
function* stepParts({ facts }) {
    const problem = problemOf(facts);
    if (problem) yield make("div", { class: "cause" }, messageOf(problem));
    const calls = callsOf(facts);
    const failedAt = facts.error ? numberOf(facts.performed) : NaN;
    if (calls.length < 2 || !(failedAt < MOST_CALLS)) return;
    const classOf = (/** @type {number} */ at) => (at === failedAt ? "stopped" : at > failedAt ? "undone" : "");
    yield make("ol", {}, ...calls.slice(0, MOST_CALLS).map((call, at) => make("li", { class: classOf(at) }, call)));
}

/** @param {Entry} entry */
function factsOf({ kind, facts, lengthS, children, test }) {
    const { title, window, monitor } = objectOf(facts.view);
    const [name, width, height] = [title ?? window ?? monitor, facts.width, facts.height].map(textOf);
    const size = width && `${width} × ${height}`;
    const steps = children.filter((child) => child.kind === "step").length;
    const lines = {
        step: [lengthS > 0 && formatLength(lengthS), WAITS.get(facts.wait), name && `in “${isolate(name)}”`, size],
        test: [textOf(facts.outcome), formatLength(lengthS), `${steps} ${steps === 1 ? "step" : "steps"}`],
        window: [size && `${size} at ${textOf(facts.x)}, ${textOf(facts.y)}`],
        exit: [textOf(facts.program), textOf(facts.pid) && `process ${textOf(facts.pid)}`],
        failure: [],
        mark: [],
    };
    return [...lines[kind], kind !== "failure" && test?.text].filter(Boolean).join(" · ");
}
