// How the accessibility tree is read: when, of which programs, and how it is kept current.
// tests/desktops/elements.test.js has the other toolkits.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { formPath, gtkForm, middleOf, named, startAccessibleDesktop, startReader } from "../support/elements.js";
import { controlling, output, scratchFolder, startXvfb, stopAtEnd, type, until } from "../support/index.js";

let desktop, server, form;

before(async () => {
    desktop = await startAccessibleDesktop();
    server = await desktop.serve();
    form = desktop.launch(gtkForm(3));
    await server.find("Ready");
});

after(async () => {
    await server?.stop();
    await form?.stop();
    await desktop?.stop();
});

const now = async (words) => named((await server.read()).elements, words);
const titlesIn = (elements) => elements.filter(({ parent }) => !parent).map(({ name }) => name).sort();
const threadsOf = ({ pid }) => readdirSync(`/proc/${pid}/task`).map((task) => readFileSync(`/proc/${pid}/task/${task}/comm`, "utf8").trim());

test("nothing is started for elements until they are asked for", async (t) => {
    const another = await stopAtEnd(t, desktop.serve());
    await another.snapshot();
    assert.ok(!threadsOf(another).includes("accessibility"));
    await another.find("Ready");
    assert.ok(threadsOf(another).includes("accessibility"));
});

test("a password's text and length are never given", async () => {
    await server.click("Secret");
    await server.perform(type("sesame"));
    const { elements } = await server.read();
    assert.deepEqual([named(elements, "Secret").role, named(elements, "Secret").text], ["password text", ""]);
    assert.doesNotMatch(JSON.stringify(elements), /hunter|sesame|●/);
});

test("the next answer has a move or a scroll, though no event tells of it, and references stay", async () => {
    const [mover, first] = [await now("Mover"), await now("Row 1")];
    await server.click("Shift");
    assert.deepEqual(await now("Mover").then(({ ref, x }) => [ref, x > mover.x + 50]), [mover.ref, true]);

    await server.perform({ do: "scroll", ...middleOf(first), dy: 100 });
    assert.equal(await now("Row 1"), undefined);
    await server.click("Row 39");
    assert.ok(await now("Clicked Row 39"));
    await server.perform({ do: "scroll", ...middleOf(first), dy: -100 });
    assert.deepEqual(await now("Row 1").then(({ ref, y }) => [ref, y]), [first.ref, first.y]);

    await server.perform({ do: "window", title: "Form", x: 30, y: 40 });
    await server.click("Row 2");
    assert.ok(await now("Clicked Row 2"));
});

test("an element that comes into sight with no event is found, though another change explains the pixels", async (t) => {
    await stopAtEnd(t, desktop.launch(["/usr/bin/python3", "-B", formPath("latecomer_gtk.py")]));
    await server.click("Field");
    assert.equal(await now("Latecomer"), undefined);
    await server.perform(type("s"));
    await server.find("Fields");
    await until(async () => assert.ok(await now("Latecomer")));
});

test("a hung program is named, and hides no other", async (t) => {
    const hung = await stopAtEnd(t, desktop.launch(gtkForm(3, "Sleeper")));
    const { ref } = await server.find("Sleeper");
    hung.signal("SIGSTOP");
    for (const reader of [server, await stopAtEnd(t, desktop.serve())]) {
        await reader.when((elements, notes) => {
            assert.deepEqual(titlesIn(elements), ["Form"]);
            assert.deepEqual(notes, ['the program of the window "Sleeper" did not answer: it is hung or busy']);
        });
    }
    await server.refusal("/elements?name=Sleeper&until=gone&timeout=300", 504, controlling("GET"));
    hung.signal("SIGCONT");
    assert.equal((await server.find("Sleeper")).ref, ref);
});

test("a window with no tree is named", async (t) => {
    await stopAtEnd(t, desktop.launch(["xterm", "-T", "Plain", "-e", "cat"]));
    await server.when((_, notes) => assert.deepEqual(notes, ['the program of the window "Plain" offers no accessibility tree']));
});

test("displays that share a bus keep their programs apart", async (t) => {
    const xvfb = await stopAtEnd(t, startXvfb({ width: 400, height: 400 }));
    const env = { DISPLAY: xvfb.display, DBUS_SESSION_BUS_ADDRESS: desktop.env.DBUS_SESSION_BUS_ADDRESS };
    await stopAtEnd(t, desktop.launch(gtkForm(3, "Elsewhere"), env));
    const other = await stopAtEnd(t, startReader([], env));
    await other.when((elements) => assert.deepEqual(titlesIn(elements), ["Elsewhere"]));
    await server.when((elements) => assert.deepEqual(titlesIn(elements), ["Form"]));
});

test("a display with no bus says what to do, and an address that would run a command is not followed", async (t) => {
    const xvfb = await stopAtEnd(t, startXvfb());
    const reader = await stopAtEnd(t, startReader([], { DISPLAY: xvfb.display, AT_SPI_BUS_ADDRESS: undefined }));
    const setAddress = (address) => xvfb.client("xprop", "-root", "-f", "AT_SPI_BUS", "8s", "-set", "AT_SPI_BUS", address);
    const file = join(scratchFolder(), "touched");
    await setAddress(`unixexec:path=touch,argv1=${file}`);
    assert.match(await reader.refusal("/elements", 501, controlling("GET")), /no accessibility bus.*run --desktop/);
    assert.ok(!existsSync(file));

    await setAddress(String(await output("xprop", ["-root", "AT_SPI_BUS"], { env: desktop.env })).split('"')[1]);
    await until(async () => assert.deepEqual(await reader.read(), { elements: [], notes: [] }));
});
