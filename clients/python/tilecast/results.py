"""What the server answers."""

from __future__ import annotations

import os
import struct
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from . import png
from .connection import Reply

JPEG_FRAME_MARKERS = (0xC0, 0xC1, 0xC2)


class Rect(NamedTuple):
    """It can be given as a `crop`, or in `ignore`."""

    x: int
    y: int
    width: int
    height: int

    @property
    def center(self) -> tuple[int, int]:
        return self.x + self.width // 2, self.y + self.height // 2


def _rect_of(fields: Mapping[str, Any]) -> Rect:
    return Rect(*(fields[name] for name in Rect._fields))


def _jpeg_size(data: bytes) -> tuple[int, int]:
    at = 2
    while data[at + 1] not in JPEG_FRAME_MARKERS:
        at += 2 + struct.unpack_from(">H", data, at + 2)[0]
    height, width = struct.unpack_from(">HH", data, at + 5)
    return width, height


def save(path: str | os.PathLike[str], data: bytes) -> Path:
    """Makes the folder if need be, and replaces an older file only with a whole one."""
    file = Path(path)
    file.parent.mkdir(parents=True, exist_ok=True)
    if not file.is_file():
        file.write_bytes(data)
        return file
    older = file.resolve()
    part = older.with_name(f"tilecast-{uuid.uuid4().hex}.part")
    try:
        part.touch(older.stat().st_mode & 0o777)
        part.write_bytes(data)
        part.replace(older)
    finally:
        part.unlink(missing_ok=True)
    return file


@dataclass(frozen=True)
class Picture:
    """A PNG or JPEG file, and when it was taken."""

    data: bytes = field(repr=False)
    width: int
    height: int
    seq: int
    """Give it to `after` or `since`."""
    time: float
    """When the screen last changed, in seconds since 1970."""
    source: Rect
    """Where the view lies on the screen."""
    wait: str | None
    """How a wait ended: "met", "timeout" or, after input, "unchanged"."""
    programs: str | None = None
    """After a wait with `idle`: "idle", "busy", or "unknown" if pixels alone decided."""

    @classmethod
    def of(cls, reply: Reply) -> Picture:
        headers = reply.headers
        return cls(
            reply.body,
            *(png.size_of(reply.body) or _jpeg_size(reply.body)),
            seq=int(headers["X-Frame-Seq"]),
            time=float(headers["X-Frame-Time"]),
            source=Rect(*map(int, headers["X-Source-Rect"].split(","))),
            wait=headers["X-Wait"],
            programs=headers["X-Programs"],
        )

    @property
    def png(self) -> bytes:
        if not self.data.startswith(png.SIGNATURE):
            raise ValueError("this picture is a JPEG")
        return self.data

    @property
    def jpeg(self) -> bytes:
        if self.data.startswith(png.SIGNATURE):
            raise ValueError('this picture is a PNG: ask for format="jpeg"')
        return self.data

    def save(self, path: str | os.PathLike[str]) -> Path:
        return save(path, self.data)


@dataclass(frozen=True)
class Difference:
    """How a view differs from a baseline."""

    match: bool
    changed_pixels: int
    fraction: float
    max_delta: int
    box: Rect | None
    wait: str | None
    caret: Rect | None = None
    """A blinking caret that until="match" has passed over."""
    score: float | None = None
    """From 0 to 1, if `min_score` was below 1."""

    @classmethod
    def of(cls, reply: Reply) -> Difference:
        fields = reply.json()
        return cls(
            match=fields["match"],
            changed_pixels=fields["changed_pixels"],
            fraction=fields["fraction"],
            max_delta=fields["max_delta"],
            box=_rect_of(fields["box"]) if fields["box"] else None,
            wait=reply.headers["X-Wait"],
            caret=_rect_of(fields["caret"]) if fields.get("caret") else None,
            score=fields.get("score"),
        )


@dataclass(frozen=True)
class Changes:
    """Rectangles that cover all that has changed."""

    seq: int
    changed: bool
    rects: list[Rect]
    wait: str | None

    @classmethod
    def of(cls, reply: Reply) -> Changes:
        fields = reply.json()
        rects = [_rect_of(rect) for rect in fields["rects"]]
        return cls(fields["seq"], fields["changed"], rects, reply.headers["X-Wait"])


@dataclass(frozen=True)
class Monitor:
    name: str
    primary: bool
    rect: Rect


@dataclass(frozen=True)
class Window:
    id: int
    key: str
    title: str
    rect: Rect
    # Screen.layout() leaves the rest at None.
    class_name: str | None = None
    pid: int | None = None
    """For the control token only."""
    type: str | None = None
    """Such as "normal", "dialog", "menu" or "tooltip"."""
    visible: bool | None = None
    focused: bool | None = None
    minimised: bool | None = None
    maximised: bool | None = None
    fullscreen: bool | None = None

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Window:
        same = ("pid", "type", "visible", "focused", "minimised", "maximised", "fullscreen")
        facts = {name: fields.get(name) for name in same}
        rect = _rect_of(fields)
        return cls(fields["id"], fields["key"], fields["title"], rect, fields.get("class"), **facts)


@dataclass(frozen=True)
class Element:
    """A part of a program's accessibility tree, as it was when it was asked for."""

    ref: str
    role: str
    name: str
    text: str
    states: frozenset[str]
    """Such as "enabled", "focused" and "checked"."""
    parent: str | None
    """A `ref`."""
    rect: Rect
    covered: bool

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Element:
        same = {name: fields[name] for name in ("ref", "role", "name", "text", "parent", "covered")}
        return cls(states=frozenset(fields["states"]), rect=_rect_of(fields), **same)

    @property
    def target(self) -> Mapping[str, object]:
        """So an action can be `on` it."""
        return {"ref": self.ref}


@dataclass(frozen=True)
class Match:
    """Where an image was found."""

    rect: Rect
    score: float

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Match:
        return cls(_rect_of(fields), fields["score"])


@dataclass(frozen=True)
class Layout:
    """What is on the screen. Windows are listed from the bottom to the top."""

    width: int
    height: int
    monitors: list[Monitor]
    windows: list[Window]
    pointer: tuple[int, int] | None
    can: dict[str, bool]
    """What the display allows, such as "input" and "view_windows"."""

    @classmethod
    def of(cls, reply: Reply) -> Layout:
        fields = reply.json()
        pointer = fields["pointer"]
        return cls(
            fields["width"],
            fields["height"],
            [Monitor(m["name"], m["primary"], _rect_of(m)) for m in fields["monitors"]],
            [Window.of(window) for window in fields["windows"]],
            (pointer["x"], pointer["y"]) if pointer else None,
            fields["can"],
        )
