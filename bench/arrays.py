"""Arrays from Python, timed to `bytes`: python3 bench/arrays.py CORPUS [cpu] [gpu]

docs/performance.md has the method. Each result is checked before it is timed.
"""

from __future__ import annotations

import importlib
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import tilecast

cv2: Any = importlib.import_module("cv2")
numpy: Any = importlib.import_module("numpy")

FRAME_S = 0.0005
SCENE_SIZE = (1080, 1920)


def median_ms(work: Callable[[], object], runs: int = 60) -> float:
    times = []
    for _ in range(runs + 2):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times[2:])


def report(work: str, result: str, targets: str = "") -> None:
    print(f"{work:58} {result:52} {targets}", flush=True)


def load(path: Path) -> Any:
    return numpy.ascontiguousarray(cv2.imread(str(path))[..., ::-1])


def insist_same(png: bytes, picture: Any) -> None:
    decoded = cv2.imdecode(numpy.frombuffer(png, "uint8"), cv2.IMREAD_COLOR)
    if not numpy.array_equal(decoded[..., ::-1], picture):
        sys.exit("a PNG differs from its array")


def race_opencv(corpus: Path) -> None:
    cv2.setNumThreads(1)
    for folder in ("screens", "desktops", "photos"):
        ours_ms = theirs_ms = our_bytes = their_bytes = worst = 0.0
        for path in sorted((corpus / folder).glob("*.png")):
            picture = load(path)
            ours = partial(tilecast.encode_png, picture, threads=1)
            theirs = partial(cv2.imencode, ".png", cv2.imread(str(path)))
            insist_same(ours(), picture)
            ours_ms += median_ms(ours, 9)
            theirs_ms += median_ms(theirs, 3)
            sizes = len(ours()), len(theirs()[1])
            our_bytes, their_bytes = our_bytes + sizes[0], their_bytes + sizes[1]
            worst = max(worst, sizes[0] / sizes[1])
        result = f"{theirs_ms / ours_ms:.1f}x, {our_bytes / their_bytes:.2f} of its bytes"
        result += f" ({worst:.2f} at worst)"
        report(f"NumPy on one core against cv2.imencode: {folder}", result, "must 5x, aim 10x")


def time_encoding(corpus: Path, torch: Any) -> None:
    desktop = load(corpus / "desktop-4k.png")
    tensor = torch.from_numpy(desktop).cuda()
    floats = (tensor.permute(2, 0, 1) / 255).contiguous()
    for name, array in (("uint8", tensor), ("float32, channels first", floats)):
        insist_same(tilecast.encode_png(array), desktop)
        took_ms = median_ms(partial(tilecast.encode_png, array))
        report(f"4K desktop to PNG: {name}", f"{took_ms:.3f} ms", "must 1.0, aim 0.6")

    encode_jpeg = importlib.import_module("torchvision.io").encode_jpeg
    crops = []
    for path in sorted((corpus / "photos").glob("*.png")):
        photo = cv2.resize(load(path), SCENE_SIZE[::-1], interpolation=cv2.INTER_AREA)
        tensor = torch.from_numpy(photo).cuda()
        insist_same(png := tilecast.encode_png(tensor), photo)
        took_ms = median_ms(partial(tilecast.encode_png, tensor))
        planes = tensor.permute(2, 0, 1).contiguous()
        jpeg_ms = median_ms(lambda planes=planes: encode_jpeg(planes).cpu().numpy().tobytes())  # type: ignore[misc]
        result = f"{took_ms:.3f} ms, {len(png) / 1e6:.1f} MB; torchvision's JPEG {jpeg_ms:.3f} ms"
        report(f"1080p photograph to PNG: {path.stem}", result, "must 0.8, aim 0.4")
        crops += [
            photo[y : y + 128, x : x + 128] for y in range(0, 953, 128) for x in range(0, 1920, 128)
        ]

    batch = torch.from_numpy(numpy.stack(crops[:256])).cuda()
    for png, crop in zip(tilecast.encode_png(batch), crops):
        insist_same(png, crop)
    took_ms = median_ms(partial(tilecast.encode_png, batch))
    report(f"{len(batch)} photographs of 128x128", f"{took_ms:.3f} ms", "must 8, aim 2")


def scrolling_desktop(corpus: Path, torch: Any) -> list[Any]:
    """4K frames in which a window of 1920x1080 scrolls by 12 rows each."""
    desktop = torch.from_numpy(load(corpus / "desktop-4k.png")).cuda()
    frames = [desktop.clone() for _ in range(90)]
    for number, frame in enumerate(frames):
        frame[500:1580, 900:2820] = desktop[500:1580, 900:2820].roll(-12 * number, 0)
    return frames


def time_serving(corpus: Path, torch: Any) -> None:
    frames, seconds = scrolling_desktop(corpus, torch), 1.0
    with tempfile.TemporaryDirectory() as folder:
        seen = Path(folder, "seen.tcs.gz")
        with tilecast.serve(listen=0, fps=1000) as screen:
            screen.show(frames[0])
            report(
                "show of a 4K tensor, with no viewer",
                f"{median_ms(partial(screen.show, frames[1])):.3f} ms",
            )
            client = subprocess.Popen(
                ["curl", "-sN", "-H", "Accept-Encoding: gzip", "-o", seen, screen.url + "stream"]
            )
            while not seen.exists():
                time.sleep(0.01)
            times: list[float] = []
            end = time.perf_counter() + seconds
            while (began := time.perf_counter()) < end:
                screen.show(frames[len(times) % len(frames)])
                times.append(time.perf_counter() - began)
                while time.perf_counter() < began + FRAME_S:  # busy, as a simulation is
                    pass
            screen.mark("end")
        client.wait()
        count = 0
        for last in tilecast.read(seen):
            count += 1
            pixels = last
    if not numpy.array_equal(pixels, frames[(len(times) - 1) % len(frames)].cpu()):
        sys.exit("the client's last picture is not the last frame")
    result = (
        f"{1000 * statistics.median(times):.3f} ms, {1000 * statistics.mean(times):.3f} on average"
    )
    report("show of a 4K tensor, with one viewer", result, "must 0.2, aim 0.05")
    report(
        "4K desktop from show to curl, with gzip",
        f"{(count - 1) / seconds:.0f} fps",
        "must 120, aim 500",
    )


def main(corpus: str, *parts: str) -> None:
    if "cpu" in parts:
        race_opencv(Path(corpus))
    if "gpu" in parts:
        torch = importlib.import_module("torch")
        time_encoding(Path(corpus), torch)
        time_serving(Path(corpus), torch)


if __name__ == "__main__":
    main(*sys.argv[1:])
