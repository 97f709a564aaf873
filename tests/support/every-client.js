// One of each kind of client that makes a server take memory.
import assert from "node:assert/strict";
import { crop, encodePng } from "./index.js";

const STREAMS = [
    "/stream?",
    "/stream?fps=10",
    "/stream?gray=1",
    "/stream?draft=vp8&bitrate=2000&fps=20",
    "/stream?draft=jpeg&bitrate=2000&width=1000",
    "/stream.mjpg?",
    ...[640, 800, 1280].map((width) => `/stream?width=${width}`),
];

async function watch(server, path, coding, signal) {
    const response = await server.fetch(path, { signal, headers: { "Accept-Encoding": coding } });
    assert.equal(response.status, 200, path);
    response.body.pipeTo(new WritableStream()).catch(() => {}); // until it is aborted
}

/** Shows each of the pictures to them, and hangs up. The server needs `--history`. */
export async function visitWithEveryClient({ server, painter }, pictures) {
    // Beforehand, since the server closes a connection that is left idle for long.
    const post = (picture) => ({ method: "POST", body: encodePng(picture) });
    const baseline = post(pictures[0]);
    const needle = post(crop(pictures[0], { x: 300, y: 200, width: 100, height: 32 }));
    const leaving = new AbortController();
    for (const path of STREAMS) {
        for (const coding of ["zstd", "gzip", "identity"]) await watch(server, path, coding, leaving.signal);
    }
    let seq = 0;
    for (const [i, picture] of pictures.entries()) {
        await painter.put(picture);
        const response = await server.fetch(`/snapshot.png?after=${seq}&tolerance=5`);
        await response.arrayBuffer();
        seq = response.headers.get("x-frame-seq");
        await Promise.all([
            ...[700, 1100, 1500].map((width) => server.bytes(`/snapshot.png?width=${width + i}`)),
            ...[50, 90].map((quality) => server.bytes(`/snapshot.jpg?quality=${quality}`)),
            server.bytes("/histogram"),
            server.bytes("/diff.png", baseline),
            server.bytes("/find?min_score=0.9", needle),
        ]);
    }
    await server.bytes("/replay");
    leaving.abort();
}
