"""`where` and its relatives, without a branch for each element."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from minitorch.backend import Array, Namespace

# On an unpredictable mask NumPy's `where` is several times slower than arithmetic. On a smaller mask it wins anyway.
WORTHWHILE = 1024


def select(xp: Namespace, condition: Array, input: Any, other: Any) -> Array:
    """`xp.where(condition, input, other)`, exactly: a nan or an infinity that is not chosen leaves no trace."""
    if xp is not np or condition.size < WORTHWHILE:
        return xp.where(condition, input, other)
    dtype = np.result_type(input, other)
    bits = np.dtype(f"i{dtype.itemsize}")
    chosen, otherwise = (np.asarray(each, dtype).view(bits) for each in (input, other))
    if not chosen.ndim and otherwise.ndim:
        condition, chosen, otherwise = ~condition, otherwise, chosen
    if not otherwise.ndim and not otherwise:
        return (chosen * condition).view(dtype)
    # Flipping the bits in which the two differ turns one into the other.
    result = (chosen ^ otherwise) * condition
    result ^= otherwise
    return result.view(dtype)


def leak(xp: Namespace, values: Array, input: Array, slope: Any) -> Array:
    """The values, times `slope` wherever the input is not positive."""
    if xp is not np or input.size < WORTHWHILE or type(slope) is not float or not 0 <= slope <= 1:
        return select(xp, input > 0, values, values * slope)
    factors = (input > 0).astype(values.dtype)
    factors.clip(slope, 1.0, out=factors)  # The zeros become the slope.
    factors *= values
    return factors


def clipped(input: Array, low: Any, high: Any) -> Array:
    """`input.clip(low, high)`. Given both bounds NumPy is slower to start, but then runs four times as fast."""
    if input.size < 4 * WORTHWHILE or input.dtype.kind != "f":
        return input.clip(low, high)
    return input.clip(-math.inf if low is None else low, math.inf if high is None else high)
