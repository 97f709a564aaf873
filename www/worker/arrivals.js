/** Past this, the rest may wait in the browser, and in the end hold the server back. */
const READ_AHEAD_BYTES = 16 << 20;

/**
 * Reads on while its reader is busy, so that each piece has the time at which it came.
 * @param {ReadableStream<Uint8Array>} body
 * @returns {ReadableStreamDefaultReader<{bytes: Uint8Array, arrivedMs: number}>}
 */
export function timeArrivals(body) {
    const timing = new TransformStream(
        { transform: (bytes, out) => out.enqueue({ bytes, arrivedMs: performance.now() }) },
        undefined,
        { highWaterMark: READ_AHEAD_BYTES, size: ({ bytes }) => bytes.length },
    );
    return body.pipeThrough(timing).getReader();
}
