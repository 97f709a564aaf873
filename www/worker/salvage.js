// Gets all that can be had from a file or a download, which may stop at any byte.

import { BlobWriter } from "./blobs.js";

/** The type of a recording from a cut page. Its bytes alone may look whole. */
export const CUT_PAGE_TYPE = "application/x-tilecast;cut";

/** A file this large is left on its disk, unless it has been written to this lately. */
const LARGE_BYTES = 1 << 28;
const LATELY_MS = 600000;

/**
 * Reads a stream to its end or its error.
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} stream
 * @param {(size: number) => void} [onGrowth] gets the count of bytes so far
 * @returns {Promise<{blob: Blob, whole: boolean}>}
 */
export async function salvage(stream, onGrowth) {
    const reader = stream.getReader();
    const writer = new BlobWriter();
    let whole = true;
    try {
        for (let read = await reader.read(); !read.done; read = await reader.read()) {
            writer.add(read.value);
            onGrowth?.(writer.size);
        }
    } catch {
        whole = false;
    }
    return { blob: writer.toBlob(), whole };
}

/** The browser will not read a file, which has changed or gone since it was chosen. */
export class FileChanged extends Error {
    constructor() {
        super("the browser cannot read it, as happens when it is still being written");
    }
}

/**
 * A file as it is now. Chromium reads none that has changed since it was chosen, so call this at once.
 * @param {File} file
 * @returns {Promise<Blob>}
 * @throws {FileChanged}
 */
export async function snapshot(file) {
    if (file.size > LARGE_BYTES && Date.now() - file.lastModified > LATELY_MS) return file.slice();
    const { blob, whole } = await salvage(file.stream());
    if (!whole) throw new FileChanged();
    return blob;
}
