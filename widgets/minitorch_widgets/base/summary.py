"""A few numbers that describe an array of any size. They are worked out on the array's own device."""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from minitorch import backend
from minitorch.backend import Array
from minitorch.kernels.scatter import add_rows
from minitorch_widgets.base.numbers import format_number

BLOCK = 1 << 18  # Elements at a time, where a whole float64 copy would be needed otherwise.


class Summary(NamedTuple):
    """The statistics are those of the finite elements, and 0 if there are none."""

    shape: tuple[int, ...]
    dtype: str
    nans: int
    infinities: int
    zeros: int = 0
    low: float = 0.0
    high: float = 0.0
    mean: float = 0.0
    std: float = 0.0
    norm: float = 0.0

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def largest(self) -> float:
        return max(-self.low, self.high)

    def faults(self) -> str:
        """Such as "1 NaN, 2 infinite", or nothing if all is finite."""
        counts = {"NaN": self.nans, "infinite": self.infinities}
        return ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)

    def statistics(self) -> str:
        if self.size == self.nans + self.infinities:
            return "no finite values" if self.size else "empty"
        named = {"min": self.low, "max": self.high, "mean": self.mean, "std": self.std}
        return ", ".join(f"{name} {format_number(value)}" for name, value in named.items())


def as_floats(array: Array) -> Array:
    """The array in a type that every reduction takes: itself, if it is float32 or float64."""
    return array if array.dtype in (np.float32, np.float64) else array.astype(np.float64)


def finite_part(array: Array) -> Array:
    """The finite elements, in a row."""
    values = as_floats(array).reshape(-1)
    finite = backend.namespace_of(array).isfinite(values)
    return values if finite.all() else values[finite]


def summarise(array: Array) -> Summary:
    """Describe a raw array, such as `tensor.raw`."""
    xp, values = backend.namespace_of(array), as_floats(array).reshape(-1)
    kind, nans, infinities = (tuple(array.shape), _name_of(array.dtype)), 0, 0
    low, high = _extremes(values)
    if not (math.isfinite(low) and math.isfinite(high)):  # A fault anywhere shows in one of these.
        nans, values = int(xp.isnan(values).sum()), finite_part(values)
        infinities, (low, high) = array.size - values.size - nans, _extremes(values)
    if not values.size:
        return Summary(*kind, nans, infinities)
    # Scaled to at most 1, so that the squares of an exploding or vanishing gradient stay in range.
    scale = max(-low, high) or 1.0
    mean, std = backend.quietly(_mean_and_std, values, scale)
    norm = math.hypot(mean, std) * math.sqrt(values.size) * scale
    zeros = int(xp.count_nonzero(values == 0))
    return Summary(*kind, nans, infinities, zeros, low, high, mean * scale, std * scale, norm)


@cache
def _name_of(dtype: np.dtype) -> str:
    return dtype.name  # NumPy works this out afresh each time, which takes as long as a small reduction.


def _extremes(values: Array) -> tuple[float, float]:
    return (float(values.min()), float(values.max())) if values.size else (0.0, 0.0)


def _mean_and_std(values: Array, scale: float) -> tuple[float, float]:
    scaled = values / scale
    mean = float(scaled.sum(dtype=np.float64)) / values.size
    scaled -= mean
    scaled *= scaled
    return mean, math.sqrt(float(scaled.sum(dtype=np.float64)) / values.size)


def histogram(array: Array, low: float, high: float, bins: int) -> list[int]:
    """How many finite elements fall in each of `bins` equal steps from `low` to `high`."""
    finite, xp, counts = finite_part(array), backend.namespace_of(array), np.zeros(bins)
    for start in range(0, finite.size, BLOCK):
        halves = finite[start : start + BLOCK].astype(np.float64) / 2  # Halved, or the range could overflow.
        places = ((halves - low / 2) / ((high / 2 - low / 2) or 1.0) * bins).clip(0, bins - 1)
        counts += backend.to_numpy(add_rows(xp, places.astype(np.int64), xp.ones(len(places)), bins))
    return counts.astype(int).tolist()
