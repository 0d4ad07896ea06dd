"""The array type used in annotations; each use states its shape and dtype where they matter."""

from typing import Any, TypeAlias

import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]

Record: TypeAlias = Any
"""One element of a structured array. Compiled code reads and writes its fields in place."""
