// A crowd of slow readers of a screen that does not compress.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { rawGet, untilClients } from "../e2e/server-support.js";
import {
    Program, atEnd, noisePicture, output, resourcesOf, scratchFolder, startTilecast, stopAtEnd, toBgrx,
} from "../support/index.js";

const [WIDTH, HEIGHT] = [1920, 1080];
const [READERS, ROUNDS, ROUND_S] = [400, 4, 12];
const LIMIT_BYTES = 1024 << 20;

/** Reads at `bytesPerS`, and counts. */
function throttle({ socket }, bytesPerS) {
    const reader = { bytes: 0 };
    socket.on("data", (chunk) => {
        reader.bytes += chunk.length;
        socket.pause();
        setTimeout(() => socket.resume(), (1000 * chunk.length) / bytesPerS);
    });
    return reader;
}

for (const path of ["/stream", "/stream.mjpg?quality=100"]) {
    test(`slow readers of ${path} all go on, within the limit on memory`, async (t) => {
        const [pipe, noise] = ["pipe", "noise"].map((name) => join(scratchFolder(), name));
        const frames = [1, 2, 3].map((seed) => toBgrx(noisePicture(WIDTH, HEIGHT, seed)));
        writeFileSync(noise, Buffer.concat(frames));
        await output("mkfifo", [pipe]);
        const play = `exec >"$1"; head -c ${frames[0].length} /dev/zero; read -r go
            while cat "$2"; do :; done`;
        const player = await stopAtEnd(t, new Program("sh", ["-c", play, "-", pipe, noise]));
        const source = ["--source", `raw:${WIDTH}x${HEIGHT}:${pipe}`];
        const server = await stopAtEnd(t, startTilecast([...source, "--engine=cpu", "--fps=30"]));
        await sleep(1000);
        const readers = Array.from({ length: READERS }, (_, i) => {
            const client = rawGet(server, path);
            atEnd(t, () => client.drop());
            return throttle(client, 200e3 + (400e3 * i) / READERS);
        });
        const prompt = throttle(rawGet(server, path), Infinity);
        await untilClients(server, { streams: READERS + 1 });
        player.child.stdin.write("go\n");

        let mostBytes = 0;
        for (let round = 0; round < ROUNDS; round++) {
            for (const reader of [prompt, ...readers]) reader.bytes = 0;
            for (const end = Date.now() + 1000 * ROUND_S; Date.now() < end; await sleep(1000)) {
                mostBytes = Math.max(mostBytes, resourcesOf(server).residentBytes);
                assert.ok(mostBytes < LIMIT_BYTES, `it takes ${mostBytes >> 20} MB`);
                await server.bytes("/snapshot.png");
            }
            const least = Math.min(...readers.map(({ bytes }) => bytes));
            t.diagnostic(`${mostBytes >> 20} MB; the slowest got ${least}, one ${prompt.bytes}`);
            assert.ok(least > 0 && prompt.bytes > frames[0].length, "a reader stands still");
        }
    });
}
