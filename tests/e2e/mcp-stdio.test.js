// `tilecast mcp` as hosts start it and talk to it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { test } from "node:test";
import {
    BINARY, CONTROL_TOKEN, Program, ROOT, atEnd, blockInput, clickAt, controlledDesktop, desktopWithXterm, isolated,
    output, runTilecast, scratchFolder, startEventLog, startSway, stopAtEnd, until,
} from "../support/index.js";
import { SDKS } from "../support/mcp.js";
import { WorkFolder } from "./command-support.js";
import { stillServerFor, untilClients } from "./server-support.js";

const HOST = [process.execPath, join(ROOT, "tests/e2e/mcp-host.js")];
const withProgram = (env) => isolated({ env: { PATH: `${dirname(BINARY)}:${process.env.PATH}`, TILECAST_ENGINE: "cpu", ...env } });
const inRun = async (...command) => String(await output(BINARY, ["run", "--size=200x100", "--", ...command], withProgram()));

for (const era of Object.keys(SDKS)) {
    test(`the manual's configuration works under the ${era} SDK: with a cookie, in a run and on Wayland`, async (t) => {
        assert.match(await inRun("env", "-u", "TILECAST_URL", ...HOST, era), /click.* 200x100 pixels/);
        assert.match(await inRun("env", "-u", "DISPLAY", ...HOST, era), /click.* 200x100 pixels/);
        const sway = await stopAtEnd(t, startSway({ width: 400, height: 300 }));
        assert.match(String(await output(HOST[0], [HOST[1], era], withProgram(sway.env))), /click.* 400x300 pixels/);
    });
}

test("a screen that a shell has unset is not taken from the parent", async () => {
    const call = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"screenshot"}}';
    const script = `unset DISPLAY TILECAST_URL; echo '${call}' | tilecast mcp 2>&1; true`;
    assert.match(await inRun("sh", "-c", script), /DISPLAY/);
});

/** `tilecast mcp`, spoken to line by line. */
class Conversation extends Program {
    #text = "";

    constructor(args, env) {
        super(BINARY, ["mcp", "--control", ...args], isolated({ env }));
        this.child.stdout.setEncoding("utf8").on("data", (text) => (this.#text += text));
    }

    get replies() {
        return this.#text.split("\n").slice(0, -1).map((line) => JSON.parse(line));
    }

    send(...messages) {
        this.child.stdin.write(messages.map((each) => `${JSON.stringify(each)}\n`).join(""));
    }

    replyTo(id) {
        return until(() => this.replies.flat().find((reply) => reply.id === id) ?? null);
    }
}

const request = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });
const call = (id, name, args) => request(id, "tools/call", { name, arguments: args });
const cancel = (requestId) => request(undefined, "notifications/cancelled", { requestId });
const WAYS = {
    "by itself": ({ xvfb }) => new Conversation(["--engine=cpu", "--display", xvfb.display]),
    "through a server": ({ server }) => new Conversation(["--url", server.url], { TILECAST_URL_TOKEN: CONTROL_TOKEN }),
};

for (const [way, start] of Object.entries(WAYS)) {
    test(`${way}, a ping passes a running call, and a cancelled call neither acts nor answers`, async (t) => {
        const desktop = await controlledDesktop(t);
        const log = await stopAtEnd(t, startEventLog(desktop.xvfb));
        const mcp = await stopAtEnd(t, start(desktop));
        mcp.send(call(1, "screenshot"));
        await mcp.replyTo(1);
        mcp.send(call(2, "wait", { ms: 50000 }), call(3, "click", { x: 30, y: 30 }), request(4, "ping"));
        await mcp.replyTo(4);
        mcp.send(cancel(3), cancel(2), call(5, "click", { x: 50, y: 50 }));
        const { result } = await mcp.replyTo(5);
        await log.receives(...clickAt("50,50"));
        assert.deepEqual(mcp.replies.map(({ id }) => id), [1, 4, 5]);
        assert.equal(result.content[0].type, "image", "after a cancellation, the last picture is in doubt");
    });

    test(`${way}, a batch gets one line with a reply to each request`, async (t) => {
        const mcp = await stopAtEnd(t, start(await controlledDesktop(t)));
        mcp.send([request(1, "ping"), request(undefined, "notifications/initialized"), call(2, "windows"), 7], []);
        await until(() => mcp.replies.length === 2);
        const batch = mcp.replies.find(Array.isArray);
        assert.deepEqual(batch.map(({ id, error }) => id ?? error.code), [1, 2, -32600]);
        assert.deepEqual(Object.keys(mcp.replies.find((reply) => reply.error)), ["jsonrpc", "error"]);
    });
}

