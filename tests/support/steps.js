// Steps that tests of sources share.
import assert from "node:assert/strict";
import { assertSamePicture, seededPicture } from "./pictures.js";
import { until } from "./until.js";

/** Covers a window, or the root, with a new picture and gives that. */
export async function paint(painter, { width, height }, seed, window = 0) {
    const picture = seededPicture(width, height, seed);
    await painter.put(picture, 0, 0, window);
    return picture;
}

export async function assertSnapshot(server, expected, query = "") {
    assertSamePicture(await server.snapshot(query), expected, { what: `/snapshot.png?${query}` });
}

export async function sourceOf(server) {
    return (await server.json("/stats")).source;
}

/** Waits until /stats, /healthz and a snapshot all say that the source is offline, and why. */
export async function becomesOffline(server, reason) {
    await until(async () => {
        assert.match(await server.refusal("/snapshot.png", 503), reason);
        const { online, error } = await sourceOf(server);
        assert.equal(online, false);
        assert.match(error, reason);
        assert.equal((await server.fetch("/healthz", { method: "HEAD" })).status, 503);
    });
}
