// A request with an end gives up on a server that has gone silent, and not on a slow one.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { requestBody, requestJson } from "../../www/common/requests.js";
import { openRecording } from "../../www/worker/opening.js";

const SILENCE_MS = 20000;

/** Gives its URL, and `asked`, which resolves to the first response for the test to write. */
async function startServer(t) {
    const server = createServer();
    await once(server.listen(0, "127.0.0.1"), "listening");
    t.after(() => server.close().closeAllConnections());
    t.mock.timers.enable({ apis: ["setTimeout"] });
    return { url: `http://127.0.0.1:${server.address().port}/replay`, asked: once(server, "request").then((it) => it[1]) };
}

test("a replay that never comes is given up", async (t) => {
    const { url, asked } = await startServer(t);
    const opening = openRecording(url, null, new AbortController().signal);
    await asked;
    t.mock.timers.tick(SILENCE_MS);
    await assert.rejects(opening, /the server does not answer/);
});

test("what a proxy answers in the server's place is put in words", async (t) => {
    const answers = { 200: /other than tilecast/, 404: /nothing at this address/, 502: /not running/, 504: /does not answer/, 522: /cannot get an answer/ };
    t.mock.method(globalThis, "fetch", async (status) => new Response("<html>", { status }));
    for (const [status, words] of Object.entries(answers)) await assert.rejects(requestJson(status, {}), words);
});

test("a body may take any time, until it stalls", async (t) => {
    const { url, asked } = await startServer(t);
    const requesting = requestBody(url, {});
    const response = await asked;
    response.flushHeaders();
    const reader = (await requesting).getReader();
    for (let piece = 0; piece < 3; piece++) {
        t.mock.timers.tick(SILENCE_MS - 1);
        response.write("a");
        assert.equal((await reader.read()).value.length, 1);
    }
    const reading = reader.read();
    await new Promise(setImmediate);
    t.mock.timers.tick(SILENCE_MS);
    await assert.rejects(reading, /the server does not answer/);
});
