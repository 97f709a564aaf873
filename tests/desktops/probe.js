// A probe is a small program in one toolkit that reports what the toolkit gave it.
//
// Its window has six areas, each of one colour, by which a snapshot finds them. It prints each
// report as "report<WORDS>" on standard output or error, which both go to the file $REPORTS.
//
//   area            colour       reports
//   pad             red          "click ctrl+left 2 at 10,20": the second of a double click, in the pad's pixels
//                                "scroll ctrl+down 120": so far, in the toolkit's own unit
//   one, two        green, blue  "button one": these are the toolkit's push buttons
//   source, target  yellow, cyan "drop parcel": what was dragged from the one has reached the other
//   field           magenta      "text abc": this line of text has changed
//                                "enter abc": Enter was pressed in it, which empties it
//                                "shortcut ctrl+b", "shortcut shift+F8"
import assert from "node:assert/strict";
import { appendFileSync, closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { Program, scratchFolder, until } from "../support/index.js";

const COLOURS = { pad: 0xff0000, one: 0x00ff00, two: 0x0000ff, source: 0xffff00, target: 0x00ffff, field: 0xff00ff };

const REPORT = { timeoutMs: Number(process.env.PATIENCE_MS ?? 30_000), intervalMs: 10 };
export const START_MS = 30_000 + 3 * REPORT.timeoutMs;

/** The box around the rows that are mostly of that colour, so that no icon counts. */
function findArea({ width, height, data }, colour) {
    const rows = [];
    for (let y = 0; y < height; y++) {
        const hasColour = (x) => data.readUInt32BE(4 * (y * width + x)) >>> 8 === colour;
        const xs = hasColour(width >> 1) ? [...Array(width).keys()].filter(hasColour) : [];
        if (xs.length > width / 2) rows.push({ x: xs[0], y, width: xs.length });
    }
    assert.ok(rows.length > 10, `no area of the colour ${colour.toString(16).padStart(6, 0)} shows`);
    return { ...rows[0], height: rows.length };
}

class Probe extends Program {
    /** `{x, y, width, height}` on the screen, by name. */
    areas;
    #file;
    #decoder = new StringDecoder();
    #partLine = "";
    #reports = [];
    #text = "";
    #otherOutput = "";

    constructor(command, env) {
        const path = join(scratchFolder(), "reports");
        appendFileSync(path, "");
        // In a process group of its own. A session of its own would get a fair share beside any busy loops.
        const script = `exec perl -e 'setpgrp; exec @ARGV' "$@" >>"$REPORTS" 2>&1`;
        super("sh", ["-c", script, "sh", ...command], { env: { ...env, REPORTS: path } });
        this.#file = openSync(path);
    }

    #read() {
        const lines = (this.#partLine + this.#decoder.write(readFileSync(this.#file))).split("\n");
        this.#partLine = lines.pop();
        for (const line of lines) {
            const report = /report<(.*)>/s.exec(line)?.[1];
            if (report === undefined) this.#otherOutput += `${line}\n`;
            else if (report.startsWith("text ")) this.#text = report.slice("text ".length);
            else this.#reports.push(report);
            if (report?.startsWith("enter ")) this.#text = "";
        }
    }

    async findAreas(server) {
        const look = async () => {
            const picture = await server.snapshot("cursor=0");
            return Object.fromEntries(Object.entries(COLOURS).map(([name, colour]) => [name, findArea(picture, colour)]));
        };
        // A window may yet be moved or resized after it first shows.
        const isAtRest = async () => {
            if (this.result) return true;
            this.areas = await look();
            await server.bytes("/snapshot.png?stable=400&timeout=1500");
            assert.deepEqual(await look(), this.areas);
        };
        try {
            await until(isAtRest, { timeoutMs: START_MS, intervalMs: 300 });
            assert.ok(!this.result, "it has ended");
        } catch (error) {
            this.#read();
            throw new Error(`the program did not start: ${error.message}\n${this.#otherOutput}`, { cause: error });
        }
    }

    /** Waits until exactly these have come since the last call. "text" reports do not count. */
    async receives(...expected) {
        const isDecided = () => {
            this.#read();
            return this.#reports.length >= expected.length || this.#reports.some((report, i) => report !== expected[i]);
        };
        await until(isDecided, REPORT).catch(() => {});
        const [got, wanted] = [this.#reports.splice(0), expected].map((reports) => JSON.stringify(reports));
        assert.ok(got === wanted, `it received ${got}, not ${wanted}`);
    }

    /** Waits for the next report. */
    next() {
        return until(() => {
            this.#read();
            assert.ok(this.#reports.length > 0, "it received nothing more");
            return this.#reports.shift();
        }, REPORT);
    }

    /** Waits until the field holds this text. */
    shows(text) {
        return until(() => {
            this.#read();
            assert.ok(this.#text === text, `its field holds "${this.#text}", not "${text}"`);
        }, REPORT);
    }

    /** To its whole group: browsers and LibreOffice are several processes. */
    signal(name) {
        try {
            process.kill(-this.pid, name);
        } catch (error) {
            if (error.code !== "ESRCH") throw error;
        }
    }

    async stop() {
        this.child.kill();
        await this.finish();
        this.signal("SIGKILL");
        closeSync(this.#file);
    }
}

export function launchProbe(command, env) {
    return new Probe(command, env);
}
