// Drives a real Chromium through the display.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    CONTROL_TOKEN, act, colourAt, controlledDesktop, controlling, foreignText, key, stopAtEnd, until,
} from "../support/index.js";
import { SDKS, mcpOverHttp } from "../support/mcp.js";
import { startTextBox } from "../support/text-box.js";

const CLEAR = [{ do: "click", x: 400, y: 400 }, key("ctrl+a"), key("Delete")];

async function chromiumFor(t, screen, html) {
    const desktop = await controlledDesktop(t, { screen });
    return { ...desktop, box: await stopAtEnd(t, startTextBox(desktop.xvfb, html)) };
}

test("text arrives exactly, whatever the layout, and the clipboard goes both ways", async (t) => {
    const { xvfb, server, box } = await chromiumFor(t, { width: 800, height: 600 });
    await box.page.locator("textarea").evaluate((area) => (area.style.background = "#ffff80"));
    await until(async () => colourAt(await server.snapshot("crop=400,400,1,1"), 0, 0) === 0xffff80);
    const mixed = "Grüße, QWERTY azm 123 @#{}~^`'\" é€ Привет 世界 🙂\nend";
    for (const [layout, text] of [["us", mixed], ["fr", mixed], ["us", foreignText(2500, 400) + "Ab c\n".repeat(500)]]) {
        await xvfb.client("setxkbmap", layout);
        await act(server, [...CLEAR, key("Caps_Lock"), { do: "type", text }, key("Caps_Lock")]);
        await until(async () => assert.equal(await box.text(), text));
    }
    const large = `${"é".repeat(99)}\n`.repeat(5500);
    await server.json("/clipboard", controlling("PUT", large));
    await act(server, [...CLEAR, key("ctrl+v")]);
    await until(async () => (await box.text()) === large);
    await act(server, [{ do: "type", text: "!" }, key("ctrl+a"), key("ctrl+c")]);
    await until(async () => String(await server.bytes("/clipboard", controlling("GET"))) === `${large}!`);
});

/** The middle of what has that colour. */
function find(picture, colour) {
    const points = [];
    for (let y = 0; y < picture.height; y++)
        for (let x = 0; x < picture.width; x++) if (colourAt(picture, x, y) === colour) points.push({ x, y });
    const mean = (axis) => Math.round(points.reduce((sum, point) => sum + point[axis], 0) / points.length);
    return points.length > 100 ? { x: mean("x"), y: mean("y") } : null;
}

test("a form is filled in and submitted through MCP alone", async (t) => {
    const form = `<meta charset="utf-8"><style>* { font-size: 30px; border: 0 }</style>
        <form onsubmit="event.preventDefault(); document.body.style.background = '#00ff00';
            document.title = JSON.stringify(Object.fromEntries(new FormData(this)))">
        <p><input name="name" style="background: #ffff00"> <input name="city"> <input type="checkbox" name="agrees">
        <p><button style="background: #00ffff; margin: 300px">Send</button></form>`;
    const { server } = await chromiumFor(t, { width: 1920, height: 1080 }, form);
    const mcp = await mcpOverHttp(t, SDKS.handshake, `${server.url}/mcp`, CONTROL_TOKEN);
    const see = (colour) => until(async () => find((await mcp.use("screenshot")).picture, colour));
    await mcp.use("click", await see(0xffff00));
    await mcp.use("type", { text: "Zoë\t東京\t" });
    await mcp.use("key", { keys: "space" });
    await mcp.use("click", await see(0x00ffff));
    await see(0x00ff00);
    await until(async () => {
        const { windows } = JSON.parse((await mcp.use("windows")).text);
        assert.ok(windows.some(({ title }) => title.startsWith('{"name":"Zoë","city":"東京","agrees":"on"}')));
    });
});
