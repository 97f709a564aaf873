"""examples/agent/computer_use.py, judged by what a window receives.

The calls have every action and field of the types in @anthropic-ai/sdk 1.25 and openai 6.49.
"""

import runpy
from pathlib import Path
from unittest import mock

import pytest
from support import assert_becomes

import tilecast

ADAPTER = runpy.run_path(str(Path(__file__).parents[2] / "examples/agent/computer_use.py"))
# Each event has the sum of its modifiers: Shift is 1 and Control 4. Tk calls a sideways notch
# a shifted upright one.
LOG = """
bind .canvas <Shift-ButtonPress> {}
bind .canvas <ButtonPress> {lappend events press%b/[expr %s & 5]@%X,%Y}
bind .canvas <ButtonRelease> {lappend events up%b/[expr %s & 5]@%X,%Y}
bind .canvas <Control-Motion> {set moved %X,%Y}
set keys {}
bind .line <KeyPress> {lappend keys %K}
bind .line <KeyRelease> {lappend keys -%K}
"""
AT = {"coordinate": [50, 30]}
XY = {"x": 50, "y": 30}
PATH = [{"x": 30, "y": 30}, {"x": 40, "y": 20}, {"x": 60, "y": 35}]


def clicks(button, modifiers=0, count=1, place="100,60"):
    return " ".join([f"press{button}/{modifiers}@{place} up{button}/{modifiers}@{place}"] * count)


def drag(modifiers):
    return f"press1/{modifiers}@60,60 up1/{modifiers}@120,70"


@pytest.fixture
def half(screen, stage):
    stage(LOG)
    screen.move(80, 50)
    return screen.view(width=160)


def anthropic(screen, name, **fields):
    return ADAPTER["for_anthropic"](screen, {"type": "tool_use", "name": name, "input": fields})


def openai(screen, *actions):
    item = {"type": "computer_call", "action": None, "actions": list(actions)}
    return ADAPTER["for_openai"](screen, item)


def scroll(direction, amount, **more):
    return {"scroll_direction": direction, "scroll_amount": amount, **more}


@pytest.mark.parametrize(
    ("name", "fields", "events"),
    [
        ("left_click", {"coordinate": None, "text": None}, clicks(1, place="80,50")),
        ("left_click", {**AT, "text": "ctrl+shift"}, clicks(1, 5)),
        ("middle_click", {**AT, "text": "ctrl"}, clicks(2, 4)),
        ("right_click", {**AT, "text": "shift"}, clicks(3, 1)),
        ("double_click", {**AT, "text": "ctrl"}, clicks(1, 4, 2)),
        ("triple_click", {**AT, "text": "ctrl"}, clicks(1, 4, 3)),
        (
            "left_click_drag",
            {"start_coordinate": [30, 30], "coordinate": [60, 35], "text": "ctrl"},
            drag(4),
        ),
        ("scroll", scroll("up", 2, **AT, text="ctrl"), clicks(4, 4, 2)),
        ("scroll", scroll("down", 1, text=""), clicks(5, place="80,50")),
        ("scroll", scroll("left", 1, **AT), clicks(4, 1)),
        ("scroll", scroll("right", 1, **AT), clicks(5, 1)),
    ],
)
def test_anthropics_mouse(half, stage, name, fields, events):
    assert anthropic(half, name, **fields).width == 160
    assert_becomes(lambda: stage("set events"), events)


def test_anthropics_drag_in_steps(half, stage):
    anthropic(half, "mouse_move", coordinate=[30, 30])
    anthropic(half, "left_mouse_down")
    anthropic(half, "mouse_move", coordinate=[60, 35])
    assert anthropic(half, "cursor_position") == "X=60,Y=35"
    anthropic(half, "left_mouse_up")
    assert_becomes(lambda: stage("set events"), drag(0))


def test_anthropics_keyboard(half, stage):
    anthropic(half, "type", text="Grüße!!!!")
    anthropic(half, "key", text="BackSpace", repeat=2)
    anthropic(half, "key", text="BackSpace", repeat=None)
    assert_becomes(lambda: stage(".line get"), "Grüße!")


