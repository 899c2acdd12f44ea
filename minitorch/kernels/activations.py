"""Activation functions and their gradients, in few passes over memory."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
from numpy import maximum

from minitorch.backend import Array, Namespace, is_array
from minitorch.kernels.blocked import by_elements
from minitorch.kernels.select import select
from minitorch.kernels.special import ERF_AS_TANH, erf, polynomial, tanh_of_odd

# The normal distribution's Φ(x) is (1 + tanh(x * P(x²))) / 2. Here is P to float32's accuracy, and the rough P
# of the approximate GELU, with the derivative of its x * P(x²).
EXACT = tuple(each / 2 ** (power + 0.5) for power, each in enumerate(ERF_AS_TANH))
ROUGH = (math.sqrt(2 / math.pi), math.sqrt(2 / math.pi) * 0.044715)
ROUGH_SLOPE = (ROUGH[0], 3 * ROUGH[1])

# Up to this many elements, an array of zeros is small enough to keep.
FEW_ZEROS = 1 << 14
_zeros = lru_cache(maxsize=32)(np.zeros)
# NumPy takes longer to convert a Python number or type than to work on a small array.
_ZERO, _INT32 = np.zeros((), np.float32), np.dtype(np.int32)


def positive_part(xp: Namespace, x: Array) -> Array:
    """`maximum(x, 0)`. NumPy compares with an array, or clips, three times as fast as it compares with a number."""
    if x.dtype.kind == "b":
        raise TypeError("bools have no sign. Convert them with .float().")
    if xp is np and x.size <= FEW_ZEROS and x.flags.c_contiguous:
        return maximum(x, _zeros(x.shape, x.dtype))
    return x.clip(0.0, math.inf) if x.dtype.kind == "f" else xp.maximum(x, 0)


def relu_gradient(xp: Namespace, grad: Array, out: Array) -> Array:
    """`select(xp, out != 0, grad, 0)`, without the preparations that double its time on a small layer."""
    if xp is np and grad.itemsize == 4:
        bits = (out != _ZERO).astype(_INT32)
        bits *= grad.view(_INT32)
        return bits.view(grad.dtype)
    if xp is not np and is_array(grad):
        return by_elements(_where_active, grad, out)
    return select(xp, out != 0, grad, 0)


def _where_active(xp: Namespace, grad: Array, out: Array) -> Array:
    return xp.where(out != 0, grad, 0)


def softplus(xp: Namespace, x: Array) -> Array:
    """log(1 + exp(x)), with no overflow."""
    result = xp.log1p(xp.exp(-xp.abs(x)))
    result += xp.maximum(x, 0.0)
    return result


def silu(xp: Namespace, x: Array) -> Array:
    denominator = xp.exp(-x)
    denominator += 1
    return x / denominator


def silu_gradient(xp: Namespace, grad: Array, x: Array) -> Array:
    denominator = xp.exp(-x)
    denominator += 1
    gate = 1 / denominator
    slope = 1 - gate
    slope *= x
    slope += 1
    slope *= gate
    slope *= grad
    return slope


def gelu(xp: Namespace, x: Array, rough: bool) -> tuple[Array, Array]:
    """x * Φ(x), and Φ(x)."""
    by_tanh = rough or x.dtype.itemsize == 4
    cdf = tanh_of_odd(xp, x, ROUGH if rough else EXACT) if by_tanh else erf(xp, x * math.sqrt(0.5))
    cdf *= 0.5
    cdf += 0.5
    return x * cdf, cdf


def gelu_gradient(xp: Namespace, grad: Array, x: Array, cdf: Array, rough: bool) -> Array:
    """grad * (Φ(x) + x * Φ'(x))."""
    slope = x * x
    if rough:
        slope = polynomial(slope, [2 * each for each in ROUGH_SLOPE])
        slope *= cdf
        slope *= 1 - cdf
    else:
        slope *= -0.5
        slope -= math.log(2 * math.pi) / 2
        slope = xp.exp(slope)
    slope *= x
    slope += cdf
    slope *= grad
    return slope
