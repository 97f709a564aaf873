// What the tests of steps share.
import assert from "node:assert/strict";
import { decodePng } from "../support/index.js";
import { WorkFolder } from "./command-support.js";

/** The lines that `decode` makes of a recording's bytes. `picture(name)` reads one of their pictures. */
export async function stepsIn(recording, expectedWarning = /^$/) {
    const folder = new WorkFolder();
    folder.write("recording", recording);
    const { status, stderr } = await folder.run(["decode", "recording", "-o", "out/steps.jsonl"]);
    assert.equal(status, 0, stderr);
    assert.match(stderr, expectedWarning);
    const lines = String(folder.read("out/steps.jsonl")).split("\n").slice(0, -1);
    return { steps: lines.map((line) => JSON.parse(line)), picture: (name) => decodePng(folder.read(`out/${name}`)) };
}

/** Calls an MCP tool through `send(path, options)`, and gives its result. */
export async function callTool(send, name, args, query = "") {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } });
    return (await (await send(`/mcp?${query}`, { method: "POST", body })).json()).result;
}

/** Those members of each object. */
export function pick(objects, ...names) {
    return objects.map((object) => Object.fromEntries(names.filter((name) => name in object).map((name) => [name, object[name]])));
}
