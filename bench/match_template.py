"""Usage: match_template.py FILE SCREENS HEIGHT WIDTH NEEDLE_HEIGHT NEEDLE_WIDTH

The file has the screens and then the needles, in BGRX. The needles take the screens in turn. For
each, this prints the milliseconds of a search in gray on one thread, and the best place.
"""

import importlib
import sys
import time

cv2, numpy = map(importlib.import_module, ("cv2", "numpy"))  # the linters do not have them


def main() -> None:
    count, height, width, *needle_size = map(int, sys.argv[2:])
    pixels = numpy.fromfile(sys.argv[1], numpy.uint8).reshape(1, -1, 4)
    screens, needles = numpy.split(
        cv2.cvtColor(pixels, cv2.COLOR_BGRA2GRAY).ravel(), [count * height * width]
    )
    screens, needles = screens.reshape(count, height, width), needles.reshape(-1, *needle_size)
    cv2.setNumThreads(1)
    scores = cv2.matchTemplate(screens[0], needles[0], cv2.TM_CCOEFF_NORMED)  # only warms up
    for index, needle in enumerate(needles):
        began = time.thread_time()
        cv2.matchTemplate(screens[index % count], needle, cv2.TM_CCOEFF_NORMED, scores)
        print(1000 * (time.thread_time() - began), *cv2.minMaxLoc(scores)[3])


main()
