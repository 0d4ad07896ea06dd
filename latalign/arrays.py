"""The array type used in annotations; each use states its shape and dtype where they matter."""

import ctypes
import math
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

CACHE_LINE = 64

Array: TypeAlias = npt.NDArray[Any]

Record: TypeAlias = Any
"""One element of a structured array. Compiled code reads and writes its fields in place."""


def aligned(shape: tuple[int, ...], dtype: npt.DTypeLike) -> Array:
    """An array of zeros that starts on a cache line, so that no wide load need straddle two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    address = ctypes.addressof(ctypes.c_char.from_buffer(memory.data))
    return np.ndarray(shape, dtype, memory, -address % CACHE_LINE)


def as_bytes(array: Array) -> Array:
    """A view with a row of bytes for each row. NumPy would copy records field by field."""
    width = array.itemsize * math.prod(array.shape[1:])
    return array.reshape(-1).view(np.uint8).reshape(len(array), width)
