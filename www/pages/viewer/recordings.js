// Goes between the live screen, replays and files.

import { byId } from "../../common/dom.js";
import { advance, choice, chosenFile } from "./choices.js";
import { acceptRecordings, saveSnapshot } from "./files.js";

/** @import { TilecastView } from "../../tilecast-view.js" */

/** @returns {string | null} null while the live screen shows */
export function recordingName() {
    return chosenFile()?.name ?? (choice("replay") === null ? null : "Replay");
}

/** @returns {string | null} the address of the chosen replay, if there is one */
export function replaySource() {
    const seconds = choice("replay");
    return seconds === null ? null : `replay?${new URLSearchParams({ seconds })}`;
}

/** @param {TilecastView} view */
export function bindRecordings(view) {
    /**
     * @param {File | null} file
     * @param {string | null} replay a number of seconds; with neither, the live screen shows
     */
    function switchTo(file, replay) {
        byId("recordings-menu", HTMLElement).hidePopover();
        // So that the space bar now goes to the player.
        if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
        advance({ replay }, file);
        if (replay) view.reload();
    }

    byId("save", HTMLButtonElement).onclick = () => saveSnapshot(view.canvas);
    byId("go-live", HTMLButtonElement).onclick = () => switchTo(null, null);
    for (const entry of document.querySelectorAll("[data-replay]")) {
        entry.addEventListener("click", () => switchTo(null, entry.getAttribute("data-replay")));
    }
    acceptRecordings((file) => switchTo(file, null));
}
