"""Looking things up, and its gradient: rows in a table, or elements at any index of arrays."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from minitorch.backend import Array, Namespace, is_array
from minitorch.kernels.copies import in_row_order
from minitorch.kernels.scatter import add_rows
from minitorch.kernels.sums import FEW

# Below this many values, adding them one at a time is quicker than sorting them first.
WORTH_SORTING = 1 << 15
# For a table with as few rows as an alphabet, a matrix product of up to this many steps is quicker than either.
ALPHABET, WORTH_MULTIPLYING = 128, 1 << 24


def pick_at(xp: Namespace, input: Array, index: tuple[Any, ...]) -> Array:
    """`input[index]`, for indices that are known to be in range and not negative.

    NumPy's `take`, which follows one array of indices, is several times quicker than its general indexing.
    """
    if (axis := only_axis(index)) is not None and input.flags.c_contiguous:
        return input.take(index[axis], axis)
    if input.flags.c_contiguous and all(map(is_array, index)) and max(each.size for each in index) > FEW:
        return input.take(_rows(index, input.shape))
    return xp.asarray(input[index], order="C")


def spread_at(xp: Namespace, values: Array, index: tuple[Any, ...], shape: tuple[int, ...]) -> Array:
    """Zeros of the given shape, with `values` added at `index`."""
    if (axis := only_axis(index)) is not None and axis > 0 and index[axis].ndim == 1:
        turned = list(shape)
        turned[0], turned[axis] = shape[axis], shape[0]
        total = spread_at(
            xp, in_row_order(values.swapaxes(0, axis), values.dtype), index[axis:], tuple(turned)
        )
        return in_row_order(total.swapaxes(0, axis), total.dtype)
    leading = index[:-1] if index[-1] is ... else index
    if not all(map(_holds_positions, leading)):
        positions = xp.arange(math.prod(shape)).reshape(shape)[index]
        return add_rows(xp, xp.asarray(positions), xp.asarray(values), math.prod(shape)).reshape(shape)
    rows = xp.asarray(_rows(list(map(_from_the_front, leading, shape)), shape)).reshape(-1)
    matrix = xp.asarray(values).reshape(len(rows), math.prod(shape[len(leading) :]))
    return sum_by_index(xp, rows, matrix, math.prod(shape[: len(leading)])).reshape(shape)


def _holds_positions(item: Any) -> bool:
    return is_array(item) and item.dtype == np.int64


def only_axis(index: tuple[Any, ...]) -> int | None:
    """The axis of an index such as `[:, :, positions, ...]`."""
    if len(index) < 2 or index[-1] is not ... or not _holds_positions(index[-2]):
        return None
    return len(index) - 2 if all(type(each) is slice and each == slice(None) for each in index[:-2]) else None


def _from_the_front(indices: Array, length: int) -> Array:
    # Looking for a negative index is ten times quicker than a remainder, but would make a GPU wait.
    plain = indices.size > FEW and type(indices) is np.ndarray and indices.min() >= 0
    return indices if plain else indices % length


def _rows(index: Sequence[Array], shape: tuple[int, ...]) -> Array:
    """The axes that are indexed make one long axis of rows. These are the places along that."""
    rows = index[0]
    for indices, length in zip(index[1:], shape[1:]):
        rows = rows * length + indices
    return rows


def sum_by_index(xp: Namespace, indices: Array, values: Array, count: int) -> Array:
    """`add_rows` for a matrix of values, adding whole rows at once where that is quicker."""
    if xp is not np or values.shape[1] < 8 or values.dtype.char not in "fd":
        return add_rows(xp, indices, values, count)
    if count <= ALPHABET and count * values.size <= WORTH_MULTIPLYING:
        one_hot = np.zeros((count, len(indices)), values.dtype)
        one_hot[indices, np.arange(len(indices))] = 1
        total = one_hot @ values
        # 0 * inf is nan, which the product would spread to every row.
        if np.isfinite(total).all():
            return total
    return (
        add_rows(xp, indices, values, count)
        if values.size < WORTH_SORTING
        else _sorted(indices, values, count)
    )


def _sorted(indices: Array, values: Array, count: int) -> Array:
    # NumPy sorts narrow integers by counting, in linear time.
    order = indices.astype(np.min_scalar_type(count)).argsort(kind="stable")
    ordered = indices[order]
    starts = np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1])))
    repeats = np.concatenate((starts[1:], [len(order)])) - starts
    total = np.zeros((count, values.shape[1]), values.dtype)
    # Indices that repeat about equally often are summed together, padded with zeros to one length.
    classes = np.frexp(repeats - 1)[1]
    for each in np.flatnonzero(np.bincount(classes)):
        first, lengths = starts[classes == each], repeats[classes == each]
        turns = np.arange(lengths.max())[:, None]
        rows = values.take(order.take(first + turns, mode="clip"), axis=0)
        rows[turns >= lengths] = 0
        total[ordered[first]] = rows.sum(0) if each else rows[0]
    return total
