// What one client's slow work may, and may not, do to the others.
import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import {
    assertSamePicture, atEnd, decodePictures, noisePicture, openStream, solidPicture, stopAtEnd, until,
} from "../support/index.js";
import {
    HEIGHT, WIDTH, currentSeq, desktopFor, rawGet, screenPicture, seqOf, steppedDesktopFor, untilClients,
} from "./server-support.js";

const CORNER = { x: 0, y: 0, width: 8, height: 8 };

describe("fairness", { concurrency: 2 }, () => {
    test("a wait sends the picture that it judged, however busy the workers are", async (t) => {
        const { painter, server } = await desktopFor(t);
        await painter.put(noisePicture(WIDTH, HEIGHT, 1));
        const seq = await currentSeq(server);
        const slow = [4, 3.9, 3.8, 3.7].map((scale) =>
            server.bytes(`/snapshot.png?compression=best&scale=${scale}`),
        );
        await until(async () => (await server.json("/stats")).views === 5);
        const waits = ["/snapshot.jpg?stable=20", "/snapshot.png?compression=best&stable=20"].map(
            (path) => server.fetch(path),
        );
        let answered = 0;
        for (const wait of waits) wait.then(() => answered++);
        await until(async () => answered + (await server.json("/stats")).clients.waiting === 2);
        await server.json("/changes?stable=20");
        await painter.put(screenPicture(2));
        for (const response of await Promise.all(waits)) {
            assert.equal(response.headers.get("x-wait"), "met");
            assert.equal(seqOf(response), seq);
        }
        await Promise.all(slow);
    });

    test("streams go on while a covered window repaints for its first request", async (t) => {
        const { painter, server, clock } = await steppedDesktopFor(t);
        const stream = await stopAtEnd(t, openStream(server, "crop=0,0,8,8"));
        const place = { x: 50, y: 50, width: 60, height: 40 };
        const window = await painter.createWindow(place);
        await painter.createWindow({ ...place, x: 80 });
        await painter.dropBackground(window);
        await clock.advance(100);
        let answered = false;
        const snapshot = server.snapshot(`window=${window}`).finally(() => (answered = true));
        await painter.repaintWhenExposed(0, 0); // It hears that the window is exposed, and paints only the root.
        for (let colour = 1; colour <= 4; colour++) {
            await painter.fill(CORNER, colour);
            await clock.advance(100);
            await stream.shows(solidPicture(8, 8, colour));
        }
        assert.equal(answered, false);
        await painter.fill({ ...place, x: 0, y: 0 }, 0x123456, window);
        clock.run();
        assertSamePicture(await snapshot, solidPicture(60, 40, 0x123456));
    });

    test("fps=N keeps its step, so that N pictures come in each second", async (t) => {
        const { painter, server, clock } = await steppedDesktopFor(t, ["--fps", 200]);
        const stream = await stopAtEnd(t, openStream(server, "fps=10&crop=0,0,8,8"));
        // Each picture is due a little before the clock gets there, and that lateness must not add up.
        for (let colour = 1; colour <= 5; colour++) {
            await painter.fill(CORNER, colour);
            await server.bytes("/changes");
            await clock.advance(103);
            await stream.shows(solidPicture(8, 8, colour));
        }
        const times = stream.eventsOf("picture").map(({ timeUs }) => timeUs);
        assert.deepEqual(times.slice(1).map((time, i) => time - times[i]), Array(5).fill(100_000));
    });

    test("a reader on a throttled link gets true pictures in order, and the last", async (t) => {
        const { painter, server } = await desktopFor(t);
        const client = rawGet(server, "/stream").listen();
        atEnd(t, () => client.drop());
        // It reads one piece for each picture, which takes three.
        const pause = () => client.socket.pause();
        await once(client.socket.on("data", pause), "data");
        await untilClients(server, { streams: 1 });
        const shown = [screenPicture(1)];
        while ((await server.json("/stats")).clients.catch_ups < 2) {
            shown.push(noisePicture(WIDTH, HEIGHT, shown.length));
            await painter.put(shown.at(-1));
            await server.json("/changes");
            client.socket.resume();
        }
        client.socket.off("data", pause).resume();
        await until(() => assertSamePicture(decodePictures(client.body).at(-1), shown.at(-1)), {
            intervalMs: 200,
        });
        const order = decodePictures(client.body).map((picture) =>
            shown.findIndex(({ data }) => data.equals(picture.data)),
        );
        assert.ok(order.length < shown.length, "it has skipped some");
        assert.deepEqual(order, [...new Set(order)].filter((i) => i >= 0).sort((a, b) => a - b));
    });

    test("a viewer without gzip takes no room from the history", async (t) => {
        const sizes = [];
        for (const headers of [{}, { "Accept-Encoding": "identity" }]) {
            const { painter, server } = await desktopFor(t, ["--history", 60]);
            const stream = await stopAtEnd(t, openStream(server, "", { headers }));
            await stream.shows(screenPicture(1));
            await server.json("/changes");
            const before = (await server.json("/stats")).history.bytes;
            const noise = noisePicture(WIDTH, HEIGHT, 1);
            await painter.put(noise);
            await stream.shows(noise);
            const growth = async () => (await server.json("/stats")).history.bytes - before;
            await until(async () => (await growth()) > 3 * WIDTH * HEIGHT);
            await server.json("/changes");
            sizes.push(await growth());
        }
        assert.ok(sizes[1] < 1.2 * sizes[0], `${sizes}`);
    });
});
