"""The little of the PNG format that the client reads and writes itself."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Sequence

SIGNATURE = b"\x89PNG\r\n\x1a\n"


def _chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


END = _chunk(b"IEND", b"")
TEXT_KEYWORD = b"tilecast\0"


def size_of(data: bytes) -> tuple[int, int] | None:
    if not data.startswith(SIGNATURE) or len(data) < 24:
        return None
    width, height = struct.unpack_from(">II", data, 16)
    return width, height


def of_one_colour(width: int, height: int, rgb: Sequence[int]) -> bytes:
    header = struct.pack(">IIBBBBB", width, height, 8, 3, 0, 0, 0)  # a palette, a byte a pixel
    rows = zlib.compress(bytes((1 + width) * height))
    chunks = _chunk(b"IHDR", header), _chunk(b"PLTE", bytes(rgb)), _chunk(b"IDAT", rows)
    return b"".join((SIGNATURE, *chunks, END))


def with_text(data: bytes, text: bytes) -> bytes:
    """The same picture, with a text chunk at its end."""
    return data.removesuffix(END) + _chunk(b"tEXt", TEXT_KEYWORD + text) + END


def split_text(data: bytes) -> tuple[bytes, bytes] | None:
    """Undoes with_text, or gives None."""
    before, _, after = data.rpartition(b"tEXt" + TEXT_KEYWORD)
    picture, text = before[:-4] + END, after[: -4 - len(END)]
    return (picture, text) if with_text(picture, text) == data else None
