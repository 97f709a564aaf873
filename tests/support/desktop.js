// A display with a server on it, what tests draw there, and what they ask of its source.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startPainter } from "./painter.js";
import { assertSamePicture, crop, makePicture, seededPicture, seededRandom } from "./pictures.js";
import { atEnd } from "./processes.js";
import { startTilecast } from "./tilecast.js";
import { until } from "./until.js";
import { startXvfb } from "./xvfb.js";

/**
 * Starts an Xvfb with the options `screen`, a painter on it, and a server with the flags `args` and `env`.
 * Gives `{xvfb, painter, server, stop}`.
 */
export async function startDesktop({ screen = {}, args = [], env } = {}) {
    const xvfb = await startXvfb(screen);
    const desktop = { xvfb, stop };
    async function stop() {
        try {
            await desktop.server?.stop();
        } finally {
            await desktop.painter?.stop();
            await desktop.xvfb.stop();
        }
    }
    try {
        desktop.painter = await startPainter(xvfb.display);
        desktop.server = await startTilecast(["--display", xvfb.display, ...args], { env });
    } catch (error) {
        await stop();
        throw error;
    }
    return desktop;
}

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

/** It lies off the grid of tiles. */
export const FILM_PLACE = { x: 11, y: 21, width: 170, height: 140 };

/** Of a small film: soft waves with grain, which exact coding cannot make cheap. */
export function filmFrame(index) {
    const random = seededRandom(index + 1);
    return makePicture(FILM_PLACE.width, FILM_PLACE.height, (x, y) => {
        const wave = (a, b) => Math.round(125 + 70 * Math.sin(a / 17 + b / 29) + random(5));
        return (wave(x + 2 * index, y) << 16) | (wave(y, x + index) << 8) | wave(x, index - y);
    });
}

/** Plays at about 25 frames a second, or as `nextFrame` resolves. `stop` leaves the last frame standing. */
export function startFilm(t, painter, nextFrame = () => sleep(35)) {
    const frames = [];
    let playing = true;
    const played = (async () => {
        while (playing) {
            frames.push(filmFrame(frames.length));
            await painter.put(frames.at(-1), FILM_PLACE.x, FILM_PLACE.y);
            await nextFrame();
        }
    })();
    const stop = () => ((playing = false), played);
    atEnd(t, stop);

    /** The mean difference of a channel between a screen and the nearest frame so far, by a sample of its bytes. */
    function errorOf(screen) {
        const { data } = crop(screen, FILM_PLACE);
        const step = 13;
        const sums = frames.map((frame) => {
            let sum = 0;
            for (let at = 0; at < data.length; at += step) sum += Math.abs(data[at] - frame.data[at]);
            return sum;
        });
        return (Math.min(...sums) * step) / data.length;
    }
    return {
        stop,
        assertExact: (screen) => assert.ok(frames.some(({ data }) => data.equals(crop(screen, FILM_PLACE).data))),
        assertDraft(screen) {
            const error = errorOf(screen);
            assert.ok(error > 0 && error < 4, `it is ${error} from the nearest frame`);
        },
    };
}
