"""Pictures, waits, comparisons and recordings."""

import json
import subprocess
import time
import warnings

import pytest

import tilecast
from tilecast import Rect

BOX = Rect(50, 40, 20, 10)
TURN_BLUE = ".canvas itemconfigure box -fill blue"


def test_a_snapshot_follows_its_view(screen, stage, tmp_path):
    picture = screen.view(crop=(40, 30, 200, 100)).snapshot(width=100, gray=True, title=None)
    assert (picture.width, picture.height, picture.source) == (100, 50, (40, 30, 200, 100))
    assert picture.save(tmp_path / "new/a.png").read_bytes() == picture.png
    photo = screen.snapshot(format="jpeg", height=100, quality=50)
    assert (photo.width, photo.height, photo.jpeg[:2]) == (160, 100, b"\xff\xd8")
    with pytest.raises(ValueError, match="is a JPEG"):
        _ = photo.png


def test_windows(screen, stage):
    [window] = screen.layout().windows
    assert (window.title, window.rect) == ("The stage", (40, 30, 200, 100))
    assert screen.snapshot(window=window.id, window_key=window.key).source == window.rect
    assert screen.snapshot(title="e stage").source == window.rect


def test_waits_and_changes(screen, stage):
    seq = screen.snapshot().seq
    assert screen.snapshot(after=seq, timeout=1).wait == "timeout"
    with pytest.raises(tilecast.Timeout):
        screen.snapshot(after=seq, timeout=1, on_timeout="fail")
    stage(TURN_BLUE)
    assert screen.snapshot(after=seq, stable=1).wait == "met"
    changes = screen.changes(seq)
    assert changes.changed
    assert changes.rects[0][:2] == (0, 0)
    assert not screen.changes(changes.seq).changed


def test_comparisons(screen, stage):
    baseline = screen.snapshot()
    assert screen.diff(baseline).match
    stage(TURN_BLUE)
    difference = screen.diff(baseline.png)
    assert (difference.match, difference.changed_pixels, difference.box) == (False, 200, BOX)
    assert screen.diff(baseline, max_pixels=200).match
    assert screen.diff(baseline, ignore=BOX).match
    assert screen.diff(baseline, ignore=[(50, 40, 10, 10), "60,40,9,10"]).changed_pixels == 10
    assert screen.diff(screen.diff_picture(baseline, mode="absolute"), crop=None).changed_pixels


def test_colours_and_figures(screen, stage):
    assert screen.histogram(crop=BOX)["red"][255] == 200
    assert screen.segments(crop=BOX).width == 20
    assert screen.stats()["source"]["width"] == 320
    assert "# HELP tilecast_" in screen.metrics()
    assert screen.is_online()


def test_a_replay_runs_between_marks(screen, stage, tmp_path):
    screen.mark("before")
    start = screen.mark("Grüße")
    stage(TURN_BLUE)
    expected = screen.snapshot(cursor=True).save(tmp_path / "expected.png")
    end = screen.mark("the end")
    screen.mark("after")
    clip = screen.save_replay(tmp_path / "a.tcs", start=start, end=end)
    marks = ("before", "Grüße", "the end", "after")
    assert [text for text in marks if text.encode() in clip.read_bytes()] == ["Grüße", "the end"]

    subprocess.run(["tilecast", "decode", clip, "-o", tmp_path / "last.png"], check=True)
    compared = subprocess.check_output(["tilecast", "diff", expected, tmp_path / "last.png"])
    assert json.loads(compared)["changed_pixels"] == 0
    page = screen.save_replay(tmp_path / "a.html", 5).read_bytes()
    assert page.lower().startswith(b"<!doctype html>")


def test_streams(screen):
    assert next(screen.stream(fps=1))[:4] == screen.replay(1)[:4]
    assert any(b"\xff\xd8" in piece for piece in screen.stream_mjpeg(width=32))


@pytest.mark.filterwarnings("ignore::tilecast.RecordingWarning")
def test_a_replay_that_lacks_its_start_warns_and_is_saved(tmp_path):
    with tilecast.Run("--size=64x48", "--history=1") as run:
        start = run.screen.mark("the start")
        while b"the start" in run.screen.replay(3600):
            colour = f"#{time.monotonic_ns() % 0xFFFFFF:06x}"
            subprocess.run(["xsetroot", "-solid", colour], env=run.environment, check=True)
        with pytest.warns(tilecast.RecordingWarning, match="lacks its first"):
            run.screen.replay(start=start)
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            with pytest.raises(tilecast.RecordingWarning):
                run.screen.save_replay(tmp_path / "a.tcs", start=start)
    assert (tmp_path / "a.tcs").stat().st_size > 0
