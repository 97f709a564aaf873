// What the command of `tilecast run` finds, and what is refused before it starts.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { once } from "node:events";
import { test } from "node:test";
import { BINARY, atEnd, output, run, runTilecast } from "../support/index.js";
import { ANNOUNCE, OBEDIENT, SMALL, Site } from "./run-support.js";

const runIn = (site, args, options) => runTilecast(["run", ...args], site.options(options));

async function variablesOf(site, env) {
    const { stdout, stderr } = await runIn(site, [...SMALL, "env"], { env });
    assert.equal(stderr, "");
    const lines = [...String(stdout).matchAll(/^(\w+)=(.*)$/gm)];
    return Object.fromEntries(lines.map(([, name, value]) => [name, value]));
}

test("the display and the server are private, and no token is in a process list", async (t) => {
    const site = new Site(t);
    const job = await site.start(["--size=200x100x16", "--token", "the-view-token"]);
    assert.match(job.url, /^http:\/\/127\.0\.0\.1:\d+$/);
    const { width, height } = await (await job.fetch("/screen")).json();
    assert.deepEqual([width, height], [200, 100]);
    assert.equal((await fetch(`${job.url}/screen`)).status, 401);
    assert.equal((await fetch(`${job.url}/screen?token=the-view-token`)).status, 200);

    const client = (XAUTHORITY) =>
        run("xsetroot", ["-solid", "red"], { env: { DISPLAY: job.display, XAUTHORITY } });
    assert.equal((await client(job.authority)).status, 0);
    assert.match((await client("/dev/null")).stderr, /Authorization required/);
    assert.equal(statSync(job.authority).mode & 0o077, 0);
    const port = (6000 + Number(job.display.slice(1))).toString(16).toUpperCase();
    assert.doesNotMatch(readFileSync("/proc/net/tcp", "utf8"), RegExp(`: 0{8}:${port} `));

    const list = JSON.stringify(site.processes());
    assert.ok(list.includes("Xvfb") && !list.includes(job.token) && !list.includes("the-view"));
    assert.equal(await job.exit(0), 0);
    assert.equal(job.stderr, "");
    site.assertNothingLeft(job);
});

test("twenty start at once", async (t) => {
    const site = new Site(t);
    const starts = Array.from({ length: 20 }, (_, i) => site.start(["-o", `${i}.tcs`]));
    const jobs = await Promise.all(starts);
    for (const field of ["display", "url", "token"])
        assert.equal(new Set(jobs.map((job) => job[field])).size, 20, field);
    assert.deepEqual(await Promise.all(jobs.map((job, i) => job.exit(i))), [...jobs.keys()]);
    assert.equal(site.files().length, 20);
    site.assertNothingLeft(...jobs);
});

test("another display is tried when one is taken at the last moment", async (t) => {
    const site = new Site(t);
    const taken = await site.start([]);
    const real = String(await output("sh", ["-c", "command -v Xvfb"])).trim();
    const collide = `[ -e tried ] || { : >tried; shift; set -- ${taken.display} "$@"; }`;
    writeFileSync(site.path("Xvfb"), `#!/bin/sh\n${collide}\nexec ${real} "$@"\n`, { mode: 0o755 });
    const env = { PATH: `${site.folder}:${process.env.PATH}` };
    const second = await site.start([], OBEDIENT, { env });
    assert.deepEqual(site.files(), ["Xvfb", "tried"]);
    for (const job of [second, taken]) {
        assert.ok(statSync(`/tmp/.X11-unix/X${job.display.slice(1)}`).isSocket());
        assert.equal(await job.exit(0), 0);
    }
});

test("the settings of another server derail neither the run nor its command", async (t) => {
    const site = new Site(t);
    const file = { source: "image:absent.png", "tls-key": "absent", fps: 5 };
    writeFileSync(site.path("mine.json"), JSON.stringify({ ...file, "token-file": "absent" }));
    const env = {
        TILECAST_CONFIG: "mine.json",
        TILECAST_LISTEN: "unix:absent/socket",
        TILECAST_DISPLAY: "unix/:99999",
        TILECAST_TOKEN: "",
        TILECAST_CONTROL_TOKEN: "short",
        TILECAST_MAX_CLIENTS: "1",
    };
    const script = `unset TILECAST_CONFIG; '${BINARY}' shot -o a.png; ${OBEDIENT}`;
    const job = await site.start(["-o", "a.tcs"], script, { env });
    assert.equal((await job.fetch("/snapshot.png?stable=1")).status, 200);
    assert.equal((await (await job.fetch("/stats")).json()).confined, false);
    assert.equal(await job.exit(0), 0);
    assert.equal(job.stderr, "");
    assert.deepEqual(site.files(), ["a.png", "a.tcs", "mine.json"]);
});

test("a crop confines the run, from wherever it comes", async (t) => {
    const site = new Site(t);
    writeFileSync(site.path("mine.json"), '{"crop": "0,0,5,7"}');
    for (const env of [{ TILECAST_CROP: "0,0,5,7" }, { TILECAST_CONFIG: "mine.json" }]) {
        const job = await site.start(["-o", "a.tcs"], OBEDIENT, { env });
        assert.equal(await job.exit(0), 0);
        const { width, height } = site.recording("a.tcs").picture;
        assert.deepEqual([width, height], [5, 7]);
    }
});

