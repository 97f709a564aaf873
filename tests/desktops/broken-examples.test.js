// Breaks three tests of examples/gui-tests, and looks at their clips as a colleague would: with no click.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { hasText, openPage, pixelsOf, reaches } from "../browser/support/browser.js";
import { PHONE } from "../browser/support/user.js";
import { ROOT, runTilecast, scratchFolder, until } from "../support/index.js";

const BREAKS = {
    "a wrong sum": {
        file: "test_calculator.py",
        name: "test_the_buttons_add",
        edit: ['"7+8="', '"7+9="'],
        sights: { ".message": /15[^]*16/, ".source": /text="15"/, ".facts": /name="="/ },
    },
    "a wrong menu": {
        file: "test_mousepad.py",
        name: "test_typed_text_is_saved_under_a_new_name",
        edit: ['name="File"', 'name="Edit"'],
        sights: { ".message": /Save As/, ".source": /name="Save As"/, ".facts": /name="Edit"/ },
    },
    "a crash": {
        file: "test_mousepad.py",
        name: "test_the_context_menu_pastes",
        edit: ['screen.find(name="Paste")', '__import__("os").kill(screen.windows()[0].pid, 11)\n    $&'],
        sights: { ".message": /mousepad was killed by SIGSEGV/, ".source": /name="Paste"/, ".facts": /button="right"/ },
    },
};

const folder = scratchFolder();
const indexUrl = pathToFileURL(join(folder, "tilecast-artifacts/index.html")).href;

before(async () => {
    cpSync(join(ROOT, "examples/gui-tests"), folder, { recursive: true });
    for (const { file, edit } of Object.values(BREAKS)) {
        const source = readFileSync(join(folder, file), "utf8");
        assert.ok(source.includes(edit[0]), `${file} no longer has ${edit[0]}`);
        writeFileSync(join(folder, file), source.replace(...edit));
    }
    const pytest = [process.env.PYTHON ?? "/usr/bin/python3", "-B", "-m", "pytest", "-p", "tilecast.pytest_plugin"];
    const tests = Object.values(BREAKS).map(({ file, name }) => `${file}::${name}`);
    const options = { cwd: folder, env: { PYTHONPATH: join(ROOT, "clients/python") }, timeoutMs: 600_000 };
    const { stdout } = await runTilecast(["run", "--desktop", "--", ...pytest, ...tests], options);
    assert.match(`${stdout}`, /= 3 failed/);
});

/** Whether the start of it is on the screen, with nothing over it. */
function isInSight(element) {
    const { x, y } = element.getBoundingClientRect();
    return element.contains(element.getRootNode().elementFromPoint(x + 8, y + 8));
}

async function assertShowsProgram(page) {
    const { data } = await pixelsOf(page.locator("[part=picture]"));
    const lit = data.filter((level, at) => at % 4 === 0 && level > 0).length;
    assert.ok(lit > data.length / 4 / 20, "a twentieth of the screen is not black");
}

for (const [fault, { name, sights }] of Object.entries(BREAKS)) {
    test(`the clip of ${fault} shows its cause at first sight`, async (t) => {
        for (const options of [{ viewport: { width: 1366, height: 768 } }, PHONE]) {
            const page = await openPage(t, indexUrl, options);
            await page.getByRole("link", { name }).click();
            await reaches(page, "paused");
            for (const [selector, words] of Object.entries(sights)) {
                const part = page.locator(`.details ${selector}`).first();
                await hasText(part, words);
                // A crash may have more output than a phone has room for.
                const mayScroll = options === PHONE && fault === "a crash" && selector === ".source";
                assert.ok(mayScroll || (await part.evaluate(isInSight)), selector);
            }
            await until(() => assertShowsProgram(page));
            await until(async () => assert.ok(await page.locator("tilecast-view").evaluate((view) => view.lens.scale), "it is zoomed in"));
            assert.equal(await page.locator(".markers .point").count(), 1, "the last click is marked");
        }
    });
}
