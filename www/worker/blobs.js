// Reads and writes a Blob in pieces. A browser may keep one on disk, so a recording need not fit in memory.

export const READ_BYTES = 1 << 20;
const PART_BYTES = 1 << 24;

/**
 * @param {Blob} blob
 * @param {number} offset
 * @param {number} length or as many as there are
 */
export async function bytesAt(blob, offset, length) {
    return new Uint8Array(await blob.slice(offset, offset + length).arrayBuffer());
}

/** For many small reads near each other. */
export class BlobReader {
    #blob;
    #offset = 0;
    #bytes = new Uint8Array(0);

    /** @param {Blob} blob */
    constructor(blob) {
        this.#blob = blob;
    }

    /**
     * @param {number} offset
     * @param {number} length or as many as there are; at most 1 MiB
     */
    async bytesAt(offset, length) {
        const end = Math.min(offset + length, this.#blob.size);
        if (offset < this.#offset || end > this.#offset + this.#bytes.length) {
            this.#bytes = await bytesAt(this.#blob, offset, READ_BYTES);
            this.#offset = offset;
        }
        return this.#bytes.subarray(offset - this.#offset, end - this.#offset);
    }
}

export class BlobWriter {
    /** @type {Blob[]} */
    #parts = [];
    /** @type {Uint8Array<ArrayBuffer>[]} */
    #chunks = [];
    size = 0;

    /** @param {Uint8Array<ArrayBuffer>} bytes taken */
    add(bytes) {
        this.#chunks.push(bytes);
        this.size += bytes.length;
        if (this.size < (this.#parts.length + 1) * PART_BYTES) return;
        this.#parts.push(new Blob(this.#chunks.splice(0)));
    }

    toBlob() {
        return new Blob([...this.#parts, ...this.#chunks]);
    }
}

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
export async function readToBlob(stream, onGrowth) {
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
export async function copyFile(file) {
    if (file.size > LARGE_BYTES && Date.now() - file.lastModified > LATELY_MS) return file.slice();
    const { blob, whole } = await readToBlob(file.stream());
    if (!whole) throw new FileChanged();
    return blob;
}
