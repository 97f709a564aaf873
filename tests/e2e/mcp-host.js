// An MCP host. It starts the server of the manual's first configuration through an official SDK,
// and prints the names of the tools and the words of a screenshot.
import { readFileSync } from "node:fs";
import { SDKS } from "../support/mcp.js";

const manual = readFileSync(new URL("../../docs/agents.md", import.meta.url), "utf8");
const sdk = SDKS[process.argv[2]];
const client = sdk.make();
await client.connect(new sdk.Stdio(JSON.parse(manual.match(/```json\n(.*?)```/s)[1]).mcpServers.screen));
const { tools } = await client.listTools();
const { content } = await client.callTool({ name: "screenshot" });
console.log(tools.map(({ name }) => name).join(" "), content.at(-1).text);
await client.close();
