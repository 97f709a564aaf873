"""The PEP 517 back end. It needs only the standard library, so pip needs no index to install us.

`make wheel` runs this file with the tree of `make dist`, the library and an output folder.
"""

from __future__ import annotations

import base64
import hashlib
import io
import os
import platform
import re
import shlex
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
VERSION = re.findall(r"^VERSION := (\S+)", (ROOT / "Makefile").read_text(), re.MULTILINE)[0]
NAME = f"tilecast-{VERSION}"
INFO = f"{NAME}.dist-info"
SCRIPT = f"{NAME}.data/scripts/tilecast"
LIBRARY = "tilecast/libtilecast-server.so.0"
ADVICE = f"{INFO}/build-failure.txt"
PROGRAM = ROOT / "build/tilecast"
BUILT_LIBRARY = f"build/libtilecast-server.so.{VERSION}"
NOT_SOURCE = r"[.]|(build|dist|node_modules|venv)/|PKG-INFO"
PLUGIN = "tilecast.pytest_plugin"
METADATA = f"""Metadata-Version: 2.1
Name: tilecast
Version: {VERSION}
Summary: A Linux screen as a URL: the Python client, a pytest plugin, and a server for arrays
License: MIT
Requires-Python: >=3.9
Classifier: Framework :: Pytest
Classifier: Typing :: Typed
"""


def client_files() -> dict[str, bytes]:
    paths = [*sorted(HERE.glob("tilecast/*.py")), HERE / "tilecast/py.typed"]
    return {f"tilecast/{path.name}": path.read_bytes() for path in paths}


def record_of(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(data)}\n"


def write_wheel(folder: str, platform_tag: str, files: dict[str, bytes]) -> str:
    tag, is_pure = f"py3-none-{platform_tag}", str(platform_tag == "any").lower()
    about = f"Wheel-Version: 1.0\nGenerator: tilecast\nRoot-Is-Purelib: {is_pure}\nTag: {tag}\n"
    files = files | {
        f"{INFO}/METADATA": METADATA.encode(),
        f"{INFO}/licenses/tilecast": (ROOT / "LICENSE").read_bytes(),
        f"{INFO}/WHEEL": about.encode(),
        f"{INFO}/entry_points.txt": f"[pytest11]\n{PLUGIN} = {PLUGIN}\n".encode(),
    }
    record = "".join(record_of(*file) for file in files.items()) + f"{INFO}/RECORD,,\n"
    name = f"{NAME}-{tag}.whl"
    with zipfile.ZipFile(Path(folder, name), "w") as wheel:
        for path, data in (files | {f"{INFO}/RECORD": record.encode()}).items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if path == SCRIPT else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return name


def build_packages() -> str:
    """What `make packages-build` installs. It is read as text, since make itself may be missing."""
    text = (ROOT / "mk/packages.mk").read_text().replace("\\\n", "")
    names = re.findall(r"^PACKAGES_build := (.*)", text, re.MULTILINE)[0]
    release = Path("/etc/os-release")
    wlr = "" if release.exists() and "bookworm" in release.read_text() else "-wlr"
    names = names.replace("$(PACKAGES_wlr)", f"librust-wayland-protocols{wlr}-dev")
    return " ".join(["make", *re.sub(r":(\$\(.*?\)+|\S+)", "", names).split()])


def make_program() -> bytes | None:
    """And the library. If that fails, returns the advice that the client gives without them."""
    targets = ["build/tilecast", BUILT_LIBRARY]
    command = ["make", "--silent", f"-j{os.cpu_count() or 1}", "BUILD=build", *targets]
    try:
        subprocess.run(command, cwd=ROOT, stderr=subprocess.PIPE, check=True)
    except subprocess.CalledProcessError as error:
        cause = "\n".join(error.stderr.decode(errors="replace").splitlines()[-20:])
    except OSError as error:
        cause = str(error)
    else:
        return None
    advice = f"""pip could not build it:
{cause}
The build needs these packages, as Debian and Ubuntu name them:
    sudo apt-get install {build_packages()}
Then repeat the pip install, with --force-reinstall --no-cache-dir."""
    print(f"Packing the client without the program: {advice}", file=sys.stderr)
    return advice.encode()


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    if advice := make_program():
        return write_wheel(wheel_directory, "any", client_files() | {ADVICE: advice})
    files = client_files() | {
        SCRIPT: PROGRAM.read_bytes(),
        LIBRARY: (ROOT / BUILT_LIBRARY).read_bytes(),
    }
    return write_wheel(wheel_directory, f"linux_{platform.machine()}", files)


def build_editable(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    """Points at this tree, so that an edit or a later `make` takes effect."""
    launcher = os.fsencode(f'#!/bin/sh\nexec {shlex.quote(str(PROGRAM))} "$@"\n')
    files = {ADVICE: advice} if (advice := make_program()) else {SCRIPT: launcher}
    return write_wheel(wheel_directory, "any", files | {"tilecast.pth": bytes(HERE)})


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """Of a checkout it takes only what git tracks, so that no stray file is published."""
    if (ROOT / ".git").exists():
        paths = os.fsdecode(subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT)).split(
            "\0"
        )
    else:
        everything = (str(path.relative_to(ROOT)) for path in sorted(ROOT.rglob("*")))
        paths = [path for path in everything if not re.match(NOT_SOURCE, path)]
    with tarfile.open(Path(sdist_directory, f"{NAME}.tar.gz"), "w:gz") as sdist:
        for path in paths:
            if (ROOT / path).is_file():
                sdist.add(ROOT / path, f"{NAME}/{path}")
        entry = tarfile.TarInfo(f"{NAME}/PKG-INFO")
        entry.size = len(METADATA)
        sdist.addfile(entry, io.BytesIO(METADATA.encode()))
    return f"{NAME}.tar.gz"


def build_manylinux(tree: Path, library: Path, folder: str) -> str:
    program = tree / "bin/tilecast"
    glibc = subprocess.check_output([ROOT / "scripts/glibc-needed", program], text=True).split(".")
    files = client_files() | {SCRIPT: program.read_bytes(), LIBRARY: library.read_bytes()}
    for licence in sorted(tree.glob("licences/*")):
        files[f"{INFO}/licenses/{licence.name}"] = licence.read_bytes()
    return write_wheel(folder, f"manylinux_{glibc[0]}_{int(glibc[1])}_{platform.machine()}", files)


if __name__ == "__main__":
    print(
        "Made",
        Path(sys.argv[3], build_manylinux(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])),
    )
