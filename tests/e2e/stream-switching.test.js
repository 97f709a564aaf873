// With zstd, a window that has been seen costs little, whichever was on the screen before it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { assertSamePicture, atEnd, decodePictures, makePicture, seededRandom, until } from "../support/index.js";
import { unwrapped } from "../support/messages.js";
import { HEIGHT, WIDTH, desktopFor } from "./server-support.js";

/** Longer than the pause by which a switch is told from a video. */
const PAUSE_MS = 250;

/** Specks on white. Windows of one `program` have two rows in sixteen in common, which an update between them can keep. */
function windowOf(program, seed) {
    const [common, own] = [seededRandom(program), seededRandom(seed)];
    const speck = (random) => (random(5) === 0 ? random(1 << 24) : 0xffffff);
    return makePicture(WIDTH, HEIGHT, (_, y) => speck(y % 16 < 2 ? common : own));
}

test("a first return to a window costs a fraction of its first showing, and a scattered change is exact too", async (t) => {
    const { server, painter } = await desktopFor(t);
    const { hostname, port } = new URL(server.url);
    const chunks = [];
    const socket = connect(port, hostname).on("data", (chunk) => chunks.push(chunk));
    atEnd(t, () => socket.destroy());
    socket.write("GET /stream HTTP/1.0\r\nAccept-Encoding: zstd\r\n\r\n");
    await once(socket, "data");

    async function bytesToShow(picture) {
        await sleep(PAUSE_MS);
        const before = Buffer.concat(chunks).length;
        await painter.put(picture);
        return until(() => {
            const reply = Buffer.concat(chunks);
            assertSamePicture(decodePictures(unwrapped(reply.subarray(reply.indexOf("\r\n\r\n") + 4))).at(-1), picture);
            return reply.length - before;
        });
    }
    await bytesToShow(windowOf(1, 11));
    const first = await bytesToShow(windowOf(1, 12));
    await bytesToShow(windowOf(2, 13));
    const again = await bytesToShow(windowOf(1, 12));
    assert.ok(again < first / 100, `${again} bytes after ${first}`);

    const edited = windowOf(1, 12);
    for (let at = 0; at < edited.data.length; at += 4 * 7) edited.data[at] ^= 1;
    await bytesToShow(edited);
});
