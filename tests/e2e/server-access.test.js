// The token, the Host check, other origins, HTTPS and Unix sockets.
import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { request as secureRequest } from "node:https";
import { join } from "node:path";
import { test } from "node:test";
import {
    assertSamePicture, decodePictures, decodePng, output, runTilecast, scratchFolder, startTilecast,
} from "../support/index.js";
import { ask, screenPicture, stillServerFor, stillSource } from "./server-support.js";

const TOKEN = "s3cret+/=";
const FRIEND = "https://friend.example";
const basic = (text) => `Basic ${Buffer.from(text).toString("base64")}`;

test("the token is taken in three ways, and nothing else will do", async (t) => {
    const server = await stillServerFor(t, ["--token", TOKEN]);
    const status = async (query, Authorization = "") =>
        (await ask(`${server.url}/snapshot.png?${query}`, { headers: { Authorization } })).status;
    assert.equal(await status("", `Bearer ${TOKEN}`), 200);
    assert.equal(await status("", `bearer  ${TOKEN}`), 200);
    assert.equal(await status("", basic(`anyone:${TOKEN}`)), 200);
    assert.equal(await status("", basic(`:${TOKEN}`)), 200);
    assert.equal(await status(`token=${encodeURIComponent(TOKEN)}`), 200);
    assert.equal(await status(`token=${TOKEN}`), 200);
    for (const wrong of ["", TOKEN.slice(0, -1), TOKEN + TOKEN, TOKEN.toUpperCase()]) {
        assert.equal(await status(`token=${encodeURIComponent(wrong)}`), 401);
        assert.equal(await status("", `Bearer ${wrong}`), 401);
        assert.equal(await status("", basic(`${TOKEN}:${wrong}`)), 401);
    }
    assert.equal(await status(`token=${TOKEN}%00more`), 401);
    assert.equal(await status("", "Basic !!!"), 401);

    const query = `?token=${encodeURIComponent(TOKEN)}`;
    const told = [await server.bytes(`/stats${query}`), await server.bytes(`/metrics${query}`)];
    await server.stop();
    assert.doesNotMatch(told.join() + server.stderr, /s3cret/);
});

test("only the viewer's files and /healthz go without the token", async (t) => {
    const server = await stillServerFor(t, ["--token", TOKEN, "--history", 5]);
    for (const path of ["/?action=snapshot", "/?action=stream", "/wall.json", "/replay"])
        assert.match(await server.refusal(path, 401), /a token is needed/);
    assert.deepEqual(await server.json("/healthz"), { ok: true });
    for (const path of ["/", "/wall", "/tilecast-view.js", "/decoder.js"]) {
        const { status, headers } = await server.fetch(path);
        assert.equal(status, 200, path);
        assert.match(headers.get("content-type"), path.endsWith(".js") ? /javascript/ : /html/);
        assert.match(headers.get("content-security-policy"), /default-src 'none'.*ancestors 'none'/);
        assert.equal(headers.get("referrer-policy"), "no-referrer");
        const known = { headers: { "If-None-Match": headers.get("etag") } };
        assert.equal((await server.fetch(path, known)).status, 304);
    }
    for (const coding of ["gzip", "identity"]) {
        const reply = await server.fetch("/decoder.js", { headers: { "Accept-Encoding": coding } });
        assert.equal(reply.headers.get("content-encoding") ?? "identity", coding);
        const module = await import(`data:text/javascript,${encodeURIComponent(await reply.text())}`);
        assert.deepEqual(Object.keys(module), ["CorruptStream", "Decoder"]);
    }

    const challenge = async (headers) =>
        (await ask(`${server.url}/stats`, { headers })).headers["www-authenticate"];
    assert.match(await challenge({}), /^Basic /);
    assert.doesNotMatch(await challenge({ "X-Requested-With": "tilecast" }), /Basic/);
});

test("/healthz gives the cause only to those who may know it", async (t) => {
    const server = await stillServerFor(t, ["--token", "sesame", "--source", "raw:8x8:-"]);
    assert.equal(await server.refusal("/healthz", 503), "the source is offline");
    assert.match(await server.refusal("/healthz?token=sesame", 503), /first frame/);
    const { status, headers } = await server.fetch("/stream?token=sesame");
    assert.deepEqual([status, headers.get("retry-after")], [503, "1"]);
});

test("an address that others can reach needs a token or --no-auth", async () => {
    const { status, stderr } = await runTilecast([...stillSource(), "--listen", "0.0.0.0:0"]);
    assert.equal(status, 2);
    assert.match(stderr, /--token.*--no-auth/);
});

