// How far the decoder has fallen behind a live stream.
//
// A browser takes in tens of megabytes before it pushes back on the server, so a slow page must
// notice by itself. This is Lindley's equation for a queue: a picture waits as long as the one
// before it waited and was worked on, less the time between the two. It compares no clocks of two
// machines, and a slow network does not count: there the server skips ahead.

export class Backlog {
    #lastTimeUs = Infinity;
    #owedMs = 0;

    /**
     * @param {{key: boolean, timeUs: number}} picture
     * @param {number} workMs what it took to decode and hand on
     * @returns {number} how many milliseconds it had waited for the decoder
     */
    add({ key, timeUs }, workMs) {
        const gapMs = (timeUs - this.#lastTimeUs) / 1000;
        const waitedMs = gapMs < 0 ? 0 : Math.max(0, this.#owedMs - gapMs);
        // Starting afresh costs a key picture too, so that cannot be a reason to.
        this.#owedMs = waitedMs + (key ? 0 : workMs);
        this.#lastTimeUs = timeUs;
        return waitedMs;
    }
}
