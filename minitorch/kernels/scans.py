"""Running totals and running records along an axis."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from minitorch.backend import Array, Namespace
from minitorch.kernels.copies import in_row_order

# With this many totals to keep, one call that advances them all beats NumPy's own loop, which takes each alone.
SIDE_BY_SIDE = 256


def running_sum(array: Array, axis: int) -> Array:
    """`cumsum`, with float32 totals kept in float64 on the way."""
    wide = np.float64 if array.dtype == np.float32 else array.dtype
    if type(array) is np.ndarray and array.size >= SIDE_BY_SIDE * array.shape[axis]:
        totals = in_row_order(array.swapaxes(0, axis), wide)
        for before, row in pairwise(totals):
            row += before
        return in_row_order(totals.swapaxes(0, axis), array.dtype)
    # Converting first is several times quicker than letting `cumsum` do it as it goes.
    return array.astype(wide).cumsum(axis, wide).astype(array.dtype, order="C", copy=False)


def record_holders(xp: Namespace, array: Array, axis: int, largest: bool) -> Array:
    """The index of the largest or smallest element so far: the last among equals, and a nan beats any number."""
    lines = array.swapaxes(axis, -1)
    record = _accumulated(xp, xp.maximum if largest else xp.minimum, lines)
    set_at = xp.arange(lines.shape[-1]) * ((lines == record) | (lines != lines))
    return in_row_order(_accumulated(xp, xp.maximum, set_at).swapaxes(axis, -1), np.int64)


def _accumulated(xp: Namespace, better: np.ufunc, lines: Array) -> Array:
    if xp is np:
        return better.accumulate(lines, -1)
    # CuPy accumulates only sums and products. Here every round doubles how far back the record reaches.
    record, reach = lines.copy(), 1
    while reach < lines.shape[-1]:
        record[..., reach:], reach = better(record[..., :-reach], record[..., reach:]), 2 * reach
    return record
