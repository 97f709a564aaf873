// The choosers of monitor, window and size, and the switches under them.

import { byId } from "../../common/dom.js";
import { requestJson } from "../../common/requests.js";
import { advance, choice, choose, isOn } from "./choices.js";

/** @import { Token } from "../token.js" */

/**
 * @typedef {object} ScreenReport what /screen gives
 * @property {{name: string, width: number, height: number}[]} [monitors]
 * @property {{id: number | string, title: string, width: number, height: number}[]} [windows]
 *
 * @typedef {[value: string, label: string]} Entry
 */

const SIZE_PARAMETERS = ["scale", "width", "height"];

/** @type {Entry[]} */
const SIZES = [
    ["", "Default"],
    ["scale=1", "Full size"],
    ["scale=0.5", "Half"],
    ["scale=0.25", "Quarter"],
    ["width=1920&height=1080", "Within 1920 × 1080"],
    ["width=1280&height=720", "Within 1280 × 720"],
];

/** Each switch has the id of its choice. These are their defaults. */
const SWITCHES = { gray: false, cursor: true, flash: false };

const LONGEST_TITLE = 60;

export class PictureMenu {
    #monitor = byId("monitor", HTMLSelectElement);
    #window = byId("window", HTMLSelectElement);
    #size = byId("size", HTMLSelectElement);
    /** @type {ScreenReport} */
    #screen = {};
    #live = true;
    #confined = false;

    /** @param {Token} token */
    constructor(token) {
        // A crop made for one source means nothing on another.
        const wholeScreen = { monitor: null, window: null, crop: null };
        for (const select of [this.#monitor, this.#window]) {
            select.onchange = () => advance({ ...wholeScreen, [select.id]: select.value || null });
        }
        this.#size.onchange = () => {
            const size = new URLSearchParams(this.#size.value);
            advance(Object.fromEntries(SIZE_PARAMETERS.map((name) => [name, size.get(name)])));
        };
        for (const name of Object.keys(SWITCHES)) {
            const box = byId(name, HTMLInputElement);
            // The server may have other defaults, so "off" is spelled out too.
            box.onchange = () => choose({ [name]: box.checked ? "1" : "0" });
        }
        const menu = byId("picture-menu", HTMLElement);
        menu.addEventListener("toggle", async () => {
            if (!menu.matches(":popover-open")) return;
            // Without an answer there is nothing to choose from, and the picture's place says why.
            this.#screen = await requestJson("screen", { token: token.value }).catch(() => ({}));
            this.showChoices();
        });
    }

    /** @param {boolean} live a recording is what it is, so only the flashing applies to it */
    set live(live) {
        this.#live = live;
        this.#enableControls();
    }

    /** @param {boolean} confined such a server refuses any monitor or window */
    set confined(confined) {
        this.#confined = confined;
        this.#enableControls();
    }

    #enableControls() {
        const boxes = [byId("gray", HTMLInputElement), byId("cursor", HTMLInputElement)];
        for (const control of [this.#size, ...boxes]) control.disabled = !this.#live;
        this.#monitor.disabled = this.#window.disabled = !this.#live || this.#confined;
    }

    showChoices() {
        const { monitors = [], windows = [] } = this.#screen;
        /** @type {Entry[]} */
        const monitorEntries = monitors.map((each) => [each.name, labelOf(each.name, each)]);
        /** @type {Entry[]} */
        const windowEntries = windows.map((each) => [hex(each.id), labelOf(each.title, each)]);
        const window = choice("window");
        fill(this.#monitor, [["", "All"], ...monitorEntries], choice("monitor") ?? "");
        fill(this.#window, [["", "All"], ...windowEntries], window ? hex(window) : "");

        const given = SIZE_PARAMETERS.filter((name) => choice(name) !== null);
        fill(this.#size, SIZES, given.map((name) => `${name}=${choice(name)}`).join("&"));
        for (const [name, byDefault] of Object.entries(SWITCHES)) {
            byId(name, HTMLInputElement).checked = isOn(name, byDefault);
        }
    }
}

/** @param {number | string} id */
function hex(id) {
    return Number.isInteger(Number(id)) ? `0x${Number(id).toString(16)}` : `${id}`;
}

/**
 * @param {string} name
 * @param {{width: number, height: number}} size
 */
function labelOf(name, { width, height }) {
    const letters = [...(name || "Untitled")];
    if (letters.length > LONGEST_TITLE) letters.splice(LONGEST_TITLE, Infinity, "…");
    // The isolate keeps a right-to-left title from reordering the size.
    return `\u2068${letters.join("")}\u2069 (${width} × ${height})`;
}

/**
 * @param {HTMLSelectElement} select
 * @param {Entry[]} entries
 * @param {string} chosen gets an entry of its own if it has none
 */
function fill(select, entries, chosen) {
    select.replaceChildren(...entries.map(([value, label]) => new Option(label, value)));
    if (!entries.some(([value]) => value === chosen)) select.add(new Option(chosen, chosen));
    select.value = chosen;
}
