"""The pytest plugin: what it tells the recording of a failure, its index, and its folder."""

import base64
import re

import pytest
from support import events_in, files_in, marks_in

FAILING = """
    @pytest.mark.parametrize("number", [1, 2])
    def test_1(screen, number):
        paint("blue")
        screen.assert_matches("missing.png", timeout=1)
"""
# As pytest-rerunfailures does it.
RETRYING = """
from _pytest.runner import runtestprotocol

def pytest_runtest_protocol(item, nextitem):
    for _ in range(3):
        reports = runtestprotocol(item, nextitem=nextitem, log=False)
        is_done = all(report.passed for report in reports)
        for report in reports:
            report.outcome = "rerun" if report.failed else report.outcome
            item.ihook.pytest_runtest_logreport(report=report)
        if is_done:
            return True
"""


@pytest.fixture
def folder(pytester):
    return pytester.path / "tilecast-artifacts"


def links_in(index):
    return re.findall(r'<h2><a href="([^"]*)"', index.read_text())


def test_a_failure_has_its_message_line_and_pictures_but_nothing_typed(suite, pytester, folder):
    tests = """
        def compare(screen):
            screen.assert_matches(
                "red.png", timeout=1)

        def test_1(screen):
            paint("red")
            screen.snapshot().save("gui/red.png")
            paint("blue")
            compare(screen)

        def test_2(screen):
            screen.type("hunter2")
            screen.actions().type("hunter2").click(-9, 0).perform()

        def test_3():
            raise ValueError("<b>é\\0\\ud800")

        @pytest.mark.skip
        def test_4(): pass
        def test_5(): pass
    """
    result = suite(tests, before=["tilecast", "run", "-o", "all.html", "--"])
    events = events_in(pytester.path / "all.html")
    outcomes = [event["outcome"] for event in events if event["event"] == "result"]
    assert outcomes == ["failed", "failed", "failed", "skipped", "passed"]
    mismatch, typing, plain = (event for event in events if event["event"] == "failure")
    assert mismatch in events_in(folder / "gui-test_a.py-test_1.html")
    lines = (pytester.path / mismatch["file"]).read_text().splitlines()
    assert lines[mismatch["line"] - 1].strip() == "screen.assert_matches("
    assert mismatch["source"] == 'screen.assert_matches(\n    "red.png", timeout=1)'
    assert "compare(screen)" in mismatch["traceback"]
    for kind in ("expected", "actual", "difference"):
        file = folder / f"gui-test_a.py-test_1.red.{kind}.png"
        assert base64.b64decode(mismatch[kind]) == file.read_bytes()
    assert typing["source"] == "screen.actions().type(…)"
    assert plain["message"] == "ValueError: <b>é?"

    index = folder / "index.html"
    result.stdout.fnmatch_lines(["*tilecast index of failures*", str(index)], consecutive=True)
    assert links_in(index) == ["gui-test_a.py-test_1.html", "gui-test_a.py-test_2.html"]
    html = index.read_text()
    assert "3 failures in 3 tests" in html
    assert "&lt;b&gt;" in html
    assert "<b>" not in html
    assert "hunter2" not in html + str(events)


@pytest.mark.parametrize("flags", [[], ["-p", "xdist.plugin", "-n2"]])
def test_a_run_removes_what_earlier_ones_left_and_nothing_else(suite, folder, flags):
    suite(FAILING, *flags).assert_outcomes(failed=2)
    first, second = sorted(links_in(folder / "index.html"))
    theirs = {"kept.html": (folder / first).read_bytes(), second: b"notes", "a.actual.png": b"x"}
    for name, content in theirs.items():
        (folder / name).write_bytes(content)
    before = files_in(folder)
    suite("def test_unit(): pass", *flags).assert_outcomes(passed=1)
    assert files_in(folder) == before, "a run without the screen leaves them"

    suite("def test_1(screen): pass", *flags).assert_outcomes(passed=1)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == theirs

    (folder / "index.html").write_text("mine")
    suite(FAILING, *flags).assert_outcomes(failed=2)
    assert sorted(links_in(folder / "index-2.html")) == [first, second.replace(".html", "-2.html")]
    assert [(folder / name).read_text() for name in ("index.html", second)] == ["mine", "notes"]


def test_each_failed_attempt_keeps_its_own_files(suite, pytester, folder):
    tests = """
        colours = ["red", "blue"]

        def test_1(screen):
            if colours:
                paint(colours.pop(0))
                screen.assert_matches("missing.png", timeout=1)
    """
    pytester.makeconftest(RETRYING)
    suite(tests)
    stems = ["gui-test_a.py-test_1", "gui-test_a.py-test_1-2"]
    assert links_in(folder / "index.html") == [f"{stem}.html" for stem in stems]
    assert len({(folder / f"{stem}.missing.actual.png").read_bytes() for stem in stems}) == 2
    name = "gui/test_a.py::test_1"
    assert marks_in(folder / f"{stems[1]}.html") == [name, f"FAILED {name}"]
    assert "Attempt 2. It was run again." in (folder / "index.html").read_text()


def test_a_nested_run_leaves_no_mark_and_removes_nothing(suite, pytester, folder):
    tests = """
        import sys

        def test_1(screen):
            assert False

        def test_2(screen):
            flags = ["-p", "tilecast.pytest_plugin", "inner.py"]
            assert subprocess.run([sys.executable, "-m", "pytest", *flags]).returncode == 1
            assert pytest.main(flags) == 1
    """
    pytester.makepyfile(inner="def test_inner(screen): assert False")
    around = ["tilecast", "run", "-o", "all.html", "--"]
    suite(tests, before=around).assert_outcomes(passed=1, failed=1)
    events = [(it["event"], it.get("name")) for it in events_in(pytester.path / "all.html")]
    one, two = (f"gui/test_a.py::test_{number}" for number in "12")
    assert events == [
        ("test", one),
        ("failure", None),
        ("result", one),
        ("test", two),
        ("result", two),
    ]
    assert marks_in(pytester.path / "all.html") == [one, f"FAILED {one}", two]
    assert files_in(folder) == ["gui-test_a.py-test_1.html", "index.html"]


def test_a_run_leaves_the_files_of_one_that_is_still_going(suite, pytester, folder):
    tests = """
        import sys

        def test_1(screen):
            assert False

        def test_2():
            alone = {name: value for name, value in os.environ.items() if "TILECAST_" not in name}
            command = [sys.executable, "-m", "pytest", "-p", "tilecast.pytest_plugin", "other.py"]
            subprocess.run(command, env=alone, check=True)
    """
    pytester.makepyfile(other="def test_other(screen): pass")
    suite(tests).assert_outcomes(passed=1, failed=1)
    assert files_in(folder) == ["gui-test_a.py-test_1.html", "index.html"]


def test_a_worker_that_crashes_is_in_the_index(suite, folder):
    suite("def test_1(screen): os._exit(1)", "-p", "xdist.plugin", "-n1")
    assert links_in(folder / "index.html") == ["worker-gw0.html"]


def test_a_view_token_still_gets_marks_and_a_clip(suite, folder):
    around = ["tilecast", "run", "--token=viewing", "--", "env", "TILECAST_URL_TOKEN=viewing"]
    suite("def test_1(screen): assert False", before=around).assert_outcomes(failed=1)
    name = "gui/test_a.py::test_1"
    assert marks_in(folder / "gui-test_a.py-test_1.html") == [name, f"FAILED {name}"]
