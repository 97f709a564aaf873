"""Programs on the screen's display: started, waited for and ended."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from .connection import Connection
from .errors import Error, Timeout

if TYPE_CHECKING:
    from .actions import Command

OUTPUT_BYTES = 2000
POLL_S = 0.02
TERMINATE_GRACE_S = 2
HANDOVER_S = 2
"""For the window of an instance that was already running, after the new one has left it the job."""
IDLE_TIMEOUT_MS = 5000


class Exited(Error):
    """A launched program has exited before it showed its window."""


class Program(ABC):
    """What Screen.launch has started. A `with` block ends it."""

    def __init__(self, name: str, pid: int) -> None:
        self.name = name
        self.pid = pid
        self.window: int | None = None
        """The id of the window that was waited for."""
        self.was_terminated = False

    def __repr__(self) -> str:
        return f"<Program {self.name} {self.pid}>"

    @property
    @abstractmethod
    def status(self) -> int | None:
        """None until it exits. Then its exit status, or 128 plus the signal that killed it."""

    @property
    @abstractmethod
    def output(self) -> str:
        """The end of its standard output and error."""

    @property
    @abstractmethod
    def is_running(self) -> bool:
        """Whether it runs, or something that it has started in its process group does."""

    @abstractmethod
    def terminate(self) -> None:
        """Ends its process group: with SIGTERM, and after two seconds with SIGKILL."""

    def wait(self, timeout: int = 10000) -> int:
        """Waits that many milliseconds at most for it to exit, and gives its status."""
        deadline = time.monotonic() + timeout / 1000
        while (status := self.status) is None:
            if time.monotonic() > deadline:
                raise Timeout(self.describe(f"is still running after {timeout} ms"))
            time.sleep(POLL_S)
        return status

    def describe(self, what: str) -> str:
        """A sentence about it, followed by its output."""
        output = self.output.strip()
        return f"{self.name} {what}" + (f". Its output ends:\n{output}" if output else "")

    def __enter__(self) -> Program:
        return self

    def __exit__(self, *exception: object) -> None:
        self.terminate()


class _Remote(Program):
    """The server's child."""

    def __init__(self, connection: Connection, command: list[str]) -> None:
        self._connection = connection
        self._last: dict[str, Any] = {"running": True}
        super().__init__(command[0], _perform(connection, do="launch", command=command)["pid"])

    def _look(self) -> dict[str, Any]:
        if self._last["running"]:
            listed = self._connection.ask("GET", "/programs").json()["programs"]
            own = [program for program in listed if program["pid"] == self.pid]
            if not own:
                raise Error(f"the server no longer knows of {self.name}")
            self._last = own[-1]
        return self._last

    @property
    def status(self) -> int | None:
        status: int | None = self._look()["status"]
        return status

    @property
    def output(self) -> str:
        return str(self._look()["output"])

    @property
    def is_running(self) -> bool:
        return bool(self._look()["running"])

    def terminate(self) -> None:
        if self.is_running:
            self.was_terminated |= self.status is None
            _perform(self._connection, do="terminate", pid=self.pid)


class _Local(Program):
    """Our own child. The server is told of its start and its exit, for the recording."""

    def __init__(
        self,
        connection: Connection,
        command: list[str],
        environment: Mapping[str, str],
        folder: str | os.PathLike[str] | None,
    ) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._is_reported = False
        self._has_group = True
        self._last_output = b""
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (terminate closes it)
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=self._log,
                stderr=self._log,
                env=environment,
                cwd=folder,
                start_new_session=True,
            )
        except OSError as error:
            self._log.close()
            raise Error(f"cannot run {command[0]}: {error}") from None
        super().__init__(command[0], self._process.pid)
        self._tell({"event": "launch", "command": command[:1]})  # the rest may hold secrets
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        with suppress(ChildProcessError):
            os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT)
        while self.is_running:  # an empty group's id may pass to another
            time.sleep(1)

    def _tell(self, event: Mapping[str, object]) -> None:
        with suppress(Error):
            self._connection.ask("POST", "/event", body=json.dumps(event).encode())

    def _report(self, code: int) -> None:
        event = {"event": "exit", "program": self.name, "pid": self.pid, "output": self.output}
        event["status"] = _status_of(code)
        with suppress(ValueError):
            event["signal"] = signal.Signals(-code).name
        self._tell(event)

    @property
    def status(self) -> int | None:
        with self._lock:
            code = self._process.poll()
            if code is not None and not (self._is_reported or self.was_terminated):
                self._is_reported = True
                self._report(code)
        return None if code is None else _status_of(code)

    @property
    def output(self) -> str:
        with suppress(ValueError, OSError):  # it is closed
            size = os.fstat(self._log.fileno()).st_size
            start = max(size - OUTPUT_BYTES, 0)
            self._last_output = os.pread(self._log.fileno(), OUTPUT_BYTES, start)
        return self._last_output.decode(errors="ignore")

    def _signal(self, number: int) -> bool:
        try:
            if self._has_group:
                os.killpg(self.pid, number)
        except (ProcessLookupError, PermissionError):
            self._has_group = False
        return self._has_group

    @property
    def is_running(self) -> bool:
        return self.status is None or self._signal(0)

    def terminate(self) -> None:
        self.was_terminated |= self.status is None
        self._signal(signal.SIGTERM)
        self._signal(signal.SIGCONT)  # a stopped program would not get it
        deadline = time.monotonic() + TERMINATE_GRACE_S
        while self.is_running and time.monotonic() < deadline:
            time.sleep(POLL_S / 4)
        self._signal(signal.SIGKILL)
        self._has_group = False
        self._process.wait()
        self._last_output = self.output.encode()
        self._log.close()


