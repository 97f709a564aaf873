// Turns the bytes of a stream (docs/format.md), in any pieces, into pictures. It needs no DOM, so
// it runs in a worker and in Node. Gzip is the caller's to undo.
//
//     const decoder = new Decoder();
//     for await (const bytes of body) {
//         decoder.push(bytes);
//         for (const event of decoder) {
//             if (event.kind === "picture") show(event.width, event.height, event.rgba);
//         }
//     }

import { NO_DRAFT, readDraft } from "./format/draft.js";
import { Body, CorruptStream, tilesAlong } from "./format/fields.js";
import { MessageReader } from "./format/messages.js";
import { Picture } from "./format/picture.js";

export { CorruptStream };

/** @import { Draft } from "./format/draft.js" */
/** @import { Heartbeat, Key, Mark, Stats, Tally, Update } from "./format/messages.js" */

/**
 * @typedef {object} Pixels
 * @property {number} width
 * @property {number} height
 * @property {Uint8ClampedArray<ArrayBuffer>} rgba packed and opaque, as ImageData wants it
 *
 * @typedef {object} Change
 * @property {"picture"} kind
 * @property {boolean} key
 * @property {number} timeUs
 * @property {Uint16Array} tiles the numbers of the tiles that were replaced
 * @property {Draft} draft what lies over the exact pixels, if drafts were asked for
 *
 * @typedef {Pixels & Change} DecodedPicture its `rgba` is borrowed until the next picture
 * @typedef {DecodedPicture | Heartbeat | Stats | Mark | Tally} Decoded
 */

export class Decoder {
    #messages;
    /** @type {Picture | null} */
    #picture;
    /** @type {unknown} */
    #failure;
    /** That of the last picture. */
    draft;

    /**
     * Starts at the top of a stream, or else carries on where another decoder stood.
     * @param {number} offset that decoder's `offset`
     * @param {Pixels | null} pixels its `picture`; not needed if a key picture comes next
     * @param {Draft} draft its `draft`
     */
    constructor(offset = 0, pixels = null, draft = NO_DRAFT) {
        this.draft = draft;
        this.#messages = new MessageReader(offset);
        this.#picture = pixels && new Picture(pixels.width, pixels.height, pixels.rgba);
    }

    /** @returns {Pixels | null} the last whole picture, even after an error */
    get picture() {
        return this.#picture;
    }

    /** Where in the stream the next message starts. */
    get offset() {
        return this.#messages.offset;
    }

    /** Once all is taken: whether a message has begun and not ended. */
    get midMessage() {
        return this.#messages.midMessage;
    }

    /** At the end of input, once all is taken: whether the stream, or one joined in it, was cut. */
    get cut() {
        return this.#messages.cut || this.#messages.joinsCut;
    }

    /** What the stream has said so far that it lacks, such as the start of a clip. */
    get losses() {
        return [...this.#messages.losses];
    }

    /** @param {Uint8Array} bytes copied */
    push(bytes) {
        this.#messages.push(bytes);
    }

    /**
     * @returns {Decoded | null} null when more bytes are needed
     * @throws {CorruptStream} and then again at every later call
     */
    next() {
        if (this.#failure) throw this.#failure;
        try {
            for (let message; (message = this.#messages.next()); ) {
                switch (message.kind) {
                    case "key":
                    case "update":
                        return this.#decode(message);
                    case "heartbeat":
                    case "stats":
                    case "mark":
                    case "tally":
                        return message;
                }
            }
            return null;
        } catch (error) {
            this.#failure = error;
            throw error;
        }
    }

    /** Takes all that the bytes so far hold. */
    *[Symbol.iterator]() {
        for (let event = this.next(); event; event = this.next()) yield event;
    }

    /**
     * @param {Key | Update} message
     * @returns {DecodedPicture}
     */
    #decode(message) {
        const key = message.kind === "key";
        const size = key ? message : this.#picture;
        if (!size) throw new CorruptStream("an update comes before any key picture");
        const { width, height } = size;

        const tileCount = tilesAlong(width) * tilesAlong(height);
        const body = new Body(message.body, tileCount);
        if (key && body.tiles.length < tileCount) {
            throw new CorruptStream("a key picture lacks a tile");
        }
        const picture = size instanceof Picture ? size : new Picture(width, height);
        const standing = key ? NO_DRAFT : this.draft;
        const draft = message.draft ? readDraft(message.draft, standing.lossy, size) : standing;
        picture.apply(body);
        this.#picture = picture;
        this.draft = draft;

        const { timeUs } = message;
        return {
            kind: "picture",
            key,
            timeUs,
            width,
            height,
            rgba: picture.rgba,
            tiles: body.tiles,
            draft,
        };
    }
}
