"""The folder in which a pytest run leaves its clips. Other files may lie there, and are left alone.

Each run lists the files that it writes in a hidden file, and keeps that locked until it ends. The
next run removes what the unlocked lists name.
"""

from __future__ import annotations

import fcntl
import hashlib
import itertools
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TextIO

LIST_PREFIX = ".tilecast-run-"
NAME_MAX_LETTERS = 120
HEAD_BYTES = 1 << 16  # a file is known by its start, since the index and recordings still grow


def stem_of(node_id: str) -> str:
    """Safe in any file system and artifact store, and different for each test."""
    plain = node_id.replace("::", "-").replace("/", "-")
    safe = re.sub(r"[^\w.-]+", "_", plain, flags=re.ASCII).lstrip(".-")
    if safe == plain and "-" not in node_id and len(safe) <= NAME_MAX_LETTERS:
        return safe
    digest = hashlib.sha256(node_id.encode(errors="replace")).hexdigest()[:8]
    return f"{safe[:NAME_MAX_LETTERS].rstrip('_')}-{digest}"


def _digest_of(path: Path, size: int) -> str:
    with path.open("rb") as file:
        return hashlib.sha256(file.read(size)).hexdigest()


class Artifacts:
    """One for each process. The workers of xdist have the `run_id` of their controller."""

    def __init__(self, folder: Path, run_id: str) -> None:
        self.folder = folder
        self.run_id = run_id
        self._list: TextIO | None = None

    def _pages(self, stem: str) -> Iterator[Path]:
        yield self.folder / f"{stem}.html"
        for number in itertools.count(2):
            yield self.folder / f"{stem}-{number}.html"

    def free_page(self, stem: str) -> Path:
        """STEM.html, or else STEM-2.html and so on."""
        return next(path for path in self._pages(stem) if not os.path.lexists(path))

    def create_page(self, stem: str, content: bytes) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        while True:
            path = self.free_page(stem)
            with suppress(FileExistsError):  # another worker was quicker
                with path.open("xb") as file:
                    file.write(content)
                self.own(path)
                return path

    def own(self, path: Path) -> None:
        """Has the next run remove this file, if it lies in the folder."""
        if path.parent != self.folder:
            return
        with suppress(OSError):
            size = min(path.stat().st_size, HEAD_BYTES)
            entry = json.dumps([path.name, size, _digest_of(path, size)])
            if not self._list:
                self._list = (self.folder / f"{LIST_PREFIX}{self.run_id}").open("a+")
                fcntl.flock(self._list, fcntl.LOCK_SH)
            print(entry, file=self._list, flush=True)

    def remove_earlier_runs(self) -> None:
        with suppress(OSError):
            folder = os.open(self.folder, os.O_RDONLY)
            try:
                with suppress(OSError):  # NFS locks no folders
                    fcntl.flock(folder, fcntl.LOCK_EX)  # the other workers wait until it is done
                for path in self.folder.glob(f"{LIST_PREFIX}*"):
                    if not path.name.endswith(self.run_id):
                        self._remove_run(path)
            finally:
                os.close(folder)

    def _remove_run(self, list_path: Path) -> None:
        with suppress(OSError), list_path.open("r+b") as entries:
            fcntl.flock(entries, fcntl.LOCK_EX | fcntl.LOCK_NB)  # or that run is still going
            for entry in entries:
                with suppress(OSError, ValueError, TypeError):
                    name, size, digest = json.loads(entry)
                    path = self.folder / Path(name).name
                    if _digest_of(path, size) == digest:
                        path.unlink()
            list_path.unlink()

    def close(self) -> None:
        if self._list:
            self._list.close()
            self._list = None
