// The official clients of the Model Context Protocol.
import assert from "node:assert/strict";
import * as stateless from "@modelcontextprotocol/client";
import { StdioClientTransport as StatelessStdio } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { decodePng } from "./pictures.js";
import { atEnd } from "./processes.js";
import { BINARY } from "./tilecast.js";

const ABOUT = { name: "test", version: "1" };

export const SDKS = {
    handshake: { make: () => new Client(ABOUT), Http: StreamableHTTPClientTransport, Stdio: StdioClientTransport },
    stateless: {
        make: () => new stateless.Client(ABOUT, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
        Http: stateless.StreamableHTTPClientTransport,
        Stdio: StatelessStdio,
    },
};

async function connect(t, sdk, transport) {
    const client = sdk.make();
    await client.connect(transport);
    atEnd(t, () => client.close());
    const call = (name, args) => client.callTool({ name, arguments: args });
    const textOf = ({ content }) => content.find(({ type }) => type === "text").text;
    return {
        client,
        names: async () => (await client.listTools()).tools.map(({ name }) => name),
        /** Of a call that must succeed: `{text, picture}`. */
        async use(name, args) {
            const result = await call(name, args);
            assert.ok(!result.isError, textOf(result));
            const image = result.content.find(({ type }) => type === "image");
            return { text: textOf(result), picture: image && decodePng(Buffer.from(image.data, "base64")) };
        },
        /** The words of a call that must fail. */
        async refusal(name, args) {
            const result = await call(name, args);
            assert.ok(result.isError, name);
            return textOf(result);
        },
    };
}

export function mcpOverHttp(t, sdk, url, token) {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    return connect(t, sdk, new sdk.Http(new URL(url), { requestInit: { headers } }));
}

export function mcpOverStdio(t, sdk, args, env = {}) {
    return connect(t, sdk, new sdk.Stdio({ command: BINARY, args: ["mcp", ...args], env, stderr: "ignore" }));
}
