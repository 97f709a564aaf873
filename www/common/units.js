// Figures as people read them.

/** @param {number} value */
export function formatNumber(value) {
    return `${value >= 100 ? Math.round(value) : Number(value.toPrecision(value < 1 ? 2 : 3))}`;
}

/** @param {number} bytesPerSecond */
export function formatRate(bytesPerSecond) {
    const units = ["B/s", "kB/s", "MB/s", "GB/s"];
    let value = Math.round(bytesPerSecond);
    let unit = 0;
    for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
    return `${formatNumber(value)} ${units[unit]}`;
}

/**
 * As "45 s", "12 min", "3 h" or "2 d".
 * @param {number} seconds
 */
export function formatSpan(seconds) {
    if (seconds < 60) return `${Math.floor(seconds)} s`;
    if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
    if (seconds < 172800) return `${Math.floor(seconds / 3600)} h`;
    return `${Math.floor(seconds / 86400)} d`;
}

/**
 * As "1:05.25" or "2:01:05.25".
 * @param {number} seconds
 */
export function formatClock(seconds) {
    const hundredths = Math.round(seconds * 100);
    const minutes = Math.floor(hundredths / 6000);
    const tail = ((hundredths % 6000) / 100).toFixed(2).padStart(5, "0");
    if (minutes < 60) return `${minutes}:${tail}`;
    return `${Math.floor(minutes / 60)}:${`${minutes % 60}`.padStart(2, "0")}:${tail}`;
}
