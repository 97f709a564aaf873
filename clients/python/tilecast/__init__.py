"""A client for tilecast, a Linux screen as a URL."""

from .actions import Actions
from .errors import Error, Mismatch, RecordingWarning, Timeout, Unreachable
from .results import Changes, Difference, Layout, Monitor, Picture, Rect, Window
from .run import Run
from .screen import Screen

__all__ = [
    "Actions",
    "Changes",
    "Difference",
    "Error",
    "Layout",
    "Mismatch",
    "Monitor",
    "Picture",
    "RecordingWarning",
    "Rect",
    "Run",
    "Screen",
    "Timeout",
    "Unreachable",
    "Window",
]
