"""Screen.assert_matches."""

import struct
import zlib
from unittest.mock import Mock, patch

import pytest

import tilecast
from tilecast.baselines import Baselines

BOX = (50, 40, 20, 10)
TURN_BLUE = ".canvas itemconfigure box -fill blue"


@pytest.fixture
def screen(screen, tmp_path):
    screen.baselines = Baselines(tmp_path, f"{tmp_path}/out/")
    return screen


def updating(screen):
    other = screen.view()
    other.baselines = Baselines(screen.baselines.folder, screen.baselines.evidence, update=True)
    return other


def one_row_png(*pixels):
    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + zlib.crc32(name + data).to_bytes(4, "big")
        )

    header = struct.pack(">IIBBBBB", len(pixels), 1, 8, 6, 0, 0, 0)
    row = zlib.compress(b"\0" + b"".join(map(bytes, pixels)))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", row) + chunk(b"IEND", b"")


def test_it_waits_for_the_screen(screen, stage, tmp_path):
    screen.snapshot().save(tmp_path / "a.png")
    stage(f"{TURN_BLUE}; after 200 {{.canvas itemconfigure box -fill red}}")
    screen.assert_matches("a.png", timeout=60_000)


def test_a_mismatch_leaves_three_pictures(screen, stage, tmp_path):
    baseline = screen.snapshot().save(tmp_path / "a.png")
    stage(TURN_BLUE)
    with pytest.raises(
        tilecast.Mismatch, match=r"200 pixels differ.*\(50, 40, 20, 10\)"
    ) as failure:
        screen.assert_matches("a.png", timeout=1)
    for kind in ("expected", "actual", "difference"):
        assert f"{tmp_path}/out/a.{kind}.png" in str(failure.value)
    assert (tmp_path / "out/a.expected.png").read_bytes() == baseline.read_bytes()
    assert screen.diff("out/a.actual.png").match
    stage(".canvas itemconfigure box -fill red")
    around = [(0, 0, 320, 40), (0, 50, 320, 150), (0, 0, 50, 200), (70, 0, 250, 200)]
    assert screen.diff("out/a.difference.png", ignore=around).match, "the change is in red"


def test_what_is_ignored_or_allowed_may_differ(screen, stage, tmp_path):
    screen.snapshot().save(tmp_path / "a.png")
    stage(TURN_BLUE)
    screen.assert_matches("a.png", ignore=[BOX])
    screen.assert_matches("a.png", max_pixels=200)
    with pytest.raises(tilecast.Mismatch):
        screen.assert_matches("a.png", max_pixels=199, timeout=1)


def test_another_size_or_kind_of_file_is_named(screen, tmp_path):
    screen.snapshot(width=160).save(tmp_path / "small.png")
    with pytest.raises(tilecast.Mismatch, match="it is 320x200, and the baseline 160x100"):
        screen.assert_matches("small.png", timeout=1)
    (tmp_path / "pointer.png").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(tilecast.Mismatch, match=r"pointer\.png: that is not a PNG"):
        screen.assert_matches("pointer.png", timeout=1)


def test_an_update_rewrites_only_what_differs(screen, stage, tmp_path):
    before = screen.snapshot().save(tmp_path / "a.png").read_bytes()
    stage(TURN_BLUE)
    updating(screen).assert_matches("a.png", ignore=[BOX])
    assert (tmp_path / "a.png").read_bytes() == before
    (tmp_path / "empty.png").touch()
    for name in ("a.png", "empty.png", "new/b.png"):
        updating(screen).assert_matches(name, stable=1, timeout=100)
        assert screen.diff(name).match
    assert (tmp_path / "out/a.replaced.png").read_bytes() == before


def test_an_update_keeps_a_mask(screen, stage, tmp_path):
    masked = one_row_png((0, 0, 0, 0), (255, 0, 0, 255))
    (tmp_path / "a.png").write_bytes(masked)
    edge = {"crop": (49, 40, 2, 1), "ignore": "transparent"}
    screen.assert_matches("a.png", **edge)
    stage(TURN_BLUE)
    with pytest.raises(tilecast.Mismatch, match="would lose its transparent parts"):
        updating(screen).assert_matches("a.png", timeout=1, **edge)
    assert (tmp_path / "a.png").read_bytes() == masked


