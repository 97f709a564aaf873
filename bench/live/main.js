// Usage: node bench/live/main.js CORPUS [NAME...]
// Measures the real program on a real Xvfb, over loopback. Each row checks its pixels first.
import { agent, takeover } from "./control.js";
import { decoder } from "./decoder.js";
import { elements } from "./elements.js";
import { grab } from "./grab.js";
import { clicks, typing } from "./input.js";
import { audience, bitrate, fall, links, neighbour } from "./links.js";
import { photographs } from "./photographs.js";
import { loaded, reactions } from "./reactions.js";
import { latency, snapshot, waiting } from "./requests.js";
import { recording, start } from "./run.js";
import { steps } from "./steps.js";
import { crowd, flood, history, leftover, remembering, scroll, still, switching } from "./streams.js";
import { printHead } from "./table.js";
import { wayland } from "./wayland.js";

const BENCHMARKS = {
    snapshot,
    latency,
    waiting,
    scroll,
    flood,
    decoder,
    still,
    crowd,
    history,
    leftover,
    recording,
    steps,
    start,
    grab,
    agent,
    takeover,
    typing,
    clicks,
    elements,
    reactions,
    loaded,
    wayland,
    remembering,
    switching,
    links,
    fall,
    neighbour,
    audience,
    bitrate,
    photographs,
};

const [corpus, ...names] = process.argv.slice(2);
if (!corpus || !names.every((name) => Object.hasOwn(BENCHMARKS, name))) {
    console.error(`usage: main.js CORPUS [${Object.keys(BENCHMARKS).join("|")}]...`);
    process.exit(2);
}
printHead();
for (const name of names.length ? names : Object.keys(BENCHMARKS)) await BENCHMARKS[name](corpus);
