"""Copying an array whose elements lie in memory in another order than they are wanted."""

from __future__ import annotations

from typing import Any

import numpy as np

from minitorch.backend import Array

# Addresses that are a multiple of this many bytes apart compete for a few places in the cache.
CLASHING = 512
# The columns in a strip, and the fewest rows with which a strip repays a call of its own.
STRIP, TALL = 16, 256


def in_row_order(array: Array, dtype: Any) -> Array:
    """A contiguous copy, in the given type.

    NumPy copies one row at a time. A row of a transposed matrix touches a cache line for each element, and if
    those clash they are gone before the next row needs them. A narrow strip's lines all stay.
    """
    clashes = array.ndim > 1 and array.strides[-1] and array.strides[-1] % CLASHING == 0
    if not clashes or array.size < TALL * array.shape[-1] or type(array) is not np.ndarray:
        return array.astype(dtype, order="C")
    result = np.empty(array.shape, dtype)
    for start in range(0, array.shape[-1], STRIP):
        result[..., start : start + STRIP] = array[..., start : start + STRIP]
    return result