test("the command has a session bus of its own, whose services draw on its display", async (t) => {
    const site = new Site(t);
    mkdirSync(site.path("dbus-1/services"), { recursive: true });
    const service = `[D-BUS Service]\nName=org.example.Probe\nExec=/bin/sh -c "env > ${site.path("env")}; exit 1"\n`;
    writeFileSync(site.path("dbus-1/services/org.example.Probe.service"), service);
    const callers = { DBUS_SESSION_BUS_ADDRESS: "unix:path=/callers", DISPLAY: ":0", WAYLAND_DISPLAY: "wayland-0" };
    const activate = "dbus-send --session --print-reply --dest=org.example.Probe / org.example.Probe.Go 2>&1";
    const script = `${ANNOUNCE}; echo $DBUS_SESSION_BUS_ADDRESS; ${activate}`;
    const job = await site.start([], script, { env: { ...callers, XDG_DATA_HOME: site.folder } });
    await job.finish();
    assert.match(job.stdout, /Probe exited with status 1/);
    const found = readFileSync(site.path("env"), "utf8").split("\n");
    assert.ok(found.includes(`DISPLAY=${job.display}`) && found.includes(`XAUTHORITY=${job.authority}`));
    assert.ok(!found.includes("WAYLAND_DISPLAY=wayland-0"));
    assert.ok(!existsSync(job.stdout.match(/unix:path=([^,]+)/)[1]));
    assert.equal(job.stderr, "");
    site.assertNothingLeft(job);

    const shared = await variablesOf(site, { ...callers, TILECAST_SESSION_BUS: "shared" });
    assert.equal(shared.DBUS_SESSION_BUS_ADDRESS, "unix:path=/callers");
});

test("with no dbus-daemon, the command has no bus rather than the caller's", async (t) => {
    const site = new Site(t);
    for (const name of ["Xvfb", "env"])
        symlinkSync(String(await output("sh", ["-c", `command -v ${name}`])).trim(), site.path(name));
    assert.equal((await variablesOf(site, { PATH: site.folder })).DBUS_SESSION_BUS_ADDRESS, "disabled:");
    writeFileSync(site.path("dbus-daemon"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
    const { status, stdout, stderr } = await runIn(site, [...SMALL, "env"], { env: { PATH: site.folder } });
    assert.match(stderr, /dbus-daemon.* did not start/);
    assert.match(String(stdout), /^DBUS_SESSION_BUS_ADDRESS=disabled:$/m);
    assert.equal(status, 0);
});

test("the command is led away from Wayland and from a proxy", async (t) => {
    const site = new Site(t);
    const found = await variablesOf(site, {
        WAYLAND_DISPLAY: "wayland-9",
        XDG_SESSION_TYPE: "wayland",
        GDK_BACKEND: undefined,
        QT_QPA_PLATFORM: "offscreen",
        http_proxy: "http://127.0.0.1:9",
        no_proxy: undefined,
        NO_PROXY: "example.org",
    });
    assert.equal(found.WAYLAND_DISPLAY, undefined);
    assert.deepEqual([found.XDG_SESSION_TYPE, found.GDK_BACKEND], ["x11", "x11"]);
    assert.equal(found.QT_QPA_PLATFORM, "offscreen");
    assert.equal(found.no_proxy, "example.org,127.0.0.1");
    assert.equal(found.NO_PROXY, found.no_proxy);
    assert.equal((await variablesOf(site, { GDK_BACKEND: undefined })).GDK_BACKEND, undefined);
});

test("what cannot work is named before anything runs", async (t) => {
    const site = new Site(t);
    const listener = createServer().listen(0, "127.0.0.1");
    await once(listener, "listening");
    atEnd(t, () => listener.close());
    for (const folder of ["bare", "broken", "no-ffmpeg"]) site.mkdir(folder);
    const complaint = '#!/bin/sh\necho "(EE) no keymap" >&2; exit 1\n';
    writeFileSync(site.path("broken/Xvfb"), complaint, { mode: 0o755 });
    symlinkSync("../broken/Xvfb", site.path("no-ffmpeg/Xvfb"));
    writeFileSync(site.path("old.html"), "precious");
    const files = site.files();
    const touch = ["--", "/bin/touch", "ran"];
    const withPath = (folder) => ({ PATH: site.path(folder) });
    for (const [args, status, message, env] of [
        [["--", "no-such-command"], 127, /no-such-command: it is not on the PATH/],
        [["--", "./old.html"], 126, /old\.html: it is not an executable file/],
        [touch, 1, /Xvfb: it is not on the PATH; install xvfb/, withPath("bare")],
        [["-o", "old.html", ...touch], 1, /Xvfb did not start.*: no keymap/, withPath("broken")],
        [["-o", "new.mp4", ...touch], 1, /ffmpeg/, withPath("no-ffmpeg")],
        [["-o", "old.html/new.html", ...touch], 1, /old\.html\/new\.html: Not a directory/],
        [["-o", "bare", ...touch], 1, /bare: Is a directory/],
        [["-o", "new.gif", ...touch], 2, /no \.gif file/],
        [["-o", "-", ...touch], 2, /standard output is the command's/],
        [["-o", "new.tcs", "--listen", listener.address().port, ...touch], 1, /already in use/],
        [touch, 1, /temporary folder in absent/, { TMPDIR: "absent" }],
    ]) {
        const result = await runIn(site, [...SMALL, ...args], { env });
        assert.match(result.stderr, message);
        assert.equal(result.status, status, result.stderr);
        assert.deepEqual(site.files(), files);
    }
    assert.equal(readFileSync(site.path("old.html"), "utf8"), "precious");
    site.assertNothingLeft();
});