def _status_of(returncode: int) -> int:
    """As a shell gives it."""
    return 128 - returncode if returncode < 0 else returncode


def _perform(connection: Connection, **action: object) -> dict[str, Any]:
    return dict(connection.ask("POST", "/input", body=json.dumps([action]).encode()).json())


def _is_passing(window: Mapping[str, Any]) -> bool:
    return window["type"] in ("menu", "tooltip", "popup", "notification", "splash")


def _describe_window(window: Mapping[str, Any]) -> str:
    remark = f" (a {window['type']}, which does not count)" if _is_passing(window) else ""
    return f'"{window["title"]}"{remark}'


class Launcher:
    """Starts the programs of a screen and its views, and remembers them."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.run_environment: Mapping[str, str] | None = None
        """That of the Run whose screen this is."""
        self.programs: list[Program] = []

    def _local_environment(self) -> Mapping[str, str] | None:
        """Inside a run, the present one, with what a test has set."""
        is_inside = os.environ.get("TILECAST_URL") == self._connection.url
        display = os.environ.get("TILECAST_RUN_DISPLAY")
        return {**os.environ, "DISPLAY": display} if is_inside and display else self.run_environment

    def _start(
        self, command: Command, env: Mapping[str, str] | None, cwd: str | os.PathLike[str] | None
    ) -> Program:
        if isinstance(command, str) or not command:
            raise TypeError('the command is a list of words, such as ["mousepad", "a.txt"]')
        words = [os.fspath(word) for word in command]
        if (local := self._local_environment()) is not None:
            return _Local(self._connection, words, {**local, **(env or {})}, cwd)
        if env or cwd:
            raise Error('env and cwd need `tilecast run`: on a server, launch ["env", "A=b", ...]')
        return _Remote(self._connection, words)

    def _windows(self, title: str | None) -> list[dict[str, Any]]:
        return list(self._connection.ask("GET", "/windows", {"title": title}).json()["windows"])

    def _await_window(
        self, program: Program, title: str | None, earlier: set[str], timeout: int
    ) -> dict[str, Any] | None:
        __tracebackhide__ = True
        wanted = f'a window with "{title}" in its title' if title else "a window"
        deadline = time.monotonic() + timeout / 1000
        seen_running = time.monotonic()
        while True:
            now, status = time.monotonic(), program.status
            new = [each for each in self._windows(title) if each["key"] not in earlier]
            if shown := [each for each in new if each["visible"] and not _is_passing(each)]:
                return shown[-1]
            if program.is_running:
                seen_running = now
            if status == 0 and now > seen_running + HANDOVER_S and not title:
                return None
            if status or (status == 0 and now > seen_running + HANDOVER_S):
                what = f"exited with status {status} before it showed {wanted}"
                raise Exited(program.describe(what))
            if now > deadline:
                titles = ", ".join(map(_describe_window, self._windows(None)))
                what = f"did not show {wanted} in {timeout} ms. The windows are: {titles or 'none'}"
                raise Timeout(program.describe(what))
            time.sleep(POLL_S)

    def _get_ready(self, window: Mapping[str, Any]) -> None:
        """So that the next screenshot shows it, and the next key reaches it."""
        focus = [{"do": "window", "id": window["id"], "state": "focus", "ms": 0}]
        wait = {"react": 0, "stable": 0, "timeout": IDLE_TIMEOUT_MS, "width": 1, "mark": False}
        with suppress(Error):  # the display may not allow it, or the window has closed already
            self._connection.ask("POST", "/input.png", wait, json.dumps(focus).encode())

    def launch(
        self,
        command: Command,
        title: str | None,
        *,
        wait: bool,
        timeout: int,
        env: Mapping[str, str] | None,
        cwd: str | os.PathLike[str] | None,
    ) -> Program:
        __tracebackhide__ = True
        earlier = {each["key"] for each in self._windows(title)} if wait else set()
        program = self._start(command, env, cwd)
        self.programs.append(program)
        try:
            if wait and (window := self._await_window(program, title, earlier, timeout)):
                program.window = window["id"]
                self._get_ready(window)
        except BaseException:
            with suppress(Error):
                program.terminate()
            raise
        return program

    def describe_exits(self) -> list[str]:
        """Of the programs that have failed by themselves. The recording then has their exits."""
        failures = []
        for program in self.programs:
            with suppress(Error):
                if (status := program.status) and not program.was_terminated:
                    failures.append(program.describe(f"exited with status {status}"))
        return failures

    def end(self, kept: int = 0) -> None:
        """Ends all but the first `kept`, the latest first."""
        while len(self.programs) > kept:
            with suppress(Error):  # the server has gone
                self.programs.pop().terminate()

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Ends the programs that are launched within it."""
        kept = len(self.programs)
        try:
            yield
        finally:
            self.end(kept)
