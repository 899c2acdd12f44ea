"""Products and sums of matrices, with little delay. They take arrays, or tensors under `create_graph`."""

from __future__ import annotations

import itertools
import math

import numpy as np
from numpy import ndarray

from minitorch.backend import Array
from minitorch.kernels.blocked import over_slices
from minitorch.kernels.sums import RUN, cached_ones, sum_over
from minitorch.kernels.threads import spread

# Up to this many elements, how soon a product starts matters more than how fast it runs.
BRIEF = 1 << 13
# From this many elements, the BLAS takes noticeably long to rearrange a transposed matrix.
BULKY = 1 << 14
# From this many multiplications, a product takes long enough to be worth waking another thread for.
SHARED = 1 << 24
# How many multiplications one thread does while another wakes.
HEAD_START = 1 << 22
# The BLAS rearranges both operands for each tile of such a product, so tiles are no smaller than they need be.
TILE = 1024


def product(left: Array, right: Array) -> Array:
    """`left @ right`, for a matrix on the right."""
    if left.ndim != 2:
        # This is one large product, where NumPy would loop over many small ones.
        return product(as_rows(left), right).reshape(*left.shape[:-1], right.shape[1])
    if type(left) is not ndarray:
        return left @ right
    if 1 < left.size <= BRIEF and 1 < right.size <= BRIEF:
        return left.dot(right)
    if left.size == 1 or right.size == 1:
        return left @ right  # `dot` would take it for a number, and skip multiplying by 0, which hides a nan.
    rows, (inner, columns) = len(left), right.shape
    if (
        right.size >= BULKY
        and 4 < rows <= min(columns // 4, 100)
        and inner >= 32
        and right.flags.f_contiguous
    ):
        # A small batch meets a large `weight.T`. It is up to twice as quick to transpose the result instead.
        return product(right.T, left.T).T.copy()
    if rows * inner * columns >= SHARED:
        return _shared_product(left, right)
    # `dot` starts sooner than `@`, and uses the BLAS for outer products too, but clears its result first.
    return left.dot(right) if rows * columns <= BRIEF or inner == 1 else left @ right


def _shared_product(left: ndarray, right: ndarray) -> ndarray:
    """`left @ right`, in two or more tiles. They do not depend on the number of threads, so nor does the result."""
    rows, columns = len(left), right.shape[1]
    out = np.empty((rows, columns), left.dtype)
    # Of two tiles the caller's is the larger, since the other thread has to be woken first.
    lead = HEAD_START / (rows * right.size)
    tiles = itertools.product(
        _bands(rows, 1 + (rows >= columns), lead), _bands(columns, 1 + (rows < columns), lead)
    )
    spread(lambda tile: np.matmul(left[tile[0]], right[:, tile[1]], out=out[tile]), list(tiles))
    return out


def _bands(length: int, at_least: int, lead: float) -> list[slice]:
    count = at_least * max(1, length // (at_least * TILE))
    width = math.ceil(length * (1 + lead * (count == 2)) / (count * 16)) * 16
    return [slice(start, start + width) for start in range(0, length, width)]


def batched_product(left: Array, right: Array) -> Array:
    """`left @ right`, for any shapes that `@` takes."""
    if right.ndim == 2 and left.ndim >= 2:
        return product(left, right)
    alike = type(left) is ndarray and left.ndim > 2 and left.shape[:-2] == right.shape[:-2]
    if not alike or left.size * right.shape[-1] < SHARED:
        return left @ right
    out = np.empty((*left.shape[:-1], right.shape[-1]), left.dtype)
    over_slices(
        lambda part: np.matmul(left[part], right[part], out=out[part]), out, cost=left[0].size + out[0].size
    )
    return out


def as_rows(array: Array) -> Array:
    """An array as a matrix: its last axis stays, and all the others become one."""
    return array if array.ndim == 2 else array.reshape(math.prod(array.shape[:-1]), array.shape[-1])


def row_sum(array: Array) -> Array:
    """The sum along the last axis, which stays with a length of 1."""
    if type(array) is not ndarray:
        return array.sum(axis=-1, keepdims=True)
    if array.shape[-1] > RUN:
        return sum_over(array, (array.ndim - 1,), keepdims=True)
    column = cached_ones((array.shape[-1], 1), array.dtype)
    if array.ndim == 2:
        return array.dot(column)
    return product(array, column) if array.flags.c_contiguous else array @ column


def total_of(vector: Array) -> Array:
    """The sum of a vector of floats."""
    if type(vector) is not ndarray or len(vector) > RUN:
        return vector.sum()
    return vector.dot(cached_ones(len(vector), vector.dtype))


def column_sum(array: Array) -> Array:
    """The sum along every axis but the last."""
    rows = array if array.ndim == 2 else as_rows(array)
    if type(rows) is not ndarray:
        return rows.sum(axis=0)
    return cached_ones(len(rows), rows.dtype).dot(rows) if len(rows) <= RUN else sum_over(rows, (0,))
