"""One server's screen."""

from __future__ import annotations

import copy
import json
import os
import warnings
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Union, overload

from .actions import Actions, Command, Format, Input, extension_of
from .baselines import Baselines
from .connection import Connection, Reply, split_token
from .errors import Error, RecordingWarning
from .locator import Locator
from .parameters import (
    Colours,
    Comparison,
    ElementFinding,
    Finding,
    ImageFinding,
    Mjpeg,
    Snapshot,
    Stream,
    View,
    Waiting,
    check_names,
)
from .programs import Launcher, Program
from .results import Changes, Difference, Element, Layout, Match, Picture, Window, save

if TYPE_CHECKING:
    from typing_extensions import Unpack

Baseline = Union[bytes, Picture, str, "os.PathLike[str]"]
"""A PNG: its bytes, an earlier picture, or its file."""


class Screen(Input[None]):
    """The keyword arguments of its methods are the parameters of the HTTP routes."""

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        """The defaults are TILECAST_URL and, if that holds no token, TILECAST_URL_TOKEN.

        The variable's token is never sent to another URL.
        """
        usual_url = os.environ.get("TILECAST_URL", "").strip()
        if not url and not usual_url:
            raise Error("TILECAST_URL is not set: give Screen a URL, or use `tilecast run`")
        is_usual = not url or url.strip().rstrip("/") == usual_url.rstrip("/")
        if token is None and is_usual and not split_token(usual_url)[1]:
            token = os.environ.get("TILECAST_URL_TOKEN")
        self._connection = Connection(url or usual_url, token)
        self._view: dict[str, object] = {}
        self._launcher = Launcher(self._connection)
        self.baselines = Baselines()

    def __repr__(self) -> str:
        return f"<Screen {self.url}>"

    @property
    def url(self) -> str:
        return self._connection.url

    def view(self, **view: Unpack[View]) -> Screen:
        """The screen seen in that way: its pictures, comparisons and coordinates all follow."""
        other = copy.copy(self)
        other._view = {**self._view, **view}
        return other

    def _query(self, path: str, kind: type, given: Mapping[str, object]) -> dict[str, object]:
        query = {**self._view, **given}
        check_names(path, query, kind)
        return query

    def _ask(
        self,
        path: str,
        kind: type,
        given: Mapping[str, object],
        png: bytes | None = None,
        **more: object,
    ) -> Reply:
        query = {**more, **self._query(path, kind, given)}
        return self._connection.ask("GET" if png is None else "POST", path, query, png)

    def _png_of(self, baseline: Baseline) -> bytes:
        if isinstance(baseline, Picture):
            return baseline.png
        if isinstance(baseline, bytes):
            return baseline
        return (self.baselines.folder / baseline).read_bytes()

    def snapshot(self, *, format: Format = "png", **parameters: Unpack[Snapshot]) -> Picture:
        """The screen now, or after a wait such as stable=300."""
        return Picture.of(self._ask("/snapshot" + extension_of(format), Snapshot, parameters))

    def changes(self, since: int | None = None, **parameters: Unpack[Waiting]) -> Changes:
        """Where the view has changed since a picture's `seq`."""
        return Changes.of(self._ask("/changes", Waiting, parameters, since=since))

    def diff(self, baseline: Baseline, **parameters: Unpack[Comparison]) -> Difference:
        return Difference.of(self._ask("/diff", Comparison, parameters, self._png_of(baseline)))

    def diff_picture(
        self,
        baseline: Baseline,
        *,
        mode: Literal["absolute", "subtract", "highlight"] = "highlight",
        **parameters: Unpack[Comparison],
    ) -> Picture:
        """The difference as a picture: by default, the changed pixels in red."""
        reply = self._ask("/diff.png", Comparison, parameters, self._png_of(baseline), mode=mode)
        return Picture.of(reply)

    def assert_matches(
        self, baseline: str | os.PathLike[str], **parameters: Unpack[Comparison]
    ) -> None:
        """Waits until the view matches that PNG file. After `timeout` (5000) it raises Mismatch."""
        __tracebackhide__ = True
        self.baselines.check(self, baseline, parameters)

    def histogram(self, **parameters: Unpack[Colours]) -> dict[str, Any]:
        return dict(self._ask("/histogram", Colours, parameters).json())

    def segments(self, **parameters: Unpack[Colours]) -> Picture:
        return Picture.of(self._ask("/segments.png", Colours, parameters))

    def layout(self) -> Layout:
        """The monitors, the windows and the pointer."""
        return Layout.of(self._connection.ask("GET", "/screen"))

    @overload
    def find(self, *, title: str) -> Locator[Window]: ...  # type: ignore[overload-overlap]
    @overload
    def find(self, *, image: Baseline, min_score: float | None = None) -> Locator[Match]: ...
    @overload
    def find(
        self,
        *,
        name: str | None = None,
        role: str | None = None,
        text: str | None = None,
        ref: str | None = None,
        title: str | None = None,
    ) -> Locator[Element]: ...
    def find(self, *, image: Baseline | None = None, **members: Any) -> Locator[Any]:
        """An element by name, role, text or ref; a window by title; or an image.

        Nothing is looked for until the locator is used: screen.find(name="OK").click().
        """
        given = {name for name, value in members.items() if value is not None}
        allowed = {"name", "role", "text", "ref", "title"} if image is None else {"min_score"}
        if given - allowed or (image is None and not given):
            raise TypeError("find takes name, role, text, ref and title; or image and min_score")
        return Locator(self, members, image)

    def elements(self, **parameters: Unpack[ElementFinding]) -> list[Element]:
        """The visible elements of the accessibility tree, each after its parent."""
        __tracebackhide__ = True
        reply = self._ask("/elements", ElementFinding, parameters)
        return [Element.of(fields) for fields in reply.json()["elements"]]

    def windows(self, **parameters: Unpack[Finding]) -> list[Window]:
        """From the bottom to the top, minimised ones too. `title` filters them."""
        __tracebackhide__ = True
        reply = self._ask("/windows", Finding, parameters)
        return [Window.of(fields) for fields in reply.json()["windows"]]

    def matches(self, image: Baseline, **parameters: Unpack[ImageFinding]) -> list[Match]:
        """The places where that PNG is, best first."""
        __tracebackhide__ = True
        reply = self._ask("/find", ImageFinding, parameters, self._png_of(image))
        return [Match.of(fields) for fields in reply.json()["matches"]]

    def stats(self) -> dict[str, Any]:
        return dict(self._connection.ask("GET", "/stats").json())

    def metrics(self) -> str:
        return self._connection.ask("GET", "/metrics").body.decode()

    def is_online(self) -> bool:
        """Whether the server has its display."""
        try:
            self._connection.ask("GET", "/healthz")
        except Error as error:
            if error.status != 503:
                raise
            return False
        return True

    def mark(self, text: str) -> float:
        """Labels this moment in streams and recordings, and gives its time."""
        return float(self._connection.ask("POST", "/mark", body=text.encode()).json()["time"])

    def event(self, event: Mapping[str, object], *, mark: str | None = None) -> float:
        """Adds an event to the steps of recordings, perhaps with a mark, and gives its time."""
        body = json.dumps({**event, "mark": mark}).encode()
        return float(self._connection.ask("POST", "/event", body=body).json()["time"])

    def replay(
        self,
        seconds: float | None = None,
        *,
        start: float | None = None,
        end: float | None = None,
        html: bool = False,
    ) -> bytes:
        """The recent past as a recording or a page. `start` and `end` are times, as of marks."""
        clip, loss = self._clip(seconds, start, end, html)
        if loss:
            warnings.warn(loss, RecordingWarning, stacklevel=2)
        return clip

    def _clip(
        self, seconds: float | None, start: float | None, end: float | None, html: bool
    ) -> tuple[bytes, str | None]:
        """The clip, and a warning if it lacks its start."""
        span = {"seconds": seconds, "from": start, "to": end}
        reply = self._connection.ask("GET", "/replay.html" if html else "/replay", span)
        missing = reply.headers["X-Clip-Missing"]
        return reply.body, missing and (
            f"the clip lacks its first {float(missing):.1f} s, which the server no longer keeps: "
            "raise --history-mb or --history"
        )

    def save_replay(
        self,
        path: str | os.PathLike[str],
        seconds: float | None = None,
        *,
        start: float | None = None,
        end: float | None = None,
    ) -> Path:
        """The same as NAME.html or NAME.tcs."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".html", ".tcs"):
            raise ValueError(f"{path} is not named .html or .tcs")
        clip, loss = self._clip(seconds, start, end, html=suffix == ".html")
        file = save(path, clip)
        if loss:
            warnings.warn(loss, RecordingWarning, stacklevel=2)
        return file

    def stream(self, **parameters: Unpack[Stream]) -> Iterator[bytes]:
        """The endless lossless stream, in pieces. Written to a file, they are a recording."""
        return self._connection.follow("/stream", self._query("/stream", Stream, parameters))

    def stream_mjpeg(self, **parameters: Unpack[Mjpeg]) -> Iterator[bytes]:
        """The endless MJPEG stream, in pieces."""
        return self._connection.follow(
            "/stream.mjpg", self._query("/stream.mjpg", Mjpeg, parameters)
        )

    def actions(self) -> Actions:
        """Starts a batch of input: screen.actions().click(9, 9).type("hi").snapshot()."""
        return Actions(self._connection, self._view)

    def _act(self, action: Mapping[str, object]) -> None:
        self.actions()._act(action).perform()

    def launch(  # type: ignore[override]
        self,
        command: Command,
        title: str | None = None,
        *,
        wait: bool = True,
        timeout: int = 30000,
        env: Mapping[str, str] | None = None,
        cwd: str | os.PathLike[str] | None = None,
    ) -> Program:
        """Starts a program, waits for its window and focuses that. No shell reads the command."""
        __tracebackhide__ = True
        return self._launcher.launch(command, title, wait=wait, timeout=timeout, env=env, cwd=cwd)

    def get_clipboard(self) -> str:
        return self._connection.ask("GET", "/clipboard").body.decode()

    def set_clipboard(self, text: str) -> None:
        self._connection.ask("PUT", "/clipboard", body=text.encode())

    def get_clipboard_png(self) -> bytes | None:
        """None if the clipboard has no picture."""
        try:
            return self._connection.ask("GET", "/clipboard", headers={"Accept": "image/png"}).body
        except Error as error:
            if error.status == HTTPStatus.NOT_ACCEPTABLE:
                return None
            raise

    def set_clipboard_png(self, picture: bytes | Picture) -> None:
        body = picture.png if isinstance(picture, Picture) else picture
        self._connection.ask("PUT", "/clipboard", body=body, headers={"Content-Type": "image/png"})
