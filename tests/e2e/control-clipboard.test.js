// The clipboard, with xclip, xterm and an editor at the other end.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    act, assertTellsOfCopies, controlledDesktop, controlling, copyTo, desktopWithXterm, key, noisePng, pasteFrom, startEditor,
    startXterm, stopAtEnd, until,
} from "../support/index.js";

const LARGE = "Grüße, 世界 🙂\n".repeat(60_000);
/** In an xterm. A double click would have a time limit. */
const SELECT_FIRST_WORD = [{ do: "down", button: "left", x: 3, y: 8 }, { do: "move", x: 33, y: 8 }, { do: "up" }];
const read = async (server, query = "") => String(await server.bytes(`/clipboard?${query}`, controlling("GET")));
const write = (server, text) => server.json("/clipboard", controlling("PUT", text));

test("text goes both ways, at over 1 MB too", async (t) => {
    const desktop = await controlledDesktop(t);
    const { xvfb, server } = desktop;
    assert.equal(await read(server), "");
    for (const text of ["é\r\n", LARGE]) {
        assert.deepEqual(await write(server, text), { bytes: Buffer.byteLength(text) });
        assert.ok((await xvfb.client("xclip", "-o", "-selection", "clipboard")) === text);
        assert.ok((await read(server)) === text);
        await copyTo(t, desktop.xvfb, `${text}!`);
        assert.ok((await read(server)) === `${text}!`);
    }
    assert.match(await server.refusal("/clipboard", 400, controlling("PUT", Buffer.of(0xff))), /UTF-8/);
    await assertTellsOfCopies(t, server, (text) => copyTo(t, xvfb, text));
});

test("pictures go both ways, at over 1 MB too, and only to a client that asks", async (t) => {
    const desktop = await controlledDesktop(t);
    const { xvfb, server } = desktop;
    async function readAs(accept) {
        const reply = await server.fetch("/clipboard", controlling("GET", undefined, { Accept: accept }));
        return [reply.headers.get("Content-Type"), Buffer.from(await reply.arrayBuffer())];
    }
    const text = (value) => ["text/plain; charset=utf-8", Buffer.from(value)];
    for (const side of [1, 700]) {
        const [ours, theirs] = [noisePng(side), noisePng(side)];
        await write(server, "old");
        assert.deepEqual(await readAs("image/png, text/plain"), text("old"));
        assert.match(await server.refusal("/clipboard", 406, controlling("GET", undefined, { Accept: "image/png" })), /no PNG/);
        assert.deepEqual(await write(server, ours), { bytes: ours.length });
        assert.equal(String(await pasteFrom(xvfb, "TARGETS")), "TARGETS\nTIMESTAMP\nimage/png\nMULTIPLE\n");
        assert.ok((await pasteFrom(xvfb, "image/png")).equals(ours));
        assert.deepEqual(await readAs("*/*"), text(""));
        await copyTo(t, desktop.xvfb, theirs, { type: "image/png" });
        for (const accept of ["image/png", "image/*", "text/plain, image/png"]) {
            const [type, data] = await readAs(accept);
            assert.ok(type === "image/png" && data.equals(theirs), accept);
        }
    }

    const cut = noisePng(9).subarray(0, -5);
    for (const body of [cut, "text", ""]) {
        const init = controlling("PUT", body, { "Content-Type": "image/png" });
        assert.match(await server.refusal("/clipboard", 400, init), /not a whole PNG/);
    }
    await copyTo(t, desktop.xvfb, cut, { type: "image/png" });
    assert.match(await server.refusal("/clipboard", 501, controlling("GET", undefined, { Accept: "image/png" })), /not a whole one/);
});

test("xterm pastes what was put there, and gives what is selected in it", async (t) => {
    const { server, xterm } = await desktopWithXterm(t);
    await write(server, LARGE);
    await act(server, [{ do: "key", keys: "shift+Insert" }]);
    await xterm.receives(LARGE);
    await act(server, SELECT_FIRST_WORD);
    await until(async () => assert.equal(await read(server, "selection=primary"), "shown"));
});

