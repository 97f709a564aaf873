"""The pytest plugin: making baselines, and accepting those of another run."""

import shutil

import pytest
from support import files_in

from tilecast import png
from tilecast.proposals import Proposal

LOGIN = """
    def test_1(screen):
        draw(os.environ.get("COLOUR", "red"))
        os.chdir("/")
        screen.assert_matches("login.png", ignore=[(0, 0, 64, 8)], timeout=200, stable=50)
"""


def test_a_baseline_is_missing_then_made_then_broken(suite, pytester, monkeypatch):
    missing = suite(LOGIN)
    missing.assert_outcomes(failed=1)
    missing.stdout.fnmatch_lines(["*no baseline */gui/login.png*--tilecast-update*"])
    assert files_in(pytester.path / "gui") == ["test_a.py"]
    made = suite(LOGIN, "--tilecast-update", "-p", "xdist.plugin", "-n1")
    made.assert_outcomes(passed=1)
    listed = ["*tilecast baselines written*", str(pytester.path / "gui/login.png")]
    made.stdout.fnmatch_lines(listed, consecutive=True)
    again = suite(LOGIN, "--tilecast-update")
    again.assert_outcomes(passed=1)
    again.stdout.fnmatch_lines([listed[0], "none"], consecutive=True)
    monkeypatch.setenv("COLOUR", "blue")
    suite(LOGIN).stdout.fnmatch_lines(["*1920 pixels differ*"])
    kinds = ["html", "login.actual.png", "login.difference.png", "login.expected.png"]
    assert files_in(pytester.path / "tilecast-artifacts") == [
        *(f"gui-test_a.py-test_1.{kind}" for kind in kinds),
        "index.html",
    ]


def test_the_pictures_of_another_checkout_are_accepted(suite, pytester, tmp_path):
    tests = """
        def test_good(screen):
            draw("red")
            screen.assert_matches("new/good.png", timeout=200, stable=50)

        def test_blank(screen):
            paint("black")
            screen.assert_matches("blank.png", timeout=1)
    """
    suite(tests).assert_outcomes(failed=2)
    download = shutil.move(pytester.path / "tilecast-artifacts", tmp_path / "download")
    result = suite(tests, "--tilecast-accept", download)
    assert result.ret == 1
    good = pytester.path / "gui/new/good.png"
    result.stdout.fnmatch_lines(
        ["refused *blank.actual.png: the picture is blank*", f"wrote {good}"]
    )
    assert files_in(pytester.path / "gui") == ["new", "test_a.py"]
    assert b"test_a.py" not in good.read_bytes()
    suite(tests, "-k", "good").assert_outcomes(passed=1)

    [actual] = download.glob("*good.actual.png")
    assert suite(tests, "--tilecast-accept", actual).ret == 0
    good.write_bytes(b"newer work")
    suite(tests, "--tilecast-accept", actual).stdout.fnmatch_lines(["*has changed since that run"])
    assert good.read_bytes() == b"newer work"


@pytest.mark.parametrize(
    ("test_file", "baseline", "refusal"),
    [
        ("gui/test_a.py", "../a.png", "is not a PNG file within"),
        ("gui/test_a.py", "conftest.py", "is not a PNG file within"),
        ("test_of_another_project.py", "a.png", "is not in"),
        (None, None, "does not name its baseline"),
    ],
)
def test_a_picture_is_accepted_only_into_its_project(suite, pytester, test_file, baseline, refusal):
    picture = png.of_one_colour(1, 1, (1, 2, 3))
    if baseline:
        picture = Proposal(test_file, baseline, "", "").attach_to(picture)
    (pytester.path / "a.actual.png").write_bytes(picture)
    result = suite("", "--tilecast-accept=.")
    assert result.ret == 1
    result.stdout.fnmatch_lines([f"refused *a.actual.png: *{refusal}*"])
    assert not (pytester.path / (baseline or "a.png")).exists()


def test_nothing_to_accept_is_an_error(suite):
    result = suite("", "--tilecast-accept=nowhere")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*no *.actual.png in */nowhere"])
