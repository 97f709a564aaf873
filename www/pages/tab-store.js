// What a page keeps for as long as its tab lasts.

/** Several servers may stand behind one host, each under its own path. */
const keyOf = (/** @type {string} */ name) =>
    `tilecast-${name}:${location.pathname.replace(/[^/]*$/, "")}`;

/** A browser that blocks cookies denies sessionStorage. Things then last until a reload. */
const unsaved = new Map();

export const tabStore = {
    /**
     * @param {string} name
     * @returns {string | null}
     */
    get(name) {
        try {
            return unsaved.get(name) ?? sessionStorage.getItem(keyOf(name));
        } catch {
            return null;
        }
    },

    /**
     * @param {string} name
     * @param {string} value
     */
    set(name, value) {
        try {
            sessionStorage.setItem(keyOf(name), value);
            unsaved.delete(name);
        } catch {
            unsaved.set(name, value);
        }
    },
};
