"""A server in this process, for frames that are arrays."""

from __future__ import annotations

import atexit
import ctypes
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import suppress

from . import native, notebook
from .arrays import pictures_of
from .errors import Error, RecordingWarning


def _texts_of(value: object) -> Iterator[bytes]:
    """A list repeats its setting, unless it is the numbers of one value, such as a crop."""
    if isinstance(value, (list, tuple)):
        if all(isinstance(item, str) for item in value):
            yield from map(os.fsencode, value)
        else:
            yield ",".join(map(str, value)).encode()
    elif value is not None:
        yield os.fsencode(value if isinstance(value, (bytes, os.PathLike)) else str(value))


class Server:
    """What `serve` gives."""

    def __init__(self, **settings: object) -> None:
        texts = [
            native.c_string(name.replace("_", "-").encode() + b"=" + text)
            for name, value in settings.items()
            for text in _texts_of(value)
        ]
        self._library = native.library()
        self._handle = ctypes.c_void_p()
        self._owner = os.getpid()
        # Two locks, so that a snapshot holds up no frame.
        self._showing, self._asking = threading.RLock(), threading.RLock()
        self._displays = notebook.Displays(self)
        self._last_png: bytes | None = None
        self.frame_count = 0
        """How many frames have been shown."""
        array = (ctypes.c_char_p * (len(texts) + 1))(*texts)
        native.call(self._library.tilecast_server_start, self._handle, array)
        atexit.register(self._close_and_warn)
        self.url: str = os.fsdecode(self._library.tilecast_server_url(self._handle))

    def __repr__(self) -> str:
        return f"<Server {self.url.partition('?')[0]}>"

    def _check_owner(self) -> None:
        if os.getpid() != self._owner:
            raise Error("the server belongs to the process that started it, not to this child")

    def _call(self, function: object, *arguments: object) -> None:
        if not self._handle:
            raise Error("the server is closed")
        native.call(function, self._handle, *arguments)

    def show(self, frame: object, *, layout: str | None = None, order: str | None = None) -> None:
        """Takes an array as `encode_png` does, which may be reused at once. Alpha is dropped."""
        self._check_owner()
        array, tensor, _ = pictures_of(frame, layout, order)
        if array.count == 0:
            raise ValueError("the batch is empty")
        with self._showing:
            self._call(self._library.tilecast_server_show, array)
            self.frame_count += 1
            if tensor.gpu is not None and tensor.stream is None:
                self._call(self._library.tilecast_server_synchronize)

    def mark(self, text: str) -> None:
        """Labels the last frame in streams and recordings, or the first if none was shown."""
        self._check_owner()
        with self._asking:
            self._call(self._library.tilecast_server_mark, native.c_string(text.encode()))

    def _repr_png_(self) -> bytes | None:
        if os.getpid() != self._owner or not self.frame_count:
            return None
        with self._asking:
            if not self._handle:
                return self._last_png
            png = native.Bytes()
            self._call(self._library.tilecast_server_snapshot, png)
        try:
            return ctypes.string_at(png.data, png.size)
        finally:
            self._library.free(png.data)

    def _ipython_display_(self) -> None:
        self._displays.add(is_live=bool(self._handle))

    def close(self) -> None:
        """Returns once the server has stopped, and any recording is written."""
        if os.getpid() != self._owner or not self._handle:
            return
        try:
            if notebook.has_kernel():
                self._displays.stop()
                with suppress(Error):  # stopping says what has failed
                    self._last_png = self._repr_png_()
        finally:
            with self._showing, self._asking:
                atexit.unregister(self._close_and_warn)
                handle, self._handle = self._handle, ctypes.c_void_p()
                native.call(self._library.tilecast_server_stop, handle)

    def _close_and_warn(self) -> None:
        try:
            self.close()
        except Error as error:
            warnings.warn(str(error), RecordingWarning, stacklevel=1)

    def __enter__(self) -> Server:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        if kind is None:
            self.close()
        else:  # that exception is the one to see
            self._close_and_warn()


def serve(**settings: object) -> Server:
    """Starts a server for frames given to `show`, and prints its URL.

    The keywords are the settings of `tilecast serve`, such as listen=0 or token_file="token".
    output="run.html" also records every frame.
    """
    server = Server(**settings)
    # A notebook saves what is printed.
    url = server.url.partition("?")[0] if notebook.has_kernel() else server.url
    print(f"tilecast: serving {url}", file=sys.stderr, flush=True)
    return server
