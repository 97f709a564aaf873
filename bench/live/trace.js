// What changed on a screen and when, from its stream; and when a rule would have answered.
import { Decoder } from "../../www/decoder.js";

const CARET_WIDTH = 3;
/** An answer came early if more than so many tiles changed after it. */
const EARLY_TILES = 12;

function widthOfChange(before, after, width) {
    let [left, right] = [width, -1];
    for (let i = 0; i < after.length; i++) {
        if (before[i] === after[i]) continue;
        left = Math.min(left, i % width);
        right = Math.max(right, i % width);
    }
    return right - left + 1;
}

/** Gives the `changes`, each `{ms, tiles, blink}`, and the times of the `marks`. */
export function readTrace(bytes) {
    const decoder = new Decoder();
    decoder.push(bytes);
    const trace = { changes: [], marks: [] };
    let before;
    for (const event of decoder) {
        const ms = event.timeUs / 1000;
        if (event.kind === "mark") trace.marks.push(ms);
        if (event.kind !== "picture") continue;
        const after = new Uint32Array(event.rgba.slice().buffer);
        if (before) {
            const blink = widthOfChange(before, after, event.width) <= CARET_WIDTH;
            trace.changes.push({ ms, tiles: [...event.tiles], blink });
        }
        before = after;
    }
    return trace;
}

/** When `idle=0&react=500&stable=300` would answer, had it no notion of carets. */
export function answerByPixels(changes, actedMs) {
    let dueMs = actedMs + 500;
    for (const { ms } of changes) if (ms > actedMs && ms <= dueMs) dueMs = ms + 300;
    return dueMs;
}

/** Judges an answer that showed the screen of `shownMs`, and came at `answeredMs`. */
export function judge(changes, actedMs, answeredMs, shownMs = answeredMs) {
    const real = changes.filter(({ ms, blink }) => ms > actedMs && !blink);
    const lateTiles = new Set(real.filter(({ ms }) => ms > shownMs).flatMap(({ tiles }) => tiles)).size;
    const last = real.findLast(({ ms }) => ms <= shownMs);
    const early = lateTiles > EARLY_TILES;
    return { early, lateTiles, pastMs: last && !early ? answeredMs - last.ms : undefined };
}
