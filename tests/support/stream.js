// Reads streams with the viewer's own decoder.
import assert from "node:assert/strict";
import { Decoder } from "../../www/decoder.js";
import { assertSamePicture } from "./pictures.js";
import { until } from "./until.js";

function copyOf({ width, height, rgba }) {
    return { width, height, data: Buffer.from(rgba) };
}

/** Every picture of a stream that is not gzipped, each with its `timeUs` and `key`. */
export function decodePictures(bytes) {
    const decoder = new Decoder();
    decoder.push(bytes);
    const pictures = [];
    for (const event of decoder) {
        if (event.kind === "picture")
            pictures.push({ ...copyOf(event), timeUs: event.timeUs, key: event.key });
    }
    return pictures;
}

/** An open stream, which is read as fast as it comes. */
class Stream {
    /** The decoder's events so far, without their pixels. */
    events = [];
    /** Counted after any gzip is undone. */
    byteCount = 0;
    ended = false;
    #decoder;
    #reader;
    #failure;

    constructor(response, held) {
        this.#decoder = new Decoder(0, held);
        this.response = response;
        this.#reader = response.body.getReader();
        this.#read()
            .catch((error) => (this.#failure = error))
            .finally(() => (this.ended = true));
    }

    async #read() {
        for (let piece; (piece = (await this.#reader.read()).value);) {
            this.byteCount += piece.length;
            this.#decoder.push(piece);
            for (const event of this.#decoder) this.events.push({ ...event, rgba: undefined });
        }
    }

    /** A copy of the present picture, or null before the first. */
    get picture() {
        return this.#decoder.picture && copyOf(this.#decoder.picture);
    }

    /** The events of one kind: "picture", "heartbeat" or "stats". */
    eventsOf(kind) {
        return this.events.filter((event) => event.kind === kind);
    }

    /** Waits until its picture is `expected`. The options are those of `assertSamePicture`. */
    async shows(expected, options) {
        await until(() => {
            if (this.#failure) throw this.#failure;
            assert.ok(this.#decoder.picture, "the stream has had no picture");
            assertSamePicture(this.picture, expected, options);
        });
    }

    async stop() {
        if (!this.ended) await this.#reader.cancel();
    }
}

/** Opens `/stream?query`, gzipped unless `options` for fetch say otherwise. A stream that resumes starts from the `held` pixels. */
export async function openStream(server, query = "", options = {}, held = null) {
    const response = await fetch(`${server.url}/stream?${query}`, options);
    if (response.status !== 200)
        assert.fail(`/stream gave ${response.status}: ${await response.text()}`);
    return new Stream(response, held);
}
