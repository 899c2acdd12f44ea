"""Floor division and its remainder.

CuPy's are `floor(x / y)` and what that leaves, which makes 1 // 0.1 ten. NumPy's are right, but for floats they
work out each quotient bit by bit.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from minitorch.backend import Array, Namespace
from minitorch.kernels.sums import FEW

# The product of a float32 and a whole number below this is exact in float64.
MODEST = 1 << 22


def remainder(xp: Namespace, x: Any, y: Any) -> Array:
    """`x % y`, which has the sign of `y`."""
    if (floor := _exact_floor(xp, x, y)) is not None:
        floor *= np.float32(y)
        rest = np.subtract(x, floor, out=floor).astype(np.float32)
        # Like NumPy's, a remainder of zero takes the divisor's sign.
        return np.copysign(rest, np.float32(y), out=rest)
    if xp is np or xp.result_type(x, y).kind != "f":
        return xp.remainder(x, y)
    rest = xp.fmod(x, y)  # This is exact, but has the sign of x.
    return xp.where((rest != 0) & ((rest < 0) != (y < 0)), rest + y, rest)


def floor_divide(xp: Namespace, x: Any, y: Any) -> Array:
    """`x // y`."""
    if (floor := _exact_floor(xp, x, y)) is not None:
        return floor.astype(np.float32)
    if xp is np or xp.result_type(x, y).kind != "f":
        return xp.floor_divide(x, y)
    rest = xp.fmod(x, y)
    towards_zero = xp.rint((x - rest) / y)
    floor = towards_zero - ((rest != 0) & ((rest < 0) != (y < 0)))
    return xp.where(xp.equal(y, 0), x / y, floor)


def _exact_floor(xp: Namespace, x: Any, y: Any) -> Array | None:
    """`x // y` for many float32 values, in float64, which is too fine to round a modest quotient up to a whole one."""
    if xp is not np or np.size(x) <= FEW or np.result_type(x, y) != np.float32:
        return None
    divisor = np.float32(y)
    quotient = np.divide(x, divisor, dtype=np.float64)
    modest = quotient.size and quotient.min() > -MODEST and quotient.max() < MODEST
    return np.floor(quotient, out=quotient) if modest and np.isfinite(divisor).all() else None
