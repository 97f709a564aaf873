// Elements as targets, over HTTP and MCP, in a GTK form that says what was clicked.
import assert from "node:assert/strict";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { BINARY, PATIENCE_MS, Program, ROOT, isolated, scratchFolder, until } from "../support/index.js";
import { SDKS, mcpOverHttp } from "../support/mcp.js";

const lines = [];
let run, url, token;

async function ask(path, actions, status = 200) {
    const options = { headers: { Authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(2 * PATIENCE_MS) };
    const response = await fetch(url + path, actions ? { ...options, method: "POST", body: JSON.stringify(actions) } : options);
    const body = await response.json();
    assert.equal(response.status, status, body.error);
    return body;
}

const click = (on, ms = 60000) => ({ do: "click", on, ms });
const failureOf = async (action, status) => (await ask("/input", [action], status)).error;
const elementsOf = async (query) => (await ask(`/elements?${query}`)).elements;

/** Waits until exactly these buttons have been clicked since the last call. */
async function clicked(...names) {
    await until(() => assert.deepEqual(lines, names));
    lines.length = 0;
}

before(async () => {
    const command = ["/usr/bin/python3", join(ROOT, "tests/e2e/finding_form.py")];
    const env = { HOME: scratchFolder(), GSETTINGS_BACKEND: "memory" };
    run = new Program(BINARY, ["run", "--desktop", "--size=640x480", "--", ...command], isolated({ env }));
    createInterface(run.child.stdout).on("line", (line) => lines.push(line));
    await until(() => assert.ok(lines.length, run.stderr));
    [url, token] = lines.shift().split(" ");
    await ask("/elements?name=Open&until=found&timeout=60000");
});
after(() => run.stop());

test("names match as people type them, and a control comes before its label", async () => {
    await ask("/input", [click({ name: " save  as" }), click({ name: "SAVE AS...", role: "Button" }), click({ name: "größe" }), { do: "type", text: "12.5 cm" }]);
    await clicked("Save As…", "Save As…");
    const [entry] = await elementsOf("text=12.5&until=found&timeout=60000");
    assert.deepEqual([entry.role, entry.name], ["text", "Größe:"]);
    assert.deepEqual((await elementsOf("name=Größe")).map(({ role }) => role), ["label", "text"]);
    assert.deepEqual((await elementsOf("name=Größe&best")).map(({ ref }) => ref), [entry.ref]);
    for (const query of ["text=12", "name=Save", "name=Open&within=Other", "name=Open&crop=600,400,9,9"])
        assert.deepEqual(await elementsOf(query), [], query);
});

test("the reply has the members that /openapi.json describes", async () => {
    const { Element, Elements } = (await ask("/openapi.json")).components.schemas;
    const reply = await ask("/elements");
    assert.deepEqual([reply, reply.elements[0]].map(Object.keys), [Elements.required, Element.required]);
});

test("places count in the view's pixels", async () => {
    const [[whole], [inWindow], [halved]] = await Promise.all(["", "title=Form", "scale=0.5"].map((view) => elementsOf(`name=Open&${view}`)));
    assert.deepEqual([inWindow.x, inWindow.y, inWindow.width], [0, 0, whole.width]);
    assert.deepEqual([halved.x, halved.width], [whole.x, whole.width].map((length) => Math.round(length / 2)));
});

test("a missing or ambiguous element fails with what was nearest", async () => {
    assert.match(await failureOf(click({ name: "Opne" }, 0), 504), /no element with name "Opne".*Nearest: push button "Open" \(e\d+ at/);
    assert.match(await failureOf(click({ name: "Open", role: "menu" }, 0), 504), /Nearest: push button "Open"/);
    assert.match(await failureOf(click({ name: "Open", title: "Fomr" }, 0), 504), /No window has that title. Nearest: window "Form"/);
    const [, first] = (await failureOf(click({ name: "Twin" }), 409)).match(/2 matches: push button "Twin" \((e\d+)/);
    await ask("/input", [click({ name: "Twin", index: -1 }), click({ ref: first })]);
    await clicked("second twin", "first twin");
});

test("a click waits until its element is enabled", async () => {
    assert.match(await failureOf(click({ name: "Later" }, 0), 504), /"Later" .* is disabled/);
    await ask("/input", [click({ name: "Enable" }), click({ name: "Later" })]);
    await clicked("Enable", "Later");
});

test("a modal dialog blocks the elements behind it, and its own are meant first", async () => {
    await ask("/input", [click({ name: "Ask" }), { do: "wait", for: { name: "Open", title: "Question" }, ms: 60000 }]);
    assert.match(await failureOf(click({ name: "Enable" }, 0), 504), /is blocked by the dialog "Question"/);
    await ask("/input", [click({ name: "Open" }), { do: "wait", gone: { name: "Question" }, ms: 60000 }, click({ name: "Open" })]);
    await clicked("Ask", "the dialog's Open", "Open");
});

test("a tooltip that covers an element is made to go", async () => {
    await ask("/input", [click({ name: "Tip" })]);
    await until(async () => (await ask("/windows")).windows.some(({ type }) => type === "menu"));
    await ask("/input", [click({ name: "Open" })]);
    await clicked("Tip", "Open");
});

test("a model gets the elements as text, and after that only what its actions change", async (t) => {
    const { client, use, refusal } = await mcpOverHttp(t, SDKS.handshake, `${url}/mcp`, token);
    const textsOf = async (name, args) =>
        (await client.callTool({ name, arguments: { ...args, picture: false } })).content.map(({ text }) => text);
    assert.equal((await textsOf("click", { on: { name: "Größe" } })).length, 1);
    assert.doesNotMatch((await use("elements", { name: "Twin" })).text, /Open/);
    assert.equal((await use("elements", { title: "Nowhere" })).text, "No element matches: no window has that title.");
    assert.match((await use("elements", {})).text, /push button "Open" e\d+/);

    const [, changes] = await textsOf("actions", { actions: [{ do: "type", text: " wide" }, { do: "wait", for: { text: "wide" }, ms: 50000 }] });
    assert.match(changes, /wide/);
    assert.doesNotMatch(changes, /Open/);
    assert.match(await refusal("actions", { actions: [click({ name: "Open" }), click({ name: "Nothing" }, 0)] }),
        /^1 of 2 actions were performed, and nothing of the rest/);
    await clicked("Open");
    assert.ok(JSON.stringify(await client.listTools()).length < 12000);
});