test("a paste replaces what is selected in an editor, and a terminal gets the same text", async (t) => {
    const { xvfb, server, xterm } = await desktopWithXterm(t, { screen: { width: 1100, height: 600 } });
    const editor = await stopAtEnd(t, startEditor(xvfb, 400));
    for (const [before, text, keys] of [["old", "new", "ctrl+v"], ["new", "newer", "shift+Insert"]]) {
        await editor.press("ctrl+a");
        await editor.hasSelected(before);
        await write(server, text);
        await act(server, [key(keys)]);
        await editor.holds(text);
    }

    for (const paste of [key("shift+Insert"), { do: "click", button: "middle" }]) {
        await editor.press("ctrl+a");
        await editor.hasSelected("newer");
        await write(server, `by ${paste.do}`);
        await act(server, [{ do: "move", x: 100, y: 100 }, paste]);
        await xterm.receives(`by ${paste.do}`);
    }
});

test("an editor that is slow to select its text still has it replaced", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    const editor = await stopAtEnd(t, startEditor(xvfb));
    editor.signal("SIGSTOP");
    await editor.press("ctrl+a");
    await write(server, "new");
    editor.signal("SIGCONT");
    await editor.hasSelected("old");
    await act(server, [key("ctrl+v")]);
    await editor.holds("new");
});

test("a terminal pastes the later of what was put there and what was selected", async (t) => {
    const desktop = await controlledDesktop(t);
    const { xvfb, server } = desktop;
    const xterm = await stopAtEnd(t, startXterm(xvfb));
    await act(server, SELECT_FIRST_WORD);
    await until(async () => assert.equal(await read(server, "selection=primary"), "shown"));
    await write(server, "put");
    await act(server, [key("shift+Insert")]);
    await xterm.receives("put");

    await write(server, "put again");
    assert.equal(await xvfb.client("xclip", "-o"), "put again");
    await copyTo(t, desktop.xvfb, "selected", { selection: "primary" });
    await act(server, [key("shift+Insert"), { do: "click", button: "middle" }]);
    await xterm.receives("selectedselected");

    await server.json("/clipboard?selection=primary", controlling("PUT", "at once"));
    assert.equal(await xvfb.client("xclip", "-o"), "at once");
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
        await copyTo(t, desktop.xvfb, data, { type });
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
        await copyTo(t, desktop.xvfb, Buffer.from("café", "latin1"), { type });
        assert.match(await desktop.server.refusal("/clipboard", 501, controlling("GET")), words);
    }
});

const ASK_FOR_MULTIPLE = `
from Xlib import X, display
screen = display.Display()
atom = screen.intern_atom
window = screen.screen().root.create_window(0, 0, 1, 1, 0, 0)
pairs = ["UTF8_STRING", "first", "image/png", "second", "MULTIPLE", "list", "STRING", "third"]
window.change_property(atom("list"), atom("ATOM_PAIR"), 32, [atom(name) for name in pairs])
window.convert_selection(atom("CLIPBOARD"), atom("MULTIPLE"), atom("list"), X.CurrentTime)
assert screen.next_event().property == atom("list")
for place in window.get_full_property(atom("list"), X.AnyPropertyType).value[1::2]:
    print(window.get_full_property(place, X.AnyPropertyType).value.hex() if place else "refused")
`;

test("a program may ask for several types at once", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    await write(server, "é");
    assert.match(await xvfb.client("xclip", "-o", "-selection", "clipboard", "-t", "TARGETS"), /^MULTIPLE$/m);
    assert.equal(await xvfb.client("/usr/bin/python3", "-c", ASK_FOR_MULTIPLE), "c3a9\nrefused\nrefused\ne9\n");
});

test("an owner that never answers gets a timeout, and control goes on", async (t) => {
    const desktop = await controlledDesktop(t);
    (await copyTo(t, desktop.xvfb, "frozen")).signal("SIGSTOP");
    assert.match(await desktop.server.refusal("/clipboard", 504, controlling("GET")), /answer/);
    await write(desktop.server, "ours");
    assert.equal(await read(desktop.server), "ours");
});
