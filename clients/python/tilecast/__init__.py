"""A client for tilecast, a Linux screen as a URL."""

from .actions import Actions
from .errors import Error, Mismatch, RecordingWarning, Timeout, Unreachable
from .locator import Locator
from .results import Changes, Difference, Element, Layout, Match, Monitor, Picture, Rect, Window
from .run import Run
from .screen import Screen
from .steps import read_steps

__all__ = [
    "Actions",
    "Changes",
    "Difference",
    "Element",
    "Error",
    "Layout",
    "Locator",
    "Match",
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
    "read_steps",
]
