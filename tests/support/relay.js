import { once } from "node:events";
import { connect, createServer } from "node:net";
import { reserveDisplay } from "./xvfb.js";

const X_TCP_PORT = 6000;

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
