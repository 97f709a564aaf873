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
    const folder = scratchFolder();
    const link = join(folder, "clock");
    let [runs, bootUs, dateUs] = [0, Math.round(1e6 * uptime()), 1000 * Date.now()];
    // A jump in the middle of a turn would pass for slow work, and the loop would rest until a time that never comes.
    const renameBetweenTurns = (from, to) => output("flock", [folder, "mv", "-T", from, to]);
    function add(toBootUs, toDateUs, rename = renameSync) {
        bootUs += toBootUs;
        dateUs += toDateUs;
        symlinkSync(`${runs} ${bootUs} ${dateUs}`, `${link}.next`);
        return rename(`${link}.next`, link);
    }
    add(0, 0);
    const sanitizer = `${process.env.ASAN_OPTIONS ?? ""}:verify_asan_link_order=0`;
    return {
        env: { LD_PRELOAD: library, TEST_CLOCK: link, TEST_CLOCK_LOCK: folder, ASAN_OPTIONS: sanitizer },
        /** Await it: the time moves once the server's loop sleeps. */
        advance: (ms) => add(1000 * ms, 1000 * ms, renameBetweenTurns),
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
