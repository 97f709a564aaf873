// Relays that alter a connection: to an X server, and to tilecast.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { reserveDisplay } from "./xvfb.js";

const X_TCP_PORT = 6000;
const PACKET_BYTES = 1460;

function socketPathOf(display) {
    return `/tmp/.X11-unix/X${display.match(/\d+$/)[0]}`;
}

/** An `alter` that hides an extension. Xvfb itself crashes when started without XFIXES. */
export function hideExtension(name) {
    return (requests) => requests.includes(name) && requests.write("?", requests.indexOf(name));
}

/**
 * Passes X connections on to `xvfb`, as ssh does: descriptors do not get through. Its own `display`
 * is a local one, or with `tcp` one on loopback. `alter` may change the requests in place. Once
 * `allowance` is set, only that many more bytes of replies pass on the connections that are open.
 */
export async function startRelay(xvfb, { tcp = false, alter = () => {} } = {}) {
    const sockets = new Set();
    const relay = { allowance: Infinity, stop };
    const listener = createServer({ noDelay: true }, (client) => {
        const server = connect(socketPathOf(xvfb.display));
        relay.allowance = Infinity;
        for (const [socket, other] of [
            [client, server],
            [server, client],
        ]) {
            sockets.add(socket);
            socket.on("error", () => {}).on("close", () => other.destroy());
        }
        client.on("data", (bytes) => {
            alter(bytes);
            server.write(bytes);
        });
        server.on("data", (bytes) => {
            const passed = bytes.subarray(0, relay.allowance);
            relay.allowance -= passed.length;
            client.write(passed);
        });
    });
    async function stop() {
        for (const socket of sockets) socket.destroy();
        await once(listener.close(), "close");
    }
    const local = reserveDisplay();
    listener.listen(tcp ? { host: "127.0.0.1", port: 0 } : { path: socketPathOf(local) });
    await once(listener, "listening");
    relay.display = tcp ? `127.0.0.1:${listener.address().port - X_TCP_PORT}` : local;
    return relay;
}

/** One direction of a slow link. */
class PacketQueue {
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

/**
 * A slow link with a large buffer: it takes all at once, so the server's socket tells it nothing. All of
 * its connections share one queue in each direction. The rate, in Mbit/s, is that towards the client.
 * Gives `{url, setRate, byteCount, stop}`.
 */
export async function startSlowLink(url, { mbits, roundTripMs = 40 }) {
    const { hostname, port, protocol } = new URL(url);
    const [down, up] = [new PacketQueue(roundTripMs / 2), new PacketQueue(roundTripMs / 2)];
    const sockets = new Set();
    function join(from, to, queue) {
        const deliver = (bytes) => {
            if (!to.writableCorked) process.nextTick(() => to.uncork());
            if (!to.writableCorked) to.cork();
            if (bytes) to.write(bytes);
            else to.end();
        };
        sockets.add(from.setNoDelay().on("error", () => {}));
        from.on("data", (bytes) => queue.send(bytes, deliver));
        from.on("close", () => (sockets.delete(from), queue.send(null, deliver)));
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
