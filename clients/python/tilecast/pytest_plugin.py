"""The `screen` fixture, a mark for each test, and a clip of each that fails."""

from __future__ import annotations

import dataclasses
import hashlib
import re
import socket
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from . import proposals
from .baselines import Baselines
from .errors import Error
from .pytest_displays import Displays, OpenedTooEarly
from .results import save
from .screen import Screen

DEFAULT_ARTIFACTS = "tilecast-artifacts"
MARK_MAX_BYTES = 1000
NAME_MAX_LETTERS = 120
PLUGIN_NAME = "tilecast-session"
NO_DISPLAY_YET = "If an import needs a display, `pytest --tilecast` starts one before collection."


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tilecast")
    group.addoption(
        "--tilecast",
        action="store_true",
        help="Start the private display before collection, for libraries that open it on import.",
    )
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
    group.addoption(
        "--tilecast-accept",
        metavar="PATH",
        help="Run no test: make baselines of the actual pictures that a run left in PATH.",
    )


def _register_session(config: pytest.Config, options: Any) -> _Session:
    session = config.pluginmanager.get_plugin(PLUGIN_NAME)
    if isinstance(session, _Session):
        return session
    session = _Session(config, options.tilecast_artifacts)
    config.pluginmanager.register(session, PLUGIN_NAME)
    config.add_cleanup(session.displays.close)
    if options.tilecast and not session.displays.is_private:
        try:
            session.displays.start_private()
        except Error as error:
            raise pytest.UsageError(str(error)) from None
    return session


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if early_config.known_args_namespace.tilecast:
        _register_session(early_config, early_config.known_args_namespace)


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if _register_session(config, config.option).displays.is_private:
        config.option.no_xvfb = True  # or pytest-xvfb moves the tests to a display of its own


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if config.option.tilecast_accept is None:
        return None
    place = config.invocation_params.dir / config.option.tilecast_accept
    files = [place] if place.is_file() else sorted(place.rglob("*.actual.png"))
    if not files:
        raise pytest.UsageError(f"--tilecast-accept: there is no *.actual.png in {place}")
    status = pytest.ExitCode.OK
    for file in files:
        try:
            written = proposals.accept(file, [config.rootpath, config.invocation_params.dir])
            print(f"wrote {written}" if written else f"already accepted: {file}")
        except (OSError, ValueError) as refusal:
            print(f"refused {file}: {refusal}")
            status = pytest.ExitCode.TESTS_FAILED
    return status


def _session_of(request: pytest.FixtureRequest) -> _Session:
    session = request.config.pluginmanager.get_plugin(PLUGIN_NAME)
    assert isinstance(session, _Session)
    return session


@pytest.fixture(scope="session")
def tilecast_screen(request: pytest.FixtureRequest) -> Screen:
    """The screen, for fixtures that outlast a test."""
    session = _session_of(request)
    try:
        whole = session.open_screen().view()
    except Error as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    whole.baselines = session.baselines
    return whole


