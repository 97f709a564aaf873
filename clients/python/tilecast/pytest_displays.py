"""Which display the tests of a pytest process, and those of its xdist workers, draw on."""

from __future__ import annotations

import ctypes
import os
import re
import socket
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import pytest

from .errors import Error
from .run import Run
from .screen import Screen

X_FIRST_PORT = 6000
OPENED_TOO_EARLY = (
    "Something that was imported, such as pyautogui or Gtk, opened the display {display} before "
    "tilecast started the private one, and would act there and not on `screen`. Start the private "
    "display first: use `pytest --tilecast`, or if a plugin imports it, `tilecast run -- pytest`."
)
DISPLAY_CHANGED = (
    "`screen` shows the display {watched}, but DISPLAY has been changed to {present}, where "
    "programs now draw. xvfb-run, pytest-xvfb and PyVirtualDisplay do that. Leave them out: "
    "`tilecast run -- pytest` and `pytest --tilecast` give the tests a private display."
)
NO_DESKTOP = "The tests ask for a desktop: add --desktop to the `tilecast run` around pytest."


class OpenedTooEarly(Error):
    """This process is connected to another display."""


def _peers() -> Iterator[bytes]:
    """The address at the other end of each socket of this process."""
    # A socket object would apply Python's default timeout to a descriptor that is not ours.
    getpeername = ctypes.CDLL(None).getpeername
    for entry in Path("/proc/self/fd").iterdir():
        address, size = ctypes.create_string_buffer(128), ctypes.c_uint(128)
        if getpeername(int(entry.name), address, ctypes.byref(size)) == 0:
            yield address.raw


def connected_display() -> str | None:
    """An X or Wayland display to which this process has a connection."""
    display = os.environ.get("DISPLAY", "")
    remote = re.fullmatch(r".+:(\d+)(\.\d+)?", display)
    for address in _peers():
        family, port = struct.unpack_from("H", address)[0], int.from_bytes(address[2:4], "big")
        if family != socket.AF_UNIX:
            if remote and port == X_FIRST_PORT + int(remote[1]):
                return display
        elif found := re.search(rb"/\.X11-unix/X(\d+)\0|/(wayland-\d+)\0", address):
            return f":{int(found[1])}" if found[1] else found[2].decode()
    return None


@contextmanager
def _variables(wanted: Mapping[str, str]) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ.keys() - wanted.keys():
            patch.delenv(name)
        for name, value in wanted.items() - os.environ.items():
            patch.setenv(name, value)
        yield


def _is_named(variable: str) -> bool:
    return bool(os.environ.get(variable, "").strip())


def _flags_of_run() -> list[str]:
    return os.environ.get("TILECAST_RUN_FLAGS", "").splitlines()


class Displays:
    """One for each process."""

    def __init__(self, artifacts: Path) -> None:
        self.screen: Screen | None = None
        self.logs: list[str] = []
        """What the runs that have ended said of their troubles."""
        self.recordings: list[str] = []
        """Those that they have kept."""
        self._artifacts = artifacts
        self._own: Run | None = None
        self._runs: list[tuple[Run, Path | None]] = []
        self._keeps_always = False
        self._cleanup = ExitStack()
        self._watched = os.environ.get("TILECAST_RUN_DISPLAY") or os.environ.get("DISPLAY")
        with suppress(Error, ValueError):  # open_screen reports a bad URL
            self.screen = Screen()

    @property
    def is_private(self) -> bool:
        """Whether the screen is that of a `tilecast run`, ours or one around us."""
        return bool(self.screen) and _is_named("TILECAST_RUN_DISPLAY")

    def open_screen(self, worker_id: str | None = None) -> Screen:
        if not self.screen and _is_named("TILECAST_URL"):
            self.screen = Screen()
        return self.screen or self.start_private(worker_id)

    @property
    def viewer_url(self) -> str | None:
        return self._own.viewer_url if self._own else None

    def provide(self, flags: Sequence[str]) -> None:
        """Starts a private display with these flags of `tilecast run`, unless there is one."""
        if not self.is_private:
            self.start_private(flags=flags)
        elif "--desktop" in flags and "--desktop=1" not in _flags_of_run():
            raise Error(NO_DESKTOP)

    def start_private(self, worker_id: str | None = None, flags: Sequence[str] = ()) -> Screen:
        if display := connected_display():
            raise OpenedTooEarly(OPENED_TOO_EARLY.format(display=display))
        run = self._own = self._start(flags, worker_id)
        self._cleanup.enter_context(_variables(run.environment))
        self.screen, self._watched = run.screen, run.environment["DISPLAY"]
        return run.screen

    def start_for_workers(self, specs: Sequence[Any]) -> None:
        """A worker starts with its display's variables, as if in a `tilecast run` of its own."""
        flags = [*_flags_of_run(), "--auto-servernum"]
        records = any(flag.startswith("--output=") for flag in flags)
        keep = [flag for flag in flags if flag.startswith("--keep=")]
        self._keeps_always = (
            records and "failed" not in (keep or [os.environ.get("TILECAST_KEEP", "")])[-1].lower()
        )
        for spec in specs:
            if spec.popen and not spec.via:
                spec.env.update(self._start(flags, spec.id).environment)

    def recording_of(self, worker_id: str) -> Path:
        return self._artifacts / f"worker-{worker_id}.html"

    def _start(self, flags: Sequence[str], worker_id: str | None) -> Run:
        recording = self.recording_of(worker_id) if worker_id else None
        if recording:
            if not self._artifacts.exists():
                self._cleanup.callback(self._remove_empty_artifacts)
            keep = "always" if self._keeps_always else "failed"
            flags = [*flags, f"--output={recording}", f"--keep={keep}"]
        run = Run(*flags)
        self._runs.append((run, recording))
        return run

    def _remove_empty_artifacts(self) -> None:
        with suppress(OSError):
            self._artifacts.rmdir()

    def find_change_of_display(self) -> str | None:
        """Words for it, if programs would no longer draw on the screen."""
        present = os.environ.get("DISPLAY")
        if not self._watched or not present or present in (self._watched, f"{self._watched}.0"):
            return None
        return DISPLAY_CHANGED.format(watched=self._watched, present=present)

    def close(self, failed: bool = True) -> None:
        while self._runs:
            run, recording = self._runs.pop()
            if log := run.finish(failed, lingers=run is self._own and bool(connected_display())):
                self.logs.append(log)
            if recording and (failed or self._keeps_always):
                self.recordings.append(str(recording))
        self._cleanup.close()
