// Gets all that can be had from a recording, which may be gzipped and may stop at any byte.

/** What a fault in the gzip data can take with it, at most. */
const PIECE_BYTES = 16384;
const PART_BYTES = 1 << 24;

/**
 * Reads a stream to its end or its error. A browser may keep a Blob on disk.
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} stream
 * @returns {Promise<{blob: Blob, whole: boolean}>}
 */
export async function salvage(stream) {
    const reader = stream.getReader();
    /** @type {Blob[]} */
    const parts = [];
    /** @type {Uint8Array<ArrayBuffer>[]} */
    const chunks = [];
    let whole = true;
    try {
        for (let held = 0, read = await reader.read(); !read.done; read = await reader.read()) {
            chunks.push(read.value);
            held += read.value.length;
            if (held < PART_BYTES) continue;
            parts.push(new Blob(chunks.splice(0)));
            held = 0;
        }
    } catch {
        whole = false;
    }
    return { blob: new Blob([...parts, ...chunks]), whole };
}

/**
 * A missing trailer is no fault, as a live stream has none.
 * @param {Blob} file
 * @returns {Promise<{blob: Blob, whole: boolean}>} `whole` is false if the gzip data is damaged
 */
export async function gunzipIfGzipped(file) {
    const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
    if (first !== 0x1f || second !== 0x8b) return { blob: file, whole: true };

    const gunzip = new DecompressionStream("gzip");
    const output = salvage(gunzip.readable);
    const writer = gunzip.writable.getWriter();
    const reader = file.stream().getReader();
    let whole = true;
    try {
        for (let read = await reader.read(); !read.done; read = await reader.read()) {
            for (let at = 0; at < read.value.length; at += PIECE_BYTES) {
                await writer.write(read.value.subarray(at, at + PIECE_BYTES));
            }
        }
        // Ending the stream drops what is unread, and a write waits until all has been read.
        await writer.write(new Uint8Array(0));
    } catch {
        whole = false;
    }
    await writer.abort();
    return { blob: (await output).blob, whole };
}
