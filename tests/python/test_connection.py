"""Finding a server, and what becomes of its refusals."""

import http.server
import pickle
import subprocess
import threading

import pytest

import tilecast
from tilecast import Screen, parameters


@pytest.fixture
def token(run):
    return run.environment["TILECAST_URL_TOKEN"]


def test_the_default_is_from_the_variables(screen, token, monkeypatch):
    with pytest.raises(tilecast.Error, match="TILECAST_URL is not set"):
        Screen()
    monkeypatch.setenv("TILECAST_URL", screen.url)
    monkeypatch.setenv("TILECAST_URL_TOKEN", token)
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:9")
    assert Screen().layout().width == Screen(screen.url + "/").layout().width == 320

    with pytest.raises(tilecast.Error) as refusal:
        Screen(screen.url.replace("127.0.0.1", "localhost")).layout()
    assert refusal.value.status == 401, "the token is for that URL alone"


@pytest.mark.parametrize(
    "spelling",
    [" {host}/?token={token}\n", "http://{host}/#token={token}", "HTTP://me:{token}@{host}"],
)
def test_a_url_may_be_pasted_with_its_token(screen, token, spelling):
    pasted = Screen(spelling.format(host=screen.url.removeprefix("http://"), token=token))
    assert pasted.layout().width == 320
    assert repr(pasted) == f"<Screen {screen.url}>"


def test_a_unix_socket(run, tmp_path):
    url = f"unix:{tmp_path}/socket"
    command = ["tilecast", "--listen", url, "--engine=cpu"]
    with subprocess.Popen(command, env=run.environment, stderr=subprocess.PIPE) as server:
        try:
            next(line for line in server.stderr if b"serving" in line)
            assert Screen(url).snapshot().width == 320
        finally:
            server.terminate()


def test_an_error_has_the_servers_words(screen):
    with pytest.raises(tilecast.Error, match="scale") as refusal:
        screen.snapshot(scale=9)
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (str(copy), copy.status, copy.state) == (str(refusal.value), 400, "invalid")


def test_a_body_that_is_refused_early_has_them_too(screen):
    with pytest.raises(tilecast.Error, match="token") as refusal:
        Screen(screen.url, token="wrong").diff(bytes(30_000_000))
    assert refusal.value.status == 401


def test_a_misspelt_parameter_is_not_ignored(screen):
    with pytest.raises(TypeError, match="stabel"):
        screen.snapshot(stabel=100)


@pytest.mark.parametrize(
    ("kind", "paths", "named_apart"),
    [
        (parameters.Snapshot, "/snapshot.png /snapshot.jpg", ""),
        (parameters.Waiting, "/changes", "since"),
        (parameters.Comparison, "/diff /diff.png", "mode"),
        (parameters.Colours, "/histogram /segments.png", ""),
        (parameters.Stream, "/stream", ""),
        (parameters.Mjpeg, "/stream.mjpg", ""),
        (parameters.Batch, "/input", ""),
        (parameters.Reaction, "/input.png /input.jpg", ""),
    ],
)
def test_the_keywords_are_the_parameters_of_the_routes(screen, kind, paths, named_apart):
    routes = screen._connection.ask("GET", "/openapi.json").json()["paths"]
    taken = {
        parameter["$ref"].rpartition("/")[2]
        for path in paths.split()
        for operation in routes[path].values()
        for parameter in operation["parameters"]
    }
    assert {*kind.__annotations__, *named_apart.split()} == taken


def test_no_server(dead_url):
    with pytest.raises(
        tilecast.Unreachable, match=f"no answer from {dead_url}.*refused"
    ) as failure:
        Screen(dead_url).click()
    assert failure.value.actions == 0
    with pytest.raises(ValueError, match="expected a URL"):
        Screen("vnc://localhost")


@pytest.fixture
def other_server():
    """It notes each request's token, and redirects it; or for a POST, hangs up."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.tokens.append(self.headers["Authorization"])
            self.send_response(307)
            self.send_header("Location", f"{server.url}/elsewhere")
            self.end_headers()

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.tokens = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_token_goes_to_its_own_server_alone(screen, token, other_server, monkeypatch):
    def tokens_sent_by(client):
        other_server.tokens.clear()
        with pytest.raises(tilecast.Error, match="307"):
            client.stats()
        return other_server.tokens

    monkeypatch.setenv("TILECAST_URL", screen.url)
    for name in ("TILECAST_URL_TOKEN", "TILECAST_TOKEN", "TILECAST_CONTROL_TOKEN"):
        monkeypatch.setenv(name, token)
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, other_server.url)
    assert Screen().stats()["control"]
    assert other_server.tokens == [], "no proxy"
    assert tokens_sent_by(Screen(other_server.url)) == [None]
    assert tokens_sent_by(Screen(other_server.url, token="its")) == ["Bearer its"], "no redirect"
    monkeypatch.setenv("TILECAST_URL", f"{other_server.url}/?token=its")
    assert tokens_sent_by(Screen()) == ["Bearer its"]


def test_actions_that_get_no_answer_may_have_run(other_server):
    with pytest.raises(tilecast.Unreachable, match="may have been performed") as failure:
        Screen(other_server.url).click()
    assert pickle.loads(pickle.dumps(failure.value)).actions is None
