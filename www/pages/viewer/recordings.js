// Goes between the live screen, replays and files. What shows stays until its successor has opened.

import { dateAt } from "../../common/dates.js";
import { byId } from "../../common/dom.js";
import { explain, request } from "../../common/requests.js";
import { FileChanged } from "../../worker/blobs.js";
import { unpackIfPage } from "../packing.js";
import { pageToken } from "../storage.js";
import { advance, choose, chosenRecording, viewChoices, viewUrl } from "./choices.js";
import { acceptRecordings, patientPicker } from "./files.js";
import { showNote, showNoteWhile } from "./note.js";
import {
    NO_REPLAY,
    askedInAddress,
    formatLinkTime,
    linkTo,
    linkedTimeS,
    replayUrl,
    shortfallOf,
} from "./replay-link.js";
import { bindCamera, bindSaveMenu, saveExactPicture } from "./saving.js";

/** @import { TilecastView } from "../../tilecast-view.js" */
/** @import { Contents } from "../../worker/protocol.js" */
/** @import { Changes } from "./choices.js" */
/** @import { Opener } from "./files.js" */
/** @import { Asked } from "./replay-link.js" */

/**
 * @typedef {object} Kept a recording that a step of the history holds
 * @property {Blob} file
 * @property {string | null} name null for a replay
 * @property {Changes} liveChoices those to go back to the live screen with
 * @property {number | null} timeS where it was left
 */

/** Each address goes into the browser's history list, so one that plays changes seldom. */
const LINK_PLAYING_MS = 2000;
const LINK_PAUSED_MS = 100;
const LIVE_PATIENCE_MS = 5000;

/** @returns {string | null} null while the live screen shows */
export function recordingName() {
    return chosenRecording()?.name ?? (chosenRecording() || askedInAddress() ? "Replay" : null);
}

/** @returns {string | null} the address of the chosen replay, if there is one */
export function replaySource() {
    const asked = askedInAddress();
    return asked && replayUrl(asked);
}

/** @param {TilecastView} view */
export function bindRecordings(view) {
    const switcher = new Switcher(view);
    const fileName = () => chosenRecording()?.name ?? null;
    bindCamera(view, fileName, saveExactPicture);
    bindSaveMenu(view, fileName);
    byId("go-live", HTMLButtonElement).onclick = () => switcher.goLive();
    for (const entry of document.querySelectorAll("[data-replay]")) {
        const seconds = entry.getAttribute("data-replay") ?? "";
        entry.addEventListener("click", () => switcher.replay({ seconds }));
    }
    acceptRecordings(switcher.openFile);
    view.addEventListener("open", () => view.contents && begin(view, view.contents));
    followPosition(view);
}

class Switcher {
    #view;
    /** Counts the wishes, as only the latest may come true. */
    #turn = 0;

