"""HTTP to one server. It goes through no proxy, and follows no redirect with the token."""

from __future__ import annotations

import http.client
import json
import socket
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from .errors import Error, Paused, Timeout, Unreachable
from .parameters import query_of

# Beyond any wait that was asked for. A batch of input may take a minute.
TIMEOUT_S = 90.0
CHUNK_BYTES = 1 << 16
MAY_HAVE_ACTED = " (the actions may have been performed)"


class Reply(NamedTuple):
    body: bytes
    headers: http.client.HTTPMessage

    def json(self) -> Any:
        return json.loads(self.body)


class _UnixConnection(http.client.HTTPConnection):
    def __init__(self, path: str, timeout_s: float) -> None:
        super().__init__("localhost", timeout=timeout_s)
        self._path = path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(self.timeout)
        self.sock.connect(self._path)


def _error_of(response: http.client.HTTPResponse, acts: bool) -> Error:
    try:
        problem = json.loads(response.read())
        message = str(problem["error"])
    except (ValueError, KeyError, TypeError):  # a proxy's page, or another program's
        problem, message = {}, f"the server answered {response.status} {response.reason}"
    actions, characters = problem.get("actions") if acts else 0, problem.get("characters", 0)
    if actions is None:
        message += MAY_HAVE_ACTED
    elif characters:
        message += f" (actions performed: {actions}, and {characters} characters of the next)"
    elif actions:
        message += f" (actions performed: {actions})"
    state = problem.get("state")
    kind = Timeout if response.status == 504 else Paused if state == "paused" else Error
    return kind(message, response.status, state, actions, characters)


def split_token(url: str) -> tuple[str, str | None]:
    """A server's URL in its plain form, and any token that it held."""
    url = url.strip()
    if url.startswith("unix:"):
        return url, None
    parts = urlsplit(url if "://" in url else f"http://{url}")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("expected a URL such as http://HOST:PORT, https://HOST/PATH or unix:PATH")
    fields = dict(parse_qsl(f"{parts.query}&{parts.fragment}".replace("+", "%2B")))
    token = unquote(parts.password) if parts.password else fields.get("token")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}", token


class Connection:
    """Each request has a socket of its own, so threads and forked processes can share this."""

    def __init__(self, url: str, token: str | None) -> None:
        self.url, token_in_url = split_token(url)
        self._parts = urlsplit(self.url)
        self._prefix = "" if self._parts.scheme == "unix" else self._parts.path
        token = (token or token_in_url or "").strip()
        self._headers = {"Authorization": f"Bearer {token}".encode()} if token else {}

    def _connect(self, timeout_s: float) -> http.client.HTTPConnection:
        if self._parts.scheme == "unix":
            return _UnixConnection(self._parts.path, timeout_s)
        if self._parts.scheme == "https":
            return http.client.HTTPSConnection(self._parts.netloc, timeout=timeout_s)
        return http.client.HTTPConnection(self._parts.netloc, timeout=timeout_s)

    @contextmanager
    def _open(
        self,
        method: str,
        path: str,
        parameters: Mapping[str, Any],
        body: bytes | None,
        headers: Mapping[str, str] | None = None,
    ) -> Iterator[http.client.HTTPResponse]:
        query = query_of(parameters)
        target = self._prefix + path + (f"?{query}" if query else "")
        timeout_s = TIMEOUT_S + max(float(parameters.get("timeout") or 0), 0) / 1000
        acts, is_connected = path.startswith("/input"), False
        try:
            with closing(self._connect(timeout_s)) as connection:
                connection.connect()
                is_connected = True
                # A server may refuse a body before it has all of it, and has then said why.
                with suppress(BrokenPipeError, ConnectionResetError):
                    connection.request(method, target, body, {**self._headers, **(headers or {})})
                with connection.getresponse() as response:
                    if response.status >= 300:
                        raise _error_of(response, acts)
                    # Actions checks its parameters beforehand: by now the batch has run.
                    if not acts and (ignored := response.headers["X-Ignored"]):
                        raise TypeError(f"{path} has no parameter {ignored}")
                    yield response
        except (OSError, http.client.HTTPException) as cause:
            message = f"no answer from {self.url}: {cause}"
            if acts and is_connected:
                raise Unreachable(message + MAY_HAVE_ACTED, actions=None) from cause
            raise Unreachable(message) from cause

    def ask(
        self,
        method: str,
        path: str,
        parameters: Mapping[str, object] | None = None,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        with self._open(method, path, parameters or {}, body, headers) as response:
            return Reply(response.read(), response.headers)

    def follow(self, path: str, parameters: Mapping[str, object]) -> Iterator[bytes]:
        """The pieces of an endless reply, as they come."""
        with self._open("GET", path, parameters, None) as response:
            while piece := response.read1(CHUNK_BYTES):
                yield piece
