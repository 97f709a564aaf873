// How the viewer tells a late picture from a still screen.
import assert from "node:assert/strict";
import { test } from "node:test";
import { LagMeter } from "../../www/worker/lag.js";

/** The server's clock is far from the browser's. */
const sentAt = (kind, ms) => ({ kind, timeUs: 1000 * (1e9 + ms) });

function meterAfterOnePicture() {
    const meter = new LagMeter();
    meter.noteMessage(sentAt("picture", 0), 300);
    return meter;
}

test("a still screen has no lag, however far away it is", () => {
    const meter = meterAfterOnePicture();
    meter.noteMessage(sentAt("heartbeat", 2000), 2300);
    assert.equal(meter.takeMs(4000), 0);
});

test("a picture is late while it arrives, and for one report afterwards", () => {
    const meter = meterAfterOnePicture();
    for (const ms of [1300, 2300]) meter.notePiece(true, ms);
    assert.equal(meter.takeMs(4300), 3000);
    meter.noteMessage(sentAt("picture", 1000), 7300);
    assert.equal(Math.round(meter.takeMs(7500) / 100), 60);
    assert.equal(meter.takeMs(8500), 0);
});

test("a heartbeat that repeats an old time is late until the next message", () => {
    const meter = meterAfterOnePicture();
    meter.noteMessage(sentAt("heartbeat", 0), 2300);
    for (const ms of [2500, 3500]) assert.equal(Math.round(meter.takeMs(ms) / 100), 20);
});

test("a server's clock that is set back makes no lag", () => {
    const meter = meterAfterOnePicture();
    for (const beat of [sentAt("heartbeat", 1000), { kind: "heartbeat", timeUs: 0 }, sentAt("heartbeat", -60_000)])
        meter.noteMessage(beat, 1300);
    assert.equal(meter.takeMs(2000), 0);
});
