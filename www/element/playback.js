// All that the element shows of a recording but its picture, and what it can be asked about one.

import { dateAt } from "../common/units.js";
import { Banner, WarningLine } from "./notices.js";
import { MarkList } from "./mark-list.js";
import { PlayerBar } from "./player-bar.js";

/** @import { Contents, PlayerCommand, PlayerReport } from "../worker/protocol.js" */

/** @typedef {{image: ImageData, exact: boolean, timeS: number, dateS: number | null}} Still */

export class Playback {
    #send;
    #emit;
    /** @type {((still: Still | null) => void)[]} */
    #stillTakers = [];

    /** @type {Contents | null} null until a recording has opened */
    contents = null;
    banner = new Banner();
    warning = new WarningLine();
    marks;
    bar;

    /**
     * @param {(command: PlayerCommand) => void} send
     * @param {(type: string, detail: unknown) => void} emit an event of the element
     */
    constructor(send, emit) {
        this.#send = send;
        this.#emit = emit;
        this.marks = new MarkList((timeS) => {
            send({ kind: "pause" });
            send({ kind: "seek", timeS });
        });
        this.bar = new PlayerBar(send, this.marks.toggle);
    }

    reset() {
        this.contents = null;
        this.bar.reset();
        this.banner.hide();
        this.warning.hide();
        this.marks.open(null);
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
            this.marks.show(timeS);
            const [dateS, seeking] = [dateAt(contents, timeS), report.progress !== null];
            this.#emit("position", { timeS, durationS, picture, pictures, dateS, seeking });
        }
    }

    /** @param {Contents} contents */
    #open(contents) {
        this.contents = contents;
        this.marks.open(contents);
        this.warning.show(contents, contents);
        // A listener may choose where to begin.
        this.#emit("open", contents);
        this.#send({ kind: "begin" });
    }
}
