"""Carries out the actions of the common computer-use tools, each in one request.

    screen = tilecast.Screen().view(width=1280, height=800)
    png = for_anthropic(screen, block.input).png
    png = for_openai(screen, call.action.model_dump()).png

Tell the model the size of `screen.snapshot()`: its coordinates are then right as they come.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tilecast import Picture, Screen
from tilecast.actions import Button

PIXELS_A_NOTCH = 100
CLICKS: dict[str, tuple[Button, int]] = {
    "left_click": ("left", 1),
    "middle_click": ("middle", 1),
    "right_click": ("right", 1),
    "double_click": ("left", 2),
    "triple_click": ("left", 3),
}
DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def for_anthropic(screen: Screen, call: Mapping[str, Any]) -> Picture:
    action, text, batch = call["action"], call.get("text"), screen.actions()
    x, y = call.get("coordinate") or (None, None)
    milliseconds = round(1000 * call.get("duration", 1))
    if action == "screenshot":
        return screen.snapshot()
    if action in CLICKS:
        button, count = CLICKS[action]
        batch.click(x, y, button=button, count=count, hold=text or call.get("key"))
    elif action == "mouse_move":
        batch.move(*call["coordinate"])
    elif action == "left_click_drag":
        batch.drag([call["start_coordinate"], call["coordinate"]])
    elif action == "left_mouse_down":
        batch.down(button="left")
    elif action == "left_mouse_up":
        batch.up(button="left")
    elif action == "scroll":
        dx, dy = (call["scroll_amount"] * step for step in DIRECTIONS[call["scroll_direction"]])
        batch.scroll(dy, dx=dx, x=x, y=y)
    elif action == "type":
        batch.type(call["text"])
    elif action == "key":
        batch.key(call["text"])
    elif action == "hold_key":
        batch.down(text).wait(milliseconds).up(text)
    elif action == "wait":
        batch.wait(milliseconds)
    else:
        raise ValueError(f"the action {action!r} is not supported")
    return batch.snapshot(timeout=3000)


def notches(pixels: float) -> int:
    return round(pixels / PIXELS_A_NOTCH) or (pixels > 0) - (pixels < 0)


def for_openai(screen: Screen, call: Mapping[str, Any]) -> Picture:
    action, batch = call["type"], screen.actions()
    if action == "screenshot":
        return screen.snapshot()
    if action == "click":
        button = call.get("button", "left")
        batch.click(call["x"], call["y"], button="middle" if button == "wheel" else button)
    elif action == "double_click":
        batch.click(call["x"], call["y"], count=2)
    elif action == "move":
        batch.move(call["x"], call["y"])
    elif action == "drag":
        batch.drag((point["x"], point["y"]) for point in call["path"])
    elif action == "scroll":
        batch.scroll(
            notches(call["scroll_y"]), dx=notches(call["scroll_x"]), x=call["x"], y=call["y"]
        )
    elif action == "type":
        batch.type(call["text"])
    elif action == "keypress":
        batch.key("+".join(call["keys"]).lower())  # it writes Ctrl+A as ["CTRL", "A"]
    elif action == "wait":
        batch.wait(1000)
    else:
        raise ValueError(f"the action {action!r} is not supported")
    return batch.snapshot(timeout=3000)
