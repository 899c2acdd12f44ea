"""Filling a tensor in place with random numbers. The functions that make new random tensors build on these."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from minitorch import backend, dtypes
from minitorch.backend import Array
from minitorch.engine.wrapping import is_tensor, wrap
from minitorch.engine.writes import is_recorded, store
from minitorch.ops.generator import Generator, Stream, draw
from minitorch.ops.public import check_not_both
from minitorch.shapes import undoing

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor

# The bits of precision in each floating-point type.
DIGITS = {dtypes.bfloat16: 8, dtypes.float16: 11, dtypes.float32: 24, dtypes.float64: 53}


def draw_like(like: Array, generator: Generator | None, sample: Callable[[Stream, int], Array]) -> Array:
    """`sample(stream, count)`, with one value for each element of an array."""
    return laid_out_like(like, draw(generator, backend.device_of(like), sample, like.size))


def laid_out_like(like: Array, values: Array) -> Array:
    """Flat values in the shape of an array, dealt out in the order of that array's memory."""
    if like.flags.c_contiguous:
        return values.reshape(like.shape)
    order = _filling_order(like)
    return values.reshape([like.shape[axis] for axis in order]).transpose(undoing(order))


def _filling_order(array: Array) -> list[int]:
    """`memory_order`, but an expanded axis, which takes no steps, keeps its place."""
    moving = (axis for axis in backend.memory_order(array) if array.strides[axis])
    return [next(moving) if step else axis for axis, step in enumerate(array.strides)]


def _fill(target: Tensor, generator: Generator | None, sample: Callable[[Stream, int], Array]) -> Tensor:
    values = draw_like(target.raw, generator, sample)
    if is_recorded((target,)):
        return target.copy_(wrap(values))
    store(target, values)
    return target


def _doubles(target: Tensor, generator: Generator | None, formula: Callable[[Any, Array], Array]) -> Tensor:
    """Fill with `formula(xp, u)`, for uniform u: the inverse of a distribution function gives its samples."""
    xp = backend.namespace_of(target.raw)
    return _fill(target, generator, lambda stream, count: formula(xp, stream.uniform(count, np.float64)))


def require_float(name: str, dtype: dtypes.dtype) -> None:
    """Refuse a dtype that holds only whole numbers."""
    if not dtype.is_floating_point:
        raise NotImplementedError(
            f"{name} needs a floating-point dtype, not {dtype}. Use .float(), or randint for random integers."
        )


def require(holds: object, needs: str, found: object) -> None:
    """Unless a condition holds, raise an error that says what was needed and what was found."""
    if not holds:
        raise RuntimeError(f"{needs}, but got {found}.")


def uniform(stream: Stream, count: int, dtype: dtypes.dtype, low: float = 0, high: float = 1) -> Array:
    """Uniform in [low, high)."""
    working = np.float64 if dtype is dtypes.float64 else np.float32
    values = stream.uniform(count, working)
    if low == 0 and high == 1 and dtype.itemsize > 2:
        return values
    start, end = working(low), working(high)
    # Worked in float64, so that it is rounded only once. Rounding up to `high` itself wraps around.
    values = values * np.float64(end - start) + start
    values = values.astype(working, copy=False).astype(dtype.numpy, copy=False)
    first, beyond = dtype.numpy.type(start), dtype.numpy.type(end)
    backend.namespace_of(values).copyto(values, first, where=values == beyond)
    return values


def normal(
    stream: Stream, count: int, dtype: dtypes.dtype, mean: float = 0, std: float = 1, contiguous: bool = True
) -> Array:
    """Normal, with the given mean and standard deviation."""
    values = stream.normal(count, dtype.numpy, contiguous)
    if std != 1:
        values *= std
    if mean != 0:
        values += mean
    return values.astype(dtype.numpy, copy=False)


def integer_range(dtype: dtypes.dtype) -> tuple[int, int]:
    """The least whole number in a type's unbroken run of them, and one more than the greatest."""
    if dtype.is_floating_point:
        return -(2 ** DIGITS[dtype]), 2 ** DIGITS[dtype] + 1
    bits = 1 if dtype is dtypes.bool else 8 * dtype.itemsize
    return (-(2 ** (bits - 1)), 2 ** (bits - 1)) if dtype.is_signed else (0, 2**bits)


def integers(stream: Stream, count: int, dtype: dtypes.dtype, low: int, high: int) -> Array:
    """Whole numbers in [low, high), each as likely as the next."""
    require(low < high, "Random integers need low < high, since high is left out", f"{low} and {high}")
    least, beyond = integer_range(dtypes.int64 if dtype.is_floating_point else dtype)
    if low < least or high > beyond:
        raise RuntimeError(f"Integers from {low} to {high - 1} do not fit in {dtype}. Choose a wider dtype.")
    values = stream.integers(count, high - low).astype(np.int64)
    if low and high - low < 2**64:  # With all 64 bits random, they are an int64 as they stand.
        values += low
    return values.astype(dtype.numpy, copy=False)


