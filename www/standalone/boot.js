// Starts a page that is one file. Its modules lie in it as data, and each gets a blob: URL here, so
// they run as they were written. This script is inlined, and can import nothing by name.

/**
 * @param {Record<string, string>} sources by their paths from www/
 * @param {string} entry
 * @returns {string} the URL of that module
 */
function link(sources, entry) {
    /** @type {Record<string, string>} */
    const urls = {};
    /** @type {(path: string) => string} */
    const urlOf = (path) => {
        if (urls[path]) return urls[path];
        const source = sources[path].replace(/"(\.[^"\n]+\.js)";$/gm, (_, relative) => {
            return `"${urlOf(new URL(relative, `file:///${path}`).pathname.slice(1))}";`;
        });
        return (urls[path] = URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    };
    return urlOf(entry);
}

/**
 * All of the worker's first script. A page from file:// may start no module worker, and shares no
 * blob: URL with a plain one, so that links the modules afresh.
 * @param {string} url of the real entry
 */
async function runInWorker(url) {
    /** @type {MessageEvent[]} */
    const early = [];
    onmessage = (event) => early.push(event);
    await import(url);
    onmessage = null;
    for (const { data, ports } of early) {
        dispatchEvent(new MessageEvent("message", { data, ports: [...ports] }));
    }
}

/** scripts/pack-page puts a form feed and a path before each, and gzips them. */
async function readSources() {
    const binary = atob(document.getElementById("modules")?.textContent ?? "");
    const gzipped = new Blob([Uint8Array.from(binary, (byte) => byte.charCodeAt(0))]);
    const plain = gzipped.stream().pipeThrough(new DecompressionStream("gzip"));
    const entries = (await new Response(plain).text()).matchAll(/\f(.*)\n([^\f]*)/g);
    return Object.fromEntries(Array.from(entries, ([, path, source]) => [path, source]));
}

const sources = await readSources();
const workerScript = `(${runInWorker})((${link})(${JSON.stringify(sources)}, "worker/main.js"));`;
const workerUrl = URL.createObjectURL(new Blob([workerScript], { type: "text/javascript" }));

/** @type {typeof import("./main.js")} */
const { start } = await import(link(sources, "standalone/main.js"));
start(() => new Worker(workerUrl));

export {};
