// The rows of the list: marks, steps and events, within the tests that they belong to. It needs no DOM.

import { isolate } from "../common/dom.js";
import { describeStep } from "./calls.js";
import { listOf, numberOf, objectOf, parseObject, textOf } from "./values.js";

/** @import { Annotation, Showing } from "../worker/protocol.js" */
/** @import { Members } from "./values.js" */

/**
 * @typedef {object} Entry
 * @property {"mark" | "step" | "window" | "exit" | "failure" | "test"} kind
 * @property {number} timeS when it began
 * @property {number} lengthS
 * @property {number} beforeS a time that shows the screen before it
 * @property {number} afterS and after it
 * @property {string} text its row
 * @property {Members} facts its JSON
 * @property {"" | "warn" | "bad"} tone "warn" for what went wrong, but failed no test
 * @property {Entry | null} test
 * @property {Entry | null} lastInput the latest batch of its test that acted before it
 * @property {Entry[]} children those of a test
 */

/** A crash takes the window away before it is reported. So long before that, it was still there. */
const BEFORE_EXIT_S = 1;
const CLOSING_S = 0.5;
const ASKED_TO_END = ["SIGTERM", "SIGHUP", "SIGINT"];
const FAILURE_MARK = /\b(FAIL(ED|URE)?|ERROR)\b/;

export class Entries {
    /** @type {Entry[]} in order of time */
    all = [];
    /** @type {Entry[]} the tests, and all that lies outside them */
    top = [];
    /** @type {Entry[]} the places to look first */
    failures;
    /** @type {Map<string, Entry>} the last attempt of each */
    #tests = new Map();
    /** @type {Map<unknown, Entry | null>} the test in which each window opened */
    #openers = new Map();
    /** @type {Entry | null} */
    #test = null;
    /** @type {Entry | null} */
    #lastInput = null;

    /** @param {Annotation[]} annotations */
    constructor(annotations) {
        for (const annotation of annotations) this.#read(annotation);
        this.failures = this.#judge();
    }

    /** @param {Annotation} annotation */
    #read({ kind, timeS, text, pictures }) {
        if (kind === "mark") {
            this.#add("mark", timeS, text, {}).tone = FAILURE_MARK.test(text) ? "bad" : "";
            return;
        }
        const facts = parseObject(text);
        if (facts && kind === "step") this.#addStep(timeS, withSize(facts), pictures);
        else if (facts) this.#addEvent(timeS, facts);
    }

    /** @type {(kind: Entry["kind"], timeS: number, text: string, facts: Members, test?: Entry | null) => Entry} */
    #add(kind, timeS, text, facts, test = this.#test) {
        const [beforeS, afterS, lastInput] = [timeS, timeS, this.#lastInput];
        /** @type {Entry} */
        const entry = { kind, timeS, lengthS: 0, beforeS, afterS, text, facts, tone: "", test, lastInput, children: [] };
        this.all.push(entry);
        (test?.children ?? this.top).push(entry);
        if (test) test.lengthS = timeS - test.timeS;
        return entry;
    }

    /** @type {(timeS: number, facts: Members, pictures: Annotation["pictures"]) => void} */
    #addStep(timeS, facts, pictures) {
        const step = this.#add("step", timeS, describeStep(facts), facts);
        step.lengthS = numberOf(facts.ms) / 1000 || 0;
        step.beforeS = nearest(timeS, pictures.get(numberOf(facts.before)));
        step.afterS = nearest(timeS + step.lengthS, pictures.get(numberOf(facts.after)));
        if (problemOf(facts)) step.tone = "warn";
        if (performedIn(facts).some((action) => action.do !== "wait")) this.#lastInput = step;
    }

    /** @type {(timeS: number, facts: Members) => void} */
    #addEvent(timeS, facts) {
        const name = textOf(facts.name ?? facts.test);
        switch (facts.event) {
            case "test":
                this.#lastInput = null;
                this.#test = this.#add("test", timeS, name, facts, null);
                this.#tests.set(name, this.#test);
                break;
            case "result":
                this.#endTest(this.#tests.get(name), timeS, textOf(facts.outcome));
                break;
            case "failure": {
                const [headline] = textOf(facts.message).trim().split("\n");
                this.#add("failure", timeS, headline || "Failed", facts, this.#tests.get(name)).tone = "bad";
                break;
            }
            case "launch":
                this.#addStep(timeS, { actions: [{ do: "launch", command: facts.command }] }, new Map());
                break;
            case "exit":
                this.#addExit(timeS, facts);
                break;
            case "open":
            case "close":
                this.#addWindow(timeS, facts);
        }
    }

    /** @type {(test: Entry | undefined, timeS: number, outcome: string) => void} */
    #endTest(test, timeS, outcome) {
        if (!test) return;
        test.facts = { ...test.facts, outcome };
        test.lengthS = timeS - test.timeS;
        if (test === this.#test) this.#test = this.#lastInput = null;
    }

    /** @type {(timeS: number, facts: Members) => void} */
    #addWindow(timeS, facts) {
        const opener = this.#openers.get(facts.id);
        if (facts.event === "open") this.#openers.set(facts.id, this.#test);
        // A teardown has ended its program, and the window goes only now. That is nothing to the next test.
        else if (opener?.facts.outcome && timeS - (opener.timeS + opener.lengthS) < CLOSING_S) return;
        this.#add("window", timeS, describeWindow(facts), facts);
    }

    /** @type {(timeS: number, facts: Members) => void} */
    #addExit(timeS, facts) {
        const exit = this.#add("exit", timeS, describeExit(facts), facts);
        exit.beforeS = Math.max(exit.test?.timeS ?? 0, exit.lastInput?.beforeS ?? 0, timeS - BEFORE_EXIT_S);
        if (facts.signal ? !ASKED_TO_END.includes(textOf(facts.signal)) : facts.status) exit.tone = "warn";
    }

    /**
     * A test may expect a timeout or a crash. So these are red only on the way to a failure, or where
     * nothing says how things ended, as in the session of an agent.
     */
    #judge() {
        const declared = this.all.filter(({ tone }) => tone === "bad");
        const untilS = new Map(declared.map(({ test, timeS }) => [test, timeS]));
        for (const entry of this.all) {
            const { kind, test, timeS, tone, facts } = entry;
            if (kind === "test" && (untilS.has(entry) || facts.outcome === "failed")) entry.tone = "bad";
            const isUnjudged = declared.length === 0 && (test ? !test.facts.outcome : this.#tests.size === 0);
            if (tone !== "warn" || !(isUnjudged || (test && timeS <= (untilS.get(test) ?? -1)))) continue;
            entry.tone = "bad";
            if (test) test.tone = "bad";
        }
        if (declared.length > 0) return declared;
        const suspects = this.all.filter(({ kind, tone }) => tone === "bad" && kind !== "test");
        return suspects.length > 0 ? suspects : this.top.filter(({ tone }) => tone === "bad");
    }
}

