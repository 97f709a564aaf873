// Takes the steps of examples/agent/Containerfile in a bare root, with no container engine, and uses both its images.
// bare.sh runs it as root. IMAGE_ROOT stands for the base image, and CONTEXT has the tarball.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { Program, atEnd, output } from "../support/processes.js";
import { until } from "../support/until.js";

const { IMAGE_ROOT, CONTEXT } = process.env;
const PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin";

/** The steps of each, by name, as pairs of an instruction and its text. */
function readStages() {
    const text = readFileSync(new URL("../../examples/agent/Containerfile", import.meta.url), "utf8");
    const stages = {};
    let steps;
    for (const [, instruction, rest] of text.replace(/^#.*/gm, "").replaceAll("\\\n", "").matchAll(/^(\S+) (.*)/gm)) {
        if (instruction === "FROM") steps = stages[rest.split(" AS ")[1]] = [];
        else steps.push([instruction, rest]);
    }
    return stages;
}

/** The arguments of unshare that run a command as the first process of a container. Mounts end with it. */
function contained(image, command, flags = []) {
    const script = `mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && ${flags.includes("--net") ? "ip link set lo up && " : ""}exec chroot "$0" "$@"`;
    const user = ["setpriv", "--reuid", image.user, "--regid", image.user, "--init-groups", "--no-new-privs", "--pdeathsig", "keep"];
    const home = image.user === "root" ? "/root" : `/home/${image.user}`;
    const environment = ["env", "-i", "-C", image.folder, `PATH=${PATH}`, `HOME=${home}`, ...image.env];
    return ["--mount", "--pid", "--kill-child", ...flags, "sh", "-c", script, IMAGE_ROOT, ...user, ...environment, ...command];
}

const INSTRUCTIONS = {
    RUN: (image, text) => output("unshare", contained(image, ["sh", "-c", text]), { timeoutMs: 900_000 }),
    ADD: (_, text) => output("sh", ["-c", `tar -xf ${text.replace(" ", ' -C "$0"')}`, IMAGE_ROOT], { cwd: CONTEXT }),
    ENV: (image, text) => (image.env = [...image.env, ...text.split(" ")]),
    USER: (image, text) => (image.user = text),
    WORKDIR: (image, text) => (image.folder = text),
    EXPOSE: (image, text) => (image.port = text),
    ENTRYPOINT: (image, text) => (image.entry = JSON.parse(text)),
    CMD: (image, text) => (image.command = JSON.parse(text)),
};

async function build(name, parent) {
    const image = { ...parent };
    for (const [instruction, text] of readStages()[name]) await INSTRUCTIONS[instruction](image, text);
    return image;
}

/** It has a network of its own, so it reaches no other host. `ask` gives a reply's `status` and `body`. */
function start(t, image) {
    const container = new Program("unshare", contained(image, [...image.entry, ...image.command], ["--net"]));
    container.stdout = "";
    container.child.stdout.on("data", (text) => (container.stdout += text));
    atEnd(t, async () => {
        await container.stop("SIGKILL");
        await output("chroot", [IMAGE_ROOT, "userdel", "--force", "--remove", image.user]);
    });
    async function ask(path, token, batch) {
        const options = [...(token ? ["--oauth2-bearer", token] : []), ...(batch ? ["--json", JSON.stringify(batch)] : [])];
        const curl = ["curl", "-sS", "--noproxy", "*", "-w", "%{http_code}", ...options, `http://localhost:${image.port}${path}`];
        const reply = String(await output("nsenter", ["--net", "--target", container.pid, ...curl]).catch((error) => assert.fail(`${error}\n${container.stderr}`)));
        return { status: Number(reply.slice(-3)), body: reply.slice(0, -3) };
    }
    return Object.assign(container, { ask });
}

/** Until it has printed something, it may still be on our network. */
const hasStarted = (container) => until(() => assert.match(container.stderr, /http:/));

let base;
before(async () => (base = await build("base", { user: "root", folder: "/", env: [] })));

test("the desktop prints a link for control, has a terminal, changes its size, and stops on a signal", async (t) => {
    const container = start(t, await build("desktop", base));
    const { ask } = container;
    const link = await until(() => new URL(container.stdout.match(/^Open (\S+)\n/)?.[1] ?? assert.fail(container.stderr)));
    const token = new URLSearchParams(link.hash.slice(1)).get("control");
    assert.equal(link.origin + link.pathname + link.search, "http://localhost:8080/?resize=1");
    assert.equal((await ask("/")).status, 200);
    assert.equal((await ask("/snapshot.png")).status, 401);

    await until(async () => assert.match((await ask("/screen", token)).body, /user@/));
    const batch = [{ do: "resize", width: 2560, height: 1440 }, { do: "type", text: "echo é $(id -u) > typed\n" }];
    assert.equal((await ask("/input", token, batch)).status, 200);
    await until(() => assert.equal(readFileSync(join(IMAGE_ROOT, "home/user/typed"), "utf8"), "é 1000\n"));
    assert.equal(JSON.parse((await ask("/screen", token)).body).width, 2560);

    const first = readFileSync(`/proc/${container.pid}/task/${container.pid}/children`, "utf8");
    process.kill(Number(first), "SIGTERM");
    assert.equal((await container.finish()).status, 143);
});

test("the agent's image shows Firefox, to the tokens that are mounted", async (t) => {
    const image = await build("agent", base);
    for (const name of ["view", "control"]) writeFileSync(join(IMAGE_ROOT, `run/${name}-token`), `the-${name}-token-of-a-test`);
    const container = start(t, image);
    await hasStarted(container);
    await until(async () => assert.match((await container.ask("/screen", "the-view-token-of-a-test")).body, /Firefox/), { timeoutMs: 120_000 });
    assert.equal((await container.ask("/input", "the-control-token-of-a-test", [])).status, 200);
});
