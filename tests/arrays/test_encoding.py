import io
import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pictures import assert_png, decoded, python, sample
from PIL import Image

import tilecast
from tilecast import encode_png


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_every_size_comes_back_exactly(make, channels):
    for height, width in [(1, 1), (2, 5), (33, 9), (64, 65), (97, 701), (40, 9000)]:
        picture = sample(height, width, channels)
        assert_png(encode_png(make(picture), layout="HWC"), picture)


def test_the_layout_follows_from_the_shape(make):
    for channels in (1, 3, 4):
        picture = sample(40, 50, channels)
        assert_png(encode_png(make(picture)), picture)
        assert_png(encode_png(make(picture.transpose(2, 0, 1))), picture)
        assert_png(encode_png(make(picture.transpose(2, 0, 1).copy())), picture)
    assert_png(encode_png(make(picture[..., 0])), picture[..., 0])


def test_any_layout_can_be_named(make):
    picture = sample(3, 4, 3)
    for axes in itertools.permutations(range(3)):
        layout = "".join("HWC"[axis] for axis in axes)
        assert_png(encode_png(make(picture.transpose(axes).copy()), layout=layout), picture)
    assert_png(encode_png(make(picture), layout=" hwc"), picture)


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_any_strides_will_do(make, dtype):
    picture = sample(60, 90, 4)
    array = picture if dtype == "uint8" else (picture / 255).astype(dtype)
    for part in (np.s_[::2, 5:70], np.s_[:, ::3], np.s_[..., :3], np.s_[..., 1:], np.s_[..., 3]):
        assert_png(encode_png(make(array)[part]), picture[part])
    for part in (np.s_[::-1], np.s_[:, ::-1], np.s_[..., 2::-1], np.s_[..., ::-1]):
        assert_png(encode_png(make(array[part])), picture[part])


def test_a_broadcast_array_is_read_only_and_has_strides_of_zero():
    picture = np.broadcast_to(sample(1, 50, 1), (30, 50, 3))
    assert_png(encode_png(picture), picture)


@pytest.mark.parametrize("dtype", ["uint8", "float16"])
def test_bgr(make, dtype):
    for channels, order in ((3, "BGR"), (4, "BGR"), (4, "bgra")):
        picture = sample(20, 40, channels)
        swapped = np.ascontiguousarray(picture[..., [2, 1, 0, 3][:channels]])
        array = swapped if dtype == "uint8" else (swapped / 255).astype(dtype)
        assert_png(encode_png(make(array), order=order), picture)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_floats_are_clamped_and_rounded(make, dtype):
    values = np.random.default_rng(1).uniform(-0.2, 1.2, 3 * 256 * 256).astype(dtype)
    values[:65536] = np.arange(65536, dtype=np.uint16).view(np.float16)  # NaN and infinity too
    values[-255:] = (np.arange(255) + 0.5) / 255
    wide = np.nan_to_num(values.astype(np.promote_types(dtype, "float32"))).clip(0, 1)
    levels = (wide * 255).round().astype(np.uint8)
    assert_png(encode_png(make(values.reshape(256, 256, 3))), levels.reshape(256, 256, 3))
    planes = levels.reshape(3, 256, 256).transpose(1, 2, 0)
    assert_png(encode_png(make(values.reshape(3, 256, 256))), planes)


@pytest.mark.parametrize(("count", "height", "width"), [(1, 5, 6), (7, 33, 50), (1100, 9, 8)])
def test_a_batch_gives_a_list(make, count, height, width):
    # Each starts with the last row of the one before, which a filter must not lean on.
    batch = np.stack([sample(height, width, seed=seed % 9) for seed in range(count)])
    batch[1:, 0] = batch[:-1, -1]
    for pngs in (encode_png(make(batch)), encode_png(make(batch.transpose(0, 3, 1, 2).copy()))):
        assert len(pngs) == count
        for png, picture in zip(pngs, batch):
            assert_png(png, picture)


def test_a_batch_of_large_pictures_takes_several_passes(make):
    batch = np.stack([np.roll(sample(1500, 1500, 1)[..., 0], 9 * i) for i in range(5)])
    for png, picture in zip(encode_png(make(batch), layout="NHW"), batch):
        assert_png(png, picture)


def test_lists_and_empty_batches(make):
    pictures = [sample(10, 20), sample(30, 5, 4)]
    for png, picture in zip(encode_png([make(picture) for picture in pictures]), pictures):
        assert_png(png, picture)
    assert encode_png(make(np.zeros((0, 8, 8, 3), np.uint8))) == []


def test_it_scales_as_a_view_does(make):
    picture = sample(90, 160)
    with tilecast.serve(listen=0, width=57) as screen:
        screen.show(picture)
        expected = decoded(screen._repr_png_())
    assert expected.shape == (32, 57, 3)
    assert_png(encode_png(make(picture), width=57), expected)
    for png in encode_png(make(np.stack([picture] * 3)), width=57, height=80):
        assert_png(png, expected)
    assert_png(encode_png(make(picture), width=500), picture)
    doubled = picture.repeat(2, axis=1)
    assert_png(encode_png(make(picture), width=320, height=90, fit="exact"), doubled)


