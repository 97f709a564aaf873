// Goes between the live screen, replays and files. What shows stays until its successor has opened.

import { dateAt } from "../../common/units.js";
import { byId } from "../../common/dom.js";
import { explain, request, requestJson } from "../../common/requests.js";
import { FileChanged } from "../../worker/blobs.js";
import { unpackIfPage } from "../packing.js";
import { pageToken } from "../storage.js";
import { choose, chosenRecording, navigate, viewChoices, viewUrl } from "./choices.js";
import { acceptRecordings, fileHandlePicker } from "./files.js";
import { showNote, showNoteWhile } from "./note.js";
import {
    NO_REPLAY,
    describeExpiry,
    describeMissing,
    formatLinkTime,
    linkTo,
    linkedTimeS,
    replayInAddress,
    replayUrl,
} from "./replay-link.js";
import { bindCamera, bindSaveMenu, saveExactPicture } from "./saving.js";

/** @import { ServerStats } from "../../common/requests.js" */
/** @import { TilecastView } from "../../tilecast-view.js" */
/** @import { Contents } from "../../worker/protocol.js" */
/** @import { Changes } from "./choices.js" */
/** @import { Opener } from "./files.js" */
/** @import { ReplayRange } from "./replay-link.js" */

/**
 * @typedef {object} StoredRecording a recording that a step of the history holds
 * @property {Blob} file
 * @property {string | null} name null for a replay
 * @property {Changes} liveChoices those to go back to the live screen with
 * @property {number | null} timeS where it was left
 */

/** Each address goes into the browser's history list, so one that plays changes seldom. */
const LINK_PLAYING_MS = 2000;
const LINK_PAUSED_MS = 100;
const LIVE_TIMEOUT_MS = 5000;

/** @returns {string | null} null while the live screen shows */
export function recordingName() {
    return chosenRecording()?.name ?? (chosenRecording() || replayInAddress() ? "Replay" : null);
}

