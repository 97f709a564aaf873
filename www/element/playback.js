// All that the element shows of a recording but its picture, and what it can be asked about one.

import { dateAt } from "../common/units.js";
import { Banner, WarningLine } from "./notices.js";
import { PlayerBar } from "./player-bar.js";

/** @import { Trace } from "../trace/trace.js" */
/** @import { Screen } from "./screen.js" */
/** @import { Contents, PlayerCommand, PlayerReport } from "../worker/protocol.js" */

/** @typedef {{image: ImageData, exact: boolean, timeS: number, dateS: number | null}} Still */
/** @typedef {{panes: HTMLElement, stage: HTMLElement, screen: Screen}} Places where a trace puts its parts */

export class Playback {
    #send;
    #emit;
    #places;
    /** @type {((still: Still | null) => void)[]} */
    #stillTakers = [];

    /** @type {Contents | null} null until a recording has opened */
    contents = null;
    banner = new Banner();
    warning = new WarningLine();
    /** @type {Trace | null} null unless the recording has marks or steps */
    trace = null;
    bar = new PlayerBar((command) => this.command(command));

    /**
     * @param {(command: PlayerCommand) => void} send
     * @param {(type: string, detail: unknown) => void} emit an event of the element
     * @param {Places} places
     */
    constructor(send, emit, places) {
        this.#send = send;
        this.#emit = emit;
        this.#places = places;
    }

    /** @param {PlayerCommand} command */
    command(command) {
        if (command.kind !== "pause" && command.kind !== "speed") this.trace?.release();
        this.#send(command);
    }

    reset() {
        this.contents = null;
        this.bar.reset();
        this.banner.hide();
        this.warning.hide();
        this.trace?.remove();
        this.trace = null;
        for (const take of this.#stillTakers.splice(0)) take(null);
    }

    /** @returns {Promise<Still | null>} the picture that the bar names, once it is decoded */
    still() {
        if (!this.contents) return Promise.resolve(null);
        this.#send({ kind: "still" });
        return new Promise((resolve) => this.#stillTakers.push(resolve));
    }

    /** @param {PlayerReport} report */
    receive(report) {
        if (report.kind === "opened") this.#open(report.contents);
        const { contents } = this;
        if (!contents) return;
        if (report.kind === "indexed") {
            this.bar.indexedS = report.timeS;
        } else if (report.kind === "still") {
            const { image, exact, timeS } = report;
            this.#stillTakers.shift()?.({ image, exact, timeS, dateS: dateAt(contents, timeS) });
        } else if (report.kind === "position") {
            const { timeS, durationS, picture, pictures } = report;
            this.bar.show(report, contents);
            this.banner.show(report, contents);
            this.warning.show(report, contents);
            this.trace?.follow(report);
            const [dateS, seeking] = [dateAt(contents, timeS), report.progress !== null];
            this.#emit("position", { timeS, durationS, picture, pictures, dateS, seeking });
        }
    }

    /** @param {Contents} contents */
    async #open(contents) {
        this.contents = contents;
        if (contents.annotations.length > 0) {
            // A page that only shows a live screen never loads this.
            const loaded = await import("../trace/trace.js").catch(() => null);
            if (contents !== this.contents) return;
            const still = () => this.still();
            if (loaded) this.trace = new loaded.Trace(contents.annotations, this.#places, this.#send, still);
            else contents.losses.push("its marks and steps cannot be shown, as the server has gone");
        }
        this.bar.annotate(this.trace?.ticks ?? [], this.trace?.toggle);
        this.warning.show(contents, contents);
        // A listener may choose where to begin.
        this.#emit("open", contents);
        this.#send({ kind: "begin" });
    }
}
