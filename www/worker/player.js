// Plays a recording by its timestamps. Commands only move the target; one loop follows it.

import { explain } from "../common/requests.js";
import { CONDITION_INFO, conditionOf } from "../common/states.js";
import { sleep, yieldToEventLoop } from "../common/time.js";
import { openRecording } from "./opening.js";
import { Overlay } from "./overlay.js";
import { Indexer } from "./seeking.js";

/** @import { Recording } from "./opening.js" */
/** @import { Output, PlayerCommand } from "./protocol.js" */

/** How often the position is reported while the picture stands still, or is being sought. */
const TICK_MS = 50;
/** The longest that a seek goes on without hearing of a newer one. */
const SLICE_MS = 12;
/** If decoding cannot keep up, play slows down, and does not fall ever further behind. */
const LONGEST_STEP_MS = 250;

/**
 * Reports what the recording holds. The player then waits for "begin".
 * @param {Blob | string} source a file, or its URL
 * @param {string | null} token
 * @param {Output} output
 * @returns {Promise<Player | null>} null once it has reported why not
 */
export async function openPlayer(source, token, output) {
    try {
        const recording = await openRecording(source, token, output.stopped);
        const { durationS, spans, marks, annotations, outages, fault, losses } = recording.timeline;
        const contents = { file: recording.file, durationS, spans, marks, annotations, outages, fault, losses };
        output.report({ kind: "opened", contents });
        return new Player(recording, output);
    } catch (error) {
        const named = conditionOf(error, "unreadable");
        const state = named === "locked" || CONDITION_INFO[named].state === "unreadable" ? named : "unreadable";
        const reason = typeof source === "string" ? explain(error, source) : messageOf(error);
        output.report({ kind: "state", state, reason });
        return null;
    }
}

/** @param {unknown} error */
function messageOf(error) {
    if (error instanceof DOMException) return "the file has changed or gone since it was opened";
    return error instanceof Error ? error.message : `${error}`;
}

export class Player {
    #timeline;
    #seeker;
    #indexer;
    #output;
    #overlay;
    #playing = true;
    #speed = 1;
    #timeUs = 0;
    /** When #timeUs was last right, on this machine's clock. */
    #timeSetMs = 0;
    /** The picture to show. Several may share one time. */
    #target = 0;
    /** A command has moved the target, and the clock stands until the picture is there. */
    #seeking = true;
    /** @type {{picture: number, timeUs: number}[]} those asked for, which come before the target */
    #stills = [];
    #begun = false;
    /** @type {number | null} the picture whose draft is being decoded */
    #drawing = null;
    #commanded = new AbortController();

    /**
     * @param {Recording} recording
     * @param {Output} output
     */
    constructor({ stream, timeline, index, seeker }, output) {
        this.#timeline = timeline;
        this.#seeker = seeker;
        this.#indexer = new Indexer(stream, index);
        this.#output = output;
        this.#overlay = new Overlay(output.patches);
        output.stopped.addEventListener("abort", () => {
            this.#commanded.abort();
            this.#overlay.close();
        });
    }

