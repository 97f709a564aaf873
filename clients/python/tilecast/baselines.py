"""Screen.assert_matches: where baselines lie, and what a mismatch leaves behind."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import Error, Mismatch
from .parameters import areas_of
from .results import Picture, png_size, save

if TYPE_CHECKING:
    from .screen import Screen

TIMEOUT_MS = 5000
NEW_BASELINE_STABLE_MS = 500
ONLY_OF_COMPARISONS = ("threshold", "max_pixels", "until")
ONLY_OF_WAITS = ("after", "stable", "tolerance", "timeout", "on_timeout", "until")


def _without(parameters: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in parameters.items() if name not in names}


def _find_fault(screen: Screen, expected: bytes, parameters: Mapping[str, Any]) -> str | None:
    size = png_size(expected)
    if not size:  # such as a pointer of Git LFS
        return "that is not a PNG file"
    waiting: dict[str, Any] = {**parameters, "until": "match", "on_timeout": "picture"}
    try:
        difference = screen.diff(expected, **waiting)
    except Error as error:
        actual = _picture_now(screen, parameters) if error.status == 400 else None
        if not actual or size == (actual.width, actual.height):
            raise
        return f"it is {actual.width}x{actual.height}, and the baseline {size[0]}x{size[1]}"
    if difference.match:
        return None
    return (
        f"after {parameters['timeout']} ms, {difference.changed_pixels} pixels differ, "
        f"by up to {difference.max_delta}, within {tuple(difference.box or ())}"
    )


def _picture_now(screen: Screen, parameters: Mapping[str, Any]) -> Picture:
    return screen.snapshot(**_without(parameters, "ignore", *ONLY_OF_COMPARISONS, *ONLY_OF_WAITS))


def _settled_picture(screen: Screen, parameters: Mapping[str, Any]) -> Picture:
    settling = _without(parameters, *ONLY_OF_COMPARISONS)
    settling.setdefault("stable", NEW_BASELINE_STABLE_MS)
    settling["timeout"] += settling["stable"]
    settling["ignore"] = [a for a in areas_of(settling.get("ignore")) if a != "transparent"]
    return screen.snapshot(compression="best", **settling)


@dataclass(frozen=True)
class Baselines:
    """The pytest plugin gives each test's screen its own."""

    folder: Path = Path()
    """Where a relative name counts from."""
    evidence: str = "tilecast-artifacts/"
    """What the names of the pictures of a mismatch start with."""
    update: bool = False
    """Whether the screen replaces a baseline that is missing or differs."""

    def check(self, screen: Screen, name: str | os.PathLike[str], given: Mapping[str, Any]) -> None:
        __tracebackhide__ = True
        parameters = {"timeout": TIMEOUT_MS, **given}
        path = self.folder / name
        expected = path.read_bytes() if path.exists() else None
        fault = None if expected is None else _find_fault(screen, expected, parameters)
        if expected is not None and fault is None:
            return
        has_mask = expected is not None and "transparent" in areas_of(given.get("ignore"))
        if self.update and not has_mask:
            _settled_picture(screen, parameters).save(path)
            return
        lines = [f"the screen does not match {path}: {fault}"]
        if expected is None:
            lines = [f"there is no baseline {path}: run pytest with --tilecast-update to make it"]
        elif self.update:
            lines.append("it was not updated, since that would lose its transparent parts")
        raise Mismatch("\n".join(lines + self._leave_evidence(screen, path, expected, parameters)))

    def _leave_evidence(
        self, screen: Screen, path: Path, expected: bytes | None, parameters: Mapping[str, Any]
    ) -> list[str]:
        actual = _picture_now(screen, parameters)
        pictures = {"expected": expected, "actual": actual.png}
        if expected and png_size(expected) == (actual.width, actual.height):
            comparison = _without(parameters, "max_pixels", *ONLY_OF_WAITS)
            pictures["difference"] = screen.diff_picture(expected, **comparison).png
        try:
            return [
                f"  {kind}: {save(f'{self.evidence}{path.stem}.{kind}.png', png)}"
                for kind, png in pictures.items()
                if png
            ]
        except OSError as error:
            return [f"  its pictures were not saved: {error}"]
