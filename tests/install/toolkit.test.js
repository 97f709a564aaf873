import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, output, scratchFolder } from "../support/index.js";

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
