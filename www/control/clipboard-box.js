// Shows the remote clipboard and takes something new for it. It is for devices with no copy or paste key, and for
// pages that may not set the local clipboard: the browser's own menu can copy what it shows.

import { make } from "../common/dom.js";
import { TEXT, copyLocally, pastedContent, textContent } from "./local-clipboard.js";

/** @import { Clipboard } from "./clipboard.js" */

export class ClipboardBox {
    #text = make("textarea", { "aria-label": "The screen's clipboard", spellcheck: "false" });
    #image = make("img", { alt: "The picture on the clipboard", hidden: "" });
    #error = make("p", { role: "alert" });
    #copy = make("button", {}, "Copy to this device");
    #send = make("button", { class: "primary" }, "Send to the screen");
    element = make(
        "div",
        { class: "clipboard-box", hidden: "" },
        this.#image,
        this.#text,
        this.#error,
        make("div", {}, this.#copy, this.#send),
    );
    /** @type {Blob | null} */
    #picture = null;
    #reading = new AbortController();

    /** @param {() => void} onDone */
    constructor(onDone) {
        const done = () => {
            this.#reading.abort();
            onDone();
        };
        this.#copy.onclick = async () => {
            const content = this.#content();
            if (await copyLocally(content.type, Promise.resolve(content))) return done();
            const advice = this.#picture ? "Copy the picture from its context menu." : "Select the text, and copy it.";
            this.#error.textContent = `The browser refused. ${advice}`;
        };
        this.#send.addEventListener("click", done);
        this.#text.oninput = () => this.#show(null);
        this.#text.onpaste = (event) => {
            const content = pastedContent(event);
            if (!content || content.type === TEXT) return;
            this.#text.value = "";
            this.#show(content);
        };
        this.element.onkeydown = (event) => {
            event.stopPropagation();
            if (event.key === "Escape") done();
        };
    }

    /** @param {Clipboard} clipboard */
    async open(clipboard) {
        this.#show(null);
        const { signal } = (this.#reading = new AbortController());
        this.element.hidden = false;
        this.#text.value = this.#error.textContent = "";
        this.#text.focus();
        this.#send.onclick = () => clipboard.write(this.#content());
        try {
            const content = await (await clipboard.read(signal))?.content;
            if (content?.type !== TEXT) return this.#show(content ?? null);
            const text = await content.text();
            signal.throwIfAborted();
            this.#text.value = text;
            this.#text.select();
        } catch (error) {
            if (!signal.aborted) this.#error.textContent = /** @type {Error} */ (error).message;
        }
    }

    #content() {
        return this.#picture ?? textContent(this.#text.value);
    }

    /** @param {Blob | null} picture it stands until there is text */
    #show(picture) {
        this.#reading.abort();
        this.#picture = picture;
        this.#image.hidden = true;
        if (!picture) return;
        // The page's policy allows no blob: address.
        const reader = new FileReader();
        reader.onload = () => {
            if (this.#picture !== picture) return;
            this.#image.src = String(reader.result);
            this.#image.hidden = false;
        };
        reader.readAsDataURL(picture);
    }
}
