// Shows the screen's clipboard and takes a new text for it, for where no key copies or pastes.

import { make } from "../common/dom.js";
import { copyHere } from "./clipboard.js";

/** @import { Clipboard } from "./clipboard.js" */

export class ClipboardBox {
    #text = make("textarea", { "aria-label": "The screen's clipboard", spellcheck: "false" });
    #complaint = make("p", { role: "alert" });
    #copy = make("button", {}, "Copy to this device");
    #send = make("button", { class: "primary" }, "Send to the screen");
    element = make(
        "div",
        { class: "clipboard-box", hidden: "" },
        this.#text,
        this.#complaint,
        make("div", {}, this.#copy, this.#send),
    );

    /** @param {() => void} onDone */
    constructor(onDone) {
        this.#copy.onclick = async () => {
            if (await copyHere(this.#text.value)) onDone();
            else this.#complaint.textContent = "The browser refused. Select the text, and copy it.";
        };
        this.#send.addEventListener("click", onDone);
        this.element.onkeydown = (event) => {
            event.stopPropagation();
            if (event.key === "Escape") onDone();
        };
    }

    /** @param {Clipboard} clipboard */
    async open(clipboard) {
        this.element.hidden = false;
        this.#text.value = this.#complaint.textContent = "";
        this.#text.focus();
        this.#send.onclick = () => clipboard.set(this.#text.value);
        try {
            const text = await clipboard.read();
            if (this.#text.value) return;
            this.#text.value = text;
            this.#text.select();
        } catch (error) {
            this.#complaint.textContent = /** @type {Error} */ (error).message;
        }
    }
}
