// What steps add to a recording. One session in a real program is streamed twice at once: to the
// control token, which gets the steps, and to a viewer, who gets the same pictures and marks.
import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { buffer } from "node:stream/consumers";
import { WorkFolder } from "../../tests/e2e/command-support.js";
import { stepsIn } from "../../tests/e2e/steps-support.js";
import { assertSamePicture, controlling, decodePng } from "../../tests/support/index.js";
import { TASKS } from "./reaction-tasks.js";
import { Session } from "./reactions.js";
import { printRow } from "./table.js";

const CODINGS = ["zstd", "gzip", "identity"];

/** Little changes with each click, so the steps count for most. Its points are in the window. */
const CALCULATOR = {
    command: "gnome-calculator",
    title: "Calculator",
    view: "title=Calculator",
    steps: Array.from({ length: 40 }, (_, i) => ({
        actions: [{ do: "click", x: 45 + 68 * ((i * 7) % 4), y: 300 + 44 * ((i * 5) % 3) }],
    })),
};

/** Gives the bytes as they were sent, once the server has stopped. */
async function record(server, coding, headers) {
    const request = get(`${server.url}/stream?recording=1`, { headers: { ...headers, "Accept-Encoding": coding } });
    const [response] = await once(request, "response");
    assert.equal(response.headers["content-encoding"] ?? "identity", coding);
    return { bytes: buffer(response) };
}

/** A reply's messages are gzipped one by one, for all clients at once. A file's are not. */
async function gzipFileOf(stream) {
    const folder = new WorkFolder();
    folder.write("in.tcs", stream);
    await folder.output(["encode", "--source=stream:in.tcs", "-o", "out.tcs.gz"]);
    return folder.read("out.tcs.gz");
}

async function perform({ command, title, steps, view = "width=1024" }) {
    const session = await Session.open();
    const { server } = session;
    const [recordings, given] = [[], []];
    try {
        for (const coding of CODINGS)
            recordings.push([await record(server, coding, controlling().headers), await record(server, coding, {})]);
        session.start(command);
        await session.shows(title);
        await server.bytes("/snapshot.png?stable=1000&idle=1&timeout=60000&mark=0");
        for (const { actions } of steps) given.push(await server.bytes(`/input.png?${view}`, controlling("POST", actions)));
    } finally {
        await session.close();
    }
    return { given, recordings: await Promise.all(recordings.map((pair) => Promise.all(pair.map(({ bytes }) => bytes)))) };
}

export async function steps() {
    const only = process.env.BENCH_PROGRAM ?? "";
    for (const task of [CALCULATOR, ...TASKS].filter(({ command }) => command.startsWith(only))) {
        const { given, recordings } = await perform(task);
        const { steps: lines, picture } = await stepsIn(recordings[0][0]);
        assert.equal(lines.length, given.length);
        lines.forEach(({ after }, i) => assertSamePicture(picture(after), decodePng(given[i])));
        const [zstd, gzip, plain] = recordings;
        const forms = { ".tcs.zst": zstd, ".tcs.gz": await Promise.all(plain.map(gzipFileOf)), ".tcs": plain, "a gzip reply": gzip };
        for (const [form, [withSteps, without]] of Object.entries(forms)) {
            const label = `${given.length} steps in ${task.command.split(" ")[0]}, on ${Math.round(without.length / 1000)} kB as ${form}`;
            printRow(label, { ours: 100 * (withSteps.length / without.length - 1), unit: "% more", must: 10 });
        }
    }
}
