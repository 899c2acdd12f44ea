"""The largest element in each window, for max pooling.

A table lists the positions that each window covers, so windows of any size, spacing or overlap are all read
by one `take`. A window that is cut short by the edge lists its first position again, which changes no maximum.
"""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from minitorch.backend import Array, Namespace
from minitorch.kernels import fused
from minitorch.kernels.blocked import BLOCK, over_blocks
from minitorch.kernels.resampling import Taps

_largest = np.maximum.reduce


class Table:
    """For each tap and each window, a position in the flattened plane that the windows slide over."""

    def __init__(self, axes: tuple[Taps, ...]) -> None:
        self.size = tuple(taps.length for taps in axes)
        self.counts = tuple(taps.positions.shape[1] for taps in axes)
        positions = np.zeros((1, 1), np.int64)
        for length, taps, _ in axes:
            along = np.where(taps < length, taps, taps.min(0))
            positions = positions[:, None, :, None] * length + along[:, None, :]
            positions = positions.reshape(len(positions) * len(taps), -1)
        self.positions = positions
        self.area = math.prod(self.size)
        # A winner is remembered by how far it lies from the start of its window, which seldom takes over a byte.
        self.starts = positions.min(0)
        self.span = int((positions - self.starts).max()) + 1
        self.distances = (positions - self.starts).astype(np.min_scalar_type(self.span))

    def __repr__(self) -> str:
        return f"{'x'.join(map(str, self.counts))} windows"


def largest(xp: Namespace, input: Array, table: Table) -> tuple[Array, Array]:
    """Each window's maximum, and the distance of its winner: the first among equals, but the last NaN."""
    planes = input.reshape(-1, table.area)
    shape = input.shape[: -len(table.size)] + table.counts
    count = len(table.starts)
    if xp is not np:
        out, taps = fused.largest(xp, planes.take(xp.asarray(table.positions), axis=1))
        return out.reshape(shape), xp.asarray(table.distances)[taps, xp.arange(count)].reshape(shape)
    out = np.empty((len(planes), count), input.dtype)
    winners = np.empty(out.shape, table.distances.dtype)
    positions, ranks, _ = _for_block(table)

    def fill(block: slice) -> None:
        used = block.stop - block.start
        # The table is known to be right, and "wrap" spares NumPy from checking it.
        values = planes[block].take(positions[:, :used], mode="wrap")
        best = _largest(values, out=out[block])
        # This is argmax, which NumPy finds slowly along a short axis.
        rank = _largest((values == best).view(np.uint8) * ranks[:, :used])
        np.subtract(table.span, rank, winners[block])
        if np.count_nonzero(rank) < rank.size:
            last_nan = _largest((values != values) * table.distances[:, None])
            np.copyto(winners[block], last_nan, where=rank == 0)

    over_blocks(fill, _blocks(len(planes), table))
    return out.reshape(shape), winners.reshape(shape)


def positions_of(xp: Namespace, winners: Array, table: Table) -> Array:
    """Where each winner lies in its flattened plane."""
    return xp.asarray(table.starts).reshape(table.counts) + winners.astype(np.int64)


def to_winners(xp: Namespace, grad: Array, winners: Array, table: Table) -> Array:
    """An array like the input, in which each window's gradient has been added at its winner."""
    shape = grad.shape[: -len(table.size)] + table.size
    out = xp.empty((math.prod(shape) // table.area, table.area), grad.dtype)
    grad, winners = (each.reshape(len(out), len(table.starts)) for each in (grad, winners))
    starts = _for_block(table)[2] if xp is np else _in_planes(xp, table.starts, len(out), table)

    def fill(block: slice) -> None:
        part = out[block]
        part.fill(0)
        xp.add.at(part.reshape(-1), (starts[: len(part)] + winners[block]).ravel(), grad[block].ravel())

    over_blocks(fill, _blocks(len(out), table) if xp is np else [slice(None)])
    return out.reshape(shape)


def _planes_in_block(table: Table) -> int:
    return max(1, 2 * BLOCK // max(table.positions.size, 1))


def _blocks(planes: int, table: Table) -> list[slice]:
    step = _planes_in_block(table)
    return [slice(start, min(start + step, planes)) for start in range(0, planes, step)]


def _in_planes(xp: Namespace, positions: np.ndarray, planes: int, table: Table) -> Array:
    """Positions in one plane as those in each of several, along a new axis before the last."""
    return xp.asarray(positions)[..., None, :] + xp.arange(planes)[:, None] * table.area


@lru_cache(maxsize=8)
def _for_block(table: Table) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The table for a whole block of planes, so that each tap is one long run.

    That is the positions and their ranks, highest for the first, as `(taps, planes, windows)`; and the starts.
    """
    planes = _planes_in_block(table)
    ranks = (table.span - table.distances)[:, None].repeat(planes, 1)
    return _in_planes(np, table.positions, planes, table), ranks, _in_planes(np, table.starts, planes, table)
