// Tells a picture that is late from a screen that is still. Neither brings new pictures.

/** So far may the clocks of two machines drift apart, in each millisecond. */
const DRIFT = 1e-3;

/** The lag of one connection, beyond the least that it has had. It needs no clocks that agree. */
export class LagMeter {
    #leastDelayMs = Infinity;
    #arrivedMs = 0;
    #lagMs = 0;
    /** Whether that lag was a heartbeat's, which holds until the next message. */
    #lasts = false;
    /** @type {number | null} when the first bytes came of a message that is not complete */
    #begunMs = null;

    /**
     * @param {{kind: string, timeUs: number}} message a picture or a heartbeat
     * @param {number} arrivedMs
     */
    noteMessage({ kind, timeUs }, arrivedMs) {
        const delayMs = arrivedMs - timeUs / 1000;
        const drifted = this.#leastDelayMs + DRIFT * (arrivedMs - this.#arrivedMs);
        // The time 0 says that the server's clock has been set.
        this.#leastDelayMs = timeUs === 0 ? Infinity : Math.min(drifted, delayMs);
        this.#lagMs = Math.max(0, delayMs - this.#leastDelayMs);
        this.#lasts = kind === "heartbeat";
        this.#arrivedMs = arrivedMs;
        this.#begunMs = null;
    }

    /**
     * Call it once all whole messages of a piece are taken.
     * @param {boolean} midMessage whether the piece has ended within one
     * @param {number} arrivedMs
     */
    notePiece(midMessage, arrivedMs) {
        this.#begunMs = midMessage ? (this.#begunMs ?? arrivedMs) : null;
    }

    /**
     * The lag at present, or that of the last picture since the last call.
     * @param {number} nowMs
     */
    takeMs(nowMs) {
        const lagMs = Math.max(this.#lagMs, nowMs - (this.#begunMs ?? nowMs));
        if (!this.#lasts) this.#lagMs = 0;
        return lagMs;
    }
}
