// The virtual keyboard and pointer, and the clipboard, on sway.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { CONTROL_FLAGS, CONTROL_TOKEN, NEWER_SWAY, act, assertTellsOfCopies, controlling, foreignText, noisePng, startEventLog, startSway, startTilecast, startXterm, stopAtEnd, until } from "../support/index.js";
import { SDKS, mcpOverHttp } from "../support/mcp.js";

/** The client starts first, on a seat that has no devices yet. */
async function controlled(t, start, screen) {
    const keep = (starting) => stopAtEnd(t, starting);
    const sway = await keep(startSway(screen));
    const client = await keep(start(sway));
    await until(async () => /"pid"/.test(await sway.client("swaymsg", ["-t", "get_tree"])));
    const serve = () => startTilecast(["--engine=cpu", ...CONTROL_FLAGS], { env: sway.env });
    return { sway, client, server: await keep(serve()), serve, keep };
}

const xwaylandOf = (sway) => ({ display: sway.env.DISPLAY, width: 320, height: 200, client: (command, ...args) => sway.client(command, args) });

function pidOfXwayland(sway) {
    const isOurs = (pid) => {
        try {
            return readFileSync(`/proc/${pid}/cmdline`, "utf8").startsWith(`Xwayland\0${sway.env.DISPLAY}\0`);
        } catch {
            return false; // it has ended, or is no process
        }
    };
    return Number(readdirSync("/proc").find(isOurs));
}

const click = (at, button = 272) => [`press ${button} at ${at}`, `release ${button} at ${at}`];

test("text arrives exactly, from the first key, whatever is locked or held", async (t) => {
    const { client, server } = await controlled(t, (sway) => sway.startTerminal());
    const texts = ["First <key> & ~all~\n\tGrüße, ÄÖÜ € Привет 😀👍🏽", foreignText(1500, 700), "a|B".repeat(300)];
    for (const text of texts) {
        await act(server, [{ do: "type", text }]);
        await client.receives(text);
    }
    await act(server, [
        { do: "key", keys: "capslock" },
        { do: "down", key: "shift" },
        { do: "type", text: "aBü" },
        { do: "up", key: "shift" },
        { do: "key", keys: "q" },
        { do: "key", keys: "capslock" },
        { do: "key", keys: "shift+x" },
        { do: "key", keys: "ctrl+a" },
        { do: "key", keys: "é" },
        { do: "key", keys: "Left" },
    ]);
    await client.receives("aBüQX\x01é\x1b[D");
});

test("an X program that reads late gets each character as it was meant", async (t) => {
    const { client, server } = await controlled(t, (sway) => startXterm(xwaylandOf(sway)), { xwayland: true });
    await act(server, [{ do: "type", text: "-" }]);
    await client.receives("-");
    client.signal("SIGSTOP");
    const texts = ["Müller", "Muñoz", "Orléans", "Привет", foreignText(550, 550)];
    for (const text of texts) await act(server, [{ do: "type", text }, { do: "key", keys: "Tab" }]);
    await act(server, [{ do: "key", keys: "ß" }, { do: "key", keys: "shift+ç" }]);
    client.signal("SIGCONT");
    await client.receives(`${texts.join("\t")}\tßç`);
});

test("a late Xwayland does not stamp a key that is pressed twice as auto-repeat", async (t) => {
    const { sway, client, server } = await controlled(t, (each) => startEventLog(xwaylandOf(each)), { xwayland: true });
    const pid = pidOfXwayland(sway);
    await act(server, [{ do: "key", keys: "a" }]);
    await client.receives("down a", "up a");
    for (const [key, action] of [["l", { do: "type", text: "ll" }], ["Down", { do: "key", keys: "Down", repeat: 2 }]]) {
        process.kill(pid, "SIGSTOP");
        setTimeout(() => process.kill(pid, "SIGCONT"), 300);
        await act(server, [action]);
        await client.receives(...Array(2).fill([`down ${key}`, `up ${key}`]).flat());
        const [first, second] = client.pressed("time").slice(-2);
        assert.ok(second - first > 1, `${key} at ${first} and ${second}`);
    }
    // It also falls behind by itself, while it waits for a new keymap to be compiled.
    for (const [letter, key] of [["λ", "U03BB"], ["ж", "U0436"]]) {
        await act(server, [{ do: "type", text: `a${letter}${letter}` }]);
        await client.receives("down a", "up a", ...Array(2).fill([`down ${key}`, `up ${key}`]).flat());
        const [first, second] = client.pressed("time").slice(-2);
        assert.ok(second - first > 1, `${letter} at ${first} and ${second}`);
    }
});

