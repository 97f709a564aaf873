// Reads and writes a Blob in pieces. A browser may keep one on disk, so a recording need not fit in memory.

const READ_BYTES = 1 << 20;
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
