// Snapshots: their pixels, the view parameters, their headers and their errors.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
    assertSamePicture, assertSnapshot, colourAt, crop, decodePng, makePicture, output, paste, solidPicture, until,
} from "../support/index.js";
import { HEIGHT, WIDTH, desktopFor, screenPicture, seqOf, stillServerFor } from "./server-support.js";

const whole = screenPicture(1);
const sizeOf = ({ width, height }) => `${width}x${height}`;
const decodeJpeg = async (input) => decodePng(await output("convert", ["-", "png:-"], { input }));

test("a snapshot is never stale, even under a cap of one capture a second", async (t) => {
    const { painter, server } = await desktopFor(t, ["--fps", 1]);
    const picture = screenPicture(1);
    await assertSnapshot(server, picture);
    for (let round = 1; round <= 100; round++) {
        const colour = round * 0x020301;
        await painter.fill({ x: 3 * round, y: round, width: 2, height: 2 }, colour);
        await assertSnapshot(server, paste(picture, solidPicture(2, 2, colour), 3 * round, round));
    }
});

test("after a snapshot, a small change is coded before the next is asked for", async (t) => {
    const { painter, server } = await desktopFor(t);
    const pngsCoded = async () => (await server.json("/stats")).stages_ms.png.count;
    await server.snapshot();
    await painter.fill({ x: 5, y: 5, width: 8, height: 16 }, 0x123456);
    await until(async () => (await pngsCoded()) === 2);
    assert.equal(colourAt(await server.snapshot(), 5, 5), 0x123456);
    assert.equal(await pngsCoded(), 2);
});

test("the first request gets a real picture, and best compression the same one", async (t) => {
    const server = await stillServerFor(t);
    assertSamePicture(await server.snapshot(), screenPicture(1));
    assertSamePicture(await server.snapshot("compression=best"), screenPicture(1));
});

test("crop, scale, box and gray shape the picture", async (t) => {
    const server = await stillServerFor(t);
    const area = { x: 7, y: 9, width: 130, height: 70 };
    assertSamePicture(await server.snapshot("crop=7,9,130,70"), crop(screenPicture(1), area));
    const doubled = makePicture(260, 140, (x, y) => colourAt(whole, 7 + (x >> 1), 9 + (y >> 1)));
    assertSamePicture(await server.snapshot("crop=7,9,130,70&scale=2"), doubled);

    for (const [query, size] of [
        ["crop=300,190,100,100", "20x10"],
        ["scale=0.5", "160x100"],
        ["width=80", "80x50"],
        ["width=80&height=25", "40x25"],
        ["width=5000", "320x200"],
        ["scale=0.0001", "1x1"],
    ])
        assert.equal(sizeOf(await server.snapshot(query)), size, query);

    const luma = (x, y) => {
        const [red, green, blue] = whole.data.subarray(4 * (y * WIDTH + x));
        return Math.round(0.299 * red + 0.587 * green + 0.114 * blue) * 0x010101;
    };
    for (const query of ["gray=1", "gray", "gray=YES&compression=best"]) {
        const png = await server.bytes(`/snapshot.png?${query}`);
        assert.equal(png[25], 0, "the PNG's colour type");
        assertSamePicture(decodePng(png), makePicture(WIDTH, HEIGHT, luma), { tolerance: 1 });
    }
});

test("flags are defaults, and any size in a request replaces them", async (t) => {
    const server = await stillServerFor(t, ["--scale", 0.5, "--gray"]);
    assert.equal(sizeOf(await server.snapshot()), "160x100");
    assert.equal(sizeOf(await server.snapshot("height=20")), "32x20");
    assertSamePicture(await server.snapshot("scale=1&gray=off"), screenPicture(1));
});

test("the ETag follows the view's pixels, and the sequence number the screen's", async (t) => {
    const { painter, server } = await desktopFor(t);
    const path = "/snapshot.png?crop=10,20,30,40";
    const first = await server.fetch(path);
    const tag = first.headers.get("etag");
    assert.equal(first.headers.get("content-type"), "image/png");
    assert.equal(first.headers.get("x-source-rect"), "10,20,30,40");
    assert.match(first.headers.get("x-frame-time"), /^\d{10}\.\d{6}$/);
    const again = (tags) => server.fetch(path, { headers: { "If-None-Match": tags } });
    assert.equal((await again(`"1", W/${tag}`)).status, 304);
    assert.equal(seqOf(await again(tag)), seqOf(first));

    await painter.fill({ x: 45, y: 20, width: 5, height: 5 }, 0x123456);
    const beside = await again(tag);
    assert.equal(beside.status, 304);
    assert.ok(Number(seqOf(beside)) > Number(seqOf(first)));

    await painter.fill({ x: 10, y: 20, width: 1, height: 1 }, 0x123456);
    const changed = await again(tag);
    assert.equal(changed.status, 200);
    await painter.put(screenPicture(1));
    const tags = [first, changed, await again(tag)].map(({ headers }) => headers.get("etag"));
    assert.equal(new Set(tags).size, 3);
});

