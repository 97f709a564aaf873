// A mismatch, in the picture's place: expected and actual under a slider, and a close-up of each and of
// their difference.

import { contextOf, imageOfBase64, make } from "../common/dom.js";
import { boundsOf } from "./auto-zoom.js";
import { textOf } from "./values.js";

/** @import { Rect } from "../worker/protocol.js" */
/** @import { Members } from "./values.js" */

const KINDS = /** @type {const} */ (["expected", "actual", "difference"]);
/** A close-up shows at least this much around what differs. */
const MARGIN_PX = 24;
const CLOSE_UP_SHAPE = 16 / 9;

/** @param {Members} failure */
export function hasPictures(failure) {
    return KINDS.some((kind) => textOf(failure[kind]));
}

export class Comparison {
    /** @type {Members | null} */
    #shown = null;
    element = make("div", { class: "comparison", hidden: "" });

    /** @param {Members | null} failure */
    async show(failure) {
        if (failure === this.#shown) return;
        this.#shown = failure;
        this.element.hidden = !failure;
        this.element.replaceChildren();
        if (!failure) return;
        const images = await Promise.all(KINDS.map((kind) => decode(textOf(failure[kind]))));
        if (failure === this.#shown) this.element.replaceChildren(...layOut(images));
        for (const image of images) image?.close();
    }
}

/** @param {string} base64 */
async function decode(base64) {
    try {
        return await imageOfBase64(base64);
    } catch {
        return null; // There is none, or the baseline is no PNG.
    }
}

/** @param {(ImageBitmap | null)[]} images one for each of KINDS */
function layOut(images) {
    const [width, height] = /** @type {const} */ (["width", "height"]).map((side) =>
        Math.max(1, ...images.map((image) => image?.[side] ?? 0)),
    );
    const whole = { x: 0, y: 0, width, height };
    const [expected, actual, difference] = images.map((image, at) => canvasOf(image, whole, KINDS[at]));
    const changed = images[2] && redPartOf(difference);
    const part = changed ? around(changed, whole) : whole;

    const slider = make("input", { type: "range", "aria-label": "Expected on the left, actual on the right" });
    const legend = make("p", { class: "legend" });
    const frame = make("div", { class: "frame" }, legend, actual, expected, difference, make("i", { class: "divider" }), slider);
    frame.style.setProperty("--shape", `${width / height}`);
    /** @type {(percent: number, kind?: string) => void} */
    const slide = (percent, kind) => {
        slider.valueAsNumber = percent;
        frame.style.setProperty("--split", `${percent}%`);
        difference.hidden = kind !== "difference";
        const sides = [percent > 0 ? "Expected" : "", percent < 100 ? "Actual" : ""];
        legend.replaceChildren(...(difference.hidden ? sides : ["Difference"]).map((name) => make("span", {}, name)));
    };
    slider.oninput = () => slide(slider.valueAsNumber);
    slide(images[0] ? (changed ? (100 * (changed.x + changed.width / 2)) / width : 50) : 0);

    const closeUps = KINDS.flatMap((kind, at) => {
        const image = images[at];
        if (!image) return [];
        const size = images[2] ? "" : ` ${image.width} × ${image.height}`;
        const label = make("span", {}, kind[0].toUpperCase() + kind.slice(1) + size);
        const button = make("button", {}, canvasOf(image, part, kind), label);
        button.onclick = () => slide(kind === "expected" ? 100 : 0, kind);
        return [button];
    });
    return [make("div", { class: "room" }, frame), make("div", { class: "close-ups" }, ...closeUps)];
}

/** @type {(image: ImageBitmap | null, part: Rect, kind: string) => HTMLCanvasElement} */
function canvasOf(image, { x, y, width, height }, kind) {
    const canvas = make("canvas", { class: kind, width: `${width}`, height: `${height}` });
    if (image) contextOf(canvas).drawImage(image, -x, -y);
    return canvas;
}

/** @param {HTMLCanvasElement} difference red where the pictures differ, and gray elsewhere */
function redPartOf(difference) {
    const image = contextOf(difference).getImageData(0, 0, difference.width, difference.height);
    return boundsOf(image, (pixel) => (pixel & 0xff) - ((pixel >> 8) & 0xff) > 127);
}

/** @type {(part: Rect, whole: Rect) => Rect} */
function around(part, whole) {
    const wanted = Math.max(part.width + 2 * MARGIN_PX, (part.height + 2 * MARGIN_PX) * CLOSE_UP_SHAPE);
    const width = Math.round(Math.min(wanted, whole.width));
    const height = Math.round(Math.min(wanted / CLOSE_UP_SHAPE, whole.height));
    const start = (/** @type {number} */ middle, /** @type {number} */ length, /** @type {number} */ most) =>
        Math.round(Math.max(0, Math.min(middle - length / 2, most - length)));
    const x = start(part.x + part.width / 2, width, whole.width);
    return { x, y: start(part.y + part.height / 2, height, whole.height), width, height };
}
