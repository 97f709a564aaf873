"""The probe that runs in a terminal, and reads keys and the mouse as an editor there does."""

import os
import re
import sys
import tty
from pathlib import Path

from protocol import BUTTONS, COLOURS, held, report, report_click, report_scroll

AREA_ROWS, ROW_PIXELS = 5, 13  # in the font "fixed"
SHIFT, CONTROL, WHEEL = 4, 16, 64
SHORTCUTS = {"\x02": "ctrl+b", "\x1b[19;2~": "shift+F8"}


def draw():
    for colour in COLOURS.values():
        red, green, blue = bytes.fromhex(colour[1:])
        print(f"\x1b[48;2;{red};{green};{blue}m" + "\x1b[K\r\n" * AREA_ROWS, end="")
    print("\x1b[m\x1b[?1000h\x1b[?1006h\x1b[?1016h", end="", flush=True)  # the mouse, in pixels


def read_keys():
    """Gives each character, or each whole escape sequence."""
    while key := sys.stdin.read(1):
        while re.fullmatch(r"\x1b(\[[0-9;<]*)?", key):
            key += sys.stdin.read(1)
        yield key


class Mouse:
    """A terminal tells neither a click's count nor its time, so presses at one place count up."""

    last, count = None, 0

    def press(self, code, x, y):
        self.count = self.count + 1 if (code, x, y) == self.last else 1
        self.last = code, x, y
        area = list(COLOURS)[y // (AREA_ROWS * ROW_PIXELS)]
        keys = held(code & CONTROL, code & SHIFT)
        if area in ("one", "two"):
            report("button", area)
        elif code & WHEEL:
            report_scroll(keys, *[(0, -1), (0, 1), (-1, 0), (1, 0)][code & 3])
        elif area == "pad":
            report_click(keys, BUTTONS[(code & 3) + 1], self.count, x, y)


tty.setraw(0)
sys.stdin.reconfigure(newline="\n")
draw()
sys.stdout = Path(os.environ["REPORTS"]).open("a")  # noqa: SIM115
mouse, text = Mouse(), ""
for key in read_keys():
    if event := re.fullmatch(r"\x1b\[<(\d+);(\d+);(\d+)([Mm])", key):
        if event[4] == "M":
            mouse.press(int(event[1]), int(event[2]) - 1, int(event[3]) - 1)
    elif key in SHORTCUTS:
        report("shortcut", SHORTCUTS[key])
    elif key == "\r":
        report("enter", text)
        text = ""
    else:
        text += key
        report("text", text)