@pytest.fixture
def screen(tilecast_screen: Screen, request: pytest.FixtureRequest) -> Screen:
    """The screen of the surrounding `tilecast run`, or else a private one."""
    session = _session_of(request)
    session.begin(request.node)
    own = tilecast_screen.view()
    own.baselines = dataclasses.replace(
        session.baselines,
        folder=request.node.path.parent,
        evidence=session.artifact(request.node, "."),
        test_file=request.node.path,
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


class _Session:
    """One for each process: the controller of xdist has one, and so has each worker."""

    def __init__(self, config: pytest.Config, chosen_folder: str | None) -> None:
        self._config = config
        self._chosen_folder = chosen_folder
        self._folder = config.invocation_params.dir / (chosen_folder or DEFAULT_ARTIFACTS)
        self.displays = Displays(self._folder)
        self._has_looked_ahead = False
        self._opened_too_early: str | None = None
        self._change_of_display: str | None = None
        self._is_silent = False  # a server that never answers holds up one test, not each
        self._began: tuple[pytest.Item, float] | None = None
        self._written: list[Path] = []
        self._written_and_reported = 0
        self._summary: dict[str, dict[str, None]] = {"clips": {}, "baselines written": {}}

    @property
    def baselines(self) -> Baselines:
        return Baselines(
            evidence=f"{self._folder}/",
            update=self._config.option.tilecast_update,
            written=self._written,
            root=self._config.rootpath,
        )

    def open_screen(self) -> Screen:
        if self._change_of_display:
            raise Error(self._change_of_display)
        return self.displays.open_screen(getattr(self._config, "workerinput", {}).get("workerid"))

    def artifact(self, item: pytest.Item, suffix: str) -> str:
        return str(self._folder / (_file_name(item.nodeid) + suffix))

    def _mark(self, text: str) -> float | None:
        short = text.encode(errors="replace")[:MARK_MAX_BYTES].decode(errors="ignore")
        screen = self.displays.screen
        try:
            return screen.mark(short) if screen and not self._is_silent else None
        except Exception as error:  # no test fails for want of a mark, even one that bars sockets
            self._is_silent = isinstance(error.__cause__, socket.timeout)
            return None

    def begin(self, item: pytest.Item) -> None:
        if not self._began or self._began[0] is not item:
            time = self._mark(item.nodeid)
            self._began = None if time is None else (item, time)

    def _save_clip(self, item: pytest.Item, report: pytest.TestReport) -> list[str]:
        """Gives its line for the summary."""
        try:
            start = self._began[1] if self._began else None
            page, loss = self.open_screen()._clip(None, start, None, html=True)
            clip = save(self.artifact(item, ".html"), page)
        except Exception as error:  # the test's own failure is what matters
            report.sections.append(("tilecast", f"no clip: {error}"))
            return []
        for properties in (report.user_properties, item.user_properties):  # the latter for JUnit
            properties.append(("tilecast_clip", str(clip)))
        line = f"{clip} ({loss})" if loss else str(clip)
        report.sections.append(("tilecast", f"clip: {line}"))
        return [line]

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: Sequence[Any]) -> None:
        if self.displays.is_private:
            try:
                self.displays.start_for_workers(specs)
            except (Error, OSError) as error:
                raise pytest.UsageError(f"no display for a worker: {error}") from None
            self._mark(f"Each xdist worker has its own display. See {self._folder}/worker-*.html")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.failed and not self.displays.screen and "display" in str(report.longrepr).lower():
            report.sections.append(("tilecast", NO_DISPLAY_YET))

    def _look_ahead(self) -> None:
        try:
            self.open_screen()
            self._change_of_display = self.displays.find_change_of_display()
        except OpenedTooEarly as error:
            self._opened_too_early = str(error)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> None:
        # Before any fixture, since one that starts a browser needs DISPLAY without knowing of us.
        if not self._has_looked_ahead and any(map(_uses_screen, item.session.items)):
            with suppress(Error, ValueError, OSError):  # the fixture reports it
                self._look_ahead()
        self._has_looked_ahead = True
        self._began = None
        self.begin(item)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        if self._opened_too_early:  # any test may use that library, with or without `screen`
            pytest.fail(self._opened_too_early, pytrace=False)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        clips = []
        if report.failed and self.displays.screen and not self._change_of_display:
            self._mark(f"FAILED {item.nodeid}")
            if _uses_screen(item) or self._chosen_folder:
                clips = self._save_clip(item, report)
            if _uses_screen(item) and (change := self.displays.find_change_of_display()):
                report.sections.append(("tilecast", change))
        written = [str(path) for path in self._written[self._written_and_reported :]]
        self._written_and_reported = len(self._written)
        if clips or written:  # a report takes its attributes from a worker to the controller
            report.tilecast = {"clips": clips, "baselines written": written}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for title, lines in getattr(report, "tilecast", {}).items():
            self._summary[title].update(dict.fromkeys(lines))

    def pytest_report_header(self, config: pytest.Config) -> list[str]:
        screen = self.displays.screen
        if screen and not self.displays.is_private and config.getoption("numprocesses", None):
            return [f"tilecast: the workers share {screen.url}; with --tilecast each has its own"]
        return []

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self.displays.close(failed=exitstatus != pytest.ExitCode.OK)
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput["tilecast"] = self.displays.logs, self.displays.recordings

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        logs, recordings = getattr(node, "workeroutput", {}).get("tilecast", ([], []))
        if error and (left := self.displays.recording_of(node.gateway.id)).exists():
            recordings = [str(left)]  # it has crashed
        self.displays.logs += logs
        self.displays.recordings += recordings

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        sections = {title: list(lines) for title, lines in self._summary.items()}
        sections["recordings"] = sorted(set(self.displays.recordings))
        sections["problems"] = self.displays.logs
        if self._config.option.tilecast_update and not sections["baselines written"]:
            sections["baselines written"] = ["none"]
        for title, lines in sections.items():
            if lines:
                terminalreporter.write_sep("=", f"tilecast {title}")
                terminalreporter.write_line("\n".join(lines))
