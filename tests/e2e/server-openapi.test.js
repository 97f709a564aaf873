// Holds /openapi.json against the server that makes it, and tries the names that a query may have.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { CONTROL_FLAGS, controlling, encodePng } from "../support/index.js";
import { HEIGHT, WIDTH, desktopFor, screenPicture, stillServerFor } from "./server-support.js";

const VIEW = ["monitor", "window", "window_key", "title", "crop", "cursor", "scale", "width", "height", "fit", "gray"];
const WAITING = ["after", "stable", "idle", "tolerance", "ignore", "timeout", "on_timeout", "react", "until"];
/** These displays have no accessibility bus. finding-elements.test.js holds that route to its description. */
const canSucceed = ({ path }) => path !== "/elements";
const ajv = new Ajv({ strict: false, validateFormats: false });

async function apiOf(server) {
    // The description leaves objects open to later fields. This server must send exactly those that it names.
    const api = JSON.parse(await server.bytes("/openapi.json"), (_, node) =>
        node?.properties ? { required: Object.keys(node.properties), ...node, additionalProperties: false } : node,
    );
    const resolve = (node) => node.$ref?.split("/").slice(1).reduce((parent, key) => parent[key], api) ?? node;
    const contentOf = ({ requestBody }) => (requestBody ? Object.entries(resolve(requestBody).content)[0] : []);
    const bodyOf = ([type, { example } = {}]) =>
        type === "application/json" ? JSON.stringify(example) : type && (example ?? encodePng(screenPicture(2)));
    delete api.paths["/control"]; // It is a WebSocket, which control-socket.test.js tries.
    const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
        Object.entries(methods).map(([method, operation]) => ({
            ...operation,
            path,
            options: controlling(method.toUpperCase(), bodyOf(contentOf(operation))),
            names: (operation.parameters ?? []).map((parameter) => resolve(parameter).name),
            isPage: operation.responses[200] && !operation.responses[200].headers["X-Ignored"],
        })),
    );
    function assertFits(value, schema, where) {
        assert.ok(ajv.validate({ ...schema, components: api.components }, value), `${where}: ${ajv.errorsText()}`);
    }
    return { operations, parameters: Object.values(api.components.parameters), assertFits };
}

async function headOf(server, url, options) {
    const response = await server.fetch(url, options);
    await response.body?.cancel();
    assert.ok(response.ok, `${url}: ${response.status}`);
    return response.headers;
}

test("every route takes the parameters, and gives the reply, that are described", async (t) => {
    const { painter, server } = await desktopFor(t, ["--history=5", "--wall=/a/", ...CONTROL_FLAGS]);
    const { operations, parameters, assertFits } = await apiOf(server);
    const window = await painter.createWindow({ x: 0, y: 0, width: WIDTH, height: HEIGHT }, { title: "Editor" });
    const actual = { window, window_key: (await server.json("/screen")).windows[0].key };
    for (const { name, example, schema } of parameters) assertFits(example, schema, name);

    for (const { path, options, names, responses, isPage } of operations.filter(canSucceed)) {
        if (responses[204]) {
            assert.equal((await server.fetch(path, options)).status, 204);
            continue;
        }
        const [[type, { schema }]] = Object.entries(responses[200].content);
        const waiting = Object.entries({ stable: 0, react: 0, idle: 1 }).filter(([name]) => names.includes(name));
        const headers = await headOf(server, `${path}?${new URLSearchParams(waiting)}&unknown`, options);
        assert.ok(headers.get("content-type").startsWith(type), path);
        // Only a shortened clip has X-Clip-Missing.
        const always = Object.keys(responses[200].headers).filter((name) => name !== "X-Clip-Missing");
        for (const name of always) assert.ok(headers.has(name), `${path}: ${name}`);
        if (schema) assertFits(await server.json(path, options), schema, path);
        if (isPage) continue;

        const refused = [...VIEW, ...WAITING].filter((name) => !names.includes(name));
        for (const rivals of [
            ["monitor", "title", "scale", "seconds"],
            ["window", "window_key", "title", "width", "height", "from", "to"],
            ["window", "window_key", "monitor", "scale", "seconds"],
        ]) {
            const sent = parameters.filter(({ name }) => !rivals.includes(name) && !refused.includes(name));
            actual.until = { "/find": "gone", "/windows": "found" }[path] ?? "match";
            const query = new URLSearchParams(Object.fromEntries(sent.map(({ name, example }) => [name, actual[name] ?? example])));
            const foreign = [...query.keys()].filter((name) => !names.includes(name));
            assert.equal((await headOf(server, `${path}?${query}`, options)).get("x-ignored"), foreign.join(", "), path);
        }
    }
});

