"""A private display with a server, from `tilecast run`."""

from __future__ import annotations

import atexit
import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from contextlib import ExitStack

from .errors import Error, RecordingWarning
from .installation import find_program
from .screen import Screen

# The run's command. It ends with its standard input, and so with this process, however that ends.
# Unless it is told that all went well, it fails, so that --keep=failed keeps the recording.
STAND_IN = (
    "import json,os,sys; print(json.dumps(dict(os.environ)), flush=True); "
    "sys.exit(sys.stdin.readline().strip() != 'passed')"
)
VIEWER_LINE = re.compile(r"^tilecast: viewer: (\S+)\n", re.MULTILINE)


class Run:
    """`with Run("--size=800x600") as run:` takes the flags of `tilecast run`."""

    screen: Screen
    environment: dict[str, str]
    """All the variables for a program that is to draw on this screen."""
    viewer_url: str | None = None
    """With --listen, where to watch it."""

    def __init__(self, *flags: str) -> None:
        command = [find_program(), "run", *flags, "--", sys.executable, "-IS", "-c", STAND_IN]
        self._owner = os.getpid()
        self._programs = ExitStack()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (finish closes it)
        # In a session of its own, Ctrl-C leaves the display to those who are still tidying up.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
        )
        assert self._process.stdout
        line = self._process.stdout.readline()
        if not line:
            raise Error(self.finish(failed=True))
        atexit.register(self._close_at_exit)
        self.environment = json.loads(line)
        self.screen = Screen(
            self.environment["TILECAST_URL"], self.environment["TILECAST_URL_TOKEN"]
        )
        self.screen._launcher.run_environment = self.environment
        self._programs.enter_context(self.screen._launcher.scope())
        log = os.pread(self._log.fileno(), 65536, 0).decode(errors="replace")
        if announced := VIEWER_LINE.search(log):
            self.viewer_url = announced[1]
            print(announced[0].strip(), file=sys.stderr)

    def finish(self, failed: bool, *, lingers: bool = False) -> str:
        """As `close`, but it gives what `tilecast run` has logged, and does not warn.

        A run that `lingers` ends only after this process. That is for a process with a toolkit
        on the display, since Xlib exits with status 1 when its display goes.
        """
        if self._log.closed or os.getpid() != self._owner:
            return ""
        atexit.unregister(self._close_at_exit)
        outcome = b"failed" if failed else b"passed"
        with self._log, self._programs:  # they show until the recording has ended
            if lingers and self._process.poll() is None:
                assert self._process.stdin
                os.write(os.dup(self._process.stdin.fileno()), outcome)  # the kernel closes it
            else:
                self._process.communicate(outcome + b"\n")
            self._log.seek(0)
            log = VIEWER_LINE.sub("", self._log.read().decode(errors="replace")).strip()
        if not log and self._process.returncode not in (None, int(failed)):
            return f"tilecast run ended early, with status {self._process.returncode}"
        return log

    def close(self, failed: bool = False) -> None:
        """Returns once all has ended, and any recording is written.

        `failed` is for --keep=failed. If anything went wrong, a RecordingWarning says what.
        """
        if log := self.finish(failed):
            warnings.warn(log, RecordingWarning, stacklevel=2)

    def _close_at_exit(self) -> None:
        self.close(failed=True)

    def __enter__(self) -> Run:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        self.close(failed=kind is not None)
