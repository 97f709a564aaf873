// Carries control over a reload. A ticket is in the tab's store only between one page and the next, so a
// duplicate of the tab gets none. The server takes it once, and within a minute.

const keyOf = (/** @type {URL | string} */ address) => `tilecast-ticket:${new URL(".", address)}`;

/**
 * A browser that blocks cookies denies sessionStorage. Control then ends with the page.
 * @param {(store: Storage) => string | null | void} use
 */
function withStore(use) {
    try {
        return use(sessionStorage) ?? "";
    } catch {
        return "";
    }
}

/** @param {URL | string} address of the server's viewer, or of one of its routes */
export function hasTicket(address) {
    return withStore((store) => store.getItem(keyOf(address))) !== "";
}

/**
 * @param {URL | string} address
 * @returns {string} perhaps empty
 */
export function takeTicket(address) {
    const ticket = withStore((store) => store.getItem(keyOf(address)));
    withStore((store) => store.removeItem(keyOf(address)));
    return ticket;
}

/**
 * @param {URL | string} address
 * @param {string} ticket
 */
export function leaveTicket(address, ticket) {
    withStore((store) => store.setItem(keyOf(address), ticket));
}
