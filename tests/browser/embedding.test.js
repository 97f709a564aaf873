// tilecast on other people's pages and behind their proxies: what works, and what is kept out.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { VIEW_PARAMETERS } from "../../www/common/view-parameters.js";
import { imageSource, noisePicture, paste, runTilecast, scratchFolder, solidPicture, until } from "../support/index.js";
import { openPage, reaches, shows, streamCount } from "./support/browser.js";
import { startProxy } from "./support/nginx.js";
import { bearer, paintedDesktop, startServer, startSite } from "./support/servers.js";

test("the viewer works behind a bare proxy_pass under /a/b/", async (t) => {
    const { server, painter, picture } = await paintedDesktop(t, ["--token", "secret"]);
    const proxy = await startProxy(t, { "/a/b/": server.url });
    const page = await openPage(t, `${proxy.url}/a/b?token=secret&panel=1`);
    await shows(page, picture);
    const dot = solidPicture(1, 1, 0x123456);
    await painter.put(dot, 7, 7);
    await shows(page, paste(picture, dot, 7, 7));

    await page.keyboard.press("p");
    const asked = (route) => page.requests.some((request) => request.url().includes(route));
    await until(() => asked("/histogram") && asked("/screen"));
    for (const request of page.requests) assert.ok(request.url().startsWith(`${proxy.url}/a/b`));
    assert.equal(page.requests.filter((request) => request.url().includes("/stream")).length, 1);
});

test("an allowed site embeds the element, under a strict policy of its own", async (t) => {
    const site = await startSite(t);
    const args = ["--allow-origin", site.url, "--token", "secret"];
    const { server, picture } = await paintedDesktop(t, args);
    site.headers["Content-Security-Policy"] =
        `default-src 'none'; script-src ${server.url}; worker-src blob: ${server.url}; ` +
        `connect-src 'self' ${server.url}`;
    site.files["/"] = `<!doctype html>
        <script type="module" src="${server.url}/tilecast-view.js"></script>
        <tilecast-view src="${server.url}"></tilecast-view>`;
    const page = await openPage(t, site.url);
    const view = page.locator("tilecast-view");
    const set = (name, value) =>
        view.evaluate((it, pair) => it.setAttribute(...pair), [name, value]);

    await reaches(page, "unauthorized");
    await set("src", `${server.url}/?token=secret`);
    await shows(page, picture);
    await set("token", "secret");
    await set("src", `${server.url}/stream?width=100`);
    await shows(page, await server.snapshot("width=100", bearer("secret")));

    const recorded = noisePicture(40, 30, 1);
    const { stdout } = await runTilecast(["encode", ...imageSource(recorded), "-o", "-"]);
    site.files["/run.tcs"] = stdout;
    await set("src", "run.tcs");
    await shows(page, recorded);
    await view.getByRole("button", { name: "Next picture" }).waitFor();

    await set("src", server.url);
    await shows(page, picture);
    const element = await view.elementHandle();
    await element.evaluate((it) => it.remove());
    await streamCount(server, 0, bearer("secret"));

    // Back on the page, it needs its worker anew, from a server that is away.
    await server.stop();
    await element.evaluate((it) => document.body.append(it));
    assert.match(await reaches(page, "reconnecting"), /decoder cannot be loaded/);
    await startServer(t, [...args, ...imageSource(recorded), "--listen", new URL(server.url).host]);
    await shows(page, recorded);
});

test("a page that is not allowed names the flag, and recovers once it is", async (t) => {
    const site = await startSite(t);
    const picture = noisePicture(40, 30, 1);
    const server = await startServer(t, imageSource(picture));
    site.files["/"] = `<script type="module" src="${server.url}/tilecast-view.js"></script>
        <tilecast-view src="${server.url}/"></tilecast-view>`;
    const file = join(scratchFolder(), "page.html");
    writeFileSync(file, site.files["/"]);
    const page = await openPage(t, `file://${file}`);
    assert.match(await reaches(page, "refused"), /local file.*--allow-origin/);
    await page.goto(site.url);
    assert.match(await reaches(page, "refused"), new RegExp(`start tilecast with --allow-origin ${site.url}`));

    await server.stop();
    await reaches(page, "reconnecting");
    await startServer(t, [...imageSource(picture), "--allow-origin", site.url, "--listen", new URL(server.url).host]);
    await shows(page, picture);
});