test("a program that stops reading is not overrun, and the error says how much it was given", async (t) => {
    const { client, server } = await controlled(t, (sway) => sway.startTerminal());
    await act(server, [{ do: "type", text: "-" }]);
    await client.receives("-");
    client.signal("SIGSTOP");
    const text = "aB".repeat(3000);
    const reply = await server.fetch("/input", controlling("POST", [{ do: "type", text }]));
    const { error, characters } = await reply.json();
    assert.equal(reply.status, 504);
    assert.match(error, /has not read its input/);
    client.signal("SIGCONT");
    await act(server, [{ do: "type", text: "." }]);
    await client.receives(`${text.slice(0, characters)}.`);
});

test("a drag waits for a program that has stopped reading", async (t) => {
    const { client, server } = await controlled(t, (sway) => sway.startEventLog());
    await act(server, [{ do: "click", x: 9, y: 8 }]);
    await client.receives(...click("9,8"));
    client.signal("SIGSTOP");
    const done = act(server, [{ do: "drag", path: [[20, 30], [200, 150]] }]);
    // The pause is the fault under test: it is longer than a drag.
    assert.equal(await Promise.race([done, sleep(2000, "waiting")]), "waiting");
    client.signal("SIGCONT");
    await done;
    await client.receives("press 272 at 20,30", "release 272 at 200,150");
});

test("what a killed server held comes up, at the latest when the next one starts", async (t) => {
    const { client, serve, keep } = await controlled(t, (sway) => sway.startEventLog());
    const killed = await serve();
    await act(killed, [{ do: "down", x: 9, y: 8, button: "left" }, { do: "down", key: "ctrl" }]);
    await client.receives("press 272 at 9,8", "down Control_L");
    killed.signal("SIGKILL");
    const release = ["release 272 at 9,8"];
    // A newer sway releases the button by itself.
    await client.receives("up Control_L", ...(NEWER_SWAY ? release : []));
    const next = await keep(serve());
    await act(next, [{ do: "click", x: 20, y: 30 }]);
    await client.receives(...(NEWER_SWAY ? [] : release), ...click("20,30"));
});

test("the mouse hits its pixel, on scaled and turned outputs too", async (t) => {
    const { sway, client, server } = await controlled(t, (each) => each.startEventLog());
    await act(server, [
        { do: "click", x: 0, y: 0 },
        { do: "click", x: 319, y: 199, button: "right" },
        { do: "scroll", dy: 2 },
        { do: "scroll", dx: -1 },
    ]);
    await client.receives(...click("0,0"), ...click("319,199", 273), "scroll vertical 1", "scroll vertical 1", "scroll horizontal -1");
    await sway.tell("create_output");
    await sway.tell("output HEADLESS-2 mode 100x100 position -100 0; output HEADLESS-1 position 0 0 scale 2 transform 90");
    await until(async () => assert.equal((await server.json("/screen")).width, 300));
    await server.snapshot("stable=200");
    await act(server, [{ do: "click", x: 41, y: 301 }], "monitor=HEADLESS-1");
    await client.receives(...click("20,150"));
});

test("what is held comes up when the server stops", async (t) => {
    const { client, server } = await controlled(t, (sway) => sway.startEventLog());
    await act(server, [{ do: "down", x: 9, y: 8, button: "left" }, { do: "down", key: "ctrl" }]);
    await client.receives("press 272 at 9,8", "down Control_L");
    await server.stop();
    await client.receives("up Control_L", "release 272 at 9,8");
});

