// conf/nginx.conf in a real nginx. Only its addresses and file names are changed.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, request } from "node:https";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createSecureContext } from "node:tls";
import {
    assertSamePicture, decodePng, encodePng, imageSource, noisePicture, seededPicture, startDesktop, startTilecast,
    stopAtEnd, until,
} from "../support/index.js";
import { openPage, shows } from "./support/browser.js";
import { NAME, reserveAddress, startConfNginx } from "./support/nginx.js";
import { bearer } from "./support/servers.js";

const GATE = noisePicture(800, 500, 1);
const FRIEND = "https://friend.example";
let lobby, gate, nginx, agent;

before(async () => {
    lobby = await startDesktop({ args: ["--token", "lobby-secret", "--cursor=0"] });
    gate = await startTilecast([...imageSource(GATE), "--token", "gate-secret", "--allow-origin", FRIEND]);
    nginx = await startConfNginx(lobby.server.url, gate.url);
    const secureContext = createSecureContext({ ca: readFileSync(nginx.certificate) });
    agent = new Agent({ secureContext, servername: NAME, keepAlive: true, maxFreeSockets: 500 });
});

after(async () => {
    agent?.destroy();
    await Promise.all([nginx?.stop(), gate?.stop(), lobby?.stop()]);
});

async function ask(path, { body, ...options } = {}) {
    const sent = request(`https://${nginx.address}${path}`, { agent, ...options }).end(body);
    const [reply] = await once(sent, "response");
    return { status: reply.statusCode, headers: reply.headers, body: await buffer(reply) };
}

const logLines = () => readFileSync(join(nginx.folder, "log"), "utf8").trim().split("\n");

test("the viewer follows a screen over TLS, and no token is logged", async (t) => {
    const url = `https://${nginx.address}/lobby/?token=lobby-secret`;
    const page = await openPage(t, url, { ignoreHTTPSErrors: true });
    for (const seed of [1, 2]) {
        const picture = seededPicture(320, 200, seed);
        await lobby.painter.put(picture);
        await shows(page, picture);
    }
    assert.match(logLines().join("\n"), /"GET \/lobby\/" 200/);
    assert.doesNotMatch(logLines().join("\n"), /secret/);
});

test("a cached picture goes to nobody without that screen's token", async () => {
    for (const [query, options] of [
        ["", bearer("gate-secret")],
        ["?token=gate-secret", {}],
    ]) {
        await until(async () => {
            const { body } = await ask(`/gate-2/snapshot.png${query}`, options);
            assertSamePicture(decodePng(body), GATE);
            return logLines().at(-1).includes("cache=HIT");
        });
        for (const stranger of [{}, bearer("wrong"), bearer("lobby-secret")]) {
            assert.equal((await ask("/gate-2/snapshot.png", stranger)).status, 401);
        }
        assert.equal((await ask("/gate-2/snapshot.png?token=wrong")).status, 401);
    }
    assert.equal((await ask("/lobby/snapshot.png", bearer("gate-secret"))).status, 401);
});

test("the cache hands no page the permission of another", async () => {
    const from = (page) => ask("/gate-2/snapshot.png?token=gate-secret&width=9", { headers: page });
    const permissions = ({ headers }) => [headers["cross-origin-resource-policy"], headers["access-control-allow-origin"]];
    const pages = [
        [{ Referer: `${FRIEND}/page` }, ["cross-origin", undefined]],
        [{ Referer: "https://foe.example/" }, ["same-origin", undefined]],
        [{ Origin: FRIEND }, ["cross-origin", FRIEND]],
        [{ Origin: "https://foe.example" }, ["same-origin", undefined]],
        [{}, ["same-origin", undefined]],
    ];
    const hitCount = () => logLines().filter((line) => line.includes("cache=HIT")).length;
    const enough = hitCount() + 2 * pages.length;
    const replies = [];
    await until(async () => {
        for (const [page, expected] of pages) replies.push([permissions(await from(page)), expected]);
        return hitCount() >= enough;
    });
    for (const [given, expected] of replies) assert.deepEqual(given, expected);
});

test("a screen that is down puts no token in any log, and one with no token is not published", async (t) => {
    const open = await stopAtEnd(t, startTilecast(imageSource(GATE)));
    const proxy = await stopAtEnd(t, startConfNginx(`http://${reserveAddress()}`, open.url));
    const statusOf = async (path) => {
        const sent = request(proxy.url + path, { rejectUnauthorized: false, agent: false }).end();
        return (await once(sent, "response"))[0].resume().statusCode;
    };
    assert.equal(await statusOf("/lobby/snapshot.png?token=lobby-secret"), 502);
    assert.equal(await statusOf("/gate-2/snapshot.png"), 403);
    await proxy.stop();
    const log = readFileSync(join(proxy.folder, "log"), "utf8");
    assert.match(log, /snapshot.png" 502/);
    assert.doesNotMatch(log + proxy.stderr, /secret/);
});

test("500 polling clients cost at most one request a second", async () => {
    const [clients, polls] = [500, 4];
    const start = Date.now();
    const client = async (_, number) => {
        for (let poll = 0; poll < polls; poll++) {
            await sleep(poll === 0 ? 0 : 600 + number);
            const { status } = await ask("/gate-2/snapshot.jpg?width=32", bearer("gate-secret"));
            assert.equal(status, 200);
        }
    };
    await Promise.all(Array.from({ length: clients }, client));
    const seconds = Math.ceil((Date.now() - start) / 1000);

    const lines = () => logLines().filter((line) => line.includes("snapshot.jpg"));
    await until(() => lines().length === clients * polls);
    const passedOn = lines().filter((line) => !line.includes("upstream=-")).length;
    assert.ok(passedOn >= 2, "the cached picture was renewed");
    assert.ok(passedOn <= seconds + 1, `${passedOn} requests in ${seconds} s`);
});

test("ETags, waiting and large baselines pass through", async () => {
    const { headers } = bearer("gate-secret");
    const { etag } = (await ask("/gate-2/snapshot.png", { headers })).headers;
    const again = await ask("/gate-2/snapshot.png", {
        headers: { ...headers, "If-None-Match": etag },
    });
    assert.equal(again.status, 304);

    for (const seed of [3, 4]) {
        const picture = seededPicture(320, 200, seed);
        await lobby.painter.put(picture);
        const { body } = await ask("/lobby/snapshot.png?stable=1", bearer("lobby-secret"));
        assertSamePicture(decodePng(body), picture);
    }

    const body = encodePng(GATE);
    assert.ok(body.length > 2 ** 20, "it is more than nginx takes by default");
    const diff = await ask("/gate-2/diff", { method: "POST", headers, body });
    assert.equal(JSON.parse(diff.body).changed_pixels, 0);
});
