// Plays a recording by its timestamps. Commands only move the target; one loop follows it.

import { explain, request } from "../common/requests.js";
import { conditionOf } from "../common/states.js";
import { breathe, sleep } from "../common/time.js";
import { Reel } from "./reel.js";
import { gunzipIfGzipped, salvage } from "./salvage.js";
import { Timeline } from "./timeline.js";

/** @import { Output, PlayerCommand } from "./protocol.js" */

/** How often the position is reported while the picture stands still. */
const TICK_MS = 50;
/** The longest that a seek goes on without hearing of a newer one. */
const SLICE_MS = 12;

/**
 * @param {Blob | string} recording a file, or its URL
 * @param {string | null} token
 * @param {Output} output
 * @returns {Promise<Player | null>} null once it has reported why not
 */
export async function openPlayer(recording, token, output) {
    const local = recording instanceof Blob;
    try {
        const file = local
            ? { blob: recording, whole: true }
            : await download(recording, token, output.stopped);
        const plain = await gunzipIfGzipped(file.blob);
        const timeline = await Timeline.of(plain.blob);
        if (!plain.whole) timeline.fault = "its gzip data is damaged";
        if (!file.whole) timeline.fault = "the download broke off";
        return new Player(plain.blob, timeline, output);
    } catch (error) {
        const state = conditionOf(error, null) === "locked" ? "locked" : "unreadable";
        output.report({ kind: "state", state, reason: explain(error, local ? origin : recording) });
        return null;
    }
}

/**
 * @param {string} url
 * @param {string | null} token
 * @param {AbortSignal} signal
 */
async function download(url, token, signal) {
    const { body } = await request(url, { token, signal });
    return salvage(body ?? new Blob().stream());
}

export class Player {
    #timeline;
    #reel;
    #output;
    #playing = false;
    #speed = 1;
    #timeUs = 0;
    /** When #timeUs was last right, on this machine's clock. */
    #timeSetMs = 0;
    /** The picture to show. Several may share one time. */
    #target = 0;
    #commanded = new AbortController();

    /**
     * @param {Blob} blob
     * @param {Timeline} timeline
     * @param {Output} output
     */
    constructor(blob, timeline, output) {
        this.#timeline = timeline;
        this.#reel = new Reel(blob, timeline);
        this.#output = output;
        output.stopped.addEventListener("abort", () => this.#commanded.abort());
        this.#setPlaying(true);
        this.#run();
    }

    /** @param {PlayerCommand} command */
    obey(command) {
        const { timesUs, durationUs, length } = this.#timeline;
        if (length === 0) return;
        this.#followClock();
        switch (command.kind) {
            case "play":
                if (this.#timeUs >= durationUs) this.#setTime(0);
                this.#setPlaying(true);
                break;
            case "pause":
                this.#setPlaying(false);
                break;
            case "seek":
                this.#setTime(Math.round(command.timeS * 1e6));
                break;
            case "step":
                this.#setPlaying(false);
                this.#target = Math.max(0, Math.min(this.#target + command.pictures, length - 1));
                this.#timeUs = timesUs[this.#target];
                break;
            case "speed":
                this.#speed = command.factor;
        }
        this.#commanded.abort();
    }

    async #run() {
        const timeline = this.#timeline;
        while (timeline.length > 0) {
            if (this.#output.stopped.aborted) return;
            this.#commanded = new AbortController();
            try {
                await this.#reachTarget();
            } catch (error) {
                timeline.endBefore(this.#reel.picture + 1, explain(error, origin));
                this.#reel.rewind();
                this.#setTime(this.#timeUs);
                continue;
            }
            this.#reportPosition();
            if (this.#playing && this.#timeUs >= timeline.durationUs) this.#setPlaying(false);
            await this.#rest();
            this.#followClock();
        }
        const reason = timeline.fault || "it holds no picture";
        this.#output.report({ kind: "state", state: "unreadable", reason });
    }

    async #reachTarget() {
        for (let sliceStart = performance.now(); this.#reel.picture !== this.#target;) {
            if (this.#output.stopped.aborted) return;
            const before = this.#reel.picture;
            const picture = await this.#reel.advance(this.#target);
            const follows = this.#reel.picture === before + 1 && !picture.key;
            this.#output.patches.add(picture, follows ? picture.tiles : null);
            if (performance.now() - sliceStart < SLICE_MS) continue;
            await breathe();
            sliceStart = performance.now();
        }
        this.#output.patches.show();
    }

    /** Until the next picture is due, or a command comes. */
    async #rest() {
        const { signal } = this.#commanded;
        if (this.#playing) {
            const nextUs = this.#timeline.timesUs[this.#target + 1] ?? this.#timeline.durationUs;
            const dueMs = this.#timeSetMs + (nextUs - this.#timeUs) / 1000 / this.#speed;
            await sleep(Math.min(dueMs - performance.now(), TICK_MS), signal);
        } else if (!signal.aborted) {
            await new Promise((resolve) => signal.addEventListener("abort", resolve));
        }
    }

    #followClock() {
        const elapsedUs = (performance.now() - this.#timeSetMs) * 1000;
        if (this.#playing) this.#setTime(this.#timeUs + elapsedUs * this.#speed);
    }

    /** @param {number} timeUs */
    #setTime(timeUs) {
        this.#timeUs = Math.max(0, Math.min(timeUs, this.#timeline.durationUs));
        this.#timeSetMs = performance.now();
        this.#target = this.#timeline.pictureAt(this.#timeUs);
    }

    /** @param {boolean} playing */
    #setPlaying(playing) {
        this.#playing = playing;
        this.#timeSetMs = performance.now();
        this.#output.report({ kind: "state", state: playing ? "playing" : "paused", reason: "" });
    }

    #reportPosition() {
        this.#output.report({
            kind: "position",
            timeS: this.#timeUs / 1e6,
            durationS: this.#timeline.durationUs / 1e6,
            picture: this.#target,
            pictures: this.#timeline.length,
            warning: this.#timeline.fault,
        });
    }
}
