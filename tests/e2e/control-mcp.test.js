// /mcp and `tilecast mcp`.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import {
    CONTROL_TOKEN, assertSamePicture, atEnd, clickAt, controlledDesktop, controlling, imageSource, runTilecast, seededPicture,
    startEventLog, stopAtEnd,
} from "../support/index.js";
import { SDKS, mcpOverHttp, mcpOverStdio } from "../support/mcp.js";

const LOOKING = ["screenshot", "zoom", "wait", "windows"];
const WAYS = {
    http: (t, sdk, { server }) => mcpOverHttp(t, sdk, `${server.url}/mcp?width=160`, CONTROL_TOKEN),
    stdio: (t, sdk, { xvfb }) =>
        mcpOverStdio(t, sdk, ["--control", "--engine=cpu", "--width=160"], { DISPLAY: xvfb.display }),
    bridge: (t, sdk, { server }) =>
        mcpOverStdio(t, sdk, ["--control", "--width=160"], { TILECAST_URL: server.url, TILECAST_URL_TOKEN: CONTROL_TOKEN }),
};

for (const [era, sdk] of Object.entries(SDKS)) {
    for (const [way, connect] of Object.entries(WAYS)) {
        test(`the ${era} client looks and acts, by ${way}`, async (t) => {
            const desktop = await controlledDesktop(t);
            const log = await stopAtEnd(t, startEventLog(desktop.xvfb));
            const mcp = await connect(t, sdk, desktop);
            assert.equal((await mcp.names()).length, 14);
            const { picture, text } = await mcp.use("click", { x: 50, y: 40 });
            assert.match(text, /^160x100 pixels/);
            assertSamePicture(picture, await desktop.server.snapshot("width=160"));
            await log.receives(...clickAt("100,80"));
            await mcp.use("clipboard", { text: "世界" });
            assert.equal((await mcp.use("clipboard", {})).text, "世界");
            assert.equal(await mcp.refusal("click", { x: 160, y: 0 }), "the point 160,0 is outside the view, which is 160x100");
        });
    }
}

test("a large screen is shown at a model's size, and every tool counts in those pixels", async (t) => {
    const { xvfb, painter, server } = await controlledDesktop(t, { screen: { width: 2560, height: 1440 } });
    const mcp = await mcpOverHttp(t, SDKS.handshake, `${server.url}/mcp?react=0`, CONTROL_TOKEN);
    const window = await painter.createWindow({ x: 200, y: 100, width: 600, height: 400 }, { title: "Note" });
    await painter.put(seededPicture(600, 400, 1), 0, 0, window);
    assertSamePicture((await mcp.use("screenshot")).picture, await server.snapshot("width=1280"));
    const place = { x: 100, y: 50, width: 300, height: 200 };
    assert.deepEqual(JSON.parse((await mcp.use("windows")).text).windows, [{ title: "Note", ...place }]);
    assertSamePicture((await mcp.use("zoom", place)).picture, seededPicture(600, 400, 1));
    assert.match((await mcp.use("wait", { ms: 10 })).text, /did not change/);

    const log = await stopAtEnd(t, startEventLog(xvfb));
    await mcp.use("move", { x: "300", y: "200" });
    await mcp.use("scroll", { dy: -1, x: null });
    await mcp.use("drag", { path: "[[300, 200], [400, 300]]" });
    await mcp.use("type", { text: "a" });
    await mcp.use("key", { keys: "Tab" });
    await log.receives(...clickAt("600,400", 4), "press 1 at 600,400", "release 1 at 800,600",
        "down a", "up a", "down Tab", "up Tab");
});

test("windows that share a title are listed with their ids", async (t) => {
    const { painter, server } = await controlledDesktop(t);
    const mcp = await mcpOverHttp(t, SDKS.handshake, `${server.url}/mcp`, CONTROL_TOKEN);
    for (const title of ["Twin", "Single", "Twin"]) await painter.createWindow({ x: 0, y: 0, width: 50, height: 50 }, { title });
    const [lower, , upper] = (await server.json("/windows")).windows;
    const { windows } = JSON.parse((await mcp.use("windows")).text);
    assert.deepEqual(windows.map(({ title, id }) => [title, id]), [["Twin", upper.id], ["Single", undefined], ["Twin", lower.id]]);
});

test("a source that lists no windows has none", async (t) => {
    const mcp = await mcpOverStdio(t, SDKS.handshake, ["--engine=cpu", ...imageSource(seededPicture(64, 64, 1))]);
    assert.equal((await mcp.use("windows")).text, '{"windows":[]}');
});

test("a bad argument is a tool error that says what would do", async (t) => {
    const { server } = await controlledDesktop(t);
    const mcp = await mcpOverHttp(t, SDKS.handshake, `${server.url}/mcp`, CONTROL_TOKEN);
    for (const [name, args, reason] of [
        ["click", { coordinate: [1, 2] }, /no argument "coordinate": it takes x, y, on, button/],
        ["screenshot", { do: "click" }, /it takes none/],
        ["move", { x: 1 }, /x and y must both be numbers/],
        ["move", { x: "left", y: 1 }, /x must be a number/],
        ["type", { text: 7 }, /text must be a string/],
        ["key", { keys: "ctrl+nokey" }, /nokey/],
        ["zoom", { x: 900, y: 0, width: 9, height: 9 }, /outside the screenshot, which is 320x200/],
        ["wait", { ms: -1 }, /from 0 to/],
    ])
        assert.match(await mcp.refusal(name, args), reason);
    await assert.rejects(mcp.use("teleport"), /no such tool/);
});

