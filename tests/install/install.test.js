// What `make install` leaves must work with no checkout near it. And the sample alerts, and the build's search for CUDA.
import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { before, test } from "node:test";
import {
    BINARY, PROMTOOL, Program, ROOT, assertSamePicture, decodePng, output, paint, run, scratchFolder, startDesktop,
    startPainter, startXvfb, stopAtEnd, until,
} from "../support/index.js";

const PREFIX = "/opt/screen";
const staged = join(scratchFolder(), "with a space");
const installed = (path) => join(staged, PREFIX, path);

function make(target, folder) {
    const where = [`BUILD=${relative(ROOT, dirname(BINARY))}`, `PREFIX=${PREFIX}`];
    const options = { cwd: ROOT, env: { MAKEFLAGS: undefined }, timeoutMs: 600_000 };
    return output("make", [target, ...where, `DESTDIR=${folder}`], options);
}

before(() => make("install", staged));

test("the installed program serves a display and the viewer from any folder", async (t) => {
    const xvfb = await stopAtEnd(t, startXvfb());
    const picture = await paint(await stopAtEnd(t, startPainter(xvfb.display)), xvfb, 1);
    const args = ["--config", installed("share/doc/tilecast/conf/tilecast.json"), "--listen", 0];
    const options = { cwd: scratchFolder(), env: { DISPLAY: xvfb.display } };
    const server = await stopAtEnd(t, new Program(installed("bin/tilecast"), args, options));

    const [url] = await until(() => server.stderr.match(/http:\/\/[\d.:]+(?=[/\s])/));
    const snapshot = await fetch(`${url}/snapshot.png`);
    assertSamePicture(decodePng(await snapshot.arrayBuffer()), picture);
    const decoder = await (await fetch(`${url}/decoder.js`)).text();
    assert.match(decoder, /export.*\bDecoder\b/);
});

test("the man page renders cleanly, with every option of --help", async () => {
    const page = installed("share/man/man1/tilecast.1");
    const { stdout, stderr } = await run("man", ["--warnings", "-E", "ascii", "-l", page]);
    assert.equal(stderr, "");
    const flags = String(await output(BINARY, ["--help"])).match(/--[a-z-]+( [A-Z,]+\b)?/g);
    assert.ok(flags.includes("--max-clients N"));
    const text = String(stdout).replace(/\s+/g, " ");
    for (const flag of flags) assert.ok(text.includes(flag), flag);
});

test("bash completes commands, flags, values and files", async () => {
    const script = `source "$0"; COMP_WORDS=(tilecast "$@"); COMP_CWORD=$#
        _tilecast; echo "\${COMPREPLY[*]}"`;
    const completion = installed("share/bash-completion/completions/tilecast");
    for (const [words, expected] of [
        [["an"], "analyze"],
        [["--max"], "--max-clients"],
        [["diff", "--mo"], "--mode"],
        [["--engine", "c"], "cuda cpu"],
        [["--engine", "=", "s"], "scalar"],
        [["--gpu", ""], ""],
        [["shot", "-o", "LIC"], "LICENSE"],
        [["--source", "y4m", ":", "LIC"], "LICENSE"],
    ]) {
        const offered = await output("bash", ["-c", script, completion, ...words], { cwd: ROOT });
        assert.equal(String(offered).trim(), expected, words.join(" "));
    }
});

test("the systemd unit starts the installed program", () => {
    const unit = readFileSync(installed("share/systemd/user/tilecast.service"), "utf8");
    assert.match(unit, /^ExecStart="\/opt\/screen\/bin\/tilecast" serve$/m);
});

test("uninstall leaves no file behind", async () => {
    const folder = scratchFolder();
    const files = () =>
        readdirSync(folder, { recursive: true, withFileTypes: true })
            .filter((entry) => !entry.isDirectory())
            .map((entry) => entry.name);
    await make("install", folder);
    assert.ok(files().includes("tilecast") && files().includes("libtilecast.so"));
    await make("uninstall", folder);
    assert.deepEqual(files(), []);
});

test("the sample alerts are valid, and fire for the right screens", async () => {
    await output(PROMTOOL, ["check", "rules", "conf/alerts.yml"], { cwd: ROOT });
    await output(PROMTOOL, ["test", "rules", "tests/install/alerts.yml"], { cwd: ROOT });
});

test("the server has every metric that they use", async (t) => {
    const desktop = await stopAtEnd(t, startDesktop());
    const metrics = String(await desktop.server.bytes("/metrics"));
    for (const name of readFileSync(`${ROOT}/conf/alerts.yml`, "utf8").match(/tilecast_\w+/g))
        assert.match(metrics, new RegExp(`^${name} \\d`, "m"));
});

// The lines of `nvcc --dryrun` that name folders, as CUDA 13 prints them.
const TARGET = "/opt/toolkit/bin/../targets/x86_64-linux";
const NVCC = `#!/bin/sh
echo '#$ INCLUDES="-I${TARGET}/include"' >&2
echo '#$ LIBRARIES=  "-L${TARGET}/lib/stubs" "-L${TARGET}/lib"' >&2
echo '#$ gcc -E -x c++ "-I${TARGET}/include" "/dev/null"' >&2
`;

test("the build finds the CUDA Toolkit of an nvcc that is a script in another folder", async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "nvcc"), NVCC, { mode: 0o755 });
    const args = ["--dry-run", "examples", `NVCC=${folder}/nvcc`, `BUILD=${folder}/build`];
    const plan = String(await output("make", args, { cwd: ROOT, env: { MAKEFLAGS: undefined } }));
    assert.match(plan, / -L\/opt\/toolkit\/targets\/x86_64-linux\/lib -lcudart_static /);
    assert.match(plan, / -isystem \/opt\/toolkit\/targets\/x86_64-linux\/include /);
    assert.doesNotMatch(plan, /stubs/);
});
