// What the tests of waits share.
import { setTimeout as sleep } from "node:timers/promises";
import { decodePng } from "../support/index.js";

export const LONG = "timeout=60000";
export const outcomeOf = (response) => response.headers.get("x-wait");
export const pictureOf = async (response) => decodePng(await response.arrayBuffer());

/** Calls `draw` with 0, 1, 2 and so on, until the reply has come. */
export async function drawUntil(reply, draw) {
    let answered = false;
    const done = reply.finally(() => (answered = true));
    for (let step = 0; !answered; step++) await Promise.all([draw(step), sleep(20)]);
    return done;
}
