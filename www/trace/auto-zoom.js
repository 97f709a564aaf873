// A test's display is often bare but for one small window. A step or a failure is then shown zoomed in
// on that.

/** @import { Viewport } from "../element/viewport.js" */
/** @import { Point, Rect } from "../worker/protocol.js" */

const MARGIN_PX = 12;
/** For less than this, the whole screen is the better picture. */
const LEAST_GAIN = 1.3;
/** Anything smaller is the pointer. */
const LEAST_SIDE_PX = 64;

/**
 * @param {ImageData} image
 * @param {(pixel: number) => boolean} counts gets red in the lowest byte
 * @returns {Rect | null} around the pixels that count
 */
export function boundsOf({ data, width, height }, counts) {
    const pixels = new Uint32Array(data.buffer, data.byteOffset, width * height);
    let [left, top, right, bottom] = [width, height, -1, -1];
    for (let y = 0, at = 0; y < height; y++) {
        for (let x = 0; x < width; x++, at++) {
            if (!counts(pixels[at])) continue;
            left = Math.min(left, x);
            right = Math.max(right, x);
            top = Math.min(top, y);
            bottom = y;
        }
    }
    return right < 0 ? null : { x: left, y: top, width: right + 1 - left, height: bottom + 1 - top };
}

/** Once the user has chosen a zoom, it does nothing more. */
export class AutoZoom {
    #viewport;
    #stage;
    /** @type {number | null} the scale that it has set */
    #scale = null;
    #isOverruled = false;

    /**
     * @param {Viewport} viewport
     * @param {HTMLElement} stage
     */
    constructor(viewport, stage) {
        this.#viewport = viewport;
        this.#stage = stage;
    }

    /**
     * @param {ImageData} image all that is not the colour of its corner stays in sight
     * @param {Point[]} points and so do these
     */
    enter(image, points) {
        const [background] = new Uint32Array(image.data.buffer, image.data.byteOffset, 1);
        const part = boundsOf(image, (pixel) => pixel !== background);
        if (!part || Math.max(part.width, part.height) < LEAST_SIDE_PX || !points.every((point) => contains(part, point))) {
            this.leave();
            return;
        }
        const { clientWidth, clientHeight } = this.#stage;
        const scale = Math.min((clientWidth - 2 * MARGIN_PX) / part.width, (clientHeight - 2 * MARGIN_PX) / part.height, 1);
        if (scale < LEAST_GAIN * Math.min(clientWidth / image.width, clientHeight / image.height)) this.leave();
        else this.#set(`${scale * devicePixelRatio}`, `${part.x + part.width / 2},${part.y + part.height / 2}`);
    }

    leave() {
        if (this.#scale !== null) this.#set(null, null);
    }

    /** @type {Viewport["set"]} */
    #set(zoom, at) {
        this.#isOverruled ||= this.#viewport.scale !== this.#scale;
        if (this.#isOverruled) return;
        this.#viewport.set(zoom, at);
        this.#scale = this.#viewport.scale;
    }
}

/** @type {(rect: Rect, point: Point) => boolean} */
function contains({ x, y, width, height }, point) {
    return point.x >= x && point.x <= x + width && point.y >= y && point.y <= y + height;
}
