// Finds a moment in a recording, and its time of day in this browser's time zone.

/** @import { Contents } from "../worker/protocol.js" */

/**
 * @param {Contents} contents
 * @param {number} timeS from the start
 * @returns {number | null} seconds since 1970, as in X-Frame-Time; null if it was made from a file
 */
export function dateAt({ spans }, timeS) {
    const span = spans[lastAtMost(spans, timeS, (each) => each.timeS)] ?? spans[0];
    return span.dateS === null ? null : span.dateS + (timeS - span.timeS);
}

/**
 * As "2026-03-09" and "14:05:09.250".
 * @param {number} dateS
 */
export function formatDate(dateS) {
    const date = new Date(Math.floor(Math.round(dateS * 1e6) / 1000));
    const local = new Date(date.getTime() - 60000 * date.getTimezoneOffset());
    const [day, time] = local.toISOString().slice(0, -1).split("T");
    return { day, time };
}

/**
 * @template Item
 * @param {Item[]} items whose keys never fall
 * @param {number} limit
 * @param {(item: Item) => number} keyOf
 * @returns {number} the index of the last whose key is at most the limit, or -1
 */
export function lastAtMost(items, limit, keyOf) {
    let [low, high] = [-1, items.length - 1];
    while (low < high) {
        const middle = Math.ceil((low + high) / 2);
        if (keyOf(items[middle]) <= limit) low = middle;
        else high = middle - 1;
    }
    return low;
}
