// Keeps the two clipboards in step. A page may read this one only when its user pastes, so the text
// goes over just ahead of the paste key. The other is read after whatever may have copied.

import { sleep } from "../common/time.js";

/** @import { Link } from "./link.js" */

const PASTES = /^((Shift\+)?Control\+v|Shift\+Insert)$/;
const COPIES = /^((Shift\+)?Control\+[cx]|Control\+Insert|Shift\+Delete)$/;
/** The pauses before each look. A program takes a moment to copy. */
const AFTER_KEY_MS = [60, 300, 900];
const AFTER_CLICK_MS = [400];
/** A longer text is not fetched again after every click. */
const LIGHT_CHARACTERS = 20000;

export class Clipboard {
    #link;
    #spell;
    /** @type {string | null} the other clipboard, as last seen; null if it could not be read */
    #theirs = null;
    /** Whether the other clipboard has a later copy than this one, which a paste must not undo. */
    #behind = false;
    /** What was brought here from there, where it may also be a picture or rich text. */
    #brought = "";
    /** @type {(() => void) | null} sends the paste key */
    #sendPasteKey = null;
    #looking = new AbortController();

    /**
     * @param {Link} link
     * @param {HTMLElement} field has the focus
     * @param {AbortSignal} signal
     */
    constructor(link, field, signal) {
        this.#link = link;
        this.#spell = signal;
        field.addEventListener("paste", (event) => this.#paste(event), { signal });
        // Anything may be copied while the user is away.
        const leave = () => {
            this.#looking.abort();
            this.#behind = false;
            this.#brought = "";
        };
        addEventListener("blur", leave, { signal });
        signal.addEventListener("abort", leave);
        this.read().catch(() => {});
    }

    get awaitsPaste() {
        return this.#sendPasteKey !== null;
    }

    /**
     * @param {string} chord
     * @param {() => void} send
     */
    accompany(chord, send) {
        this.stopAwaiting();
        if (PASTES.test(chord)) {
            this.#sendPasteKey = send;
            setTimeout(() => this.stopAwaiting());
            return;
        }
        send();
        if (!COPIES.test(chord)) return;
        this.#behind = true;
        this.#link.inTurn(async () => void this.#look(AFTER_KEY_MS, true));
    }

    /** The browser gives no "paste" for some keys, and for a clipboard that is empty. */
    stopAwaiting() {
        const send = this.#sendPasteKey;
        this.#sendPasteKey = null;
        send?.();
    }

    /** A menu or a button may have copied. */
    lookAfterClick() {
        const light = this.#theirs !== null && this.#theirs.length < LIGHT_CHARACTERS;
        if (light) this.#link.inTurn(async () => void this.#look(AFTER_CLICK_MS, false));
    }

    async read() {
        try {
            return (this.#theirs = await (await this.#link.request("clipboard")).text());
        } catch (error) {
            this.#theirs = null;
            throw error;
        }
    }

    /** @param {string} text */
    write(text) {
        this.#looking.abort();
        this.#brought = "";
        this.#link.inTurn(async () => {
            await this.#link.request("clipboard", { method: "PUT", body: text });
            this.#theirs = text;
        });
    }

    /**
     * From the bar, whose text a paste must not undo.
     * @param {string} text
     */
    set(text) {
        this.write(text);
        this.#behind = true;
    }

    /** @param {ClipboardEvent} event */
    #paste(event) {
        event.preventDefault();
        const text = event.clipboardData?.getData("text/plain") ?? "";
        // An on-screen keyboard pastes with no key to pass on.
        if (!this.awaitsPaste) this.#link.type(text);
        else if (text && !this.#behind && text !== this.#brought) this.write(text);
        this.stopAwaiting();
    }

    /**
     * @param {number[]} pausesMs
     * @param {boolean} asked a key asked for a copy, so even the same text is wanted here
     */
    async #look(pausesMs, asked) {
        this.#looking.abort();
        const signal = AbortSignal.any([(this.#looking = new AbortController()).signal, this.#spell]);
        const before = this.#theirs;
        /** @type {string | null} */
        let text = before;
        for (const ms of pausesMs) {
            await sleep(ms, signal);
            if (!signal.aborted) text = await this.read().catch(() => null);
            if (signal.aborted || text === null) return;
            if (text !== before) break;
        }
        if (text === before && !asked) return;
        this.#behind = !text || !(await copyHere(text));
        this.#brought = text ?? "";
    }
}

/**
 * Browsers allow it for a few seconds after a key or a click.
 * @param {string} text
 * @returns {Promise<boolean>} whether this one did
 */
export async function copyHere(text) {
    // Only a secure origin has navigator.clipboard, and a server on the LAN is not one.
    if (navigator.clipboard) return navigator.clipboard.writeText(text).then(() => true, () => false);
    const fill = (/** @type {ClipboardEvent} */ event) => {
        event.preventDefault();
        event.clipboardData?.setData("text/plain", text);
    };
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return copied;
}
