// Elements in real programs. A place is right if a click on it works, and what a server has kept
// is right if a new server reads the same.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Group, PATIENCE, formPath, gtkForm, middleOf, named, startAccessibleDesktop, startReader } from "../support/elements.js";
import { controlling, key, output, scratchFolder, startSway, stopAtEnd, type, until } from "../support/index.js";
import { chromium, firefox } from "./programs.js";

const page = pathToFileURL(formPath("form.html"));
const qtForm = (...args) => ["/usr/bin/python3", "-B", formPath("form_qt.py"), ...args];
const inChromium = async (...flags) => [...(await chromium({ home: scratchFolder(), page })), ...flags];
const inFirefox = () => firefox({ home: scratchFolder(), page });

const FORMS = [
    { title: "GTK 3", command: () => gtkForm(3), checkMore: checkPages, scaled: { GDK_SCALE: 2 } },
    { title: "GTK 4", command: () => gtkForm(4), checkMore: checkPages, scaled: { GDK_SCALE: 2 } },
    { title: "Qt", command: qtForm, checkMore: checkComboBox, scaled: { QT_SCALE_FACTOR: 1.5 } },
    { title: "Chromium", command: inChromium, checkMore: checkWebPage, flags: ["--force-device-scale-factor=1.5"] },
    { title: "Firefox", command: inFirefox, checkMore: checkWebPage, scaled: { GDK_SCALE: 2 } },
];

async function open(t, command, env) {
    const desktop = await stopAtEnd(t, startAccessibleDesktop("1200x900"));
    const server = await stopAtEnd(t, desktop.serve());
    const program = await stopAtEnd(t, desktop.launch(command, env));
    return { desktop, server, program };
}

const awaitStillness = (server, ms) => server.fetch(`/changes?idle=1&stable=${ms}&timeout=25000`).then((reply) => reply.text());

/** A browser may still move its page after that has come. */
async function awaitRest(server, words) {
    await server.find(words);
    await awaitStillness(server, 300);
}

/** Stops the processes of a browser's pages, until the function that it gives is called. */
async function stallPages(program) {
    await output("pkill", ["-STOP", "--pgroup", program.pid, "--full", " tab$|--type=renderer"]);
    return () => process.kill(-program.pid, "SIGCONT");
}

/** A page that is drawn, and whose process is stopped. Another client has `asked` for some facts, and the server for none. */
async function openStalledPage(t, browser, asked) {
    const home = scratchFolder();
    writeFileSync(join(home, "page.html"), '<title>Form</title><p>Ready</p><button>Ask</button><input placeholder="Field"><input type="range" value="7">');
    const { desktop, server, program } = await open(t, await browser({ home, page: pathToFileURL(join(home, "page.html")) }));
    await until(async () => (await server.json("/windows", controlling("GET"))).windows.some((window) => window.title.startsWith("Form")), PATIENCE);
    await awaitStillness(server, 3000); // any later drawing would have the page read again
    if (asked.length) {
        await until(() => output("/usr/bin/python3", ["-B", formPath("other_client.py"), ...asked], { env: desktop.env }), PATIENCE);
        await awaitStillness(server, 3000);
    }
    return { desktop, server, resume: await stallPages(program) };
}

async function assertClicks(server, name) {
    await server.click(name);
    await server.find(`Clicked ${name}`);
}

/** Chromium's tab tells how much memory it uses. */
const comparable = ({ elements }) =>
    elements.map(({ role, name, text, states, x, y, width, height }) => [role, name.replace(/ - Memory.*/, ""), text, states, x, y, width, height].join());

async function assertAsIfNew(desktop, server) {
    const another = await desktop.serve();
    try {
        await until(async () => assert.deepEqual(comparable(await server.read()), comparable(await another.read())));
    } finally {
        await another.stop();
    }
}

async function checkFields(server) {
    const { elements, notes } = await server.read();
    assert.deepEqual(notes, []);
    assert.deepEqual([named(elements, "Secret").role, named(elements, "Secret").text], ["password text", ""]);
    assert.doesNotMatch(JSON.stringify(elements), /hunter|[●•]/);
    assert.ok(!named(elements, "Disabled").states.includes("enabled") && named(elements, "Ask").states.includes("enabled"));
    for (const hidden of ["Row 40", "Second", "Confirm"]) assert.equal(named(elements, hidden), undefined);

    await server.click("Name");
    await server.perform(type("Zoë"));
    await server.when((now) => assert.equal(named(now, "Zoë").ref, named(elements, "Name").ref));
    await server.click("Agree");
    await server.when((now) => assert.ok(named(now, "Agree").states.includes("checked")));
}

async function checkMoves(server) {
    const before = await server.find("Mover");
    await server.click("Shift");
    const after = named((await server.read()).elements, "Mover");
    assert.ok(after.ref === before.ref && after.x > before.x + 50, JSON.stringify([before, after]));
    await assertClicks(server, "Mover");

    const first = await server.find("Row 1");
    for (let turns = 0; !named((await server.read()).elements, "Row 40"); turns++) {
        assert.ok(turns < 10, "the last row does not come");
        await server.perform({ do: "scroll", ...middleOf(first), dy: 20 });
    }
    assert.equal(named((await server.read()).elements, "Row 1"), undefined);
    await assertClicks(server, "Row 39");
}

