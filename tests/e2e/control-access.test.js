// Who may use the mouse, the keyboard and the clipboard.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    CONTROL_FLAGS,
    CONTROL_TOKEN,
    controlledDesktop,
    controlling,
    runTilecast,
} from "../support/index.js";
import { desktopFor, stillServerFor } from "./server-support.js";

const ROUTES = [
    ["POST", "/input", "[]"],
    ["POST", "/input.png?react=0", "[]"],
    ["POST", "/input.jpg?react=0", "[]"],
    ["PUT", "/clipboard", "text"],
    ["GET", "/clipboard"],
];
const bearer = (token) => ({ Authorization: `Bearer ${token}` });

async function assertAll(server, status, headers, query = "") {
    for (const [method, path, body] of ROUTES) {
        const url = path + (path.includes("?") ? "&" : "?") + query;
        const response = await server.fetch(url, { method, body, headers });
        assert.equal(response.status, status, `${method} ${url} ${JSON.stringify(headers)}`);
        assert.doesNotMatch(response.headers.get("www-authenticate") ?? "", /Basic/);
    }
}

test("control is off unless it is asked for", async (t) => {
    const { server } = await desktopFor(t);
    await assertAll(server, 403, bearer(CONTROL_TOKEN));
    assert.equal((await server.json("/stats")).control, false);
});

test("only the control token, as a bearer, controls; it views too, and is never logged", async (t) => {
    const { server } = await controlledDesktop(t, { args: ["--token", "view"] });
    await assertAll(server, 200, bearer(CONTROL_TOKEN));
    await assertAll(server, 403, bearer("view"));
    await assertAll(server, 401, {});
    await assertAll(server, 401, bearer(`${CONTROL_TOKEN}x`));
    await assertAll(server, 401, {}, `token=${CONTROL_TOKEN}`);
    await assertAll(server, 401, { Cookie: `token=${CONTROL_TOKEN}` });
    await assertAll(server, 401, { Authorization: `Basic ${btoa(`a:${CONTROL_TOKEN}`)}` });
    assert.equal((await server.json("/stats", controlling("GET"))).control, true);
    await server.refusal(`/stats?token=${CONTROL_TOKEN}`, 401);
    assert.ok(!server.stderr.includes(CONTROL_TOKEN));
});

test("a page on a foreign origin is refused, even with the token", async (t) => {
    const { server } = await controlledDesktop(t, { args: ["--allow-origin", "https://friend.example"] });
    const from = (Origin) => ({ ...bearer(CONTROL_TOKEN), Origin });
    await assertAll(server, 403, from("https://foe.example"));
    await assertAll(server, 403, from("null"));
    await assertAll(server, 200, from(server.url));
    await assertAll(server, 200, from("https://friend.example"));
    await server.refusal("/mcp", 403, controlling("POST", "{}", from("https://foe.example")));
});

test("a weak token, or a confined server, is refused at the start", async () => {
    for (const [args, reason] of [
        [["--control-token", "short"], /too short/],
        [[...CONTROL_FLAGS, "--token", CONTROL_TOKEN], /same as the view token/],
        [[...CONTROL_FLAGS, "--crop", "0,0,9,9"], /cannot be confined/],
        [[...CONTROL_FLAGS, "--window", "7"], /cannot be confined/],
        [["mcp", "--control", "--monitor", "0"], /cannot be confined/],
    ]) {
        const { status, stderr } = await runTilecast(args);
        assert.equal(status, 2);
        assert.match(stderr, reason);
    }
});

test("a file takes no input, and a route names all of its methods", async (t) => {
    const server = await stillServerFor(t, CONTROL_FLAGS);
    assert.match(await server.refusal("/input", 501, controlling("POST", [])), /only a display/);
    const response = await server.fetch("/clipboard", controlling("POST", "text"));
    assert.equal(response.status, 405);
    assert.equal(response.headers.get("allow"), "GET, HEAD, PUT, OPTIONS");
});
