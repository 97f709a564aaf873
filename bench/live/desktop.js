// A 1080p display with a server on it, the scenes to play there, and clients that cost little.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { dirname, join } from "node:path";
import {
    BINARY, Program, assertSamePicture, makePicture, output, startDesktop, until,
} from "../../tests/support/index.js";
import { unwrapped } from "../../tests/support/messages.js";
import { Decoder } from "../../www/decoder.js";

export const [WIDTH, HEIGHT] = [1920, 1080];
const FRAME_BYTES = 4 * WIDTH * HEIGHT;

export const toolPath = (name) => join(dirname(BINARY), "bench/live", name);

/** Runs `work({xvfb, painter, server})`. The server is as users get it, but for `args`. */
export async function onDesktop(args, work) {
    const desktop = await startDesktop({ screen: { width: WIDTH, height: HEIGHT }, args });
    try {
        // Streams show the pointer. This one covers only the last pixel.
        await desktop.painter.setPointer({ x: 0, y: 0, width: 1, height: 1 }, 0);
        await desktop.painter.warpPointer(WIDTH - 1, HEIGHT - 1);
        await work(desktop);
    } finally {
        await desktop.stop();
    }
}

/** The processor time that a process has used, in seconds. */
export function cpuSeconds({ pid }) {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
    const TICKS_PER_S = 100;
    return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_S;
}

/** The time of a whole process. A shell takes it, since Node is slow to start one. */
export async function processMs(command, args, env = {}) {
    const script = 'began=$EPOCHREALTIME; "$@" > /dev/null && echo "$began $EPOCHREALTIME"';
    const times = await output("bash", ["-c", script, "-", command, ...args], { env: { ...env, LC_ALL: "C" } });
    const [began, ended] = String(times).split(" ");
    return 1000 * (ended - began);
}

export class Scene {
    static async load(corpus, name) {
        const path = join(corpus, "scenes", `${name}.bgr0.zst`);
        const frames = await output("zstd", ["-dc", "--long=27", path], { timeoutMs: 300_000 });
        return Object.assign(new Scene(), { frames, count: frames.length / FRAME_BYTES });
    }

    picture(index) {
        const at = (x, y) => index * FRAME_BYTES + 4 * (y * WIDTH + x);
        return makePicture(WIDTH, HEIGHT, (x, y) => this.frames.readUIntLE(at(x, y), 3));
    }

    /** Shows the first frame. The function that it gives plays `count` more: `{seconds, last}`. */
    async prepare(xvfb, fps, count) {
        const env = { DISPLAY: xvfb.display };
        const player = new Program(toolPath("player"), [fps, count], { env });
        player.child.stdin.end(this.frames);
        await once(player.child.stdout, "data");
        return async () => {
            player.signal("SIGUSR1");
            const line = String(await player.child.stdout.toArray());
            assert.equal((await player.finish()).status, 0, player.stderr);
            const [seconds, last] = line.split(" ").map(Number);
            return { seconds, last };
        };
    }
}

/** Decodes a stream that is not gzipped: its last `picture`, and the `count` of them. */
export function playBack(bytes) {
    const decoder = new Decoder();
    decoder.push(bytes);
    const count = [...decoder].filter(({ kind }) => kind === "picture").length;
    const { width, height, rgba } = decoder.picture;
    return {
        count,
        picture: { width, height, data: Buffer.from(rgba.buffer, rgba.byteOffset, rgba.length) },
    };
}

const streamOfReply = (reply) => unwrapped(reply.subarray(reply.indexOf("\r\n\r\n") + 4));

/** The same for a compressed HTTP/1.0 reply that has not ended. */
export const playBackReply = (reply) => playBack(streamOfReply(reply));

/** Compares all but the pixel under the pointer. */
export function assertShows(picture, expected) {
    const allBut = ({ data }) => data.subarray(0, -4);
    if (!allBut(picture).equals(allBut(expected))) assertSamePicture(picture, expected);
}

/** A client of the compressed stream, which leaves all decoding until it is asked. */
export class Recorder {
    byteCount = 0;
    #chunks = [];

    static async open(server, query = "", coding = "gzip") {
        const { hostname, port } = new URL(server.url);
        const recorder = new Recorder();
        recorder.socket = connect(port, hostname).on("data", (chunk) => {
            recorder.#chunks.push(chunk);
            recorder.byteCount += chunk.length;
        });
        recorder.socket.write(`GET /stream?${query} HTTP/1.0\r\nAccept-Encoding: ${coding}\r\n\r\n`);
        await once(recorder.socket, "data");
        return recorder;
    }

    /** Hangs up, and gives the stream that it has had. */
    bytes() {
        this.socket.destroy();
        return streamOfReply(Buffer.concat(this.#chunks));
    }

    /** Hangs up, and gives how many pictures it has had. */
    count() {
        return playBack(this.bytes()).count;
    }

    /** Waits until it shows that picture, hangs up, and gives how many it has had. */
    async endsOn(expected) {
        const count = await until(() => {
            const { count, picture } = playBackReply(Buffer.concat(this.#chunks));
            assertShows(picture, expected);
            return count;
        });
        this.socket.destroy();
        return count;
    }
}
