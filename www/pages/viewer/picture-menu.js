// The choosers of monitor, window and size, and the switches under them.

import { byId, isolate } from "../../common/dom.js";
import { requestJson } from "../../common/requests.js";
import { REGION_PARAMETERS, SIZE_PARAMETERS } from "../../common/view-parameters.js";
import { pageToken } from "../storage.js";
import { choice, choose, isOn, navigate, rememberTitle, viewName } from "./choices.js";

/** @import { ServerStats } from "../../common/requests.js" */
/** @import { WindowReport } from "../../element/window-pin.js" */

/**
 * @typedef {object} ScreenReport what /screen gives
 * @property {{name: string, width: number, height: number}[]} [monitors]
 * @property {WindowReport[]} [windows]
 *
 * @typedef {[value: string, label: string]} Entry
 */

/** A crop or a place chosen for one source means nothing on another. */
const WHOLE_SCREEN = Object.fromEntries([...REGION_PARAMETERS, "window_key", "at"].map((name) => [name, null]));

/** @type {Entry[]} */
const SIZES = [
    ["", "Default"],
    ["scale=1", "Full size"],
    ["scale=0.5", "Half"],
    ["scale=0.25", "Quarter"],
    ["width=1920&height=1080", "Within 1920 × 1080"],
    ["width=1280&height=720", "Within 1280 × 720"],
];

/** Each has the id of its choice. */
const SWITCHES = /** @type {const} */ (["gray", "cursor", "flash", "exact", "large"]);

const LONGEST_TITLE = 60;

export class PictureMenu {
    #monitor = byId("monitor", HTMLSelectElement);
    #window = byId("window", HTMLSelectElement);
    #size = byId("size", HTMLSelectElement);
    /** @type {ScreenReport} */
    #screen = {};
    #live = true;
    #confined = false;
    /** @type {ServerStats["view"] | null} the server's, once it has said */
    #defaults = null;
    /** @type {typeof SWITCHES[number][]} switches that were flipped before that */
    #flips = [];

    constructor() {
        this.#monitor.onchange = () =>
            navigate({ ...WHOLE_SCREEN, monitor: this.#monitor.value || null });
        this.#window.onchange = () => this.#chooseWindow();
        this.#size.onchange = () => {
            const size = new URLSearchParams(this.#size.value);
            navigate(Object.fromEntries(SIZE_PARAMETERS.map((name) => [name, size.get(name)])));
        };
        for (const name of SWITCHES) byId(name, HTMLInputElement).onchange = () => this.#flip(name);
        const menu = byId("picture-menu", HTMLElement);
        menu.addEventListener("toggle", async () => {
            if (!menu.matches(":popover-open")) return;
            // Without an answer there is nothing to choose from, and the picture's place says why.
            const asking = requestJson("screen", { token: pageToken.value });
            this.#screen = await asking.catch(() => ({}));
            this.showChoices();
        });
    }

    /** @param {boolean} live a recording is what it is, so only the flashing applies to it */
    set live(live) {
        this.#live = live;
        this.#enableControls();
    }

    /** @param {ServerStats} stats */
    addStats({ confined, view = { gray: false, cursor: true } }) {
        // A confined server refuses any monitor or window.
        this.#confined = confined;
        this.#defaults = view;
        for (const name of this.#flips.splice(0)) this.#flip(name);
        this.#enableControls();
        this.#showSwitches();
    }

    #chooseWindow() {
        const window = this.#screen.windows?.find(({ id, key }) => (key ?? hex(id)) === this.#window.value);
        if (window) rememberTitle(window);
        if (window) navigate({ ...WHOLE_SCREEN, window: hex(window.id), window_key: window.key ?? null });
        else if (!this.#window.value) navigate(WHOLE_SCREEN);
    }

    /** @param {typeof SWITCHES[number]} name */
    #flip(name) {
        const known = this.#defaults || !isServers(name) || choice(name) !== null;
        // The server's defaults may change, so "off" is spelled out too.
        if (known) choose({ [name]: this.#isOn(name) ? "0" : "1" });
        else this.#flips.push(name);
    }

    /** @param {typeof SWITCHES[number]} name */
    #isOn(name) {
        return isOn(name, isServers(name) && (this.#defaults?.[name] ?? name === "cursor"));
    }

    #showSwitches() {
        for (const name of SWITCHES) byId(name, HTMLInputElement).checked = this.#isOn(name);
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
        const windowEntries = windows.map((each) => [each.key ?? hex(each.id), labelOf(each.title, each)]);
        const window = choice("window_key") ?? choice("window") ?? choice("title") ?? "";
        fill(this.#monitor, [["", "All"], ...monitorEntries], choice("monitor") ?? "");
        fill(this.#window, [["", "All"], ...windowEntries], window, viewName() ?? window);

        const given = SIZE_PARAMETERS.filter((name) => choice(name) !== null);
        fill(this.#size, SIZES, given.map((name) => `${name}=${choice(name)}`).join("&"));
        this.#showSwitches();
    }
}

/**
 * Whether the server has a default for that switch.
 * @param {string} name
 */
function isServers(name) {
    return name === "gray" || name === "cursor";
}

/** @param {number} id */
function hex(id) {
    return `0x${id.toString(16)}`;
}

/**
 * @param {string} name
 * @param {{width: number, height: number}} size
 */
function labelOf(name, { width, height }) {
    const letters = [...(name || "Untitled")];
    if (letters.length > LONGEST_TITLE) letters.splice(LONGEST_TITLE, Infinity, "…");
    // The isolate keeps a right-to-left title from reordering the size.
    return `${isolate(letters.join(""))} (${width} × ${height})`;
}

/**
 * @param {HTMLSelectElement} select
 * @param {Entry[]} entries
 * @param {string} chosen gets an entry of its own if it has none
 * @param {string} name of that entry
 */
function fill(select, entries, chosen, name = chosen) {
    select.replaceChildren(...entries.map(([value, label]) => new Option(label, value)));
    if (!entries.some(([value]) => value === chosen)) select.add(new Option(name, chosen));
    select.value = chosen;
}
