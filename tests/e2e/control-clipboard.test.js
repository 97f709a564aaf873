// The clipboard, with xclip and xterm at the other end.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Program, act, controlledDesktop, controlling, keeper, startXterm, until } from "../support/index.js";

const LARGE = "Grüße, 世界 🙂\n".repeat(60_000);
const read = async (server, query = "") => String(await server.bytes(`/clipboard?${query}`, controlling("GET")));
const write = (server, text) => server.json("/clipboard", controlling("PUT", text));

async function startOwner(t, { xvfb, server }, text) {
    const args = ["-quiet", "-selection", "clipboard"];
    const xclip = await keeper(t)(new Program("xclip", args, { env: { DISPLAY: xvfb.display } }));
    xclip.child.stdin.end(text);
    await until(async () => (await read(server)) === text);
    return xclip;
}

test("text goes both ways, at over 1 MB too", async (t) => {
    const desktop = await controlledDesktop(t);
    const { xvfb, server } = desktop;
    assert.equal(await read(server), "");
    for (const text of ["é\r\n", LARGE]) {
        assert.deepEqual(await write(server, text), { bytes: Buffer.byteLength(text) });
        assert.ok((await xvfb.client("xclip", "-o", "-selection", "clipboard")) === text);
        assert.ok((await read(server)) === text);
        await startOwner(t, desktop, `${text}!`);
    }
    assert.match(await server.refusal("/clipboard", 400, controlling("PUT", Buffer.of(0xff))), /UTF-8/);
});

test("xterm pastes what was put there, and gives what is selected in it", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    const xterm = await keeper(t)(startXterm(xvfb));
    await write(server, LARGE);
    await act(server, [{ do: "key", keys: "shift+Insert" }]);
    await xterm.receives(LARGE);
    await act(server, [{ do: "click", x: 12, y: 8, count: 2 }]);
    await until(async () => assert.equal(await read(server, "selection=primary"), "shown"));
});

test("an owner that never answers gets a timeout, and control goes on", async (t) => {
    const desktop = await controlledDesktop(t);
    (await startOwner(t, desktop, "frozen")).signal("SIGSTOP");
    assert.match(await desktop.server.refusal("/clipboard", 504, controlling("GET")), /answer/);
    await write(desktop.server, "ours");
    assert.equal(await read(desktop.server), "ours");
});
