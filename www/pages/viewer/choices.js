// What the user has chosen. The address bar is its store, so a link reproduces it and Back undoes it.
// Every change, by either, fires "choice" on the window.

/** @typedef {Record<string, string | null>} Changes null takes a choice back */

const VIEW_PARAMETERS = [
    "monitor",
    "window",
    "window_key",
    "title",
    "crop",
    "cursor",
    "scale",
    "width",
    "height",
    "fit",
    "gray",
    "fps",
];

/** @type {Map<number, File>} those of the latest steps, by the `file` of their history entries */
const files = new Map();
const FILES_KEPT = 4;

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
export function chosenFile() {
    return files.get(history.state?.file) ?? null;
}

/**
 * Changes how the present picture shows. Back does not stop at such a change.
 * @param {Changes} changes
 */
export function choose(changes) {
    history.replaceState(history.state, "", addressWith(changes));
    announce();
}

/**
 * Goes on to another picture, as a step that Back undoes.
 * @param {Changes} changes
 * @param {File | null} file a recording to show
 */
export function advance(changes, file = null) {
    const url = addressWith(changes);
    if (url.href !== location.href || file !== chosenFile()) {
        // Entries outlive a reload, so a count would give an old entry a new file.
        const id = Math.random();
        if (file) files.set(id, file);
        if (files.size > FILES_KEPT) files.delete([...files.keys()][0]);
        history.pushState(file && { file: id }, "", url);
    }
    announce();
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

export function hasViewChoices() {
    return VIEW_PARAMETERS.some((name) => choice(name) !== null);
}

export function clearViewChoices() {
    advance(Object.fromEntries([...VIEW_PARAMETERS, "at"].map((name) => [name, null])));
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