test("the clipboard works both ways, at 1 MB too, and a silent owner is a timeout", async (t) => {
    const { sway, server, keep } = await controlled(t, (each) => each.startTerminal());
    const read = async (query = "") => String(await server.bytes(`/clipboard?${query}`, controlling("GET")));
    assert.equal(await read(), "");
    for (const text of ["Grüße 😀\n", foreignText(5000, 5000).repeat(70)]) {
        await server.json("/clipboard", controlling("PUT", text));
        assert.equal(String(await sway.client("wl-paste", ["-n"])), text);
        assert.equal(String(await sway.client("wl-paste", ["-n", "--primary"])), text);
        assert.equal(await read(), text);
        const owner = await keep(sway.launch("wl-copy", ["--foreground", "--type", "text/plain"]));
        owner.child.stdin.end(`${text}!`);
        await until(async () => assert.ok((await read()) === `${text}!`));
        assert.equal(await read("selection=primary"), text);
        owner.signal("SIGSTOP");
        if (text.length < 100) assert.match(await server.refusal("/clipboard", 504, controlling("GET")), /does not answer/);
    }

    const [ours, theirs] = [noisePng(500), noisePng(500)];
    await server.json("/clipboard", controlling("PUT", ours));
    for (const selection of [[], ["--primary"]]) assert.equal(String(await sway.client("wl-paste", ["-l", ...selection])), "image/png\n");
    assert.ok((await sway.client("wl-paste", [])).equals(ours));
    (await keep(sway.launch("wl-copy", ["--foreground", "--type", "image/png"]))).child.stdin.end(theirs);
    await until(async () => (await server.bytes("/clipboard", controlling("GET", undefined, { Accept: "image/png" }))).equals(theirs));
    assert.equal(await read(), "");
    await assertTellsOfCopies(t, server, (text) => keep(sway.launch("wl-copy", ["--foreground", text])));
});

test("a program keeps its selection until ours is pasted, and another charset is converted", async (t) => {
    const { sway, client, server, keep } = await controlled(t, (each) => each.startTerminal());
    const selected = async () => String(await server.bytes("/clipboard?selection=primary", controlling("GET")));
    for (const paste of [{ do: "key", keys: "shift+Insert" }, { do: "click", x: 50, y: 50, button: "middle" }]) {
        // In lower case, wl-copy would offer it as UTF-8 too.
        const owner = await keep(sway.launch("wl-copy", ["--foreground", "--primary", "--type", "Text/Plain;charset=koi8-r"]));
        owner.child.stdin.end(Buffer.from("e4c1", "hex"));
        await until(async () => assert.equal(await selected(), "Да"));
        await server.json("/clipboard", controlling("PUT", "ours"));
        assert.equal(await selected(), "Да");
        await act(server, [paste]);
        await client.receives("ours");
    }
});

test("just after input, the primary selection is left for a program that may be selecting its text", async (t) => {
    const { sway, client, server } = await controlled(t, (each) => each.startTerminal());
    await act(server, [{ do: "key", keys: "a" }]);
    await server.json("/clipboard", controlling("PUT", "ours"));
    await assert.rejects(sway.client("wl-paste", ["--primary"]), /No selection|Nothing is copied/);
    assert.equal(String(await server.bytes("/clipboard?selection=primary", controlling("GET"))), "ours");
    await server.json("/clipboard", controlling("PUT", "later"));
    await act(server, [{ do: "key", keys: "shift+Insert" }]);
    await client.receives("alater");
});

test("an agent sees the windows' titles, and clicks and types in the pixels of its picture", async (t) => {
    const { client, server } = await controlled(t, (sway) => sway.startTerminal(["--title", "Привет"]));
    const mcp = await mcpOverHttp(t, SDKS.handshake, `${server.url}/mcp`, CONTROL_TOKEN);
    await until(async () => assert.deepEqual(JSON.parse((await mcp.use("windows")).text), { windows: [{ title: "Привет", focused: true }] }));
    const { width, height } = (await mcp.use("screenshot")).picture;
    await mcp.use("click", { x: width >> 1, y: height >> 1 });
    await mcp.use("type", { text: "Zoë" });
    await client.receives("Zoë");
});
