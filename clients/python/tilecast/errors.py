"""What can go wrong."""

from __future__ import annotations


class Error(Exception):
    """A request failed. The message is the server's own, if it answered."""

    def __init__(self, message: str, status: int | None = None, state: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        """The HTTP status."""
        self.state = state
        """The server's name for the cause, such as "offline" or "invalid"."""


class Timeout(Error):
    """A wait with on_timeout="fail" ran out."""


class Unreachable(Error):
    """No server answered."""


class Mismatch(AssertionError):
    """The screen does not match a baseline, or the baseline is missing."""
