"""What can go wrong."""

from __future__ import annotations


class Error(Exception):
    """A request failed. The message is the server's own, if it answered."""

    def __init__(
        self,
        message: str,
        status: int | None = None,
        state: str | None = None,
        actions: int | None = 0,
        characters: int = 0,
    ) -> None:
        super().__init__(message)
        self.status = status
        """The HTTP status."""
        self.state = state
        """The server's name for the cause, such as "offline" or "invalid"."""
        self.actions = actions
        """How many actions were performed in full. None if they were sent, and no count came."""
        self.characters = characters
        """How many characters a `type` had given when it stopped."""


class Timeout(Error):
    """A wait with `until` or on_timeout="fail" ran out."""


class Paused(Error):
    """A person is in control of the screen. If `actions` is 0, the call can safely be repeated."""


class Unreachable(Error):
    """No server answered."""


class Mismatch(AssertionError):
    """The screen does not match a baseline, or the baseline is missing."""


class RecordingWarning(UserWarning):
    """A clip lacks its start, or something went wrong in a Run."""
