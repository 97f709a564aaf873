"""A Selenium suite with tilecast. In this folder:

tilecast run -o failure.html --keep failed -- pytest
"""

from pathlib import Path

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver

from tilecast import Rect, Screen


@pytest.fixture
def page(browser: WebDriver) -> WebDriver:
    browser.get(Path(__file__).with_name("chart.html").as_uri())
    return browser


def rect_of(page: WebDriver, name: str) -> Rect:
    sides = page.find_element(By.ID, name).rect
    return Rect(**{side: round(pixels) for side, pixels in sides.items()})


def assert_shows_two_bars(page: WebDriver, screen: Screen) -> None:
    # No sleep: it waits until the bars have grown. The crop holds no text, so no font matters.
    restless = [rect_of(page, "clock"), rect_of(page, "busy")]
    screen.assert_matches(
        "two-bars.png", crop=rect_of(page, "card"), ignore=restless, timeout=30000
    )


def test_through_selenium(page: WebDriver, screen: Screen) -> None:
    for height in ("60", "150"):
        screen.mark(f"add a bar of {height}")
        page.find_element(By.ID, "height").send_keys(height)
        page.find_element(By.ID, "add").click()
    assert_shows_two_bars(page, screen)
