// Small plots on canvases, as sharp as the display allows.

import { contextOf, make } from "../../common/dom.js";

const SAMPLES = 60;
/** The first few samples are spread wider, or there would be little to see. */
const FEWEST_SLOTS = 12;
const CHANNEL_COLOURS = { red: "#f0483e", green: "#25b356", blue: "#3b82f6" };

/** A named figure with its last minute. */
export class Plot {
    /** @type {number[]} */
    #values = [];
    #figure = make("b", {}, "–");
    #canvas = make("canvas", { "aria-hidden": "true" });
    element;

    /**
     * @param {string} name
     * @param {string} [explanation]
     */
    constructor(name, explanation = "") {
        const label = make("span", { title: explanation }, name);
        this.element = make("div", { class: "plot" }, label, this.#figure, this.#canvas);
        new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    }

    /**
     * @param {number} value
     * @param {string} text
     */
    add(value, text) {
        this.#values = [...this.#values, value].slice(-SAMPLES);
        this.#figure.textContent = text;
        this.#draw();
    }

    #draw() {
        const context = blank(this.#canvas);
        if (!context) return;
        const { color } = getComputedStyle(this.#canvas);
        const slots = Math.max(this.#values.length, FEWEST_SLOTS);
        context.lineWidth = 1.5;
        drawSeries(context, this.#values, slots, 1.15 * Math.max(...this.#values), color);
    }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Record<string, number[]>} histogram as /histogram gives it
 */
export function drawHistogram(canvas, histogram) {
    const context = blank(canvas);
    if (!context) return;
    // A screen has a few colours in bulk. On a linear scale they would hide all the others.
    const curves = Object.entries(CHANNEL_COLOURS).map(([channel, colour]) => ({
        heights: histogram[channel].map((count) => count ** 0.25),
        colour,
    }));
    const top = Math.max(...curves.flatMap(({ heights }) => heights));
    for (const { heights, colour } of curves) drawSeries(context, heights, 256, top, colour);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @returns {CanvasRenderingContext2D | null} in CSS pixels; null if the canvas does not show
 */
function blank(canvas) {
    if (canvas.clientWidth === 0) return null;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const context = contextOf(canvas);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.fillStyle = "#8884";
    context.fillRect(0, canvas.clientHeight - 1, canvas.clientWidth, 1);
    return context;
}

/**
 * A line with the area under it, ending at the right edge.
 * @param {CanvasRenderingContext2D} context
 * @param {number[]} values
 * @param {number} slots how many values would fill the width
 * @param {number} top the value at the upper edge
 * @param {string} colour
 */
function drawSeries(context, values, slots, top, colour) {
    const { clientWidth: width, clientHeight: height } = context.canvas;
    const xOf = (/** @type {number} */ i) => (width * (slots - values.length + i)) / (slots - 1);
    context.beginPath();
    values.forEach((value, i) => {
        context.lineTo(xOf(i), height - 1 - ((height - 2) * value) / (top || 1));
    });
    context.strokeStyle = context.fillStyle = colour;
    context.lineJoin = "round";
    context.globalAlpha = 1;
    context.stroke();
    context.lineTo(width, height);
    context.lineTo(xOf(0), height);
    context.globalAlpha = 0.15;
    context.fill();
}
