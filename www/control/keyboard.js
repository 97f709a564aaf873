// Sends keys as what they mean here, so the two keyboard layouts need not agree. A key that has no
// meaning yet, such as a dead key, is left to the text field.

/** @import { InputSender } from "./sender.js" */

const APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);
const MODIFIERS = /** @type {const} */ ({
    Shift: "shiftKey",
    Control: "ctrlKey",
    Alt: "altKey",
    Meta: "metaKey",
});
/** The locks are not here: the browser has already applied them. */
const NAMED_KEYS =
    /^(Enter|Tab|Backspace|Delete|Insert|Escape|Home|End|Page(Up|Down)|Arrow\w+|F\d+|ContextMenu|PrintScreen|Pause)$/;

export class Keyboard {
    /** @type {Set<string>} modifiers that the bar holds for the next key or click */
    latched = new Set();
    /** @type {Set<string>} modifiers that are down here */
    pressed = new Set();
    /**
     * Gets each press as in "Control+v", and the function that sends it.
     * @type {(chord: string, send: () => void) => void}
     */
    onChord = (_, send) => send();
    #sender;
    #onLatch;
    /** @type {Map<string, string>} the key that each physical one went down as */
    #down = new Map();
    #afterDeadKey = false;
    /** The physical key that last went down here. Only that one can repeat. */
    #lastCode = "";

    /**
     * @param {InputSender} sender
     * @param {() => void} onLatch
     */
    constructor(sender, onLatch) {
        this.#sender = sender;
        this.#onLatch = onLatch;
    }

    /**
     * Modifiers follow the flags of every event, since one may have changed while the focus was away.
     * @param {KeyboardEvent | MouseEvent} event
     */
    followModifiers(event) {
        this.pressed.clear();
        for (const [name, flag] of Object.entries(MODIFIERS)) {
            const itself = "key" in event && event.key === name;
            if (!(itself ? event.type === "keydown" : event[flag])) continue;
            // Command is to a Mac what Control is to the other side.
            this.pressed.add(APPLE && name === "Meta" ? "Control" : name);
        }
        this.#holdModifiers();
    }

    /**
     * @param {KeyboardEvent} event
     * @returns {boolean} whether it is taken; if not, it may yet become text
     */
    keyDown(event) {
        // It was pressed for something else, such as the token's form, and is still down.
        if (event.repeat && event.code !== this.#lastCode && !(event.key in MODIFIERS)) return true;
        if (!(event.key in MODIFIERS)) this.#lastCode = event.code;
        const composing = event.isComposing || event.keyCode === 229;
        const character = [...event.key].length === 1;
        const accented = this.#afterDeadKey && character && !event.ctrlKey && !event.metaKey;
        if (!(event.key in MODIFIERS)) this.#afterDeadKey = event.key === "Dead";
        if (composing || accented) return false;
        this.followModifiers(event);
        if (!character && !NAMED_KEYS.test(event.key)) return event.key in MODIFIERS;

        // Windows reports AltGr as Control with Alt, and a Mac's Option does the same work.
        const thirdLevel = APPLE ? event.altKey && !event.metaKey : event.getModifierState("AltGraph");
        if (character && thirdLevel && !(APPLE && event.ctrlKey)) {
            this.#sender.type(event.key);
            return true;
        }
        const key = character && this.#inShortcut() ? shortcutKey(event) : event.key;
        // A Mac tells of no release while Command is down.
        const asTap = (APPLE && event.metaKey) || this.latched.size > 0;
        const held = event.repeat && this.#down.get(event.code);
        if (held) this.#sender.repeat(held);
        else this.onChord(this.#chord(key), () => (asTap ? this.tap(key) : this.#press(event.code, key)));
        return true;
    }

    /** @param {KeyboardEvent} event */
    keyUp(event) {
        this.#release(event.code);
        if (!event.isComposing) this.followModifiers(event);
    }

    /** @param {string} key */
    tap(key) {
        this.#holdModifiers();
        this.#sender.send({ do: "key", keys: key });
        this.unlatch();
    }

    /** @param {string} text */
    write(text) {
        const [first, ...rest] = text;
        if (first && this.latched.size > 0) {
            const key = first.toLowerCase();
            this.onChord(this.#chord(key), () => this.tap(key));
            this.#sender.type(rest.join(""));
        } else {
            this.#sender.type(text);
        }
    }

    /** @param {string} modifier */
    toggleLatch(modifier) {
        if (!this.latched.delete(modifier)) this.latched.add(modifier);
        this.#holdModifiers();
        this.#onLatch();
    }

    unlatch() {
        for (const modifier of [...this.latched]) this.toggleLatch(modifier);
    }

    releaseAll() {
        this.#sender.releaseAll();
        this.#down.clear();
        this.pressed.clear();
        this.latched.clear();
        this.#lastCode = "";
        this.#afterDeadKey = false;
        this.#onLatch();
    }

    /**
     * @param {string} code
     * @param {string} key
     */
    #press(code, key) {
        this.#release(code);
        this.#down.set(code, key);
        this.#sender.hold({ key }, true);
    }

    /** @param {string} code */
    #release(code) {
        const key = this.#down.get(code);
        this.#down.delete(code);
        if (key) this.#sender.hold({ key }, false);
    }

    #modifiers() {
        return Object.keys(MODIFIERS).filter((key) => this.pressed.has(key) || this.latched.has(key));
    }

    #holdModifiers() {
        const wanted = this.#modifiers();
        for (const key of Object.keys(MODIFIERS)) this.#sender.hold({ key }, wanted.includes(key));
    }

    #inShortcut() {
        return this.#modifiers().some((key) => key !== "Shift");
    }

    /** @param {string} key */
    #chord(key) {
        return [...this.#modifiers(), key.length === 1 ? key.toLowerCase() : key].join("+");
    }
}

/**
 * Whether it is Ctrl+Alt+K, which ends control.
 * @param {KeyboardEvent} event
 */
export function endsControl(event) {
    const control = event.ctrlKey || (APPLE && event.metaKey);
    const chord = control && event.altKey && !event.shiftKey && (APPLE || !event.getModifierState("AltGraph"));
    // A Mac's Option changes the letter.
    return chord && (shortcutKey(event) === "k" || (APPLE && event.code === "KeyK"));
}

/**
 * Ctrl+C is Ctrl+C under Caps Lock too, and on a Cyrillic or a Greek layout.
 * @param {KeyboardEvent} event
 */
function shortcutKey({ key, code, shiftKey }) {
    const foreign = /\p{L}/u.test(key) && !/\p{Script=Latin}/u.test(key);
    const letter = (foreign && code.match(/^Key([A-Z])$/)?.[1]) || key;
    if (!/^[a-z]$/i.test(letter)) return letter;
    return shiftKey ? letter.toUpperCase() : letter.toLowerCase();
}
