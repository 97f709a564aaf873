// A replay in the address. `replay=N` asks for the last N seconds. Once a clip has opened, `from`,
// `to` and `t` say which it is and where it stands, all in seconds as in X-Frame-Time.

import { dateAt, formatMoment, formatSpan } from "../../common/units.js";
import { choice } from "./choices.js";

/** @import { Contents } from "../../worker/protocol.js" */
/** @import { Changes } from "./choices.js" */

/** @typedef {{seconds: string} | {from?: string, to?: string}} ReplayRange the parameters of /replay */

/** @type {Changes} */
export const NO_REPLAY = { replay: null, from: null, to: null, t: null };

/** Less than this may be missing from a clip without remark. */
const SLACK_S = 1;

/** @returns {ReplayRange | null} */
export function replayInAddress() {
    const times = ["from", "to"].flatMap((name) => (choice(name) ? [[name, choice(name)]] : []));
    if (times.length > 0) return Object.fromEntries(times);
    const seconds = choice("replay");
    return seconds === null ? null : { seconds };
}

/** @param {ReplayRange} range */
export function replayUrl(range) {
    return `replay?${new URLSearchParams(range)}`;
}

/** @param {number} dateS */
export function formatLinkTime(dateS) {
    return dateS.toFixed(6);
}

/**
 * @param {Contents} clip
 * @param {ReplayRange} range
 * @returns {Changes} a `from` that was given stays, so that a reload says again what is missing
 */
export function linkTo(clip, range) {
    const startS = dateAt(clip, 0);
    if (startS === null) return {};
    const from = ("from" in range && range.from) || formatLinkTime(startS);
    return { replay: null, from, to: formatLinkTime(startS + clip.durationS) };
}

/**
 * @param {Contents} clip
 * @returns {number | null} from its start; negative if that moment is gone
 */
export function linkedTimeS(clip) {
    const timeS = parseFloat(choice("t") ?? "") - (dateAt(clip, 0) ?? NaN);
    return Number.isFinite(timeS) ? Math.round(timeS * 1e6) / 1e6 : null;
}

/**
 * @param {Contents} clip
 * @param {number | undefined} historyS how long the server keeps what it shows
 */
export function describeExpiry(clip, historyS) {
    const startS = dateAt(clip, 0);
    if (startS === null || !historyS) return "A link to this replay expires, as the server keeps only the recent past.";
    const moment = (/** @type {number} */ dateS) => formatMoment(dateS + historyS, startS).replace(/\.\d+$/, "");
    return (
        `A link to this replay expires: the server drops its start by ${moment(startS)}, ` +
        `and all of it by ${moment(startS + clip.durationS)}.`
    );
}

/**
 * @param {Contents} clip
 * @param {ReplayRange} range
 * @param {number | null} timeS where the link stands in it
 * @returns {string} what was requested and is not in it; perhaps empty
 */
export function describeMissing(clip, range, timeS) {
    const span = (/** @type {number} */ seconds) => formatSpan(Math.round(seconds));
    if ("seconds" in range) {
        const seconds = Number(range.seconds);
        if (!(seconds - clip.durationS > SLACK_S)) return "";
        return (
            `The server has kept only the last ${span(clip.durationS)}, not ${span(seconds)}. ` +
            "It keeps no more than its --history and --history-mb allow, and nothing from before it started."
        );
    }
    const lostS = (dateAt(clip, 0) ?? NaN) - Number(range.from);
    const momentIsLost = timeS !== null && timeS < 0;
    if (!(lostS > SLACK_S)) return momentIsLost ? "The linked moment is no longer kept." : "";
    const lost = `The first ${span(lostS)} of this clip`;
    return `${lost}${momentIsLost ? ", with the linked moment," : ""} are no longer kept.`;
}