test("with no token, a foreign Host is refused", async (t) => {
    const server = await stillServerFor(t, ["--allow-host", "Kiosk.Example"]);
    const as = (Host, to = server, path = "/stats") => ask(to.url + path, { headers: { Host } });
    for (const host of ["localhost", "LOCALHOST.:80", "127.0.0.1:1", "[::1]:80", "kiosk.example:9"])
        assert.equal((await as(host)).status, 200, host);
    for (const host of ["evil.example", "localhost.evil.example", "127.0.0.1.example", "\xff"]) {
        for (const path of ["/", "/snapshot.png"]) {
            const { status, body } = await as(host, server, path);
            assert.equal(status, 403, host);
            assert.match(JSON.parse(body).error, /--allow-host/);
        }
    }
    const guarded = await stillServerFor(t, ["--token", "sesame"]);
    assert.equal((await as("any.example", guarded, "/stats?token=sesame")).status, 200);
});

test("only --allow-origin may read, embed or frame", async (t) => {
    const server = await stillServerFor(t, ["--token", "sesame", "--allow-origin", FRIEND]);
    const reply = (path, headers, method) => ask(server.url + path, { headers, method });
    const picture = "/snapshot.png?token=sesame";
    for (const path of [picture, "/stats", "/wall.json", "/"]) {
        const { headers } = await reply(path, { Origin: FRIEND });
        assert.equal(headers["access-control-allow-origin"], FRIEND, path);
        assert.match(headers["access-control-expose-headers"], /ETag.*X-Frame-Seq/);
        assert.match(headers["content-security-policy"], /frame-ancestors https:\/\/friend.example$/);
        assert.match(headers.vary, /Origin/);
    }
    const preflight = await reply("/stream", { Origin: FRIEND }, "OPTIONS");
    assert.equal(preflight.status, 204);
    assert.match(preflight.headers["access-control-allow-headers"], /Authorization/);
    const embedded = await reply(picture, { Referer: `${FRIEND}/page` });
    assert.equal(embedded.headers["cross-origin-resource-policy"], "cross-origin");

    for (const origin of [`${FRIEND}.evil`, `${FRIEND}:8`, "http://friend.example", "null"]) {
        const { headers } = await reply(picture, { Origin: origin, Referer: `${origin}/` });
        assert.equal(headers["access-control-allow-origin"], undefined, origin);
        assert.equal(headers["cross-origin-resource-policy"], "same-origin");
    }
});

test("the wall may connect to its servers, and its policy holds none of their tokens", async (t) => {
    const servers = ["http://one.example:81/a/?token=sesame", "/two/"];
    const server = await stillServerFor(t, ["--wall", servers[0], "--wall", servers[1]]);
    assert.deepEqual(await server.json("/wall.json"), { servers });
    const policy = (await server.fetch("/wall")).headers.get("content-security-policy");
    assert.match(policy, /connect-src 'self' http:\/\/one.example:81;/);
});

test("HTTPS serves snapshots and streams, and a wrong key is named", async (t) => {
    const [cert, key, otherKey] = ["cert", "key", "other"].map((x) => join(scratchFolder(), x));
    const curve = ["-pkeyopt", "ec_paramgen_curve:P-256"];
    const subject = ["-subj", "/CN=tilecast", "-addext", "subjectAltName=IP:127.0.0.1"];
    const files = ["-nodes", "-keyout", key, "-out", cert];
    await output("openssl", ["req", "-x509", "-newkey", "ec", ...curve, ...subject, ...files]);
    await output("openssl", ["genpkey", "-algorithm", "ec", ...curve, "-out", otherKey]);

    const server = await stillServerFor(t, ["--tls-cert", cert, "--tls-key", key]);
    const trust = { ca: readFileSync(cert) };
    const snapshot = await ask(`${server.url}/snapshot.png`, trust, secureRequest);
    assertSamePicture(decodePng(snapshot.body), screenPicture(1));
    const stream = await new Promise((resolve) =>
        secureRequest(`${server.url}/stream`, trust, resolve).end(),
    );
    const [pieces] = await Promise.all([stream.toArray(), server.stop()]);
    assertSamePicture(decodePictures(Buffer.concat(pieces))[0], screenPicture(1));

    const mismatched = ["--listen=0", "--tls-cert", cert, "--tls-key", otherKey];
    const { status, stderr } = await runTilecast([...stillSource(), ...mismatched]);
    assert.equal(status, 1);
    assert.ok(stderr.includes(otherKey), stderr);
});

test("a Unix socket is its owner's alone, and replaces only a dead server's", async () => {
    const socketPath = join(scratchFolder(), "socket");
    const args = [...stillSource(), "--listen", `unix:${socketPath}`];
    const killed = await startTilecast(args);
    assert.equal(statSync(socketPath).mode & 0o777, 0o600);
    assert.match((await runTilecast(args)).stderr, /in use/);
    killed.signal("SIGKILL");
    await killed.ended;

    const server = await startTilecast(args);
    const { body } = await ask("http://localhost/snapshot.png", { socketPath });
    await server.stop();
    assertSamePicture(decodePng(body), screenPicture(1));
    assert.ok(!existsSync(socketPath));

    writeFileSync(socketPath, "precious");
    assert.equal((await runTilecast(args)).status, 1);
    assert.equal(readFileSync(socketPath, "utf8"), "precious");
});
