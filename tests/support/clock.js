// A clock that a test sets for the program. A test of a rule about time then holds however slow the machine is.
import { renameSync, symlinkSync } from "node:fs";
import { uptime } from "node:os";
import { join } from "node:path";
import { output, scratchFolder } from "./processes.js";
import { ROOT } from "./tilecast.js";

let building;

async function buildLibrary() {
    const library = join(scratchFolder(), "clock.so");
    await output("cc", ["-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, join(ROOT, "tests/support/clock.c")]);
    return library;
}

/** It stands still at first. A program that is started with its `env` reads the time from it. */
export async function makeClock() {
    const library = await (building ??= buildLibrary());
    const link = join(scratchFolder(), "clock");
    let [runs, bootUs, dateUs] = [0, Math.round(1e6 * uptime()), 1000 * Date.now()];
    function add(toBootUs, toDateUs) {
        bootUs += toBootUs;
        dateUs += toDateUs;
        symlinkSync(`${runs} ${bootUs} ${dateUs}`, `${link}.next`);
        renameSync(`${link}.next`, link);
    }
    add(0, 0);
    const sanitizer = `${process.env.ASAN_OPTIONS ?? ""}:verify_asan_link_order=0`;
    return {
        env: { LD_PRELOAD: library, TEST_CLOCK: link, ASAN_OPTIONS: sanitizer },
        advance: (ms) => add(1000 * ms, 1000 * ms),
        /** As NTP would: only the date moves. */
        stepDate: (seconds) => add(0, 1e6 * seconds),
        /** From now on it goes by itself. */
        run() {
            const realUs = runs ? 0 : Number(process.hrtime.bigint() / 1000n);
            runs = 1;
            add(-realUs, -realUs);
        },
    };
}
