// Small plots on canvases, as sharp as the display allows.

import { contextOf, make, onDensityChange } from "../../common/dom.js";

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
        redrawOnResize(this.#canvas, () => this.#draw());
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

/** The share of the pixels at each level of each channel. The page has its axes. */
export class Histogram {
    #canvas;
    /** @type {Record<string, number[]> | null} */
    #counts = null;

    /** @param {HTMLCanvasElement} canvas */
    constructor(canvas) {
        this.#canvas = canvas;
        redrawOnResize(canvas, () => this.#draw());
    }

    /** @param {Record<string, number[]>} counts as /histogram gives them */
    show(counts) {
        this.#counts = counts;
        this.#draw();
    }

    #draw() {
        const context = blank(this.#canvas);
        if (!context || !this.#counts) return;
        for (const [channel, colour] of Object.entries(CHANNEL_COLOURS)) {
            const counts = this.#counts[channel];
            const total = counts.reduce((sum, count) => sum + count);
            // A screen has a few colours in bulk. On a linear scale they would hide all the others.
            const heights = counts.map((count) => (count / total) ** 0.25);
            drawSeries(context, heights, counts.length, 1, colour);
        }
    }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {() => void} draw is also called when the density of the display's pixels changes
 */
function redrawOnResize(canvas, draw) {
    new ResizeObserver(draw).observe(canvas);
    onDensityChange(draw);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @returns {CanvasRenderingContext2D | null} in CSS pixels; null if the canvas does not show
 */
function blank(canvas) {
    if (canvas.clientWidth === 0) return null;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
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
