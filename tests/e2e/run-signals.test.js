// `tilecast run` as a supervisor: statuses, streams, signals, the terminal and leftovers.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { BINARY, assertSamePicture, output, run, seededPicture, until } from "../support/index.js";
import { ANNOUNCE, OBEDIENT, Run, SIZE, SMALL, Site } from "./run-support.js";

/** It lists the signals that it gets, and each line that it reads. */
const LISTENER = `
    for (const name of ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR2"])
        process.on(name, () => console.log("got", name));
    process.stdin.on("data", (line) => /quit/.test(line) ? process.exit(7) : console.log("read " + line));
    console.log("listening as " + process.pid + " on a terminal: " + process.stdin.isTTY);`;

function listenerIn(site) {
    writeFileSync(site.path("listener.cjs"), LISTENER);
    return `'${process.execPath}' listener.cjs`;
}

/** SIGUSR2 takes the same way, so it comes after any second copy of those before it. */
async function signalsSeen(program, runPid) {
    process.kill(runPid, "SIGUSR2");
    await program.shows(/got SIGUSR2/);
    return [...program.stdout.matchAll(/got (\w+)/g)].map(([, name]) => name).slice(0, -1);
}

/** A daemon in a session of its own, a grandchild, and one that ignores SIGTERM. */
const STRAYS = `(setsid sleep 600 &); (sleep 600 & wait) & (trap "" TERM; exec sleep 600) &`;
const straysAreUp = (site) =>
    until(() => site.processes().filter(({ name }) => name === "sleep").length >= 3);

test("the command has the standard streams, and its status is the run's", async (t) => {
    const site = new Site(t);
    const shell = (script, input) =>
        run(BINARY, ["run", ...SMALL, "sh", "-c", script], site.options({ input }));
    const { status, stdout, stderr } = await shell("cat; echo err >&2; exit 42", "in\0put");
    assert.deepEqual([status, String(stdout), stderr], [42, "in\0put", "err\n"]);
    assert.equal((await shell("kill -SEGV $$")).status, 139);
    site.assertNothingLeft();
});

test("it inherits no blocked or ignored signal, and only the caller's descriptors", async (t) => {
    const site = new Site(t);
    const report = "grep -E '^Sig(Blk|Ign)' /proc/self/status; ls /proc/$$/fd";
    const hostile = 'exec env --ignore-signal --block-signal "$@" <&- 7</dev/null';
    const found = async (...prefix) =>
        String(await output("sh", ["-c", hostile, "-", ...prefix, "sh", "-c", report], site.options()));
    const [direct, supervised] = [await found(), await found(BINARY, "run", ...SMALL)];
    assert.match(supervised, /^SigBlk:\s0+\nSigIgn:\s0+\n1\n2\n/);
    assert.doesNotMatch(direct, /^SigIgn:\s0+$/m);
    assert.deepEqual(supervised.split("\n").slice(2), direct.split("\n").slice(2));
});

for (const [target, sign] of Object.entries({ "the run": 1, "its group": -1 })) {
    test(`a signal to ${target} reaches the command once, and the display stays`, async (t) => {
        const site = new Site(t);
        const job = await site.start([], `${ANNOUNCE}; exec ${listenerIn(site)}`);
        await job.shows(/listening/);
        const names = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];
        for (const name of names) {
            // A late relay cannot merge with the first copy, and so hide.
            job.signal("SIGSTOP");
            process.kill(sign * job.pid, name);
            if (sign < 0) await job.shows(RegExp(`got ${name}`));
            job.signal("SIGCONT");
            await job.shows(RegExp(`got ${name}`));
        }
        assert.deepEqual(await signalsSeen(job, job.pid), names);
        assert.equal((await job.fetch("/snapshot.png")).status, 200);
        assert.equal(await job.exit("quit"), 7);
        site.assertNothingLeft(job);
    });
}

test("a signal to the group follows a command that has left it", async (t) => {
    const site = new Site(t);
    const job = await site.start([], `exec setsid sh -c '${OBEDIENT}'`);
    process.kill(-job.pid, "SIGTERM");
    assert.equal((await job.finish()).status, 143);
});

