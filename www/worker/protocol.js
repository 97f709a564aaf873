// What the element and its worker say to each other. This file holds types alone.

/** @import { Condition } from "../common/states.js" */

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Rect
 *
 * @typedef {object} Patch what changed since the patch before
 * @property {"patch"} kind
 * @property {number} width of the whole picture
 * @property {number} height
 * @property {Rect[]} rects
 * @property {ArrayBuffer} buffer the RGBA of each rect in turn
 * @property {number[]} tiles the numbers of the changed tiles
 *
 * @typedef {object} Position the place in a recording
 * @property {"position"} kind
 * @property {number} timeS
 * @property {number} durationS
 * @property {number} picture counted from 0
 * @property {number} pictures
 * @property {string} warning why the recording ends early, if it does
 *
 * @typedef {object} Traffic the last second of a live stream, as this browser saw it
 * @property {number} fps
 * @property {number} bytesPerSecond after gzip is undone
 * @property {number} decodeMs for each picture
 *
 * @typedef {Patch | Position
 *     | {kind: "state", state: Condition, reason: string}
 *     | {kind: "traffic", traffic: Traffic}
 *     | {kind: "stats", json: string}} Report
 *
 * @typedef {{kind: "play" | "pause"}
 *     | {kind: "seek", timeS: number}
 *     | {kind: "step", pictures: number}
 *     | {kind: "speed", factor: number}} PlayerCommand
 *
 * @typedef {PlayerCommand | {kind: "painted", buffer: ArrayBuffer} | {kind: "stop"}
 *     | {kind: "pin", key: string}} Command "pin" gives a live window's key, for reconnecting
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
