"""Tells a screen's recording of each test and its outcome, and saves the clips of failed ones."""

from __future__ import annotations

import base64
import os
import socket
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from .errors import Error
from .pytest_artifacts import Artifacts, stem_of
from .pytest_displays import Displays
from .results import save
from .screen import Screen

MARK_MAX_BYTES = 1000
THUMBNAIL_SIDE = 280
# It holds the URL of the screen whose recording a pytest further out is labelling.
OUTER_RUN = "PYTEST_TILECAST_URL"


@dataclass
class Attempt:
    """One run of a test, from its setup to its teardown. A plugin may repeat a test that fails."""

    item: pytest.Item
    number: int
    began: float | None = None
    outcome: str = "passed"
    clip: Path | None = None


class Recorder:
    """No test fails for want of a mark or a clip, even one that bars sockets."""

    def __init__(self, displays: Displays, artifacts: Artifacts) -> None:
        self._displays = displays
        self._artifacts = artifacts
        self._outer_url = os.environ.get(OUTER_RUN)
        self._variables = pytest.MonkeyPatch()
        self._is_silent = False  # a server that never answers holds up one test, not each
        self._attempts: Counter[str] = Counter()

    @property
    def is_nested(self) -> bool:
        """Whether a test has started this pytest. Its failures may then be just what that wants."""
        screen = self._displays.screen
        return screen is not None and screen.url == self._outer_url

    def _send(self, *events: dict[str, Any], mark: str | None = None) -> float | None:
        """Sends the first event that the server takes, or else the mark alone."""
        screen = self._displays.screen
        if not screen or self._is_silent or self.is_nested:
            return None
        try:
            for event in events:
                try:
                    return screen.event(event, mark=mark)
                except Error as error:
                    if not error.status:
                        raise
            return screen.mark(_shortened(mark)) if mark else None
        except Exception as error:
            self._is_silent = isinstance(error.__cause__, socket.timeout)
            return None

    def remark(self, text: str) -> None:
        self._send(mark=text)

    def new_attempt(self, item: pytest.Item) -> Attempt:
        self._attempts[item.nodeid] += 1
        return Attempt(item, self._attempts[item.nodeid])

    def begin(self, attempt: Attempt) -> None:
        if attempt.began is None and self._displays.screen:
            self._variables.setenv(OUTER_RUN, self._displays.screen.url)
            name = attempt.item.nodeid
            attempt.began = self._send({"event": "test", "name": name}, mark=name)

    def fail(self, failure: dict[str, Any], pictures: dict[str, str]) -> None:
        event = {"event": "failure", **failure}
        # The pictures may be too large for the server.
        self._send({**event, **pictures}, event, mark=f"FAILED {failure['test']}")

    def end(self, attempt: Attempt) -> None:
        if attempt.began is not None:
            self._send({"event": "result", "name": attempt.item.nodeid, "outcome": attempt.outcome})

    def save_clip(self, attempt: Attempt, screen: Screen) -> str | None:
        """Gives what the clip lacks. A second failure, in the teardown, makes the clip longer."""
        page, loss = screen._clip(None, attempt.began, None, html=True)
        if attempt.clip:
            save(attempt.clip, page)
        else:
            attempt.clip = self._artifacts.create_page(stem_of(attempt.item.nodeid), page)
        return loss

    def close(self) -> None:
        self._variables.undo()


def thumbnail_of(screen: Screen) -> dict[str, str]:
    with suppress(Error):
        jpeg = screen.snapshot(format="jpeg", width=THUMBNAIL_SIDE, height=THUMBNAIL_SIDE).data
        return {"thumbnail": base64.b64encode(jpeg).decode()}
    return {}


def _shortened(text: str) -> str:
    return text.encode(errors="replace")[:MARK_MAX_BYTES].decode(errors="ignore")
