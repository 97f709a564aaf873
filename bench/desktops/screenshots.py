"""Checks a screenshot of bench/live/notepad.c."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator

SIGNATURE = b"\x89PNG\r\n\x1a\n"
END = b"\0\0\0\0IEND\xaeB`\x82"
SCREEN_WIDTH = 1920
CELL_WIDTH = 24
CELL_COUNT = 20
PIXEL_BYTES = {2: 3, 6: 4}  # by colour type
FILTER_SUB, FILTER_AVERAGE, FILTER_PAETH = 1, 3, 4


def need(condition: bool, problem: str) -> None:
    if not condition:
        raise RuntimeError(problem)


def _image_data(png: bytes) -> Iterator[bytes]:
    at = len(SIGNATURE)
    while at < len(png):
        end = at + 8 + int.from_bytes(png[at : at + 4], "big")
        chunk = png[at + 4 : end]
        need(zlib.crc32(chunk) == int.from_bytes(png[end : end + 4], "big"), "a CRC is wrong")
        if chunk.startswith(b"IDAT"):
            yield chunk[4:]
        at = end + 4


def _shape(png: bytes) -> tuple[int, int, int]:
    need(png.startswith(SIGNATURE) and png.endswith(END), "the reply is not a whole PNG")
    width, height, _, colour_type = struct.unpack_from(">IIBB", png, 16)
    return width, height, PIXEL_BYTES[colour_type]


def check_whole(png: bytes) -> None:
    """Inflates it all, with every checksum."""
    width, height, pixel_bytes = _shape(png)
    rows = zlib.decompress(b"".join(_image_data(png)))
    need(len(rows) == height * (1 + width * pixel_bytes), "the PNG has the wrong amount of data")


def keys_shown(png: bytes, expected_width: int) -> int:
    """Reads the count from the first row alone."""
    width, _, pixel_bytes = _shape(png)
    need(width == expected_width, f"the PNG is {width} pixels wide")
    cell = CELL_WIDTH * width // SCREEN_WIDTH
    wanted = 1 + CELL_COUNT * cell * pixel_bytes
    inflater, row, chunks = zlib.decompressobj(), b"", _image_data(png)
    while len(row) < wanted:
        row += inflater.decompress(next(chunks), wanted - len(row))
    reds = row[1::pixel_bytes]
    need(row[0] != FILTER_AVERAGE, "the first row has a filter that is not read here")
    is_relative = row[0] in (FILTER_SUB, FILTER_PAETH)  # with no row above, the two are the same
    count = 0
    for bit in reversed(range(CELL_COUNT)):
        x = bit * cell + cell // 2
        red = sum(reds[: x + 1]) % 256 if is_relative else reds[x]
        count = count << 1 | (count & 1) ^ (red < 128)
    return count
