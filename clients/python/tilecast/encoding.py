"""Arrays to PNG files."""

from __future__ import annotations

import ctypes
import operator
import os
from typing import Any, Literal

from . import native
from .arrays import Pictures, pictures_of
from .errors import Error

# Encoders that no thread is using, by GPU and threads. Each keeps its memory for the next call.
_idle: dict[tuple[int | None, int], list[ctypes.c_void_p]] = {}
# Their threads and their GPU did not come along, so a child cannot even free them.
os.register_at_fork(after_in_child=_idle.clear)


def _count(name: str, value: int | None) -> int:
    if value is not None and operator.index(value) < 1:
        raise ValueError(f"{name} is {value}, expected 1 or more")
    return min(value or 0, native.INT_MAX)


def _encode_all(encoder: ctypes.c_void_p, array: native.Array, size: native.Size) -> list[bytes]:
    encode, files = native.library().tilecast_png_encode, ctypes.POINTER(native.Bytes)()
    pngs: list[bytes] = []
    while array.count:
        count = native.call(encode, encoder, array, size, files)
        pngs += [ctypes.string_at(file.data, file.size) for file in files[:count]]
        array.count -= count
        array.data += count * array.picture_bytes
    return pngs


def _encode(pictures: Pictures, size: native.Size, threads: int) -> list[bytes]:
    library = native.library()
    idle = _idle.setdefault((pictures.tensor.gpu, threads), [])
    try:
        encoder = idle.pop()
    except IndexError:
        encoder = ctypes.c_void_p()
        native.call(library.tilecast_png_encoder_new, encoder, threads)
    is_broken = False
    try:
        return _encode_all(encoder, pictures.array, size)
    except Error:  # CUDA has failed, perhaps for this call alone
        is_broken = True
        raise
    finally:
        if is_broken:
            library.tilecast_png_encoder_free(encoder)
        else:
            idle.append(encoder)


def encode_png(
    array: object,
    *,
    width: int | None = None,
    height: int | None = None,
    fit: Literal["contain", "exact"] = "contain",
    layout: str | None = None,
    order: str | None = None,
    threads: int | None = None,
) -> Any:
    """The bytes of a PNG file. For a batch, or a list of arrays, it gives a list of them.

    An array on a GPU is encoded there. Floats are clamped to 0..1. `width` and `height` shrink the
    picture to fit. `layout` names the axes, as "CHW" does, and `order` the channels, as "BGR" does.
    `threads` limits those of the CPU.
    """
    if fit not in ("contain", "exact"):
        raise ValueError(f'fit is "{fit}", expected "contain" or "exact"')
    size = native.Size(_count("width", width), _count("height", height), fit == "exact")

    def encode_one(one: object) -> bytes | list[bytes]:
        pictures = pictures_of(one, layout, order)
        pngs = _encode(pictures, size, _count("threads", threads))
        return pngs if pictures.is_batch else pngs[0]

    if isinstance(array, (list, tuple)):
        return [encode_one(one) for one in array]
    return encode_one(array)
