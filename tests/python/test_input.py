"""The mouse, the keyboard and the clipboard, with the token that `tilecast run` gives."""

import http.client
import json
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from support import assert_becomes

import tilecast


def assert_events(stage, expected):
    assert_becomes(lambda: stage("set events"), expected)
    stage("set events {}")


def test_the_mouse(screen, stage):
    screen.click(100, 50)
    assert_events(stage, "press1@100,50 release1@100,50")
    screen.view(width=160).click(50, 30, button="right", hold="shift")
    x, y = screen.layout().pointer
    assert (x // 2, y // 2) == (50, 30)
    assert_events(stage, f"shift-press3@{x},{y} release3@{x},{y}")
    screen.drag([(60, 60), (120, 70)])
    assert_events(stage, "press1@60,60 release1@120,70")
    screen.move(70.0, 80)
    screen.scroll(1)
    assert_events(stage, "press5@70,80 release5@70,80")
    screen.down(button="middle")
    screen.up()
    assert_events(stage, "press2@70,80 release2@70,80")


def test_the_keyboard(screen, stage):
    screen.type('Hello, "you"!')
    screen.key("BackSpace")
    screen.actions().down("shift").key("a").up("shift").key("b").perform()
    assert_becomes(lambda: stage(".line get"), 'Hello, "you"Ab')


def test_a_batch_gives_the_picture_that_answers_it(screen, stage):
    stage("bind .canvas <ButtonPress> {.canvas itemconfigure box -fill blue}")
    box = screen.view(crop=(50, 40, 20, 10))
    box.snapshot(idle=True, timeout=60_000)  # Tk may still be starting
    picture = box.actions().click(5, 5).wait(1).snapshot(react=30_000, stable=1, timeout=60_000)
    assert (picture.wait, picture.programs) == ("met", "idle")
    assert box.diff(picture).match
    assert box.histogram()["blue"][255] == 200
    assert box.actions().move(6, 6).snapshot(react=1, format="jpeg").wait == "unchanged"


def test_a_bad_action_stops_its_whole_batch(screen):
    screen.move(1, 2)
    with pytest.raises(tilecast.Error, match="no-such-key") as refusal:
        screen.actions().move(3, 4).key("no-such-key").perform()
    assert refusal.value.status == 400
    assert screen.layout().pointer == (1, 2)


def test_the_clipboard(screen, stage):
    screen.set_clipboard("Grüße, 世界")
    assert stage("clipboard get -type UTF8_STRING") == "Grüße, 世界"
    stage("clipboard clear; clipboard append Привет")
    assert screen.get_clipboard() == "Привет"
    assert screen.get_clipboard_png() is None
    picture = screen.snapshot()
    screen.set_clipboard_png(picture)
    assert "image/png" in stage("clipboard get -type TARGETS")
    assert (screen.get_clipboard_png(), screen.get_clipboard()) == (picture.png, "")
    with pytest.raises(tilecast.Error, match="not a whole PNG"):
        screen.set_clipboard_png(b"text")


def test_only_the_runs_own_token_controls():
    with tilecast.Run("--size=64x64", "--token=for-viewing") as run:
        run.screen.move(1, 1)
        with pytest.raises(tilecast.Error) as refusal:
            tilecast.Screen(run.screen.url, token="for-viewing").move(2, 2)
        assert refusal.value.status == 403
    with tilecast.Run("--size=64x64", "--crop=0,0,8,8") as confined:
        assert confined.screen.snapshot().width == 8
        with pytest.raises(tilecast.Error) as refusal:
            confined.screen.move(2, 2)
        assert refusal.value.status == 403


def test_held_keys_places_and_leases(screen, stage):
    screen.scroll(1, x=70, y=80, hold="shift")
    assert_events(stage, "shift-press5@70,80 release5@70,80")
    screen.down(button="left", x=60, y=60)
    screen.up(button="left", x=120, y=70)
    assert_events(stage, "press1@60,60 release1@120,70")
    start = screen.mark("start")
    seq = screen.snapshot().seq
    assert screen.actions().down(button="left").perform(lease=100, mark=False) == seq
    assert_events(stage, "press1@120,70 release1@120,70")
    assert b"down" not in screen.replay(start=start)
    assert screen.layout().can["input"]


@pytest.mark.parametrize(
    "finish",
    [
        lambda batch: batch.snapshot(stabel=100),
        lambda batch: batch.snapshot(quality=50),
        lambda batch: batch.snapshot(format="jpeg", compression="best"),
        lambda batch: batch.snapshot(format="gif"),
        lambda batch: batch.snapshot(stable="soon"),
        lambda batch: batch.snapshot(timeout="soon"),
        lambda batch: batch.snapshot(ignore=[(1, 2, 3)]),
        lambda batch: batch.snapshot(format="jpeg", quality=101),
        lambda batch: batch.snapshot(compression="most"),
        lambda batch: batch.perform(stable=100),
        lambda batch: batch.perform(lease=1),
    ],
)
def test_a_bad_argument_is_refused_before_any_action(screen, finish):
    screen.move(1, 2)
    with pytest.raises((TypeError, ValueError, tilecast.Error)) as refusal:
        finish(screen.actions().move(3, 4))
    assert getattr(refusal.value, "actions", 0) == 0
    assert screen.layout().pointer == (1, 2)


def test_a_view_is_checked_before_any_action_too(screen):
    screen.move(1, 2)
    with pytest.raises(TypeError, match="widht"):
        screen.view(widht=160).move(3, 4)
    assert screen.layout().pointer == (1, 2)
    screen.view(gray=True, cursor=True, stable=1).move(3, 4)
    assert screen.layout().pointer == (3, 4)


def test_an_error_counts_the_actions_that_were_performed(screen, stage):
    stage("bind .canvas <ButtonRelease> {wm withdraw .}")
    batch = screen.view(title="The stage").actions().move(5, 5).click()
    with pytest.raises(tilecast.Error, match=r"\(actions performed: 2\)") as failure:
        batch.snapshot(react=30_000, stable=30_000, timeout=30_000)
    assert failure.value.actions == 2


def test_a_call_is_paused_while_a_person_is_in_control(run, screen, stage):
    def say(**message):
        text = json.dumps(message).encode()
        person.sock.sendall(bytes([0x81, 0x80 | len(text), 0, 0, 0, 0]) + text)

    handshake = {
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
    }
    with closing(http.client.HTTPConnection(urlsplit(screen.url).netloc)) as person:
        person.request("GET", "/control", headers=handshake)
        assert person.getresponse().status == 101
        say(type="hello", token=run.environment["TILECAST_URL_TOKEN"])
        say(type="take")
        assert_becomes(lambda: screen.stats()["holder"] is None, False)
        with pytest.raises(tilecast.Paused, match="a person is in control") as raised:
            screen.click(10, 10)
        assert raised.value.actions == 0
        say(type="release")
        assert_becomes(lambda: screen.stats()["holder"], None)
    screen.click(100, 50)
    assert_events(stage, "press1@100,50 release1@100,50")
