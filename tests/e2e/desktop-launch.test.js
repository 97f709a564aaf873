// The actions `launch` and `terminate`, and /programs.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { CONTROL_FLAGS, CONTROL_TOKEN, act, controlling, runTilecast, scratchFolder, startSway, startTilecast, startXvfb, stopAtEnd, until } from "../support/index.js";

let xvfb, server;

const serve = (flags, env) => startTilecast(["--engine=cpu", "--display", xvfb.display, ...flags], { env });

before(async () => {
    xvfb = await startXvfb();
    const otherDesktop = { DISPLAY: ":1", WAYLAND_DISPLAY: "wayland-1", DBUS_SESSION_BUS_ADDRESS: "unix:path=/dev/null" };
    server = await serve(["--allow-launch"], { TILECAST_CONTROL_TOKEN: CONTROL_TOKEN, KEPT: "yes", ...otherDesktop });
});

after(async () => {
    await server.stop();
    await xvfb.stop();
});

const launch = async (...command) => (await act(server, [{ do: "launch", command }])).pid;
const refusal = (status, action, of = server) => of.refusal("/input", status, controlling("POST", [action]));
const programOf = async (pid) => (await server.json("/programs", controlling("GET"))).programs.find((each) => each.pid === pid);
const endOf = (pid) => until(async () => ((await programOf(pid)).running ? null : programOf(pid)));

test("it is off unless allowed, and needs the control token", async (t) => {
    const file = join(scratchFolder(), "ran");
    const touch = { do: "launch", command: ["touch", file] };
    assert.match(await refusal(403, touch, await stopAtEnd(t, serve(CONTROL_FLAGS))), /--allow-launch/);
    assert.ok([401, 403].includes((await server.fetch("/input", { method: "POST", body: JSON.stringify([touch]) })).status));
    assert.ok([401, 403].includes((await server.fetch("/programs")).status));
    assert.ok(!existsSync(file));
    assert.match((await runTilecast(["--allow-launch", "--display", xvfb.display])).stderr, /--allow-launch needs control/);
});

test("no shell reads the words, and the status and the output are kept", async () => {
    const pid = await launch("sh", "-c", 'printf "%s|" "$@"; printf "\\377\\0é" >&2; exit 7', "-", "$HOME; x", "", "*");
    assert.deepEqual(await endOf(pid), { pid, program: "sh", status: 7, output: "$HOME; x||*| é", running: false });
    assert.ok(!existsSync(`/proc/${pid}`), "it is reaped");
    const { status, signal } = await endOf(await launch("sh", "-c", "kill -USR1 $$"));
    assert.deepEqual([status, signal], [138, "SIGUSR1"]);
});

test("a wait for its window says that the program has failed", async () => {
    await endOf(await launch("sh", "-c", "echo starting; echo no licence; exit 2"));
    const message = await refusal(504, { do: "wait", for: { title: "Editor" }, ms: 1 });
    assert.match(message, /exited with status 2: "no licence/);
    assert.doesNotMatch(await server.refusal("/windows?title=Editor&until=found&timeout=1", 504), /licence/);
});

test("a program gets the display, and nothing of the server or of its desktop", async () => {
    const pid = await launch("sleep", "600");
    const read = (name) => readFileSync(`/proc/${pid}/${name}`, "utf8");
    await until(() => read("stat").includes("(sleep) S"));
    const variables = read("environ").split("\0");
    for (const expected of [`DISPLAY=${xvfb.display}`, "KEPT=yes", "DBUS_SESSION_BUS_ADDRESS=disabled:"])
        assert.ok(variables.includes(expected), expected);
    assert.doesNotMatch(read("environ"), /TILECAST_|WAYLAND_DISPLAY/);
    await until(() => assert.deepEqual(readdirSync(`/proc/${pid}/fd`), ["0", "1", "2"]));
    assert.match(read("status"), /SigBlk:\s+0+\nSigIgn:\s+\w+0000000\n/);
    await act(server, [{ do: "terminate", pid }]);
    assert.ok(!existsSync(`/proc/${pid}`));
});

test("with DISPLAY and WAYLAND_DISPLAY on different desktops, a program gets only the one that is served", async (t) => {
    const sway = await stopAtEnd(t, startSway());
    const env = { ...sway.env, DISPLAY: xvfb.display, GDK_BACKEND: "x11", DBUS_SESSION_BUS_ADDRESS: "unix:path=/dev/null" };
    const command = ["sh", "-c", 'echo "${DISPLAY:+X},${WAYLAND_DISPLAY:+Wayland},$GDK_BACKEND,$DBUS_SESSION_BUS_ADDRESS"'];
    for (const [source, expected] of [["x11", "X,,x11,disabled:\n"], ["wayland", ",Wayland,,disabled:\n"]]) {
        const own = await stopAtEnd(t, startTilecast(["--engine=cpu", `--source=${source}`, "--allow-launch", ...CONTROL_FLAGS], { env }));
        await act(own, [{ do: "launch", command }]);
        assert.equal(await until(async () => (await own.json("/programs", controlling("GET"))).programs[0].output || null), expected);
    }
});

test("what cannot run is refused with the cause", async () => {
    const file = join(scratchFolder(), "text");
    writeFileSync(file, "echo ran\n", { mode: 0o755 });
    const cases = [
        ["no-such-program", /cannot run no-such-program: it is not on the server's PATH$/],
        ["xterm -T x", /give each argument as its own string/],
        ["/etc/passwd", /Permission denied/],
        [file, /Exec format error/],
    ];
    for (const [name, message] of cases) assert.match(await refusal(400, { do: "launch", command: [name] }), message);
    assert.match(await refusal(400, { do: "terminate", pid: xvfb.pid }), /has launched no program/);
});

test("endless output takes bounded room, and terminate ends a group that ignores SIGTERM", async () => {
    const pid = await launch("sh", "-c", 'trap "" TERM; head -c 20000000 /dev/zero; sleep 600 & echo "child $!"; wait');
    const [, child] = await until(async () => (await programOf(pid)).output.match(/^ {1900,}child (\d+)\n$/));
    await until(() => statSync(`/proc/${pid}/fd/1`).blocks * 512 < 3e6);
    await act(server, [{ do: "terminate", pid }]);
    assert.equal((await programOf(pid)).signal, "SIGKILL");
    await until(() => !existsSync(`/proc/${child}/cwd`));
});

test("a program outlives the server, and can still write", async (t) => {
    const folder = scratchFolder();
    const own = await stopAtEnd(t, serve([...CONTROL_FLAGS, "--allow-launch"]));
    const script = 'cd "$0"; for i in $(seq 600); do [ -e go ] && echo word && : >done && break; sleep 0.05; done';
    await act(own, [{ do: "launch", command: ["sh", "-c", script, folder] }]);
    await own.stop();
    writeFileSync(join(folder, "go"), "");
    await until(() => existsSync(join(folder, "done")));
});
