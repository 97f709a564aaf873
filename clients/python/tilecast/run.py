"""A private display with a server, from `tilecast run`."""

from __future__ import annotations

import importlib.metadata
import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress

from .errors import Error
from .screen import Screen

# The run's command. It ends with its standard input, and so with this process, however that ends.
STAND_IN = (
    "import json,os,sys; print(json.dumps(dict(os.environ)), flush=True); sys.stdin.readline()"
)


def find_program() -> str:
    """The one that was installed with this package, or else the one on the PATH."""
    with suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files("tilecast") or []:
            if file.name == "tilecast" and (installed := shutil.which(str(file.locate()))):
                return installed
    if on_path := shutil.which("tilecast"):
        return on_path
    raise Error("the program tilecast is not on the PATH: install it, or the wheel that holds it")


class Run:
    """`with Run("--size=800x600") as run:` takes the flags of `tilecast run`."""

    screen: Screen
    environment: dict[str, str]
    """All the variables for a program that is to draw on this screen."""

    def __init__(self, *flags: str) -> None:
        command = [find_program(), "run", *flags, "--", sys.executable, "-IS", "-c", STAND_IN]
        with tempfile.TemporaryFile() as log:
            # In a session of its own, Ctrl-C leaves the display to those who are still tidying up.
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
            assert self._process.stdout
            line = self._process.stdout.readline()
            if not line:
                self.close()
                log.seek(0)
                raise Error(log.read().decode(errors="replace").strip())
        self.environment = json.loads(line)
        self.screen = Screen(
            self.environment["TILECAST_URL"], self.environment["TILECAST_URL_TOKEN"]
        )

    def close(self) -> None:
        """Returns once all has ended, and any recording is written."""
        if self._process.returncode is None:
            self._process.communicate(b"\n")

    def __enter__(self) -> Run:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
