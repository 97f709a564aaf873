// The tests and their steps, with a search and a filter. Only the rows in sight are in the document,
// and the whole list is one stop for Tab.

import { make } from "../common/dom.js";
import { icon } from "../common/icons.js";
import { formatClock, formatLength } from "../common/units.js";
import { hasWords } from "./entries.js";

/** @import { Entries, Entry } from "./entries.js" */

/** Beyond those in sight, so that a quick scroll shows no gap. */
const SPARE_ROWS = 6;
/** With so few entries, the tests that passed are unfolded too. */
const FEW_ENTRIES = 24;
const PLAYER_KEYS = ["ArrowLeft", "ArrowRight", "Home", "End"];
const ICONS = { mark: "flag", step: "pointer", window: "window", exit: "offline", failure: "failed", test: "dash" };

/** @param {Entry} entry */
export function iconOf({ kind, tone, facts }) {
    if (kind === "test" && tone === "bad") return icon("failed");
    if (kind === "test" && facts.outcome === "passed") return icon("passed");
    if (kind !== "step") return icon(ICONS[kind]);
    const [{ do: action } = {}] = Array.isArray(facts.actions) ? facts.actions.map(Object) : [];
    if (action === "type" || action === "key") return icon("keyboard");
    if (action === "launch" || action === "window" || action === "resize") return icon("window");
    return icon(!action || action === "wait" ? "eye" : "pointer");
}

export class EntryList {
    #entries;
    #choose;
    /** @type {Entry[]} those that the search, the filter and the folding leave */
    #rows = [];
    /** @type {Map<Entry, number>} */
    #places = new Map();
    /** @type {Map<Entry, HTMLElement>} */
    #drawn = new Map();
    /** @type {Set<Entry>} */
    #unfolded;
    /** @type {Entry | null} */
    #current = null;
    /** Whether the focus came by a click. The player then keeps its own keys. */
    #isClicked = false;
    #search = make("input", { type: "search", placeholder: "Search", "aria-label": "Search the steps" });
    #filter = make("button", { class: "filter", "aria-pressed": "false" });
    #sheet = make("div", { class: "sheet" });
    #tree = make("div", { class: "tree", role: "tree", tabindex: "0", "aria-label": "Steps" }, this.#sheet);
    #nothing = make("p", { class: "nothing", role: "status" });
    element = make("section", { class: "marks", part: "marks" });

    /**
     * @param {Entries} entries
     * @param {(entry: Entry, byPointer: boolean) => void} choose
     */
    constructor(entries, choose) {
        this.#entries = entries;
        this.#choose = choose;
        this.#unfolded = new Set(entries.top.filter(({ tone }) => tone === "bad" || entries.all.length <= FEW_ENTRIES));
        const failed = entries.top.filter(({ tone }) => tone === "bad").length;
        this.#filter.append("Failures", make("b", {}, `${failed}`));
        this.#filter.hidden = failed === 0;
        this.#filter.onclick = () => {
            this.#filter.ariaPressed = `${this.#filter.ariaPressed !== "true"}`;
            this.#narrow();
        };
        this.#search.oninput = () => this.#narrow();
        this.#search.onkeydown = (event) => this.#pressInSearch(event);
        this.#tree.onkeydown = (event) => this.#pressInTree(event);
        this.#tree.onpointerdown = () => (this.#isClicked = true);
        this.#tree.onblur = () => (this.#isClicked = false);
        this.#tree.onscroll = () => this.#draw();
        new ResizeObserver(() => this.#scrollToCurrent()).observe(this.#tree);
        const tools = make("div", { class: "tools" }, make("label", {}, icon("search"), this.#search), this.#filter);
        this.element.append(tools, this.#nothing, this.#tree);
        this.#list();
    }

    focusSearch() {
        this.#search.select();
        this.#search.focus();
    }

    /** @type {(entry: Entry | null, isChosen: boolean) => void} */
    show(entry, isChosen) {
        if (entry === this.#current && !isChosen) return;
        this.#current = entry;
        if (isChosen && entry?.test && !this.#unfolded.has(entry.test)) this.#fold(entry.test, false);
        // The rows must not run away from under the pointer.
        if (isChosen || !this.#tree.matches(":hover")) this.#scrollToCurrent();
        else this.#draw();
    }

    /** @type {(test: Entry, folded: boolean) => void} */
    #fold(test, folded) {
        if (folded) this.#unfolded.delete(test);
        else this.#unfolded.add(test);
        this.#list();
    }

    #narrow() {
        this.#list();
        this.#tree.scrollTop = 0;
        this.#scrollToCurrent();
    }

    #list() {
        const words = this.#search.value.toLowerCase().split(/\s+/).filter(Boolean);
        const onlyFailures = this.#filter.ariaPressed === "true";
        this.#rows = this.#entries.top.flatMap((entry) => {
            if (onlyFailures && entry.tone !== "bad") return [];
            if (words.length === 0 || hasWords(entry, words)) {
                return this.#unfolded.has(entry) ? [entry, ...entry.children] : entry;
            }
            const matches = entry.children.filter((child) => hasWords(child, words));
            return matches.length > 0 ? [entry, ...matches] : [];
        });
        this.#places = new Map(this.#rows.map((entry, place) => [entry, place]));
        this.#nothing.textContent = this.#rows.length > 0 ? "" : "Nothing matches.";
        this.#sheet.style.setProperty("--rows", `${this.#rows.length}`);
        this.#sheet.replaceChildren();
        this.#drawn.clear();
        this.#draw();
    }

    /** That of the current entry, or of the test that it is folded into; else -1. */
    get #currentPlace() {
        const entry = this.#current;
        return (entry && (this.#places.get(entry) ?? this.#places.get(entry.test ?? entry))) ?? -1;
    }

    /** The styles say how high a row is. */
    get #rowPx() {
        return this.#sheet.offsetHeight / this.#rows.length || 0;
    }

    /** scrollIntoView would move the page around the element too. */
    #scrollToCurrent() {
        const { scrollTop, clientHeight } = this.#tree;
        const top = this.#currentPlace * this.#rowPx;
        if (top >= 0 && (top < scrollTop || top + this.#rowPx > scrollTop + clientHeight)) {
            this.#tree.scrollTop = top - (clientHeight - this.#rowPx) / 2;
        }
        this.#draw();
    }

    #draw() {
        const { scrollTop, clientHeight } = this.#tree;
        const rowPx = this.#rowPx || Infinity;
        const first = Math.max(0, Math.floor(scrollTop / rowPx) - SPARE_ROWS);
        const wanted = this.#rows.slice(first, Math.ceil((scrollTop + clientHeight) / rowPx) + SPARE_ROWS);
        const current = this.#rows[this.#currentPlace];
        for (const [entry, row] of this.#drawn) {
            if (wanted.includes(entry)) continue;
            row.remove();
            this.#drawn.delete(entry);
        }
        /** @type {HTMLElement | null} */
        let next = null;
        for (const entry of wanted.reverse()) {
            /** @type {HTMLElement} */
            const row = this.#drawn.get(entry) ?? this.#sheet.insertBefore(this.#rowOf(entry), next);
            row.ariaSelected = `${entry === current}`;
            this.#drawn.set(entry, (next = row));
        }
        this.#tree.setAttribute("aria-activedescendant", this.#drawn.get(current)?.id ?? "");
    }

