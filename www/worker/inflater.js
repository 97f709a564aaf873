// The browser's gunzip, in step with its input: it tells how much has come out of what went in.

import { salvage } from "./salvage.js";

export class Inflater {
    #gunzip = new DecompressionStream("gzip");
    #writer = this.#gunzip.writable.getWriter();
    #output = salvage(this.#gunzip.readable, (size) => (this.size = size));

    /** Of the output so far. */
    size = 0;

    /**
     * @param {Uint8Array<ArrayBuffer>} bytes
     * @returns {Promise<boolean>} false if they are damaged, or go on past the end of the member.
     *     All that they would have given may then be lost.
     */
    async feed(bytes) {
        try {
            await this.#writer.write(bytes);
            // A write waits until all that came of the one before has been read.
            await this.#writer.write(new Uint8Array(0));
            return true;
        } catch {
            return false;
        }
    }

    /** A missing trailer is no fault, as a live stream has none. */
    async end() {
        await this.#writer.abort(new Error("no more input"));
        return (await this.#output).blob;
    }
}