    /** @param {PlayerCommand} command */
    handle(command) {
        const { timesUs, durationUs, length } = this.#timeline;
        if (command.kind !== "still") this.#followClock();
        switch (command.kind) {
            case "begin":
                if (!this.#begun) this.#run();
                break;
            case "play":
                if (this.#timeUs >= durationUs) this.#seek(0);
                this.#setPlaying(true);
                break;
            case "pause":
                this.#setPlaying(false);
                break;
            case "seek":
                this.#seek(Math.round(command.timeS * 1e6));
                break;
            case "step": {
                const picture = Math.max(0, Math.min(this.#target + command.pictures, length - 1));
                this.#setPlaying(false);
                // After the last picture there is only the time for which it stands.
                const isPastLast = command.pictures > 0 && picture === this.#target;
                this.#seek(isPastLast ? durationUs : timesUs[picture]);
                this.#target = picture;
                break;
            }
            case "speed":
                this.#speed = command.factor;
                break;
            case "still":
                this.#stills.push({ picture: this.#target, timeUs: this.#timeUs });
        }
        this.#commanded.abort();
    }

    async #run() {
        const timeline = this.#timeline;
        this.#begun = true;
        this.#setPlaying(this.#playing);
        this.#reportIndex();
        if (this.#seeker.pixels) this.#overlay.add(this.#seeker.pixels, null, this.#seeker.draft);
        while (timeline.length > 0) {
            if (this.#output.stopped.aborted) return;
            this.#commanded = new AbortController();
            try {
                await this.#reachTarget();
            } catch (error) {
                timeline.endBefore(this.#drawing ?? this.#seeker.picture + 1, messageOf(error));
                this.#drawing = null;
                this.#seeker.rewind();
                this.#setTime(this.#timeUs);
                for (const still of this.#stills) {
                    still.picture = Math.min(still.picture, timeline.length - 1);
                }
                continue;
            }
            this.#reportPosition(null);
            if (this.#playing && this.#timeUs >= timeline.durationUs) this.#setPlaying(false);
            await this.#idle();
            this.#followClock();
        }
        this.#output.report({ kind: "state", state: "unreadable", reason: timeline.fault });
    }

    async #reachTarget() {
        const { work } = this.#timeline;
        let [sliceStart, reportedMs] = [performance.now(), performance.now()];
        for (let goal, from = 0, lastGoal; (goal = await this.#nextGoal()) !== null; lastGoal = goal) {
            if (this.#output.stopped.aborted) return;
            const before = this.#seeker.picture;
            const picture = await this.#seeker.advance(goal);
            const reached = this.#seeker.picture;
            const follows = reached === before + 1 && !picture.key;
            this.#overlay.add(picture, follows ? picture.tiles : null, picture.draft);
            if (goal !== lastGoal) from = work[reached - 1] ?? 0;
            if (performance.now() - sliceStart < SLICE_MS) continue;
            if (this.#seeking && performance.now() - reportedMs > TICK_MS) {
                this.#reportPosition((work[reached] - from) / (work[goal] - from));
                reportedMs = performance.now();
            }
            await yieldToEventLoop();
            sliceStart = performance.now();
        }
        if (this.#seeking) this.#timeSetMs = performance.now();
        this.#seeking = false;
    }

    /** Hands over the stills that it has reached, and shows the target. Null once that is done. */
    async #nextGoal() {
        const { picture } = this.#seeker;
        this.#drawing = picture;
        for (; this.#stills[0]?.picture === picture; this.#stills.shift()) {
            const still = await this.#overlay.still();
            this.#output.report({ kind: "still", ...still, timeS: this.#stills[0].timeUs / 1e6 });
        }
        if (this.#stills.length === 0 && picture === this.#target) await this.#overlay.show();
        this.#drawing = null;
        return this.#stills[0]?.picture ?? (picture === this.#target ? null : this.#target);
    }

    /** Until the next picture is due, or a command comes. */
    async #idle() {
        const { signal } = this.#commanded;
        let dueMs = Infinity;
        if (this.#playing) {
            const nextUs = this.#timeline.timesUs[this.#target + 1] ?? this.#timeline.durationUs;
            const nextMs = this.#timeSetMs + (nextUs - this.#timeUs) / 1000 / this.#speed;
            dueMs = Math.min(nextMs, performance.now() + TICK_MS);
        }
        while (await this.#indexer.work(dueMs, signal)) this.#reportIndex();
        if (dueMs < Infinity) await sleep(dueMs - performance.now(), signal);
        else if (!signal.aborted) await new Promise((wake) => signal.addEventListener("abort", wake));
    }

    #followClock() {
        if (!this.#playing || this.#seeking) return;
        const elapsedMs = Math.min(performance.now() - this.#timeSetMs, LONGEST_STEP_MS);
        this.#setTime(this.#timeUs + 1000 * elapsedMs * this.#speed);
    }

    /** @param {number} timeUs */
    #seek(timeUs) {
        this.#setTime(timeUs);
        this.#seeking = true;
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

    #reportIndex() {
        const timeUs = this.#timeline.timesUs[this.#indexer.goal ?? -1] ?? Infinity;
        this.#output.report({ kind: "indexed", timeS: timeUs / 1e6 });
    }

    /** @param {number | null} progress */
    #reportPosition(progress) {
        this.#output.report({
            kind: "position",
            timeS: Math.round(this.#timeUs) / 1e6,
            durationS: this.#timeline.durationS,
            picture: this.#target,
            pictures: this.#timeline.length,
            progress,
            fault: this.#timeline.fault,
        });
    }
}
