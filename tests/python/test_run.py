"""Run: its variables, its recording and what it says of trouble."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import assert_becomes, descendant_named, files_in, stream_in

import tilecast


def test_a_run_that_cannot_start_says_why(monkeypatch):
    with pytest.raises(tilecast.Error, match="size"):
        tilecast.Run("--size=large")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(tilecast.Error, match="tilecast is not on the PATH"):
        tilecast.Run()


@pytest.mark.filterwarnings("error")
def test_an_exception_keeps_the_recording_of_keep_failed(tmp_path):
    with tilecast.Run("--size=64x48", "--keep=failed", f"--output={tmp_path}/passed.html"):
        pass
    failing = tilecast.Run("--size=64x48", "--keep=failed", f"--output={tmp_path}/failed.html")
    failing.screen.mark("the last step")
    with pytest.raises(KeyError), failing:
        raise KeyError
    assert files_in(tmp_path) == ["failed.html"]
    assert b"the last step" in stream_in(tmp_path / "failed.html")


def test_its_programs_get_a_bus_of_their_own(run, monkeypatch):
    outer = run.environment["DBUS_SESSION_BUS_ADDRESS"]
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", outer)
    with tilecast.Run("--size=64x48") as inner:
        assert inner.environment["DBUS_SESSION_BUS_ADDRESS"] != outer


def test_a_script_that_never_closes_is_still_told(tmp_path):
    script = f"""
import os, tilecast
run = tilecast.Run("--size=64x48", "--keep=failed", "--output={tmp_path}/a.tcs")
os.kill(run._process.pid, 9)
"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True).stderr
    assert b"RecordingWarning: tilecast run ended early, with status -9" in said


def test_the_loss_of_the_server_is_told_and_costs_no_file(tmp_path):
    older = tmp_path / "old.tcs"
    older.write_bytes(b"a good recording")
    run = tilecast.Run("--size=64x48", f"--output={older}")
    run.screen.mark("before the loss")
    assert_becomes(lambda: any(b"before the" in f.read_bytes() for f in tmp_path.iterdir()), True)
    server = descendant_named("tilecast-server", run._process.pid)
    os.kill(server, signal.SIGKILL)
    assert_becomes(Path(f"/proc/{server}").exists, False)
    with pytest.warns(tilecast.RecordingWarning, match="the server") as caught:
        run.close()
    assert older.read_bytes() == b"a good recording"
    [broken] = set(tmp_path.iterdir()) - {older}
    assert b"before the loss" in broken.read_bytes()
    assert broken.name in str(caught[0].message)