def uniform_(
    self: Tensor,
    low: float = 0,
    high: float = 1,
    *,
    to: float | None = None,
    generator: Generator | None = None,
) -> Tensor:
    """Fill with numbers spread evenly from `low` up to `high`, which may also be called `to`."""
    check_not_both("uniform_", high=high != 1, to=to is not None)
    low, high = float(low), float(high if to is None else to)
    require_float("uniform_", self.dtype)
    require(0 <= high - low < math.inf, "uniform_ needs finite bounds, the lower first", f"{low} and {high}")
    return _fill(self, generator, lambda stream, count: uniform(stream, count, self.dtype, low, high))


def normal_(self: Tensor, mean: float = 0, std: float = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill with numbers from a bell curve."""
    require_float("normal_", self.dtype)
    require(std >= 0, "A normal distribution needs std >= 0", std)
    options = self.dtype, float(mean), float(std), self.raw.flags.c_contiguous
    return _fill(self, generator, lambda stream, count: normal(stream, count, *options))


def log_normal_(
    self: Tensor, mean: float = 1, std: float = 2, *, generator: Generator | None = None
) -> Tensor:
    """Fill with numbers whose logarithms have this mean and standard deviation."""
    require_float("log_normal_", self.dtype)
    require(std > 0, "log_normal_ needs std > 0", std)
    xp, options = backend.namespace_of(self.raw), (dtypes.float64, float(mean), float(std), False)
    return _fill(self, generator, lambda stream, count: xp.exp(normal(stream, count, *options)))


def bernoulli_(self: Tensor, p: float | Tensor = 0.5, *, generator: Generator | None = None) -> Tensor:
    """Fill with ones, each with probability `p`, and zeros."""
    if not is_tensor(p):
        require(0 <= p <= 1, "A probability must be between 0 and 1", p)
        return _fill(self, generator, lambda stream, count: stream.coins(count, float(p)))
    require_float("bernoulli", p.dtype)
    p = p.detach().to(self.device)
    chances = (p if p.shape == self.shape else p.expand(self.shape)).raw
    if chances.size and not 0 <= chances.min() <= chances.max() <= 1:
        raise RuntimeError(
            f"Probabilities must be between 0 and 1, but these run from {chances.min()} to {chances.max()}. "
            "If they are logits, apply sigmoid first."
        )
    working = np.float64 if p.dtype is dtypes.float64 else np.float32
    uniforms = draw_like(self.raw, generator, lambda stream, count: stream.uniform(count, working))
    return self.copy_(wrap(uniforms) < wrap(chances))


def random_(
    self: Tensor, *bounds: int | None, to: int | None = None, generator: Generator | None = None
) -> Tensor:
    """Fill with whole numbers: `random_(10)` from 0 to 9, `random_(3, 10)` from 3 to 9.

    With no upper bound, they run as far as the dtype can count.
    """
    bounds = bounds if to is None else (*bounds, to)
    if len(bounds) > 2:
        raise TypeError(f"random_ takes two bounds at most, but got {bounds}.")
    start, end = (0, *bounds)[-2:] if bounds else (0, None)
    low, high = int(start or 0), integer_range(self.dtype)[1] if end is None else int(end)
    if not bounds and self.dtype is dtypes.int32:
        # A range this wide would take two words, but here PyTorch makes do with one.
        return _fill(self, generator, lambda stream, count: stream.words(count) % high)
    return _fill(self, generator, lambda stream, count: integers(stream, count, self.dtype, low, high))


def exponential_(self: Tensor, lambd: float = 1, *, generator: Generator | None = None) -> Tensor:
    """Fill with the waits between events that come at the rate `lambd`."""
    require_float("exponential_", self.dtype)
    require(lambd > 0, "exponential_ needs a rate lambd > 0", lambd)
    return _doubles(self, generator, lambda xp, u: xp.log1p(-u) * (-1 / float(lambd)))


def geometric_(self: Tensor, p: float, *, generator: Generator | None = None) -> Tensor:
    """Fill with the number of tries up to the first success, when each succeeds with probability `p`."""
    require(0 < p < 1, "geometric_ needs 0 < p < 1", p)
    return _doubles(self, generator, lambda xp, u: xp.ceil(xp.log(u) / math.log1p(-p)))


def cauchy_(
    self: Tensor, median: float = 0, sigma: float = 1, *, generator: Generator | None = None
) -> Tensor:
    """Fill with numbers from a Cauchy distribution, whose tails are so heavy that it has no mean."""
    require_float("cauchy_", self.dtype)
    require(sigma > 0, "cauchy_ needs sigma > 0", sigma)
    return _doubles(self, generator, lambda xp, u: float(median) + float(sigma) * xp.tan(math.pi * (u - 0.5)))