test("a signal during the start ends the run, with no command and no file", async (t) => {
    const site = new Site(t);
    site.mkdir("bin");
    writeFileSync(site.path("bin/Xvfb"), "#!/bin/sh\necho >began; exec sleep 600\n", { mode: 0o755 });
    const env = { PATH: `${site.path("bin")}:${process.env.PATH}` };
    const job = new Run(BINARY, ["run", "-o", "a.html", "touch", "ran"], site.options({ env }));
    await until(() => site.files().includes("began"));
    assert.equal((await job.stop("SIGINT")).status, 130);
    assert.deepEqual(site.files(), ["began", "bin"]);
    site.assertNothingLeft();
});

test("on a terminal the command reads keys, and obeys Ctrl-C, Ctrl-Z and fg", async (t) => {
    const site = new Site(t);
    const shell = "env PS1='ready> ' HISTFILE= bash --norc --noediting -i";
    const terminal = new Run("script", ["-qec", shell, "/dev/null"], site.options());
    const line = `'${BINARY}' run ${SMALL.join(" ")}`;
    terminal.send(`${line} ${listenerIn(site)}\n`);
    await terminal.shows(/on a terminal: true/);
    const pid = terminal.stdout.match(/listening as (\d+)/)[1];
    const state = () => readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1][0];

    terminal.send("\x03");
    await terminal.shows(/got SIGINT/);
    terminal.send("\x1a");
    await terminal.shows(/Stopped[^]*ready> $/);
    await until(() => state() === "T");
    terminal.send("fg\n");
    await until(() => state() !== "T");
    terminal.send("hello\n");
    await terminal.shows(/read hello/);
    assert.deepEqual(await signalsSeen(terminal, site.pidOf("tilecast")), ["SIGINT"]);
    terminal.send("quit\n");
    await terminal.shows(/quit[^]*ready> $/);

    terminal.send(`echo "first $?"; ${line} -o a.html sh -c 'echo sleep"ing"; exec sleep 600'\n`);
    await terminal.shows(/first 7[^]*sleeping/);
    terminal.send("\x03");
    await terminal.shows(/sleeping[^]*ready> $/);
    terminal.send("exit\n");
    assert.equal((await terminal.finish()).status, 130);
    assert.equal(site.recording("a.html").picture.width, SIZE.width);
    site.assertNothingLeft();
});

test("what the command leaves running is ended, gently at first", async (t) => {
    const site = new Site(t);
    const gentle = `(trap "echo >warned; exit" TERM; ${ANNOUNCE}; sleep 600 & wait) &`;
    const job = await site.start([], `${STRAYS} ${gentle} read status`);
    await straysAreUp(site);
    assert.equal(await job.exit(0), 0);
    assert.deepEqual(site.files(), ["warned"]);
    site.assertNothingLeft(job);
});

for (const [target, sign] of Object.entries({ "the run": 1, "its group": -1 })) {
    test(`SIGKILL to ${target} leaves nothing but a whole page`, async (t) => {
        const site = new Site(t);
        const script = `${STRAYS} trap "" TERM; ${ANNOUNCE}; exec sleep 600`;
        const job = await site.start(["-o", "a.html", "--keep=failed"], script);
        const picture = seededPicture(SIZE.width, SIZE.height, 1);
        await Promise.all([job.show(picture), straysAreUp(site)]);
        process.kill(sign * job.pid, "SIGKILL");
        await until(() => site.assertNothingLeft(job));
        assertSamePicture(site.recording("a.html").picture, picture);
    });
}

test("a run within a run has its own screen, and is cleared up with the outer", async (t) => {
    const site = new Site(t);
    const inner = `'${BINARY}' run ${SMALL.join(" ")} sh -c 'trap "" TERM; ${ANNOUNCE}; sleep 600'`;
    const job = await site.start([], `${ANNOUNCE}; ${inner}`);
    await job.shows(/\n.+\n/);
    const [display, , url] = job.stdout.split("\n")[1].split(" ");
    assert.ok(display !== job.display && url !== job.url);
    job.signal("SIGKILL");
    await until(() => site.assertNothingLeft(job, { display }));
});

test("even the keeper's death leaves nothing", async (t) => {
    const site = new Site(t);
    const job = await site.start([]);
    process.kill(site.pidOf("tilecast-keeper"), "SIGKILL");
    assert.equal((await job.finish()).status, 137);
    assert.match(job.stderr, /keeper died of signal 9/);
    await until(() => site.assertNothingLeft(job));
});