test("a call that waits at the server behind another client's batch is dropped when it is cancelled", async (t) => {
    const desktop = await desktopWithXterm(t);
    const mcp = await stopAtEnd(t, WAYS["through a server"](desktop));
    mcp.send(request(1, "ping"));
    await mcp.replyTo(1);
    const release = await blockInput(desktop);
    mcp.send(call(2, "type", { text: "cancelled" }));
    await untilClients(desktop.server, { waiting: 2 });
    mcp.send(cancel(2));
    await untilClients(desktop.server, { waiting: 1 });
    mcp.send(call(3, "type", { text: "wanted" }));
    await desktop.xterm.receives(`${await release()}wanted`);
    await mcp.replyTo(3);
});

async function replyFrom(url, env) {
    const input = JSON.stringify(call(1, "screenshot"));
    const { stdout } = await runTilecast(["mcp", "--url", url], { env: { TILECAST_URL_TOKEN: "secret", ...env }, input });
    return JSON.parse(String(stdout));
}

async function listen(t, handle) {
    const server = createServer(handle);
    await once(server.listen(0, "127.0.0.1"), "listening");
    atEnd(t, () => server.close());
    return `http://127.0.0.1:${server.address().port}`;
}

test("--url takes a Unix socket, and HTTPS with a certificate that is trusted", async (t) => {
    const [key, cert, socket] = ["key", "cert", "socket"].map((name) => join(scratchFolder(), name));
    const subject = ["-subj", "/CN=tilecast", "-addext", "subjectAltName=IP:127.0.0.1"];
    const curve = ["-pkeyopt", "ec_paramgen_curve:P-256"];
    await output("openssl", ["req", "-x509", "-newkey", "ec", ...curve, ...subject, "-nodes", "-keyout", key, "-out", cert]);
    const { url } = await stillServerFor(t, ["--tls-cert", cert, "--tls-key", key, "--token", "secret"]);
    const trusting = { SSL_CERT_FILE: cert, https_proxy: await listen(t, assert.fail), no_proxy: undefined, NO_PROXY: undefined };
    assert.equal((await replyFrom(url, trusting)).result.content[0].type, "image");
    assert.match((await replyFrom(url, { SSL_CERT_FILE: undefined })).error.message, /certificate/);
    await stillServerFor(t, ["--listen", `unix:${socket}`, "--token", "secret"]);
    assert.equal((await replyFrom(`unix:${socket}`)).result.content[0].type, "image");
});

test("the token follows no redirect, and goes to no proxy", async (t) => {
    let strayed = 0;
    const elsewhere = await listen(t, (_, response) => response.end(String(++strayed)));
    const url = await listen(t, (_, response) => response.writeHead(307, { Location: elsewhere }).end());
    const { error } = await replyFrom(url, { http_proxy: elsewhere, no_proxy: undefined, NO_PROXY: undefined });
    assert.match(error.message, /answered 307/);
    assert.equal(strayed, 0);
});

test("the refusal of a wrong --url quotes no token", async () => {
    for (const url of ["http://host:99999/?token=secret", "ftp://host/#token=secret", "http://me:secret@host/"]) {
        const { status, stderr } = await new WorkFolder().run(["mcp", "--url", url]);
        assert.equal(status, 2);
        assert.match(stderr, /url is ".*host/);
        assert.doesNotMatch(stderr, /secret/);
    }
});
