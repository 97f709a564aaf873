"""A Selenium suite with tilecast. In this folder:

tilecast run -o failure.html --keep failed -- pytest test_chart.py
"""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.common.by import By

from tilecast import Rect, Screen


@pytest.fixture(scope="module")
def browser(tilecast_screen: Screen) -> Iterator[WebDriver]:
    """It fills the screen, so that a page's coordinates are the screen's."""
    layout = tilecast_screen.layout()
    options = Options()
    options.binary_location = os.environ.get("CHROMIUM", "")
    options.add_argument("--kiosk")
    options.add_argument("--window-position=0,0")
    options.add_argument(f"--window-size={layout.width},{layout.height}")
    options.add_argument("--disable-component-update")
    options.add_experimental_option("excludeSwitches", ["enable-automation"])  # no banner
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    driver_path = os.environ.get("CHROMEDRIVER") or shutil.which("chromedriver")
    with WebDriver(options=options, service=Service(driver_path)) as driver:
        yield driver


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