test("properties that were set before the script loaded take effect, and can change", async (t) => {
    const site = await startSite(t);
    const [picture, recorded] = [1, 2].map((seed) => noisePicture(40, 30, seed));
    const server = await startServer(t, [...imageSource(picture), "--allow-origin", site.url]);
    site.files["/run.tcs"] = (await runTilecast(["encode", ...imageSource(recorded), "-o", "-"])).stdout;
    site.files["/"] = `<tilecast-view src="${server.url}/?width=10"></tilecast-view>`;
    const page = await openPage(t, site.url);
    const view = page.locator("tilecast-view");
    await view.evaluate(async (it, url) => {
        Object.assign(it, { src: url, control: true, recording: await (await fetch("run.tcs")).blob(), state: "mine" });
        await import(`${url}/tilecast-view.js`);
    }, server.url);
    await shows(page, recorded);
    await view.evaluate((it) => (it.recording = null));
    await shows(page, picture);
    assert.deepEqual(await view.evaluate((it) => [it.state, it.hasAttribute("control")]), ["live", true]);
    await view.evaluate((it) => (it.src += "/?width=20"));
    await shows(page, await server.snapshot("width=20"));
});

test("the viewer knows every view parameter of the server", async (t) => {
    const server = await startServer(t, imageSource(noisePicture(8, 8, 1)));
    const { paths } = await server.json("/openapi.json");
    const namesOf = (path) => Object.values(paths[path])[0].parameters.map((it) => it.name ?? it.$ref.split("/").at(-1));
    const shared = namesOf("/stream").filter((name) => namesOf("/stream.mjpg").includes(name));
    assert.deepEqual(VIEW_PARAMETERS.toSorted(), shared.sort());
});

test("only an allowed site can read, show or frame the screen", async (t) => {
    const [friend, stranger] = [await startSite(t), await startSite(t)];
    const { server } = await paintedDesktop(t, ["--allow-origin", friend.url]);
    for (const site of [friend, stranger]) {
        site.files["/"] = `<!doctype html><iframe src="${server.url}/"></iframe>`;
        const page = await openPage(t, site.url);
        const outcomes = await page.evaluate(async (url) => {
            const image = Object.assign(new Image(), { src: `${url}/snapshot.png` });
            const attempts = {
                fetch: fetch(`${url}/stats`),
                image: image.decode(),
                script: import(`${url}/tilecast-view.js`),
            };
            const results = await Promise.allSettled(Object.values(attempts));
            return Object.keys(attempts).filter((_, i) => results[i].status === "fulfilled");
        }, server.url);
        const frame = page.frames()[1];
        if (site === friend) {
            assert.deepEqual(outcomes, ["fetch", "image", "script"]);
            await reaches(frame, "live");
        } else {
            assert.deepEqual(outcomes, ["script"]);
            assert.match(frame.url(), /^chrome-error:/);
            page.faults = page.faults.filter((fault) => !/frame-ancestors/.test(fault));
        }
    }
});

test("the pages' policy stops inline code and calls to other sites", async (t) => {
    const site = await startSite(t);
    const { server } = await paintedDesktop(t);
    for (const path of ["/", "/wall"]) {
        const page = await openPage(t, server.url + path);
        assert.deepEqual(page.faults, []);
        await page.evaluate((elsewhere) => {
            window.stopped = new Set();
            addEventListener("securitypolicyviolation", (event) => {
                window.stopped.add(event.effectiveDirective);
            });
            for (const tag of ["script", "style"]) {
                document.head.append(Object.assign(document.createElement(tag), { textContent: "{}" }));
            }
            new Image().src = elsewhere;
            fetch(elsewhere).catch(() => {});
        }, site.url);
        const expected = ["connect-src", "img-src", "script-src-elem", "style-src-elem"];
        const stopped = () => page.evaluate(() => [...window.stopped].sort());
        await until(async () => assert.deepEqual(await stopped(), expected));
        page.removeAllListeners("console");
        page.faults = [];
    }
});