test("a picture is coded once, however many ask for it", async (t) => {
    const server = await stillServerFor(t);
    for (const path of ["/snapshot.png", "/snapshot.jpg"])
        await Promise.all(Array.from({ length: 20 }, () => server.bytes(path)));
    const { png, jpeg } = (await server.json("/stats")).stages_ms;
    assert.deepEqual([png.count, jpeg.count], [1, 1]);
});

test("JPEG has a quality, and answers on mjpg-streamer's and ustreamer's routes", async (t) => {
    const flat = solidPicture(WIDTH, HEIGHT, 0xff8000);
    const { painter, server } = await desktopFor(t);
    const [rough, fine] = await Promise.all(
        [10, 100].map((quality) => server.bytes(`/snapshot.jpg?quality=${quality}`)),
    );
    assert.ok(rough.length < fine.length / 2);
    await painter.put(flat);
    const jpeg = await server.bytes("/snapshot.jpg");
    assertSamePicture(await decodeJpeg(jpeg), flat, { tolerance: 2 });
    for (const path of ["/snapshot", "/?action=snapshot", "/snapshot.jpg?quality=85"]) {
        const response = await server.fetch(path);
        assert.equal(response.headers.get("content-type"), "image/jpeg");
        assert.deepEqual(Buffer.from(await response.arrayBuffer()), jpeg);
    }
});

test("a route may be joined to the printed URL, final slash and all", async (t) => {
    const server = await stillServerFor(t, ["--token", "secret"]);
    assertSamePicture(decodePng(await server.bytes("//snapshot.png?token=secret")), whole);
    await server.refusal("//snapshot.png", 401);
});

test("unknown parameters are named, and stay text", async (t) => {
    const server = await stillServerFor(t);
    const ignored = async (query) =>
        (await server.fetch(`/snapshot.png?${query}`)).headers.get("x-ignored");
    assert.equal(await ignored("scale=1&token=x"), null);
    assert.equal(await ignored("_=1&scale=1&zoom=2&fps=5"), "_, zoom, fps");
    assert.equal(await ignored("a%0d%0aSet-Cookie:%20b=1"), "a%0D%0ASet-Cookie%3A%20b");
    assert.equal(await ignored(`${"x".repeat(2000)}&y`), "y");
});

test("a bad request is told what is wrong", async (t) => {
    const server = await stillServerFor(t);
    for (const [path, status, message] of [
        ["/snapshot.png?scale=5", 400, /scale.*at most 4/],
        ["/snapshot.png?scale=%ff%22", 400, /scale/],
        ["/snapshot.png?crop=1,2,3", 400, /crop.*X,Y,W,H/],
        ["/snapshot.png?crop=320,0,5,5", 400, /crop/],
        ["/snapshot.png?gray=maybe", 400, /gray/],
        ["/snapshot.png?compression=none", 400, /fast or best/],
        ["/snapshot.png?stable=1&timeout=300001", 400, /timeout.*300000/],
        ["/snapshot.png?after=-1", 400, /after/],
        ["/snapshot.jpg?quality=0", 400, /quality.*1 to 100/],
        ["/stream?fps=0", 400, /fps/],
        ["/stream?crop=999,999,1,1", 400, /crop/],
        ["/histogram?dark_below=300", 400, /dark_below/],
        ["/?action=command", 400, /snapshot or stream/],
        ["/snapshot.png?window=0x1234", 404, /window/],
        ["/snapshot.png?monitor=HDMI-9", 404, /HDMI-9/],
        ["/replay", 404, /--history/],
        ["/snapshot.gif", 404, /\/snapshot\.png/],
        ["/diff", 405, /POST/],
    ])
        assert.match(await server.refusal(path, status), message);
    const post = await server.fetch("/stats", { method: "POST", body: "x" });
    assert.deepEqual([post.status, post.headers.get("allow")], [405, "GET, HEAD, OPTIONS"]);
    assert.equal((await server.json("/stats")).views, 0);
});
