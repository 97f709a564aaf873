"""read_steps, and a client's own events."""

import subprocess

import pytest

import tilecast


def pixels_of(png):
    command = ["ffmpeg", "-v", "error", "-i", "-", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    return subprocess.run(command, input=png, capture_output=True, check=True).stdout


@pytest.mark.filterwarnings("error")
def test_steps_have_their_actions_events_and_pictures(run, screen, tmp_path):
    start = screen.event({"event": "test", "name": "one"}, mark="one")
    subprocess.run(["xsetroot", "-mod", "3", "5", "-fg", "red"], env=run.environment, check=True)
    given = screen.view(width=100).actions().move(7, 9).snapshot(react=0, stable=0)
    screen.snapshot(stable=1, mark=False)
    page = screen.save_replay(tmp_path / "clip.html", start=start)

    [step] = tilecast.read_steps(page)
    assert step["actions"] == [{"do": "move", "x": 7, "y": 9}]
    assert (step["width"], step["height"]) == (given.width, given.height)
    assert pixels_of(step["after"]) == pixels_of(given.png)
    assert step["events"][0] == {"event": "test", "name": "one", "time": start}


def test_a_file_that_is_no_recording_raises(tmp_path):
    (tmp_path / "notes.tcs").write_text("no recording")
    with pytest.raises(tilecast.Error, match="signature"):
        list(tilecast.read_steps(tmp_path / "notes.tcs"))
