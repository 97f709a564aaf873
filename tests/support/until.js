import { setTimeout as sleep } from "node:timers/promises";

/** How long anything may take before it counts as hanging, on a busy machine with sanitizers. */
export const PATIENCE_MS = 30_000;

/**
 * Calls `check` until it neither throws nor returns false or null, and gives what it returned.
 * So it may hold assertions, or return a condition. If patience runs out, its last error is thrown.
 */
export async function until(check, { timeoutMs = PATIENCE_MS, intervalMs } = {}) {
    const beganMs = performance.now();
    for (;;) {
        try {
            const value = await check();
            if (value !== false && value !== null) return value;
            throw new Error(`still not so after ${timeoutMs} ms: ${check}`);
        } catch (error) {
            if (performance.now() > beganMs + timeoutMs) throw error;
        }
        // Ever less often, to leave a busy machine's processor to what is awaited.
        await sleep(intervalMs ?? Math.min(4 + (performance.now() - beganMs) / 8, 250));
    }
}
