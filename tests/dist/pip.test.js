// pip and `python -m build`, with no package index, on a copy of the source that is then removed.
import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import { ROOT, output, run, scratchFolder } from "../support/index.js";

const PYTHON = "/usr/bin/python3";
const QUICK_BUILD = { CFLAGS: "-O0", NVCC: "", MAKEFLAGS: undefined };
const options = (env) => ({
    cwd: scratchFolder(),
    env: { ...QUICK_BUILD, PIP_NO_INDEX: "1", PIP_NO_CACHE_DIR: "1", PYTHONPATH: undefined, ...env },
    timeoutMs: 900_000,
});
const USE = "import tilecast\nwith tilecast.Run('--size=64x48') as run: print(run.screen.layout().width)";

async function repository() {
    const folder = join(scratchFolder(), "source");
    const filter = (path) => !/^([.]|build|dist$|node_modules$)/.test(relative(ROOT, path));
    cpSync(ROOT, folder, { recursive: true, filter });
    const commit = "git -c user.name=test -c user.email=test@localhost commit --quiet --message Copy";
    await output("sh", ["-c", `git init --quiet && git add . && ${commit}`], { cwd: folder });
    return folder;
}

/** Returns the bin/ of a new virtual environment. */
async function pipInstall(args, env) {
    const folder = scratchFolder();
    await output(PYTHON, ["-m", "venv", folder], options());
    await output(join(folder, "bin/pip"), ["install", ...args], options(env));
    return join(folder, "bin");
}

async function assertWorks(bin) {
    assert.match(String(await output(join(bin, "tilecast"), ["--version"])), /^tilecast \d/);
    assert.equal(String(await output(join(bin, "python"), ["-c", USE], options())), "64\n");
    const encode = "import tilecast; print(tilecast.encode_png(memoryview(b'ab').cast('B', (1, 2)))[1:4])";
    assert.equal(String(await output(join(bin, "python"), ["-c", encode], options())), "b'PNG'\n");
}

test("a git URL gives the program and the client", async () => {
    const source = await repository();
    const bin = await pipInstall([`git+file://${source}`]);
    rmSync(source, { recursive: true });
    await assertWorks(bin);
});

test("where the program cannot be built, the client names the packages and the cause", async () => {
    const source = await repository();
    const list = ["--silent", "list", "--eval=list: ; @echo $(call packages_of,build)"];
    const packages = String(await output("make", list, { ...options(), cwd: source })).replace(/:\S+/g, "");
    const onlyGit = scratchFolder();
    symlinkSync(String(await output("sh", ["-c", "command -v git"])).trim(), join(onlyGit, "git"));
    for (const [env, cause] of [
        [{ PATH: onlyGit }, /No such file or directory: 'make'/],
        [{ PKG_CONFIG_LIBDIR: onlyGit }, /[Pp]ackage '[\w.-]+'.* found/],
    ]) {
        const bin = await pipInstall([`git+file://${source}`], env);
        assert.ok(!existsSync(join(bin, "tilecast")));
        const { stderr } = await run(join(bin, "python"), ["-c", USE], options({ PATH: onlyGit }));
        const named = stderr.match(/apt-get install (.*)/)?.[1].split(" ");
        assert.deepEqual(named?.sort(), ["make", ...packages.trim().split(" ")].sort(), stderr);
        assert.match(stderr, cause);
    }
});

test("python -m build makes an sdist of the tracked files, and from it a wheel with the program", async () => {
    const [source, made] = [await repository(), scratchFolder()];
    writeFileSync(join(source, "untracked-token"), "");
    await output(PYTHON, ["-m", "build", "--outdir", made, source], options());
    rmSync(source, { recursive: true });
    const [wheel, sdist] = readdirSync(made).sort();
    assert.match(wheel, /-py3-none-linux_\w+[.]whl$/);
    const listed = String(await output("tar", ["-tf", join(made, sdist)]));
    assert.match(listed, /^tilecast-[\d.]+\/PKG-INFO$/m);
    assert.doesNotMatch(listed, /untracked-token/);
    await assertWorks(await pipInstall([join(made, wheel)]));
});

test("an editable install follows the client and the program of its folder", async () => {
    const source = await repository();
    const bin = await pipInstall(["--editable", source]);
    await assertWorks(bin);
    writeFileSync(join(source, "clients/python/tilecast/added.py"), "");
    await output(join(bin, "python"), ["-c", "import tilecast.added"], options());
    writeFileSync(join(source, "build/tilecast"), "#!/bin/sh\necho rebuilt");
    assert.equal(String(await output(join(bin, "tilecast"), [])), "rebuilt\n");
});
