// One line under the bar, for news that should not take the picture's place.

import { byId, make } from "../../common/dom.js";
import { icon } from "../../common/icons.js";

/** Most waits are over before anyone could read about them. */
const NOTE_DELAY_MS = 300;

const line = byId("note", HTMLElement);

/**
 * @param {string} text empty for no note
 * @param {"" | "warn" | "bad"} tone
 * @param {{label: string, act: () => void} | null} action
 * @returns {HTMLElement} its words, which may be changed later without bringing it back
 */
export function showNote(text, tone = "", action = null) {
    line.replaceChildren();
    line.dataset.tone = tone;
    const words = make("p", {}, text);
    if (!text) return words;
    line.append(words);
    if (action) {
        const button = line.appendChild(make("button", { class: "outlined" }, action.label));
        button.onclick = action.act;
    }
    const dismiss = line.appendChild(make("button", { "aria-label": "Dismiss" }, icon("close")));
    dismiss.onclick = () => showNote("");
    return words;
}

/**
 * @template Result
 * @param {string} text
 * @param {Promise<Result>} work
 */
export async function showNoteWhile(text, work) {
    /** @type {Node | null} */
    let shown = null;
    const timer = setTimeout(() => (shown = showNote(text)), NOTE_DELAY_MS);
    try {
        return await work;
    } finally {
        clearTimeout(timer);
        if (shown && shown === line.firstChild) showNote("");
    }
}
