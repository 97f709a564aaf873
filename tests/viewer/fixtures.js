// Reads the byte fixtures of the stream format.

import { readFileSync, readdirSync } from "node:fs";

const ROOT = new URL("../fixtures/format-1/", import.meta.url);

/** Only a codec finds these faults, and the browser has the codecs. */
const IN_CODEC = ["draft-jpeg-cut", "draft-jpeg-size", "draft-vp8-cut"];

function readFixtures(folder) {
    const read = (file) => readFileSync(new URL(`${folder}/${file}`, ROOT), "utf8");
    const files = readdirSync(new URL(folder, ROOT)).filter((file) => file.endsWith(".hex"));
    return files.map((file) => {
        const name = file.slice(0, -".hex".length);
        const text = read(file);
        const bytes = Buffer.from(text.replace(/#.*|\s/g, ""), "hex");
        return folder === "corrupt"
            ? { name, bytes, error: text.match(/^# error: (.*)/m)[1], inCodec: IN_CODEC.includes(name) }
            : { name, bytes, pictures: read(`${name}.expect`).trim().split("\n") };
    });
}

export const good = readFixtures("good");
export const joined = readFixtures("joined");
export const corrupt = readFixtures("corrupt");

export function fixture(name) {
    return [...good, ...corrupt].find((each) => each.name === name).bytes;
}
