// The controls under a recording.

import { make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { formatClock } from "../common/units.js";

/** @import { PlayerCommand, Position } from "../worker/protocol.js" */

const SPEEDS = [0.25, 0.5, 1, 2, 4, 16];

export class PlayerBar {
    #playing = false;
    #dragging = false;
    #toggle = make("button");
    #seek = make("input", { type: "range", min: "0", step: "any", "aria-label": "Seek" });
    #clock = make("span", { class: "clock" });
    #count = make("span", { class: "count" });
    #speed = make(
        "select",
        { "aria-label": "Speed", title: "Speed" },
        ...SPEEDS.map((factor) => new Option(`${factor}×`, `${factor}`)),
    );
    #warning = make("p", { class: "warning-line", role: "status" });
    element = make("div", { class: "player", part: "controls", hidden: "" });

    /** @param {(command: PlayerCommand) => void} send */
    constructor(send) {
        const back = dress(make("button"), "back", "Previous picture");
        const forward = dress(make("button"), "forward", "Next picture");
        back.onclick = () => send({ kind: "step", pictures: -1 });
        forward.onclick = () => send({ kind: "step", pictures: 1 });
        this.#toggle.onclick = () => send({ kind: this.#playing ? "pause" : "play" });
        this.#seek.oninput = () => send({ kind: "seek", timeS: this.#seek.valueAsNumber });
        this.#seek.onpointerdown = () => (this.#dragging = true);
        this.#seek.onpointerup = this.#seek.onpointercancel = () => (this.#dragging = false);
        this.#speed.onchange = () => send({ kind: "speed", factor: Number(this.#speed.value) });
        this.element.append(back, this.#toggle, forward, this.#seek);
        this.element.append(this.#clock, this.#count, this.#speed, this.#warning);
    }

    /** @param {boolean} playing */
    set playing(playing) {
        this.#playing = playing;
        dress(this.#toggle, playing ? "pause" : "play", playing ? "Pause" : "Play");
    }

    reset() {
        this.element.hidden = true;
        this.#speed.value = "1";
    }

    /** @param {Position} position */
    show({ timeS, durationS, picture, pictures, warning }) {
        this.element.hidden = false;
        this.#seek.max = `${durationS}`;
        if (!this.#dragging) this.#seek.valueAsNumber = timeS;
        this.#seek.setAttribute("aria-valuetext", formatClock(timeS));
        this.#clock.textContent = `${formatClock(timeS)} / ${formatClock(durationS)}`;
        this.#count.textContent = `picture ${picture + 1} of ${pictures}`;
        // Room for the longest text, so that the seek bar keeps its length.
        this.#count.style.minWidth = `${9 + 2 * `${pictures}`.length}ch`;
        const line = warning && `This recording ends early: ${warning}.`;
        if (this.#warning.textContent !== line) this.#warning.textContent = line;
    }
}

/**
 * @param {HTMLButtonElement} button
 * @param {string} iconName
 * @param {string} label
 */
function dress(button, iconName, label) {
    button.replaceChildren(icon(iconName));
    button.title = label;
    button.setAttribute("aria-label", label);
    return button;
}
