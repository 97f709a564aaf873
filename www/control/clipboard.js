// Keeps the local and the remote clipboard in step. A page may read the local one only when its user pastes,
// so the text is sent just ahead of the paste key. The remote one is polled after whatever may have copied.

import { sleep } from "../common/time.js";

/** @import { InputSender } from "./sender.js" */

const PASTES = /^((Shift\+)?Control\+v|Shift\+Insert)$/;
const COPIES = /^((Shift\+)?Control\+[cx]|Control\+Insert|Shift\+Delete)$/;
/** The pauses before each poll. A program takes a moment to copy. */
const AFTER_KEY_MS = [60, 300, 900];
const AFTER_CLICK_MS = [400];
/** A longer text is not fetched again after every click. */
const MAX_POLLED_CHARACTERS = 20000;

export class Clipboard {
    #sender;
    #ended;
    /** @type {string | null} as last seen; null if it could not be read */
    #remoteText = null;
    /** If so, a paste must not overwrite the remote clipboard. */
    #remoteIsNewer = false;
    /** What was copied from the remote clipboard, which may also hold it as a picture or rich text. */
    #copiedText = "";
    /** @type {(() => void) | null} sends the paste key */
    #sendPasteKey = null;
    #polling = new AbortController();

    /**
     * @param {InputSender} sender
     * @param {HTMLElement} field has the focus
     * @param {AbortSignal} signal
     */
    constructor(sender, field, signal) {
        this.#sender = sender;
        this.#ended = signal;
        field.addEventListener("paste", (event) => this.#paste(event), { signal });
        // Anything may be copied while the user is away.
        const leave = () => {
            this.#polling.abort();
            this.#remoteIsNewer = false;
            this.#copiedText = "";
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
    onChord(chord, send) {
        this.sendPendingPaste();
        if (PASTES.test(chord)) {
            this.#sendPasteKey = send;
            setTimeout(() => this.sendPendingPaste());
            return;
        }
        send();
        if (!COPIES.test(chord)) return;
        this.#remoteIsNewer = true;
        this.#poll(AFTER_KEY_MS, true);
    }

    /** The browser gives no "paste" for some keys, and for a clipboard that is empty. */
    sendPendingPaste() {
        const send = this.#sendPasteKey;
        this.#sendPasteKey = null;
        send?.();
    }

    /** A menu or a button may have copied. */
    pollAfterClick() {
        const isShort = this.#remoteText !== null && this.#remoteText.length < MAX_POLLED_CHARACTERS;
        if (isShort) this.#poll(AFTER_CLICK_MS, false);
    }

    async read() {
        try {
            return (this.#remoteText = await (await this.#sender.call("read_clipboard")).data.text());
        } catch (error) {
            this.#remoteText = null;
            throw error;
        }
    }

    /** @param {string} text */
    write(text) {
        this.#polling.abort();
        this.#copiedText = "";
        this.#sender.call("write_clipboard", {}, new Blob([text])).then(() => (this.#remoteText = text), () => {});
    }

    /**
     * From the bar, whose text a paste must not undo.
     * @param {string} text
     */
    set(text) {
        this.write(text);
        this.#remoteIsNewer = true;
    }

    /** @param {ClipboardEvent} event */
    #paste(event) {
        event.preventDefault();
        const text = event.clipboardData?.getData("text/plain") ?? "";
        // An on-screen keyboard pastes with no key to pass on.
        if (!this.awaitsPaste) this.#sender.type(text);
        else if (text && !this.#remoteIsNewer && text !== this.#copiedText) this.write(text);
        this.sendPendingPaste();
    }

    /**
     * @param {number[]} pausesMs
     * @param {boolean} asked a key asked for a copy, so even the same text is wanted here
     */
    async #poll(pausesMs, asked) {
        this.#polling.abort();
        const signal = AbortSignal.any([(this.#polling = new AbortController()).signal, this.#ended]);
        const before = this.#remoteText;
        /** @type {string | null} */
        let text = before;
        for (const ms of pausesMs) {
            await sleep(ms, signal);
            if (!signal.aborted) text = await this.read().catch(() => null);
            if (signal.aborted || text === null) return;
            if (text !== before) break;
        }
        if (text === before && !asked) return;
        this.#remoteIsNewer = !text || !(await copyLocally(text));
        this.#copiedText = text ?? "";
    }
}

/**
 * Browsers allow it for a few seconds after a key or a click.
 * @param {string} text
 * @returns {Promise<boolean>} whether the browser did
 */
export async function copyLocally(text) {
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
