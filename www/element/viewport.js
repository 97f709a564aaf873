// How large the picture shows, and which part of it. The browser does the scrolling.

/** @import { Point } from "../worker/protocol.js" */

const LARGEST_SCALE = 16;
/** A fitted scale this close above a whole number is not worth its blur. */
const SNAP_RATIO = 1.01;

export class Viewport {
    #frame;
    #canvas;
    #onChange;
    /** @type {number | null} pixels of the device for each of the picture's; null to fit */
    #scale = null;
    #largestFit = Infinity;
    /** @type {Point | null} the picture's point in the middle of the frame. Fitting keeps it. */
    #centre = null;
    /** @type {Point | null} where the mouse is in the window, while it is over the frame */
    #mouse = null;
    /** Whether the mouse has pointed somewhere new since the picture was last fitted. */
    #aimed = true;
    /** @type {{at: Point, point: Point} | null} kept over steps, so that rounding cannot add up */
    #anchor = null;
    /** Where the frame was last scrolled to from here. Any other scrolling is the user's. */
    #scrolledTo = "";

    /**
     * @param {HTMLElement} frame scrolls
     * @param {HTMLCanvasElement} canvas
     * @param {() => void} onChange
     */
    constructor(frame, canvas, onChange) {
        this.#frame = frame;
        this.#canvas = canvas;
        this.#onChange = onChange;
        frame.addEventListener("scroll", () => this.#noteScrolling());
        frame.addEventListener("pointerleave", () => (this.#mouse = null));
        frame.addEventListener("pointermove", ({ pointerType, x, y }) => {
            if (pointerType === "touch") return;
            this.#aimed ||= x !== this.#mouse?.x || y !== this.#mouse?.y;
            this.#mouse = { x, y };
        });
        new ResizeObserver(() => this.layOut()).observe(frame, { box: "border-box" });
    }

    /** Null while the picture is fitted. */
    get scale() {
        return this.#scale;
    }

    /** @param {number} scale past which fitting leaves a border */
    set largestFit(scale) {
        this.#largestFit = scale;
        this.layOut();
    }

    /** Null while it is the picture's own. */
    get centre() {
        const { width, height } = this.#canvas;
        const centre = this.#scale === null ? null : this.#centre;
        return centre && Math.hypot(centre.x - width / 2, centre.y - height / 2) > 1 ? centre : null;
    }

    /**
     * @param {string | null} zoom "actual", a scale, or anything else to fit
     * @param {string | null} at "X,Y"
     */
    set(zoom, at) {
        const scale = zoom === "actual" ? 1 : Number(zoom);
        this.#scale = scale > 0 ? Math.min(scale, LARGEST_SCALE) : null;
        const [x, y] = (at ?? "").split(",").map(Number.parseFloat);
        this.#centre = Number.isFinite(x + y) ? { x, y } : null;
        this.layOut();
    }

    fit() {
        this.#scale = null;
        this.#aimed = false;
        this.layOut();
    }

    /**
     * Between fitting and 1:1. It returns to the place it left, unless the mouse has another aim.
     * @param {Point | null} at in the window
     */
    toggleActual(at = this.#aimed || this.#scale ? this.#mouse : null) {
        if (this.#scale === 1) this.fit();
        else this.#zoomTo(1, at);
    }

    /**
     * It stops at the fitted size and at 1:1 on its way past them.
     * @param {number} factor
     * @param {Point | null} at in the window; what is there stays there
     */
    zoomBy(factor, at = this.#mouse) {
        if (this.#canvas.width === 0) return;
        const fitted = this.#fitted();
        const from = this.#scale ?? fitted;
        const [least, most] = [Math.min(fitted, 1, from), Math.max(fitted, LARGEST_SCALE)];
        const wanted = Math.max(least, Math.min(from * factor, most));
        const passed = (/** @type {number} */ stop) => (stop - from) * (wanted - stop) > 0;
        const to = [fitted, 1].find(passed) ?? wanted;
        if (to === fitted) this.fit();
        else this.#zoomTo(to, at);
    }

    /**
     * @param {number} x CSS pixels, to the right
     * @param {number} y
     * @returns {Point} what is left of them at the picture's edges
     */
    panBy(x, y) {
        const frame = this.#frame;
        const beyond = (/** @type {number} */ to, /** @type {number} */ most) =>
            to - Math.max(0, Math.min(to, most));
        const left = {
            x: beyond(frame.scrollLeft + x, frame.scrollWidth - frame.clientWidth),
            y: beyond(frame.scrollTop + y, frame.scrollHeight - frame.clientHeight),
        };
        frame.scrollBy(x, y);
        this.#noteScrolling();
        return left;
    }

    /**
     * @param {Point} at in the window
     * @returns {Point} in the picture, or beyond its edges
     */
    pointAt({ x, y }) {
        const box = this.#canvas.getBoundingClientRect();
        return {
            x: ((x - box.x) * this.#canvas.width) / box.width,
            y: ((y - box.y) * this.#canvas.height) / box.height,
        };
    }

    /** Keeps the centre in the middle. It is called after any change of size. */
    layOut() {
        const { width, height } = this.#canvas;
        this.#anchor = null;
        this.#applyScale();
        if (width > 0) this.#bring(this.#centre ?? { x: width / 2, y: height / 2 }, this.#middle());
        this.#onChange();
    }

    /**
     * @param {number} scale
     * @param {Point | null} at
     */
    #zoomTo(scale, at) {
        const anchor = at && this.#canvas.width > 0 ? this.#anchorAt(at) : null;
        this.#scale = scale;
        if (!anchor) {
            this.layOut();
            return;
        }
        this.#applyScale();
        this.#bring(anchor.point, anchor.at);
        this.#anchor = anchor;
        this.#centre = this.pointAt(this.#middle());
        this.#onChange();
    }

    /** @param {Point} at */
    #anchorAt(at) {
        const last = this.#anchor;
        return last?.at.x === at.x && last.at.y === at.y ? last : { at, point: this.pointAt(at) };
    }

    #fitted() {
        const { width, height } = this.#canvas;
        const room = this.#frame.getBoundingClientRect();
        const fitted = Math.min(devicePixelRatio * Math.min(room.width / width, room.height / height), this.#largestFit);
        const whole = Math.floor(fitted + 0.0001);
        return fitted / whole < SNAP_RATIO ? whole : fitted;
    }

    /** CSS does the fitting, unless that gives a whole scale. */
    #applyScale() {
        const fitted = this.#fitted();
        const scale = this.#scale ?? (Number.isInteger(fitted) && fitted > 0 ? fitted : null);
        this.#frame.style.setProperty("--scale", `${scale}`);
        this.#frame.classList.toggle("scaled", scale !== null);
        this.#frame.classList.toggle("zoomed", this.#scale !== null);
        this.#frame.classList.toggle("crisp", scale !== null && scale >= 1);
    }

    /**
     * @param {Point} point in the picture
     * @param {Point} at in the window
     */
    #bring(point, at) {
        const box = this.#canvas.getBoundingClientRect();
        this.#frame.scrollBy(
            box.x + (point.x * box.width) / this.#canvas.width - at.x,
            box.y + (point.y * box.height) / this.#canvas.height - at.y,
        );
        this.#scrolledTo = this.#scrolling();
    }

    #middle() {
        const { x, y } = this.#frame.getBoundingClientRect();
        return { x: x + this.#frame.clientWidth / 2, y: y + this.#frame.clientHeight / 2 };
    }

    #scrolling() {
        return `${this.#frame.scrollLeft} ${this.#frame.scrollTop}`;
    }

    #noteScrolling() {
        if (this.#canvas.width === 0 || this.#scrolling() === this.#scrolledTo) return;
        this.#scrolledTo = this.#scrolling();
        this.#anchor = null;
        this.#centre = this.pointAt(this.#middle());
        this.#onChange();
    }
}
