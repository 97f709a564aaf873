// What the element and its worker say to each other. This file holds types alone.

/** @import { Condition } from "../common/states.js" */

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{x: number, y: number, width: number, height: number}} Rect
 *
 * @typedef {object} Patch what changed since the patch before
 * @property {"patch"} kind
 * @property {number} width of the whole picture
 * @property {number} height
 * @property {Rect[]} rects
 * @property {ArrayBuffer} buffer the RGBA of each rect in turn
 * @property {number[]} tiles the numbers of the changed tiles
 * @property {DraftLayer | null} layer null if it is as before
 *
 * @typedef {object} DraftLayer what lies over the exact pixels
 * @property {boolean} exact
 * @property {boolean} behind some parts are old or blank; if it is neither this nor exact, it is whole but lossy
 * @property {{image: ImageBitmap | VideoFrame, area: Rect, cover: Rect[]} | null} lossy
 *
 * @typedef {{timeS: number, text: string}} Mark
 * @typedef {{firstS: number, lastS: number}} Showing the times at which one picture shows
 *
 * @typedef {object} Annotation a step, an event, or a mark that repeats neither
 * @property {"step" | "event" | "mark"} kind
 * @property {number} timeS
 * @property {number} timeUs as it is in the stream
 * @property {string} text JSON, unless it is a mark
 * @property {Map<number, Showing>} pictures the step pictures of its recording, by number
 *
 * @typedef {object} Outage
 * @property {number} timeS
 * @property {number} endS Infinity if the source never came back
 * @property {number} [sinceDateS] when it began, if that was before its clip did
 * @property {Condition} condition
 * @property {string} reason
 *
 * @typedef {object} Contents what a recording holds; each list is in order of time from its start
 * @property {Blob} file its bytes, which no longer depend on a server
 * @property {number} durationS
 * @property {{timeS: number, dateS: number | null}[]} spans in which its clock runs steadily
 * @property {Mark[]} marks
 * @property {Annotation[]} annotations
 * @property {Outage[]} outages
 * @property {string} fault why it ends early; else empty
 * @property {string[]} losses what else it lacks
 *
 * @typedef {object} Position the place in a recording
 * @property {"position"} kind
 * @property {number} timeS
 * @property {number} durationS
 * @property {number} picture counted from 0
 * @property {number} pictures
 * @property {number | null} progress from 0 to 1, while the picture is still being sought
 * @property {string} fault as in the contents, or that of a picture which has since proved corrupt
 *
 * @typedef {object} Traffic the last second of a live stream, as this browser saw it
 * @property {number} fps
 * @property {number} bytesPerSecond as they crossed the wire
 * @property {number} decodeMs for each picture
 * @property {number} lagMs how late the picture is, beyond the link's own delay; about 0 while the screen is still
 *
 * @typedef {Position | {kind: "opened", contents: Contents}
 *     | {kind: "indexed", timeS: number}
 *     | {kind: "still", image: ImageData, exact: boolean, timeS: number}} PlayerReport
 *
 * @typedef {Patch | PlayerReport
 *     | {kind: "state", state: Condition, reason: string}
 *     | {kind: "traffic", traffic: Traffic}
 *     | {kind: "stats", json: string}} Report
 *
 * @typedef {{kind: "begin" | "play" | "pause" | "still"}
 *     | {kind: "seek", timeS: number}
 *     | {kind: "step", pictures: number}
 *     | {kind: "speed", factor: number}} PlayerCommand
 *
 * @typedef {PlayerCommand | {kind: "painted", buffer: ArrayBuffer} | {kind: "stop"}
 *     | {kind: "pin", key: string} | {kind: "cursor", value: string | null}} Command "pin" gives a
 *     live window's key, for reconnecting. "cursor" changes that parameter of a live stream, with no change of state.
 *
 * @typedef {{kind: "watch", source: string, token: string | null}
 *     | {kind: "play", source: Blob | string, token: string | null}} Job
 *
 * @typedef {object} Output where a job puts its results
 * @property {AbortSignal} stopped they are no longer wanted
 * @property {import("./patches.js").Patches} patches
 * @property {(report: Report) => void} report
 */

export {};
