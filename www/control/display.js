// Makes the remote screen feel like a local one while a person has control: the pointer is the
// browser's own, and the screen has the size of the element.

import { request } from "../common/requests.js";
import { GEOMETRY_PARAMETERS, REGION_PARAMETERS } from "../common/view-parameters.js";
import { LocalPointer } from "./pointer.js";
import { Resizer } from "./resizer.js";

/** @import { Screen } from "../element/screen.js" */
/** @import { InputSender } from "./sender.js" */

/**
 * @typedef {object} DisplayContext
 * @property {HTMLElement} view
 * @property {Screen} screen
 * @property {InputSender} sender
 * @property {number} id of this person, as a holder of control
 * @property {URL} stream
 * @property {string | null} token for viewing
 * @property {(error: unknown) => void} onResizeError
 */

/**
 * @param {DisplayContext} context
 * @param {AbortSignal} signal aborts when control ends
 */
export function followDisplay({ view, screen, sender, id, stream, token, onResizeError }, signal) {
    const pointer = new LocalPointer(sender, screen, signal);

    /** The server may scale by default, so the address does not tell. */
    async function readReduction() {
        const url = new URL("changes?mark=0", stream);
        for (const [name, value] of stream.searchParams) {
            if (GEOMETRY_PARAMETERS.includes(name)) url.searchParams.set(name, value);
        }
        const { headers } = await request(url, { token, signal, method: "HEAD" });
        return Number(headers.get("X-Source-Rect")?.split(",")[2]) / screen.canvas.width;
    }

    async function readLargest() {
        const isPart = REGION_PARAMETERS.some((name) => stream.searchParams.has(name));
        const largest = isPart ? null : (await sender.call("screen")).max_size;
        view.toggleAttribute("resizable", largest !== null && !signal.aborted);
        return largest;
    }

    const resizer = new Resizer(sender, screen, view.getAttribute("resize"), { readLargest, onError: onResizeError }, signal);
    // Somebody else's pause is no reason to take the screen's size from them. Acting is.
    sender.listen("holder", ({ holder }) => holder?.id === id && resizer.schedule(), signal);
    const observer = new MutationObserver(() => (resizer.mode = view.getAttribute("resize")));
    observer.observe(view, { attributeFilter: ["resize"] });
    // Without these two answers, the pointer has another size or a button stays hidden. Neither is worth a message.
    const measure = () => readReduction().then((it) => (pointer.reduction = it || 1), () => {});
    readLargest().catch(() => {});

    view.addEventListener("resize", measure, { signal });
    view.addEventListener("zoom", () => pointer.draw(), { signal });
    signal.addEventListener("abort", () => {
        observer.disconnect();
        view.removeAttribute("resizable");
    });
    measure();
}
