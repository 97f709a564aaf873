"""All that the tests of desktop programs need. In this folder:

tilecast run --desktop -o failure.html --keep failed -- pytest
"""

import shutil
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def own_settings(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Each test starts from the folder `settings`, and leaves yours alone."""
    shutil.copytree(Path(__file__).with_name("settings"), tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("GSETTINGS_BACKEND", "keyfile")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
