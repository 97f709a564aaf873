// The one table from a condition to what is shown for it. The server names a condition in its errors and
// heartbeats, and the rest are the browser's own. Nothing here is guessed from a status code.

import { Refusal } from "./requests.js";

/**
 * @typedef {"idle" | "connecting" | "live" | "offline" | "busy" | "reconnecting" | "unauthorized"
 *     | "refused" | "ended" | "loading" | "playing" | "paused" | "unreadable"} State
 *     the coarser name, which <tilecast-view> gives as its `state`
 *
 * @typedef {object} ConditionInfo
 * @property {State} state
 * @property {[label: string, tone: string]} badge
 * @property {[icon: string, title: string]} [notice] covers the picture
 * @property {string} [nextStep] what happens next; a condition that has one may pass by itself
 * @property {boolean} [hidesReason] the server's reason is written for programs, so it is left out
 *
 * @typedef {keyof typeof TABLE} Condition
 */

const KEEPS_TRYING = "This page keeps trying";
const WILL_RETURN = "It will show here as soon as it is back";

/** @type {ConditionInfo} */
const RECONNECTING = {
    state: "reconnecting",
    badge: ["Reconnecting", "warn"],
    notice: ["spinner", "Reconnecting…"],
    nextStep: KEEPS_TRYING,
};

/** @type {ConditionInfo} */
const REFUSED = {
    state: "refused",
    badge: ["Refused", "bad"],
    notice: ["warning", "This view cannot be shown"],
};

/** @satisfies {Record<string, ConditionInfo>} */
const TABLE = {
    idle: { state: "idle", badge: ["", ""] },
    connecting: {
        state: "connecting",
        badge: ["Connecting", ""],
        notice: ["spinner", "Connecting…"],
    },
    online: { state: "live", badge: ["Live", "good"] },
    reconnecting: RECONNECTING,
    stopping: RECONNECTING,
    timeout: RECONNECTING,
    failed: RECONNECTING,
    busy: {
        state: "busy",
        badge: ["Busy", "warn"],
        notice: ["spinner", "The server is busy"],
        nextStep: KEEPS_TRYING,
    },
    offline: {
        state: "offline",
        badge: ["Offline", "bad"],
        notice: ["offline", "The screen is offline"],
        nextStep: WILL_RETURN,
    },
    asking: {
        state: "offline",
        badge: ["Waiting", "warn"],
        notice: ["lock", "Waiting for permission"],
        nextStep: "The screen shows a dialog. It will show here once sharing is allowed there",
        hidesReason: true,
    },
    declined: {
        state: "offline",
        badge: ["Not shared", "bad"],
        notice: ["lock", "The screen is not shared"],
        nextStep: WILL_RETURN,
    },
    hidden: {
        state: "offline",
        badge: ["Minimised", "warn"],
        notice: ["window", "The window is minimised"],
        nextStep: WILL_RETURN,
        hidesReason: true,
    },
    missing: {
        state: "offline",
        badge: ["Missing", "bad"],
        notice: ["offline", "This part of the screen is not there now"],
        nextStep: WILL_RETURN,
    },
    closed: {
        state: "ended",
        badge: ["Closed", "bad"],
        notice: ["window", "The window has closed"],
        hidesReason: true,
    },
    ended: { state: "ended", badge: ["Ended", ""], notice: ["offline", "The stream has ended"] },
    locked: {
        state: "unauthorized",
        badge: ["Locked", "warn"],
        notice: ["lock", "This screen needs a token"],
        hidesReason: true,
    },
    foreign: {
        state: "refused",
        badge: ["Refused", "bad"],
        notice: ["lock", "This page is not allowed to show the screen"],
        nextStep: KEEPS_TRYING,
    },
    refused: REFUSED,
    forbidden: REFUSED,
    invalid: REFUSED,
    unknown: REFUSED,
    unsupported: REFUSED,

    loading: {
        state: "loading",
        badge: ["Loading", ""],
        notice: ["spinner", "Loading the recording…"],
    },
    playing: { state: "playing", badge: ["Playing", "accent"] },
    paused: { state: "paused", badge: ["Paused", "accent"] },
    unreadable: {
        state: "unreadable",
        badge: ["Not playable", "bad"],
        notice: ["warning", "This recording cannot be played"],
    },
    expired: {
        state: "unreadable",
        badge: ["Expired", "bad"],
        notice: ["history", "This clip is no longer kept"],
    },
    no_history: {
        state: "unreadable",
        badge: ["No replay", "bad"],
        notice: ["history", "This server keeps no replay"],
    },
};

/** @type {Record<Condition, ConditionInfo>} */
export const CONDITION_INFO = TABLE;

/**
 * The condition that a failed request names.
 * @template {Condition | null} Other
 * @param {unknown} error
 * @param {Other} otherwise for one that names none of the table's
 * @returns {Condition | Other}
 */
export function conditionOf(error, otherwise) {
    const named = error instanceof Refusal ? error.state : null;
    return named && Object.hasOwn(TABLE, named) ? /** @type {Condition} */ (named) : otherwise;
}
