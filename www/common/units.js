// Figures and times as people read them, and the date of a moment in a recording.

/** @import { Contents } from "../worker/protocol.js" */

/** @param {number} value */
export function formatNumber(value) {
    return `${value >= 100 ? Math.round(value) : Number(value.toPrecision(value < 1 ? 2 : 3))}`;
}

/** @param {number} bytesPerSecond */
export function formatRate(bytesPerSecond) {
    const units = ["B/s", "kB/s", "MB/s", "GB/s"];
    let value = Math.round(bytesPerSecond);
    let unit = 0;
    for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
    return `${formatNumber(value)} ${units[unit]}`;
}

/**
 * As "45 s", "12 min", "3 h" or "2 d".
 * @param {number} seconds
 */
export function formatSpan(seconds) {
    if (seconds < 60) return `${Math.floor(seconds)} s`;
    if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
    if (seconds < 172800) return `${Math.floor(seconds / 3600)} h`;
    return `${Math.floor(seconds / 86400)} d`;
}

/**
 * As "40 ms", "1.2 s" or "3 min".
 * @param {number} seconds
 */
export function formatLength(seconds) {
    if (seconds < 0.9995) return `${Math.round(1000 * seconds)} ms`;
    return seconds < 60 ? `${seconds.toFixed(1)} s` : formatSpan(seconds);
}

/**
 * As "1:05.25" or "2:01:05.25".
 * @param {number} seconds
 */
export function formatClock(seconds) {
    const hundredths = Math.round(seconds * 100);
    const minutes = Math.floor(hundredths / 6000);
    const tail = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
    if (minutes < 60) return `${minutes}:${tail}`;
    return `${Math.floor(minutes / 60)}:${`${minutes % 60}`.padStart(2, "0")}:${tail}`;
}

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
 * As "2026-03-09" and "14:05:09.250", in this browser's time zone.
 * @param {number} dateS
 */
export function formatDate(dateS) {
    const date = new Date(Math.floor(Math.round(dateS * 1e6) / 1000));
    const local = new Date(date.getTime() - 60000 * date.getTimezoneOffset());
    const [day, time] = local.toISOString().slice(0, -1).split("T");
    return { day, time };
}

/**
 * The time of day, and the day too unless it is that of `nowS`.
 * @param {number} dateS
 * @param {number} nowS
 */
export function formatMoment(dateS, nowS) {
    const { day, time } = formatDate(dateS);
    return day === formatDate(nowS).day ? time : `${day} ${time}`;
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
