/**
 * @template Item
 * @param {Item[]} items whose keys never fall
 * @param {number} limit
 * @param {(item: Item) => number} keyOf
 * @returns {number} the index of the last whose key is at most the limit, or -1
 */
export function lastAtMost(items, limit, keyOf) {
    let [low, high] = [-1, items.length - 1];
    while (low < high) {
        const middle = Math.ceil((low + high) / 2);
        if (keyOf(items[middle]) <= limit) low = middle;
        else high = middle - 1;
    }
    return low;
}
