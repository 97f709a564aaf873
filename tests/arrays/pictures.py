"""Sample pictures, and an independent reader of PNG files."""

import io
import subprocess
import sys
import urllib.request
import zlib

import numpy as np
from PIL import Image

LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def sample(height, width, channels=3, seed=0):
    """Noise, a gradient, flat colour and a repeating pattern, for every kind of token."""
    random = np.random.default_rng(seed)
    picture = random.integers(0, 256, (height, width, channels), dtype=np.uint8)
    y, x, channel = np.indices(picture.shape)
    third = height // 3
    picture[:third] = (picture // 128 + x // 2 + y + 40 * channel)[:third]
    picture[third : 2 * third] = picture[-1, np.arange(width) % 7]
    picture[third + 2 :, : width * 2 // 3] = picture[-1, -1]
    return picture


def decoded(png):
    """Pillow checks each chunk's CRC, and zlib the Adler-32."""
    assert type(png) is bytes
    Image.open(io.BytesIO(png)).verify()
    deflated, at = b"", 8
    while at < len(png):
        size = int.from_bytes(png[at : at + 4], "big")
        deflated += png[at + 8 : at + 8 + size] if png[at + 4 : at + 8] == b"IDAT" else b""
        at += 12 + size
    zlib.decompress(deflated)
    return np.asarray(Image.open(io.BytesIO(png)))


def assert_png(png, expected):
    expected = expected[..., 0] if expected.shape[2:] == (1,) else expected
    actual = decoded(png)
    assert actual.shape == expected.shape
    assert np.array_equal(actual, expected)


def get(screen, path, **headers):
    return LOOPBACK.open(urllib.request.Request(screen.url + path, headers=headers), timeout=60)


def python(program, **options):
    """Runs it in a process of its own."""
    command = [sys.executable, "-c", "import numpy as np, tilecast\n" + program]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
