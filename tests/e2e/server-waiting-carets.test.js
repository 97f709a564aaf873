// A caret's blink is no change, with no parameter. tests/unit/test_engine_changes.c has the fine points.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { atEnd, controlledDesktop, controlling, encodePng, keeper, paste, solidPicture, startXterm } from "../support/index.js";
import { Workshop } from "./command-support.js";
import { currentSeq } from "./server-support.js";
import { LONG, outcomeOf } from "./waiting-support.js";

const BAR = { x: 100, y: 56, width: 1, height: 17 };
const page = () => solidPicture(320, 200, 0xffffff);
const withBar = () => paste(page(), solidPicture(BAR.width, BAR.height, 0), BAR.x, BAR.y);
const post = (picture) => ({ method: "POST", body: encodePng(picture) });

/** A white page with a bar that blinks until `stop` leaves it on. */
async function pageFor(t) {
    const desktop = await controlledDesktop(t);
    await desktop.painter.put(withBar());
    let blinks = true;
    const blinking = (async () => {
        while (blinks) {
            for (const colour of [0xffffff, 0]) await sleep(300).then(() => desktop.painter.fill(BAR, colour));
        }
    })();
    const stop = () => ((blinks = false), blinking);
    atEnd(t, stop);
    return { ...desktop, stop };
}

describe("carets", { concurrency: 3 }, () => {
    test("a terminal's block is neither an answer nor unrest, and a full stop is one", async (t) => {
        const { xvfb, server } = await controlledDesktop(t);
        await keeper(t)(startXterm(xvfb, ["-bc", "-bcn", 300, "-bcf", 300], { echo: true }));
        const outcome = async (query, action) =>
            outcomeOf(await server.fetch(`/input.png?${query}&${LONG}`, controlling("POST", [action])));
        await outcome("stable=1000", { do: "move", x: 300, y: 150 });
        assert.equal(await outcome("stable=1000", { do: "type", text: "." }), "met");
        assert.equal(await outcome("react=1000&width=200", { do: "key", keys: "shift" }), "unchanged");
        assert.equal(await outcome("react=60000", { do: "type", text: "." }), "met");
    });

    test("after and stable pass over a bar, while /changes and /diff see it", async (t) => {
        const { xvfb, server } = await pageFor(t);
        const seq = await currentSeq(server);
        const changes = await server.fetch(`/changes?after=${seq}&${LONG}`);
        assert.deepEqual([outcomeOf(changes), (await changes.json()).changed], ["met", true]);
        const shot = ["shot", "--display", xvfb.display, "--stable=1000", "--timeout=20000", "-o", "s.png"];
        const [after, ignoring, stable] = await Promise.all([
            server.fetch(`/snapshot.png?after=${seq}&timeout=1500`),
            server.fetch(`/snapshot.png?after=${seq}&timeout=1500&ignore=0,0,9,9`),
            server.fetch(`/snapshot.png?stable=1000&${LONG}`),
            new Workshop().output(shot),
        ]);
        assert.deepEqual([after, ignoring, stable].map(outcomeOf), ["timeout", "timeout", "met"]);
        const diff = await server.fetch(`/diff?after=${await currentSeq(server)}&${LONG}`, post(page()));
        assert.equal(outcomeOf(diff), "met");
    });

    test("a baseline matches in either phase, also once the blinking has stopped", async (t) => {
        const { server, stop } = await pageFor(t);
        const match = (picture) => server.json(`/diff?until=match&stable=1000&${LONG}`, post(picture));
        for (const reply of await Promise.all([page(), withBar()].map(match))) assert.equal(reply.match, true);
        await stop();
        const { changed_pixels, caret, match: matched } = await match(page());
        assert.deepEqual([changed_pixels, caret, matched], [17, BAR, true]);
        assert.equal((await server.json("/diff", post(page()))).match, false);

        const withComma = paste(page(), solidPicture(1, 1, 0), BAR.x - 1, BAR.y + 14);
        assert.match(await server.refusal("/diff?until=match&timeout=1500", 504, post(withComma)), /18 pixels differ/);
    });
});
