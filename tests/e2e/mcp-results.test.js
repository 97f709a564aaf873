// What a model is sent: which pictures, which words, and how much.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    CONTROL_TOKEN, assertSamePicture, clickAt, controlledDesktop, controlling, crop, desktopWithLog, noisePicture,
    seededPicture,
} from "../support/index.js";
import { SDKS, mcpOverHttp } from "../support/mcp.js";
import { screenPicture, untilClients } from "./server-support.js";

const HOST_LIMIT_BYTES = 1_000_000;
const connect = (t, server, query = "", token = CONTROL_TOKEN) => mcpOverHttp(t, SDKS.handshake, `${server.url}/mcp?${query}`, token);
const frameOf = ({ text }) => Number(text.match(/frame (\d+)/)[1]);

/** The content of a result that a host would take. */
async function smallResult(server, name, args, query = "") {
    const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
    const body = await server.bytes(`/mcp?${query}`, controlling("POST", JSON.stringify(message)));
    assert.ok(body.length < HOST_LIMIT_BYTES, `${name} gave ${body.length} bytes`);
    const { result } = JSON.parse(body);
    assert.ok(!result.isError, result.content[0].text);
    return result.content;
}

test("wait counts from the last picture of that token and view, or from a frame number", async (t) => {
    const { painter, server } = await controlledDesktop(t, { args: ["--token=view"] });
    const [mcp, otherView, otherToken] = [await connect(t, server), await connect(t, server, "width=99"), await connect(t, server, "", "view")];
    await painter.put(screenPicture(1));
    const first = await mcp.use("screenshot");
    await painter.put(screenPicture(2));
    await Promise.all([otherView.use("screenshot"), otherToken.use("screenshot"), mcp.use("zoom", { x: 0, y: 0, width: 9, height: 9 })]);
    const changed = await mcp.use("wait", { ms: 0 });
    assert.match(changed.text, /The screen changed/);
    assertSamePicture(changed.picture, screenPicture(2));

    const same = await mcp.use("wait", { ms: 10 });
    assert.deepEqual([same.picture, /did not change/.test(same.text)], [undefined, true]);
    assertSamePicture((await mcp.use("wait", { ms: 0, since: frameOf(first) })).picture, screenPicture(2));
});

test("an action that changes nothing gives words, unless the model lacks the present picture", async (t) => {
    const { painter, server } = await controlledDesktop(t);
    const mcp = await connect(t, server, "react=0");
    const move = (more) => mcp.use("move", { x: 1, y: 1, ...more });
    await painter.put(screenPicture(1));
    assertSamePicture((await move()).picture, screenPicture(1));
    assert.equal((await move()).picture, undefined);
    assertSamePicture((await mcp.use("screenshot")).picture, screenPicture(1));

    await painter.put(screenPicture(2));
    assert.equal((await move({ picture: false })).picture, undefined);
    const late = await move();
    assert.match(late.text, /did not change with this action, but it has since your last picture/);
    assertSamePicture(late.picture, screenPicture(2));
});

test("a call can wait longer than the default", async (t) => {
    const { painter, server } = await controlledDesktop(t);
    const mcp = await connect(t, server, "react=0&timeout=1");
    const moved = mcp.use("move", { x: 7, y: 7, wait_ms: 50000, stable_ms: 20 });
    await untilClients(server, { waiting: 1 });
    await server.json("/input", controlling("POST", []));
    await painter.put(screenPicture(1));
    assertSamePicture((await moved).picture, screenPicture(1));
});

