"""The peer of the benchmark of elements: a walk with pyatspi that skips hidden branches.

For each line of input it walks once, and prints the time and what it has read, as JSON.
"""

import json
import sys
import time
from collections.abc import Iterator
from typing import Any

import pyatspi  # type: ignore[import-not-found,import-untyped,unused-ignore]

SCREEN = pyatspi.DESKTOP_COORDS


def visible_cells(node: Any, box: Any) -> Iterator[Any]:
    """A spreadsheet claims billions of children, so its corners tell which to read."""
    table, component = node.queryTable(), node.queryComponent()
    corners = [(box.x + 1, box.y + 1), (box.x + box.width - 2, box.y + box.height - 2)]
    first, last = (
        component.getAccessibleAtPoint(x, y, SCREEN).getIndexInParent() for x, y in corners
    )
    for row in range(table.getRowAtIndex(first), table.getRowAtIndex(last) + 1):
        for column in range(table.getColumnAtIndex(first), table.getColumnAtIndex(last) + 1):
            yield table.getAccessibleAt(row, column)


def walk(node: Any) -> Iterator[dict[str, Any]]:
    states = node.getState()
    if not states.contains(pyatspi.STATE_SHOWING):
        return
    box = node.queryComponent().getExtents(SCREEN)
    try:
        text = node.queryText().getText(0, -1)
    except NotImplementedError:
        text = ""
    place = [box.x, box.y, box.width, box.height]
    yield {"role": node.getRoleName(), "name": node.name, "text": text, "place": place}
    count = node.childCount
    children = (
        visible_cells(node, box) if count > 1 << 20 else map(node.getChildAtIndex, range(count))
    )
    for child in children:
        if child is not None:
            yield from walk(child)


for _ in sys.stdin:
    began = time.perf_counter()
    programs = pyatspi.Registry.getDesktop(0)
    elements = [each for program in programs for window in program for each in walk(window)]
    elapsed_ms = 1000 * (time.perf_counter() - began)
    print(json.dumps({"ms": elapsed_ms, "elements": elements}), flush=True)
