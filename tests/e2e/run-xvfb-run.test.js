// `tilecast run` in place of xvfb-run, and with a desktop.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { output, runTilecast, until } from "../support/index.js";
import { SMALL, Site } from "./run-support.js";

const runIn = (site, args, options) => runTilecast(["run", ...args], site.options(options));

/** For this process alone, and clear of the displays that runs choose. Its TCP port is below the ephemeral ones. */
const OWN_DISPLAY = 5000 + (process.pid % 5000) * 4;

test("the command lines of xvfb-run work as they are", async (t) => {
    const site = new Site(t);
    const lines = [
        [["-a", "-s", "-screen 0 200x100x16 -dpi 120"], /200x100 pixels.*12.x12. dots.*root window: +16 planes/s],
        [["--auto-servernum", "--server-args=-screen 0, 201x100x24+32\n-ac +extension RANDR -nolisten tcp"], /201x100 pixels/],
        [["-w", "5", "-p", ".", "--server-args", "-extension GLX -screen 0 202x100"], /^(?!.*GLX).*202x100 pixels/s],
        [["-das", "-screen 0 203x100x24 -screen 1 64x48x24", "--"], /203x100 pixels.*64x48 pixels/s],
        [["--auto-server", "--server-arg=", "--size=204x100"], /204x100 pixels/],
    ];
    for (const [flags, expected] of lines) {
        const { status, stdout, stderr } = await runIn(site, [...flags, "xdpyinfo"]);
        assert.deepEqual([status, stderr], [0, ""], flags.join(" "));
        assert.match(String(stdout), expected);
    }
    site.assertNothingLeft();
});

test("-n takes that display, -a the next free one, and -l opens its port", async (t) => {
    const site = new Site(t);
    const first = await site.start(["-n", String(OWN_DISPLAY)]);
    assert.equal(first.display, `:${OWN_DISPLAY}`);
    const refused = await runIn(site, [...SMALL, "-s", first.display, "true"]);
    assert.equal(refused.status, 1);
    assert.match(refused.stderr, /is in use; -a takes the next free one/);

    const second = await site.start([`-aln${OWN_DISPLAY}`]);
    assert.equal(second.display, `:${OWN_DISPLAY + 1}`);
    await output("xdpyinfo", [], { env: { DISPLAY: `127.0.0.1${second.display}`, XAUTHORITY: second.authority } });
    for (const job of [first, second]) assert.equal(await job.exit(0), 0);
    site.assertNothingLeft(first, second);
});

test("-f lends the cookie to a file that keeps its others, and harms no other kind of file", async (t) => {
    const site = new Site(t);
    await output("xauth", ["-f", site.path("cookies"), "add", ":7", ".", "00ff"]);
    symlinkSync("cookies", site.path("link"));
    const before = readFileSync(site.path("cookies"));
    const used = await runIn(site, [...SMALL, "-f", "link", "sh", "-c", "cd / && xdpyinfo >/dev/null && xauth list"]);
    assert.match(String(used.stdout), /:7 +MIT-MAGIC-COOKIE-1 +00ff/, used.stderr);
    assert.deepEqual(readFileSync(site.path("cookies")), before);
    assert.equal(statSync(site.path("cookies")).mode & 0o077, 0);

    writeFileSync(site.path("notes"), "precious");
    assert.match((await runIn(site, [...SMALL, "-f", "notes", "true"])).stderr, /notes is not an X authority file/);
    assert.equal(readFileSync(site.path("notes"), "utf8"), "precious");
    assert.deepEqual(site.files(), ["cookies", "link", "notes"]);
});

test("-e gets the output of Xvfb", async (t) => {
    const site = new Site(t);
    writeFileSync(site.path("log"), "earlier\n");
    const failed = await runIn(site, ["-e", "log", "-s", "-bogus", "true"]);
    assert.equal(failed.status, 1);
    assert.match(failed.stderr, /Xvfb did not start.*its output went to log/);
    assert.match(readFileSync(site.path("log"), "utf8"), /^earlier\n.*Unrecognized option: -bogus/s);
    assert.match(String((await runIn(site, ["-e", "/dev/stdout", "-s", "-bogus", "true"])).stdout), /option: -bogus/);
});

test("contradictions are refused, and what a desktop lacks is named", async (t) => {
    const site = new Site(t);
    mkdirSync(site.path("bin"));
    symlinkSync(String(await output("sh", ["-c", "command -v Xvfb"])).trim(), site.path("bin/Xvfb"));
    const cases = [
        [["--size=64x48", "-s", "-screen 0 64x48x24"], 2, /--size cannot go with -screen 0/],
        [["-s", "-screen 0 large"], 2, /--server-args: size is "large"/],
        [["--max-size=640x480"], 2, /too small for the screen, which starts at 1280x1024/],
        [["--desktop", "--session-bus=shared"], 2, /only one accessibility bus/],
        [["-s", "-bogus"], 1, /status 1: Fatal server error: Unrecognized option: -bogus\n$/],
        [["--desk"], 2, /unknown option --desk/],
        [["--desktop"], 1, /needs a window manager: install the package openbox/],
    ];
    for (const [flags, status, message] of cases) {
        const result = await runIn(site, [...flags, "/bin/true"], { env: { PATH: site.path("bin") } });
        assert.match(result.stderr, message);
        assert.equal(result.status, status);
    }
    writeFileSync(site.path("bin/openbox"), "#!/bin/sh\nexit 3\n", { mode: 0o755 });
    const broken = await runIn(site, [...SMALL, "--desktop", "true"], { env: { PATH: `${site.path("bin")}:${process.env.PATH}` } });
    assert.match(broken.stderr, /openbox exited with status 3/);
    site.assertNothingLeft();
});

test("a desktop is ready before the command, and leaves nothing behind", async (t) => {
    const site = new Site(t);
    const status = "dbus-send --print-reply --dest=org.a11y.Bus /org/a11y/bus org.freedesktop.DBus.Properties.Get string:org.a11y.Status string:IsEnabled";
    const script = `xprop -root _NET_SUPPORTING_WM_CHECK AT_SPI_BUS; ${status}; echo "$GNOME_ACCESSIBILITY,$NO_AT_BRIDGE,$GTK2_MODULES"`;
    const env = { HOME: site.folder, XDG_RUNTIME_DIR: site.folder, NO_AT_BRIDGE: "1" };
    const { stdout, stderr } = await runIn(site, [...SMALL, "--desktop", "sh", "-c", script], { env });
    assert.match(String(stdout), /window id # .*AT_SPI_BUS\(STRING\) = "unix:.*boolean true\n1,,gail:atk-bridge\n$/s);
    assert.equal(stderr, "");
    assert.deepEqual(site.files().filter((name) => name !== "dbus-1"), []); // that is any dbus-daemon's
    site.assertNothingLeft();
});

test("with --listen it prints a URL that shows the screen, and never the user's token", async (t) => {
    const site = new Site(t);
    const job = await site.start(["--listen=0"]);
    const [, token] = await until(() => job.stderr.match(RegExp(`viewer: ${job.url}/\\?token=(\\w+)\n`)));
    assert.equal((await fetch(`${job.url}/screen?token=${token}`)).status, 200);
    assert.notEqual(token, job.token);
    const own = await site.start(["--listen=0", "--token=secret"]);
    await until(() => assert.equal(own.stderr, `tilecast: viewer: ${own.url}/\n`));
    for (const each of [job, own]) assert.equal(await each.exit(0), 0);
});
