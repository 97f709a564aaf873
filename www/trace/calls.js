// Writes a step as the calls of the Python client that make it, so that it reads like the test.

import { isObject, listOf, objectOf, textOf } from "./values.js";

/** @import { Members } from "./values.js" */

/** What a recording has left out. */
const OMITTED = "…";
const DEEPEST = 4;
const MOST_ITEMS = 20;

/** @type {Map<string, string[]>} the fields that each action's method takes without their names */
const POSITIONAL = new Map(
    Object.entries({
        click: ["x", "y"],
        move: ["x", "y"],
        drag: ["path"],
        scroll: ["dy"],
        type: ["text"],
        key: ["keys"],
        down: ["key"],
        up: ["key"],
        wait: ["ms"],
        resize: ["width", "height"],
        launch: ["command"],
    }),
);

/** By what follows the click. */
const LOCATOR_BATCHES = new Map([["type", "type"], ["ctrl+a,type", "fill"]]);

/** The client sends these though the test did not write them. */
const DEFAULTS = new Set(['button="left"', "count=1", "dx=0"]);

/** @param {Members} step */
export function describeStep(step) {
    const [first, ...others] = listOf(step.actions).map(objectOf);
    const [click, ...calls] = callsOf(step);
    // A locator's type and fill are each a batch that begins with a click.
    const method = LOCATOR_BATCHES.get(others.map((action) => textOf(action.keys ?? action.do)).join());
    if (!method || !isObject(first.on) || !click.endsWith(".click()")) return [click, ...calls].join("; ");
    return `${locator(first.on)}.${method}${calls[calls.length - 1].slice("type".length)}`;
}

/**
 * @param {Members} step
 * @returns {string[]} one for each action
 */
export function callsOf(step) {
    const actions = listOf(step.actions).map(objectOf);
    if (actions.length > 0) return actions.map(actionCall);
    const given = { ...objectOf(step.view), ...objectOf(step.arguments) };
    if (step.tool) return [call(textOf(step.tool), [], given)];
    return [routeCall(textOf(step.route), Object.fromEntries(Object.entries(given).map(withNumbers)))];
}

/** @param {Members} action */
function actionCall({ do: kind, ...fields }) {
    const name = textOf(kind);
    const { on, to, for: awaited, gone, ms: timeout, ...rest } = fields;
    if (isObject(awaited)) return `${locator(awaited)}.${call("wait", [], { timeout })}`;
    if (isObject(gone)) return `${locator(gone)}.${call("wait_gone", [], { timeout })}`;
    if (isObject(on) && isObject(to)) return `${locator(on)}.${call("drag_to", [to], { ...rest, timeout })}`;
    if (isObject(on)) return `${locator(on)}.${methodCall(name === "move" ? "hover" : name, { ...rest, timeout })}`;
    return name === "type" && !("text" in fields) ? `type(${OMITTED})` : methodCall(name, fields);
}

/** @type {(name: string, fields: Members) => string} */
function methodCall(name, fields) {
    const positional = (POSITIONAL.get(name) ?? []).filter((field) => field in fields);
    const named = Object.entries(fields).filter(([field]) => !positional.includes(field));
    return call(name, positional.map((field) => fields[field]), Object.fromEntries(named));
}

/** @type {(route: string, given: Members) => string} */
function routeCall(route, given) {
    const { until, on_timeout: onTimeout, ...rest } = given;
    if (route === "/diff" && until === "match" && onTimeout === "picture") return call("assert_matches", [], rest);
    if (until !== "found" && until !== "gone") return call(route.replace(/^\/|\.\w+$/g, ""), [], given);
    const { name, role, text, index, min_score: minScore, timeout } = given;
    const [title, image] = [route === "/windows" ? given.title : given.within, route === "/find" ? "" : undefined];
    const target = { title, name, role, text, image, min_score: minScore, index };
    return `${locator(target)}.${call(until === "found" ? "wait" : "wait_gone", [], { timeout })}`;
}

/**
 * A query holds only strings.
 * @param {[string, unknown]} parameter
 */
function withNumbers([name, value]) {
    const isNumber = typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) && !/^(title|within|name|text)$/.test(name);
    return [name, isNumber ? Number(value) : value];
}

/** @type {(target: Members, depth?: number) => string} */
function locator({ title, index, ...inner }, depth = 0) {
    const hasInner = Object.values(inner).some((value) => value !== undefined);
    const finds = title === undefined ? [] : [call("find", [], { title }, depth)];
    if (hasInner || finds.length === 0) finds.push(hasInner ? call("find", [], inner, depth) : `find(${OMITTED})`);
    if (index !== undefined) finds.push(index === 0 ? "first" : index === -1 ? "last" : call("nth", [index], {}, depth));
    return finds.join(".");
}

/** @type {(name: string, positional: unknown[], named: Members, depth?: number) => string} */
function call(name, positional, named, depth = 0) {
    const keywords = Object.entries(named)
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => `${key}=${key === "image" ? OMITTED : literal(value, depth)}`)
        .filter((keyword) => name === "down" || name === "up" || !DEFAULTS.has(keyword));
    return `${name}(${[...positional.map((value) => literal(value, depth)), ...keywords].join(", ")})`;
}

/** @type {(value: unknown, depth: number) => string} */
function literal(value, depth) {
    if (value === null || depth > DEEPEST) return OMITTED;
    if (isObject(value)) return locator(value, depth + 1);
    if (typeof value === "boolean") return value ? "True" : "False";
    if (!Array.isArray(value)) return JSON.stringify(value);
    const items = value.slice(0, MOST_ITEMS).map((item) => literal(item, depth + 1));
    if (value.length > MOST_ITEMS) items.push(OMITTED);
    return depth > 0 ? `(${items.join(", ")})` : `[${items.join(", ")}]`;
}