test("without control, only the tools that look are listed or run", async (t) => {
    const { xvfb, server } = await controlledDesktop(t, { args: ["--token", "view"] });
    for (const mcp of [
        await mcpOverHttp(t, SDKS.stateless, `${server.url}/mcp`, "view"),
        await mcpOverStdio(t, SDKS.handshake, ["--display", xvfb.display, "--engine=cpu"]),
        await mcpOverStdio(t, SDKS.handshake, ["--engine=cpu"], { DISPLAY: xvfb.display, TILECAST_CONTROL_TOKEN: CONTROL_TOKEN }),
        await mcpOverStdio(t, SDKS.stateless, [], { TILECAST_URL: server.url, TILECAST_URL_TOKEN: CONTROL_TOKEN }),
    ]) {
        assert.deepEqual(await mcp.names(), LOOKING);
        assert.match(await mcp.refusal("click", {}), /control/);
        await mcp.use("screenshot");
    }
    await server.refusal("/mcp", 401, { method: "POST", body: "{}" });
    await assert.rejects(mcpOverStdio(t, SDKS.handshake, ["--url", server.url]), /401: a token is needed/);
});

test("a token goes only to the server that it was given with", async (t) => {
    const tokens = [];
    const other = createServer((request, response) => {
        tokens.push(request.headers.authorization);
        response.writeHead(202).end();
    });
    await once(other.listen(0, "127.0.0.1"), "listening");
    atEnd(t, () => other.close());
    const url = `http://127.0.0.1:${other.address().port}`;
    const input = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}';
    for (const [args, env, expected] of [
        [["--url", url], { TILECAST_CONTROL_TOKEN: CONTROL_TOKEN, TILECAST_TOKEN: "view" }, undefined],
        [[], { TILECAST_URL: url, TILECAST_URL_TOKEN: "own", TILECAST_CONTROL_TOKEN: CONTROL_TOKEN }, "Bearer own"],
        [["--url", url], { TILECAST_URL: "http://127.0.0.1:9", TILECAST_URL_TOKEN: "of-a-run" }, undefined],
        [["--url", `${url}/b/`], { TILECAST_URL: `${url}/a/`, TILECAST_URL_TOKEN: "of-a" }, undefined],
        [["--url", `${url}/mcp?width=9`], { TILECAST_URL: url, TILECAST_URL_TOKEN: "own" }, "Bearer own"],
        [["--url", url], { TILECAST_URL_TOKEN: "own" }, "Bearer own"],
    ]) {
        await runTilecast(["mcp", "--control", ...args], { env, input });
        assert.deepEqual(tokens.splice(0), [expected], JSON.stringify([args, env]));
    }
});

test("messages that break the protocol get its errors", async (t) => {
    const { server } = await controlledDesktop(t);
    const meta = (version) => ({
        _meta: { "io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {} },
    });
    const message = (method, params) => JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
    const headers = (method) => ({ "MCP-Protocol-Version": "2026-07-28", "Mcp-Method": method });
    for (const [body, sent, status, code] of [
        ["{", {}, 400, -32700],
        ["[]", {}, 400, -32600],
        [message("prompts/list"), {}, 200, -32601],
        [message("prompts/list", meta("2026-07-28")), headers("prompts/list"), 404, -32601],
        [message("tools/list", meta("2026-07-28")), headers("ping"), 400, -32020],
        [message("tools/list", meta("1900-01-01")), {}, 400, -32022],
        [message("tools/list"), headers("tools/list"), 400, -32602],
    ]) {
        const response = await server.fetch("/mcp", controlling("POST", body, sent));
        assert.deepEqual([response.status, (await response.json()).error.code], [status, code], body);
    }
    const notification = '{"jsonrpc": "2.0", "method": "notifications/initialized"}';
    assert.equal((await server.fetch("/mcp", controlling("POST", notification))).status, 202);
    await server.refusal("/mcp", 405);
    await server.refusal("/mcp", 401, controlling("POST", notification, { Authorization: "Bearer typo" }));
});

test("`tilecast mcp` answers each line, and ends with its input", async (t) => {
    const { xvfb } = await controlledDesktop(t);
    const input = '\ufeff{"jsonrpc":"2.0","id":1,"method":"ping"}\r\n\r\nnonsense\n{"jsonrpc":"2.0","id":"z","method":"ping"}';
    const { status, stdout } = await runTilecast(["mcp", "--engine=cpu", "--display", xvfb.display], { input });
    assert.equal(status, 0);
    assert.deepEqual(String(stdout).trim().split("\n").map((line) => JSON.parse(line).id), [1, undefined, "z"]);
});
