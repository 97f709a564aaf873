// The worker of one <tilecast-view>. It has one job, a live stream or a recording, and the element
// ends that job by ending the worker.

import { watch } from "./live.js";
import { Patches } from "./patches.js";
import { openPlayer } from "./player.js";

/** @import { Player } from "./player.js" */
/** @import { Command, Output } from "./protocol.js" */

const patches = new Patches((patch) => postMessage(patch, { transfer: [patch.buffer] }));

/** @type {Output} */
const output = { patches, report: (report) => postMessage(report) };

/** @type {Player | null} */
let player = null;

addEventListener("message", async (/** @type {MessageEvent<Command>} */ { data: command }) => {
    switch (command.kind) {
        case "watch":
            await watch(command.url, command.token, output);
            break;
        case "open":
            player = await openPlayer(command.recording, command.token, output);
            break;
        case "painted":
            patches.painted(command.buffer);
            break;
        default:
            player?.obey(command);
    }
});
