// One server under churning clients, resizes and X restarts, for $SOAK_SECONDS (ten minutes).
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    assertSnapshot, crop, noisePicture, openStream, paint, paste, reserveDisplay, resourcesOf, seededRandom,
    startPainter, startTilecast, startXvfb, stopAtEnd, until,
} from "../support/index.js";

const SECONDS = Number(process.env.SOAK_SECONDS ?? 600);
const SEED = Number(process.env.SOAK_SEED ?? 1);
const ROUNDS_PER_SERVER = 6;
const ALLOWED_GROWTH_BYTES = 16 << 20;

const random = seededRandom(SEED);

function somePartOf({ width, height }) {
    const [x, y] = [random(width / 2), random(height / 2)];
    return { x, y, width: 1 + random(width - x), height: 1 + random(height - y) };
}

/** Clients that hang up without reading their replies. */
function dropClients(server) {
    const paths = [
        "/stream",
        "/stream.mjpg",
        `/stream?fps=${1 + random(30)}&gray=1`,
        `/snapshot.jpg?width=${1 + random(500)}`,
        "/replay?seconds=2",
        "/histogram",
    ];
    return Promise.all(
        paths.map(async (path) => {
            const response = await server.fetch(path);
            assert.equal(response.status, 200, path);
            await response.body.cancel();
        }),
    );
}

async function watchWindow(server, painter, screen) {
    const place = somePartOf(screen);
    const window = await painter.createWindow(place);
    const stream = await openStream(server, `window=${window}&cursor=0`);
    await stream.shows(await paint(painter, place, random(1000), window));
    await painter.close(window);
    await until(() => stream.ended);
}

/** One size of the screen: drawing and brief clients, after which every picture must be exact. */
async function playRound({ server, xvfb, painter, lasting }) {
    const size = { width: xvfb.width - random(400), height: xvfb.height - random(300) };
    await xvfb.resize(size.width, size.height);
    const picture = await paint(painter, size, random(1000));
    await until(() => assertSnapshot(server, picture));
    const part = somePartOf(size);
    const brief = await openStream(server, `cursor=0&crop=${Object.values(part)}`);
    for (let stroke = 0; stroke < 20; stroke++) {
        const patch = noisePicture(1 + random(90), 1 + random(90), random(1000));
        const [x, y] = [random(size.width), random(size.height)];
        await painter.put(patch, x, y);
        await painter.warpPointer(x, y);
        paste(picture, patch, x, y);
        if (stroke % 5 === 0) await dropClients(server);
    }
    await watchWindow(server, painter, size);
    await brief.shows(crop(picture, part));
    await brief.stop();
    for (const stream of lasting) await stream.shows(picture);
    await assertSnapshot(server, picture);
}

function median(values) {
    return [...values].sort((a, b) => a - b)[values.length >> 1];
}

test(`${SECONDS} s of churn end with flat memory and exact pictures`, async (t) => {
    const display = reserveDisplay();
    const server = await stopAtEnd(t, startTilecast(["--display", display, "--history", 2]));
    const samples = [];
    let lasting;
    for (const end = performance.now() + 1000 * SECONDS; performance.now() < end;) {
        const xvfb = await stopAtEnd(t, startXvfb({ width: 800 + random(400), height: 600, display }));
        const painter = await stopAtEnd(t, startPainter(display));
        await until(() => server.snapshot());
        lasting ??= [
            await stopAtEnd(t, openStream(server, "cursor=0")),
            await stopAtEnd(t, openStream(server, "cursor=0&fps=10")),
        ];
        for (let round = 0; round < ROUNDS_PER_SERVER; round++) {
            await playRound({ server, xvfb, painter, lasting });
            samples.push(resourcesOf(server));
        }
        await xvfb.stop(random(2) ? "SIGKILL" : "SIGTERM");
        await until(() => resourcesOf(server).segments === 0);
    }

    // The first quarter is for caches to fill.
    const quarter = (index) =>
        samples.slice((index * samples.length) / 4, ((index + 1) * samples.length) / 4);
    const levels = (name) => [1, 3].map((i) => median(quarter(i).map((sample) => sample[name])));
    const [memory, descriptors] = [levels("residentBytes"), levels("descriptors")];
    t.diagnostic(`seed ${SEED}, ${samples.length} rounds, ${samples.length / ROUNDS_PER_SERVER} X servers`);
    t.diagnostic(`resident bytes ${memory.join(" then ")}; descriptors ${descriptors.join(" then ")}`);
    const tenths = samples.filter((_, i) => i % Math.ceil(samples.length / 10) === 0);
    t.diagnostic(`MB over time: ${tenths.map(({ residentBytes }) => residentBytes >> 20)}`);
    assert.ok(memory[1] <= memory[0] + ALLOWED_GROWTH_BYTES, "memory grew");
    await until(async () => (await server.json("/stats")).clients.streams === lasting.length);
    await until(() => resourcesOf(server).descriptors <= descriptors[0]);
});
