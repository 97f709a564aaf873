// Keeps the local and the remote clipboard in step. The remote one comes over when the server tells of a change.
// A page may read the local one only when its user pastes, so that is sent just ahead of the paste key.

import { PNG, TAKES_PICTURES, TEXT, asTextOrPng, copyLocally, fingerprint, pastedContent } from "./local-clipboard.js";

/** @import { InputSender } from "./sender.js" */

/**
 * @typedef {object} Notice
 * @property {number} serial counts the remote copies. A viewer's paste is none.
 * @property {boolean} is_empty
 */

const PASTES = /^((Shift\+)?Control\+v|Shift\+Insert)$/;
/** One piece is on the link at a time, and is sized to hold up the screen for no longer than this. */
const PIECE_MS = 100;
const SMALLEST_PIECE_BYTES = 8 << 10;
const LARGEST_PIECE_BYTES = 1 << 20;

/**
 * For each connection, the fingerprint of the local clipboard when it was last seen or set. It outlasts a pause of control.
 * @type {WeakMap<object, Promise<string | null>>}
 */
const lastSeen = new WeakMap();

export class Clipboard {
    #sender;
    #field;
    /** @type {Notice | null} */
    #remote = null;
    /** What is new on the local clipboard is newer than the remote copies up to this one, and older than the rest. */
    #since = 0;
    /** The server's first message, which stands for the connection. */
    #welcome = {};
    #bringing = new AbortController();
    /** @type {(() => void) | null} for what the browser may take after a key or a click, having refused it */
    #copyAgain = null;
    /** @type {(() => void) | null} */
    #sendPasteKey = null;
    /** @type {KeyboardEvent | null} the latest */
    #keyDown = null;

