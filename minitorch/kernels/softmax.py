"""Softmax and its relatives along the last axis, with NumPy's slow reductions over short rows kept out."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from minitorch.backend import Array, Namespace
from minitorch.kernels import fused
from minitorch.kernels.dense import as_rows, row_sum
from minitorch.kernels.sums import RUN

# While a row's exponentials add up to between these, none that matters has overflowed or underflowed.
LEAST_SAFE, MOST_SAFE = 1e-12, 1e18


def row_starts(xp: Namespace, rows: int, columns: int) -> Array:
    """Where each row of a matrix begins once it is flattened. Callers must not write to it."""
    return _few_row_starts(rows, columns) if xp is np and rows <= RUN else xp.arange(rows) * columns


@lru_cache(maxsize=32)
def _few_row_starts(rows: int, columns: int) -> Array:
    return np.arange(rows) * columns


def row_max(xp: Namespace, x: Array) -> Array:
    if xp is not np or x.shape[-1] > RUN or not x.flags.c_contiguous:
        return x.max(-1, keepdims=True)
    # On short rows, finding where the largest is takes a fifth of the time of finding what it is.
    places = as_rows(x).argmax(1)
    places += row_starts(xp, len(places), x.shape[-1])
    return x.take(places).reshape(*x.shape[:-1], 1)


def all_safe(lows: Array, highs: Array) -> bool:
    """Whether the least of one NumPy array and the greatest of another are safe. A nan is not."""
    # `argmin` starts in a fifth of the time that `min` takes.
    return lows.item(lows.argmin()) > LEAST_SAFE and highs.item(highs.argmax()) < MOST_SAFE


def row_dot(left: Array, right: Array) -> Array:
    if type(left) is np.ndarray and left.strides[-1] == right.strides[-1] == left.itemsize:
        return np.vecdot(left, right)[..., None]
    return (left * right).sum(axis=-1, keepdims=True)


def exponentials(xp: Namespace, x: Array, out: Array) -> Array:
    """Fill `out` with numbers in proportion to exp(x) along each row, and return the rows' totals.

    Subtracting a row's largest value first prevents overflow, but takes as long as the exponentials do. Few
    rows need it, so it is quicker to go without, and do again those that did.
    """
    if xp is not np:
        return fused.exponentials(x, out)[0]
    totals = row_sum(np.exp(x, out=out))
    if not all_safe(totals, totals):
        unsafe = ~((totals > LEAST_SAFE) & (totals < MOST_SAFE))[..., 0]
        rows = x[unsafe]
        totals[unsafe] = _shifted_exponentials(xp, rows, rows)
        out[unsafe] = rows
    return totals


def _shifted_exponentials(xp: Namespace, x: Array, out: Array) -> Array:
    # The floor gives a row that is all -inf a total of 0, where -inf + inf would give nan.
    xp.subtract(x, xp.maximum(row_max(xp, x), -3e38 if x.itemsize == 4 else -1e308), out=out)
    return row_sum(xp.exp(out, out=out))


def softmax(xp: Namespace, x: Array) -> Array:
    out = xp.empty_like(x)
    out /= exponentials(xp, x, out)
    return out


def softmax_gradient(xp: Namespace, grad: Array, out: Array) -> Array:
    result = grad - row_dot(grad, out)
    result *= out
    return result


def log_softmax(xp: Namespace, x: Array) -> Array:
    shifted = x - row_max(xp, x)
    shifted -= xp.log(row_sum(xp.exp(shifted)))
    return shifted


def log_softmax_gradient(xp: Namespace, grad: Array, out: Array) -> Array:
    return grad - xp.exp(out) * row_sum(grad)
