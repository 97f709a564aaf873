"""Carries out the calls of Anthropic's and OpenAI's computer-use tools.

    screen = tilecast.Screen().view(width=1280, height=800)
    answer = for_anthropic(screen, block.model_dump())  # a tool_use block
    answer = for_openai(screen, item.model_dump())      # a computer_call

The answer is the settled Picture, whose `png` goes to the model; for cursor_position it is text.
Tell the model the size of `screen.snapshot()`: its coordinates are then right as they come.
OpenAI's `pending_safety_checks` are for you to settle before the call.
"""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any

from tilecast import Actions, Picture, Screen
from tilecast.actions import Button

PIXELS_A_NOTCH = 100
SETTLE_TIMEOUT_MS = 3000
BUTTON_LEASE_MS = 60_000  # after left_mouse_down, the model may think so long before each action
KEY_LEASE_MS = 10_000
CLICKS: dict[str, tuple[Button, int]] = {
    "left_click": ("left", 1),
    "middle_click": ("middle", 1),
    "right_click": ("right", 1),
    "double_click": ("left", 2),
    "triple_click": ("left", 3),
}
DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


def zoom(screen: Screen, left: int, top: int, right: int, bottom: int) -> Picture:
    """That part of the view, from the screen's own pixels, at up to the size of a screenshot."""
    seen = screen.snapshot()
    if not (0 <= left < right <= seen.width and 0 <= top < bottom <= seen.height):
        raise ValueError(f"the region is empty, or not within {seen.width}x{seen.height}")
    uncropped: Any = {"crop": None}
    origin = screen.snapshot(**uncropped).source  # a crop counts from the window or monitor
    across, down = seen.source.width / seen.width, seen.source.height / seen.height
    x, y = seen.source.x - origin.x + left * across, seen.source.y - origin.y + top * down
    width, height = max(1, (right - left) * across), max(1, (bottom - top) * down)
    factor = min(seen.width / width, seen.height / height)
    size: Any = {"width": max(1, round(width * factor)), "height": max(1, round(height * factor))}
    size |= {"fit": "exact", "scale": None}
    return screen.snapshot(crop=[round(side) for side in (x, y, width, height)], **size)


def cursor_position(screen: Screen) -> str:
    seen, pointer = screen.snapshot(), screen.layout().pointer
    if not pointer:
        raise ValueError("this display does not say where its pointer is")
    x = (pointer[0] + 0.5 - seen.source.x) * seen.width // seen.source.width
    y = (pointer[1] + 0.5 - seen.source.y) * seen.height // seen.source.height
    return f"X={x:.0f},Y={y:.0f}"


def hold_key(screen: Screen, keys: str, seconds: float) -> Picture:
    """One batch cannot wait as long as the model may ask, so empty ones renew the lease."""
    screen.actions().down(keys).perform(lease=KEY_LEASE_MS)
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        time.sleep(min(left, 1))
        screen.actions().perform(lease=KEY_LEASE_MS, mark=False)
    return screen.actions().up(keys).snapshot(timeout=SETTLE_TIMEOUT_MS)


def add_anthropic(batch: Actions, action: str, call: Mapping[str, Any]) -> None:
    x, y = call.get("coordinate") or (None, None)
    hold = call.get("text") or call.get("key") or None
    if action in CLICKS:
        button, count = CLICKS[action]
        batch.click(x, y, button=button, count=count, hold=hold)
    elif action == "mouse_move":
        batch.move(*call["coordinate"])
    elif action == "left_click_drag":
        batch.drag([call["start_coordinate"], call["coordinate"]], hold=hold)
    elif action == "left_mouse_down":
        batch.down(button="left", x=x, y=y)
    elif action == "left_mouse_up":
        batch.up(button="left", x=x, y=y)
    elif action == "scroll":
        dx, dy = (call["scroll_amount"] * step for step in DIRECTIONS[call["scroll_direction"]])
        batch.scroll(dy, dx=dx, x=x, y=y, hold=hold)
    elif action == "type":
        batch.type(call["text"])
    elif action == "key":
        batch.key(call["text"], repeat=call.get("repeat"))
    else:
        raise ValueError(f"the action {action!r} is not supported")


def for_anthropic(screen: Screen, block: Mapping[str, Any]) -> Picture | str:
    """The toolset names its action in the block, and the older `computer` tools in their input."""
    call = block.get("input", block)
    action = call.get("action") or block.get("name")
    if not action:
        raise ValueError("the call names no action: give the whole tool_use block")
    if action == "wait":
        time.sleep(call["duration"])
    if action in ("wait", "screenshot"):
        return screen.snapshot()
    if action == "zoom":
        return zoom(screen, *call["region"])
    if action == "cursor_position":
        return cursor_position(screen)
    if action == "hold_key":
        return hold_key(screen, call["text"], call["duration"])
    batch = screen.actions()
    add_anthropic(batch, action, call)
    return batch.snapshot(timeout=SETTLE_TIMEOUT_MS, lease=BUTTON_LEASE_MS)


def notches(pixels: float) -> int:
    return round(pixels / PIXELS_A_NOTCH) or (pixels > 0) - (pixels < 0)


def add_openai(batch: Actions, call: Mapping[str, Any]) -> None:
    action, x, y = call["type"], call.get("x"), call.get("y")
    keys = "+".join(call.get("keys") or []).lower()  # it writes Ctrl+A as ["CTRL", "A"]
    hold = keys or None
    if action == "click":
        button = call.get("button", "left")
        batch.click(x, y, button="middle" if button == "wheel" else button, hold=hold)
    elif action == "double_click":
        batch.click(x, y, count=2, hold=hold)
    elif action == "move" and hold:
        batch.down(hold).move(call["x"], call["y"]).up(hold)
    elif action == "move":
        batch.move(call["x"], call["y"])
    elif action == "drag":
        batch.drag(((point["x"], point["y"]) for point in call["path"]), hold=hold)
    elif action == "scroll":
        batch.scroll(notches(call["scroll_y"]), dx=notches(call["scroll_x"]), x=x, y=y, hold=hold)
    elif action == "type":
        batch.type(call["text"])
    elif action == "keypress":
        batch.key(keys)
    elif action == "wait":
        batch.wait(1000)
    else:
        raise ValueError(f"the action {action!r} is not supported")


def for_openai(screen: Screen, item: Mapping[str, Any]) -> Picture:
    """It takes a computer_call, with `actions` or `action`, or else one action."""
    calls = item.get("actions") or [item.get("action") or item]
    calls = [call for call in calls if call["type"] != "screenshot"]
    if not calls:
        return screen.snapshot()
    batch = screen.actions()
    for call in calls:
        add_openai(batch, call)
    return batch.snapshot(timeout=SETTLE_TIMEOUT_MS)