def test_an_update_takes_the_picture_at_the_end_of_the_timeout(screen, stage):
    clock = Mock(sleep=lambda seconds: seconds == 3 and stage(TURN_BLUE))
    with patch("tilecast.baselines.time", clock):
        updating(screen).assert_matches("a.png", stable=1, timeout=3000)
    stage(TURN_BLUE)
    assert screen.diff("a.png").match


@pytest.mark.parametrize(
    "options",
    [
        {"crop": (0, 0, 30, 30)},
        {"crop": (100, 40, 30, 30)},
        {"crop": (45, 35, 60, 30), "ignore": (5, 5, 20, 10)},
        {"crop": (45, 35, 60, 30), "max_pixels": 200},
        {"crop": (39, 29, 202, 102), "ignore": (1, 1, 200, 100)},
    ],
)
def test_an_update_refuses_what_one_colour_would_pass(screen, stage, tmp_path, options):
    with pytest.raises(tilecast.Mismatch, match="not updated, since the picture is blank"):
        updating(screen).assert_matches("a.png", stable=1, timeout=1, **options)
    assert not (tmp_path / "a.png").exists()


def test_a_few_pixels_are_not_blank(screen, stage):
    stage(". configure -background black; place forget .line; place .canvas -width 2 -height 2")
    updating(screen).assert_matches("a.png", stable=1, timeout=1)
    assert screen.diff("a.png").match


def test_an_update_after_a_crash_keeps_the_baseline(screen, stage, tmp_path):
    good = screen.snapshot().save(tmp_path / "a.png").read_bytes()
    stage("wm withdraw .")
    with pytest.raises(tilecast.Mismatch, match="the picture is blank"):
        updating(screen).assert_matches("a.png", stable=1, timeout=1)
    assert (tmp_path / "a.png").read_bytes() == good


def test_an_update_refuses_a_picture_that_never_settles(screen, stage, tmp_path):
    stage("""proc tick {n} {
        .canvas itemconfigure box -fill [format #%06x $n]; after 20 tick [expr $n + 257]
    }; tick 0""")
    refusal = pytest.raises(tilecast.Mismatch, match="has not settled: it changes within")
    with patch("tilecast.baselines.TIMEOUT_MS", 0), refusal:
        updating(screen).assert_matches("a.png", stable=5000, timeout=1)
    assert not (tmp_path / "a.png").exists()
    updating(screen).assert_matches("a.png", ignore=BOX, stable=1, timeout=1)
    screen.assert_matches("a.png", ignore=BOX)


def test_one_update_does_not_make_a_baseline_twice(screen, stage):
    screen = updating(screen)
    screen.assert_matches("a.png", stable=1, timeout=1)
    stage(TURN_BLUE)
    with pytest.raises(tilecast.Mismatch, match="this run has already made it"):
        screen.assert_matches("a.png", stable=1, timeout=1)


def test_it_waits_for_a_window(screen, stage, tmp_path):
    screen.snapshot(title="The stage").save(tmp_path / "a.png")
    stage("wm title . Starting; after 500 {wm title . App}")
    screen.assert_matches("a.png", title="App", timeout=60_000)


@pytest.mark.parametrize("name", ["a.png", "missing.png"])
@pytest.mark.parametrize("prepare", [updating, lambda screen: screen])
def test_a_window_that_never_comes_is_a_mismatch(screen, stage, tmp_path, name, prepare):
    screen.snapshot(title="The stage").save(tmp_path / "a.png")
    with pytest.raises(tilecast.Mismatch, match=r"(?s)no window.*App.*are: 'The stage'"):
        prepare(screen).assert_matches(name, title="App", stable=1, timeout=50)
    [picture] = (tmp_path / "out").iterdir()
    assert screen.diff(picture).match


def test_a_caret_is_neither_unrest_nor_a_difference(screen, stage):
    stage(".line insert 0 108.00; .line configure -insertontime 750 -insertofftime 750")
    updating(screen).assert_matches("a.png", timeout=1)
    assert screen.diff("a.png", until="match", stable=1500, timeout=60_000).match
    stage(".line delete 3; .line insert 3 ,")
    with pytest.raises(tilecast.Mismatch):
        screen.assert_matches("a.png", timeout=2500, stable=1)


def test_an_update_waits_for_a_program_at_work(screen, stage):
    work = "set end [expr [clock millis] + 1500]; while {[clock millis] < $end} {}"
    stage(f"after 300 {{{work}; {TURN_BLUE}}}")
    updating(screen).assert_matches("a.png", stable=600, timeout=1)
    stage(TURN_BLUE)
    assert screen.diff("a.png").match