/** @type {(timeS: number, showing: Showing | undefined) => number} */
function nearest(timeS, showing) {
    return showing ? Math.max(showing.firstS, Math.min(timeS, showing.lastS)) : timeS;
}

/**
 * @param {Members} step
 * @returns {Members[]} the actions that ran in full
 */
export function performedIn({ actions, error, performed }) {
    return listOf(actions).slice(0, error ? numberOf(performed) || 0 : Infinity).map(objectOf);
}

/**
 * @param {Members} step
 * @returns {string} what went wrong; perhaps empty
 */
export function problemOf({ error, wait, result }) {
    const { match, changed_pixels: pixels } = objectOf(result);
    if (error) return textOf(error);
    return wait === "timeout" && match === false ? `the screen did not match: ${textOf(pixels)} pixels differ` : "";
}

/**
 * @param {Entry} failure
 * @returns {Entry | undefined} the exit of a program that its test lost on the way
 */
export function crashBehind({ kind, test, timeS }) {
    if (kind !== "failure") return undefined;
    return test?.children.findLast((entry) => entry.kind === "exit" && entry.tone === "bad" && entry.timeS <= timeS);
}

/** @param {Members} exit */
function describeExit({ program, signal, status }) {
    const name = textOf(program).split("/").at(-1) || "A program";
    return signal ? `${name} was killed by ${textOf(signal)}` : `${name} exited with status ${textOf(status)}`;
}

/** @param {Members} event */
function describeWindow({ event, title }) {
    const name = textOf(title) ? `“${isolate(textOf(title))}”` : "A window";
    return `${name} ${event === "open" ? "opened" : "closed"}`;
}

/** @type {WeakMap<Entry, string>} */
const searchTexts = new WeakMap();

/**
 * @param {Entry} entry
 * @param {string[]} words in lower case
 */
export function hasWords(entry, words) {
    const { message, error, output, source, file } = entry.facts;
    const parts = [entry.text, message, error, output, source, file];
    const text = searchTexts.get(entry) ?? parts.map(textOf).join("\n").toLowerCase();
    searchTexts.set(entry, text);
    return words.every((word) => text.includes(word));
}

/** @type {(facts: Members) => Members} An unscaled view has the size of its source. */
function withSize(facts) {
    const [, , width, height] = listOf(facts.source);
    return { width, height, ...facts };
}
