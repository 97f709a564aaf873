// The keys of a recording.

/** @import { TilecastView } from "../../tilecast-view.js" */
/** @import { Shortcut } from "./shortcuts.js" */

const JUMP_S = 5;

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
    const jump = (/** @type {number} */ seconds) => () => view.seek((timeS += seconds));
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
    ];
}
