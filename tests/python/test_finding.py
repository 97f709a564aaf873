"""Locators. tests/e2e has the rules of finding, and examples/gui-tests has real elements."""

import pytest
from support import assert_becomes

import tilecast


@pytest.fixture
def stripes(screen, stage):
    """Draws a small figure at 100,60 and gives its picture."""
    stage(".canvas create rectangle 60 30 80 40 -fill #123456 -outline #fedcba -tags figure")
    stage("update")
    return screen.snapshot(crop=(96, 56, 28, 18), stable=100)


def test_a_locator_looks_anew_each_time(screen, stage, stripes):
    figure = screen.find(image=stripes)
    assert figure.get() == tilecast.Match(tilecast.Rect(96, 56, 28, 18), 1)
    stage(".canvas move figure 100 0; update")
    figure.click(button="right")
    assert_becomes(lambda: stage("set events"), "press3@210,65 release3@210,65")
    stage(".canvas delete figure; update")
    figure.wait_gone()
    assert figure.all() == []
    with pytest.raises(tilecast.Timeout, match="within 0 ms") as failure:
        screen.actions().move(1, 1).click(on=figure, ms=0).perform()
    assert failure.value.actions == 1


def test_several_matches_need_an_index(screen, stage, stripes, tmp_path):
    stage(".canvas create rectangle 160 30 180 40 -fill #123456 -outline #fedcba; update")
    figure = screen.find(image=stripes.save(tmp_path / "figure.png"))
    assert figure.last.rect.x == 196
    assert figure.count() == 2
    for use in (figure.get, figure.hover):
        with pytest.raises(tilecast.Error, match="2 matches") as failure:
            use()
        assert failure.value.state == "ambiguous"
    figure.first.hover()
    assert screen.layout().pointer == (110, 65)


def test_a_window_is_waited_for_within_the_views_timeout(screen, stage):
    window = screen.view(timeout=1).find(title="new name")
    with pytest.raises(tilecast.Timeout, match="within 1 ms"):
        window.wait()
    stage('wm title . "New Name"; update')
    screen.wait(for_=window)
    assert window.get().title == "New Name"
    assert screen.windows(title="New") == window.all()


def test_nothing_is_typed_after_a_click_on_a_label(screen, stage, monkeypatch):
    states = frozenset({"enabled", "focusable"})
    label = tilecast.Element("e1", "label", "Password:", "", states, None, (0, 0, 9, 9), False)
    monkeypatch.setattr(screen, "elements", lambda **_: [label])
    with pytest.raises(tilecast.Error, match='label "Password:", which takes no text'):
        screen.find(name="Password").fill("secret")
    assert stage(".line get") == ""


def test_members_that_cannot_go_together_are_refused_at_once(screen):
    for members in ({}, {"label": "OK"}, {"name": "OK", "image": b""}, {"min_score": 0.9}):
        with pytest.raises(TypeError):
            screen.find(**members)
    with pytest.raises(TypeError):
        screen.find(name="Dialog").find(name="OK")
