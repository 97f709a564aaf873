/**
 * Ends early, without an error, when the signal aborts.
 * @param {number} ms
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function sleep(ms, signal) {
    return new Promise((resolve) => {
        const wake = () => {
            clearTimeout(timer);
            signal?.removeEventListener("abort", wake);
            resolve();
        };
        const timer = setTimeout(wake, signal?.aborted ? 0 : ms);
        signal?.addEventListener("abort", wake);
    });
}

/**
 * Lets waiting messages in. A timer would do that too, but idles for 4 ms.
 * @returns {Promise<unknown>}
 */
export function yieldToEventLoop() {
    const { port1, port2 } = new MessageChannel();
    return new Promise((resolve) => {
        port1.onmessage = resolve;
        port2.postMessage(null);
    }).finally(() => port1.close());
}
