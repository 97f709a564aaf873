// An agent's whole task, through MCP and by names alone: it fills a table in Calc, formats it in a dialog and saves it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, atEnd, scratchFolder, until } from "../support/index.js";
import { SDKS } from "../support/mcp.js";

const PATIENT = { ms: 50000 };

/** As a host would start it, on a private desktop. `use` gives the text of a call that must succeed. */
async function connect(t, home) {
    const { make, Stdio } = SDKS.handshake;
    const client = make();
    const args = ["run", "--desktop", "--allow-launch", "--size=1280x800", "--", BINARY, "mcp", "--control"];
    await client.connect(new Stdio({ command: BINARY, args, env: { HOME: home, LC_ALL: "C.UTF-8", SAL_USE_VCLPLUGIN: "gtk3" } }));
    atEnd(t, () => client.close());
    return async function use(name, args = {}) {
        const { content, isError } = await client.callTool({ name, arguments: args }, undefined, { timeout: 120000 });
        const text = content.flatMap(({ text }) => text ?? []).join("\n");
        assert.ok(!isError, text);
        return text;
    };
}

const click = (on, more) => ({ do: "click", on, ...PATIENT, ...more });
const awaiting = (target) => ({ do: "wait", for: target, ...PATIENT });
const cell = (name) => ({ name, role: "table cell" });

test("a table is filled, formatted and saved in Calc", async (t) => {
    const home = scratchFolder();
    const file = join(home, "prices.fods");
    const use = await connect(t, home);
    await use("launch", { command: ["soffice", "--calc", "--norestore", "--nologo"] });
    await use("wait", { for: cell("A1"), ...PATIENT });
    assert.match(await use("elements"), /menu "File"/);
    const act = (...actions) => use("actions", { actions, picture: false });
    const type = (text) => ({ do: "type", text });

    const table = "Fruit\tPrice\nApples\t1.5\nPears\t2.25\nTotal\t=SUM(C3:C4)\n";
    const changes = await act(click(cell("B2")), type(table), awaiting({ ...cell("C5"), text: "3.75" }));
    assert.match(changes, /"C5" e\d+="3.75"/);
    assert.doesNotMatch(changes, /menu "File"/);

    const inDialog = (name, role) => ({ name, role, title: "Format Cells" });
    await act(click(cell("C3")), click(cell("C5"), { hold: "shift" }), click({ name: "Format", role: "menu" }), click({ name: "Cells" }));
    await act(click(inDialog("Numbers", "tab")), click(inDialog("Percent")), click(inDialog("Alignment", "tab")));
    await act(click(inDialog("Wrap text automatically")), click(inDialog("OK")), awaiting({ ...cell("C5"), text: "375%" }));

    await act(click({ name: "File", role: "menu" }), click({ name: "Save As" }));
    await act(click({ name: "Name", title: "Save" }), { do: "key", keys: "ctrl+a" }, type("prices.fods"), click({ name: "Save", title: "Save", role: "button" }));
    await use("wait", { for: { title: "prices.fods" }, ...PATIENT });

    const saved = await until(() => readFileSync(file, "utf8").match(/.*<\/office:document>/s)?.[0]);
    const cells = [...saved.matchAll(/<table:table-cell([^>]*)>\s*<text:p>(.*?)<\/text:p>/g)];
    assert.deepEqual(cells.map(([, , text]) => text), ["Fruit", "Price", "Apples", "150.00%", "Pears", "225.00%", "Total", "375.00%"]);
    const [, total] = cells.at(-1);
    assert.match(total, /table:formula="of:=SUM\(\[\.C3:\.C4\]\)"/);
    assert.match(saved, /<style:style [^>]*data-style-name[^>]*>\s*<style:table-cell-properties [^>]*fo:wrap-option="wrap"/);
});
