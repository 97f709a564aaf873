// Shares out the six connections that a browser allows to a host: four for the screens that answer,
// one for those that did not, and one left for the enlarged stream. So however many servers hang,
// they only wait for each other.

const WIDTHS = { answering: 4, failing: 1 };

/** @type {Map<string, {free: number, waiting: (() => void)[]}>} */
const lanes = new Map();

/**
 * Runs a job once its lane has room.
 * @template Result
 * @param {URL} server
 * @param {keyof typeof WIDTHS} kind
 * @param {() => Promise<Result>} job uses one connection at a time
 */
export async function inLane(server, kind, job) {
    const name = `${kind} ${server.origin}`;
    const lane = lanes.get(name) ?? { free: WIDTHS[kind], waiting: [] };
    lanes.set(name, lane);
    if (lane.free > 0) lane.free--;
    else await new Promise((resolve) => lane.waiting.push(() => resolve(null)));
    try {
        return await job();
    } finally {
        const next = lane.waiting.shift();
        if (next) next();
        else lane.free++;
    }
}
