// Recordings with tests, steps and failures, and pages that hold them.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { WorkFolder } from "../../e2e/command-support.js";
import { event, mark, solidUpdate, step, stepPicture } from "../../support/messages.js";

/** 2026-03-08T14:05:09Z */
export const START_S = 1772978709;
export const [WIDTH, HEIGHT] = [320, 180];

const work = new WorkFolder();
let pages = 0;

/** The file: URL of a page that plays this recording. */
export async function pageOf(input) {
    const name = `${pages++}.html`;
    await work.output(["decode", "-", "-o", name], { input });
    return pathToFileURL(join(work.path, name)).href;
}

export const colourAt = (seconds, colour) => solidUpdate(START_S + seconds, colour, WIDTH, HEIGHT);

/** With its mark, as the plugin sends it. */
export const testAt = (seconds, name) => [mark(START_S + seconds, name), event(START_S + seconds, { event: "test", name })];

export const eventAt = (seconds, kind, members) => event(START_S + seconds, { event: kind, ...members });

/** A batch of 400 ms, in the midst of which the screen takes that colour. */
export function batchAt(seconds, actions, colour, members) {
    const [before, after] = [2 * seconds + 1, 2 * seconds + 2];
    const facts = { route: "/input", actions, ms: 400, width: WIDTH, height: HEIGHT, before, after, ...members };
    const change = colourAt(seconds + 0.2, colour);
    return [stepPicture(before), mark(START_S + seconds, "a batch"), change, stepPicture(after), step(START_S + seconds, facts)];
}
