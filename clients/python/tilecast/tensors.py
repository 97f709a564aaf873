"""Finds the memory of any array, through DLPack or the buffer protocol. It imports no library of
arrays: one whose array it is given has been imported already."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_int, c_int64, c_ssize_t, c_uint8, c_void_p, py_object
from typing import Any, NamedTuple

UINT8, FLOAT16, BFLOAT16, FLOAT32, FLOAT64 = range(5)
TYPES = "expected uint8, or floats from 0 to 1"


class Tensor(NamedTuple):
    owner: object
    """It keeps the memory alive."""
    address: int
    type: int
    shape: Sequence[int]
    strides_bytes: Sequence[int]
    gpu: int | None = None
    stream: int | None = None
    """The CUDA stream on which the array is written and freed. None if that is not known: the
    array is then ready on the default stream."""


class _Buffer(ctypes.Structure):
    _fields_ = (
        ("buf", c_void_p),
        ("obj", c_void_p),
        ("len", c_ssize_t),
        ("itemsize", c_ssize_t),
        ("readonly", c_int),
        ("ndim", c_int),
        *((name, c_void_p) for name in ("format", "shape", "strides", "suboffsets", "internal")),
    )


class _DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        *((name, c_int) for name in ("device_type", "device_id", "ndim")),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_int64),
    )


def _python_api(name: str, *prototype: Any) -> Any:
    return ctypes.PYFUNCTYPE(*prototype)((name, ctypes.pythonapi))


_get_buffer = _python_api("PyObject_GetBuffer", c_int, py_object, POINTER(_Buffer), c_int)
_release_buffer = _python_api("PyBuffer_Release", None, POINTER(_Buffer))
_open_capsule = _python_api("PyCapsule_GetPointer", c_void_p, py_object, c_char_p)

_BUFFER_STRIDES = 0x18
_BUFFER_TYPES = {"B": UINT8, "e": FLOAT16, "f": FLOAT32, "d": FLOAT64}
_DLPACK_TYPES = {
    (1, 8): UINT8,
    (2, 16): FLOAT16,
    (4, 16): BFLOAT16,
    (2, 32): FLOAT32,
    (2, 64): FLOAT64,
}
_DLPACK_HOST = (1, 3)  # plain and pinned
_DLPACK_CUDA = (2, 13)  # plain and managed


def _refuse_type(array: object, otherwise: str) -> TypeError:
    return TypeError(f"the samples are {getattr(array, 'dtype', otherwise)}, {TYPES}")


def _of_buffer(array: Any) -> Tensor:
    # NumPy has bfloat16 from another package, and exports it in no protocol.
    is_bfloat16 = getattr(getattr(array, "dtype", None), "char", None) == "E"
    try:
        view = memoryview(array.view("u2") if is_bfloat16 else array)
    except TypeError:
        raise TypeError(
            f"expected an array or a Pillow image, not {type(array).__name__}"
        ) from None
    kind = BFLOAT16 if is_bfloat16 else _BUFFER_TYPES.get(view.format.lstrip("@=<"))
    if kind is None:
        raise _refuse_type(array, f"of the format {view.format}")
    buffer = _Buffer()
    _get_buffer(view, buffer, _BUFFER_STRIDES)
    address = buffer.buf or 0
    _release_buffer(buffer)
    return Tensor(view, address, kind, view.shape or (), view.strides or ())


def _of_capsule(array: object, capsule: object, stream: int | None) -> Tensor:
    """The capsule stays unconsumed, so freeing it releases the array."""
    tensor = _DLTensor.from_address(_open_capsule(capsule, b"dltensor"))
    kind = _DLPACK_TYPES.get((tensor.code, tensor.bits))
    if kind is None or tensor.lanes != 1:
        raise _refuse_type(array, f"of DLPack's type {tensor.code}, with {tensor.bits} bits")
    on_gpu = tensor.device_type in _DLPACK_CUDA
    if not on_gpu and tensor.device_type not in _DLPACK_HOST:
        raise TypeError("the array is on a device that is not CUDA: copy it to the CPU first")
    shape, size = tensor.shape[: tensor.ndim], tensor.bits // 8
    if tensor.strides:
        strides = [stride * size for stride in tensor.strides[: len(shape)]]
    else:
        strides = []
        for length in reversed(shape):
            strides.insert(0, size)
            size *= length
    address = (tensor.data or 0) + tensor.byte_offset
    return Tensor(
        capsule, address, kind, shape, strides, tensor.device_id if on_gpu else None, stream
    )


def tensor_of(array: Any) -> Tensor:
    """It does not wait for the GPU."""
    torch, cupy, numpy = map(sys.modules.get, ("torch", "cupy", "numpy"))
    if torch and isinstance(array, torch.Tensor):
        stream = (
            torch.cuda.current_stream(array.get_device()).cuda_stream if array.is_cuda else None
        )
        return _of_capsule(array, torch.utils.dlpack.to_dlpack(array.detach()), stream)
    if cupy and isinstance(array, cupy.ndarray):
        stream = cupy.cuda.get_current_stream(array.device.id).ptr
        return _of_capsule(array, array.__dlpack__(stream=-1), stream)
    # NumPy's DLPack refuses an array that is read-only.
    if hasattr(type(array), "__dlpack__") and not (numpy and isinstance(array, numpy.ndarray)):
        return _of_capsule(array, array.__dlpack__(), None)
    return _of_buffer(array)
