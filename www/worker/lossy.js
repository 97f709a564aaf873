// Decodes the lossy pictures of drafts, with the browser's own codecs.

import { CorruptStream } from "../format/fields.js";

/** @import { Lossy } from "../format/draft.js" */

/** @type {VideoDecoderConfig} */
const VP8 = {
    codec: "vp8",
    optimizeForLatency: true,
    // A card's decoder may hold frames back, and its pixels would have to be read back.
    hardwareAcceleration: "prefer-software",
    // The screen's own colours, so that the browser converts nothing but the YUV.
    colorSpace: { matrix: "smpte170m", fullRange: false, primaries: "bt709", transfer: "iec61966-2-1" },
};

/** Those that this browser can show, best first. WebCodecs is there only on HTTPS and localhost. */
export async function draftCodecs() {
    const hasVp8 = "VideoDecoder" in globalThis && (await VideoDecoder.isConfigSupported(VP8)).supported;
    return hasVp8 ? ["vp8", "jpeg"] : ["jpeg"];
}

/** Chromium collects a decoder that only its own callers refer to, even in the middle of a frame. */
const openDecoders = new Set();

export class LossyDecoder {
    /** @type {VideoDecoder | null} */
    #video = null;
    /** @type {Lossy | null} */
    #last = null;
    /** @type {{resolve: (frame: VideoFrame) => void, reject: (error: Error) => void}[]} */
    #awaited = [];

    /**
     * Goes through those that it follows too, as far as they have not been decoded.
     * @param {Lossy} lossy
     * @returns {Promise<ImageBitmap | VideoFrame>} for the caller to close
     */
    async decode(lossy) {
        if (lossy.codec === "vp8" && !("VideoDecoder" in globalThis)) {
            throw new Error("its film needs WebCodecs, which browsers offer only on HTTPS, on localhost and in files");
        }
        try {
            const image = await (lossy.codec === "jpeg" ? decodeJpeg(lossy) : this.#decodeVp8(lossy));
            this.#last = lossy;
            return image;
        } catch (error) {
            this.close();
            const cause = /** @type {Error} */ (error).message;
            throw new CorruptStream(`a draft's ${lossy.codec.toUpperCase()} data is damaged (${cause})`);
        }
    }

    close() {
        if (this.#video && this.#video.state !== "closed") this.#video.close();
        openDecoders.delete(this.#video);
        this.#video = this.#last = null;
    }

    /** @param {Lossy} lossy */
    async #decodeVp8(lossy) {
        const earlier = [];
        for (let one = lossy.follows; one && one !== this.#last; one = one.follows) earlier.push(one);
        for (const one of earlier.reverse()) (await this.#decodeFrame(one)).close();
        return this.#decodeFrame(lossy);
    }

    /**
     * @param {Lossy} lossy
     * @returns {Promise<VideoFrame>}
     */
    #decodeFrame({ key, data }) {
        if (!this.#video) {
            this.#video = new VideoDecoder({
                output: (frame) => this.#awaited.shift()?.resolve(frame),
                error: (error) => this.#awaited.shift()?.reject(error),
            });
            this.#video.configure(VP8);
            openDecoders.add(this.#video);
        }
        // A frame that is not to be shown would never be answered.
        if (!(data[0] & 0x10)) throw new Error("it gives no frame");
        this.#video.decode(new EncodedVideoChunk({ type: key ? "key" : "delta", timestamp: 0, data }));
        return new Promise((resolve, reject) => this.#awaited.push({ resolve, reject }));
    }
}

/** @param {Lossy} lossy */
async function decodeJpeg({ data, area }) {
    const image = await createImageBitmap(new Blob([data], { type: "image/jpeg" }), { colorSpaceConversion: "none" });
    if (image.width !== area.width || image.height !== area.height) throw new Error("it is of another size");
    return image;
}
