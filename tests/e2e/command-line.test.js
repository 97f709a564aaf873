import assert from "node:assert/strict";
import { chmodSync, lstatSync, readFileSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, ROOT, assertSamePicture, noisePicture, run } from "../support/index.js";
import { Workshop } from "./command-support.js";

const picture = noisePicture(40, 30, 1);

test("--version prints the name and the version", async () => {
    assert.match(String(await new Workshop().output(["--version"])), /^tilecast \d+\.\d+\.\d+\n$/);
});

test("--help fits a terminal, and the manual has each of its options", async () => {
    const help = String(await new Workshop().output(["--help"]));
    for (const line of help.split("\n")) assert.ok(line.length <= 80, line);
    const flags = [...help.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)].map((match) => match[1]);
    assert.ok(flags.includes("--max-clients") && flags.includes("--output"));
    const manual = ["settings", "commands"].map((page) => readFileSync(`${ROOT}/docs/${page}.md`));
    for (const flag of flags) assert.ok(new RegExp(`${flag}[ \`]`).test(manual.join()), flag);
});

test("a command's help has its own options alone", async () => {
    const help = String(await new Workshop().output(["diff", "--help"]));
    assert.match(help, /^Usage: tilecast diff .*--threshold/s);
    assert.doesNotMatch(help, /--listen/);
});

test("a wrong call exits with 2, and a failure with 1", async () => {
    const shop = new Workshop();
    shop.write("bad.json", '{\n  "fps": 30,\n  "colour": 1\n}');
    await shop.refusal(["--bogus"], 2, /^tilecast: unknown option --bogus/);
    await shop.refusal(["--port", 9000], 2, /--port; did you mean --listen/);
    await shop.refusal(["analyze", "run.tcs"], 2, /"run\.tcs".*--source/);
    await shop.refusal(["--config", "bad.json"], 2, /bad\.json:3: unknown key "colour"/);
    await shop.refusal(["shot", "--source", "vnc:1"], 2, /vnc/);
    await shop.refusal(["--config", "absent.json"], 1, /absent\.json: No such file/);
    await shop.refusal(["shot", "--source", "image:absent.png"], 1, /absent\.png.*No such file/);
    await shop.refusal(["shot", shop.rawSource([picture]), "-o", "a/b.png"], 1, /a\/b\.png: No/);
    await shop.refusal(["shot", shop.rawSource([picture]), "-o", "/dev/full"], 1, /No space/);
});

test("a failed command leaves an existing file as it was", async () => {
    const shop = new Workshop();
    shop.write("old", "precious");
    shop.write("junk", "junk");
    for (const args of [
        ["shot", "--source", "image:junk"],
        ["encode", "--source", "y4m:junk"],
        ["decode", "junk"],
        ["diff", "junk", "junk"],
    ]) {
        await shop.refusal([...args, "-o", "old"], 1, /junk/);
        assert.equal(String(shop.read("old")), "precious");
    }
    assert.deepEqual(readdirSync(shop.folder).sort(), ["junk", "old"]);
});

test("so does a write that runs out of room", async () => {
    const shop = new Workshop();
    shop.write("old.png", "precious");
    const limited = ['trap "" XFSZ; ulimit -f 1; exec "$@"', "-", BINARY];
    const args = ["shot", shop.rawSource([picture]), "--engine=cpu", "-o", "old.png"];
    const { status, stderr } = await run("sh", ["-c", ...limited, ...args], { cwd: shop.folder });
    assert.match(stderr, /cannot write old\.png: File too large/);
    assert.equal(status, 1);
    assert.equal(String(shop.read("old.png")), "precious");
    assert.deepEqual(readdirSync(shop.folder).sort(), ["frames.raw", "old.png"]);
});

test("a replaced file keeps its mode, and the link that leads to it", async () => {
    const shop = new Workshop();
    const [file, link] = ["file.png", "link.png"].map((name) => join(shop.folder, name));
    shop.write("file.png", "old");
    chmodSync(file, 0o640);
    symlinkSync("file.png", link);
    await shop.output(["shot", shop.rawSource([picture]), "-o", "link.png"]);
    assertSamePicture(shop.picture("file.png"), picture);
    assert.equal(statSync(file).mode & 0o777, 0o640);
    assert.ok(lstatSync(link).isSymbolicLink());
});
