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

/** The client sends these though the test did not write them. */
const DEFAULTS = new Set(['button="left"', "count=1", "dx=0", 'on_timeout="picture"']);

/** @param {Members} step */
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
    const { on, for: awaited, gone, ...rest } = fields;
    if (isObject(on) && name !== "drag") return `${find(on)}.${call(name, [], rest)}`;
    if (isObject(awaited ?? gone)) {
        return `${find(objectOf(awaited ?? gone))}.${call(awaited ? "wait" : "wait_gone", [], { timeout: rest.ms })}`;
    }
    if (name === "type" && !("text" in fields)) return `type(${OMITTED})`;
    const positional = (POSITIONAL.get(name) ?? []).filter((field) => field in fields);
    const named = Object.entries(fields).filter(([field]) => !positional.includes(field));
    return call(name, positional.map((field) => fields[field]), Object.fromEntries(named));
}

/** @type {(route: string, given: Members) => string} */
function routeCall(route, given) {
    const { until, ...rest } = given;
    if (route === "/diff" && until === "match" && given.on_timeout === "picture") return call("assert_matches", [], rest);
    return call(route.replace(/^\/|\.\w+$/g, ""), [], given);
}

/**
 * A query holds only strings.
 * @param {[string, unknown]} parameter
 */
function withNumbers([name, value]) {
    const isNumber = typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) && !/^(title|name|text)$/.test(name);
    return [name, isNumber ? Number(value) : value];
}

/** @param {Members} target */
function find(target) {
    if (Object.keys(target).length === 0) return `find(${OMITTED})`;
    return call("find", [], target);
}

/** @type {(name: string, positional: unknown[], named: Members) => string} */
function call(name, positional, named) {
    const keywords = Object.entries(named)
        .filter(([, value]) => value !== undefined)
        .map(([key, value]) => `${key}=${key === "image" ? OMITTED : literal(value, 0)}`)
        .filter((keyword) => name === "down" || name === "up" || !DEFAULTS.has(keyword));
    return `${name}(${[...positional.map((value) => literal(value, 0)), ...keywords].join(", ")})`;
}

/** @type {(value: unknown, depth: number) => string} */
function literal(value, depth) {
    if (depth > DEEPEST) return OMITTED;
    if (Array.isArray(value)) {
        const items = value.slice(0, MOST_ITEMS).map((item) => literal(item, depth + 1));
        if (value.length > MOST_ITEMS) items.push(OMITTED);
        return depth > 0 ? `(${items.join(", ")})` : `[${items.join(", ")}]`;
    }
    if (isObject(value)) {
        const members = Object.entries(value).map(([key, member]) => `${key}=${literal(member, depth + 1)}`);
        return `find(${members.join(", ") || OMITTED})`;
    }
    if (typeof value === "boolean") return value ? "True" : "False";
    return JSON.stringify(value);
}
