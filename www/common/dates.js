// The time of day of a moment in a recording, in this browser's time zone.

import { lastAtMost } from "./search.js";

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
