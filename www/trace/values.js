// Reads the JSON of steps and events. Any client can write that, so a member may be of any type.

/** @typedef {Record<string, unknown>} Members */

/** @type {(value: unknown) => value is Members} */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {(value: unknown) => Members} */
export const objectOf = (value) => (isObject(value) ? value : {});

/** @type {(value: unknown) => unknown[]} */
export const listOf = (value) => (Array.isArray(value) ? value : []);

/** @type {(value: unknown) => string} */
export const textOf = (value) => (typeof value === "string" || typeof value === "number" ? `${value}` : "");

/** @type {(value: unknown) => number} NaN for anything else */
export const numberOf = (value) => (typeof value === "number" ? value : NaN);

/** @param {string} json */
export function parseObject(json) {
    try {
        const value = JSON.parse(json);
        return isObject(value) ? value : null;
    } catch {
        return null;
    }
}
