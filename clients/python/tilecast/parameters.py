"""The routes' parameters as keyword arguments. Times are in milliseconds, as they are there.

`make generate` writes the members of these classes from the server's table of parameters.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, TypedDict, Union
from urllib.parse import quote, urlencode

Area = Union[Sequence[int], str]
"""(x, y, width, height), or "X,Y,W,H"."""


class View(TypedDict, total=False):
    """Which part of the screen, and how it is drawn."""

    # generated: keywords view
    monitor: str | int
    window: int
    window_key: str
    title: str
    crop: Area
    cursor: bool
    scale: float
    width: int
    height: int
    fit: Literal["contain", "exact"]
    gray: bool
    # end generated


class _Stillness(TypedDict, total=False):
    # generated: keywords wait
    stable: int
    idle: bool
    tolerance: int
    ignore: Sequence[Area] | Area
    timeout: int
    on_timeout: Literal["picture", "fail"]
    mark: bool
    # end generated


class _Image(TypedDict, total=False):
    # generated: keywords png jpeg
    compression: Literal["fast", "best"]
    quality: int
    # end generated


class Waiting(View, _Stillness, total=False):
    """A view, and what to wait for first."""

    # generated: keywords after
    after: int
    # end generated


class Snapshot(Waiting, _Image):
    pass


class Batch(View, total=False):
    # generated: keywords input
    lease: int
    mark: bool
    # end generated


class Reaction(Batch, _Stillness, _Image, total=False):  # type: ignore[misc]  # two have `mark`
    # generated: keywords react
    react: int
    # end generated


class Comparison(Waiting, total=False):
    # generated: keywords diff score
    threshold: int
    max_pixels: int
    until: Literal["match"]
    min_score: float
    # end generated


class Finding(Waiting, total=False):
    # generated: keywords find
    until: Literal["found", "gone"]
    best: bool
    index: int
    # end generated


class ImageFinding(Finding, total=False):
    # generated: keywords score
    min_score: float
    # end generated


class ElementFinding(Finding, total=False):
    # generated: keywords elements
    name: str
    role: str
    text: str
    ref: str
    within: str
    # end generated


class Colours(Waiting, total=False):
    # generated: keywords colours
    dark_below: int
    neutral_below: int
    # end generated


class Stream(View, total=False):
    # generated: keywords rate stream
    fps: float
    recording: bool
    stats: bool
    draft: str
    bitrate: int
    receipts: bool
    pieces: bool
    # end generated


class Mjpeg(View, total=False):
    # generated: keywords rate jpeg mjpeg
    fps: float
    quality: int
    length: bool
    # end generated


def check_names(function: str, given: Mapping[str, object], *kinds: type) -> None:
    """Raises TypeError for a name that none of `kinds`, which are classes from above, has."""
    for name, value in given.items():
        if value is not None and not any(name in kind.__annotations__ for kind in kinds):
            raise TypeError(f"{function} has no parameter {name}")


def areas_of(ignore: object) -> list[object]:
    """`ignore` as a list, though it may have been given as a single area."""
    if ignore is None:
        return []
    if isinstance(ignore, str) or not isinstance(ignore, Sequence):
        return [ignore]
    return [ignore] if ignore and isinstance(ignore[0], (int, float)) else list(ignore)


def _spell(value: object) -> str:
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        return str(int(value))
    if isinstance(value, (tuple, list)):
        return ",".join(map(_spell, value))
    return str(value)


def _pairs(parameters: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    for name, value in parameters.items():
        for item in areas_of(value) if name == "ignore" else [value]:
            if item is not None:
                yield name, _spell(item)


def query_of(parameters: Mapping[str, object]) -> str:
    """Leaves out what is None."""
    return urlencode(list(_pairs(parameters)), safe=",", quote_via=quote)
