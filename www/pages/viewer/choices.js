// What the user has chosen. The address bar is its store, so a link reproduces it and Back undoes it.
// Every change, by either, fires "choice" on the window.

import { VIEW_PARAMETERS } from "../../common/view-parameters.js";
import { tabStore } from "../storage.js";

/** @import { WindowReport } from "../../element/window-pin.js" */
/** @import { StoredRecording } from "./recordings.js" */

/** @typedef {Record<string, string | null>} Changes null takes a choice back */

/** @type {Map<number, StoredRecording>} those of the latest steps, by the `recording` of their history entries */
const recordings = new Map();
const RECORDINGS_KEPT = 4;

/** @param {string} name */
export function choice(name) {
    return new URLSearchParams(location.search).get(name);
}

/**
 * Reads a boolean in the spellings that the server takes.
 * @param {string} name
 */
export function isOn(name, byDefault = false) {
    const value = choice(name);
    return value === null ? byDefault : /^(1|true|yes|on|)$/i.test(value.trim());
}

/** The recording that this step shows. No address can hold it, so a reload forgets it. */
export function chosenRecording() {
    return recordings.get(history.state?.recording) ?? null;
}

/**
 * Changes how the present picture shows. Back does not stop at such a change.
 * @param {Changes} changes
 * @param {StoredRecording | null} recording the one that the address has led to
 */
export function choose(changes, recording = null) {
    history.replaceState(recording ? hold(recording) : history.state, "", addressWith(changes));
    announce();
}

/**
 * Goes on to another picture, as a step that Back undoes.
 * @param {Changes} changes
 * @param {StoredRecording | null} recording one to show
 */
export function navigate(changes, recording = null) {
    const url = addressWith(changes);
    if (url.href !== location.href || recording !== chosenRecording()) {
        history.pushState(recording && hold(recording), "", url);
    }
    announce();
}

/**
 * @param {StoredRecording} recording
 * @returns {object} the state of its history entry
 */
function hold(recording) {
    // Entries outlive a reload, so a count would give an old entry a new recording.
    const id = Math.random();
    recordings.set(id, recording);
    if (recordings.size > RECORDINGS_KEPT) recordings.delete([...recordings.keys()][0]);
    return { recording: id };
}

/** @param {() => void} apply is called now, and at every change */
export function followChoices(apply) {
    addEventListener("choice", apply);
    addEventListener("popstate", announce);
    apply();
}

function announce() {
    dispatchEvent(new Event("choice"));
}

/** @param {Changes} changes */
function addressWith(changes) {
    const url = new URL(location.href);
    for (const [name, value] of Object.entries(changes)) {
        if (value === null) url.searchParams.delete(name);
        else url.searchParams.set(name, value);
    }
    url.search = url.search.replaceAll("%2C", ",");
    return url;
}

/** @returns {Changes} the view parameters of the address */
export function viewChoices() {
    const chosen = VIEW_PARAMETERS.filter((name) => choice(name) !== null);
    return Object.fromEntries(chosen.map((name) => [name, choice(name)]));
}

export function hasViewChoices() {
    return Object.keys(viewChoices()).length > 0;
}

export function clearViewChoices() {
    navigate(Object.fromEntries([...VIEW_PARAMETERS, "at"].map((name) => [name, null])));
}

/**
 * A route of this server, with the chosen view parameters.
 * @param {string} route
 */
export function viewUrl(route) {
    const url = new URL(route, location.href);
    for (const name of VIEW_PARAMETERS) {
        const value = choice(name);
        if (value !== null) url.searchParams.set(name, value);
    }
    return url;
}

/** @returns {string | null} the title of the chosen window, or the monitor's name; null for the whole screen */
export function viewName() {
    if (choice("window") === null) return choice("title") ?? choice("monitor");
    const title = tabStore.get(`title:${choice("window_key")}`);
    return title === "" ? "Untitled" : title;
}

/**
 * The title outlasts the window and a reload, and stays out of links.
 * @param {WindowReport} window
 */
export function rememberTitle({ key, title }) {
    tabStore.set(`title:${key}`, title);
}

/**
 * Completes an address that had only the window's id.
 * @param {WindowReport} window
 */
export function adoptWindow(window) {
    rememberTitle(window);
    choose({ window_key: window.key });
}