    /** @param {Entry} entry */
    #rowOf(entry) {
        const { kind, tone, text, test, children, lengthS, timeS } = entry;
        const place = this.#places.get(entry) ?? 0;
        const row = make("div", { id: `row-${place}`, class: `entry ${kind} ${tone}`, role: "treeitem", title: text });
        row.style.top = `calc(${place} * var(--row))`;
        row.ariaLevel = test ? "2" : "1";
        const arrow = make("span", { class: "arrow" });
        if (children.length > 0) {
            row.ariaExpanded = `${this.#rows[place + 1]?.test === entry}`;
            arrow.append(icon("down"));
        }
        // Where room is short, the path before a test's name gives way first.
        const nameAt = kind === "test" ? text.split("[")[0].lastIndexOf("::") + 2 : 0;
        const path = nameAt > 1 ? make("bdi", { class: "path" }, text.slice(0, nameAt)) : "";
        const name = make("span", { class: "name" }, path, make("bdi", {}, path ? text.slice(nameAt) : text));
        const time = kind === "mark" ? formatClock(timeS) : lengthS > 0 ? formatLength(lengthS) : "";
        row.append(kind === "test" ? arrow : "", iconOf(entry), name, make("time", {}, time));
        row.onclick = (event) => {
            const isOnArrow = event.composedPath().includes(arrow);
            if (kind === "test") this.#fold(entry, this.#unfolded.has(entry) && (isOnArrow || entry === this.#current));
            if (!isOnArrow) this.#choose(entry, true);
        };
        return row;
    }

    /** @param {KeyboardEvent} event */
    #pressInSearch(event) {
        if (!["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
        event.preventDefault();
        this.#tree.focus();
        if (event.key === "Escape") {
            this.#search.value = "";
            this.#narrow();
        } else if (this.#rows.length > 0) {
            this.#choose(this.#rows[0], false);
        }
    }

    /** @param {KeyboardEvent} event */
    #pressInTree(event) {
        const place = this.#currentPlace;
        const entry = this.#rows[place];
        const page = Math.floor(this.#tree.clientHeight / this.#rowPx);
        const isOpen = this.#unfolded.has(entry);
        const go = (/** @type {number} */ to) =>
            this.#choose(this.#rows[Math.max(0, Math.min(to, this.#rows.length - 1))], false);
        /** @type {Record<string, () => void>} */
        const actions = {
            ArrowUp: () => go(place - 1),
            ArrowDown: () => go(place + 1),
            PageUp: () => go(place - page),
            PageDown: () => go(place + page),
            Home: () => go(0),
            End: () => go(Infinity),
            Enter: () => go(place),
        };
        // Elsewhere these two go on moving through time.
        if (entry?.test) actions.ArrowLeft = () => go(this.#places.get(entry.test ?? entry) ?? 0);
        if (entry?.kind === "test") {
            actions.ArrowLeft = () => this.#fold(entry, true);
            actions.ArrowRight = () => (isOpen ? go(place + 1) : this.#fold(entry, false));
        }
        if (this.#isClicked && PLAYER_KEYS.includes(event.key)) return;
        if (this.#rows.length === 0 || event.altKey || !Object.hasOwn(actions, event.key)) return;
        event.preventDefault();
        event.stopPropagation();
        actions[event.key]();
    }
}
