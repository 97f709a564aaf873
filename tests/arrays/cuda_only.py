"""What only a GPU can show. `make test-gpu-arrays` runs it, with PyTorch, CuPy and JAX."""

import json

import cupy
import jax
import numpy as np
import pytest
import torch
from pictures import assert_png, decoded, get, python, sample

import tilecast
from tilecast import encode_png

SLOW_CYCLES = 400_000_000


def on_gpu(picture):
    return torch.from_numpy(picture).cuda()


def test_bfloat16():
    bits = torch.arange(-32768, 32768, dtype=torch.int16).reshape(256, 256)
    values = bits.view(torch.bfloat16)
    levels = (values.float().nan_to_num().clamp(0, 1) * 255).round().to(torch.uint8).numpy()
    in_numpy = bits.numpy().view(jax.numpy.bfloat16)
    for array in (values, values.cuda(), in_numpy, jax.numpy.asarray(in_numpy)):
        assert_png(encode_png(array), levels)


def test_views_that_only_some_libraries_have():
    picture = sample(50, 60)
    floats = (picture / 255).astype("float32")
    for array in (picture, floats):
        assert_png(encode_png(cupy.asarray(array)[::-1, ::-1, ::-1]), picture[::-1, ::-1, ::-1])
    assert_png(encode_png(on_gpu(floats).requires_grad_() * 1), picture)
    assert_png(encode_png(on_gpu(picture)[..., 0].expand(3, -1, -1)), picture[..., [0, 0, 0]])
    assert_png(encode_png(torch.from_numpy(picture).pin_memory()), picture)


def test_a_pytorch_stream_is_honoured_and_show_does_not_wait_for_it(tmp_path):
    pictures = [sample(300, 400, seed=seed) for seed in range(3)]
    sources, frame = list(map(on_gpu, pictures)), on_gpu(pictures[0])
    with tilecast.serve(listen=0) as screen, torch.cuda.stream(stream := torch.cuda.Stream()):
        for _ in range(3):  # allocating and loading kernels may wait
            screen.show(frame.copy_(sources[0]).zero_())
            get(screen, "snapshot.png").read()
        torch.cuda._sleep(SLOW_CYCLES)
        assert_png(encode_png(frame.copy_(sources[1])), pictures[1])
        torch.cuda._sleep(SLOW_CYCLES)
        for number in range(30):
            screen.show(frame.copy_(sources[number % 3]))
            frame.zero_()
        assert not stream.query()
        assert_png(get(screen, "snapshot.png").read(), pictures[2])


def test_a_cupy_stream_is_honoured(tmp_path):
    pictures = [sample(300, 400, seed=seed) for seed in range(6)]
    sources, frame = list(map(cupy.asarray, pictures)), cupy.asarray(pictures[0])
    spin = cupy.RawKernel(
        'extern "C" __global__ void spin()'
        "{ for (long end = clock64() + 50000000; clock64() < end;); }",
        "spin",
    )
    cupy.cuda.Device().synchronize()
    with (
        tilecast.serve(listen=0, output=tmp_path / "run.tcs") as screen,
        cupy.cuda.Stream(non_blocking=True),
    ):
        for source in sources:
            spin((1,), (1,), ())
            frame[:] = source
            screen.show(frame)
            frame.fill(0)
    frames = list(map(np.asarray, tilecast.read(tmp_path / "run.tcs")))
    assert np.array_equal(frames, pictures)


def test_jax_may_donate_a_frame_that_was_shown(tmp_path):
    step = jax.jit(
        lambda frame: jax.lax.fori_loop(0, 1001, lambda _, f: f + 1, frame), donate_argnums=0
    )
    frame = jax.numpy.asarray(first := sample(300, 400))
    with tilecast.serve(listen=0, output=tmp_path / "run.tcs") as screen:
        for _ in range(10):
            screen.show(frame := step(frame))
    frames = list(map(np.asarray, tilecast.read(tmp_path / "run.tcs")))
    assert np.array_equal(frames, [first + np.uint8(1001 * i % 256) for i in range(1, 11)])


