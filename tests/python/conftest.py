"""These tests load no plugin themselves: the fixture `suite` gives it to a pytest of its own."""

import json
import os
import socket
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import tilecast

PYTEST = [sys.executable, "-m", "pytest", "-p", "tilecast.pytest_plugin", "-p", "no:cacheprovider"]
HEAD = """
import os, subprocess, pytest

def paint(colour):
    subprocess.run(["xsetroot", "-solid", colour], check=True)

def draw(colour):
    subprocess.run(["xsetroot", "-mod", "2", "2", "-fg", colour, "-bg", "white"], check=True)
"""


@pytest.fixture(scope="session", autouse=True)
def no_surroundings():
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("TILECAST_") or name in ("DISPLAY", "XAUTHORITY"):
                patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def run(no_surroundings):
    with tilecast.Run("--size=320x200") as run:
        yield run


@pytest.fixture
def screen(run):
    return run.screen.view()


@pytest.fixture
def dead_url():
    """Its port stays bound, so that no other test can listen there."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


@pytest.fixture
def stage(run):
    """Shows stage.py, and gives a function that runs Tcl in it."""
    command = [sys.executable, Path(__file__).with_name("stage.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=run.environment, **pipes) as process:

        def tcl(script):
            print(json.dumps(script), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        tcl("")
        yield tcl


@pytest.fixture
def suite(pytester, monkeypatch):
    """Runs pytest, with the plugin, on a file with these tests."""
    monkeypatch.setenv("TILECAST_SIZE", "64x48")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(tests, *flags, before=()):
        pytester.makepyfile(**{"gui/test_a": HEAD + textwrap.dedent(tests)})
        return pytester.run(*before, *PYTEST, *flags, timeout=120)

    return run
