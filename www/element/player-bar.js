// The controls under a recording.

import { make, setText } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { dateAt, formatClock, formatDate } from "../common/units.js";
import { SeekBar } from "./seek-bar.js";

/** @import { Contents, PlayerCommand, Position } from "../worker/protocol.js" */
/** @import { Tick } from "./seek-bar.js" */

const SPEEDS = [0.25, 0.5, 1, 2, 4, 16];

export class PlayerBar {
    #playing = false;
    #toggle = make("button");
    #seekBar;
    #position = make("span");
    #length = make("span");
    #clock = make("span", { class: "clock" }, this.#position, " ", this.#length);
    #day = make("span", { class: "day" });
    #timeOfDay = make("span");
    #date = make("time", { class: "date" }, this.#day, this.#timeOfDay);
    #count = make("span", { class: "count" });
    #speed = make(
        "select",
        { "aria-label": "Speed", title: "Speed" },
        ...SPEEDS.map((factor) => new Option(`${factor}×`, `${factor}`)),
    );
    element = make("div", { class: "player", part: "controls", hidden: "" });

    /** @param {(command: PlayerCommand) => void} send */
    constructor(send) {
        const back = setIcon(make("button"), "back", "Previous picture");
        const forward = setIcon(make("button"), "forward", "Next picture");
        back.onclick = () => send({ kind: "step", pictures: -1 });
        forward.onclick = () => send({ kind: "step", pictures: 1 });
        this.#toggle.onclick = () => send({ kind: this.#playing ? "pause" : "play" });
        this.#seekBar = new SeekBar((timeS) => send({ kind: "seek", timeS }));
        this.#bindSpeed((factor) => send({ kind: "speed", factor }));

        const times = make("div", { class: "times" }, this.#clock, this.#date);
        const row = make("div", { class: "row" }, back, this.#toggle, forward, times);
        row.append(this.#count, this.#speed);
        this.element.append(this.#seekBar.element, row);
    }

    /** @param {boolean} playing */
    set playing(playing) {
        this.#playing = playing;
        setIcon(this.#toggle, playing ? "pause" : "play", playing ? "Pause" : "Play");
    }

    /** @param {number} timeS up to which seeking is quick */
    set indexedS(timeS) {
        this.#seekBar.indexedS = timeS;
    }

    /** @type {(ticks: Tick[], listButton?: HTMLElement) => void} */
    annotate(ticks, listButton) {
        this.#seekBar.ticks = ticks;
        if (listButton) this.#speed.after(listButton);
    }

    reset() {
        this.element.hidden = true;
        this.#speed.value = "1";
    }

    /**
     * @param {Position} position
     * @param {Contents} contents
     */
    show({ timeS, durationS, picture, pictures }, contents) {
        this.element.hidden = false;
        this.#seekBar.show(timeS, durationS, contents);
        setText(this.#position, formatClock(timeS));
        setText(this.#length, `/ ${formatClock(durationS)}`);
        this.#showDate(dateAt(contents, timeS));
        setText(this.#count, `picture ${picture + 1} of ${pictures}`);
    }

    /** @param {number | null} dateS */
    #showDate(dateS) {
        this.#date.hidden = dateS === null;
        if (dateS === null) return;
        const { day, time } = formatDate(dateS);
        setText(this.#day, `${day} `);
        setText(this.#timeOfDay, time);
        this.#date.dateTime = new Date(1000 * dateS).toISOString();
        this.#date.title = `In your time zone. It is ${this.#date.dateTime}, or ${dateS.toFixed(6)}.`;
    }

    /** @param {(factor: number) => void} choose */
    #bindSpeed(choose) {
        let byKeys = false;
        this.#speed.onkeydown = () => (byKeys = true);
        this.#speed.onpointerdown = this.#speed.onblur = () => (byKeys = false);
        this.#speed.onchange = () => {
            choose(Number(this.#speed.value));
            // It would keep the space bar and the arrows.
            if (!byKeys) this.#speed.blur();
        };
    }
}

/**
 * @param {HTMLButtonElement} button
 * @param {string} iconName
 * @param {string} label
 */
function setIcon(button, iconName, label) {
    button.replaceChildren(icon(iconName));
    button.title = label;
    button.setAttribute("aria-label", label);
    return button;
}
