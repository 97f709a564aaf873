// The worker of one <tilecast-view>. Each job, a live stream or a recording, comes with a port for
// its commands and reports.

import { LastPicture } from "./last-picture.js";
import { Watcher } from "./live.js";
import { Patches } from "./patches.js";
import { openPlayer } from "./player.js";

/** @import { Player } from "./player.js" */
/** @import { Command, Job, Output } from "./protocol.js" */

const lastPicture = new LastPicture();

addEventListener(
    "message",
    async (/** @type {MessageEvent<Job>} */ { data: job, ports: [port] }) => {
        const stopped = new AbortController();
        /** @type {Output} */
        const output = {
            patches: new Patches((patch) => port.postMessage(patch, [patch.buffer])),
            report: (report) => port.postMessage(report),
            stopped: stopped.signal,
        };
        /** @type {Player | null} */
        let player = null;
        const watcher = job.kind === "watch" ? new Watcher(new URL(job.source), job.token, output, lastPicture) : null;

        port.onmessage = (/** @type {MessageEvent<Command>} */ { data: command }) => {
            if (command.kind === "painted") {
                output.patches.painted(command.buffer);
            } else if (command.kind === "stop") {
                stopped.abort();
                port.close();
            } else if (command.kind === "pin") {
                watcher?.pin(command.key);
            } else if (command.kind === "cursor") {
                watcher?.setCursor(command.value);
            } else {
                player?.handle(command);
            }
        };
        if (watcher) {
            await watcher.run();
        } else {
            lastPicture.forget();
            player = await openPlayer(job.source, job.token, output);
        }
    },
);
