"""Screen.launch: in a run, where Python starts the program, and on a server, which does."""

import os
import sys
from pathlib import Path

import pytest
from support import assert_becomes

import tilecast


@pytest.fixture(scope="module")
def launching_run(no_surroundings):
    with tilecast.Run("--size=320x200", "--allow-launch") as run:
        yield run


@pytest.fixture(params=["run", "server"])
def screen(request, launching_run):
    own = launching_run.screen
    if request.param == "server":
        own = tilecast.Screen(own.url, launching_run.environment["TILECAST_URL_TOKEN"])
    with own._launcher.scope():
        yield own


def terminal(title, *command):
    return ["xterm", "-fn", "fixed", "-geometry", "9x3+0+0", "-T", title, "-e", *command]


def is_alive(pid):
    return Path(f"/proc/{pid}/cwd").exists()


def test_it_waits_for_the_new_window_which_gets_the_keys(screen, tmp_path):
    first = screen.launch(terminal("twin", "cat"))
    with screen.launch(terminal("twin", "tee", tmp_path / "typed"), title="twin") as second:
        assert [(each.id, each.pid) for each in screen.windows()] == [
            (first.window, first.pid),
            (second.window, second.pid),
        ]
        screen.type("hello\n")
        assert_becomes(lambda: "".join(map(Path.read_text, tmp_path.iterdir())), "hello\n")
    assert not is_alive(second.pid)
    assert first.status is None


def test_a_program_that_fails_says_why(screen):
    with pytest.raises(tilecast.Exited, match=r'status 3 before .*"Editor".*\nno licence$'):
        screen.launch(["sh", "-c", "echo no licence >&2; exit 3"], title="Editor", timeout=300000)
    with pytest.raises(tilecast.Error, match="cannot run no-such-program"):
        screen.launch(["no-such-program"])
    with pytest.raises(TypeError, match="a list of words"):
        screen.launch("xterm -T x")


def test_a_program_with_no_such_window_is_ended(screen):
    screen.launch(terminal("other", "cat"))
    with pytest.raises(tilecast.Timeout, match='The windows are: "other"'):
        screen.launch(["sleep", "600"], title="Editor", timeout=1)
    assert screen._launcher.programs[-1].status == 143


def test_a_splash_screen_does_not_count_but_is_named(screen):
    splash = "r = tkinter.Tk(); r.title('Loading'); r.attributes('-type', 'splash'); r.mainloop()"
    screen.launch(["/usr/bin/python3", "-c", f"import tkinter; {splash}"], wait=False)
    screen.find(title="Loading").wait()
    with pytest.raises(tilecast.Timeout, match=r'"Loading" \(a splash, which does not count'):
        screen.launch(["sleep", "600"], timeout=1)


def test_a_stopped_program_can_still_tidy_up(screen):
    script = "trap 'exit 5' TERM; kill -STOP $$; sleep 600"
    with screen.launch(["sh", "-c", script], wait=False) as program:
        assert_becomes(lambda: ") T " in Path(f"/proc/{program.pid}/stat").read_text(), True)
    assert program.status == 5


def test_a_script_that_leaves_its_program_behind_is_followed(screen):
    script = ["sh", "-c", '"$@" &', "-", *terminal("child", "cat")]
    with screen.launch(script, title="child") as program:
        assert program.wait() == 0
        child = screen.windows(title="child")[0].pid
    assert_becomes(lambda: is_alive(child), False)


def test_in_a_run_it_needs_no_permission_and_ends_with_the_run(tmp_path):
    with tilecast.Run("--size=64x48") as run:
        script = [sys.executable, "-c", "import os; print(os.getcwd(), os.environ['A'])"]
        program = run.screen.launch(script, wait=False, env={"A": "b"}, cwd=tmp_path)
        assert (program.wait(), program.output) == (0, f"{tmp_path} b\n")
        sleeper = run.screen.launch(["sleep", "600"], wait=False)
        assert os.getpgid(sleeper.pid) == sleeper.pid
        server = tilecast.Screen(run.screen.url, run.environment["TILECAST_URL_TOKEN"])
        with pytest.raises(tilecast.Error, match="--allow-launch"):
            server.launch(["true"])
    assert not is_alive(sleeper.pid)


def test_an_exit_is_recorded_but_not_one_that_was_asked_for(screen):
    start = screen.mark("start")
    screen.launch(["sleep", "600"], wait=False).terminate()
    crash = screen.launch(["sh", "-c", "echo last words; kill -USR1 $$"], wait=False)
    assert crash.wait() == 138
    assert_becomes(lambda: b"last words" in screen.replay(start=start), True)
    assert b"SIGUSR1" in screen.replay(start=start)
    assert b"SIGTERM" not in screen.replay(start=start)


@pytest.mark.filterwarnings("error")
def test_a_run_that_listens_prints_its_url(capsys):
    with tilecast.Run("--size=64x48", "--listen=0") as run:
        assert capsys.readouterr().err == f"tilecast: viewer: {run.viewer_url}\n"
        assert tilecast.Screen(run.viewer_url).snapshot().width == 64
