// The clipboard, with xclip, xterm and an editor at the other end.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Program, act, controlledDesktop, controlling, keeper, output, startXterm, until } from "../support/index.js";

const LARGE = "Grüße, 世界 🙂\n".repeat(60_000);
const read = async (server, query = "") => String(await server.bytes(`/clipboard?${query}`, controlling("GET")));
const write = (server, text) => server.json("/clipboard", controlling("PUT", text));


/** It offers that one type. */
async function startOwner(t, { xvfb }, data, { type = "UTF8_STRING", selection = "clipboard" } = {}) {
    const env = { DISPLAY: xvfb.display };
    const xclip = await keeper(t)(new Program("xclip", ["-quiet", "-selection", selection, "-t", type], { env }));
    xclip.child.stdin.end(data);
    const offered = (target) => output("xclip", ["-o", "-selection", selection, "-t", target], { env });
    await until(async () => String(await offered("TARGETS")) === `TARGETS\n${type}\n` && (await offered(type)).equals(Buffer.from(data)));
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
        assert.ok((await read(server)) === `${text}!`);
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

test("text of any type and charset is read as UTF-8", async (t) => {
    const desktop = await controlledDesktop(t);
    const latin1 = (text) => Buffer.from(text, "latin1");
    for (const [type, data, text] of [
        ["text/plain", "Grüße", "Grüße"],
        ["text/plain;charset=utf-8", "世界", "世界"],
        ['TEXT/PLAIN; charset="UTF-8"', "世界", "世界"],
        ["STRING", latin1("café"), "café"],
        ["STRING", latin1("é".repeat(2_000_000)), "é".repeat(2_000_000)],
        ["text/plain;charset=ISO-8859-15", latin1("5 \xa4"), "5 €"],
        ["text/plain;charset=utf-16", Buffer.from("\ufeffa🙂", "utf16le"), "a🙂"],
        ["COMPOUND_TEXT", latin1("caf\xe9 \x1b-L\xd4\xd0"), "café да"],
        ["image/png", latin1("\x89PNG"), ""],
    ]) {
        await startOwner(t, desktop, data, { type });
        assert.ok((await read(desktop.server)) === text, type);
    }
});

test("text that is not in the charset that it claims is refused", async (t) => {
    const desktop = await controlledDesktop(t);
    for (const [type, words] of [
        ["UTF8_STRING", /not UTF-8/],
        ["text/plain", /not UTF-8/],
        ["text/plain;charset=us-ascii", /claims to be us-ascii/],
        ["text/plain;charset=nonesuch", /nonesuch, which is unknown/],
    ]) {
        await startOwner(t, desktop, Buffer.from("café", "latin1"), { type });
        assert.match(await desktop.server.refusal("/clipboard", 501, controlling("GET")), words);
    }
});

test("an owner that never answers gets a timeout, and control goes on", async (t) => {
    const desktop = await controlledDesktop(t);
    (await startOwner(t, desktop, "frozen")).signal("SIGSTOP");
    assert.match(await desktop.server.refusal("/clipboard", 504, controlling("GET")), /answer/);
    await write(desktop.server, "ours");
    assert.equal(await read(desktop.server), "ours");
});
