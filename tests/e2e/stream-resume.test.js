// POST /stream: a client says what it holds, and gets only the tiles that differ.
import assert from "node:assert/strict";
import { test } from "node:test";
import { describePicture } from "../../www/format/checksums.js";
import { copyPicture, noisePicture, openStream, paste, solidPicture, stopAtEnd, until } from "../support/index.js";
import { HEIGHT, WIDTH, desktopFor, screenPicture, stillServerFor } from "./server-support.js";

/** A client that is paced gets an encoder of its own, and any other shares the feed's. */
const KINDS = ["", "draft=vp8&bitrate=100000", "bitrate=100000"];

const pixelsOf = ({ width, height, data }) => ({ width, height, rgba: new Uint8ClampedArray(data) });
const posting = (picture) => ({ method: "POST", body: describePicture(pixelsOf(picture)) });

/** Gives the stream once it shows `expected`, with its `first` picture. */
async function resume(t, server, query, held, expected) {
    const stream = await stopAtEnd(t, openStream(server, query, posting(held), pixelsOf(held)));
    stream.first = await until(() => stream.eventsOf("picture")[0] ?? null);
    await stream.shows(expected);
    return stream;
}

test("the checksums are those of the specification", () => {
    // "123456789" has the CRC-64/XZ 995dc9bbdf1939fa.
    const picture = { width: 3, height: 1, data: Buffer.from("123\xff456\xff789\xff", "latin1") };
    assert.equal(Buffer.from(posting(picture).body).toString("hex"), "03000100fa3919dfbbc9");
});

test("a server that has never seen the client sends only the tiles that differ, and then every change", async (t) => {
    const { server, painter } = await desktopFor(t);
    for (const query of KINDS) {
        const screen = screenPicture(1);
        await painter.put(screen);
        const same = await resume(t, server, query, screen, screen);
        assert.deepEqual([same.first.key, [...same.first.tiles], same.first.draft.behind], [false, [], false], query);
        await same.stop();

        const held = copyPicture(screen);
        for (const [x, y] of [[63, 63], [64, 130], [WIDTH - 1, HEIGHT - 1]]) held.data[4 * (y * WIDTH + x) + 2] ^= 1;
        const stream = await resume(t, server, query, held, screen);
        assert.deepEqual([...new Set(stream.eventsOf("picture").flatMap(({ tiles }) => [...tiles]))].sort((a, b) => a - b), [0, 11, 19], query);
        await painter.put(screenPicture(2));
        await stream.shows(screenPicture(2));
        await stream.stop();
    }
});

test("it works for any view, and a picture of another size gets a key picture", async (t) => {
    const { server, painter } = await desktopFor(t);
    await painter.setPointer({ x: 0, y: 0, width: 8, height: 8 }, 0x123456);
    await painter.warpPointer(70, 10);
    for (const kind of KINDS) {
        for (const view of ["width=150&gray=1", "crop=10,10,100,70"]) {
            const picture = await server.snapshot(view);
            const { first } = await resume(t, server, `${view}&${kind}`, picture, picture);
            assert.equal(first.tiles.length, 0, view);
        }
        const [bare, pointed] = [await server.snapshot(), await server.snapshot("cursor=1")];
        for (const [query, held, expected] of [["cursor=1", bare, pointed], ["cursor=0", pointed, bare]]) {
            const stream = await resume(t, server, `${query}&${kind}`, held, expected);
            assert.deepEqual([...stream.first.tiles], [1], query);
            await stream.stop();
        }
        assert.ok((await resume(t, server, kind, noisePicture(WIDTH - 1, HEIGHT, 1), bare)).first.key);
    }
});

test("a stream that is held back by its rate does not mix its picture with the screen's", async (t) => {
    const { server, painter } = await desktopFor(t);
    const before = screenPicture(1);
    await (await stopAtEnd(t, openStream(server, "fps=0.001"))).shows(before);
    const square = solidPicture(20, 20, 0x102030);
    await painter.put(square, 100, 100);
    await resume(t, server, "fps=0.001", paste(copyPicture(before), square, 100, 100), before);
});

test("a body that describes no picture is refused, and so is a recording", async (t) => {
    const server = await stillServerFor(t);
    const { body } = posting(screenPicture(1));
    for (const bad of ["x", "\x01\0\x01\0", body.slice(0, -1), Buffer.concat([Buffer.from(body), Buffer.alloc(6)])]) {
        assert.match(await server.refusal("/stream", 400, { method: "POST", body: bad }), /for each tile/);
    }
    assert.match(await server.refusal("/stream?recording=1", 400, { method: "POST", body }), /cannot resume/);
    await (await stopAtEnd(t, openStream(server, "", { method: "POST" }))).shows(screenPicture(1));
});
