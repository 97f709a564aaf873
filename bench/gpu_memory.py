"""The GPU memory of a 4K server, beyond a bare CUDA context: python3 bench/gpu_memory.py BUILD

Nothing else may be using the GPU.
"""

from __future__ import annotations

import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

WIDTH, HEIGHT = 3840, 2160
FRAMES = 4


def used_mib() -> int:
    query = ["nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    return int(subprocess.check_output(query))


def bare_context_mib() -> int:
    driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    before = used_mib()
    if driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0):
        sys.exit("CUDA cannot start")
    return used_mib() - before


def measure(build: Path, context_mib: int) -> None:
    """It runs inside `tilecast run`, while the whole screen changes 30 times a second."""

    url = os.environ["TILECAST_URL"]
    curl = ["curl", "-sSf", "--oauth2-bearer", os.environ["TILECAST_URL_TOKEN"]]

    def get(path: str) -> bytes:
        return subprocess.check_output([*curl, url + path])

    def report(work: str) -> None:
        time.sleep(1)
        print(f"{work:44} {used_mib() - context_mib:4} MiB   must 150, aim 100", flush=True)

    if b'"cuda"' not in get("/stats"):
        sys.exit("the server does not use the GPU")
    line = os.urandom(4 * WIDTH + 4 * FRAMES)
    frames = b"".join(line[4 * i : 4 * (i + WIDTH)] * HEIGHT for i in range(FRAMES))
    command = [f"{build}/bench/live/player", "30", "300"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as player:
        assert player.stdin
        assert player.stdout
        player.stdin.write(frames)
        player.stdin.close()
        player.stdout.readline()
        player.send_signal(signal.SIGUSR1)
        report("no client")
        with subprocess.Popen([*curl, "-o", os.devnull, url + "/stream"]) as stream:
            report("a stream")
            for label, query in ("and PNGs", ""), ("and PNGs 1280 wide", "?width=1280"):
                for _ in range(10):
                    get("/snapshot.png" + query)
                report(label)
            stream.terminate()


def main() -> None:
    if len(sys.argv) > 2:
        measure(Path(sys.argv[1]), int(sys.argv[2]))
        return
    idle_mib, context_mib = used_mib(), bare_context_mib()
    print(f"{'a bare context':44} {context_mib:4} MiB", flush=True)
    run = [f"{sys.argv[1]}/tilecast", "run", "--engine=cuda", f"--size={WIDTH}x{HEIGHT}", "--"]
    both_mib = idle_mib + 2 * context_mib  # this process keeps its own
    subprocess.run([*run, sys.executable, *sys.argv, str(both_mib)], check=True)


if __name__ == "__main__":
    main()
