"""The `screen` fixture, and the hooks that record each test and save a clip of each that fails."""

from __future__ import annotations

import dataclasses
import shlex
import uuid
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pytest

from . import proposals
from .baselines import Baselines
from .errors import Error
from .pytest_artifacts import Artifacts, stem_of
from .pytest_displays import Displays, OpenedTooEarly
from .pytest_failures import Index, describe, take_pictures
from .pytest_recorder import Attempt, Recorder, thumbnail_of
from .screen import Screen

DEFAULT_ARTIFACTS = "tilecast-artifacts"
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
        "--tilecast-desktop",
        action="store_true",
        help="As --tilecast, with a window manager and the accessibility bus.",
    )
    group.addoption(
        "--tilecast-flags",
        metavar="FLAGS",
        default="",
        help="As --tilecast, with these flags of `tilecast run`, such as '--listen 8080'.",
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


def _asks_for_display(options: Any) -> bool:
    return bool(options.tilecast or options.tilecast_desktop or options.tilecast_flags)


def _register_session(config: pytest.Config, options: Any) -> _Session:
    session = config.pluginmanager.get_plugin(PLUGIN_NAME)
    if isinstance(session, _Session):
        return session
    session = _Session(config, options.tilecast_artifacts)
    config.pluginmanager.register(session, PLUGIN_NAME)
    config.add_cleanup(session.close)
    if _asks_for_display(options):
        desktop = ["--desktop"] if options.tilecast_desktop else []
        try:
            session.displays.provide([*desktop, *shlex.split(options.tilecast_flags)])
        except Error as error:
            raise pytest.UsageError(str(error)) from None
    return session


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if _asks_for_display(early_config.known_args_namespace):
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
def tilecast_screen(request: pytest.FixtureRequest) -> Iterator[Screen]:
    """The screen, for fixtures that outlast a test."""
    session = _session_of(request)
    try:
        whole = session.open_screen().view()
    except Error as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    whole.baselines = session.baselines
    with whole._launcher.scope():
        yield whole


@pytest.fixture
def screen(tilecast_screen: Screen, request: pytest.FixtureRequest) -> Iterator[Screen]:
    """The screen of the surrounding `tilecast run`, or else a private one."""
    own = tilecast_screen.view()
    own.baselines = _session_of(request).baselines_for(request.node)
    with own._launcher.scope():
        yield own


def _uses_screen(item: pytest.Item) -> bool:
    # Not "screen", which is also the name of other people's fixtures.
    return "tilecast_screen" in getattr(item, "fixturenames", ())


class _Session:
    """One for each process: the controller of xdist has one, and so has each worker."""

    def __init__(self, config: pytest.Config, chosen_folder: str | None) -> None:
        self._config = config
        self._chosen_folder = chosen_folder
        self._folder = config.invocation_params.dir / (chosen_folder or DEFAULT_ARTIFACTS)
        self.displays = Displays(self._folder)
        self._artifacts = Artifacts(self._folder, uuid.uuid4().hex)
        self._recorder = Recorder(self.displays, self._artifacts)
        self._index = Index(self._artifacts)
        self._has_looked_ahead = False
        self._opened_too_early: str | None = None
        self._change_of_display: str | None = None
        self._attempt: Attempt | None = None
        self._pictures: list[Path] = []  # of mismatches, since the last report
        self._written: list[Path] = []
        self._written_and_reported = 0
        self._summary: dict[str, dict[str, None]] = {"clips": {}, "baselines written": {}}

    @property
    def baselines(self) -> Baselines:
        return Baselines(
            evidence=f"{self._folder}/",
            update=self._config.option.tilecast_update,
            written=self._written,
            saved=self._pictures,
            root=self._config.rootpath,
        )

    def open_screen(self) -> Screen:
        if self._change_of_display:
            raise Error(self._change_of_display)
        return self.displays.open_screen(getattr(self._config, "workerinput", {}).get("workerid"))

    def baselines_for(self, item: pytest.Item) -> Baselines:
        self._recorder.begin(self._attempt_at(item))  # the screen may have opened only now
        return dataclasses.replace(
            self.baselines,
            folder=item.path.parent,
            evidence=f"{self._artifacts.free_page(stem_of(item.nodeid)).with_suffix('')}.",
            test_file=item.path,
        )

    def _attempt_at(self, item: pytest.Item) -> Attempt:
        if not self._attempt or self._attempt.item is not item:
            self._attempt = self._recorder.new_attempt(item)
        return self._attempt

    def _remove_earlier_runs(self) -> None:
        if not self._recorder.is_nested:
            self._artifacts.remove_earlier_runs()

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["tilecast_run"] = self._artifacts.run_id

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: Sequence[Any]) -> None:
        if self.displays.is_private:
            self._remove_earlier_runs()
            try:
                self.displays.start_for_workers(specs)
            except (Error, OSError) as error:
                raise pytest.UsageError(f"no display for a worker: {error}") from None
            self._recorder.remark(
                f"Each xdist worker has its own display. See {self._folder}/worker-*.html"
            )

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
        if self._has_looked_ahead:
            return
        self._has_looked_ahead = True
        if worker := getattr(self._config, "workerinput", None):
            self._artifacts.run_id = worker.get("tilecast_run", self._artifacts.run_id)
        needs_screen = any(map(_uses_screen, item.session.items))
        # A run of other tests, such as the next one of a CI job, leaves the clips alone.
        if needs_screen or (self._chosen_folder and self.displays.screen):
            self._remove_earlier_runs()
        # Before any fixture, since one that starts a browser needs DISPLAY without knowing of us.
        if needs_screen:
            with suppress(Error, ValueError, OSError):  # the fixture reports it
                self._look_ahead()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self._attempt = None  # a plugin that reruns a test sets it up again
        self._recorder.begin(self._attempt_at(item))
        if self._opened_too_early:  # any test may use that library, with or without `screen`
            pytest.fail(self._opened_too_early, pytrace=False)

    def _save_clip(self, attempt: Attempt, report: pytest.TestReport) -> dict[str, str]:
        try:
            screen = self.open_screen()
            loss = self._recorder.save_clip(attempt, screen)
            thumbnail = thumbnail_of(screen)
        except Exception as error:  # the test's own failure is what matters
            report.sections.append(("tilecast", f"no clip: {error}"))
            return {}
        clip = str(attempt.clip)
        for properties in (report.user_properties, attempt.item.user_properties):  # and JUnit's
            properties.append(("tilecast_clip", clip))
        line = f"{clip} ({loss})" if loss else clip
        report.sections.append(("tilecast", f"clip: {line}"))
        return {"clip": clip, "summary": line, **thumbnail}

    def _record_failure(
        self, attempt: Attempt, call: pytest.CallInfo[None], report: pytest.TestReport
    ) -> dict[str, Any]:
        """Gives what the index says of it."""
        screen = self.displays.screen
        exits = screen._launcher.describe_exits() if screen else []
        report.sections += [("tilecast", line) for line in exits]
        failure = {**describe(attempt.item, call, report), "exits": exits}
        self._recorder.fail(failure, take_pictures(failure, self._pictures))
        uses_screen = _uses_screen(attempt.item)
        if uses_screen or self._chosen_folder:
            failure.update(self._save_clip(attempt, report))
        if uses_screen and (change := self.displays.find_change_of_display()):
            report.sections.append(("tilecast", change))
        return {**failure, "attempt": attempt.number}

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        report = (yield).get_result()
        attempt = self._attempt_at(item)
        # A report takes its attributes from a worker to the controller.
        is_recorded = self.displays.screen and not self._change_of_display
        if report.failed and is_recorded and not self._recorder.is_nested:
            report.tilecast_failure = self._record_failure(attempt, call, report)
        if written := self._written[self._written_and_reported :]:
            report.tilecast_baselines = [str(path) for path in written]
        self._written_and_reported = len(self._written)

        if not report.passed and attempt.outcome != "failed":
            attempt.outcome = report.outcome
        if report.when == "teardown":
            self._recorder.end(attempt)
        for picture in self._pictures:
            if not picture.name.endswith(".replaced.png"):  # it may be the only copy
                self._artifacts.own(picture)
        self._pictures.clear()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._summary["baselines written"].update(
            dict.fromkeys(getattr(report, "tilecast_baselines", []))
        )
        facts = getattr(report, "tilecast_failure", {})
        if hasattr(self._config, "workerinput") or not (facts or report.failed):
            return
        page = Path(facts["clip"]) if "clip" in facts else None
        if page:
            self._summary["clips"][facts["summary"]] = None
        elif node := getattr(report, "node", None):  # it may have crashed
            recording = self.displays.recording_of(node.gateway.id)
            page = recording if recording.exists() else None
        with suppress(OSError):
            self._index.add(report, page, facts)

    def pytest_report_header(self, config: pytest.Config) -> list[str]:
        screen = self.displays.screen
        if screen and not self.displays.is_private and config.getoption("numprocesses", None):
            return [f"tilecast: the workers share {screen.url}; with --tilecast each has its own"]
        return [f"tilecast: viewer: {url}"] if (url := self.displays.viewer_url) else []

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, exitstatus: int) -> None:
        self.displays.close(failed=exitstatus != pytest.ExitCode.OK)
        if hasattr(self._config, "workeroutput"):
            self._config.workeroutput["tilecast"] = self.displays.logs, self.displays.recordings
        for recording in self.displays.recordings:
            self._artifacts.own(Path(recording))
        with suppress(OSError):
            self._index.finish()

    def close(self) -> None:
        self._recorder.close()
        self.displays.close()
        self._artifacts.close()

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
        sections["index of failures"] = [str(self._index.path)] if self._index.path else []
        sections["problems"] = self.displays.logs
        if self._config.option.tilecast_update and not sections["baselines written"]:
            sections["baselines written"] = ["none"]
        for title, lines in sections.items():
            if lines:
                terminalreporter.write_sep("=", f"tilecast {title}")
                terminalreporter.write_line("\n".join(lines))
