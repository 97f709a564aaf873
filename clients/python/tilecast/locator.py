"""Something on the screen, by what it is instead of where."""

from __future__ import annotations

import base64
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .actions import Actions, Button, Target
from .errors import Error
from .results import Element, Match, Picture, Rect, Window

if TYPE_CHECKING:
    from .screen import Baseline, Screen

Found = TypeVar("Found", Element, Window, Match)


def _takes_keys(element: Element) -> bool:
    if "editable" in element.states or element.role == "combo box":
        return True
    return "focusable" in element.states and element.role not in ("label", "static", "heading")


class Locator(Generic[Found]):
    """From Screen.find. It looks anew each time that it is used, and waits by itself.

    Each `timeout` is in milliseconds. The default is the view's, or else 10000.
    """

    def __init__(
        self, screen: Screen, members: Mapping[str, Any], image: Baseline | None = None
    ) -> None:
        self._screen = screen
        self._members = {name: value for name, value in members.items() if value is not None}
        self._image = image

    def __repr__(self) -> str:
        image = "..." if isinstance(self._image, (bytes, Picture)) else self._image
        given = {"image": image, **self._members} if image else self._members
        return f"<Locator {', '.join(f'{name}={value!r}' for name, value in given.items())}>"

    @property
    def target(self) -> Mapping[str, object]:
        """As the HTTP API spells it."""
        if self._image is None:
            return self._members
        image = base64.b64encode(self._screen._png_of(self._image)).decode()
        return {"image": image, **self._members}

    def find(
        self, *, name: str | None = None, role: str | None = None, text: str | None = None
    ) -> Locator[Element]:
        """An element in this window."""
        if self._members.keys() != {"title"}:
            raise TypeError("only a window that is given by its title alone can be searched")
        if name is None and role is None and text is None:
            raise TypeError("find needs name, role or text")
        return Locator(self._screen, {**self._members, "name": name, "role": role, "text": text})

    def nth(self, index: int) -> Locator[Found]:
        """One of several matches: 0 is the first, and -1 the last."""
        return Locator(self._screen, {**self._members, "index": index}, self._image)

    @property
    def first(self) -> Locator[Found]:
        return self.nth(0)

    @property
    def last(self) -> Locator[Found]:
        return self.nth(-1)

    def _timeout(self, timeout: int | None) -> Any:
        return self._screen._view.get("timeout") if timeout is None else timeout

    def _list(self, **waiting: Any) -> list[Any]:
        __tracebackhide__ = True
        query = {**self._members, **waiting, "best": True}
        if self._image is not None:
            return self._screen.matches(self._image, **query)
        if self._members.keys() <= {"title", "index"}:
            return self._screen.windows(**query)
        within = query.pop("title", None)
        return self._screen.elements(within=within, **query)

    def _await(self, until: str, timeout: int | None) -> list[Found]:
        __tracebackhide__ = True
        return self._list(until=until, timeout=self._timeout(timeout), on_timeout="fail")

    def all(self) -> list[Found]:
        """The best matches now. It does not wait."""
        return self._list()

    def count(self) -> int:
        return len(self.all())

    def wait(self, timeout: int | None = None) -> Found:
        """Waits until it is there, and gives the first match. Otherwise it raises Timeout."""
        __tracebackhide__ = True
        return self._await("found", timeout)[0]

    def wait_gone(self, timeout: int | None = None) -> None:
        """Waits until nothing matches. Otherwise it raises Timeout."""
        __tracebackhide__ = True
        self._await("gone", timeout)

    def get(self, timeout: int | None = None) -> Found:
        """As `wait`, but it raises Error if there are several matches."""
        __tracebackhide__ = True
        found = self._await("found", timeout)
        if len(found) > 1:
            places = ", ".join("{},{}".format(*each.rect.center) for each in found[:4])
            message = f"{self} is ambiguous: it has {len(found)} matches, first at {places}"
            raise Error(message, state="ambiguous")
        return found[0]

    @property
    def rect(self) -> Rect:
        """Its place in the view, once it is there."""
        return self.get().rect

    def _clicked(self, timeout: int | None) -> Actions:
        """For typing, which after a click on a label would go to whatever has the focus."""
        __tracebackhide__ = True
        found: object = self.wait(timeout)
        if isinstance(found, Element) and not _takes_keys(found):
            raise Error(f'{self} is the {found.role} "{found.name}", which takes no text')
        return self._screen.actions().click(on=self, ms=self._timeout(timeout))

    def click(
        self,
        *,
        button: Button = "left",
        count: int = 1,
        hold: str | None = None,
        timeout: int | None = None,
    ) -> None:
        """Clicks once it is there, enabled, at rest and not covered."""
        __tracebackhide__ = True
        ms = self._timeout(timeout)
        self._screen.click(on=self, button=button, count=count, hold=hold, ms=ms)

    def hover(self, *, timeout: int | None = None) -> None:
        __tracebackhide__ = True
        self._screen.move(on=self, ms=self._timeout(timeout))

    def scroll(self, dy: int = 0, *, dx: int = 0, timeout: int | None = None) -> None:
        """Turns the wheel over it, by notches."""
        __tracebackhide__ = True
        self._screen.scroll(dy, dx=dx, on=self, ms=self._timeout(timeout))

    def drag_to(self, other: Target, *, timeout: int | None = None) -> None:
        __tracebackhide__ = True
        self._screen.drag(on=self, to=other, ms=self._timeout(timeout))

    def type(self, text: str, *, timeout: int | None = None) -> None:
        """Clicks it, and types."""
        __tracebackhide__ = True
        self._clicked(timeout).type(text).perform()

    def fill(self, text: str, *, timeout: int | None = None) -> None:
        """Clicks it, and replaces its contents."""
        __tracebackhide__ = True
        selected = self._clicked(timeout).key("ctrl+a")
        (selected.type(text) if text else selected.key("BackSpace")).perform()
