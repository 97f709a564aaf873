"""The pytest plugin, in a pytest of its own."""

import re

from support import ends_in_blue, files_in, marks_in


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

    [clip] = (pytester.path / "out/put").glob("gui-*")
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
    [clip] = (pytester.path / "tilecast-artifacts").glob("gui-*")
    assert ends_in_blue(clip)
    assert not (pytester.path / (pytester.path / "authority").read_text()).exists()


def test_a_clip_that_lacks_its_start_says_so(suite, pytester):
    tests = """
        import time

        def test_1(screen):
            while screen.replay(3600).count(b"test_1"):
                paint(f"#{time.monotonic_ns() % 0xffffff:06x}")
            assert False
    """
    result = suite(tests, before=["tilecast", "run", "--history=1", "--"])
    [clip] = (pytester.path / "tilecast-artifacts").glob("gui-*")
    listed = ["*tilecast clips*", f"{clip} (the clip lacks its first * s*--history*)"]
    result.stdout.fnmatch_lines(listed, consecutive=True)


def test_any_name_gets_a_clip_of_its_own(suite, pytester):
    tests = """
        @pytest.mark.parametrize("name", ["../a", "..?a", "<b>", "é" * 900, "é" * 901])
        def test_1(screen, name):
            assert False
    """
    suite(tests).assert_outcomes(failed=5)
    *clips, index = files_in(pytester.path / "tilecast-artifacts")
    assert index == "index.html"
    assert len(clips) == 5
    assert all(re.fullmatch(r"[\w.-]{1,150}\.html", name, re.ASCII) for name in clips)


def test_without_a_screen_only_its_users_fail(suite, monkeypatch, dead_url):
    tests = """
        def test_1(): pass
        def test_2(screen): screen.snapshot()
    """
    monkeypatch.setenv("TILECAST_SIZE", "large")
    result = suite(tests)
    result.assert_outcomes(passed=1, errors=1)
    result.stdout.fnmatch_lines(["*TILECAST_SIZE*large*"])

    monkeypatch.setenv("TILECAST_URL", dead_url)
    result = suite(tests)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["no clip: no answer from*"])
