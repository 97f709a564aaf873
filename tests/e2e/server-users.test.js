// With no token, only the server's own user and root get in. Acting as another user takes root.
import assert from "node:assert/strict";
import { chmodSync, copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
    BINARY, CONTROL_FLAGS, CONTROL_TOKEN, Program, isolated, openStream, output, scratchFolder, stopAtEnd, until,
} from "../support/index.js";
import { ask, stillServerFor, stillSource } from "./server-support.js";

const AS_ROOT = { skip: process.getuid() !== 0 && "it needs root" };
const [ALICE, BOB] = [61001, 61002];
const REFUSAL = /only the user who started tilecast.*--token.*--no-auth/;

async function curlAs(uid, url, ...args) {
    const text = await output("curl", ["-qsS", "--noproxy", "*", "-w", "%{http_code}", ...args, url], { uid, gid: uid });
    return { status: Number(text.subarray(-3)), body: String(text.subarray(0, -3)) };
}

/** A server that `wrapper` starts from a copy of the program, which any user can reach. */
async function serverUnder(t, wrapper, args = []) {
    const folder = scratchFolder();
    chmodSync(folder, 0o755);
    copyFileSync(BINARY, join(folder, "tilecast"));
    const [command, ...rest] = [...wrapper, join(folder, "tilecast"), "--engine=cpu", "--source=image:-", "--listen=0", ...args];
    const server = await stopAtEnd(t, new Program(command, rest, isolated({ cwd: folder })));
    server.child.stdin.end(readFileSync(stillSource().at(-1).slice("image:".length)));
    const [, url] = await until(() => server.stderr.match(/serving (\S+)\n/));
    return Object.assign(server, { url: new URL(url) });
}

test("another user gets nothing of the screen, on any kind of loopback address", AS_ROOT, async (t) => {
    for (const listen of ["127.0.0.1:0", "127.0.0.7:0", "[::1]:0", "localhost:0"]) {
        const { url } = await stillServerFor(t, ["--listen", listen, "--history=5"]);
        assert.equal((await curlAs(0, `${url}/snapshot.png`)).status, 200, listen);
        for (const path of ["/snapshot.png", "/stream", "/replay", "/screen", "/stats", "/?action=snapshot"]) {
            const { status, body } = await curlAs(BOB, url + path);
            assert.equal(status, 403, listen + path);
            assert.match(body, REFUSAL);
        }
        assert.equal((await curlAs(BOB, `${url}/mcp`, "-d", "{}")).status, 403);
        assert.equal((await curlAs(BOB, `${url}/healthz`)).status, 200);
    }
});

test("a user's server admits that user and root", AS_ROOT, async (t) => {
    const { url } = await serverUnder(t, ["setpriv", `--reuid=${ALICE}`, `--regid=${ALICE}`, "--clear-groups"]);
    const mapped = url.href.replace("127.0.0.1", "[::ffff:127.0.0.1]");
    for (const [uid, status] of [[ALICE, 200], [0, 200], [BOB, 403]]) {
        for (const base of [url, mapped]) assert.equal((await curlAs(uid, `${base}stats`)).status, status, `${uid} ${base}`);
    }
});

test("a token or --no-auth admits others, and a control token only those who have it", AS_ROOT, async (t) => {
    const statusOf = async (flags, ...args) => (await curlAs(BOB, `${(await stillServerFor(t, flags)).url}/stats`, ...args)).status;
    assert.equal(await statusOf(["--no-auth"]), 200);
    assert.equal(await statusOf(["--token=sesame"], "--oauth2-bearer", "sesame"), 200);
    assert.equal(await statusOf(CONTROL_FLAGS), 403);
    assert.equal(await statusOf(CONTROL_FLAGS, "--oauth2-bearer", CONTROL_TOKEN), 200);
});

test("a connection that was closed before it was read does not pass for root's", AS_ROOT, async (t) => {
    const server = await stillServerFor(t);
    const stream = await stopAtEnd(t, openStream(server));
    const request = "POST /mark HTTP/1.0\r\nContent-Length: 3\r\n\r\nBob";
    server.signal("SIGSTOP");
    await output("bash", ["-c", 'printf %s "$0" > "/dev/tcp/127.0.0.1/$1"', request, new URL(server.url).port], { uid: BOB });
    server.signal("SIGCONT");
    await server.json("/stats");
    await server.json("/mark", { method: "POST", body: "root" });
    await until(() => stream.events.some(({ text }) => text === "root"));
    assert.ok(!stream.events.some(({ text }) => text === "Bob"));
});

test("a proxy that runs as our own user does not lend that to its clients", async (t) => {
    const [guarded, open] = [await stillServerFor(t), await stillServerFor(t, ["--no-auth"])];
    for (const name of ["Forwarded", "X-Forwarded-For", "X-Real-IP"]) {
        const headers = { [name]: "192.0.2.1" };
        assert.match(await guarded.refusal("/snapshot.png", 403, { headers }), REFUSAL);
        await open.json("/stats", { headers });
    }
});

test("where the kernel cannot tell users apart, the printed URL has a token", async (t) => {
    const { url, stderr } = await serverUnder(t, ["unshare", "--user"]);
    assert.match(stderr, /cannot be told apart/);
    assert.match(url.search, /^\?token=[\da-f]{32}$/);
    assert.equal((await ask(`${url.origin}/stats`)).status, 401);
    assert.equal((await ask(`${url.origin}/stats${url.search}`)).status, 200);
});

test("a desktop tells a user with no name what D-Bus needs", AS_ROOT, async (t) => {
    const folder = scratchFolder();
    chmodSync(folder, 0o755);
    copyFileSync(BINARY, join(folder, "tilecast"));
    const run = await stopAtEnd(t, new Program(join(folder, "tilecast"), ["run", "--desktop", "true"], isolated({ cwd: folder, uid: BOB })));
    await until(() => assert.match(run.stderr, RegExp(`add user ${BOB} to /etc/passwd`)));
});
