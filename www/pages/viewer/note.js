// One line under the bar, for news that should not take the picture's place.

import { byId, make } from "../../common/dom.js";
import { icon } from "../../common/icons.js";

/** Most waits are over before anyone could read about them. */
const PATIENCE_MS = 300;

const line = byId("note", HTMLElement);

/**
 * @param {string} text empty for no note
 * @param {"" | "warn" | "bad"} tone
 * @param {{label: string, act: () => void} | null} remedy
 */
export function showNote(text, tone = "", remedy = null) {
    line.replaceChildren();
    line.dataset.tone = tone;
    if (!text) return;
    line.append(make("p", {}, text));
    if (remedy) {
        const button = line.appendChild(make("button", { class: "outlined" }, remedy.label));
        button.onclick = remedy.act;
    }
    const dismiss = line.appendChild(make("button", { "aria-label": "Dismiss" }, icon("close")));
    dismiss.onclick = () => showNote("");
}

/**
 * @template Result
 * @param {string} text
 * @param {Promise<Result>} work
 */
export async function showNoteWhile(text, work) {
    /** @type {Node | null} */
    let shown = null;
    const timer = setTimeout(() => {
        showNote(text);
        shown = line.firstChild;
    }, PATIENCE_MS);
    try {
        return await work;
    } finally {
        clearTimeout(timer);
        if (shown && shown === line.firstChild) showNote("");
    }
}
