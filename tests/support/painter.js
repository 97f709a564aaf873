// Draws on an X display through tests/tools/painter.c. Each call resolves once X has done the work.
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { toBgrx } from "./pictures.js";
import { Program } from "./processes.js";
import { ROOT } from "./tilecast.js";

const PAINTER = resolve(ROOT, process.env.TILECAST_PAINTER ?? "build/tests/painter");

/** A window is its X id, and 0 stands for the root. Windows keep their pixels when covered. */
class Painter extends Program {
    #waiting = [];

    constructor(display, env) {
        super(PAINTER, [], { env: { DISPLAY: display, ...env } });
        createInterface(this.child.stdout).on("line", (line) => this.#waiting.shift()(line));
        this.ended.then(() => this.#waiting.splice(0).forEach((answer) => answer("it ended")));
    }

    async #send(words, data) {
        const answer = this.result ? "it ended" : new Promise((done) => this.#waiting.push(done));
        this.child.stdin.write(`${words.join(" ")}\n`);
        if (data) this.child.stdin.write(data);
        const line = await answer;
        if (!line.startsWith("ok "))
            throw new Error(`painter: ${words[0]}: ${line} ${this.stderr}`);
        return Number(line.slice(3));
    }

    sync() {
        return this.#send(["sync"]);
    }

    fill({ x, y, width, height }, colour, window = 0) {
        return this.#send(["fill", window, x, y, width, height, colour]);
    }

    /** At depth 24 only. */
    put(picture, x = 0, y = 0, window = 0) {
        return this.#send(["put", window, x, y, picture.width, picture.height], toBgrx(picture));
    }

    /** Shows a new window on top of its siblings, and gives its id. A pop-up evades the manager. */
    async createWindow({ x, y, width, height }, options = {}) {
        const { colour = 0, title, parent = 0, border = 0, popUp = false } = options;
        const id = await this.#send([
            "create",
            parent,
            x,
            y,
            width,
            height,
            colour,
            border,
            +popUp,
        ]);
        if (title !== undefined) await this.setTitle(id, title);
        await this.map(id);
        return id;
    }

    move(window, x, y) {
        return this.#send(["move", window, x, y]);
    }

    /** The pixels stay in the top left corner, and what is new is black. */
    resize(window, width, height) {
        return this.#send(["resize", window, width, height]);
    }

    raise(window) {
        return this.#send(["raise", window]);
    }

    map(window) {
        return this.#send(["map", window]);
    }

    unmap(window) {
        return this.#send(["unmap", window]);
    }

    close(window) {
        return this.#send(["close", window]);
    }

    /** `title` is a string, or a Buffer of any bytes. `legacy` sets WM_NAME, in Latin-1, and so
     * does `compound`, as compound text. */
    setTitle(window, title, { legacy = false, compound = false } = {}) {
        const bytes = Buffer.from(title, legacy ? "latin1" : "utf8");
        return this.#send(["title", window, bytes.length, compound ? 2 : +legacy], bytes);
    }

    /** Marks a window as a program's own, as a window manager does within its frame. */
    manage(window) {
        return this.#send(["manage", window]);
    }

    /** From now on X leaves what is uncovered of it black, until `repaintWhenExposed`. */
    dropBackground(window) {
        return this.#send(["drop_background", window]);
    }

    /** From now on X leaves in it what was there before, until `repaintWhenExposed`. */
    makeBare(window) {
        return this.#send(["bare", window]);
    }

    /** Cuts the window to that part of it. */
    shape(window, { x, y, width, height }) {
        return this.#send(["shape", window, x, y, width, height]);
    }

    /** Fills the window, and moves the pointer to `x, y` in it before X does anything else. */
    floodAndWarp(window, colour, x, y) {
        return this.#send(["flood_and_warp", window, colour, x, y]);
    }

    /** The window's pointer image then shows everywhere. */
    grabPointer(window) {
        return this.#send(["grab_pointer", window]);
    }

    /** Makes all other clients wait for the length of `work`. */
    async alone(work) {
        await this.#send(["grab_server", 0]);
        await work();
        await this.#send(["ungrab_server", 0]);
    }

    repaintWhenExposed(window, delayMs) {
        return this.#send(["repaint", window, delayMs]);
    }

    shmOpcode() {
        return this.#send(["shm_opcode"]);
    }

    /** Makes the pointer a solid box, whose hotspot is at `x, y` within it. */
    setPointer({ x, y, width, height }, colour, window = 0) {
        return this.#send(["pointer", window, x, y, width, height, colour]);
    }

    warpPointer(x, y) {
        return this.#send(["warp", 0, x, y]);
    }
}

export async function startPainter(display, env = {}) {
    const painter = new Painter(display, env);
    await painter.sync();
    return painter;
}
