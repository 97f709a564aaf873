"""Against a real Jupyter kernel."""

import base64
import json

import pytest
from jupyter_client.manager import start_new_kernel
from pictures import decoded


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    manager, client = start_new_kernel(startup_timeout=120)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_cell_shows_the_picture_live_and_keeps_the_last_frame_but_no_token(kernel):
    seen = []

    def await_level(kind, level):
        while True:
            message = kernel.get_iopub_msg(timeout=60)
            assert message["msg_type"] != "error", message["content"]
            seen.extend([message["content"]] if message["msg_type"] != "execute_input" else [])
            png = message["content"].get("data", {}).get("image/png")
            if (
                png
                and message["msg_type"] == kind
                and decoded(base64.b64decode(png))[0, 0, 0] == level
            ):
                return message["content"]["transient"].get("display_id")

    kernel.execute(
        "import numpy as np, tilecast\n"
        "screen = tilecast.serve(listen=0, token='very-secret')\n"
        "screen.show(np.full((9, 9), 1, np.uint8))\n"
        "screen"
    )
    display = await_level("display_data", 1)
    kernel.execute("screen.show(np.full((9, 9), 2, np.uint8))")
    assert await_level("update_display_data", 2) == display
    kernel.execute("screen.show(np.full((9, 9), 3, np.uint8)); screen.close()")
    assert await_level("update_display_data", 3) == display
    kernel.execute("screen")
    await_level("display_data", 3)
    assert "tilecast: serving http" in json.dumps(seen)
    assert "very-secret" not in json.dumps(seen)
    assert "text/html" not in json.dumps(seen)
