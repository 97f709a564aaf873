// The keys of a recording.

/** @import { TilecastView } from "../../tilecast-view.js" */
/** @import { Shortcut } from "./shortcuts.js" */
/** @import { Mark } from "../../worker/protocol.js" */
/** @typedef {(marks: Mark[], timeS: number) => Mark | undefined} FindMark */

const JUMP_S = 5;

/** @type {FindMark} */
const markBefore = (marks, timeS) => marks.findLast((mark) => mark.timeS < timeS);
/** @type {FindMark} */
const markAfter = (marks, timeS) => marks.find((mark) => mark.timeS > timeS);

/**
 * @param {TilecastView} view
 * @returns {Shortcut[]}
 */
export function playerShortcuts(view) {
    let timeS = 0;
    view.addEventListener("position", (event) => {
        timeS = /** @type {CustomEvent} */ (event).detail.timeS;
    });
    const applies = () => view.state === "playing" || view.state === "paused";
    const toggle = () => (view.state === "playing" ? view.pause() : view.play());
    // A second key may come before the position that answers the first.
    const seek = (/** @type {number} */ to) => view.seek((timeS = to));
    const jump = (/** @type {number} */ seconds) => () => seek(timeS + seconds);
    const toMark = (/** @type {FindMark} */ find) => () => {
        const mark = find(view.contents?.marks ?? [], timeS);
        if (!mark) return;
        view.pause();
        seek(mark.timeS);
    };
    return [
        { label: "Play or pause", keys: { " ": toggle }, applies },
        {
            label: "One picture back or on",
            keys: { ",": () => view.step(-1), ".": () => view.step(1) },
            applies,
        },
        {
            label: `${JUMP_S} seconds back or on`,
            keys: { ArrowLeft: jump(-JUMP_S), ArrowRight: jump(JUMP_S) },
            applies: ({ shiftKey }) => applies() && !shiftKey,
        },
        {
            label: "The mark before or after",
            keys: { "[": toMark(markBefore), "]": toMark(markAfter) },
            applies,
        },
        {
            label: "The start or the end",
            keys: { Home: () => seek(0), End: () => seek(view.contents?.durationS ?? 0) },
            applies,
        },
    ];
}
