"""libtilecast-server through ctypes, which releases the GIL. It is loaded when it is first used."""

from __future__ import annotations

import ctypes
import errno
import functools
import re
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_ssize_t, c_void_p
from pathlib import Path
from typing import Any

from .errors import Error
from .installation import advice

SONAME = "libtilecast-server.so.0"
PACKAGE = Path(__file__).resolve().parent
INT_MAX = 2**31 - 1


class Array(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        *((name, c_int) for name in ("count", "width", "height", "channels", "type")),
        *((name, c_bool) for name in ("bgr", "has_strides", "on_device")),
        ("gpu", c_int),
        *((f"{name}_bytes", c_ssize_t) for name in ("picture", "row", "column", "channel")),
        ("cuda_stream", c_void_p),
        ("reserved", c_int64 * 4),
    )


class Size(ctypes.Structure):
    _fields_ = (("width", c_int), ("height", c_int), ("exact", c_bool))


class Bytes(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("size", c_size_t))


class Picture(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("pitch_bytes", c_size_t),
        *((name, c_int) for name in ("width", "height", "format")),
        *((name, c_bool) for name in ("bottom_up", "on_device", "key")),
        ("cuda_stream", c_void_p),
        ("time_us", c_int64),
        ("reserved", c_int64 * 4),
    )


class Event(ctypes.Structure):
    _fields_ = (("kind", c_int), ("time_us", c_int64), ("text", c_char_p), ("picture", Picture))


Message = ctypes.c_char * 512
_OUT = POINTER(c_void_p)

# Each of these also takes a tilecast_error, and returns a status.
_FALLIBLE: dict[str, tuple[Any, ...]] = {
    "png_encoder_new": (_OUT, c_int),
    "png_encode": (c_void_p, POINTER(Array), POINTER(Size), POINTER(POINTER(Bytes))),
    "decoder_new": (_OUT,),
    "decoder_feed": (c_void_p, c_char_p, c_size_t),
    "decoder_next_event": (c_void_p, POINTER(Event)),
    "server_start": (_OUT, POINTER(c_char_p)),
    "server_show": (c_void_p, POINTER(Array)),
    "server_synchronize": (c_void_p,),
    "server_mark": (c_void_p, c_char_p),
    "server_snapshot": (c_void_p, POINTER(Bytes)),
    "server_stop": (c_void_p,),
}
# The result, then the arguments.
_OTHERS: dict[str, tuple[Any, ...]] = {
    "tilecast_png_encoder_free": (None, c_void_p),
    "tilecast_decoder_free": (None, c_void_p),
    "tilecast_decoder_end": (None, c_void_p),
    "tilecast_decoder_is_cut": (c_bool, c_void_p),
    "tilecast_decoder_read_rgb": (None, c_void_p, c_void_p),
    "tilecast_server_url": (c_char_p, c_void_p),
    "free": (None, c_void_p),
}


@functools.cache
def library() -> ctypes.CDLL:
    """That of the wheel, or else of the checkout that holds this package, or else of the system."""
    places = (PACKAGE / SONAME, PACKAGE.parent.parent.parent / "build" / SONAME)
    is_checkout = PACKAGE.match("clients/python/tilecast")
    path = next((str(place) for place in places[: 1 + is_checkout] if place.exists()), SONAME)
    try:
        loaded = ctypes.CDLL(path)
    except OSError as error:
        raise Error(f"arrays need tilecast's library ({error}): {advice()}") from None
    for name, arguments in _FALLIBLE.items():
        getattr(loaded, f"tilecast_{name}").argtypes = (*arguments, Message)
    for name, (result, *others) in _OTHERS.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, others
    return loaded


def call(function: Any, *arguments: object) -> int:
    """Returns its status, or raises its error."""
    message = Message()
    status: int = function(*arguments, message)
    if status >= 0:
        return status
    # The library names a setting by its flag.
    text = re.sub(
        r"(?<!\S)--([a-z][a-z-]+)",
        lambda flag: flag[1].replace("-", "_"),
        message.value.decode(errors="replace"),
    )
    if -status == errno.ENOMEM:
        raise MemoryError(text)
    raise (ValueError if -status in (errno.EINVAL, errno.EFBIG) else Error)(text)


def c_string(text: bytes) -> bytes:
    if b"\0" in text:
        raise ValueError("embedded null byte")
    return text
