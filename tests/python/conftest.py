"""These tests load no plugin themselves: test_plugin.py gives it to a pytest of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import tilecast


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
