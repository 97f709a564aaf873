"""Makes the wheel, with nothing but the standard library, so that pip needs no network for it.

pip calls build_wheel, which packs the client alone. `make wheel` runs this file with the tree of
`make dist` and a folder, to pack the program too.
"""

from __future__ import annotations

import base64
import hashlib
import platform
import re
import subprocess
import sys
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
VERSION = re.findall(r"^VERSION := (\S+)", (ROOT / "Makefile").read_text(), re.MULTILINE)[0]
INFO = f"tilecast-{VERSION}.dist-info"
PLUGIN = "tilecast.pytest_plugin"
METADATA = f"""Metadata-Version: 2.1
Name: tilecast
Version: {VERSION}
Summary: A Linux screen as a URL: the Python client, and a pytest plugin
License: MIT
Requires-Python: >=3.9
Classifier: Framework :: Pytest
Classifier: Typing :: Typed
"""


def client_files() -> dict[str, bytes]:
    paths = [*sorted(HERE.glob("tilecast/*.py")), HERE / "tilecast/py.typed"]
    return {f"tilecast/{path.name}": path.read_bytes() for path in paths} | {
        f"{INFO}/licenses/tilecast": (ROOT / "LICENSE").read_bytes()
    }


def record_of(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(data)}\n"


def write_wheel(folder: str, platform_tag: str, files: dict[str, bytes]) -> str:
    tag, is_pure = f"py3-none-{platform_tag}", str(platform_tag == "any").lower()
    about = f"Wheel-Version: 1.0\nGenerator: tilecast\nRoot-Is-Purelib: {is_pure}\nTag: {tag}\n"
    files = files | {
        f"{INFO}/METADATA": METADATA.encode(),
        f"{INFO}/WHEEL": about.encode(),
        f"{INFO}/entry_points.txt": f"[pytest11]\n{PLUGIN} = {PLUGIN}\n".encode(),
    }
    record = "".join(record_of(*file) for file in files.items()) + f"{INFO}/RECORD,,\n"
    name = f"tilecast-{VERSION}-{tag}.whl"
    with zipfile.ZipFile(Path(folder, name), "w") as wheel:
        for path, data in (files | {f"{INFO}/RECORD": record.encode()}).items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if "/scripts/" in path else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    return write_wheel(wheel_directory, "any", client_files())


def build_with_program(tree: Path, folder: str) -> str:
    program = tree / "bin/tilecast"
    glibc = subprocess.check_output([ROOT / "scripts/glibc-needed", program], text=True).split(".")
    files = client_files() | {f"tilecast-{VERSION}.data/scripts/tilecast": program.read_bytes()}
    for licence in sorted(tree.glob("licences/*")):
        files[f"{INFO}/licenses/{licence.name}"] = licence.read_bytes()
    return write_wheel(folder, f"manylinux_{glibc[0]}_{int(glibc[1])}_{platform.machine()}", files)


if __name__ == "__main__":
    print("Made", Path(sys.argv[2], build_with_program(Path(sys.argv[1]), sys.argv[2])))
