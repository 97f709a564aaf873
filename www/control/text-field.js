// The unseen field that has the focus. Dead keys, input methods and on-screen keyboards work only on
// such a field, and what they change in it is sent on.

import { make } from "../common/dom.js";

/** An on-screen keyboard's Backspace does nothing in an empty field. */
const PADDING = "\u200b".repeat(8);

const segmenter = new Intl.Segmenter();
const lettersOf = (/** @type {string} */ text) =>
    Array.from(segmenter.segment(text), ({ segment }) => segment);

export class TextField {
    input = make("textarea", {
        "aria-label": "Keys for the screen",
        autocapitalize: "none",
        autocomplete: "off",
        autocorrect: "off",
        spellcheck: "false",
        inputmode: "none",
    });
    /** What an input method has not yet settled on. */
    #composition = make("span");
    element = make("div", { class: "text-field" }, this.#composition, this.input);
    #sent = "";
    #composing = false;
    #clearing = false;
    #onEdit;
    /** Whether the next letter completes a shortcut, and so cannot wait for the end of its word. */
    awaitsShortcut = false;

    /** @param {(erased: number, text: string) => void} onEdit gets letters to erase, then to add */
    constructor(onEdit) {
        this.#onEdit = onEdit;
        this.input.addEventListener("input", () => {
            if (!this.#composing) this.#settle();
            else if (this.awaitsShortcut) this.forget();
        });
        this.input.addEventListener("compositionstart", () => (this.#composing = true));
        this.input.addEventListener("compositionupdate", ({ data }) => (this.#composition.textContent = data));
        this.input.addEventListener("compositionend", () => this.#endComposition());
        this.input.addEventListener("focus", () => this.forget());
        this.forget();
    }

    get onScreenKeyboard() {
        return this.input.inputMode !== "none";
    }

    set onScreenKeyboard(shown) {
        // A phone looks at the mode when the focus comes.
        if (shown) this.input.blur();
        this.input.inputMode = shown ? "text" : "none";
        if (shown) this.focus();
    }

    focus() {
        this.input.focus({ preventScroll: true });
    }

    /**
     * Earlier text stays for the keyboard to correct, until the caret over there may move. A word that
     * is still being composed is sent first, since it was typed before whatever moves the caret.
     */
    forget() {
        if (this.#composing) this.#endComposition();
        // A new value ends the browser's composition too, and Firefox fires its events at once.
        this.#clearing = true;
        this.input.value = this.#sent = PADDING;
        this.#clearing = false;
        this.input.setSelectionRange(PADDING.length, PADDING.length);
    }

    #endComposition() {
        this.#composing = false;
        this.#composition.textContent = "";
        this.#settle();
    }

    #settle() {
        if (this.#clearing) return;
        const [before, after] = [this.#sent, this.input.value].map(lettersOf);
        let kept = 0;
        while (kept < before.length && before[kept] === after[kept]) kept++;
        this.#sent = this.input.value;
        this.#onEdit(before.length - kept, after.slice(kept).join("").replaceAll(PADDING[0], ""));
        if (!this.#sent.startsWith(PADDING) || this.#sent.endsWith("\n")) this.forget();
    }

    /**
     * An input method shows its candidates by the field, and the last click is the best guess.
     * @param {{x: number, y: number}} at in the window
     */
    moveTo({ x, y }) {
        const box = this.element.parentElement?.getBoundingClientRect();
        this.element.style.setProperty("--x", `${x - (box?.x ?? 0)}px`);
        this.element.style.setProperty("--y", `${y - (box?.y ?? 0)}px`);
    }
}