test("every route that is not described as open needs the token", async (t) => {
    const { server } = await desktopFor(t, ["--token", "sesame", ...CONTROL_FLAGS]);
    for (const { path, options, security } of (await apiOf(server)).operations) {
        const { status } = await server.fetch(path, { ...options, headers: {} });
        assert.equal(status, security?.length === 0 ? 200 : 401, path);
    }
});

test("the manual names every route and parameter", async (t) => {
    const { operations, parameters } = await apiOf(await stillServerFor(t));
    const manual = ["http", "control"].map((page) => readFileSync(new URL(`../../docs/${page}.md`, import.meta.url))).join();
    for (const name of [...operations.map(({ path }) => path), ...parameters.map(({ name }) => name)])
        assert.match(manual, new RegExp(`[\`? ]${name}[\`=]`), name);
});

test("a misspelt parameter is refused, with the right name", async (t) => {
    const server = await stillServerFor(t);
    for (const [url, meant] of [
        ["/snapshot.png?corp=0,0,9,9", "crop"],
        ["/snapshot.png?stabel=300", "stable"],
        ["/snapshot.png?t=1&STABEL=300", "stable"],
        ["/snapshot.png?grey", "gray"],
        ["/snapshot.png?fti=exact", "fit"],
        ["/snapshot.png?on-timeout=fail", "on_timeout"],
        ["/snapshot.png?onTimeout=fail", "on_timeout"],
        ["/snapshot.png?stable_ms=300", "stable"],
        ["/snapshot.png?ignore[]=0,0,9,9", "ignore"],
        ["/snapshot.png?gray&amp;width=9", "width"],
        ["/snapshot.png?gray&amp;amp;heigth=9", "height"],
        ["/snapshot.png??width=9", "width"],
        ["/snapshot.png?gray&%20width=9", "width"],
        ["/snapshot.png?width%3D9", "width"],
        ["/snapshot.jpg?qualty=9", "quality"],
        ["/?action=stream&fsp=5", "fps"],
        ["/replay?form=0", "from"],
    ])
        assert.match(await server.refusal(url, 400), new RegExp(`^unknown parameter .*; did you mean "${meant}"\\?$`), url);
});

test("a view or waiting parameter is refused by each route that would drop it, before any work", async (t) => {
    const { server } = await desktopFor(t, ["--history=5", ...CONTROL_FLAGS]);
    const { pointer } = await server.json("/screen");
    for (const { path, options, names } of (await apiOf(server)).operations.filter(({ isPage }) => !isPage)) {
        for (const name of [...VIEW, ...WAITING].filter((name) => !names.includes(name))) {
            const error = await server.refusal(`${path}?${name}=1`, 400, options);
            assert.ok(error.startsWith(`${path} does not take "${name}"; did you mean /`), error);
        }
    }
    const move = controlling("POST", [{ do: "move", x: 0, y: 0 }]);
    assert.match(await server.refusal("/input?stable=300", 400, move), /did you mean \/input.png/);
    assert.equal((await (await server.fetch("/input?widht=9", move)).json()).actions, 0);
    assert.deepEqual((await server.json("/screen")).pointer, pointer);
});

test("cache busters, and what the viewer's address may hold, pass on every route", async (t) => {
    const { server } = await desktopFor(t, ["--history=5", ...CONTROL_FLAGS]);
    const names = `t _ v ts cb r n id rand rnd random time timestamp date nocache cache cacheBust ver version nonce key seq
        1798230071 zoom panel flash exact replay still at`.split(/\s+/);
    for (const { path, options, isPage } of (await apiOf(server)).operations.filter(canSucceed)) {
        const query = names.map((name) => `${name}=1`).join("&") + (isPage ? "&corp=1&stable=1" : "");
        assert.equal((await headOf(server, `${path}?${query}`, options)).get("x-ignored"), isPage ? null : names.join(", "), path);
    }
    assert.equal((await headOf(server, "/snapshot.png?WIDTH=9&fps=5&bitrate=64")).get("x-ignored"), "fps, bitrate");
});
