"""The actual picture of a mismatch says which baseline it would replace.

`pytest --tilecast-accept` can thus take the pictures of a CI run, on another machine.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from . import png
from .results import save


def digest_of(baseline: bytes | None) -> str:
    return "" if baseline is None else hashlib.sha256(baseline).hexdigest()


class Proposal(NamedTuple):
    """Its paths count from the project's root."""

    test_file: str
    baseline: str
    replaces: str
    """The digest of the baseline that the test saw."""
    objection: str
    """Why the picture is no good as a baseline, if it is not."""

    def attach_to(self, picture: bytes) -> bytes:
        return png.with_text(picture, json.dumps(self._asdict()).encode())


def _read(file: Path) -> tuple[bytes, Proposal]:
    parts = png.split_text(file.read_bytes())
    try:
        if parts:
            fields = json.loads(parts[1])
            return parts[0], Proposal(*(str(fields[name]) for name in Proposal._fields))
    except (ValueError, KeyError, TypeError):
        pass
    raise ValueError("it does not name its baseline: it is not as the plugin left it")


def accept(file: Path, roots: Sequence[Path]) -> Path | None:
    """Gives the baseline that it wrote, or None if that was this picture already.

    The project's root is the first of `roots` that has the test. ValueError is a refusal.
    """
    picture, proposal = _read(file)
    if proposal.objection:
        raise ValueError(proposal.objection)
    root = next((root for root in roots if (root / proposal.test_file).is_file()), None)
    if not root:
        raise ValueError(f"its test, {proposal.test_file!r}, is not in {roots[0]}")
    path = (root / proposal.baseline).resolve()
    if not path.is_relative_to(root.resolve()) or path.suffix.lower() != ".png":
        raise ValueError(f"its baseline, {proposal.baseline!r}, is not a PNG file within {root}")
    present = path.read_bytes() if path.exists() else None
    if present == picture:
        return None
    if digest_of(present) != proposal.replaces:
        raise ValueError(f"{path} has changed since that run")
    return save(path, picture)
