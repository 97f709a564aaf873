// The modules of www/ as they are written, for tests of what the server's bundles hide.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { ROOT, atEnd } from "../../support/index.js";

const sourceAt = (url) => join(ROOT, "www", new URL(url, "http://localhost").pathname);

/** Gives the address of an empty page that can import them. */
export async function sourcesUrl(t) {
    const server = createServer(async ({ url }, response) => {
        const script = url.endsWith(".js") && (await readFile(sourceAt(url)));
        response.writeHead(200, { "Content-Type": script ? "text/javascript" : "text/html" }).end(script || "");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    atEnd(t, () => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}/`;
}

/** As `prepare` of openPage, it has the viewer run from them. */
export const useSources = (page) =>
    page.context().route("**/*.js", (route) => route.fulfill({ path: sourceAt(route.request().url()) }));
