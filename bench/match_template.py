"""Usage: match_template.py BGRX_FILE PICTURE_WIDTH X Y WIDTH HEIGHT

Looks for that part in the whole picture, in gray on one thread. Prints the milliseconds of the
faster of two runs, and the best place.
"""

import importlib
import sys
import time

cv2, numpy = map(importlib.import_module, ("cv2", "numpy"))  # the linters do not have them


def main() -> None:
    picture_width, x, y, width, height = map(int, sys.argv[2:])
    pixels = numpy.fromfile(sys.argv[1], numpy.uint8).reshape(-1, picture_width, 4)
    gray = cv2.cvtColor(pixels, cv2.COLOR_BGRA2GRAY)
    needle = gray[y : y + height, x : x + width].copy()
    cv2.setNumThreads(1)
    times = []
    for _ in range(2):
        began = time.perf_counter()
        scores = cv2.matchTemplate(gray, needle, cv2.TM_CCOEFF_NORMED)
        times.append(time.perf_counter() - began)
    print(1000 * min(times), *cv2.minMaxLoc(scores)[3])


main()