def test_transparent_pixels_lend_no_colour_to_a_scaled_picture(make):
    picture = np.zeros((8, 8, 4), np.uint8)
    picture[:] = (0, 255, 0, 0)
    picture[:, :3] = (255, 0, 100, 255)
    row = [(255, 0, 100, 255), (255, 0, 100, 128), (0, 0, 0, 0), (0, 0, 0, 0)]
    assert_png(encode_png(make(picture), width=4), np.array([row] * 4, np.uint8))


@pytest.mark.parametrize(
    ("mode", "result"),
    [
        ("1", "L"),
        ("L", "L"),
        ("LA", "RGBA"),
        ("P", "RGB"),
        ("RGB", "RGB"),
        ("RGBA", "RGBA"),
        ("CMYK", "RGB"),
    ],
)
def test_pillow_images(mode, result):
    source = Image.fromarray(sample(4, 30, 4))
    image = (source if "A" in mode else source.convert("RGB")).convert(mode)
    assert_png(encode_png(image), np.asarray(image.convert(result)))


def test_a_palette_keeps_its_transparency():
    file = io.BytesIO()
    Image.fromarray(sample(20, 30)).convert("P").save(file, "PNG", transparency=0)
    for image in (Image.open(file), Image.fromarray(sample(20, 30, 4)).quantize()):
        assert_png(encode_png(image), np.asarray(image.convert("RGBA")))


def test_the_buffer_protocol_needs_no_numpy():
    picture = sample(6, 7)
    assert_png(encode_png(memoryview(picture.tobytes()).cast("B", picture.shape)), picture)


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((3, 50, 3), {}, 'ambiguous: give layout="HWC" or layout="CHW"'),
        ((2, 4, 50, 1), {}, 'ambiguous: give layout="NHWC"'),
        ((10, 20, 30), {}, 'no 1, 3 or 4 channels.*layout="NHW"'),
        ((10, 20, 2), {"layout": "HWC"}, "2 channels"),
        ((10,), {}, "2 or 3 axes"),
        ((0, 10, 3), {}, "no pixels"),
        ((2, 40000), {}, "too large"),
        ((10, 20, 3), {"layout": "HW"}, "does not have the axes"),
        ((10, 20, 3), {"layout": "HHW"}, "expected H and W"),
        ((10, 20, 3), {"order": "GRB"}, "expected one of RGB"),
        ((10, 20, 3), {"order": "RGBA"}, "has 3 channels"),
        ((10, 20, 3), {"width": 0}, "width is 0"),
        ((10, 20, 3), {"fit": "cover"}, 'expected "contain"'),
        ((10, 20, 3), {"width": 2**32 + 5, "fit": "exact"}, "too large"),
    ],
)
def test_a_wrong_shape_or_option_is_named(make, shape, options, message):
    with pytest.raises(ValueError, match=message):
        encode_png(make(np.zeros(shape, np.uint8)), **options)


def test_a_wrong_type_is_named(make):
    for dtype in ("int32", "int8", "complex64"):
        with pytest.raises(TypeError, match="expected uint8, or floats from 0 to 1"):
            encode_png(make(np.zeros((8, 8), dtype)))


def test_what_is_no_array_is_named():
    with pytest.raises(TypeError, match="not str"):
        encode_png("picture.png")
    with pytest.raises(TypeError, match="the samples are >f4"):
        encode_png(np.zeros((8, 8), ">f4"))
    with pytest.raises(TypeError, match="mode F"):
        encode_png(Image.new("F", (8, 8)))
    with pytest.raises(ValueError, match="not aligned"):
        encode_png(np.zeros(257, np.uint8)[1:].view(np.float32).reshape(8, 8))


def test_threads_share_nothing(make):
    pictures = [sample(100 + seed, 200, seed=seed) for seed in range(24)]
    with ThreadPoolExecutor(6) as pool:
        for png, picture in zip(pool.map(encode_png, map(make, pictures)), pictures):
            assert_png(png, picture)


def test_forked_workers_encode_after_their_parent_has_used_threads():
    ran = python("""
import functools, multiprocessing
picture = np.random.default_rng(0).integers(0, 9, (1000, 1000, 3), dtype=np.uint8)
encode = functools.partial(tilecast.encode_png, threads=2)
expected = encode(picture)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(encode, [picture] * 3) == [expected] * 3)
""")
    assert ran.stdout == "True\n", ran.stderr


def test_it_goes_on_after_running_out_of_memory():
    ran = python("""
import resource
picture = np.zeros((9, 9, 4), np.uint8)
def stretch(side):
    return tilecast.encode_png(picture, width=side, height=side, fit="exact", threads=1)
expected = stretch(20)
stretch(200)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 6 * 4000**2, -1))  # for one of its three pictures
try:
    stretch(4000)
except MemoryError:
    print(stretch(20) == expected)
""")
    assert ran.stdout == "True\n", ran.stderr


def test_an_encoder_that_has_failed_is_not_used_again(monkeypatch):
    def fail(*arguments):
        raise tilecast.Error("CUDA failed")

    monkeypatch.setattr(tilecast.encoding, "_idle", {})
    monkeypatch.setattr(tilecast.encoding, "_encode_all", fail)
    with pytest.raises(tilecast.Error):
        encode_png(sample(8, 8))
    assert list(tilecast.encoding._idle.values()) == [[]]


def test_importing_loads_no_library():
    ran = python("print(open('/proc/self/maps').read())")
    assert "libc" in ran.stdout
    assert "libtilecast" not in ran.stdout
