import json
import os
import socket
import subprocess
import threading
import time
import urllib.error

import numpy as np
import pytest
from pictures import assert_png, get, python, sample
from PIL import Image

import tilecast


def snapshot(screen, query=""):
    return get(screen, "snapshot.png" + query).read()


def frames_of(path):
    return [np.asarray(frame) for frame in tilecast.read(path)]


def assert_recorded(path, expected):
    frames = frames_of(path)
    assert len(frames) == len(expected)
    assert all(map(np.array_equal, frames, expected))


def numbered(number, height=70, width=100):
    return np.roll(sample(height, width), number, axis=1)


def test_a_snapshot_is_the_frame_shown_last_of_any_size(make):
    with tilecast.serve(listen=0) as screen:
        with pytest.raises(urllib.error.HTTPError, match="503") as refusal:
            snapshot(screen)
        assert b"shown no frame yet" in refusal.value.read()
        for number in range(30):
            picture = numbered(number, 70 + number // 8)
            screen.show(make(np.zeros_like(picture)))
            screen.show(make(picture))
            assert_png(snapshot(screen), picture)


def test_show_takes_what_encode_png_does(make):
    picture = sample(40, 60, 4)
    with tilecast.serve(listen=0) as screen:
        screen.show(make((picture.transpose(2, 0, 1) / 255).astype("float32")))
        assert_png(snapshot(screen), picture[..., :3])
        screen.show(make(picture[None, ..., :3]), order="BGR")
        assert_png(snapshot(screen), picture[..., 2::-1])
        screen.show(Image.fromarray(picture[..., 0]))
        assert_png(snapshot(screen), picture[..., [0, 0, 0]])
        with pytest.raises(ValueError, match="not a batch of 2"):
            screen.show(make(np.stack([picture] * 2)))


def test_waits_analysis_and_statistics_see_the_frames(make):
    with tilecast.serve(listen=0) as screen:
        client = tilecast.Screen(screen.url)
        screen.show(make(numbered(0)))
        before = client.snapshot()
        red = np.full((70, 100, 3), (255, 0, 0), np.uint8)
        later = threading.Timer(0.05, screen.show, [make(red)])
        later.start()
        assert_png(client.snapshot(after=before.seq, timeout=60000).png, red)
        later.join()
        assert client.histogram()["red"][255] == 7000
        assert client.stats()["source"]["kind"] == "array"
        assert b"tilecast-view" in get(screen, "").read()


def test_a_stream_ends_on_the_last_frame_and_a_stalled_one_holds_nothing_up(make, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (12, 500, 700, 3), dtype=np.uint8)
    with tilecast.serve(listen=0, fps=1000, output=tmp_path / "run.tcs") as screen:
        screen.show(make(noise[0]))
        stalled, watching = get(screen, "stream"), get(screen, "stream")
        saving = threading.Thread(
            target=lambda: (tmp_path / "seen.tcs").write_bytes(watching.read())
        )
        saving.start()
        for picture in noise[1:]:
            screen.show(make(picture))
        screen.show(make(numbered(1)))
    saving.join()
    stalled.close()
    assert np.array_equal(frames_of(tmp_path / "seen.tcs")[-1], numbered(1))
    assert_recorded(tmp_path / "run.tcs", [*noise, numbered(1)])


def test_a_stream_gets_the_last_frame_before_its_rate_would_allow_one(make, tmp_path):
    with tilecast.serve(listen=0, fps=1) as screen:
        screen.show(make(numbered(0)))
        watching = get(screen, "stream")
        for number in range(1, 4):
            screen.show(make(numbered(number)))
    (tmp_path / "seen.tcs").write_bytes(watching.read())
    assert np.array_equal(frames_of(tmp_path / "seen.tcs")[-1], numbered(3))


@pytest.mark.parametrize("name", ["run.tcs", "run.tcs.gz", "run.tcs.zst", "run.html"])
def test_a_recording_keeps_every_frame_repeats_too(make, tmp_path, name):
    pictures = [numbered(number // 2, 70 + number // 100) for number in range(300)]
    with tilecast.serve(listen=0, fps=1, output=tmp_path / name) as screen:
        for number, picture in enumerate(pictures):
            screen.show(make(picture))
            if number in (0, 7, 299):
                screen.mark(f"époque {number}")
    assert_recorded(tmp_path / name, pictures)
    frames = list(tilecast.read(tmp_path / name))
    marked = {
        i: [mark.text for mark in frame.marks] for i, frame in enumerate(frames) if frame.marks
    }
    assert marked == {number: [f"époque {number}"] for number in (0, 7, 299)}
    times = [frame.time for frame in frames]
    assert times == sorted(times)
    assert times[7] <= frames[7].marks[0].time <= times[8]


def test_a_frame_has_the_time_of_its_show(tmp_path):
    returned = []
    with tilecast.serve(listen=0, output=tmp_path / "run.tcs") as screen:
        for number in range(30):
            screen.show(np.full((300, 400), number // 3, np.uint8))
            returned.append(time.time())
    frames = tilecast.read(tmp_path / "run.tcs")
    # Times never go back, so a heartbeat delays the frames that it overtakes.
    assert np.median([frame.time - end for frame, end in zip(frames, returned)]) <= 0


def test_marks_before_any_frame_label_the_first(tmp_path):
    with tilecast.serve(listen=0, output=tmp_path / "run.tcs") as screen:
        screen.mark("run")
        screen.mark("epoch 0")
        screen.show(numbered(0))
        screen.mark("shown")
        screen.show(numbered(1))
    marks = [[mark.text for mark in frame.marks] for frame in tilecast.read(tmp_path / "run.tcs")]
    assert marks == [["run", "epoch 0", "shown"], []]


def test_a_frame_that_cannot_be_recorded_is_an_error(tmp_path):
    screen = tilecast.serve(listen=0, scale=4, output=tmp_path / "run.tcs")
    for width in (8, 9000, 9):
        screen.show(np.zeros((2, width), np.uint8))
    with pytest.raises(tilecast.Error, match=r"pictures are missing from .*run\.tcs: .*too large"):
        screen.close()
    assert [frame.width for frame in tilecast.read(tmp_path / "run.tcs")] == [32, 36]


def test_the_array_may_be_reused_at_once(tmp_path):
    array = np.empty((70, 100, 3), np.uint8)
    with tilecast.serve(listen=0, output=tmp_path / "run.tcs") as screen:
        for number in range(50):
            array[:] = numbered(number)
            screen.show(array)
            array[:] = 0
    assert_recorded(tmp_path / "run.tcs", list(map(numbered, range(50))))


def test_show_waits_for_a_slow_disk_whatever_is_requested_meanwhile(tmp_path):
    os.mkfifo(tmp_path / "slow.tcs")
    pictures = [
        np.random.default_rng(i).integers(0, 256, (40, 40, 3), np.uint8) for i in range(400)
    ]
    reader = os.open(tmp_path / "slow.tcs", os.O_RDONLY | os.O_NONBLOCK)
    screen = tilecast.serve(listen=0, output=tmp_path / "slow.tcs")

    def play():
        with screen:
            for picture in pictures:
                screen.show(picture)

    playing = threading.Thread(target=play)
    playing.start()
    while screen.frame_count < 128:  # as many as the server queues
        playing.join(0.01)
    playing.join(0.3)
    assert screen.frame_count < len(pictures)
    asking = threading.Thread(target=screen._repr_png_)
    asking.start()
    os.set_blocking(reader, True)
    with os.fdopen(reader, "rb") as pipe:
        (tmp_path / "run.tcs").write_bytes(pipe.read())
    playing.join()
    asking.join()
    assert_recorded(tmp_path / "run.tcs", pictures)


def test_a_recording_that_fails_is_an_error_and_the_server_goes_on(tmp_path):
    (tmp_path / "run.tcs").symlink_to("/dev/full")
    screen = tilecast.serve(listen=0, output=tmp_path / "run.tcs")
    with pytest.raises(tilecast.Error, match="No space left"):
        any(screen.show(numbered(number)) for number in range(100000))
    screen.show(numbered(5))
    assert_png(snapshot(screen), numbered(5))
    with pytest.raises(tilecast.Error, match="No space left"):
        screen.close()


def test_a_recording_stays_where_it_was_asked_for_and_needs_a_frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run.tcs").write_text("older")
    tilecast.serve(listen=0, output="run.tcs").close()
    tilecast.serve(listen=0, output="other.html").close()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("run.tcs", "older")]
    with tilecast.serve(listen=0, output="run.tcs") as screen:
        screen.show(numbered(1))
        monkeypatch.chdir("/")
    assert_recorded(tmp_path / "run.tcs", [numbered(1)])


def test_it_takes_the_settings_of_the_server(make):
    picture = sample(40, 60)
    origins = ["https://a.example", "https://b.example"]
    with tilecast.serve(
        listen=0, crop=(5, 6, 20, 100), gray=False, allow_origin=origins, token=None
    ) as screen:
        screen.show(make(picture))
        reply = get(screen, "snapshot.png", Origin=origins[1])
        assert reply.headers["Access-Control-Allow-Origin"] == origins[1]
        assert_png(reply.read(), picture[6:, 5:25])
        with pytest.raises(ValueError, match="crop"):
            screen.show(make(picture[:5, :5]))


def test_the_locale_of_the_program_changes_no_number(tmp_path):
    (tmp_path / "charmap").write_text(
        "<escape_char> /\nCHARMAP\n<U002C> /x2c\n<U002E> /x2e\nEND CHARMAP\n"
    )
    (tmp_path / "source").write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    )
    make_locale = ["localedef", "--force", "-f", "./charmap", "-i", "./source", "./comma"]
    subprocess.run(make_locale, cwd=tmp_path, capture_output=True)  # it warns of what is left out
    ran = python(f"""
import locale, os, urllib.request
os.environ.update(LOCPATH={str(tmp_path)!r}, no_proxy="*")
locale.setlocale(locale.LC_NUMERIC, "comma")
with tilecast.serve(listen=0, scale=0.5) as screen:
    screen.show(np.zeros((8, 8)))
    urllib.request.urlopen(screen.url + "snapshot.png?scale=0.25")
    metrics = urllib.request.urlopen(screen.url + "metrics").read()
print(b'le="0.001"' in metrics, locale.str(0.5))
""")
    assert ran.stdout == "True 0,5\n", ran.stderr


def test_it_has_the_rules_of_access(monkeypatch):
    with pytest.raises(ValueError, match="anyone who can reach it: give token or token_file"):
        tilecast.serve(listen="0.0.0.0:0")
    with tilecast.serve(listen=0) as screen, pytest.raises(urllib.error.HTTPError, match="403"):
        get(screen, "stats", Host="attacker.example")
    monkeypatch.setenv("TILECAST_TOKEN", "secret")
    with tilecast.serve(listen=0) as screen:
        with pytest.raises(urllib.error.HTTPError, match="401"):
            get(screen, "stats")
        assert json.load(get(screen, "stats", Authorization="Bearer secret"))["source"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"port": 80}, "unknown setting port; did you mean listen"),
        ({"fps": "fast"}, "fps"),
        ({"source": "x11"}, "source does not apply"),
        ({"size": "10x10"}, "size does not apply"),
        ({"token": ""}, "token"),
        ({"token": "a\0b"}, "null byte"),
        ({"output": "run.png"}, "no .png file"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        tilecast.serve(listen=0, **settings)


def test_closing_frees_the_port_and_the_threads_although_a_forked_child_lives():
    ran = python("""
import os, socket
before = os.listdir("/proc/self/task"), os.listdir("/proc/self/fd")
with tilecast.serve(listen=0) as screen:
    screen.show(np.zeros((8, 8)))
    port = screen.url.split(":")[2].strip("/")
    ours, theirs = socket.socketpair()
    if not (child := os.fork()):
        try:
            screen.show(np.zeros((8, 8)))
        except tilecast.Error as error:
            theirs.send(str(error).encode())
        ours.close()
        theirs.recv(1)
        raise SystemExit
    print(ours.recv(100).decode())
tilecast.serve(listen=port).close()
ours.send(b"x"), ours.close(), theirs.close()
print(os.waitpid(child, 0)[1], os.listdir("/proc/self/fd") == before[1])
while set(os.listdir("/proc/self/task")) - set(before[0]):  # a thread that is joined lingers there
    pass
screen.show(np.zeros((8, 8)))
""")
    assert ran.stdout.splitlines() == [
        "the server belongs to the process that started it, not to this child",
        "0 True",
    ], ran.stderr
    assert ran.stderr.endswith("the server is closed\n")


def test_a_port_in_use_is_an_error():
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(tilecast.Error, match="in use"),
    ):
        tilecast.serve(listen=taken.getsockname()[1])


@pytest.mark.parametrize("ending", ["", "os.kill(os.getpid(), signal.SIGINT); signal.pause()"])
def test_it_prints_only_its_url_touches_no_handler_and_ends_with_the_process(tmp_path, ending):
    ran = python(f"""
import os, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
def handlers():
    return [row for row in open("/proc/self/status") if row[:6] in ("SigIgn", "SigCgt", "SigBlk")]
import threading; threading.Thread().start()  # glibc installs a handler with the first thread
before = handlers()
screen = tilecast.serve(listen=0, output={str(tmp_path / "run.html")!r})
for level in range(20):
    screen.show(np.full((9, 9, 3), level, np.uint8))
print(screen.url, handlers() == before)
{ending}
""")
    url, same_handlers = ran.stdout.split()
    assert same_handlers == "True"
    said, *rest = ran.stderr.splitlines()
    assert said == f"tilecast: serving {url}"
    assert rest[-1:] == (["KeyboardInterrupt"] if ending else [])
    assert [frame[0, 0, 0] for frame in frames_of(tmp_path / "run.html")] == list(range(20))


def test_a_video(tmp_path):
    with tilecast.serve(listen=0, output=tmp_path / "run.mp4") as screen:
        screen.show(numbered(0))
    probe = ["ffprobe", "-v", "error", "-show_entries", "stream=width,height", "-of", "csv=p=0"]
    assert subprocess.check_output([*probe, tmp_path / "run.mp4"]).strip() == b"100,70"
    assert list(tmp_path.iterdir()) == [tmp_path / "run.mp4"]


def test_a_read_frame_is_an_array_an_image_and_a_frame(tmp_path):
    with tilecast.serve(listen=0, output=tmp_path / "run.tcs") as screen:
        screen.show(numbered(3, 4, 3), layout="HWC")
    (frame,) = tilecast.read(str(tmp_path / "run.tcs"))
    assert np.asarray(frame).flags.c_contiguous
    assert np.array_equal(Image.fromarray(frame), numbered(3, 4, 3))
    assert_png(tilecast.encode_png(frame), numbered(3, 4, 3))


def test_a_damaged_recording_gives_what_it_has_and_says_so(tmp_path):
    path = tmp_path / "run.tcs"
    noise = np.random.default_rng(0).integers(0, 256, (3, 50, 50, 3), dtype=np.uint8)
    with tilecast.serve(listen=0, output=path) as screen:
        for picture in noise:
            screen.show(picture)
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.warns(tilecast.RecordingWarning, match=r"run\.tcs is cut short"):
        assert_recorded(path, noise[:2])
    path.write_bytes(b"not a recording at all")
    with pytest.raises(tilecast.Error, match=r"run\.tcs: "):
        frames_of(path)
    path.write_bytes(b"")
    with pytest.raises(tilecast.Error, match="holds no picture"):
        frames_of(path)
