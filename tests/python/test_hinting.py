"""The score, on a real program whose fonts are drawn in two ways."""

import contextlib

import pytest

import tilecast
from tilecast.baselines import Baselines

TEXT = "The quick brown fox jumps over\nthe lazy dog (4 - 2 = 7%).\nTotal: {}\n"
FONTS = """<fontconfig><match target="font">
<edit name="hintstyle" mode="assign"><const>{}</const></edit>
</match></fontconfig>"""


@contextlib.contextmanager
def editor(screen, home, hinting, total):
    for name, text in {
        "fontconfig/fonts.conf": FONTS.format(hinting),
        "gtk-3.0/settings.ini": "[Settings]\ngtk-cursor-blink=0\ngtk-enable-animations=0\n",
        "a.txt": TEXT.format(total),
    }.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)
    env = {"HOME": str(home), "XDG_CONFIG_HOME": str(home), "GSETTINGS_BACKEND": "memory"}
    with screen.launch(["mousepad", "--disable-server", "a.txt"], env=env, cwd=home):
        screen.snapshot(stable=300, idle=True, timeout=60_000, on_timeout="fail")
        yield


def test_a_baseline_survives_hinting_but_not_another_digit(screen, tmp_path):
    screen.baselines = Baselines(tmp_path, f"{tmp_path}/out/")
    with editor(screen, tmp_path, "hintfull", "1,283.50"):
        baseline = screen.snapshot().save(tmp_path / "a.png")
    with editor(screen, tmp_path, "hintnone", "1,283.50"):
        screen.assert_matches("a.png", min_score=0.9, timeout=60_000)
        assert not screen.diff(baseline, threshold=128).match
    with editor(screen, tmp_path, "hintnone", "1,263.50"):
        with pytest.raises(tilecast.Mismatch, match=r"the score is 0\.8"):
            screen.assert_matches("a.png", min_score=0.9, timeout=1)
        box = screen.diff(baseline, min_score=0.9).box
        assert max(box.width, box.height) < 14, "only the digit is marked"
