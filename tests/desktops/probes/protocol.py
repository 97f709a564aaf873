"""What the probes in Python share. ../probe.js describes the protocol."""

COLOURS = {
    "pad": "#ff0000",
    "one": "#00ff00",
    "two": "#0000ff",
    "source": "#ffff00",
    "target": "#00ffff",
    "field": "#ff00ff",
}
WIDTH, HEIGHT = 600, 420
BUTTONS = {1: "left", 2: "middle", 3: "right"}


def report(*words):
    # In one piece, since LibreOffice's probe reports from several threads.
    print(f"report<{' '.join(map(str, words))}>\n", end="", flush=True)


def held(ctrl, shift):
    return "ctrl+" * bool(ctrl) + "shift+" * bool(shift)


def report_click(keys, button, count, x, y):
    report("click", keys + button, count, "at", f"{int(x)},{int(y)}")


def report_scroll(keys, dx, dy):
    for distance, back, forth in ((dy, "up", "down"), (dx, "left", "right")):
        if size := round(abs(distance), 2):  # Xwayland's wheel is first nudged by less.
            report("scroll", keys + (back if distance < 0 else forth), size)
