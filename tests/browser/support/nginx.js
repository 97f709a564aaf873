// A real nginx on loopback, with all its files in a scratch folder.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { Program, ROOT, atEnd, scratchFolder, until } from "../../support/index.js";

const NGINX = resolve(ROOT, process.env.NGINX ?? "build/nginx/usr/sbin/nginx");

export async function freePort() {
    const probe = createServer().listen(0, "127.0.0.1");
    await once(probe, "listening");
    const { port } = probe.address();
    await once(probe.close(), "close");
    return port;
}

/** `httpBlock(address, folder)` gives the inside of the http block. */
export async function startNginx(httpBlock) {
    const folder = scratchFolder();
    const address = `127.0.0.1:${await freePort()}`;
    const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    const config = `
        daemon off; master_process off; pid nginx.pid; error_log stderr;
        worker_rlimit_nofile 4096;
        events { worker_connections 2048; }
        http {
            access_log off;
            ${temporary.map((name) => `${name}_temp_path ${name};`).join(" ")}
            ${httpBlock(address, folder)}
        }`;
    writeFileSync(join(folder, "nginx.conf"), config);
    const nginx = new Program(NGINX, ["-p", folder, "-c", "nginx.conf"]);
    // It writes this file once it listens.
    await until(() => existsSync(join(folder, "nginx.pid")) || nginx.result);
    assert.equal(nginx.result, null, `nginx did not start:\n${nginx.stderr}`);
    return Object.assign(nginx, { address, folder });
}

/** Plain HTTP with nothing but a bare proxy_pass for each of `{"/path/": url}`. */
export async function startProxy(t, routes) {
    const locations = Object.entries(routes).map(
        ([path, url]) => `location ${path} { proxy_pass ${url}/; }`,
    );
    const nginx = await startNginx(
        (address) => `server { listen ${address}; ${locations.join(" ")} }`,
    );
    atEnd(t, () => nginx.stop());
    return Object.assign(nginx, { url: `http://${nginx.address}` });
}
