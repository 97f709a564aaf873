// A relay to a server that behaves as a slow link with a large buffer does: it takes all at once, so
// the server's socket tells it nothing. All of its connections share one queue in each direction.
import { once } from "node:events";
import { connect, createServer } from "node:net";

const PACKET_BYTES = 1460;

class Wire {
    bytesPerMs = Infinity;
    byteCount = 0;
    #delayMs;
    #freeMs = 0;
    #queue = [];
    #timer = null;

    constructor(delayMs) {
        this.#delayMs = delayMs;
    }

    /** `deliver` gets the bytes in packets, or null for the end. */
    send(bytes, deliver) {
        const step = Number.isFinite(this.bytesPerMs) ? PACKET_BYTES : Infinity;
        const sentMs = performance.now() + this.#delayMs;
        if (!bytes) this.#queue.push({ sentMs, bytes, deliver });
        for (let at = 0; at < bytes?.length; at += step) {
            this.#queue.push({ sentMs, bytes: bytes.subarray(at, at + step), deliver });
        }
        if (!this.#timer) this.#pass();
    }

    #pass() {
        this.#timer = null;
        for (let next; (next = this.#queue[0]); this.#queue.shift()) {
            const size = next.bytes?.length ?? 0;
            const dueMs = Math.max(this.#freeMs, next.sentMs) + size / this.bytesPerMs;
            if (dueMs > performance.now()) {
                this.#timer = setTimeout(() => this.#pass(), Math.max(2, dueMs - performance.now())).unref();
                return;
            }
            this.#freeMs = dueMs;
            this.byteCount += size;
            next.deliver(next.bytes);
        }
    }
}

/** Gives `{url, setRate, byteCount, stop}`. The rate, in Mbit/s, is that towards the client. */
export async function startSlowLink(url, { mbits, roundTripMs = 40 }) {
    const { hostname, port, protocol } = new URL(url);
    const [down, up] = [new Wire(roundTripMs / 2), new Wire(roundTripMs / 2)];
    const sockets = new Set();
    function join(from, to, wire) {
        const deliver = (bytes) => {
            if (!to.writableCorked) process.nextTick(() => to.uncork());
            if (!to.writableCorked) to.cork();
            if (bytes) to.write(bytes);
            else to.end();
        };
        sockets.add(from.setNoDelay().on("error", () => {}));
        from.on("data", (bytes) => wire.send(bytes, deliver));
        from.on("close", () => (sockets.delete(from), wire.send(null, deliver)));
    }
    const listener = createServer((client) => {
        const server = connect(port, hostname);
        join(client, server, up);
        join(server, client, down);
    });
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const setRate = (rate) => (down.bytesPerMs = 125 * rate);
    setRate(mbits);
    return {
        url: `${protocol}//127.0.0.1:${listener.address().port}`,
        setRate,
        byteCount: () => down.byteCount,
        async stop() {
            listener.close();
            for (const socket of sockets) socket.destroy();
        },
    };
}
