"""Screen.assert_matches: where baselines lie, what may become one, and what a mismatch leaves."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import png
from .errors import Error, Mismatch, Timeout
from .parameters import Comparison, View, areas_of, check_names
from .proposals import Proposal, digest_of
from .results import Picture, save

if TYPE_CHECKING:
    from .screen import Screen

TIMEOUT_MS = 5000
STILL_MS = 1200  # longer than the tick of a clock
BLACK = (0, 0, 0)
NO_VIEW: dict[str, Any] = dict.fromkeys(View.__annotations__)


class _Assertion:
    """One call of assert_matches."""

    def __init__(self, screen: Screen, given: Mapping[str, Any]) -> None:
        check_names("assert_matches", given, Comparison)
        given = {name: value for name, value in given.items() if value is not None}
        self.given: dict[str, Any] = {"timeout": TIMEOUT_MS, **given}
        self.screen = screen.view(**self._only(*View.__annotations__))
        self.timeout_ms = int(self.given["timeout"])
        self.still_ms = int(given.get("stable") or STILL_MS)
        ignored = areas_of(given.get("ignore"))
        self.has_mask = "transparent" in ignored
        self.areas: list[Any] = [area for area in ignored if area != "transparent"]
        tolerance = given.get("tolerance", given.get("max_pixels"))
        self.stillness: dict[str, Any] = {"ignore": self.areas, "tolerance": tolerance}

    def _only(self, *names: str) -> dict[str, Any]:
        return {name: self.given[name] for name in names if name in self.given}

    def wait_for(self, expected: bytes | None) -> str | None:
        """Gives what is wrong, or None once the view matches."""
        size = png.size_of(expected or b"")
        if not expected or not size:
            # The test gives the program this long, so an earlier picture may be of an earlier step.
            time.sleep(self.timeout_ms / 1000)
            return "that is not a PNG file"  # such as a pointer of Git LFS
        waiting: dict[str, Any] = {**self.given, "until": "match", "on_timeout": "picture"}
        try:
            difference = self.screen.diff(expected, **waiting)
        except Error as error:
            if isinstance(error, Timeout) or error.state == "closed":
                return str(error)
            actual = self.screen.snapshot() if error.status == 400 else None
            if not actual or size == (actual.width, actual.height):
                raise
            return f"it is {actual.width}x{actual.height}, and the baseline {size[0]}x{size[1]}"
        if difference.wait == "met":
            return None
        if difference.match:
            return f"after {self.timeout_ms} ms the pixels match, but the wait has not been met"
        score = "" if difference.score is None else f"the score is {difference.score:g}: "
        return (
            f"after {self.timeout_ms} ms, {score}{difference.changed_pixels} pixels differ, "
            f"by up to {difference.max_delta}, within {tuple(difference.box or ())}"
        )

    def settle(self) -> bool:
        """Whether the view and the display's programs have come to rest."""
        self.screen.changes()  # a window that is not there by now is too late for the test
        wait = self.screen.snapshot(
            stable=self.still_ms,
            idle=self.given.get("idle", True),
            mark=False,
            timeout=max(self.timeout_ms, TIMEOUT_MS) + self.still_ms,
            **self.stillness,
        ).wait
        return wait == "met"

    def difference_from(self, expected: bytes | None, actual: Picture) -> bytes | None:
        if not expected or png.size_of(expected) != (actual.width, actual.height):
            return None
        options = self._only("ignore", "threshold", "min_score")
        return self.screen.diff_picture(expected, mark=False, **options).png

    def _is_blank(self, actual: Picture) -> bool:
        """Whether one colour would pass for the view, with this assertion's own options."""
        counts = self.screen.histogram()
        commonest = tuple(counts[c].index(max(counts[c])) for c in ("red", "green", "blue"))
        options = self._only("threshold", "max_pixels", "min_score")
        options.update(ignore=self.areas, mark=False)
        return any(
            self.screen.diff(png.of_one_colour(actual.width, actual.height, rgb), **options).match
            for rgb in {commonest, BLACK}
        )

    def objection_to(self, actual: Picture) -> str | None:
        """Why a picture that was just taken would be no good as a baseline."""
        try:
            if self._is_blank(actual):
                return "the picture is blank, so the test would pass with no program"
            later = self.screen.snapshot(
                after=actual.seq, timeout=self.still_ms, mark=False, **self.stillness
            )
            if later.wait == "timeout":
                return None
            since = self.screen.changes(actual.seq, ignore=self.areas)
        except Error as error:
            if error.status not in (400, 404):
                raise
            return f"the picture has not settled: {error}"  # it was resized, or closed
        places = ", ".join(str(tuple(rect)) for rect in since.rects[:3])
        return f"the picture has not settled: it changes within {places}, which `ignore` can omit"


