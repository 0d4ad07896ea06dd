"""The array type used in annotations; each use states its shape and dtype where they matter."""

import math
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]

Record: TypeAlias = Any
"""One element of a structured array. Compiled code reads and writes its fields in place."""


def as_bytes(array: Array) -> Array:
    """A view with a row of bytes for each row. NumPy would copy records field by field."""
    width = array.itemsize * math.prod(array.shape[1:])
    return array.reshape(-1).view(np.uint8).reshape(len(array), width)
