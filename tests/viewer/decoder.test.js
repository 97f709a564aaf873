import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { CorruptStream, Decoder } from "../../www/decoder.js";
import { RECORDING, heartbeat, loss, recordingOf, solidKey } from "../support/messages.js";
import * as fixtures from "./fixtures.js";

const { fixture } = fixtures;
// The pixels of drafts are for the browser tests.
const good = fixtures.good.filter(({ name }) => !name.startsWith("draft"));
const corrupt = fixtures.corrupt.filter(({ inCodec }) => !inCodec);

/** A line of a .expect file. A gzip trailer starts with the CRC-32 of the data. */
function describe({ timeUs, width, height, rgba }) {
    assert.ok(rgba.every((byte, i) => i % 4 < 3 || byte === 255), "the picture is opaque");
    const gzip = gzipSync(Buffer.from(rgba.filter((_, i) => i % 4 < 3)));
    const crc = gzip.readUInt32LE(gzip.length - 8);
    return `${timeUs} ${width} ${height} ${crc.toString(16).padStart(8, "0")}`;
}

function decode(bytes, pieceSize = bytes.length, decoder = new Decoder()) {
    const pictures = [];
    for (let at = 0; at < bytes.length; at += pieceSize) {
        decoder.push(bytes.subarray(at, at + pieceSize));
        for (const event of decoder) if (event.kind === "picture") pictures.push(describe(event));
    }
    return pictures;
}

function eventsOf(name) {
    const decoder = new Decoder();
    decoder.push(fixture(name));
    return [...decoder];
}

for (const { name, bytes, pictures } of good) {
    test(`decodes ${name} in pieces of any size`, () => {
        for (const size of [1, 2, 3, 5, 7, 16, 31, 64, bytes.length]) {
            const decoder = new Decoder();
            assert.deepEqual(decode(bytes, size, decoder), pictures);
            assert.equal(decoder.midMessage, name === "cut");
        }
    });
}

for (const { name, bytes, error } of corrupt) {
    test(`refuses ${name}, and goes on refusing`, () => {
        const refusal = { name: "CorruptStream", message: new RegExp(error) };
        for (const size of [1, bytes.length]) {
            const decoder = new Decoder();
            assert.throws(() => decode(bytes, size, decoder), refusal);
            assert.throws(() => decode(fixture("example"), size, decoder), refusal);
        }
    });
}

test("a recording that announces an end is cut until that comes, and its losses are no events", () => {
    const decoder = new Decoder();
    const start = recordingOf(RECORDING, solidKey(0, 1, 2, 2), loss("its start"), heartbeat(1));
    for (const [bytes, cut] of [[start, true], [heartbeat(2, 7), false], [start, true], [recordingOf(), true]]) {
        decoder.push(bytes);
        assert.ok([...decoder].every(({ kind }) => kind === "picture" || kind === "heartbeat"));
        assert.equal(decoder.cut, cut);
    }
    assert.deepEqual(decoder.losses, ["its start"]);
});

test("a stream cut at any byte gives the pictures before the cut", () => {
    const { bytes, pictures } = good.find(({ name }) => name === "example");
    const keyEnd = 25;
    for (let cut = 0; cut < bytes.length; cut++) {
        assert.deepEqual(decode(bytes.subarray(0, cut)), pictures.slice(0, cut < keyEnd ? 0 : 1));
    }
});

test("the last whole picture outlives a corrupt update", () => {
    const decoder = new Decoder();
    assert.throws(() => decode(fixture("literals-left-over"), 1, decoder), CorruptStream);
    assert.deepEqual([...decoder.picture.rgba], Array(6).fill([0, 0, 0, 255]).flat());
});

test("a new decoder carries on from where another stood", () => {
    for (const { bytes, pictures } of good) {
        const first = new Decoder();
        first.push(bytes);
        let seen = 0;
        for (const event of first) {
            if (event.kind !== "picture") continue;
            const second = new Decoder(first.offset, first.picture);
            assert.deepEqual(decode(bytes.subarray(first.offset), 9, second), pictures.slice(++seen));
        }
    }
});

test("reports heartbeats, stats and the tiles that were replaced", () => {
    const heartbeats = eventsOf("heartbeats").filter(({ kind }) => kind === "heartbeat");
    assert.deepEqual(
        heartbeats.map(({ timeUs, state, reason }) => [timeUs, state, reason]),
        [
            [0, "offline", "no X"],
            [1, "online", ""],
            [2, "offline", "\ufffd"],
            [4, "ended", "fermée"],
        ],
    );
    assert.deepEqual(eventsOf("other-messages")[1], { kind: "stats", json: '{"fps":0}' });
    assert.deepEqual(eventsOf("edge-tiles").map(({ tiles }) => [...tiles]), [[0, 1, 2, 3, 4, 5], [1, 5], [2, 4], []]);
});

test("reports marks", () => {
    assert.deepEqual(
        eventsOf("marks").filter(({ kind }) => kind === "mark"),
        [
            { kind: "mark", timeUs: 0, text: "start" },
            { kind: "mark", timeUs: 1000, text: "fermé" },
        ],
    );
});

test("mutated streams are decoded or refused, alike in any pieces", (t) => {
    let seed = Number(process.env.SEED ?? 1);
    t.diagnostic(`SEED=${seed}`);
    const below = (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
    const outcome = (bytes, pieceSize) => {
        try {
            return decode(bytes, pieceSize);
        } catch (error) {
            assert.ok(error instanceof CorruptStream, `${error.stack}\n${bytes.toString("hex")}`);
            return error.message;
        }
    };

    const rounds = 2000;
    let refused = 0;
    for (let round = 0; round < rounds; round++) {
        const bytes = Buffer.from(good[below(good.length)].bytes);
        for (let n = below(3); n >= 0; n--) bytes[below(bytes.length)] ^= 1 << below(8);
        const whole = outcome(bytes);
        assert.deepEqual(outcome(bytes, 1 + below(20)), whole);
        if (typeof whole === "string") refused++;
    }
    assert.ok(refused > rounds / 10 && refused < rounds, `${refused} refused`);
});

test("a heartbeat names its condition, and keeps the coarser state", () => {
    const decoder = new Decoder();
    const heartbeats = [3, 4, 5, 6, 7, 8, 9, 99].flatMap((byte) => [0x48, 2, 0, byte]);
    decoder.push(new Uint8Array([0x89, 4, 0x54, 0x43, 0x53, 1, ...heartbeats]));
    assert.deepEqual(
        [...decoder].map(({ state, condition }) => `${state} ${condition}`),
        ["hidden", "closed", "missing", "busy", "stopping", "asking", "declined", "offline"].map((it) => `offline ${it}`),
    );
});
