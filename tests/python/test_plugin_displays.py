"""The pytest plugin: which display the tests draw on."""

import json

import pytest
from support import assert_becomes, ends_in_blue, marks_in, stream_in

RECIPE = ["tilecast", "run", "-o", "failure.html", "--keep", "failed"]
TWO_WORKERS = ["-p", "xdist.plugin", "-n2"]
XVFB = ["-p", "pytest_xvfb"]
ON_IMPORT = """
from Xlib import X, display
from Xlib.ext import xtest

opened = display.Display()  # as pyautogui does

def move(x, y):
    xtest.fake_input(opened, X.MotionNotify, x=x, y=y)
    opened.sync()
"""
MOVING = """
    from conftest import move

    def test_1():
        move(3, 4)

    def test_2(screen):
        move(5, 6)
        assert screen.layout().pointer == (5, 6)
"""
PAINTING = """
    def test_1(screen):
        paint("blue")
        assert screen.histogram()["segments"]["cool"] == 1
"""
# Each worker runs it, and looks only once both have painted.
IN_EACH_WORKER = """
    import json, pathlib, time

    def test_1(screen, worker_id):
        paint({"gw0": "blue", "gw1": "red"}[worker_id])
        depth = subprocess.check_output(["xwininfo", "-root"]).split(b"Depth: ")[1][:2]
        facts = {**os.environ, "depth": int(depth), "width": screen.snapshot().width}
        pathlib.Path(f"{worker_id}.json").write_text(json.dumps(facts))
        while len(list(pathlib.Path().glob("gw*.json"))) < 2:
            time.sleep(0.01)
        assert screen.histogram()["segments"]["cool"] == (worker_id == "gw0")
        assert "FAIL" not in os.environ
"""


@pytest.fixture
def desktop(run, monkeypatch):
    """A display that stands for the user's own."""
    for name in ("DISPLAY", "XAUTHORITY"):
        monkeypatch.setenv(name, run.environment[name])
    run.screen.move(100, 100)
    return run.screen


def facts_of_workers(pytester, name):
    return [json.loads((pytester.path / f"gw{n}.json").read_text()).get(name) for n in (0, 1)]


@pytest.mark.parametrize(
    ("before", "flags"), [([*RECIPE, "--"], []), ([], ["--tilecast"]), ([], [])]
)
def test_each_worker_has_a_display_and_a_recording(suite, pytester, monkeypatch, before, flags):
    monkeypatch.setenv("FAIL", "1")
    result = suite(IN_EACH_WORKER, *TWO_WORKERS, "--dist=each", *flags, before=before)
    result.assert_outcomes(failed=2)
    assert len(result.stdout.str().split("E       AssertionError: assert 'FAIL' not in")) == 3
    for name in ("DISPLAY", "DBUS_SESSION_BUS_ADDRESS"):
        assert len(set(facts_of_workers(pytester, name))) == 2
    pages = [pytester.path / f"tilecast-artifacts/worker-gw{n}.html" for n in (0, 1)]
    result.stdout.fnmatch_lines(["*tilecast recordings*", *map(str, pages)], consecutive=True)
    assert [ends_in_blue(page) for page in pages] == [True, False]
    assert marks_in(pages[1]) == ["gui/test_a.py::test_1", "FAILED gui/test_a.py::test_1"]


def test_workers_get_the_runs_flags_and_a_pass_leaves_nothing(suite, pytester):
    around = [*RECIPE, "--size", "200x100x16", "--width=50", "--token=for-viewing", "--"]
    result = suite(IN_EACH_WORKER, *TWO_WORKERS, "--dist=each", *XVFB, before=around)
    result.assert_outcomes(passed=2)
    assert facts_of_workers(pytester, "depth") == [16, 16]
    assert facts_of_workers(pytester, "width") == [50, 50]
    assert not (pytester.path / "tilecast-artifacts").exists()
    result.stdout.no_fnmatch_line("*= tilecast *")


def test_a_run_that_always_records_keeps_those_of_its_workers(suite, pytester):
    result = suite(PAINTING, *TWO_WORKERS, before=["tilecast", "run", "-o", "all.html", "--"])
    result.assert_outcomes(passed=1)
    pages = sorted((pytester.path / "tilecast-artifacts").glob("*.html"))
    assert len(pages) == 2
    result.stdout.fnmatch_lines(["*tilecast recordings*", *map(str, pages)], consecutive=True)


@pytest.mark.parametrize("before", [[*RECIPE, "--"], []])
def test_a_worker_that_crashes_leaves_its_recording(suite, pytester, before):
    tests = """
        def test_1(screen):
            paint("blue")
            os._exit(1)
    """
    result = suite(tests, "-p", "xdist.plugin", "-n1", before=before)
    page = pytester.path / "tilecast-artifacts/worker-gw0.html"
    result.stdout.fnmatch_lines(["*tilecast recordings*", str(page)], consecutive=True)
    assert_becomes(lambda: b"test_1" in stream_in(page), True)


@pytest.mark.parametrize(
    ("before", "flags"), [([*RECIPE, "--"], []), ([], ["--tilecast"]), ([], [])]
)
def test_pytest_xvfb_does_not_take_the_tests_away(suite, before, flags):
    suite(PAINTING, *XVFB, *flags, before=before).assert_outcomes(passed=1)


def test_a_display_that_is_not_watched_is_named(suite, desktop, run):
    elsewhere = [f"{name}={run.environment[name]}" for name in ("DISPLAY", "XAUTHORITY")]
    result = suite(PAINTING, before=[*RECIPE, "--", "env", *elsewhere])
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines([f"*changed to {run.environment['DISPLAY']},*xvfb-run*--tilecast*"])


@pytest.mark.parametrize("flags", [[], TWO_WORKERS, XVFB])
def test_a_library_that_has_opened_another_display_stops_all(suite, pytester, desktop, flags):
    pytester.makeconftest(ON_IMPORT)
    result = suite(MOVING, *flags)
    result.assert_outcomes(errors=2)
    result.stdout.fnmatch_lines(["*imported*opened the display :*`pytest --tilecast`*"])
    assert desktop.layout().pointer == (100, 100)


@pytest.mark.parametrize("flags", [[], TWO_WORKERS])
def test_with_the_flag_it_opens_the_private_one(suite, pytester, desktop, flags):
    pytester.makeconftest(ON_IMPORT)
    suite(MOVING, "--tilecast", *flags).assert_outcomes(passed=2)
    assert desktop.layout().pointer == (100, 100)


def test_an_import_that_finds_no_display_is_told_of_the_flag(suite):
    result = suite(ON_IMPORT)
    result.assert_outcomes(errors=1)
    result.stdout.fnmatch_lines(["*`pytest --tilecast` starts one*"])


def test_the_flag_takes_the_surrounding_run_and_no_other_server(suite, pytester, run, monkeypatch):
    suite(PAINTING, "--tilecast", before=["tilecast", "run", "-o", "all.html", "--"])
    assert ends_in_blue(pytester.path / "all.html")
    monkeypatch.setenv("TILECAST_URL", run.screen.url)
    suite(PAINTING, "--tilecast").assert_outcomes(passed=1)


@pytest.mark.parametrize("flags", [[], ["--tilecast"]])
def test_a_toolkit_in_the_process_outlasts_the_tests(suite, flags):
    tests = """
        import atexit, tkinter

        def test_1(screen):
            window = tkinter.Tk()
            atexit.register(lambda: print("at exit:", window.winfo_pointerxy()))
    """
    result = suite(tests, *flags)
    assert result.ret == 0
    result.stdout.fnmatch_lines(["at exit: (*"])
