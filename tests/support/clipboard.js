// A display's clipboard, as another program and a viewer use it.
import assert from "node:assert/strict";
import { joinControl } from "./control-socket.js";
import { Program, output, stopAtEnd } from "./processes.js";
import { until } from "./until.js";

/** Gives a Buffer, and fails if the owner lacks that type. */
export function pasteFrom(xvfb, type = "UTF8_STRING", selection = "clipboard") {
    return output("xclip", ["-o", "-selection", selection, "-t", type], { env: { DISPLAY: xvfb.display } });
}

/** An xclip that offers that one type, until something else is copied. */
export async function copyTo(t, xvfb, data, { type = "UTF8_STRING", selection = "clipboard" } = {}) {
    const env = { DISPLAY: xvfb.display };
    const xclip = await stopAtEnd(t, new Program("xclip", ["-quiet", "-selection", selection, "-t", type], { env }));
    xclip.child.stdin.end(data);
    const offered = (target) => pasteFrom(xvfb, target, selection);
    await until(async () => String(await offered("TARGETS")) === `TARGETS\n${type}\n` && (await offered(type)).equals(Buffer.from(data)));
    return xclip;
}

/** A viewer must hear of each `copy` of a text, and its paste must replace only what it has heard of. */
export async function assertTellsOfCopies(t, server, copy) {
    const person = await joinControl(t, server);
    let { serial } = await person.hears("clipboard");
    for (const text of ["first", "second"]) {
        await copy(text);
        await until(async () => {
            ({ serial } = await person.hears("clipboard", (notice) => notice.serial > serial && !notice.is_empty));
            assert.equal(String((await person.call("read_clipboard")).data), text);
        });
    }
    const paste = async (text, since) => {
        await person.call("write_clipboard", { since }, text);
        return String((await person.call("read_clipboard")).data);
    };
    assert.equal(await paste("older", serial - 1), "second");
    for (const text of ["newer", "newest"]) assert.equal(await paste(text, serial), text);
    person.say({ type: "release" });
}
