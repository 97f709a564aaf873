// What becomes of input that is made while the control socket is being replaced.
import assert from "node:assert/strict";
import { test } from "node:test";
import { InputSender } from "../../www/control/sender.js";

/** Does `act` while a socket opens, which takes `waitMs`. Gives the actions that it then carried, and the losses. */
function sendWhileOpening(t, waitMs, act) {
    const socket = Object.assign(new EventTarget(), { sent: [], send: (text) => socket.sent.push(JSON.parse(text)), close() {} });
    Object.assign(globalThis, { addEventListener() {}, WebSocket: new Proxy(Object, { construct: () => socket }) });
    let nowMs = 0;
    t.mock.method(performance, "now", () => nowMs);
    const losses = [];
    const callbacks = { onLoss: (error) => losses.push(error.message), onStall() {} };
    const sender = new InputSender(new URL("http://localhost/control"), { token: "", ticket: "", name: "" }, callbacks);
    act(sender);
    nowMs += waitMs;
    socket.dispatchEvent(new MessageEvent("message", { data: JSON.stringify({ type: "welcome" }) }));
    sender.close();
    return [socket.sent.filter(Array.isArray).map(([, action]) => action.do), losses];
}

function drag(sender) {
    sender.hold({ button: "left" }, true, { x: 1, y: 1 });
    sender.move({ x: 50, y: 50 });
    sender.hold({ button: "left" }, false);
}

test("a drag stays a drag, unless it is old", (t) => {
    assert.deepEqual(sendWhileOpening(t, 4000, drag), [["down", "move", "up"], []]);
    assert.deepEqual(sendWhileOpening(t, 6000, drag), [[], ["the connection was down"]]);
});

test("typing may wait longer than a click", (t) => {
    const write = (sender) => sender.type("word");
    assert.deepEqual(sendWhileOpening(t, 14000, write), [["type"], []]);
    assert.deepEqual(sendWhileOpening(t, 16000, write), [[], ["the connection was down"]]);
});
