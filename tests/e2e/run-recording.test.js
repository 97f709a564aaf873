// What `tilecast run` records, and what becomes of that when things go wrong.
import assert from "node:assert/strict";
import { closeSync, constants, openSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import {
    BINARY,
    assertSamePicture,
    noisePicture,
    output,
    resourcesOf,
    seededPicture,
    startPainter,
    stopAtEnd,
    until,
} from "../support/index.js";
import { ANNOUNCE, OBEDIENT, SIZE, Site, signalIfThere } from "./run-support.js";

const [first, last] = [1, 2].map((seed) => seededPicture(SIZE.width, SIZE.height, seed));

async function showAndRecord(site, job, name, picture) {
    await job.show(picture);
    await until(() => assertSamePicture(site.recording(name).picture, picture));
}

for (const name of ["a.tcs", "a.tcs.gz", "a.tcs.zst", "a.html"]) {
    test(`${name} ends with the last picture and mark, whatever the rate`, async (t) => {
        const site = new Site(t);
        const job = await site.start(["-o", name, "--fps=0.01"]);
        await job.mark("first");
        await job.show(first);
        await job.mark("last");
        await job.show(last);
        assert.equal(await job.exit(3), 3);
        const { picture, marks, events, bytes } = site.recording(name);
        assertSamePicture(picture, last);
        assert.deepEqual(marks, ["first", "last"]);
        assert.equal(events.at(-1).condition, "stopping");
        assert.ok(!bytes.includes(job.token) && !readFileSync(site.path(name)).includes(job.token));
        assert.deepEqual([site.files(), job.stderr], [[name], ""]);
    });
}

test("a video has the marks as chapters", async (t) => {
    const site = new Site(t);
    const job = await site.start(["-o", "a.mp4"]);
    await job.mark("login");
    await job.show(last);
    assert.equal(await job.exit(0), 0);
    assert.deepEqual([site.files(), job.stderr], [["a.mp4"], ""]);
    const shown = ["-show_chapters", "-show_streams", "-of", "json", site.path("a.mp4")];
    const { streams, chapters } = JSON.parse(await output("ffprobe", shown));
    assert.equal(streams[0].width, SIZE.width);
    assert.equal(chapters.at(-1).tags.title, "login");
});

test("Ctrl-C stops the making of a video, and the recording stays", async (t) => {
    const site = new Site(t);
    site.mkdir("bin");
    const real = String(await output("sh", ["-c", "command -v ffmpeg"])).trim();
    const slow = `#!/bin/sh\n[ -e slow ] && exec sleep 600\nexec ${real} "$@"\n`;
    writeFileSync(site.path("bin/ffmpeg"), slow, { mode: 0o755 });
    const env = { PATH: `${site.path("bin")}:${process.env.PATH}` };
    const job = await site.start(["-o", "a.mp4"], `: >slow; ${OBEDIENT}`, { env });
    await job.show(last);
    job.send("5\n");
    await until(() => site.pidOf("sleep"));
    process.kill(-job.pid, "SIGINT");
    assert.equal((await job.finish()).status, 5);
    const [, spool] = job.stderr.match(/the recording so far is in (\S+)/);
    assert.deepEqual(site.files(), [spool, "bin", "slow"]);
    assertSamePicture(site.recording(spool).picture, last);
});

test("--keep failed writes a file only for a failure", async (t) => {
    const site = new Site(t);
    const flags = ["-o", "a.html", "--keep", "failed"];
    assert.equal(await (await site.start(flags)).exit(0), 0);
    assert.deepEqual(site.files(), []);
    assert.equal(await (await site.start(flags)).exit(1), 1);
    const failure = readFileSync(site.path("a.html"));
    assert.equal(await (await site.start(flags)).exit(0), 0);
    assert.deepEqual(site.files(), ["a.html"]);
    assert.ok(readFileSync(site.path("a.html")).equals(failure));
});

test("the recording's folder is made, and made again if the command removes it", async (t) => {
    const site = new Site(t);
    const job = await site.start(["-o", "new/results/a.html"]);
    rmSync(site.path("new"), { recursive: true });
    await job.show(last);
    assert.equal(await job.exit(0), 0);
    assertSamePicture(site.recording("new/results/a.html").picture, last);
});

test("a page opens after every process was killed at once", async (t) => {
    const site = new Site(t);
    const job = await site.start(["-o", "a.html"]);
    await showAndRecord(site, job, "a.html", last);
    const processes = site.processes();
    for (const signal of ["SIGSTOP", "SIGKILL"])
        for (const { pid } of processes) signalIfThere(pid, signal);
    await job.finish();
    rmSync(`/tmp/.X11-unix/X${job.display.slice(1)}`);
    assertSamePicture(site.recording("a.html").picture, last);
});

test("a disk that is full from the start is reported, and the command goes on", async (t) => {
    const site = new Site(t);
    symlinkSync("/dev/full", site.path("a.html"));
    const job = await site.start(["-o", "a.html"]);
    await until(() => assert.match(job.stderr, /cannot write a\.html: No space left/));
    assert.equal((await job.fetch("/snapshot.png")).status, 200);
    assert.equal(await job.exit(4), 4);
    site.assertNothingLeft(job);
});

test("a disk that stalls holds up no request, and no picture is lost", async (t) => {
    const site = new Site(t);
    await output("mkfifo", [site.path("stalled.tcs")]);
    const reader = openSync(site.path("stalled.tcs"), constants.O_RDONLY | constants.O_NONBLOCK);
    const job = await site.start(["-o", "stalled.tcs", "--size=640x480", "--fps=0.01"]);
    const painter = await stopAtEnd(t, startPainter(job.display, { XAUTHORITY: job.authority }));
    const seeds = [...Array(20).keys()];
    for (const seed of seeds) {
        await painter.put(noisePicture(640, 480, seed));
        assert.ok((await job.fetch("/changes", { method: "HEAD" })).ok);
        await job.mark(String(seed));
    }
    await painter.stop();
    const copied = output("cp", [site.path("stalled.tcs"), site.path("a.tcs")]);
    assert.equal(await job.exit(0), 0);
    await copied;
    closeSync(reader);
    const { events } = site.recording("a.tcs");
    const order = events.filter(({ kind }) => kind !== "heartbeat").map(({ kind, text }) => text ?? kind);
    assert.deepEqual(order.slice(-2 * seeds.length), seeds.flatMap((seed) => ["picture", String(seed)]));
    assert.equal(job.stderr, "");
});

test("a recording that runs out of room keeps what it had", async (t) => {
    const site = new Site(t);
    const job = await site.start(["-o", "a.tcs"], OBEDIENT, {
        before: ["prlimit", "--fsize=200000"],
    });
    await showAndRecord(site, job, "a.tcs", first);
    for (let seed = 0; !job.stderr && seed < 100; seed++)
        await job.show(noisePicture(SIZE.width, SIZE.height, seed));
    assert.equal(await job.exit(0), 0);
    assert.match(job.stderr, /a\.tcs: File too large[^]*so far is in a\.tcs/);
    assert.equal(statSync(site.path("a.tcs")).size, 200000);
    assert.equal(site.recording("a.tcs").picture.width, SIZE.width);
});

for (const [name, message] of [
    ["Xvfb", /Xvfb died of signal 9/],
    ["tilecast-server", /the server died of signal 9/],
]) {
    test(`if ${name} dies, the command goes on and the page has all up to then`, async (t) => {
        const site = new Site(t);
        const job = await site.start(["-o", "a.html"]);
        await job.mark("before");
        await showAndRecord(site, job, "a.html", last);
        process.kill(site.pidOf(name), "SIGKILL");
        await until(() => assert.match(job.stderr, message));
        assert.equal(await job.exit(6), 6);
        const { picture, marks } = site.recording("a.html");
        assertSamePicture(picture, last);
        assert.deepEqual(marks, ["before"]);
        site.assertNothingLeft(job);
    });
}

for (const [victim, signal, name, beside] of [
    ["tilecast-server", "SIGKILL", "a.tcs", "a-cut.tcs"],
    ["tilecast-server", "SIGTERM", "a.tcs.gz", "a-cut.tcs.gz"],
    ["tilecast-server", "SIGKILL", "a.mp4", "a-cut.mp4"],
    ["Xvfb", "SIGKILL", "a.html", "a-cut.html"],
]) {
    test(`after ${signal} to ${victim}, the broken recording goes beside an older ${name}`, async (t) => {
        const site = new Site(t);
        writeFileSync(site.path(name), "precious");
        const job = await site.start(["-o", name]);
        await until(() => site.files().some((file) => statSync(site.path(file)).size > 40));
        const pid = site.pidOf(victim);
        process.kill(pid, signal);
        if (signal === "SIGTERM") await until(() => job.stderr !== "");
        assert.equal(await job.exit(0), 0);
        assert.deepEqual(site.files(), [beside, name]);
        assert.equal(readFileSync(site.path(name), "utf8"), "precious");
        assert.ok(job.stderr.includes(`is in ${beside}, and the older ${name} is kept`), job.stderr);
    });
}

test("a limit on files that is under the screen's size stops neither the run nor the word of a command", async (t) => {
    const site = new Site(t);
    const commands = ["shot -o a.ppm", "encode -o a.html", "analyze >a.json"];
    const script = `${ANNOUNCE}; read go; for each in ${commands.map((each) => `'${each}'`).join(" ")}; do
        ulimit -f 1; eval "'${BINARY}' $each"; echo status $?; done`;
    const job = await site.start(["--size=640x480"], script, { before: ["prlimit", "--fsize=100000"] });
    assert.equal((await job.fetch("/snapshot.png")).status, 200);
    await job.exit(0);
    assert.deepEqual(job.stdout.match(/status \d+/g), commands.map(() => "status 1"));
    assert.equal(job.stderr.match(/File too large/g).length, commands.length);
});

test("memory does not grow with the recording", async (t) => {
    const site = new Site(t);
    const env = { ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ""} quarantine_size_mb=0` };
    const flags = ["-o", "a.html", "--size=640x480", "--history-mb=1", "--fps=1000"];
    const job = await site.start(flags, OBEDIENT, { env });
    const painter = await stopAtEnd(t, startPainter(job.display, { XAUTHORITY: job.authority }));
    let shown = 0;
    async function residentAt(fileBytes) {
        while (statSync(site.path("a.html")).size < fileBytes) {
            await painter.put(noisePicture(640, 480, ++shown));
            await job.fetch("/changes", { method: "HEAD" });
        }
        return site.processes().reduce((sum, each) => sum + resourcesOf(each).residentBytes, 0);
    }
    const early = await residentAt(30e6);
    const growth = (await residentAt(90e6)) - early;
    assert.ok(growth < 20e6, `${growth} bytes more for 60 MB more`);
    await painter.stop();
    assert.equal(await job.exit(0), 0);
});
