// Recordings that the release made, and ways to cut a page.
import { readFileSync, readdirSync } from "node:fs";

const FOLDER = new URL("../fixtures/release-0.1.0/", import.meta.url);
const ELEMENT_START = '<script type="application/x-tilecast">';

/** Their bytes, by name. The last picture of each is 32x24 and blue. */
export const RELEASED = Object.fromEntries(
    readdirSync(FOLDER)
        .filter((name) => name !== "README.md")
        .map((name) => [name, readFileSync(new URL(name, FOLDER))]),
);

/** A page with the player of `page`, which stops within its element, just after `packed`. */
export function cutPageOf(page, packed) {
    const player = page.subarray(0, page.indexOf(ELEMENT_START) + ELEMENT_START.length);
    return Buffer.concat([player, Buffer.from(packed.toString("base64").replaceAll("=", ""))]);
}
