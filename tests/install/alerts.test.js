import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { PROMTOOL, ROOT, output, startDesktop, stopAtEnd } from "../support/index.js";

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
