// Ends what a test has started.
const stacks = new WeakMap();

/**
 * Calls `stop` when the test ends, the latest first. With plain `t.after`, one that fails would
 * skip the rest, and what they left running would hang the whole file.
 */
export function atEnd(t, stop) {
    if (!stacks.has(t)) {
        stacks.set(t, []);
        t.after(async () => {
            const failures = [];
            for (const each of stacks.get(t).reverse()) {
                await Promise.resolve()
                    .then(each)
                    .catch((error) => failures.push(error));
            }
            if (failures.length > 0) throw failures[0];
        });
    }
    stacks.get(t).push(stop);
}

/** Gives `keep`, which awaits something that was started and stops it when the test ends. */
export function keeper(t) {
    return async (starting) => {
        const thing = await starting;
        atEnd(t, () => thing.stop());
        return thing;
    };
}
