"""The steps of a recording, with their pictures."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .errors import Error, RecordingWarning
from .installation import find_program


def read_steps(recording: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """The lines of `tilecast decode -o steps.jsonl`, with `before` and `after` as PNG bytes.

    The pictures wait in a temporary folder, so memory holds one step at a time. A corrupt
    recording raises Error after the steps that come before the fault.
    """
    with tempfile.TemporaryDirectory(prefix="tilecast-steps-") as name:
        folder = Path(name)
        lines = folder / "steps.jsonl"
        command = [find_program(), "decode", f"--output={lines}", str(Path(recording).absolute())]
        decode = subprocess.run(command, capture_output=True, check=False)
        log = decode.stderr.decode(errors="replace").strip()
        if log and decode.returncode == 0:
            warnings.warn(log, RecordingWarning, stacklevel=2)
        if lines.exists():
            with lines.open("rb") as file:
                for line in file:
                    step = json.loads(line)
                    for when in ("before", "after"):
                        step[when] = step[when] and (folder / step[when]).read_bytes()
                    yield step
        if decode.returncode != 0:
            raise Error(log or f"tilecast decode ended with status {decode.returncode}")
