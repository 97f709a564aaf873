// What the tests of the commands share.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, decodePng, makePicture, run, runTilecast, scratchFolder, toBgrx } from "../support/index.js";

/** Keeps the results the same on a machine with a GPU, and spares each call its start-up. */
const ENV = { TILECAST_ENGINE: "cpu" };

/** A scratch folder in which commands run. */
export class WorkFolder {
    path = scratchFolder();

    read(name) {
        return readFileSync(join(this.path, name));
    }

    write(name, contents) {
        writeFileSync(join(this.path, name), contents);
    }

    picture(name) {
        return decodePng(this.read(name));
    }

    /** Saves pictures of one size as raw frames, and gives the flag that reads them. */
    rawSource(pictures) {
        this.write("frames.raw", Buffer.concat(pictures.map(toBgrx)));
        return `--source=raw:${pictures[0].width}x${pictures[0].height}:frames.raw`;
    }

    run(args, options = {}) {
        return runTilecast(args, { cwd: this.path, env: ENV, ...options });
    }

    /** Runs a command that must succeed with nothing to say, and gives its stdout. */
    async output(args, options) {
        const { status, stdout, stderr } = await this.run(args, options);
        assert.deepEqual({ status, stderr }, { status: 0, stderr: "" });
        return stdout;
    }

    /** Runs a command that must end with that status and message. */
    async refusal(args, expectedStatus, message, options) {
        const { status, stderr } = await this.run(args, options);
        assert.match(stderr, message);
        assert.equal(status, expectedStatus, stderr);
    }

    /** Runs `tilecast ${line}` in a shell on a terminal, and gives what the terminal showed. */
    async onTerminal(line) {
        const args = ["--quiet", "--return", "--command", `'${BINARY}' ${line}`, "/dev/null"];
        const { status, stdout } = await run("script", args, { cwd: this.path, env: ENV });
        assert.equal(status, 0, String(stdout));
        return String(stdout);
    }
}

/** The pictures in a series of binary PPMs. */
export function splitPpms(bytes) {
    const pictures = [];
    for (let at = 0; at < bytes.length; ) {
        const [head, width, height] = bytes
            .toString("latin1", at, at + 20)
            .match(/^P6\n(\d+) (\d+)\n255\n/);
        const start = at + head.length;
        const colourOf = (x, y) => bytes.readUIntBE(start + 3 * (y * width + x), 3);
        pictures.push(makePicture(Number(width), Number(height), colourOf));
        at = start + 3 * width * height;
    }
    return pictures;
}
