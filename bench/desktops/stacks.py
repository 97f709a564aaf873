"""The two ways to have a 1080p desktop that can be driven and watched."""

from __future__ import annotations

import itertools
import socket
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from os import environ
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from screenshots import SCREEN_WIDTH, keys_shown, need

SIZE = "1920x1080"
SMALL_WIDTH = 1280
FIRST_DISPLAY = 5000
FIRST_VNC_PORT = 21000
SCREENSHOTS_MAX = 20

Step = Callable[[str], bytes]
"""Presses that key, and gives a PNG."""


@dataclass
class Desktop:
    build: Path
    number: int
    processes: list[subprocess.Popen[str]] = field(default_factory=list)
    name = ""
    png_width = 0

    def spawn(self, *command: object, **options: Any) -> None:
        words = list(map(str, command))
        self.processes.append(subprocess.Popen(words, stdout=subprocess.PIPE, text=True, **options))

    def read_line(self) -> str:
        """From the process that was started last."""
        process = self.processes[-1]
        line = process.stdout.readline() if process.stdout else ""
        need(line != "", f"{process.args!r} did not start")
        return line.strip()

    def start(self) -> None:
        raise NotImplementedError

    def connect(self) -> Step:
        raise NotImplementedError

    def stop(self) -> None:
        for process in reversed(self.processes):
            process.terminate()
            process.communicate()


class Tilecast(Desktop):
    """`tilecast run` with its defaults, but with no D-Bus, which the other has not either."""

    name = "tilecast"
    png_width = SMALL_WIDTH

    def start(self) -> None:
        script = 'echo "$TILECAST_URL $TILECAST_URL_TOKEN"; exec "$0"'
        run = [self.build / "tilecast", "run", "--size", SIZE, "--session-bus", "shared", "--"]
        self.spawn(*run, "sh", "-c", script, self.build / "bench/live/notepad")
        self.url, self.token = self.read_line().split()
        self.read_line()

    def poster(self) -> Callable[[str, str], bytes]:
        """A connection that stays open. http.client would cost as much as the server."""
        address = urlsplit(self.url)
        connection = socket.create_connection((address.hostname, address.port or 0))
        replies = connection.makefile("rb")

        def post(target: str, body: str) -> bytes:
            connection.sendall(
                f"POST {target} HTTP/1.1\r\nHost: {address.netloc}\r\n"
                f"Authorization: Bearer {self.token}\r\n"
                f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            status, length = replies.readline(), 0
            while line := replies.readline().strip():
                if line.startswith(b"Content-Length:"):
                    length = int(line.split()[1])
            reply = replies.read(length)
            need(b" 200 " in status, f"{status!r}: {reply[:300]!r}")
            return reply

        return post

    def connect(self) -> Step:
        post = self.poster()
        target = f"/input.png?width={SMALL_WIDTH}&stable=0&idle=0&react=10000"
        return lambda key: post(target, f'[{{"do": "key", "keys": "{key}"}}]')


class Peers(Desktop):
    """Xvfb, xdotool and scrot, with an x11vnc that nobody watches. The PNG is not scaled."""

    name = "xdotool, scrot and x11vnc"
    png_width = SCREEN_WIDTH

    def start(self) -> None:
        display = f":{FIRST_DISPLAY + self.number}"
        self.environment = {**environ, "DISPLAY": display}
        self.environment.pop("WAYLAND_DISPLAY", None)
        quiet = {"env": self.environment, "stderr": subprocess.DEVNULL}
        xvfb = f"Xvfb {display} -screen 0 {SIZE}x24 -noreset -nolisten tcp -displayfd 1"
        # Without -onetile, a hundred of them would use up the system's shared memory segments.
        vnc = f"x11vnc -localhost -nopw -forever -onetile -autoport {FIRST_VNC_PORT + self.number}"
        for command in xvfb.split(), [self.build / "bench/live/notepad"], vnc.split():
            self.spawn(*command, **quiet)
            self.read_line()

    def connect(self) -> Step:
        folder = tempfile.TemporaryDirectory()
        counts = itertools.count(1)

        def run(*command: str) -> None:
            subprocess.run(command, env=self.environment, check=True)

        def step(key: str) -> bytes:
            """Nothing waits for the program, so on a busy machine a screenshot can be too early."""
            file, count = Path(folder.name, "screen.png"), next(counts)
            run("xdotool", "key", "--delay", "0", key)
            for _ in range(SCREENSHOTS_MAX):
                run("scrot", "-o", str(file))
                png = file.read_bytes()
                if keys_shown(png, self.png_width) == count:
                    break
            return png

        return step
