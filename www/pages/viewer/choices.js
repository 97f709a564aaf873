// What the user has chosen. The address bar is its only store, so a link reproduces it.

const VIEW_PARAMETERS = [
    "monitor",
    "window",
    "crop",
    "cursor",
    "scale",
    "width",
    "height",
    "gray",
    "fps",
];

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

/** @param {Record<string, string | null>} changes null takes a choice back */
export function choose(changes) {
    const url = new URL(location.href);
    for (const [name, value] of Object.entries(changes)) {
        if (value === null) url.searchParams.delete(name);
        else url.searchParams.set(name, value);
    }
    url.search = url.search.replaceAll("%2C", ",");
    history.replaceState(null, "", url);
    dispatchEvent(new Event("choice"));
}

export function hasViewChoices() {
    return VIEW_PARAMETERS.some((name) => choice(name) !== null);
}

export function clearViewChoices() {
    choose(Object.fromEntries(VIEW_PARAMETERS.map((name) => [name, null])));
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