    /**
     * @param {InputSender} sender
     * @param {HTMLElement} field has the focus
     * @param {AbortSignal} signal
     */
    constructor(sender, field, signal) {
        this.#sender = sender;
        this.#field = field;
        field.addEventListener("keydown", (event) => (this.#keyDown = event), { signal, capture: true });
        field.addEventListener("paste", (event) => this.#paste(event), { signal });
        // Anything may be copied while the user is away, and must not be overwritten.
        field.addEventListener("blur", () => this.#stopBringing(), { signal });
        field.addEventListener("focus", () => (this.#since = this.#remote?.serial ?? 0), { signal });
        signal.addEventListener("abort", () => this.#stopBringing());
        for (const type of ["keyup", "pointerup"]) addEventListener(type, () => this.#copyAgain?.(), { signal, capture: true });
        sender.listen("welcome", (welcome) => ([this.#welcome, this.#remote] = [welcome, null]), signal);
        sender.listen("clipboard", (notice) => this.#notice(notice), signal);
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
        // The browser pastes for no modifier that the bar holds.
        const event = this.#keyDown;
        const mayPaste = event?.eventPhase && (event.ctrlKey || event.metaKey || event.key === "Insert");
        if (mayPaste && PASTES.test(chord)) this.#sendPasteKey = send;
        else send();
    }

    /**
     * The browser gives no "paste" for some keys, and for a clipboard that is empty. Only the next key event shows
     * that, since Firefox may run timers between a key and its paste.
     */
    sendPendingPaste() {
        const send = this.#sendPasteKey;
        this.#sendPasteKey = null;
        send?.();
    }

    /**
     * The remote clipboard. It returns once the type is known.
     * @param {AbortSignal} signal
     * @param {boolean} takesPictures
     * @returns {Promise<{type: string, content: Promise<Blob>} | null>} null if it has neither text nor a picture
     */
    async read(signal, takesPictures = true) {
        /** @type {(offset: number, bytes: number) => ReturnType<InputSender["call"]>} */
        const ask = (offset, bytes) => this.#sender.call("read_clipboard", { png: takesPictures, offset, max_bytes: bytes });
        const first = await ask(0, SMALLEST_PIECE_BYTES);
        signal.throwIfAborted();
        const type = first.png ? PNG : TEXT;
        const readRest = async () => {
            const serial = this.#remote?.serial;
            let content = new Blob([first.data], { type });
            for (let bytes = SMALLEST_PIECE_BYTES, fastestMs = Infinity; content.size < first.total_bytes; ) {
                const start = performance.now();
                const piece = await ask(content.size, bytes);
                signal.throwIfAborted();
                if (piece.total_bytes !== first.total_bytes || this.#remote?.serial !== serial) throw new Error("the clipboard has changed");
                content = new Blob([content, piece.data], { type });
                const ms = performance.now() - start;
                fastestMs = Math.min(fastestMs, ms);
                bytes = ms < fastestMs + PIECE_MS / 2 ? Math.min(2 * bytes, LARGEST_PIECE_BYTES) : bytes;
                bytes = ms > fastestMs + PIECE_MS ? Math.max(bytes / 2, SMALLEST_PIECE_BYTES) : bytes;
            }
            // A guess at the charset could give other letters than were copied.
            if (type === TEXT) new TextDecoder("utf-8", { fatal: true }).decode(await content.arrayBuffer());
            return content;
        };
        return first.total_bytes > 0 ? { type, content: readRest() } : null;
    }

    /**
     * As if it had been copied over there, so a paste does not undo it.
     * @param {Blob} content
     */
    write(content) {
        this.#send(content, asTextOrPng(content));
    }

    /**
     * @param {Blob} content
     * @param {Promise<Blob>} data
     * @param {number} [since]
     */
    #send({ type }, data, since) {
        // The sender reports a failure, and drops the paste key.
        this.#sender.call("write_clipboard", { png: type !== TEXT, since }, data).catch(() => lastSeen.delete(this.#welcome));
    }

    /** @param {ClipboardEvent} event */
    #paste(event) {
        event.preventDefault();
        const content = pastedContent(event);
        if (content && this.awaitsPaste) {
            this.#sendIfNewer(content);
        } else if (content?.type === TEXT) {
            // An on-screen keyboard pastes with no key to pass on.
            this.#sender.type(event.clipboardData?.getData(TEXT) ?? "");
        } else if (content) {
            this.write(content);
            this.#sender.send({ do: "key", keys: "Control+v" });
        }
        this.sendPendingPaste();
    }

    /**
     * The server has the last word, since news of a remote copy may still be on its way here.
     * @param {Blob} content
     */
    #sendIfNewer(content) {
        const [before, now] = [this.#remote?.is_empty ? null : lastSeen.get(this.#welcome), fingerprint(content)];
        const data = Promise.all([before, now]).then(([old, present]) => (old === present ? new Blob() : asTextOrPng(content)));
        this.#send(content, data, this.#remote ? this.#since : undefined);
        lastSeen.set(this.#welcome, now.catch(() => null));
        this.#since = this.#remote?.serial ?? 0;
    }

    /** @param {Notice} notice */
    #notice(notice) {
        const before = this.#remote;
        this.#remote = notice;
        if (notice.serial === before?.serial) return;
        this.#stopBringing();
        const hasFocus = document.hasFocus() && this.#field.matches(":focus");
        if (!before) {
            this.#since = notice.serial; // The first notice tells of something old.
        } else if (hasFocus && !notice.is_empty) {
            // The clipboard box says why, if it cannot be read.
            this.#bring(notice.serial, this.#bringing.signal).catch(() => {});
        }
    }

    #stopBringing() {
        this.#bringing.abort();
        this.#bringing = new AbortController();
        this.#copyAgain = null;
    }

    /**
     * @param {number} serial
     * @param {AbortSignal} signal
     */
    async #bring(serial, signal) {
        const remote = await this.read(signal, TAKES_PICTURES);
        if (!remote) return;
        const copy = async () => {
            this.#copyAgain = null;
            const content = remote.content.then((blob) => (signal.throwIfAborted(), blob));
            const [isCopied, blob] = await Promise.all([copyLocally(remote.type, content), content]);
            if (isCopied) {
                lastSeen.set(this.#welcome, fingerprint(blob).catch(() => null));
                this.#since = Math.max(this.#since, serial);
            } else if (!signal.aborted) {
                this.#copyAgain = () => void copy().catch(() => {});
            }
        };
        await copy();
    }
}
