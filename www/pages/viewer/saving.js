// Saves pictures and recordings, under names that say when the screen looked so.

import { byId, contextOf, make } from "../../common/dom.js";
import { explain, requestBlob } from "../../common/requests.js";
import { dateAt, formatClock, formatDate } from "../../common/units.js";
import { beginningOf, outageAt } from "../../element/notices.js";
import { compressionOf } from "../../worker/starts.js";
import { pack } from "../packing.js";
import { pageToken } from "../storage.js";
import { viewUrl } from "./choices.js";
import { showNote, showNoteWhile } from "./note.js";

/** @import { TilecastView } from "../../tilecast-view.js" */
/** @import { Contents } from "../../worker/protocol.js" */

const EXTENSIONS = { plain: ".tcs", gzip: ".tcs.gz", zstd: ".tcs.zst" };
/** Long enough for the browser to have begun the download. */
const DOWNLOAD_MS = 60000;

/**
 * The camera saves the picture that the bar names, or the live one, or the last before a screen died.
 * @param {TilecastView} view
 * @param {() => string | null} fileName of the recording that shows, if it came from a file
 * @param {(stem: string) => Promise<void>} saveExact for when the live picture is a draft
 */
export function bindCamera(view, fileName, saveExact = async () => {}) {
    /** When the canvas was last known to be the screen; null while it is. */
    let lastLiveS = /** @type {number | null} */ (null);
    view.addEventListener("statechange", () => {
        lastLiveS = view.state === "live" ? null : (lastLiveS ?? Date.now() / 1000);
    });

    byId("save", HTMLButtonElement).onclick = async () => {
        const { contents } = view;
        if (!contents) {
            if (view.exact) savePng(view.canvas, datedStem(lastLiveS ?? Date.now() / 1000));
            else await saveExact(datedStem(Date.now() / 1000));
            return;
        }
        const stem = stemOf(fileName() ?? "tilecast");
        const still = await view.still();
        if (!still) return;
        const { image, exact, timeS } = still;
        const canvas = make("canvas", { width: `${image.width}`, height: `${image.height}` });
        contextOf(canvas).putImageData(image, 0, 0);
        const position = `${formatClock(timeS).replace(/:(?=.*:)/, "h").replace(":", "m")}s`;
        const { dateS, isEarlier } = dateOfScreen(contents, timeS);
        const name = dateS === null ? `${stem}-${position}` : datedStem(dateS, true) + (isEarlier ? "-or-earlier" : "");
        if (exact) savePng(canvas, name);
        else {
            const anyway = { label: "Save it as a draft", act: () => savePng(canvas, `${name}-draft`) };
            showNote("The recording has only a draft of this picture.", "warn", anyway);
        }
    };
}

/**
 * When the screen looked like the picture at `timeS`. Through an outage, the last one before it stands.
 * @param {Contents} contents
 * @param {number} timeS
 */
function dateOfScreen(contents, timeS) {
    const { outages } = contents;
    const outage = outageAt(contents, timeS);
    if (!outage) return { dateS: dateAt(contents, timeS), isEarlier: false };
    let first = outages.indexOf(outage);
    while (outages[first - 1]?.endS === outages[first].timeS) first--;
    return beginningOf(outages[first], contents);
}

/**
 * A name with no extension: that of the file, or else the time of its start.
 * @param {Contents} contents
 * @param {string | null} fileName
 */
export function recordingStem(contents, fileName) {
    return fileName ? stemOf(fileName) : datedStem(dateAt(contents, 0) ?? Date.now() / 1000);
}

/**
 * @param {Contents} contents
 * @param {string} stem
 */
export async function saveStream({ file }, stem) {
    const name = stem + EXTENSIONS[(await compressionOf(file)) ?? "plain"];
    download(new Blob([file], { type: "application/octet-stream" }), name);
}

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function download(blob, name) {
    const href = URL.createObjectURL(blob);
    make("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** @type {(canvas: HTMLCanvasElement, stem: string) => void} */
function savePng(canvas, stem) {
    canvas.toBlob((png) => png && download(png, `${stem}.png`));
}

/** @param {string} fileName */
function stemOf(fileName) {
    return fileName.replace(/(\.(tcs|gz|zst|html?))+$/i, "");
}

/** @type {(dateS: number, exact?: boolean) => string} */
function datedStem(dateS, exact = false) {
    const { day, time } = formatDate(dateS);
    return `tilecast-${day}-${(exact ? time : time.slice(0, 8)).replaceAll(":", "")}`;
}

/**
 * Saves the server's own picture, while the canvas has only a draft.
 * @param {string} stem
 */
export async function saveExactPicture(stem) {
    try {
        const fetching = requestBlob(viewUrl("snapshot.png"), { token: pageToken.value });
        download(await showNoteWhile("Fetching the exact picture…", fetching), `${stem}.png`);
    } catch (error) {
        showNote(`There is no exact picture to save: ${explain(error, location.href)}.`, "bad");
    }
}

/** @type {Promise<Blob> | null} */
let template = null;

export function fetchTemplate() {
    if (!template) {
        template = requestBlob("player.template", { priority: "low" });
        template.catch(() => (template = null));
    }
    return template;
}

/**
 * @param {TilecastView} view
 * @param {() => string | null} fileName of the recording that shows, if it came from a file
 */
export function bindSaveMenu(view, fileName) {
    const button = byId("save-recording", HTMLButtonElement);
    view.addEventListener("statechange", () => (button.hidden = !view.contents));

    /** @type {(id: string, save: (contents: Contents, stem: string) => Promise<void>) => void} */
    const bind = (id, save) => {
        byId(id, HTMLButtonElement).onclick = async () => {
            byId("save-menu", HTMLElement).hidePopover();
            const { contents } = view;
            if (!contents) return;
            try {
                await showNoteWhile("Saving…", save(contents, recordingStem(contents, fileName())));
            } catch (error) {
                showNote(`It was not saved: ${explain(error, location.href)}.`, "bad");
            }
        };
    };
    bind("save-stream", saveStream);
    bind("save-page", async ({ file }, stem) => {
        download(await pack(await fetchTemplate(), file), `${stem}.html`);
    });
}
