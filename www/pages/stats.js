// The parts of /stats that the pages read. This file holds types alone.

/**
 * @typedef {object} Stats
 * @property {string} version
 * @property {number} uptime_s
 * @property {{kind: string, online: boolean, method: string | null, error: string | null}} source
 * @property {{name: string, device: string | null, fallback_reason: string | null}} engine
 * @property {boolean} confined
 * @property {boolean} control whether a control token would be taken
 * @property {{gray: boolean, cursor: boolean}} view what a stream shows unless it says otherwise
 * @property {number} still_s
 * @property {boolean} blank
 * @property {{sent_bytes_per_s: number, compression_ratio: number}} throughput
 * @property {Record<string, {p50?: number, p99?: number}>} stages_ms
 * @property {{streams: number}} clients
 */

export {};
