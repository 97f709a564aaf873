// Decodes ahead in the player's spare time and leaves bookmarks, so that a far seek is short.

import { breathe } from "../common/time.js";
import { Reel } from "./reel.js";

/** @import { Bookmarks } from "./bookmarks.js" */

/** The longest that it goes on without hearing of a command. */
const SLICE_MS = 8;

export class Scout {
    #bookmarks;
    /** @type {Reel | null} null once it is done, as it holds three pictures */
    #reel;

    /**
     * @param {Blob} blob
     * @param {Bookmarks} bookmarks
     */
    constructor(blob, bookmarks) {
        this.#bookmarks = bookmarks;
        this.#reel = new Reel(blob, bookmarks);
    }

    /** The first picture that still lacks its bookmark. */
    get goal() {
        return this.#bookmarks.wanted.values().next().value;
    }

    /**
     * Returns when it has left a bookmark, or has no time or nothing to do.
     * @param {number} dueMs when the player has work of its own, by `performance.now`
     * @param {AbortSignal} signal
     * @returns {Promise<boolean>} whether it left one
     */
    async work(dueMs, signal) {
        const { goal } = this;
        if (goal === undefined) this.#reel = null;
        try {
            while (goal !== undefined && this.#reel && !signal.aborted) {
                const sliceEndMs = performance.now() + SLICE_MS;
                if (sliceEndMs > dueMs) break;
                while (this.goal === goal && performance.now() < sliceEndMs) {
                    await this.#reel.advance(goal);
                }
                await breathe();
                if (this.goal !== goal) return true;
            }
        } catch {
            this.#reel = null; // The player will meet the same fault, and report it.
        }
        return false;
    }
}
