// Lays drafts over the exact picture, on its way to the page. Of pictures that are passed over, as
// in a seek, it decodes no more than it must.

import { NO_DRAFT, isExact, paintCover } from "../format/draft.js";
import { LossyDecoder } from "./lossy.js";

/** @import { Pixels } from "../decoder.js" */
/** @import { Draft, Lossy } from "../format/draft.js" */
/** @import { Patches } from "./patches.js" */
/** @import { DraftLayer } from "./protocol.js" */

export class Overlay {
    #patches;
    #decoder = new LossyDecoder();
    /** @type {{lossy: Lossy, image: ImageBitmap | VideoFrame} | null} */
    #decoded = null;
    /** @type {Pixels | null} */
    #picture = null;
    #draft = NO_DRAFT;
    /** @type {{draft: Draft, layer: DraftLayer} | null} */
    #shown = null;

    /** @param {Patches} patches */
    constructor(patches) {
        this.#patches = patches;
    }

    /**
     * Notes a change, and holds it back until `show`.
     * @param {Pixels} picture borrowed until the next call
     * @param {Uint16Array | null} tiles null for all
     * @param {Draft} draft
     */
    add(picture, tiles, draft) {
        this.#picture = picture;
        this.#draft = draft;
        this.#patches.add(picture, tiles);
    }

    async show() {
        const draft = this.#draft;
        if (this.#shown?.draft !== draft || (draft.cover.length > 0 && this.#shown.layer.lossy?.image !== this.#decoded?.image)) {
            const stays = new Set(draft.cover.map(nameOf));
            for (const rect of this.#shown?.draft.cover ?? []) if (!stays.has(nameOf(rect))) this.#patches.addRect(rect);
            this.#shown = { draft, layer: await this.#makeLayer() };
        }
        this.#patches.show(this.#shown.layer);
    }

    /** A copy of the last picture, as it shows. */
    async still() {
        const { exact, lossy } = await this.#makeLayer();
        const { width, height, rgba } = /** @type {Pixels} */ (this.#picture);
        const image = new ImageData(rgba.slice(), width);
        if (!lossy) return { image, exact };
        const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(width, height).getContext("2d"));
        context.putImageData(image, 0, 0);
        paintCover(context, lossy);
        return { image: context.getImageData(0, 0, width, height), exact };
    }

    close() {
        this.#forgetImage();
        this.#decoder.close();
    }

    #forgetImage() {
        if (this.#decoded) this.#patches.holdBack();
        this.#decoded?.image.close();
        this.#decoded = null;
    }

    /** @returns {Promise<DraftLayer>} */
    async #makeLayer() {
        const { behind, cover, lossy } = this.#draft;
        const exact = isExact(this.#draft);
        if (this.#decoded?.lossy !== lossy) this.#forgetImage();
        if (!lossy || cover.length === 0) return { exact, behind, lossy: null };
        this.#decoded ??= { lossy, image: await this.#decoder.decode(lossy) };
        return { exact, behind, lossy: { image: this.#decoded.image, area: lossy.area, cover } };
    }
}

/** @param {object} rect */
const nameOf = (rect) => Object.values(rect).join();
