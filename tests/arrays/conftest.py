"""TEST_ARRAYS names the libraries whose arrays are tried."""

import os

import numpy as np
import pytest

NAMES = os.environ.get("TEST_ARRAYS", "numpy,dlpack").split(",")


class OnlyDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    @property
    def __array_interface__(self):
        raise AttributeError("as with Warp's arrays on a GPU")

    def __getitem__(self, index):
        return OnlyDLPack(self.array[index])


def with_torch(array, device):
    import torch

    # Its tensors have no negative strides, but keep any others.
    return torch.from_numpy(array.copy() if min(array.strides) < 0 else array).to(device)


def with_cupy(array):
    import cupy

    return cupy.asarray(array)


def with_jax(array, platform):
    import jax

    jax.config.update("jax_enable_x64", True)
    return jax.device_put(array, jax.devices(platform)[0])


MAKERS = {
    "numpy": lambda array: array,
    "dlpack": lambda array: OnlyDLPack(np.array(array)),
    "torch-cpu": lambda array: with_torch(array, "cpu"),
    "torch": lambda array: with_torch(array, "cuda"),
    "cupy": with_cupy,
    "jax-cpu": lambda array: with_jax(array, "cpu"),
    "jax": lambda array: with_jax(array, "gpu"),
}


@pytest.fixture(params=NAMES)
def make(request):
    """Turns a NumPy array into one of the library under test."""
    return MAKERS[request.param]


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("TILECAST_")]:
        monkeypatch.delenv(name)
