"""Shows a server's picture in Jupyter. It goes through the kernel's display channel, so the page
needs no way to the server, and no token."""

from __future__ import annotations

import base64
import sys
import threading
from typing import Any, Protocol

from .errors import Error

SHORTEST_PAUSE_S = 0.1
BYTES_PER_S = 5e6  # of the pictures, since the channel has no back-pressure


class Shown(Protocol):
    frame_count: int

    def _repr_png_(self) -> bytes | None: ...


def has_kernel() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


class Displays:
    """The outputs that show one server. A thread keeps them up to date."""

    def __init__(self, server: Shown) -> None:
        self._server = server
        self._handles: list[Any] = []
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="tilecast-display", daemon=True)
        self._frame_count = 0

    def _bundle(self) -> dict[str, str]:
        bundle = {"text/plain": repr(self._server)}
        if png := self._server._repr_png_():
            bundle["image/png"] = base64.b64encode(png).decode()
        return bundle

    def add(self, is_live: bool) -> None:
        display = sys.modules["IPython.display"].display
        if not (is_live and has_kernel()):
            display(self._bundle(), raw=True)
            return
        self._handles.append(display(self._bundle(), raw=True, display_id=True))
        self._frame_count = 0  # a frame may have come meanwhile
        if not self._thread.ident:
            self._thread.start()

    def _update(self) -> float:
        """Returns how long to pause."""
        if self._frame_count == self._server.frame_count:
            return SHORTEST_PAUSE_S
        self._frame_count = self._server.frame_count
        bundle = self._bundle()
        for handle in self._handles:
            handle.update(bundle, raw=True)
        sent_bytes = len(bundle.get("image/png", "")) * len(self._handles)
        return max(SHORTEST_PAUSE_S, sent_bytes / BYTES_PER_S)

    def _follow(self) -> None:
        try:
            while not self._stopping.wait(self._update()):
                pass
            self._update()
        except Error:
            return  # the program hears of it from `show` or `close`

    def stop(self) -> None:
        """Leaves the last frame in each."""
        self._stopping.set()
        if self._thread.ident:
            self._thread.join()
