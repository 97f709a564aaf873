"""Reads an array as pictures: which axis is which, and what its channels are."""

from __future__ import annotations

import functools
import sys
from typing import Any, NamedTuple

from . import native
from .frames import Frame
from .tensors import Tensor, tensor_of

CHANNEL_COUNTS = (1, 3, 4)
ORDERS = ("RGB", "RGBA", "BGR", "BGRA")


class Pictures(NamedTuple):
    array: native.Array
    tensor: Tensor
    is_batch: bool


def _guess_layout(shape: tuple[int, ...]) -> str:
    if len(shape) == 2:
        return "HW"
    if len(shape) not in (3, 4):
        raise ValueError(f"the shape is {shape}: a picture has 2 or 3 axes, and a batch 4")
    batch = "N" * (len(shape) - 3)
    fitting = [
        batch + name for name, axis in (("HWC", -1), ("CHW", -3)) if shape[axis] in CHANNEL_COUNTS
    ]
    if len(fitting) == 2 and shape[-3:] != (1, 1, 1):
        raise ValueError(
            f'the shape {shape} is ambiguous: give layout="{fitting[0]}" or layout="{fitting[1]}"'
        )
    if not fitting:
        advice = "" if batch else '; for a batch of gray pictures, give layout="NHW"'
        raise ValueError(f"the shape {shape} has no 1, 3 or 4 channels, first or last{advice}")
    return fitting[0]


@functools.lru_cache(maxsize=64)
def _find_axes(shape: tuple[int, ...], layout: str | None) -> tuple[int, ...]:
    """Those of N, H, W and C, or -1 for one that is missing."""
    letters = _guess_layout(shape) if layout is None else layout.strip().upper()
    if len(set(letters)) != len(letters) or not {*"HW"} <= set(letters) <= {*"NHWC"}:
        raise ValueError(
            f'layout is "{layout}", expected H and W, and perhaps C and N, in any order'
        )
    if len(letters) != len(shape):
        raise ValueError(f'the shape {shape} does not have the axes of layout="{layout}"')
    return tuple(letters.find(letter) for letter in "NHWC")


def _is_bgr(order: str | None, channels: int) -> bool:
    if order is None:
        return False
    name = order.strip().upper()
    if name not in ORDERS:
        raise ValueError(f'order is "{order}", expected one of {", ".join(ORDERS)}')
    if name.endswith("A") and channels != 4:
        raise ValueError(f'order is "{order}", but the array has {channels} channels')
    return name.startswith("B")


def _bytes_of_image(image: Any) -> tuple[bytes, int]:
    """Its pixels, and their channels."""
    if image.mode.startswith(("I", "F")):
        raise TypeError(f"the image has the mode {image.mode}, of over 8 bits: convert it first")
    has_alpha = image.mode.endswith(("A", "a")) or "transparency" in image.info
    has_alpha |= image.mode == "P" and image.palette.mode == "RGBA"
    mode = "RGBA" if has_alpha else "L" if image.mode in ("1", "L") else "RGB"
    return (image if image.mode == mode else image.convert(mode)).tobytes(), len(mode)


def _tensor_of_picture(picture: Any) -> Tensor | None:
    """Of an object that knows its own axes."""
    pillow = sys.modules.get("PIL.Image")
    data: bytes | bytearray
    if isinstance(picture, Frame):
        data, channels = picture.rgb, 3
    elif pillow and isinstance(picture, pillow.Image):
        data, channels = _bytes_of_image(picture)
    else:
        return None
    return tensor_of(data)._replace(
        shape=(picture.height, picture.width, channels),
        strides_bytes=(picture.width * channels, channels, 1),
    )


def pictures_of(given: object, layout: str | None, order: str | None) -> Pictures:
    if tensor := _tensor_of_picture(given):
        layout = "HWC"
    else:
        tensor = tensor_of(given)
    shape, strides = (*tensor.shape, 1), (*tensor.strides_bytes, 0)
    n, h, w, c = _find_axes(shape[:-1], layout)
    if max(shape) > native.INT_MAX:
        raise ValueError(f"the shape {shape[:-1]} is too large")
    array = native.Array(
        *(tensor.address, shape[n], shape[w], shape[h], shape[c], tensor.type),
        *(_is_bgr(order, shape[c]), True, tensor.gpu is not None, tensor.gpu or 0),
        *(strides[n], strides[h], strides[w], strides[c], tensor.stream),
    )
    return Pictures(array, tensor, n >= 0)