def test_the_server_follows_the_frames_and_only_coded_bytes_cross_the_bus(tmp_path):
    pictures = [np.roll(sample(540, 960) // 128 * 200, 4 * i, axis=0) for i in range(4)]
    with tilecast.serve(listen=0, output=tmp_path / "run.tcs") as screen:
        screen.show(pictures[0])
        assert json.load(get(screen, "stats"))["engine"]["name"] != "cuda"
        for picture in pictures[1:3]:
            screen.show(on_gpu(picture))
        assert_png(get(screen, "snapshot.png").read(), pictures[2])
        engine = json.load(get(screen, "stats"))["engine"]
        assert engine["name"] == "cuda"
        assert engine["uploaded_bytes"] < 10000
        assert 0 < engine["readback_bytes"] < pictures[0].nbytes
        screen.show(pictures[3])
    assert np.array_equal(list(map(np.asarray, tilecast.read(tmp_path / "run.tcs"))), pictures)


def test_the_first_snapshot_is_of_the_last_frame_while_the_server_moves_to_the_gpu():
    first, last = on_gpu(sample(30, 40)), on_gpu(expected := sample(30, 40, seed=1))
    for _ in range(5):
        with tilecast.serve(listen=0) as screen:
            for _ in range(3):
                torch.cuda._sleep(SLOW_CYCLES // 10)
                screen.show(first)
            screen.show(last)
            assert_png(get(screen, "snapshot.png").read(), expected)


def test_finding_and_steps_work_on_frames_on_the_gpu(tmp_path):
    picture = sample(300, 400)
    with tilecast.serve(listen=0, output=tmp_path / "run.tcs") as screen:
        screen.show(on_gpu(picture))
        client = tilecast.Screen(screen.url)
        found = client.find(image=encode_png(picture[250:280, 330:380])).rect
        assert (found.x, found.y) == (330, 250)
        given = client.snapshot(stable=20, width=123).png
    assert_png(list(tilecast.read_steps(tmp_path / "run.tcs"))[-1]["after"], decoded(given))


def test_an_engine_that_cannot_read_the_frame_is_named():
    refusal = pytest.raises(ValueError, match="the frame is on a GPU, but engine is cpu")
    with tilecast.serve(listen=0, engine="cpu") as screen, refusal:
        screen.show(on_gpu(sample(9, 9)))


def test_a_graph_can_be_captured_beside_a_busy_server():
    frame = on_gpu(picture := sample(300, 400))
    graph = torch.cuda.CUDAGraph()
    with tilecast.serve(listen=0) as screen:
        screen.show(frame)
        frame.add_(0)
        with torch.cuda.graph(graph):
            frame.add_(1)
            get(screen, "snapshot.png?width=123").read()
            with pytest.raises(ValueError, match="CUDA graph"):
                screen.show(frame)
        graph.replay()
        screen.show(frame)
        assert_png(get(screen, "snapshot.png").read(), picture + 1)


def test_workers_of_a_data_loader_encode_after_their_parent_has_used_the_gpu():
    pictures = [sample(40, 50, seed=seed) for seed in range(4)]
    encode_png(on_gpu(pictures[0]))
    loader = torch.utils.data.DataLoader(
        pictures, batch_size=2, num_workers=2, collate_fn=encode_png, multiprocessing_context="fork"
    )
    for png, picture in zip([png for batch in loader for png in batch], pictures):
        assert_png(png, picture)


def test_a_fault_is_an_exception_and_the_recording_keeps_what_it_had(tmp_path):
    ran = python(f"""
import cupy
frame = cupy.ones((50, 60, 3), "uint8")
try:
    with tilecast.serve(listen=0, output={str(tmp_path / "run.tcs")!r}) as screen:
        screen.show(frame)
        screen.mark("before")
        cupy.RawKernel('extern "C" __global__ void fail() {{ __trap(); }}', "fail")((1,), (1,), ())
        for _ in range(100000):
            screen.show(frame)
except tilecast.Error as error:
    print(error)
try:
    tilecast.encode_png(frame)
except tilecast.Error as error:
    print(error)
print(tilecast.encode_png(np.zeros((8, 8)))[1:4].decode())
""")
    from_show, from_encode, on_cpu = ran.stdout.splitlines()
    assert "CUDA" in from_show
    assert "CUDA" in from_encode
    assert on_cpu == "PNG"
    assert np.asarray(next(tilecast.read(tmp_path / "run.tcs"))).shape == (50, 60, 3)
