"""The pytest plugin, in a pytest of its own."""

import base64
import json
import re
import socket
import subprocess
import sys
import textwrap

import pytest

PYTEST = [sys.executable, "-m", "pytest", "-p", "tilecast.pytest_plugin", "-p", "no:cacheprovider"]
HEAD = """
import os, subprocess, pytest

def paint(colour):
    subprocess.run(["xsetroot", "-solid", colour], check=True)
"""


@pytest.fixture
def suite(pytester, monkeypatch):
    """Runs pytest on a file with these tests."""
    monkeypatch.setenv("TILECAST_SIZE", "64x48")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(tests, *flags, before=()):
        pytester.makepyfile(**{"gui/test_a": HEAD + textwrap.dedent(tests)})
        return pytester.run(*before, *PYTEST, *flags, timeout=120)

    return run


def stream_in(page):
    pieces = re.findall(rb'<script type="application/x-tilecast">([\w+/=]*)', page.read_bytes())
    return subprocess.check_output(["zstd", "-dcf"], input=b"".join(map(base64.b64decode, pieces)))


def marks_in(page):
    return [
        mark.decode() for mark in re.findall(rb"(?:FAILED )?gui/test_a.py::test_.", stream_in(page))
    ]


def ends_in_blue(page):
    command = ["tilecast", "analyze", "--source=stream:-"]
    last = subprocess.check_output(command, input=stream_in(page)).splitlines()[-1]
    return json.loads(last)["segments"]["cool"] > 0.8


def files_in(folder):
    return sorted(path.name for path in folder.glob("*"))


def test_in_a_run_each_test_is_marked_and_a_failure_leaves_its_clip(suite, pytester):
    tests = """
        def test_1():
            paint("red")

        @pytest.fixture
        def window():
            yield
            paint("red")

        def test_2(screen, window):
            paint("blue")
            assert False

        def test_3(screen):
            assert screen.url == RUN_URL

        RUN_URL = os.environ["TILECAST_URL"]
    """
    around = ["tilecast", "run", "-o", "all.html", "--keep=failed", "--fps=0.01", "--"]
    result = suite(tests, "--tilecast-artifacts", "out/put", "--junitxml=a.xml", before=around)
    result.assert_outcomes(passed=2, failed=1)
    one, two, three = (f"gui/test_a.py::test_{number}" for number in "123")
    assert marks_in(pytester.path / "all.html") == [one, two, f"FAILED {two}", three]

    [clip] = (pytester.path / "out/put").iterdir()
    assert clip.name == "gui-test_a.py-test_2.html"
    assert marks_in(clip) == [two, f"FAILED {two}"]
    assert ends_in_blue(clip), "it ends at the failure, before the teardown"
    result.stdout.fnmatch_lines(["*tilecast clips*", str(clip)], consecutive=True)
    assert str(clip) in (pytester.path / "a.xml").read_text()


def test_alone_it_starts_a_screen_before_any_fixture_and_ends_it(suite, pytester):
    tests = """
        @pytest.fixture(scope="session")
        def app():
            paint("blue")

        @pytest.fixture
        def broken():
            raise RuntimeError

        def test_1(app):
            open("authority", "w").write(os.environ["XAUTHORITY"])

        def test_2(screen, broken):
            pass

        @pytest.mark.xfail
        def test_3(screen):
            assert False
    """
    suite(tests).assert_outcomes(passed=1, errors=1, xfailed=1)
    [clip] = (pytester.path / "tilecast-artifacts").iterdir()
    assert ends_in_blue(clip)
    assert not (pytester.path / (pytester.path / "authority").read_text()).exists()


def test_each_worker_has_its_own(suite, pytester):
    tests = """
        def test_1(screen, worker_id):
            open(f"{worker_id}.display", "w").write(os.environ["DISPLAY"])
    """
    suite(tests, "-p", "xdist.plugin", "-n2", "--dist=each").assert_outcomes(passed=2)
    assert len({path.read_text() for path in pytester.path.glob("*.display")}) == 2


def test_a_baseline_is_missing_then_made_then_broken(suite, pytester, monkeypatch):
    tests = """
        def test_1(screen):
            paint(os.environ.get("COLOUR", "red"))
            os.chdir("/")
            screen.assert_matches("login.png", ignore=[(0, 0, 64, 8)], timeout=200)
    """
    missing = suite(tests)
    missing.assert_outcomes(failed=1)
    missing.stdout.fnmatch_lines(["*no baseline */gui/login.png*--tilecast-update*"])
    assert files_in(pytester.path / "gui") == ["test_a.py"]
    suite(tests, "--tilecast-update").assert_outcomes(passed=1)
    suite(tests).assert_outcomes(passed=1)
    monkeypatch.setenv("COLOUR", "blue")
    suite(tests).stdout.fnmatch_lines(["*2560 pixels differ*"])
    kinds = ["html", "login.actual.png", "login.difference.png", "login.expected.png"]
    assert files_in(pytester.path / "tilecast-artifacts") == [
        f"gui-test_a.py-test_1.{kind}" for kind in kinds
    ]


def test_any_name_gets_a_clip_of_its_own(suite, pytester):
    tests = """
        @pytest.mark.parametrize("name", ["../a", "..?a", "<b>", "é" * 900, "é" * 901])
        def test_1(screen, name):
            assert False
    """
    suite(tests).assert_outcomes(failed=5)
    clips = files_in(pytester.path / "tilecast-artifacts")
    assert len(clips) == 5
    assert all(re.fullmatch(r"[\w.-]{1,150}\.html", name, re.ASCII) for name in clips)


def test_without_a_screen_only_its_users_fail(suite, monkeypatch):
    tests = """
        def test_1(): pass
        def test_2(screen): screen.snapshot()
    """
    monkeypatch.setenv("TILECAST_SIZE", "large")
    result = suite(tests)
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(["*TILECAST_SIZE*large*"])

    with socket.create_server(("127.0.0.1", 0)) as listener:
        monkeypatch.setenv("TILECAST_URL", f"127.0.0.1:{listener.getsockname()[1]}")
    result = suite(tests)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["no clip: no answer from*"])
