// A desktop with the accessibility bus, and a form that forms/ has in each toolkit.
//
// The form's window is "Form". It has a menu "Choices" (First, Second), the fields "Name" and "Secret" (a password,
// hunter2), a check box "Agree", and "Row 1" to "Row 40" in a box that scrolls. A click on most buttons makes the label
// "Ready" say "Clicked NAME". "Ask" opens a dialog with "Confirm", and "Shift" moves "Mover", for which no event is sent.
// Qt has a combo box "Colour". In GTK, the buttons "Front" and "Back" replace each other. In a browser, "Fixed" stays while the rows scroll.
// A long form has a list of "Item 1" to "Item 20000" in place of the rows.
import assert from "node:assert/strict";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { CONTROL_FLAGS, act, controlling } from "./control.js";
import { Program, scratchFolder } from "./processes.js";
import { BINARY, isolated, startTilecast } from "./tilecast.js";
import { until } from "./until.js";

export const formPath = (name) => fileURLToPath(new URL(`forms/${name}`, import.meta.url));
export const gtkForm = (version, ...args) => ["/usr/bin/python3", "-B", formPath("form_gtk.py"), version, ...args];

export const PATIENCE = { timeoutMs: 120_000, intervalMs: 100 };

/** A program with all its children. It has a home of its own. */
export class Group extends Program {
    constructor(command, env) {
        const home = scratchFolder();
        const plain = { HOME: home, XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home, LC_ALL: "C.UTF-8", GSETTINGS_BACKEND: "memory", GSK_RENDERER: "cairo" };
        super("perl", ["-e", "setpgrp; exec @ARGV", ...command], { env: { ...env, ...plain, XDG_RUNTIME_DIR: home }, cwd: home, stdio: ["ignore", "ignore", "pipe"] });
    }

    async stop() {
        try {
            process.kill(-this.pid, "SIGKILL");
        } catch (error) {
            if (error.code !== "ESRCH") throw error;
        }
        this.child.stderr.destroy();
        await this.finish();
    }
}

/** `tilecast run --desktop`, until it is stopped. `env` leads a program there. */
export async function startAccessibleDesktop(size = "800x600") {
    const run = new Program(BINARY, ["run", "--desktop", "--size", size, "--", "sh", "-c", "env -0; echo; read line"], isolated({}));
    let text = "";
    while (!text.endsWith("\0\n")) {
        text += await Promise.race([once(run.child.stdout, "data"), run.ended.then(() => assert.fail(run.stderr))]);
    }
    const variables = text.split("\0").slice(0, -1).map((line) => line.match(/^([^=]*)=(.*)/s).slice(1));
    const unset = Object.keys(process.env).map((name) => [name, undefined]);
    const env = Object.fromEntries([...unset, ...variables.filter(([name]) => !name.startsWith("TILECAST_"))]);
    return {
        env,
        launch: (command, more) => new Group(command, { ...env, ...more }),
        /** It is given the display alone, and finds the bus by that. */
        serve: (...args) => startReader(args, { DISPLAY: env.DISPLAY, XAUTHORITY: env.XAUTHORITY }),
        async stop() {
            run.child.stdin.end("\n");
            assert.equal((await run.finish()).status, 0, run.stderr);
        },
    };
}

export const middleOf = ({ x, y, width, height }) => ({ x: x + (width >> 1), y: y + (height >> 1) });

/** The topmost. Toolkits differ in whether words are a name or a text, and repeat a control's name in its label. */
export function named(elements, words) {
    const all = elements.filter(({ name, text }) => name === words || text === words);
    return all.findLast(({ role }) => !["label", "static"].includes(role)) ?? all.at(-1);
}

/** A server with control, and ways to use its elements. */
export async function startReader(args, env) {
    const server = await startTilecast(["--engine=cpu", ...CONTROL_FLAGS, ...args], { env });
    const read = (query = "") => server.json(`/elements?${query}`, controlling("GET"));
    /** Waits until `check` passes on the elements and the notes, and gives its result. */
    const when = (check) => until(async () => read().then(({ elements, notes }) => check(elements, notes)), PATIENCE);
    const find = (words) => when((elements, notes) => named(elements, words) ?? assert.fail(`no "${words}" in ${elements.map(({ name }) => name)}; ${notes}`));
    /** Runs actions, and waits until the program has reacted and is at rest. */
    const perform = (...actions) => server.bytes("/input.png?timeout=25000", controlling("POST", actions));
    /** By its place, so that the place is what is tested. */
    const click = async (words) => perform({ do: "click", ...middleOf(await find(words)) });
    return Object.assign(server, { read, when, find, perform, click, act: (...actions) => act(server, actions) });
}