test("several actions go in one call, and blank arguments count as absent", async (t) => {
    const { server, log } = await desktopWithLog(t);
    const mcp = await connect(t, server, "react=0");
    const blank = { button: "", hold: "", count: "", picture: "", wait_ms: "" };
    await mcp.use("click", { x: 5, y: 5, ...blank });
    await mcp.use("actions", { actions: [{ do: "down", button: "left", x: "9", y: 9, key: "" }], picture: "false" });
    await mcp.use("actions", { actions: JSON.stringify([{ do: "move", x: 30, y: 9 }, { do: "up" }]) });
    await mcp.use("key", { keys: "Tab", repeat: 2 });
    await log.receives(...clickAt("5,5"), "press 1 at 9,9", "release 1 at 30,9", "down Tab", "up Tab", "down Tab", "up Tab");
    assert.match(await mcp.refusal("actions", { actions: [{ do: "up" }, { do: "move", x: "left" }] }), /^action 1: x must be a number/);

    await mcp.use("clipboard", { text: "precious" });
    assert.equal((await mcp.use("clipboard", { text: "" })).text, "precious");
    assert.doesNotMatch(JSON.stringify(await mcp.client.listTools()), /additionalProperties/);
});

test("an error after actions says that they were performed", async (t) => {
    const { painter, server } = await controlledDesktop(t);
    const window = await painter.createWindow({ x: 0, y: 0, width: 50, height: 50 });
    const mcp = await connect(t, server, `window=${window}`);
    const refused = mcp.refusal("move", { x: 7, y: 7, wait_ms: 50000 });
    await untilClients(server, { waiting: 1 });
    await server.json("/input", controlling("POST", []));
    await painter.close(window);
    assert.match(await refused, /^Everything was performed, so do not repeat it/);
});

test("zoom counts from the screenshot, also under a crop that starts off the screen", async (t) => {
    const { painter, server } = await controlledDesktop(t);
    await painter.put(seededPicture(320, 200, 1));
    const mcp = await connect(t, server, "crop=-40,-30,140,130");
    const part = { x: 10, y: 20, width: 80, height: 70 };
    assertSamePicture((await mcp.use("zoom", part)).picture, crop((await mcp.use("screenshot")).picture, part));
});

test("no result is over 1 MB", async (t) => {
    const { painter, server } = await controlledDesktop(t, { screen: { width: 1280, height: 800 } });
    await painter.put(noisePicture(1280, 800, 1));
    for (const [name, args] of [["move", { x: 1, y: 1 }], ["screenshot"], ["zoom", { x: 0, y: 0, width: 1280, height: 800 }]]) {
        const [image, words] = await smallResult(server, name, args);
        assert.equal(image.mimeType, "image/jpeg");
        assert.match(words.text, /^1280x800 pixels.*It is a JPEG/);
    }

    const text = '\u0001"😀é'.repeat(200_000);
    await server.json("/clipboard", controlling("PUT", text));
    const [start, words] = await smallResult(server, "clipboard");
    assert.ok(start.text.length > 100_000 && text.startsWith(start.text));
    assert.match(words.text, /only the first/);

    for (let i = 0; i < 400; i++) await painter.createWindow({ x: i, y: 0, width: 9, height: 9 }, { title: "\u0001".repeat(255) });
    const { windows, not_listed: notListed } = JSON.parse((await smallResult(server, "windows"))[0].text);
    assert.deepEqual([windows.length, windows[0].x, notListed], [250, 399, 150]);
});

test("a batch over HTTP gets a reply to each request", async (t) => {
    const { server } = await controlledDesktop(t);
    const screenshot = (id) => ({ jsonrpc: "2.0", id, method: "tools/call", params: { name: "screenshot" } });
    const notification = { jsonrpc: "2.0", method: "notifications/initialized" };
    const replies = await server.json("/mcp", controlling("POST", [screenshot(1), notification, { id: 2 }, screenshot(3)]));
    assert.deepEqual(replies.map(({ id, result }) => [id, result?.content[0].type]), [[1, "image"], [2, undefined], [3, "image"]]);
    assert.equal((await server.fetch("/mcp", controlling("POST", [notification]))).status, 202);
    assert.match((await server.refusal("/mcp", 400, controlling("POST", Array(33).fill(notification)))).message, /at most 32/);
});
