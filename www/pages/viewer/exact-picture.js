// Saves the server's own picture, while the canvas has only a draft.

import { explain, request } from "../../common/requests.js";
import { pageToken } from "../token.js";
import { viewUrl } from "./choices.js";
import { showNote, showNoteWhile } from "./note.js";
import { download } from "./saving.js";

/** @param {string} stem */
export async function saveExactPicture(stem) {
    try {
        const fetching = request(viewUrl("snapshot.png"), { token: pageToken.value }).then((reply) => reply.blob());
        download(await showNoteWhile("Fetching the exact picture…", fetching), `${stem}.png`);
    } catch (error) {
        showNote(`There is no exact picture to save: ${explain(error, location.href)}.`, "bad");
    }
}
