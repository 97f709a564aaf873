"""The mouse, the keyboard and the clipboard, with the token that `tilecast run` gives."""

import runpy
import time
from pathlib import Path

import pytest

import tilecast


def assert_becomes(read, expected):
    deadline = time.monotonic() + 30
    while read() != expected and time.monotonic() < deadline:
        time.sleep(0.01)
    assert read() == expected


def assert_events(stage, expected):
    assert_becomes(lambda: stage("set events"), expected)
    stage("set events {}")


def test_the_mouse(screen, stage):
    screen.click(100, 50)
    assert_events(stage, "press1@100,50 release1@100,50")
    screen.view(width=160).click(50, 30, button="right", hold="shift")
    x, y = screen.layout().pointer
    assert (x // 2, y // 2) == (50, 30)
    assert_events(stage, f"shift-press3@{x},{y} release3@{x},{y}")
    screen.drag([(60, 60), (120, 70)])
    assert_events(stage, "press1@60,60 release1@120,70")
    screen.move(70.0, 80)
    screen.scroll(1)
    assert_events(stage, "press5@70,80 release5@70,80")
    screen.down(button="middle")
    screen.up()
    assert_events(stage, "press2@70,80 release2@70,80")


def test_the_keyboard(screen, stage):
    screen.type('Hello, "you"!')
    screen.key("BackSpace")
    screen.actions().down("shift").key("a").up("shift").key("b").perform()
    assert_becomes(lambda: stage(".line get"), 'Hello, "you"Ab')


def test_a_batch_gives_the_picture_that_answers_it(screen, stage):
    stage("bind .canvas <ButtonPress> {.canvas itemconfigure box -fill blue}")
    box = screen.view(crop=(50, 40, 20, 10))
    picture = box.actions().click(5, 5).wait(1).snapshot(react=30_000, stable=1, timeout=60_000)
    assert picture.wait == "met"
    assert box.diff(picture).match
    assert box.histogram()["blue"][255] == 200
    assert box.actions().move(6, 6).snapshot(react=1, format="jpeg").wait == "unchanged"


def test_a_bad_action_stops_its_whole_batch(screen):
    screen.move(1, 2)
    with pytest.raises(tilecast.Error, match="no-such-key") as refusal:
        screen.actions().move(3, 4).key("no-such-key").perform()
    assert refusal.value.status == 400
    assert screen.layout().pointer == (1, 2)


def test_the_clipboard(screen, stage):
    screen.set_clipboard("Grüße, 世界")
    assert stage("clipboard get -type UTF8_STRING") == "Grüße, 世界"
    stage("clipboard clear; clipboard append Привет")
    assert screen.get_clipboard() == "Привет"


def test_only_the_runs_own_token_controls():
    with tilecast.Run("--size=64x64", "--token=for-viewing") as run:
        run.screen.move(1, 1)
        with pytest.raises(tilecast.Error) as refusal:
            tilecast.Screen(run.screen.url, token="for-viewing").move(2, 2)
        assert refusal.value.status == 403
    with tilecast.Run("--size=64x64", "--crop=0,0,8,8") as confined:
        assert confined.screen.snapshot().width == 8
        with pytest.raises(tilecast.Error) as refusal:
            confined.screen.move(2, 2)
        assert refusal.value.status == 403


def test_the_adapters_of_the_computer_use_tools(screen, stage):
    adapter = runpy.run_path(Path(__file__).parents[2] / "examples/agent/computer_use.py")
    half = screen.view(width=160)
    for vendor, calls in {
        "for_anthropic": [
            {"action": "right_click", "coordinate": [50, 30]},
            {"action": "scroll", "scroll_direction": "up", "scroll_amount": 1},
            {"action": "left_click_drag", "start_coordinate": [30, 30], "coordinate": [60, 35]},
            {"action": "type", "text": "hi!"},
            {"action": "key", "text": "BackSpace"},
        ],
        "for_openai": [
            {"type": "click", "button": "right", "x": 50, "y": 30},
            {"type": "scroll", "x": 50, "y": 30, "scroll_x": 0, "scroll_y": -30},
            {"type": "drag", "path": [{"x": 30, "y": 30}, {"x": 60, "y": 35}]},
            {"type": "type", "text": "hi!"},
            {"type": "keypress", "keys": ["BACKSPACE"]},
        ],
    }.items():
        stage(".line delete 0 end")
        assert {adapter[vendor](half, call).width for call in calls} == {160}
        clicks = "press3@100,60 release3@100,60 press4@100,60 release4@100,60"
        assert_events(stage, f"{clicks} press1@60,60 release1@120,70")
        assert stage(".line get") == "hi"