/** @returns {string | null} the address of the chosen replay, if there is one */
export function replaySource() {
    const range = replayInAddress();
    return range && replayUrl(range);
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
    /** Counts the switches, as only the latest may take effect. */
    #generation = 0;

    /** @param {TilecastView} view */
    constructor(view) {
        this.#view = view;
        addEventListener("popstate", () => this.#beginSwitch());
    }

    /** @param {ReplayRange} range */
    async replay(range) {
        const stillWanted = this.#beginSwitch();
        try {
            const opening = this.#view.preload(replayUrl(range));
            const clip = await showNoteWhile("Fetching the replay…", opening);
            if (!clip || !stillWanted()) return;
            const note = noteOn(clip, range, null);
            const link = { ...NO_REPLAY, ...linkTo(clip, range) };
            navigate({ ...noViewChoices(), ...link }, toStored(clip, null));
            showReplayNote(clip, note);
        } catch (error) {
            if (stillWanted()) showNote(`There is no replay: ${messageOf(error)}.`, "bad");
        }
    }

    /** @type {Opener} */
    openFile = async (name, reading) => {
        const stillWanted = this.#beginSwitch();
        try {
            const preload = (/** @type {Blob} */ file) => (stillWanted() ? this.#view.preload(file) : null);
            const opening = reading.then(unpackIfPage).then(preload);
            const contents = await showNoteWhile(`Opening ${name}…`, opening);
            if (!contents || !stillWanted()) return;
            navigate({ ...noViewChoices(), ...NO_REPLAY }, toStored(contents, name));
        } catch (error) {
            if (!stillWanted()) return;
            const act = error instanceof FileChanged ? fileHandlePicker(this.openFile) : null;
            const advice = error instanceof FileChanged ? " Drop it on this page instead." : "";
            const text = `${name} cannot be played: ${messageOf(error)}.${advice}`;
            showNote(text, "bad", act && { label: "Choose it again…", act });
        }
    };

    async goLive() {
        const stillWanted = this.#beginSwitch();
        const choices = chosenRecording()?.liveChoices ?? {};
        const go = () => {
            this.#beginSwitch();
            navigate({ ...NO_REPLAY, ...choices });
        };
        try {
            if (this.#view.contents) await showNoteWhile("Connecting…", tryStream(choices));
            if (stillWanted()) go();
        } catch (error) {
            const text = `The recording stays, as there is no live picture: ${messageOf(error)}.`;
            if (stillWanted()) showNote(text, "bad", { label: "Leave it anyway", act: go });
        }
    }

    /** @returns {() => boolean} whether it is still the latest */
    #beginSwitch() {
        const generation = ++this.#generation;
        showNote("");
        byId("recordings-menu", HTMLElement).hidePopover();
        // So that the space bar now goes to the player.
        if (document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
        return () => generation === this.#generation;
    }
}

/** @param {unknown} error */
function messageOf(error) {
    if (!(error instanceof DOMException)) return explain(error, location.href);
    return error.name === "TimeoutError" ? "the server does not answer" : "it cannot be read";
}

/** @param {Changes} choices */
async function tryStream(choices) {
    const url = viewUrl("stream");
    for (const [name, value] of Object.entries(choices)) url.searchParams.set(name, value ?? "");
    const signal = AbortSignal.timeout(LIVE_TIMEOUT_MS);
    await (await request(url, { token: pageToken.value, signal })).body?.cancel();
}

/** A recording shows what was recorded, so these would mislead in its address. */
function noViewChoices() {
    return Object.fromEntries(Object.keys(viewChoices()).map((name) => [name, null]));
}

/**
 * @param {Contents} contents
 * @param {string | null} name
 * @returns {StoredRecording}
 */
function toStored({ file }, name) {
    return { file, name, liveChoices: chosenRecording()?.liveChoices ?? viewChoices(), timeS: null };
}

/** @type {(clip: Contents, range: ReplayRange, timeS: number | null) => string} */
function noteOn(clip, range, timeS) {
    const names = Object.keys(viewChoices()).filter((name) => name !== "window_key");
    const ignored = `A replay is of the server's own view, so it is without your ${names.join(", ")}.`;
    return [describeMissing(clip, range, timeS), names.length > 0 && ignored].filter(Boolean).join(" ");
}

/**
 * The address is now a link to this clip, and whoever sends it should know that it will not last.
 * @param {Contents} clip
 * @param {string} warning perhaps empty
 */
async function showReplayNote(clip, warning) {
    const save = { label: "Save as a page", act: () => byId("save-page", HTMLButtonElement).click() };
    const textFor = (/** @type {number | undefined} */ historyS) => `${warning} ${describeExpiry(clip, historyS)}`.trim();
    const words = showNote(textFor(undefined), warning ? "warn" : "", save);
    /** @type {ServerStats | null} */
    const stats = await requestJson("stats", { token: pageToken.value }).catch(() => null);
    words.textContent = textFor(stats?.history?.seconds);
}

/**
 * Takes up a recording where it was left, or where its link says.
 * @param {TilecastView} view
 * @param {Contents} contents
 */
function begin(view, contents) {
    const range = replayInAddress();
    let timeS = chosenRecording()?.timeS ?? null;
    if (range && !chosenRecording()) {
        timeS = linkedTimeS(contents);
        showReplayNote(contents, noteOn(contents, range, timeS));
        choose({ ...noViewChoices(), ...linkTo(contents, range) }, toStored(contents, null));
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
        const [stored, { contents }] = [chosenRecording(), view];
        if (!contents || stored?.file !== contents.file || stored.name !== null) return;
        const dateS = dateAt(contents, stored.timeS ?? 0);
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
        const stored = chosenRecording();
        if (stored) stored.timeS = /** @type {CustomEvent} */ (event).detail.timeS;
        schedule();
    });
}
