"""What several of the test files use."""

import base64
import io
import json
import re
import subprocess
import time
from pathlib import Path


def assert_becomes(read, expected):
    deadline = time.monotonic() + 30
    while read() != expected and time.monotonic() < deadline:
        time.sleep(0.01)
    assert read() == expected


def files_in(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def stream_in(page):
    pieces = re.findall(rb'<script type="application/x-tilecast">([\w+/=]*)', page.read_bytes())
    return subprocess.check_output(["zstd", "-dcf"], input=b"".join(map(base64.b64decode, pieces)))


def _varint(stream):
    byte = stream.read(1)[0]
    return byte if byte < 128 else byte - 128 + 128 * _varint(stream)


def _texts_in(page, letter):
    """Of the messages of that type, which hold a time and a text."""
    stream = io.BytesIO(stream_in(page))
    while kind := stream.read(1):
        payload = io.BytesIO(stream.read(_varint(stream)))
        if kind == letter:
            _varint(payload)
            yield payload.read().decode()


def marks_in(page):
    return [mark for mark in _texts_in(page, b"M") if "::" in mark]


def events_in(page):
    return [json.loads(event) for event in _texts_in(page, b"E")]


def ends_in_blue(page):
    command = ["tilecast", "analyze", "--source=stream:-"]
    last = subprocess.check_output(command, input=stream_in(page)).splitlines()[-1]
    return json.loads(last)["segments"]["cool"] > 0.8


def descendant_named(name, pid):
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in children.read_text().split():
            if Path(f"/proc/{child}/comm").read_text().strip() == name:
                return int(child)
            if found := descendant_named(name, child):
                return found
    return None
