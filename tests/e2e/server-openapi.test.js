// Holds docs/openapi.json against a running server. tests/unit/test_openapi.c checks its routes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { CONTROL_FLAGS, controlling, encodePng } from "../support/index.js";
import { HEIGHT, WIDTH, desktopFor, scene } from "./server-support.js";

const read = (name) => readFileSync(new URL(`../../docs/${name}`, import.meta.url), "utf8");
// The description leaves objects open to later fields. This server must send exactly those that it names.
const api = JSON.parse(read("openapi.json"), (_, node) =>
    node?.properties ? { required: Object.keys(node.properties), ...node, additionalProperties: false } : node,
);
const ajv = new Ajv({ strict: false, validateFormats: false });

function bodyOf({ requestBody }) {
    if (!requestBody) return undefined;
    const [[type, { example }]] = Object.entries(resolve(requestBody).content);
    return type === "application/json" ? JSON.stringify(example) : (example ?? encodePng(scene(2)));
}

const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
        path,
        options: controlling(method.toUpperCase(), bodyOf(operation)),
        ...operation,
    })),
);

function resolve(node) {
    const keys = node.$ref?.split("/").slice(1);
    return keys ? keys.reduce((parent, key) => parent[key], api) : node;
}

function assertFits(value, schema, where) {
    assert.ok(ajv.validate({ ...schema, components: api.components }, value), `${where}: ${ajv.errorsText()}`);
}

test("every route takes the parameters, and gives the reply, that are described", async (t) => {
    const { painter, server } = await desktopFor(t, ["--history=5", "--wall=/a/", ...CONTROL_FLAGS]);
    const place = { x: 0, y: 0, width: WIDTH, height: HEIGHT };
    const window = await painter.createWindow(place, { title: "Editor" });
    const actual = { window, window_key: (await server.json("/screen")).windows[0].key };
    const headOf = async (url, options) => {
        const response = await server.fetch(url, options);
        await response.body.cancel();
        assert.equal(response.status, 200, url);
        return response.headers;
    };
    for (const { path, options, parameters = [], responses } of operations) {
        if (responses[204]) {
            assert.equal((await server.fetch(path, options)).status, 204);
            continue;
        }
        const [[type, { schema }]] = Object.entries(responses[200].content);
        const headers = await headOf(`${path}?stable=0&react=0&idle=1&unknown`, options);
        assert.ok(headers.get("content-type").startsWith(type), path);
        // Only a shortened clip has X-Clip-Missing.
        const always = Object.keys(responses[200].headers ?? {}).filter((name) => name !== "X-Clip-Missing");
        for (const name of always) assert.ok(headers.has(name), `${path}: ${name}`);
        if (schema) assertFits(await server.json(path, options), schema, path);
        if (type === "text/html" || path === "/openapi.json") continue;

        const names = parameters.map((parameter) => resolve(parameter).name);
        for (const rivals of [
            ["monitor", "title", "scale", "seconds"],
            ["window", "window_key", "title", "width", "height", "from", "to"],
            ["window", "window_key", "monitor", "scale", "seconds"],
        ]) {
            const all = Object.values(api.components.parameters).filter(
                ({ name }) => !rivals.includes(name),
            );
            const query = all.map(({ name, example }) => [name, actual[name] ?? example]);
            const reply = await headOf(`${path}?${new URLSearchParams(query)}`, options);
            const foreign = query.map(([name]) => name).filter((name) => !names.includes(name));
            assert.equal(reply.get("x-ignored"), foreign.join(", "), path);
        }
    }
});

test("every route that is not described as open needs the token", async (t) => {
    const { server } = await desktopFor(t, ["--token", "sesame", ...CONTROL_FLAGS]);
    for (const { path, options, security } of operations) {
        const { status } = await server.fetch(path, { ...options, headers: {} });
        assert.equal(status, security?.length === 0 ? 200 : 401, path);
    }
});

test("the manual names every route and parameter", () => {
    const manual = read("http.md") + read("control.md");
    for (const name of [...Object.keys(api.paths), ...Object.keys(api.components.parameters)])
        assert.match(manual, new RegExp(`[\`? ]${name}[\`=]`), name);
});
