"""The `screen` fixture, a mark for each test, and a clip of each that fails."""

from __future__ import annotations

import hashlib
import os
import re
import socket
from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import pytest

from .baselines import Baselines
from .errors import Error
from .run import Run
from .screen import Screen

DEFAULT_ARTIFACTS = "tilecast-artifacts"
MARK_MAX_BYTES = 1000
NAME_MAX_LETTERS = 120
PLUGIN_NAME = "tilecast-session"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tilecast")
    group.addoption(
        "--tilecast-artifacts",
        metavar="DIR",
        help=f"Where failed tests leave their clips and pictures. Default: {DEFAULT_ARTIFACTS}.",
    )
    group.addoption(
        "--tilecast-update",
        action="store_true",
        help="Save the screen as each baseline that is missing or does not match.",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_Session(config), PLUGIN_NAME)


def _session_of(request: pytest.FixtureRequest) -> _Session:
    session = request.config.pluginmanager.get_plugin(PLUGIN_NAME)
    assert isinstance(session, _Session)
    return session


@pytest.fixture(scope="session")
def tilecast_screen(request: pytest.FixtureRequest) -> Screen:
    """The screen, for fixtures that outlast a test."""
    try:
        return _session_of(request).open_screen()
    except Error as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


@pytest.fixture
def screen(tilecast_screen: Screen, request: pytest.FixtureRequest) -> Screen:
    """The screen of the surrounding `tilecast run`, or else a private one."""
    session = _session_of(request)
    session.begin(request.node)
    own = tilecast_screen.view()
    own.baselines = Baselines(
        folder=request.node.path.parent,
        evidence=session.artifact(request.node, "."),
        update=request.config.getoption("tilecast_update"),
    )
    return own


def _uses_screen(item: pytest.Item) -> bool:
    # Not "screen", which is also the name of other people's fixtures.
    return "tilecast_screen" in getattr(item, "fixturenames", ())


def _file_name(node_id: str) -> str:
    """Safe in any file system and artifact store, and different for each test."""
    plain = node_id.replace("::", "-").replace("/", "-")
    safe = re.sub(r"[^\w.-]+", "_", plain, flags=re.ASCII).lstrip(".-")
    if safe == plain and "-" not in node_id and len(safe) <= NAME_MAX_LETTERS:
        return safe
    digest = hashlib.sha256(node_id.encode(errors="replace")).hexdigest()[:8]
    return f"{safe[:NAME_MAX_LETTERS].rstrip('_')}-{digest}"


@contextmanager
def _variables(wanted: Mapping[str, str]) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ.keys() - wanted.keys():
            patch.delenv(name)
        for name, value in wanted.items() - os.environ.items():
            patch.setenv(name, value)
        yield


class _Session:
    """One for each process, and so for each worker of xdist."""

    def __init__(self, config: pytest.Config) -> None:
        self._chosen_folder = config.getoption("tilecast_artifacts")
        self._folder = config.invocation_params.dir / (self._chosen_folder or DEFAULT_ARTIFACTS)
        self._cleanup = ExitStack()
        self._screen: Screen | None = None
        self._has_looked_ahead = False
        self._is_silent = False  # a server that never answers holds up one test, not each
        self._began: tuple[pytest.Item, float] | None = None
        self._clips: dict[str, None] = {}
        with suppress(Error, ValueError):  # open_screen reports a bad URL
            self._screen = Screen()

    def open_screen(self) -> Screen:
        if not self._screen and os.environ.get("TILECAST_URL", "").strip():
            self._screen = Screen()
        if not self._screen:
            run = self._cleanup.enter_context(Run())
            self._cleanup.enter_context(_variables(run.environment))
            self._screen = run.screen
        return self._screen

    def artifact(self, item: pytest.Item, suffix: str) -> str:
        return str(self._folder / (_file_name(item.nodeid) + suffix))

    def _mark(self, text: str) -> float | None:
        short = text.encode(errors="replace")[:MARK_MAX_BYTES].decode(errors="ignore")
        try:
            return self._screen.mark(short) if self._screen and not self._is_silent else None
        except Exception as error:  # no test fails for want of a mark, even one that bars sockets
            self._is_silent = isinstance(error.__cause__, socket.timeout)
            return None

    def begin(self, item: pytest.Item) -> None:
        if not self._began or self._began[0] is not item:
            time = self._mark(item.nodeid)
            self._began = None if time is None else (item, time)

    def _save_clip(self, item: pytest.Item, report: pytest.TestReport) -> None:
        try:
            start = self._began[1] if self._began else None
            clip = self.open_screen().save_replay(self.artifact(item, ".html"), start=start)
            for properties in (
                report.user_properties,
                item.user_properties,
            ):  # the latter for JUnit
                properties.append(("tilecast_clip", str(clip)))
            report.sections.append(("tilecast", f"clip: {clip}"))
        except Exception as error:  # the test's own failure is what matters
            report.sections.append(("tilecast", f"no clip: {error}"))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> None:
        # Before any fixture, since one that starts a browser needs DISPLAY without knowing of us.
        if not self._has_looked_ahead and any(map(_uses_screen, item.session.items)):
            with suppress(Error, ValueError):  # the fixture reports it
                self.open_screen()
        self._has_looked_ahead = True
        self._began = None
        self.begin(item)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.failed and self._screen:
            self._mark(f"FAILED {item.nodeid}")
            if _uses_screen(item) or self._chosen_folder:
                self._save_clip(item, report)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for name, value in report.user_properties:
            if name == "tilecast_clip":
                self._clips[str(value)] = None

    def pytest_report_header(self, config: pytest.Config) -> list[str]:
        if self._screen and config.getoption("numprocesses", None):
            return ["tilecast: the workers share one screen; outside `tilecast run` each gets one"]
        return []

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._clips:
            terminalreporter.section("tilecast clips")
        for clip in self._clips:
            terminalreporter.write_line(clip)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        self._cleanup.close()
