"""Sums that stay accurate and quick along any axis.

NumPy adds pairwise only along a contiguous axis. Along the others it keeps one running total, which drifts
(by 1% over a million float32 tenths), and along a short last axis it is slow. A product with a vector of ones
hands both cases to the BLAS.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from minitorch.backend import Array, memory_order
from minitorch.shapes import Shape, collapsed, undoing

# The longest run of float32 values that is added to one running total.
RUN = 512
# Below this many elements, one plain call beats any preparation.
FEW = 512

_add_up: Callable[..., Array] = np.add.reduce


def sum_over(array: Array, axes: Shape, keepdims: bool = False) -> Array:
    """Sum an array over sorted, non-negative axes."""
    if type(array) is not np.ndarray:
        return array.sum(axis=axes, keepdims=keepdims)
    whole = len(axes) == array.ndim and array.flags.forc
    if array.size <= FEW or whole or not axes or array.dtype.char not in "fd":
        total = _add_up(array, axes, None, None, keepdims)
        return total if total.ndim < 2 else np.ascontiguousarray(total)
    shape = array.shape
    total = _sum_in_memory_order(array, axes)
    kept = collapsed(shape, axes) if keepdims else [n for axis, n in enumerate(shape) if axis not in axes]
    return np.asarray(total.reshape(kept), order="C")


def _sum_in_memory_order(array: np.ndarray, axes: Shape) -> np.ndarray:
    if not array.flags.c_contiguous:
        order = memory_order(array)
        dense = np.ascontiguousarray(array.transpose(order))
        total = _sum_in_memory_order(dense, tuple(sorted(map(order.index, axes))))
        return total.transpose(undoing(order))
    pending = list(axes)
    while pending:
        # Neighbouring axes are one longer axis in memory, so they are summed at once.
        first = last = pending.pop()
        while pending and pending[-1] == first - 1:
            first = pending.pop()
        shape = array.shape
        blocks = array.reshape(math.prod(shape[:first]), -1, math.prod(shape[last + 1 :]))
        array = _sum_middle(blocks).reshape(collapsed(shape, range(first, last + 1)))
    return array


def _sum_middle(blocks: np.ndarray) -> np.ndarray:
    outer, length, inner = blocks.shape
    if inner == 1:
        # Along a contiguous row the BLAS keeps sixteen or more running totals.
        rows = blocks.reshape(outer, length)
        return rows @ cached_ones(length, rows.dtype) if length <= 16 * RUN else np.add.reduce(rows, 1)
    if length <= RUN:
        return cached_ones(length, blocks.dtype) @ blocks
    whole_runs = length - length % RUN
    runs = blocks[:, :whole_runs].reshape(outer, -1, RUN, inner)
    return _sum_middle(cached_ones(RUN, blocks.dtype) @ runs) + np.add.reduce(blocks[:, whole_runs:], 1)


@lru_cache(maxsize=256)
def cached_ones(shape: int | Shape, dtype: np.dtype) -> np.ndarray:
    """Ones to multiply by. Every caller gets the same array, so none may write to it."""
    return np.ones(shape, dtype)
