"""The routes' parameters as keyword arguments. Times are in milliseconds, as they are there."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, TypedDict, Union
from urllib.parse import quote, urlencode

Area = Union[Sequence[int], str]
"""(x, y, width, height), or "X,Y,W,H"."""


class View(TypedDict, total=False):
    """Which part of the screen, and how it is drawn."""

    monitor: str | int
    window: int
    window_key: str
    title: str
    crop: Area
    cursor: bool
    scale: float
    width: int
    height: int
    fit: str
    gray: bool


class Waiting(View, total=False):
    """A view, and what to wait for before looking at it."""

    after: int
    stable: int
    tolerance: int
    ignore: Sequence[Area] | Area
    idle: bool
    timeout: int
    on_timeout: Literal["picture", "fail"]


class Snapshot(Waiting, total=False):
    compression: Literal["fast", "best"]
    quality: int


class Batch(View, total=False):
    lease: int
    mark: bool


class Reaction(Snapshot, total=False):
    lease: int
    mark: bool
    react: int


class Comparison(Waiting, total=False):
    threshold: int
    max_pixels: int
    until: Literal["match"]


class Colours(Waiting, total=False):
    dark_below: int
    neutral_below: int


class Stream(View, total=False):
    fps: float
    stats: bool
    recording: bool
    quality: int


def check_names(function: str, given: Mapping[str, object], kind: type) -> None:
    """For where the server would say so too late. `kind` is one of the classes above."""
    for name, value in given.items():
        if name not in kind.__annotations__ and value is not None:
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
