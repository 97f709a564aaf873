// Files in and out: recordings to play, and snapshots to keep.

import { byId, make } from "../../common/dom.js";

/** Long enough for the browser to have begun the download. */
const DOWNLOAD_MS = 60000;

/** @param {(file: File) => void} open is called for a file that is picked or dropped */
export function acceptRecordings(open) {
    const picker = byId("file", HTMLInputElement);
    byId("open", HTMLButtonElement).onclick = () => picker.click();
    picker.onchange = () => {
        if (picker.files?.[0]) open(picker.files[0]);
        picker.value = "";
    };

    const hint = byId("drop-hint", HTMLElement);
    addEventListener("dragover", (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        hint.hidden = false;
    });
    addEventListener("dragleave", (event) => {
        if (!event.relatedTarget) hint.hidden = true;
    });
    addEventListener("drop", (event) => {
        hint.hidden = true;
        const file = event.dataTransfer?.files[0];
        if (!file) return;
        event.preventDefault();
        open(file);
    });
}

/**
 * Saves the picture that shows, be it live, from a recording, or the last before a screen died.
 * @param {HTMLCanvasElement} canvas
 */
export function saveSnapshot(canvas) {
    const now = new Date();
    const local = new Date(now.getTime() - 60000 * now.getTimezoneOffset());
    const stamp = local.toISOString().slice(0, 19).replaceAll(":", "").replace("T", "-");
    canvas.toBlob((png) => {
        if (!png) return;
        const href = URL.createObjectURL(png);
        make("a", { href, download: `tilecast-${stamp}.png` }).click();
        setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
    });
}