def test_a_held_key_has_its_lease_renewed(half, stage, monkeypatch):
    anthropic(half, "hold_key", text="ctrl+shift", duration=0.01)
    assert_becomes(lambda: stage("set keys"), "Control_L Shift_L -Shift_L -Control_L")
    screen, sleeps = mock.Mock(), []
    clock = mock.Mock(sleep=sleeps.append, monotonic=lambda: sum(sleeps))
    monkeypatch.setitem(ADAPTER["hold_key"].__globals__, "time", clock)
    ADAPTER["hold_key"](screen, "ctrl", 30)
    assert screen.actions().perform.mock_calls == [mock.call(lease=10_000, mark=False)] * 30


def test_anthropics_looking(half, screen, stage):
    assert half.diff(anthropic(half, "screenshot")).match
    assert half.diff(anthropic(half, "wait", duration=0.01)).match
    box = anthropic(half, "zoom", region=[25, 20, 35, 25])
    assert (box.source, box.width, box.height) == ((50, 40, 20, 10), 160, 80)
    part = screen.view(title="stage", crop=(4, 6, 100, 50), scale=0.5)
    assert anthropic(part, "zoom", region=[3, 2, 13, 7]).source == box.source
    assert anthropic(part, "cursor_position") == "X=18,Y=7"
    with pytest.raises(ValueError, match="not within 160x100"):
        anthropic(half, "zoom", region=[0, 0, 161, 9])


@pytest.mark.parametrize(
    ("action", "events"),
    [
        ({"type": "click", "button": "left", **XY, "keys": ["CTRL", "SHIFT"]}, clicks(1, 5)),
        ({"type": "click", "button": "wheel", **XY, "keys": None}, clicks(2)),
        ({"type": "click", "button": "right", **XY, "keys": []}, clicks(3)),
        ({"type": "click", "button": "back", **XY}, clicks(8)),
        ({"type": "click", "button": "forward", **XY}, clicks(9)),
        ({"type": "double_click", **XY, "keys": ["CTRL"]}, clicks(1, 4, 2)),
        ({"type": "drag", "path": PATH, "keys": ["SHIFT"]}, drag(1)),
        ({"type": "scroll", **XY, "scroll_x": 0, "scroll_y": -30, "keys": ["CTRL"]}, clicks(4, 4)),
        ({"type": "scroll", **XY, "scroll_x": 200, "scroll_y": 0}, clicks(5, 1, 2)),
    ],
)
def test_openais_mouse(half, stage, action, events):
    assert openai(half, action).width == 160
    assert_becomes(lambda: stage("set events"), events)


def test_openais_list(half, stage):
    openai(
        half,
        {"type": "move", **XY, "keys": ["CTRL"]},
        {"type": "move", "x": 40, "y": 20},
        {"type": "type", "text": "hi!"},
        {"type": "screenshot"},
        {"type": "wait"},
        {"type": "keypress", "keys": ["BACKSPACE"]},
        {"type": "keypress", "keys": ["SHIFT", "A"]},
    )
    assert_becomes(lambda: stage(".line get"), "hiA")
    assert (stage("set moved"), half.layout().pointer) == ("100,60", (80, 40))
    assert half.diff(openai(half, {"type": "screenshot"})).match


def test_the_shapes_of_the_older_tools(half, stage):
    call = {"action": "right_click", **AT}
    action = {"type": "click", "button": "right", **XY}
    anthropic(half, "computer", **call)
    ADAPTER["for_anthropic"](half, call)
    ADAPTER["for_openai"](half, {"type": "computer_call", "action": action, "actions": None})
    ADAPTER["for_openai"](half, action)
    assert_becomes(lambda: stage("set events"), clicks(3, count=4))


def test_a_bad_call_does_nothing(half):
    with pytest.raises(ValueError, match="'shake' is not supported"):
        openai(half, {"type": "move", **XY}, {"type": "shake"})
    with pytest.raises(ValueError, match="whole tool_use block"):
        ADAPTER["for_anthropic"](half, AT)
    with pytest.raises(tilecast.Error, match="no-such-key"):
        anthropic(half, "left_click", **AT, text="no-such-key")
    assert half.layout().pointer == (80, 50)
