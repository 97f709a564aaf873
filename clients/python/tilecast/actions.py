"""The mouse and the keyboard. Coordinates are pixels of the view."""

from __future__ import annotations

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Generic, Literal, Protocol, TypeVar, Union

from .connection import Connection, Reply
from .parameters import Batch, Reaction, Waiting, check_names
from .results import Picture

if TYPE_CHECKING:
    from typing_extensions import Unpack

# generated: choices
Button = Literal["left", "middle", "right", "back", "forward"]
State = Literal["focus", "minimise", "maximise", "restore", "close"]
# end generated
Format = Literal["png", "jpeg"]
Outcome = TypeVar("Outcome")


class _Locator(Protocol):
    @property
    def target(self) -> Mapping[str, object]: ...


Target = Union[_Locator, Mapping[str, object]]
"""What Screen.find gives, or a target as the HTTP API spells it."""
Command = Sequence[Union[str, "os.PathLike[str]"]]


def _json_of(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable):
        return list(value)
    if hasattr(value, "target"):
        return value.target
    raise TypeError(f"an action cannot hold {value!r}")


def extension_of(format: Format) -> str:
    if format.lower() not in ("png", "jpeg", "jpg"):
        raise ValueError(f'format is {format!r}, expected "png" or "jpeg"')
    return ".png" if format.lower() == "png" else ".jpg"


class Input(ABC, Generic[Outcome]):
    """What a Screen does at once, and Actions collects. `make generate` writes its methods."""

    @abstractmethod
    def _act(self, action: Mapping[str, object]) -> Outcome: ...

    def _do(self, kind: str, **fields: object) -> Outcome:
        given = {name.rstrip("_"): value for name, value in fields.items() if value is not None}
        return self._act({"do": kind, **given})

    # generated: methods
    def move(
        self,
        x: float | None = None,
        y: float | None = None,
        *,
        on: Target | None = None,
        ms: int | None = None,
    ) -> Outcome:
        """Moves the pointer, as for a tooltip or a menu that opens on hover."""
        return self._do("move", x=x, y=y, on=on, ms=ms)

    def click(
        self,
        x: float | None = None,
        y: float | None = None,
        *,
        on: Target | None = None,
        button: Button = "left",
        count: int = 1,
        hold: str | None = None,
        ms: int | None = None,
    ) -> Outcome:
        """Clicks at a point or on a target, or with neither where the pointer is."""
        return self._do("click", x=x, y=y, on=on, button=button, count=count, hold=hold, ms=ms)

    def drag(
        self,
        path: Iterable[Sequence[float]] | None = None,
        *,
        on: Target | None = None,
        to: Target | None = None,
        button: Button = "left",
        hold: str | None = None,
        ms: int | None = None,
    ) -> Outcome:
        """Presses a button at the first point, moves through the rest, and releases it."""
        return self._do("drag", path=path, on=on, to=to, button=button, hold=hold, ms=ms)

    def scroll(
        self,
        dy: int = 0,
        *,
        dx: int = 0,
        x: float | None = None,
        y: float | None = None,
        on: Target | None = None,
        hold: str | None = None,
        ms: int | None = None,
    ) -> Outcome:
        """Turns the wheel at a point or on a target, or with neither where the pointer is."""
        return self._do("scroll", dy=dy, dx=dx, x=x, y=y, on=on, hold=hold, ms=ms)

    def type(self, text: str) -> Outcome:
        """Types text, in any language, into the focused window. A newline presses Enter."""
        return self._do("type", text=text)

    def key(self, keys: str, *, repeat: int | None = None) -> Outcome:
        """Presses a key or a shortcut."""
        return self._do("key", keys=keys, repeat=repeat)

    def down(
        self,
        key: str | None = None,
        *,
        button: Button | None = None,
        x: float | None = None,
        y: float | None = None,
    ) -> Outcome:
        """Holds a key or a button until up, or for 10 s, or for the batch's lease."""
        return self._do("down", key=key, button=button, x=x, y=y)

    def up(
        self,
        key: str | None = None,
        *,
        button: Button | None = None,
        x: float | None = None,
        y: float | None = None,
    ) -> Outcome:
        """Releases a key or a button. With neither, it releases everything."""
        return self._do("up", key=key, button=button, x=x, y=y)

    def wait(
        self,
        ms: int | None = None,
        *,
        for_: Target | None = None,
        gone: Target | None = None,
    ) -> Outcome:
        """Pauses, or waits for a target. Later batches wait too, but other requests do not."""
        return self._do("wait", ms=ms, for_=for_, gone=gone)

    def window(
        self,
        title: str | None = None,
        state: State | None = None,
        *,
        id: int | None = None,
        x: int | None = None,
        y: int | None = None,
        width: int | None = None,
        height: int | None = None,
        ms: int | None = None,
    ) -> Outcome:
        """Focuses, minimises, maximises, restores, closes, moves or resizes a window."""
        return self._do(
            "window",
            title=title,
            state=state,
            id=id,
            x=x,
            y=y,
            width=width,
            height=height,
            ms=ms,
        )

    def resize(self, width: int, height: int) -> Outcome:
        """Resizes the screen, in its own pixels."""
        return self._do("resize", width=width, height=height)

    def launch(self, command: Command) -> Outcome:
        """Starts a program. No shell reads the command."""
        return self._do("launch", command=command)

    def terminate(self, pid: int) -> Outcome:
        """Ends a program that launch has started."""
        return self._do("terminate", pid=pid)

    # end generated


class Actions(Input["Actions"]):
    """A batch, from Screen.actions(). It runs whole, or not at all if any of it is bad."""

    def __init__(self, connection: Connection, view: Mapping[str, object]) -> None:
        self._connection = connection
        self._view = view
        self._actions: list[str] = []

    def _act(self, action: Mapping[str, object]) -> Actions:
        self._actions.append(json.dumps(action, ensure_ascii=False, default=_json_of))
        return self

    def _send(self, path: str, kind: type, parameters: Mapping[str, object]) -> Reply:
        check_names("view", self._view, Reaction, Waiting)
        # A view may say how to wait for its pictures, which not every batch does.
        view = {name: value for name, value in self._view.items() if name in kind.__annotations__}
        body = f"[{','.join(self._actions)}]".encode()
        return self._connection.ask("POST", path, {**view, **parameters}, body)

    def perform(self, **parameters: Unpack[Batch]) -> int:
        """Runs the batch. Gives the `seq` from just before it, for `after`."""
        check_names("perform", parameters, Batch)
        return int(self._send("/input", Batch, parameters).json()["seq"])

    def snapshot(self, *, format: Format = "png", **parameters: Unpack[Reaction]) -> Picture:
        """Runs the batch, and gives the picture once the screen has answered and settled."""
        check_names("snapshot", parameters, Reaction)
        extension = extension_of(format)
        of_other_format = "quality" if extension == ".png" else "compression"
        if parameters.get(of_other_format) is not None:
            raise TypeError(f"the format {format} has no parameter {of_other_format}")
        return Picture.of(self._send("/input" + extension, Reaction, parameters))