@dataclass(frozen=True)
class Baselines:
    """The pytest plugin gives each test's screen its own."""

    folder: Path = Path()
    """Where a relative name counts from."""
    evidence: str = "tilecast-artifacts/"
    """What the names of the pictures of a mismatch start with."""
    update: bool = False
    """Whether the screen replaces a baseline that is missing or differs."""
    written: list[Path] = field(default_factory=list)
    """The baselines that `update` has written."""
    saved: list[Path] = field(default_factory=list)
    """The pictures that have been saved as `evidence`."""
    root: Path = Path()
    test_file: Path = Path()
    """With `root`, it lets another checkout find the baseline of an actual picture."""

    def check(self, screen: Screen, name: str | os.PathLike[str], given: Mapping[str, Any]) -> None:
        __tracebackhide__ = True
        assertion = _Assertion(screen, given)
        path = self.folder / name
        expected = path.read_bytes() if path.exists() else None
        fault = assertion.wait_for(expected)
        if fault is None:
            return
        try:
            is_restless = self.update and not assertion.settle()
            actual = assertion.screen.snapshot(compression="best")
            difference = assertion.difference_from(expected, actual)
        except Error as error:
            if not isinstance(error, Timeout) and error.state != "closed":
                raise
            raise self._no_window(assertion, path, error) from None

        objection: str | None
        if expected and assertion.has_mask:
            objection = "that would lose its transparent parts"
        elif path.resolve() in self.written:
            objection = "this run has already made it, from another picture"
        else:
            objection = assertion.objection_to(actual)
        if is_restless and not objection:
            objection = "the picture has not settled: it, or a program, was at work to the end"
        if self.update and not objection:
            self._leave(path, {"replaced": expected})
            self.written.append(save(path, actual.png).resolve())
            return

        lines = [f"the screen does not match {path}: {fault}"]
        if expected is None:
            advice = "" if self.update else ": run pytest with --tilecast-update to make it"
            lines = [f"there is no baseline {path}{advice}"]
        if self.update:
            lines.append(f"it was not updated, since {objection}")
        places = (os.path.relpath(file, self.root) for file in (self.test_file, path))
        proposal = Proposal(next(places), next(places), digest_of(expected), objection or "")
        pictures = {
            "expected": expected,
            "actual": proposal.attach_to(actual.png),
            "difference": difference,
        }
        raise Mismatch("\n".join(lines + self._leave(path, pictures)))

    def _no_window(self, assertion: _Assertion, path: Path, error: Error) -> Mismatch:
        whole = assertion.screen.view(**NO_VIEW)
        titles = ", ".join(repr(window.title) for window in whole.layout().windows)
        lines = [
            f"there is no window to compare with {path}, after {assertion.timeout_ms} ms: {error}",
            f"the windows are: {titles}" if titles else "the screen has no windows",
        ]
        return Mismatch("\n".join(lines + self._leave(path, {"screen": whole.snapshot().png})))

    def _leave(self, path: Path, pictures: Mapping[str, bytes | None]) -> list[str]:
        lines = []
        try:
            for kind, picture in pictures.items():
                if picture:
                    self.saved.append(save(f"{self.evidence}{path.stem}.{kind}.png", picture))
                    lines.append(f"  {kind}: {self.saved[-1]}")
        except OSError as error:
            return [f"  its pictures were not saved: {error}"]
        return lines