async function checkPages(server) {
    for (const [name, other] of [["Front", "Back"], ["Back", "Front"], ["Front", "Back"]]) {
        await server.click(name);
        const { elements } = await server.read();
        assert.deepEqual([named(elements, name)?.name, named(elements, other)?.name], [undefined, other]);
    }
}

async function checkComboBox(server) {
    await server.click("Colour");
    await server.click("Green");
    await server.when((elements) => assert.equal(named(elements, "Colour").text, "Green"));
}

async function checkWebPage(server) {
    await server.when((elements) => assert.equal(named(elements, "Choices").text, "Second"));
    await assertClicks(server, "Fixed");
}

async function checkPopups(server) {
    await server.click("Choices");
    await assertClicks(server, "Second");
    await server.click("Ask");
    await assertClicks(server, "Confirm");
    await server.when((elements) => assert.equal(named(elements, "Confirm"), undefined));
}

describe("elements", { concurrency: Number(process.env.TEST_JOBS ?? 3) }, () => {
    test("Calc gives its cells, menus and dialogs", async (t) => {
        const file = join(scratchFolder(), "table.fods");
        const rows = (attributes, cells) => `<table:table-row ${attributes}>${cells}</table:table-row>`;
        const cell = (text) => `<table:table-cell office:value-type="string"><text:p>${text}</text:p></table:table-cell>`;
        const namespaces = ["office", "table", "text"].map((name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`);
        const table = rows("", cell("Fruit")) + rows("", cell("Pears") + cell("ripe")) + rows('table:visibility="collapse" table:number-rows-repeated="900"', cell("hidden")) + rows("", cell("Plums"));
        writeFileSync(file, `<?xml version="1.0"?><office:document ${namespaces.join(" ")} office:mimetype="application/vnd.oasis.opendocument.spreadsheet">
            <office:body><office:spreadsheet><table:table>${table}</table:table></office:spreadsheet></office:body></office:document>`);
        const { desktop, server } = await open(t, ["localc", "--norestore", "--nologo", file], { SAL_USE_VCLPLUGIN: "gtk3" });
        await awaitRest(server, "ripe");
        const { elements } = await server.read();
        assert.deepEqual(["B2", "A903", "A3"].map((name) => named(elements, name)?.text), ["ripe", "Plums", undefined]);

        await server.click("C905");
        await server.perform(type("0.25\n"));
        await server.when((now) => assert.deepEqual([named(now, "C905").text, named(now, "C905").ref], ["0.25", named(elements, "C905").ref]));
        for (const name of ["C905", "Format", "Cells...", "Percent"]) {
            await server.click(name);
            if (name === "Cells...") await awaitRest(server, "Format Cells");
        }
        await server.click("OK");
        await server.find("25%");
        await assertAsIfNew(desktop, server);

        await server.perform({ do: "click", ...middleOf(elements.find(({ text }) => text === "A1")) }, key("ctrl+a"), type("AB200000\n"));
        await server.click("AB199999");
        await server.when((now) => assert.ok(now.some(({ role, text }) => role === "text" && text === "AB199999")));
        await assertAsIfNew(desktop, server);
    });

    for (const { title, command, checkMore, scaled, flags = [] } of FORMS) {
        test(`${title} gives its form`, async (t) => {
            const { desktop, server, program } = await open(t, await command());
            await awaitRest(server, "Ready");
            await checkFields(server);
            await checkMoves(server);
            await checkPopups(server);
            await checkMore?.(server);
            await assertAsIfNew(desktop, server);
            assert.doesNotMatch(program.stderr, /assertion 'ATK_IS/);
        });

        test(`${title} has right places at a scale`, async (t) => {
            const { server } = await open(t, await command(...flags), scaled);
            await awaitRest(server, "Ready");
            assert.ok((await server.find("Row 3")).y - (await server.find("Row 1")).y > 60);
            await assertClicks(server, "Row 3");
            await checkPopups(server);
        });
    }

    for (const [title, browser, ...asked] of [["Chromium", chromium], ["Firefox", firefox], ["Firefox with another client", firefox, "boxes"]]) {
        test(`${title} gives a page whole, or says that it has not come`, async (t) => {
            const { desktop, server, resume } = await openStalledPage(t, browser, asked);
            await server.when((_, notes) => assert.match(notes.join(), /has not given the elements of a page yet/));
            const gone = await server.fetch("/input", controlling("POST", [{ do: "wait", gone: { name: "Ask" }, ms: 300 }]));
            assert.equal(gone.status, 504, await gone.text());

            resume();
            const first = await server.when((elements, notes) => notes.length === 0 && elements);
            assert.deepEqual(["Ready", "Ask", "Field", "7"].filter((words) => !named(first, words)), []);
            await assertAsIfNew(desktop, server);
        });
    }

    test("Firefox says that a tab has no page yet", async (t) => {
        const { server, program } = await open(t, await inFirefox());
        await awaitRest(server, "Ready");
        await server.perform(key("ctrl+l"));
        await server.when((elements) => elements.some(({ text, states }) => text.startsWith("file:") && states.includes("focused")));
        const resume = await stallPages(program);
        await server.act(key("alt+Return")); // the file again in a new tab, and all files share a process
        await server.when((_, notes) => assert.match(notes.join(), /has not given the elements of a page yet/));
        resume();
        await server.when((_, notes) => assert.deepEqual(notes, []));
    });

    test("Firefox gives a slider's value that comes after the rest of its page", async (t) => {
        const { server, resume } = await openStalledPage(t, firefox, ["boxes", "text"]);
        await server.read();
        resume();
        await server.find("7");
    });

    for (const [title, browser] of [["Chromium", chromium], ["Firefox", firefox]]) {
        test(`${title} gives what is in sight, whatever holds it`, async (t) => {
            const { desktop, server } = await open(t, await browser({ home: scratchFolder(), page: pathToFileURL(formPath("containers.html")) }));
            await awaitRest(server, "Open");
            const { elements, notes } = await server.read();
            assert.deepEqual(notes, []);
            assert.deepEqual(["Fieldset", "Nested", "Overlay", "Float", "Absolute", "Overflow", "First"].filter((name) => !named(elements, name)), []);
            assert.deepEqual(["Scrolled", "Folded"].filter((name) => named(elements, name)), []);

            await server.click("Open");
            await server.find("Folded");
            await until(async () => {
                await server.perform({ do: "scroll", ...middleOf(named(elements, "First")), dy: 10 });
                const now = (await server.read()).elements;
                assert.deepEqual(["First", "Scrolled"].filter((name) => named(now, name)), ["Scrolled"]);
            }, PATIENCE);
            await assertAsIfNew(desktop, server);
        });

        test(`${title} has not lost a page that is under an alert`, async (t) => {
            const home = scratchFolder();
            writeFileSync(join(home, "page.html"), `<button onclick="alert('Really?')">Ask</button>`);
            const { server } = await open(t, await browser({ home, page: pathToFileURL(join(home, "page.html")) }));
            const awaitGone = async (name, ms) => (await server.fetch("/input", controlling("POST", [{ do: "wait", gone: { name }, ms }]))).status;
            await awaitRest(server, "Ask");
            await server.click("Ask");
            await awaitRest(server, "Really?");
            assert.equal(await awaitGone("Ask", 1000), 504);
            await server.perform(key("Return"));
            assert.equal(await awaitGone("Really?", 25_000), 200);
        });

        test(`${title} is not harmed when its controls go while they are read`, async (t) => {
            const { server } = await open(t, await browser({ home: scratchFolder(), page: pathToFileURL(formPath("changing.html")) }));
            await server.find("Stop");
            for (let reads = 0; reads < 20; reads++) await server.read();
            await server.click("Stop");
            const texts = (elements) => ["Plain", "Grouped", "Level", "Field"].map((name) => named(elements, name)?.text);
            await server.when((elements) => assert.deepEqual(texts(elements), ["Second", "Inner", "7", "Last"]));
        });
    }

    for (const [title, command] of [["GTK 3", gtkForm(3, "Form", "long")], ["Qt", qtForm("long")]]) {
        test(`${title} gives the visible rows of a long list`, async (t) => {
            const { desktop, server } = await open(t, command);
            await awaitRest(server, "Item 2");
            await assertClicks(server, "Item 2");
            await server.perform(key("End"));
            await server.find("Item 20000");
            await assertClicks(server, "Item 19998");
            assert.equal(named((await server.read()).elements, "Item 2"), undefined);
            await assertAsIfNew(desktop, server);
        });
    }

    test("Wayland gives elements with no places, and none of another display on the same bus", async (t) => {
        const desktop = await stopAtEnd(t, startAccessibleDesktop());
        const sway = await stopAtEnd(t, startSway({ width: 640, height: 480 }));
        const env = { DBUS_SESSION_BUS_ADDRESS: desktop.env.DBUS_SESSION_BUS_ADDRESS, WAYLAND_DISPLAY: sway.socket, DISPLAY: undefined };
        await stopAtEnd(t, desktop.launch(gtkForm(3, "Elsewhere")));
        await (await stopAtEnd(t, desktop.serve())).find("Elsewhere");
        await stopAtEnd(t, new Group(gtkForm(3), { ...env, GDK_BACKEND: "wayland", NO_AT_BRIDGE: undefined }));
        const server = await stopAtEnd(t, startReader([], env));
        await awaitRest(server, "Ready");
        const { elements, notes } = await server.read();
        assert.match(notes.join(), /^Wayland gives no places[^,]*,[^,]*,[^,]*$/);
        assert.deepEqual(elements.filter(({ width, name }) => width || name === "Elsewhere"), []);
        await server.perform(type("typed"));
        await server.find("typed");
    });
});
