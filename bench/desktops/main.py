"""Desktops that are driven: python3 bench/desktops/main.py BUILD [one] [many]

A step is a key and a PNG. Each PNG must show that the program has had every key so far.
docs/performance.md has the method.
"""

from __future__ import annotations

import argparse
import itertools
import multiprocessing
import os
import re
import resource
import statistics
import string
import subprocess
import sys
import time
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from screenshots import SCREEN_WIDTH, check_whole, keys_shown, need
from stacks import SMALL_WIDTH, Desktop, Peers, Step, Tilecast

CHECKED_WHOLE_EVERY = 500
MB = 1e6


class Tally(NamedTuple):
    step_s: list[float]
    png_bytes: int
    own_cpu_s: float
    children_cpu_s: float


class Usage(NamedTuple):
    """By the names of the processes."""

    cpu_ms: Counter[str]
    pss_kb: Counter[str]
    rss_kb: Counter[str]


def family_of(pid: int, parents: dict[int, int]) -> list[int]:
    children = [child for child, parent in parents.items() if parent == pid]
    return [pid, *itertools.chain.from_iterable(family_of(child, parents) for child in children)]


def usage_of(desktops: Sequence[Desktop]) -> Usage:
    stats = {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            name, _, rest = (folder / "stat").read_text().partition("(")[2].rpartition(")")
        except OSError:  # it has ended
            continue
        is_ours = name.startswith(("tilecast", "run-probe"))
        stats[int(folder.name)] = "tilecast" if is_ours else name, rest.split()
    parents = {pid: int(fields[1]) for pid, (_, fields) in stats.items()}
    usage = Usage(Counter(), Counter(), Counter())
    for process in itertools.chain.from_iterable(desktop.processes for desktop in desktops):
        for pid in family_of(process.pid, parents):
            name, fields = stats[pid]
            ticks = int(fields[11]) + int(fields[12])
            usage.cpu_ms[name] += 1000 * ticks // os.sysconf("SC_CLK_TCK")
            maps = Path(f"/proc/{pid}/smaps").read_text()
            for label, sizes in ("Pss", usage.pss_kb), ("Rss", usage.rss_kb):
                sizes[name] += sum(map(int, re.findall(rf"^{label}: +(\d+)", maps, re.MULTILINE)))
    return usage


@contextmanager
def started(kind: type[Desktop], build: Path, count: int) -> Iterator[list[Desktop]]:
    desktops = [kind(build, number) for number in range(count)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        starts = [pool.submit(desktop.start) for desktop in desktops]
    try:
        for start in starts:
            start.result()
        yield desktops
    finally:
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(Desktop.stop, desktops))


def take_steps(step: Step, width: int, keys_before: int = 0) -> Iterator[tuple[float, int]]:
    """Yields the time and the size of each."""
    for count in itertools.count(keys_before + 1):
        began = time.perf_counter()
        png = step(string.ascii_lowercase[count % 26])
        took_s = time.perf_counter() - began
        shown = keys_shown(png, width)
        need(shown == count, f"the PNG after key {count} shows {shown} keys")
        if count % CHECKED_WHOLE_EVERY == 1:
            check_whole(png)
        yield took_s, len(png)


def cpu_s(who: int) -> float:
    return sum(resource.getrusage(who)[:2])


def tally_until(steps: Iterator[tuple[float, int]], end_s: float) -> Tally:
    """Of the steps that end before that time."""
    own_s, children_s = cpu_s(resource.RUSAGE_SELF), cpu_s(resource.RUSAGE_CHILDREN)
    tally = Tally([], 0, 0, 0)
    for took_s, size in steps:
        if time.monotonic() > end_s:
            break
        tally.step_s.append(took_s)
        own_so_far_s = cpu_s(resource.RUSAGE_SELF) - own_s
        tally = Tally(
            tally.step_s, size, own_so_far_s, cpu_s(resource.RUSAGE_CHILDREN) - children_s
        )
    return tally


def drive(desktop: Desktop, pipe: Connection) -> None:
    """In a process of its own: it says when it is ready, and is told when to end."""
    try:
        steps = take_steps(desktop.connect(), desktop.png_width)
        next(steps)
        pipe.send(None)
        pipe.send(tally_until(steps, pipe.recv()))
    except (RuntimeError, OSError, zlib.error, subprocess.SubprocessError) as problem:
        pipe.send(f"desktop {desktop.number}: {problem}")


def receive(pipe: Connection) -> Any:
    message = pipe.recv()
    need(not isinstance(message, str), message)
    return message


def drive_all(desktops: Sequence[Desktop], seconds: float) -> tuple[list[Tally], Usage, Usage]:
    """Also gives their usage before and after."""
    context = multiprocessing.get_context("fork")
    pipes = []
    for desktop in desktops:
        near, far = context.Pipe()
        context.Process(target=drive, args=(desktop, far), daemon=True).start()
        far.close()
        pipes.append(near)
    for pipe in pipes:
        receive(pipe)
    before, end_s = usage_of(desktops), time.monotonic() + seconds
    for pipe in pipes:
        pipe.send(end_s)
    return [receive(pipe) for pipe in pipes], before, usage_of(desktops)


def report(work: str, result: str, targets: str = "") -> None:
    print(f"{work:52} {result:64} {targets}".rstrip(), flush=True)


def shares(parts: Counter[str], divisor: float, unit: str) -> str:
    listed = ", ".join(f"{name} {part / divisor:.3g}" for name, part in parts.most_common())
    return f"{sum(parts.values()) / divisor:.3g} {unit} ({listed})"


def many(options: argparse.Namespace) -> None:
    for kind in Tilecast, Peers:
        with started(kind, options.build, options.count) as desktops:
            tallies, before, after = drive_all(desktops, options.seconds)
        times = sorted(took_s for tally in tallies for took_s in tally.step_s)
        need(bool(times), "no step has ended in time")
        cpu_ms = after.cpu_ms - before.cpu_ms
        cpu_ms["xdotool and scrot"] = round(1000 * sum(each.children_cpu_s for each in tallies))
        cpu_ms["driver"] = round(1000 * sum(each.own_cpu_s for each in tallies))
        targets = "must 5,000, aim 10,000, on 16 cores" if kind is Tilecast else ""
        print(f"{options.count} desktops on {len(os.sched_getaffinity(0))} cores: {kind.name}")
        report("  steps a second", f"{len(times) / options.seconds:,.0f}", targets)
        median_ms, slow_ms = (1000 * times[int(len(times) * share)] for share in (0.5, 0.99))
        report("  a step", f"{median_ms:.1f} ms, p99 {slow_ms:.1f} ms")
        report(
            "  its PNG",
            f"{kind.png_width} wide, {max(each.png_bytes for each in tallies) / 1000:.0f} kB",
        )
        report("  its processor time", shares(+cpu_ms, len(times), "ms"))
        report("  memory of a desktop, PSS", shares(after.pss_kb, options.count * MB / 1024, "MB"))


def median_step_ms(step: Step, width: int, count: int, keys_before: int = 0) -> float:
    steps = itertools.islice(take_steps(step, width, keys_before), count)
    return 1000 * statistics.median(took_s for took_s, _ in steps)


def one(options: argparse.Namespace) -> None:
    import tilecast  # `many` runs without it

    with started(Peers, options.build, 1) as [peer]:
        peer_ms = median_step_ms(peer.connect(), peer.png_width, 31)
    with started(Tilecast, options.build, 1) as [ours]:
        assert isinstance(ours, Tilecast)
        screen = tilecast.Screen(ours.url, ours.token)

        def step(key: str) -> bytes:
            return screen.actions().key(key).snapshot(width=SMALL_WIDTH, stable=0, idle=False).png

        rounds = 1000
        for done, (label, way) in enumerate({"HTTP": ours.connect(), "Python": step}.items()):
            ms = median_step_ms(way, SMALL_WIDTH, rounds, done * rounds)
            result = f"{ms:.2f} ms; xdotool and scrot {peer_ms:.0f} ms: {peer_ms / ms:.0f}x"
            report(f"a key and a PNG 1280 wide, by {label}", result, "must 15x, aim 30x")
        post = ours.poster()
        for width in 5 * (SCREEN_WIDTH, SMALL_WIDTH):
            click = f'[{{"do": "click", "x": {width // 3}, "y": 99}}, {{"do": "key", "keys": "a"}}]'
            check_whole(post(f"/input.png?width={width}", click))
        usage = usage_of([ours])
        report(
            "memory then, PSS", shares(usage.pss_kb, MB / 1024, "MB"), "tilecast: must 30, aim 20"
        )
        report("memory then, RSS", shares(usage.rss_kb, MB / 1024, "MB"))


def main() -> None:
    benchmarks = {"one": one, "many": many}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="has tilecast and bench/live/notepad")
    parser.add_argument("names", nargs="+", choices=list(benchmarks))
    parser.add_argument("--count", type=int, default=100, help="of desktops")
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    try:
        for name in options.names:
            benchmarks[name](options)
    except RuntimeError as problem:
        sys.exit(str(problem))


if __name__ == "__main__":
    main()