    /** @param {TilecastView} view */
    constructor(view) {
        this.#view = view;
        addEventListener("popstate", () => this.#wish());
    }

    /** @param {Asked} asked */
    async replay(asked) {
        const stillWanted = this.#wish();
        try {
            const opening = this.#view.preload(replayUrl(asked));
            const clip = await showNoteWhile("Fetching the replay…", opening);
            if (!clip || !stillWanted()) return;
            const note = noteOn(clip, asked, null);
            const link = { ...NO_REPLAY, ...linkTo(clip, asked) };
            advance({ ...noViewChoices(), ...link }, keep(clip, null));
            showNote(note, "warn");
        } catch (error) {
            if (stillWanted()) showNote(`There is no replay: ${wordsOf(error)}.`, "bad");
        }
    }

    /** @type {Opener} */
    openFile = async (name, reading) => {
        const stillWanted = this.#wish();
        try {
            const preload = (/** @type {Blob} */ file) => (stillWanted() ? this.#view.preload(file) : null);
            const opening = reading.then(unpackIfPage).then(preload);
            const contents = await showNoteWhile(`Opening ${name}…`, opening);
            if (!contents || !stillWanted()) return;
            advance({ ...noViewChoices(), ...NO_REPLAY }, keep(contents, name));
        } catch (error) {
            if (!stillWanted()) return;
            const act = error instanceof FileChanged ? patientPicker(this.openFile) : null;
            const advice = error instanceof FileChanged ? " Drop it on this page instead." : "";
            const text = `${name} cannot be played: ${wordsOf(error)}.${advice}`;
            showNote(text, "bad", act && { label: "Choose it again…", act });
        }
    };

    async goLive() {
        const stillWanted = this.#wish();
        const choices = chosenRecording()?.liveChoices ?? {};
        const go = () => {
            this.#wish();
            advance({ ...NO_REPLAY, ...choices });
        };
        try {
            if (this.#view.contents) await showNoteWhile("Connecting…", tryStream(choices));
            if (stillWanted()) go();
        } catch (error) {
            const text = `The recording stays, as there is no live picture: ${wordsOf(error)}.`;
            if (stillWanted()) showNote(text, "bad", { label: "Leave it anyway", act: go });
        }
    }

    /** @returns {() => boolean} whether it is still the latest */
    #wish() {
        const turn = ++this.#turn;
        showNote("");
        byId("recordings-menu", HTMLElement).hidePopover();
        // So that the space bar now goes to the player.
        if (document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
        return () => turn === this.#turn;
    }
}

/** @param {unknown} error */
function wordsOf(error) {
    if (!(error instanceof DOMException)) return explain(error, location.href);
    return error.name === "TimeoutError" ? "the server does not answer" : "it cannot be read";
}

/** @param {Changes} choices */
async function tryStream(choices) {
    const url = viewUrl("stream");
    for (const [name, value] of Object.entries(choices)) url.searchParams.set(name, value ?? "");
    const signal = AbortSignal.timeout(LIVE_PATIENCE_MS);
    await (await request(url, { token: pageToken.value, signal })).body?.cancel();
}

/** A recording shows what was recorded, so these would mislead in its address. */
function noViewChoices() {
    return Object.fromEntries(Object.keys(viewChoices()).map((name) => [name, null]));
}

/**
 * @param {Contents} contents
 * @param {string | null} name
 * @returns {Kept}
 */
function keep({ file }, name) {
    return { file, name, liveChoices: chosenRecording()?.liveChoices ?? viewChoices(), timeS: null };
}

/** @type {(clip: Contents, asked: Asked, timeS: number | null) => string} */
function noteOn(clip, asked, timeS) {
    const names = Object.keys(viewChoices()).filter((name) => name !== "window_key");
    const ignored = `A replay is of the server's own view, so it is without your ${names.join(", ")}.`;
    return [shortfallOf(clip, asked, timeS), names.length > 0 && ignored].filter(Boolean).join(" ");
}

/**
 * Takes up a recording where it was left, or where its link says.
 * @param {TilecastView} view
 * @param {Contents} contents
 */
function begin(view, contents) {
    const asked = askedInAddress();
    let timeS = chosenRecording()?.timeS ?? null;
    if (asked && !chosenRecording()) {
        timeS = linkedTimeS(contents);
        showNote(noteOn(contents, asked, timeS), "warn");
        choose({ ...noViewChoices(), ...linkTo(contents, asked) }, keep(contents, null));
    }
    if (timeS === null) return;
    view.pause();
    view.seek(timeS);
}

/** @param {TilecastView} view */
function followPosition(view) {
    let timer = 0;
    const relink = () => {
        timer = 0;
        const [kept, { contents }] = [chosenRecording(), view];
        if (!contents || kept?.file !== contents.file || kept.name !== null) return;
        const dateS = dateAt(contents, kept.timeS ?? 0);
        if (dateS !== null) choose({ t: formatLinkTime(dateS) });
    };
    const schedule = () => {
        if (view.state === "playing") {
            timer ||= setTimeout(relink, LINK_PLAYING_MS);
        } else {
            clearTimeout(timer);
            timer = setTimeout(relink, LINK_PAUSED_MS);
        }
    };
    view.addEventListener("statechange", schedule);
    view.addEventListener("position", (event) => {
        const kept = chosenRecording();
        if (kept) kept.timeS = /** @type {CustomEvent} */ (event).detail.timeS;
        schedule();
    });
}
