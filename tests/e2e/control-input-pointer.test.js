// Clicks under a window manager, and under the user's own settings.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    CONTROL_FLAGS,
    act,
    clickAt,
    controlledDesktop,
    controlling,
    keeper,
    startEventLog,
    startOpenbox,
    startRelay,
    startTilecast,
    startXvfb,
} from "../support/index.js";

test("no two presses of a button or a key have one timestamp", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    const log = await keeper(t)(startEventLog(xvfb));
    const [down, up] = [{ do: "down", button: "left" }, { do: "up" }];
    await act(server, [{ do: "click", x: 70, y: 80, count: 3 }, down, up, down, up, { do: "type", text: "ooo" }]);
    await log.receives(...Array(5).fill(clickAt("70,80")).flat(), ...Array(3).fill(["down o", "up o"]).flat());
    assert.equal(new Set(log.pressed("time")).size, 8);
});

test("a double click whose second press the display takes too late is an error", async (t) => {
    const xvfb = await keeper(t)(startXvfb());
    const fakedPress = Buffer.from([2, 9, 0, 4, 1]);
    let presses = 0;
    function stallAtSecondPress(requests) {
        if (!requests.includes(fakedPress) || ++presses !== 2) return;
        xvfb.signal("SIGSTOP");
        setTimeout(() => xvfb.signal("SIGCONT"), 600);
    }
    const { display } = await keeper(t)(startRelay(xvfb, { alter: stallAtSecondPress }));
    const server = await keeper(t)(startTilecast(["--engine=cpu", "--display", display, ...CONTROL_FLAGS]));
    const doubleClick = controlling("POST", [{ do: "click", x: 70, y: 80, count: 2 }]);
    assert.match(await server.refusal("/input", 504, doubleClick), /too slow for clicks that count as one/);
});

test("while a window manager holds a click, its place and its keys stay as they are", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    const openbox = await keeper(t)(startOpenbox(xvfb));
    const log = await keeper(t)(startEventLog(xvfb));
    await act(server, [{ do: "click", x: 80, y: 90 }]);
    await log.receives(...clickAt("80,90"));
    openbox.signal("SIGSTOP");
    const done = act(server, [{ do: "click", x: 100, y: 110, hold: "ctrl" }, { do: "click", x: 150, y: 120 }]);
    await log.receives("down Control_L");
    // The pause is the fault under test: a manager that is later than any fixed wait.
    await xvfb.client("xdotool", "sleep", 1.2);
    openbox.signal("SIGCONT");
    await done;
    await log.receives(...clickAt("100,110"), "up Control_L", ...clickAt("150,120"));
});

test("buttons and the wheel keep their meanings under any map of the pointer", async (t) => {
    const { xvfb, server } = await controlledDesktop(t);
    const log = await keeper(t)(startEventLog(xvfb));
    await act(server, [{ do: "move", x: 70, y: 80 }]);
    await xvfb.client("xmodmap", "-e", "pointer = 3 0 1 5 4 7 6 8 9 10");
    await act(server, [{ do: "click" }, { do: "click", button: "right" }, { do: "scroll", dy: 1, dx: 1 }]);
    await log.receives(...[1, 3, 5, 7].flatMap((button) => clickAt("70,80", button)));
    const middle = controlling("POST", [{ do: "click", button: "middle" }]);
    assert.match(await server.refusal("/input", 501, middle), /no button 2/);
});
