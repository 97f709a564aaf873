// A recording within a page that plays it: gzipped, in base64, over as many elements as it takes.
// server/artifact/player_page.c writes the same.

const TYPE = "application/x-tilecast";

/**
 * Takes the recording out of this page, so that it is held only once.
 * @param {Document} page
 */
export function unpack(page) {
    const parts = [...page.querySelectorAll(`script[type="${TYPE}"]`)].map((element) => {
        element.remove();
        return fromBase64(element.textContent ?? "");
    });
    return new Blob(parts);
}

/** @param {string} text perhaps cut anywhere */
function fromBase64(text) {
    const digits = text.replace(/[^A-Za-z0-9+/][^]*/, "");
    const binary = atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
    return new Blob([bytes]);
}
