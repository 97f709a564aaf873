// This device's clipboard, as far as a browser lets a page use it. Content is a Blob of text or of a picture.

export const TEXT = "text/plain";
export const PNG = "image/png";

/** Only a secure origin has navigator.clipboard, and a server on the LAN is not one. */
export const TAKES_PICTURES = Boolean(navigator.clipboard?.write);

/** @param {string} text */
export const textContent = (text) => new Blob([text], { type: TEXT });

/**
 * Text comes first, since a spreadsheet offers its cells as a picture too.
 * @param {ClipboardEvent} event
 * @returns {Blob | undefined}
 */
export function pastedContent({ clipboardData }) {
    const text = clipboardData?.getData(TEXT);
    return text ? textContent(text) : [...(clipboardData?.files ?? [])].find(({ type }) => type.startsWith("image/"));
}

/** @param {Blob} picture */
async function draw(picture) {
    const bitmap = await createImageBitmap(picture).catch(() => {
        throw new Error("the browser cannot read the pasted picture");
    });
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
        new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d", { willReadFrequently: true })
    );
    context.drawImage(bitmap, 0, 0);
    bitmap.close();
    return context;
}

/** @param {Blob} content a file that was copied may be a picture of any type */
export async function asTextOrPng(content) {
    return content.type === TEXT || content.type === PNG ? content : (await draw(content)).canvas.convertToBlob();
}

/**
 * It stays the same on the way through a clipboard, which may change line ends and encodes a picture anew.
 * @param {Blob} content
 */
export async function fingerprint(content) {
    if (content.type === TEXT) return `text ${(await content.text()).replaceAll("\r\n", "\n")}`;
    const context = await draw(content);
    const { width, height } = context.canvas;
    const { data } = context.getImageData(0, 0, width, height);
    let hash = 0x811c9dc5; // FNV-1a
    for (let i = 0; i < data.length; i++) hash = Math.imul(hash ^ data[i], 0x01000193);
    return `picture ${width} ${height} ${hash}`;
}

/** @param {string} text */
function copyByCommand(text) {
    const fill = (/** @type {ClipboardEvent} */ event) => {
        event.preventDefault();
        event.clipboardData?.setData(TEXT, text);
    };
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return copied;
}

/** At any other time Chromium would interrupt its user, to ask for leave to read the clipboard too. */
async function mayCopy() {
    if (navigator.userActivation?.isActive !== false) return true;
    const name = /** @type {PermissionName} */ ("clipboard-read");
    return navigator.permissions.query({ name }).then(({ state }) => state === "granted", () => false);
}

/**
 * Browsers allow it for a few seconds after a key or a click, so it asks before the content has come.
 * @param {string} type
 * @param {Promise<Blob>} content if it fails, the clipboard stays as it is
 * @returns {Promise<boolean>} whether the browser did
 */
export async function copyLocally(type, content) {
    if (!(await mayCopy())) return false;
    try {
        await navigator.clipboard.write([new ClipboardItem({ [type]: content })]);
        return true;
    } catch {
        return type === TEXT && content.then((blob) => blob.text()).then(copyByCommand, () => false);
    }
}
