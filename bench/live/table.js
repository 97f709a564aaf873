// Prints the benchmark's rows.

export function median(values) {
    return [...values].sort((a, b) => a - b)[values.length >> 1];
}

export function percentile(values, percent) {
    return [...values].sort((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
}

const figure = (value, unit) => (value === undefined ? "" : `${+value.toPrecision(3)}${unit}`);
const print = (cells) => console.log(`| ${cells.join(" | ")} |`);

export function printHead() {
    const names = ["work", "ours", "peer", "ratio", "must", "aim", "result"];
    print(names);
    print(names.map(() => "---"));
}

/**
 * With a `peer`, the targets `must` and `aim` are for the ratio. Otherwise they are upper limits,
 * or lower ones if the figure is a `rate`; a peer's figure may then stand `beside` ours.
 */
export function printRow(label, { ours, unit, peer, beside = peer, must, aim, rate = false }) {
    const ratio = peer && peer / ours;
    const reaches = (target) => (peer ? ratio >= target : rate ? ours >= target : ours <= target);
    const verdicts = Object.entries({ must, aim })
        .filter(([, target]) => target !== undefined)
        .map(([name, target]) => `${name} ${reaches(target) ? "met" : "MISSED"}`);
    const targets = [must, aim].map((target) => figure(target, peer ? "x" : ` ${unit}`));
    const figures = [figure(ours, ` ${unit}`), figure(beside, ` ${unit}`), figure(ratio, "x")];
    print([label, ...figures, ...targets, verdicts.join(", ")]);
}

export async function millisecondsOf(work) {
    const began = performance.now();
    await work();
    return performance.now() - began;
}
