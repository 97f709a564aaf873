// A real nginx on loopback, with all its files in a scratch folder.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { OWN_HOST, Program, ROOT, atEnd, output, scratchFolder, until } from "../../support/index.js";

const NGINX = resolve(ROOT, process.env.NGINX ?? "build/nginx/usr/sbin/nginx");

export async function freePort(host = "127.0.0.1") {
    const probe = createServer().listen(0, host);
    await once(probe, "listening");
    const { port } = probe.address();
    await once(probe.close(), "close");
    return port;
}

let portCount = 0;

/** "HOST:PORT" for a server that starts later. It lies below the ports that the kernel gives out. */
export const reserveAddress = () => `${OWN_HOST}:${20_000 + portCount++}`;

/** `httpBlock(address, folder)` gives the inside of the http block. */
export async function startNginx(httpBlock) {
    const folder = scratchFolder();
    const address = reserveAddress();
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
    const locations = Object.entries(routes).map(([path, url]) => `location ${path} { proxy_pass ${url}/; }`);
    const nginx = await startNginx((address) => `server { listen ${address}; ${locations.join(" ")} }`);
    atEnd(t, () => nginx.stop());
    return Object.assign(nginx, { url: `http://${nginx.address}` });
}

export const NAME = "screens.example.com";

/** conf/nginx.conf, with only its addresses and file names changed. It serves /lobby/ and /gate-2/. */
export async function startConfNginx(lobbyUrl, gateUrl) {
    const [certificate, key] = ["pem", "key"].map((name) => join(scratchFolder(), name));
    await output("openssl", [
        ...["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"],
        ...["-subj", `/CN=${NAME}`, "-out", certificate, "-keyout", key],
    ]);
    const nginx = await startNginx((address, folder) => {
        const changes = {
            "listen 443": `listen ${address}`,
            "http://127.0.0.1:8081": lobbyUrl,
            "http://127.0.0.1:8082": gateUrl,
            [`/etc/ssl/certs/${NAME}.pem`]: certificate,
            [`/etc/ssl/private/${NAME}.key`]: key,
            "/var/lib/nginx/tilecast": join(folder, "cache"),
            "/var/log/nginx/tilecast.log": join(folder, "log"),
        };
        let config = readFileSync(join(ROOT, "conf/nginx.conf"), "utf8");
        for (const [from, to] of Object.entries(changes)) {
            assert.ok(config.includes(from), from);
            config = config.replace(from, to);
        }
        return config;
    });
    return Object.assign(nginx, { certificate, url: `https://${nginx.address}` });
}
