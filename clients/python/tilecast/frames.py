"""The pictures of a recording, as arrays."""

from __future__ import annotations

import ctypes
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from . import native
from .errors import Error, RecordingWarning

CHUNK_BYTES = 1 << 16
PICTURE, MARK, LOSS = range(3)


class Mark(NamedTuple):
    time: float
    text: str


@dataclass
class Frame:
    """`numpy.asarray(frame)` is height x width x 3, RGB, and no copy."""

    rgb: bytearray = field(repr=False)
    width: int
    height: int
    time: float
    """In seconds since 1970."""
    marks: list[Mark]
    """Those that were made while it was on the screen."""

    @property
    def __array_interface__(self) -> dict[str, object]:
        return {
            "version": 3,
            "data": self.rgb,
            "typestr": "|u1",
            "shape": (self.height, self.width, 3),
            "strides": (3 * self.width, 3, 1),
        }

    def tobytes(self) -> bytes:
        """Pillow's `Image.fromarray` asks for this."""
        return bytes(self.rgb)


def _events(decoder: ctypes.c_void_p, file: BinaryIO) -> Iterator[native.Event]:
    library, event, chunk = native.library(), native.Event(), b"to start"
    while chunk:
        if chunk := file.read(CHUNK_BYTES):
            native.call(library.tilecast_decoder_feed, decoder, chunk, len(chunk))
        else:
            library.tilecast_decoder_end(decoder)
        while native.call(library.tilecast_decoder_next_event, decoder, event):
            yield event


def _frame_of(decoder: ctypes.c_void_p, event: native.Event, marks: list[Mark]) -> Frame:
    width, height = event.picture.width, event.picture.height
    rgb = bytearray(3 * width * height)
    native.library().tilecast_decoder_read_rgb(
        decoder, ctypes.byref(ctypes.c_char.from_buffer(rgb))
    )
    return Frame(rgb, width, height, event.time_us / 1e6, marks)


def _frames(decoder: ctypes.c_void_p, file: BinaryIO, name: str) -> Iterator[Frame]:
    """Each is held back until the next, since its marks come after it."""
    frame: Frame | None = None
    marks: list[Mark] = []
    fault = None
    try:
        for event in _events(decoder, file):
            text = (event.text or b"").decode(errors="replace")
            if event.kind == MARK:
                marks.append(Mark(event.time_us / 1e6, text))
            elif event.kind == LOSS:
                warnings.warn(f"{name}: {text}", RecordingWarning, stacklevel=3)
            else:
                if frame:
                    yield frame
                    marks = []
                frame = _frame_of(decoder, event, marks)
    except (Error, ValueError) as error:
        fault = f"{name}: {error}"
    if frame:
        yield frame
    if fault or not frame:
        raise Error(fault or f"{name} holds no picture")
    if native.library().tilecast_decoder_is_cut(decoder):
        warnings.warn(f"{name} is cut short", RecordingWarning, stacklevel=3)


def read(path: str | os.PathLike[str]) -> Iterator[Frame]:
    """The pictures of a .tcs, .tcs.gz, .tcs.zst or .html file, one at a time.

    One that is cut short ends with a RecordingWarning, and one that is corrupt with an Error.
    """
    library, decoder = native.library(), ctypes.c_void_p()
    with Path(path).open("rb") as file:
        native.call(library.tilecast_decoder_new, decoder)
        try:
            yield from _frames(decoder, file, os.fspath(path))
        finally:
            library.tilecast_decoder_free(decoder)
