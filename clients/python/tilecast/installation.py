"""Where the native parts of this package are."""

from __future__ import annotations

import importlib.metadata
import shutil
from contextlib import suppress

from .errors import Error


def advice() -> str:
    """What to do about a missing part. If pip could not build them, it has left the reason."""
    with suppress(importlib.metadata.PackageNotFoundError):
        if failure := importlib.metadata.distribution("tilecast").read_text("build-failure.txt"):
            return failure
    return "install it, or the wheel that holds it"


def find_program() -> str:
    """The one that was installed with this package, or else the one on the PATH."""
    with suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files("tilecast") or []:
            if file.name == "tilecast" and (installed := shutil.which(str(file.locate()))):
                return installed
    if on_path := shutil.which("tilecast"):
        return on_path
    raise Error(f"the program tilecast is not on the PATH: {advice()}")
