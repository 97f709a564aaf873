// A small film: soft waves with grain, which exact coding cannot make cheap.
import { setTimeout as sleep } from "node:timers/promises";
import { atEnd } from "./lifetime.js";
import { makePicture, seededRandom } from "./pictures.js";

/** It lies off the grid of tiles. */
export const FILM_PLACE = { x: 11, y: 21, width: 170, height: 140 };

export function filmFrame(index) {
    const random = seededRandom(index + 1);
    return makePicture(FILM_PLACE.width, FILM_PLACE.height, (x, y) => {
        const wave = (a, b) => Math.round(125 + 70 * Math.sin(a / 17 + b / 29) + random(5));
        return (wave(x + 2 * index, y) << 16) | (wave(y, x + index) << 8) | wave(x, index - y);
    });
}

/** Plays at about 25 frames a second. `stop` leaves the last frame standing. */
export function startFilm(t, painter) {
    let playing = true;
    const played = (async () => {
        for (let index = 0; playing; index++) {
            await painter.put(filmFrame(index), FILM_PLACE.x, FILM_PLACE.y);
            await sleep(35);
        }
    })();
    const stop = () => ((playing = false), played);
    atEnd(t, stop);
    return { stop };
}
