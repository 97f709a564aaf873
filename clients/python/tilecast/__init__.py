"""A client for tilecast, a Linux screen as a URL."""

from .actions import Actions
from .encoding import encode_png
from .errors import Error, Mismatch, Paused, RecordingWarning, Timeout, Unreachable
from .frames import Frame, Mark, read
from .locator import Locator
from .programs import Exited, Program
from .results import Changes, Difference, Element, Layout, Match, Monitor, Picture, Rect, Window
from .run import Run
from .screen import Screen
from .serving import Server, serve
from .steps import read_steps

__all__ = [
    "Actions",
    "Changes",
    "Difference",
    "Element",
    "Error",
    "Exited",
    "Frame",
    "Layout",
    "Locator",
    "Mark",
    "Match",
    "Mismatch",
    "Monitor",
    "Paused",
    "Picture",
    "Program",
    "RecordingWarning",
    "Rect",
    "Run",
    "Screen",
    "Server",
    "Timeout",
    "Unreachable",
    "Window",
    "encode_png",
    "read",
    "read_steps",
    "serve",
]
