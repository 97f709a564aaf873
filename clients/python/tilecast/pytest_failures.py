"""What a recording is told of a failed test, and the page that lists a run's failures."""

from __future__ import annotations

import base64
import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pytest

from .pytest_artifacts import Artifacts

MESSAGE_MAX_LETTERS = 8000
SOURCE_MAX_LETTERS = 1000
MOST_FRAMES = 30
PICTURE_KINDS = ("expected", "actual", "difference")
# Recordings leave out what is typed, so source lines must not bring it back.
TYPING = re.compile(r"(\.(?:type|fill|key|down|up|set_clipboard|launch|send_keys)\().*", re.DOTALL)
CONTROL_CODES = re.compile(r"\x1b\[[\d;]*m|\0")

INDEX_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
    content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Failed tests</title>
<style>
body {
    display: grid; gap: 12px; grid-template-columns: minmax(0, 960px); justify-content: center;
    margin: 24px 12px; font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere;
    background: light-dark(#e9ebef, #0c0e11); color: light-dark(#1a1e26, #e6e9ef);
}
h1, h2, p, pre { margin: 0; }
h1 { order: -2; font-size: 20px; }
h2 { font-size: 15px; }
p { color: light-dark(#5a6272, #9aa3b2); }
#total { order: -1; }
a { color: light-dark(#0b6bdb, #62a8ff); }
article {
    display: flex; flex-wrap: wrap; gap: 12px 16px; align-items: start; padding: 14px;
    border-radius: 12px; background: light-dark(#fff, #1a1d23);
}
article div { display: grid; flex: 1 1 280px; gap: 6px; }
img { display: block; max-width: 100%; border-radius: 6px; box-shadow: 0 0 0 1px #8885; }
pre { max-height: 12em; overflow: auto; font-size: 13px; white-space: pre-wrap; }
.message { color: light-dark(#c42b2b, #ff8078); }
</style>
<h1>Failed tests</h1>
<p>Each name opens that test's recording. If this page is in a zip file, unzip all of it first.</p>
"""


def _message_of(report: pytest.TestReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    # A missing fixture's report begins with the source of the whole test.
    text = crash.message if crash else getattr(report.longrepr, "errorstring", report.longrepr)
    plain = CONTROL_CODES.sub("", str(text)).removeprefix("tilecast.errors.")
    return plain[:MESSAGE_MAX_LETTERS].encode(errors="replace").decode()


def _statement_at(entry: Any) -> str:
    try:
        return textwrap.dedent(str(entry.statement))
    except Exception:  # its file has changed or gone
        return ""


def _frames_of(traceback: Any, item: pytest.Item) -> Iterator[dict[str, Any]]:
    """The project's own part of it, from the test inwards."""
    root = item.config.rootpath
    for entry in traceback:
        path = Path(entry.path)
        is_library = path.parent == Path(__file__).parent or "-packages/" in str(path)
        if path == item.path or (path.is_relative_to(root) and not is_library):
            yield {
                "file": str(path.relative_to(root) if path.is_relative_to(root) else path),
                "line": entry.lineno + 1,
                "source": TYPING.sub(r"\1…)", _statement_at(entry))[:SOURCE_MAX_LETTERS],
            }


def describe(
    item: pytest.Item, call: pytest.CallInfo[None], report: pytest.TestReport
) -> dict[str, Any]:
    """The members of a `failure` event, without its pictures."""
    frames = list(_frames_of(call.excinfo.traceback[-MOST_FRAMES:], item)) if call.excinfo else []
    failure = {"test": item.nodeid, "message": _message_of(report), **(frames or [{}])[-1]}
    if len(frames) > 1:
        failure["traceback"] = "\n".join(
            f"{frame['file']}:{frame['line']}\n{textwrap.indent(frame['source'], '    ')}"
            for frame in frames
        )
    return failure


def take_pictures(failure: dict[str, Any], saved: Sequence[Path]) -> dict[str, str]:
    """Gives those of a mismatch in base64, and takes their paths out of its message."""
    pictures = {}
    for path in saved:
        kind = path.stem.rpartition(".")[2]
        line = f"\n  {kind}: {path}"
        if kind in PICTURE_KINDS and line in failure["message"]:
            with suppress(OSError):
                pictures[kind] = base64.b64encode(path.read_bytes()).decode()
                failure["message"] = failure["message"].replace(line, "")
    return pictures


def _card(report: pytest.TestReport, page: Path | None, facts: dict[str, Any]) -> str:
    def link(html: str) -> str:
        return f'<a href="{quote(page.name)}">{html}</a>' if page else html

    remarks = [
        f"Attempt {facts['attempt']}." if facts.get("attempt", 1) > 1 else "",
        f"It failed in {report.when}." if report.when in ("setup", "teardown") else "",
        "" if report.failed else "It was run again.",
        "" if page else "It has no recording.",
    ]
    parts = [f"<h2>{link(escape(report.nodeid))}</h2>"]
    if any(remarks):
        parts.append(f"<p>{' '.join(filter(None, remarks))}</p>")
    parts.append(
        f'<pre class="message">{escape(facts.get("message") or _message_of(report))}</pre>'
    )
    parts += [f'<pre class="message">{escape(exit)}</pre>' for exit in facts.get("exits", [])]
    if "file" in facts:
        parts.append(f"<p>{escape(facts['file'])}:{facts['line']}</p>")
        parts.append(f"<pre>{escape(facts['source'])}</pre>")
    thumbnail = ""
    if "thumbnail" in facts:
        address = f"data:image/jpeg;base64,{facts['thumbnail']}"
        thumbnail = link(f'<img src="{address}" alt="The screen at the failure">')
    return f"<article>{thumbnail}<div>{''.join(parts)}</div></article>\n"


class Index:
    """It grows with each failure, so a run that is killed leaves it too."""

    def __init__(self, artifacts: Artifacts) -> None:
        self.path: Path | None = None
        self._artifacts = artifacts
        self._unwritten = INDEX_HEAD
        self._tests: list[str] = []

    def add(self, report: pytest.TestReport, page: Path | None, facts: dict[str, Any]) -> None:
        """There is no index until some failure has a page."""
        self._tests.append(report.nodeid)
        self._unwritten += _card(report, page, facts)
        if page or self.path:
            self._write()

    def finish(self) -> None:
        if self.path:
            failures, tests = len(self._tests), len(set(self._tests))
            self._unwritten += (
                f'<p id="total">{failures} failure{"s" * (failures > 1)} '
                f"in {tests} test{'s' * (tests > 1)}.</p>\n"
            )
            self._write()

    def _write(self) -> None:
        html = self._unwritten.encode(errors="replace")
        if self.path:
            with self.path.open("ab") as file:
                file.write(html)
        else:
            self.path = self._artifacts.create_page("index", html)
        self._unwritten = ""
