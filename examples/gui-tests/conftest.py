"""A browser that fills the screen, so that a page's coordinates are the screen's."""

import os
import shutil
from collections.abc import Iterator

import pytest
from selenium.webdriver.chrome.options import Options
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.chrome.webdriver import WebDriver

from tilecast import Screen


@pytest.fixture(scope="session")
def browser(tilecast_screen: Screen) -> Iterator[WebDriver]:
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
