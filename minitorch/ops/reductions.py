"""Sums and products along dimensions, whole or running."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from minitorch import dtypes
from minitorch.backend import Array, Namespace
from minitorch.dtypes import dtype
from minitorch.engine.grad_fn import printed_as
from minitorch.engine.gradients import unbroadcast
from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import Rule
from minitorch.kernels.scans import running_sum
from minitorch.kernels.sums import sum_over
from minitorch.ops.arithmetic import PASS_ON
from minitorch.ops.indexing import along
from minitorch.ops.joining import cat
from minitorch.ops.public import Number, check_keepdim, check_not_both, op
from minitorch.promotion import Promote
from minitorch.shapes import Dims, Shape, as_axes, as_axis, as_shape, broadcast_shapes, collapsed

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


def _filled(xp: Namespace, input: Array, size: Shape) -> Array:
    result = xp.empty(size, input.dtype)
    result[...] = input
    return result


FILL_OUT = Primitive("expand", _filled, input=PASS_ON)


def spread_back(xp: Namespace, reduced: Array, shape: Shape, axes: Shape) -> Array:
    """Give every element that went into a reduction the value that came out of it."""
    return FILL_OUT.call(xp, reduced.reshape(collapsed(shape, axes)) if reduced.ndim else reduced, shape)


def count_along(shape: Shape, axes: Shape) -> int:
    """How many elements go into each result of a reduction over these axes."""
    return math.prod([shape[axis] for axis in axes])


def _widened(input: Tensor, dtype: dtype | None) -> Tensor:
    """The input in the type of its total. Small integers would overflow, so they become int64."""
    if dtype is None:
        return input if input.dtype.is_floating_point else input.long()
    return input.to(dtype)


def _in_type(tensor: Tensor, dtype: dtype | None) -> Tensor:
    return tensor if dtype is None else tensor.to(dtype)


@op
def sum(input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: dtype | None = None) -> Tensor:
    """Add up along some dimensions, or all. With `keepdim` they stay, with length 1."""
    # Small integers are added as int64 even when asked for: NumPy would choose a type that tensors lack.
    terms = _widened(_in_type(input, dtype), None)
    total = _in_type(SUM.apply(terms, as_axes(dim, input.raw.ndim), keepdim), dtype)
    return total if dim is None else printed_as(total, "SumBackward1")


SUM = Primitive(
    "sum",
    lambda xp, input, axes, keepdim: sum_over(input, axes, keepdim),
    promote=Promote.COMMON,
    input=Rule(
        "grad, copied to every term", lambda xp, grad, shape, axes: spread_back(xp, grad, shape, axes)
    ),
)


@op
def sum_to_size(input: Tensor, *size: Any) -> Tensor:
    """Undo broadcasting, by adding up whatever was stretched from this size. Backward does this to gradients."""
    shape = as_shape(size)
    if broadcast_shapes(shape, input.shape) != input.shape:
        raise RuntimeError(f"Size {list(shape)} does not broadcast to {list(input.shape)}.")
    return input if shape == input.shape else unbroadcast(input, shape)


@op
def mean(input: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: dtype | None = None) -> Tensor:
    """The average along some dimensions, or all."""
    axes = as_axes(dim, input.raw.ndim)
    result = MEAN.apply(_in_type(input, dtype), axes, keepdim, count_along(input.raw.shape, axes))
    return result if dim is None else printed_as(result, "MeanBackward1")


MEAN = Primitive(
    "mean",
    lambda xp, input, axes, keepdim, count: sum_over(input, axes, keepdim) / count,
    promote=Promote.SAME_FLOAT,
    input=Rule(
        "grad / count", lambda xp, grad, shape, axes, count: spread_back(xp, grad / count, shape, axes)
    ),
)


@op
def nansum(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """`sum`, leaving out nan."""
    return printed_as(sum(input.masked_fill(input.isnan(), 0), dim, keepdim), "NansumBackward0")


@op
def nanmean(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """`mean`, leaving out nan."""
    return nansum(input, dim, keepdim) / sum(~input.isnan(), dim, keepdim)


@op
def count_nonzero(input: Tensor, dim: Dims = None) -> Tensor:
    """How many elements are not 0."""
    return sum(input.bool(), dim)


@op
def all(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Whether every element is true."""
    return _as_answer(ALL.apply(input, as_axes(dim, input.ndim), keepdim), input)


@op
def any(input: Tensor, dim: Dims = None, keepdim: bool = False) -> Tensor:
    """Whether some element is true."""
    return _as_answer(ANY.apply(input, as_axes(dim, input.ndim), keepdim), input)


def _as_answer(result: Tensor, input: Tensor) -> Tensor:
    return result.byte() if input.dtype is dtypes.uint8 else result


ALL = Primitive(
    "all", lambda xp, input, axes, keepdim: xp.asarray(input.all(axes, keepdims=keepdim), order="C")
)
ANY = Primitive(
    "any", lambda xp, input, axes, keepdim: xp.asarray(input.any(axes, keepdims=keepdim), order="C")
)


@op
def logsumexp(input: Tensor, dim: Dims, keepdim: bool = False) -> Tensor:
    """`log(sum(exp(input)))`, without overflow."""
    return LOGSUMEXP.apply(input, as_axes(dim, input.ndim), keepdim)


def _logsumexp(xp: Namespace, input: Array, axes: Shape, keepdim: bool) -> Array:
    largest = input.max(axes, keepdims=True) if input.size else sum_over(input, axes, True)
    shift = xp.where(xp.isinf(largest), 0, largest)
    total = xp.log(sum_over(xp.exp(input - shift), axes, keepdim))
    return xp.asarray(total + shift.reshape(total.shape), order="C")


LOGSUMEXP = Primitive(
    "logsumexp",
    _logsumexp,
    promote=Promote.FLOAT,
    input=Rule(
        "grad * exp(input - out)",
        lambda xp, grad, input, out, shape, axes: (
            grad.reshape(collapsed(shape, axes)) * xp.exp(input - out.reshape(collapsed(shape, axes)))
        ),
    ),
)


@op
def cumsum(input: Tensor, dim: int, *, dtype: dtype | None = None) -> Tensor:
    """The running total along a dimension."""
    axis = as_axis(dim, input.ndim)
    return CUMSUM.apply(_widened(input, dtype), axis) if input.ndim else sum(input, dtype=dtype)


CUMSUM: Primitive = Primitive(
    "cumsum",
    lambda xp, input, axis: running_sum(input, axis),
    promote=Promote.COMMON,
    input=Rule(
        "running total of grad, from the end",
        lambda xp, grad, axis: xp.flip(CUMSUM.call(xp, xp.flip(grad, axis), axis), axis),
    ),
)


@op
def diff(
    input: Tensor, n: int = 1, dim: int = -1, prepend: Tensor | None = None, append: Tensor | None = None
) -> Tensor:
    """Each element less the one before it, `n` times over."""
    if n < 0:
        raise RuntimeError(f"diff cannot be taken {n} times.")
    axis = as_axis(dim, input.ndim)
    result = cat([each for each in (prepend, input, append) if each is not None] if n else [input], axis)
    for _ in range(n):
        later, earlier = result[along(axis, slice(1, None))], result[along(axis, slice(-1))]
        result = later ^ earlier if input.dtype is dtypes.bool else later - earlier
    return result


@op
def trapezoid(y: Tensor, x: Tensor | None = None, *, dx: Number = 1, dim: int = -1) -> Tensor:
    """The area under a curve, with straight lines between its points."""
    check_not_both("trapezoid", x=x is not None, dx=dx != 1)
    heights = y.movedim(dim, -1)
    widths = dx if x is None else (x if x.ndim == 1 else x.movedim(dim, -1)).diff()
    return ((heights[..., 1:] + heights[..., :-1]) * widths).sum(-1) / 2


@op
def prod(
    input: Tensor, dim: int | None = None, keepdim: bool = False, *, dtype: dtype | None = None
) -> Tensor:
    """Multiply together along a dimension, or all."""
    check_keepdim("prod", dim, keepdim)
    input = _widened(input, dtype)
    if dim is None or not input.ndim:
        return PROD.apply(input.flatten(), 0, False)
    return printed_as(PROD.apply(input, as_axis(dim, input.ndim), keepdim), "ProdBackward1")


def _product_before(xp: Namespace, input: Array, axis: int) -> Array:
    """For each element, the product of those before it."""
    first = xp.ones_like(input[along(axis, slice(1))])
    return CUMPROD.call(xp, xp.concatenate([first, input[along(axis, slice(-1))]], axis), axis)


def _prod_by_input(xp: Namespace, grad: Array, input: Array, axis: int) -> Array:
    # Dividing the whole product by each element would be simpler, and wrong at a zero.
    after = xp.flip(_product_before(xp, xp.flip(input, axis), axis), axis)
    return grad.reshape(collapsed(input.shape, [axis])) * _product_before(xp, input, axis) * after


PROD = Primitive(
    "prod",
    lambda xp, input, axis, keepdim: xp.asarray(input.prod(axis, input.dtype, keepdims=keepdim), order="C"),
    promote=Promote.COMMON,
    input=Rule("grad * the product of the others", _prod_by_input),
)


@op
def cumprod(input: Tensor, dim: int, *, dtype: dtype | None = None) -> Tensor:
    """The running product along a dimension."""
    axis = as_axis(dim, input.ndim)
    return CUMPROD.apply(_widened(input, dtype), axis) if input.ndim else prod(input, dtype=dtype)


def _cumprod_by_input(xp: Namespace, grad: Array, input: Array, axis: int) -> Array:
    def ahead(values: Array, steps: int) -> Array:
        past_the_end = xp.zeros_like(values[along(axis, slice(steps))])
        return xp.concatenate([values[along(axis, slice(steps, None))], past_the_end], axis)

    # We need total[i] = grad[i] + input[i + 1] * total[i + 1]. Each round doubles how far ahead the sum reaches.
    total, factor = grad, ahead(input, 1)
    for steps in (2**n for n in range(max(input.shape[axis] - 1, 0).bit_length())):
        total, factor = total + factor * ahead(total, steps), factor * ahead(factor, steps)
    return _product_before(xp, input, axis) * total


CUMPROD: Primitive = Primitive(
    "cumprod",
    lambda xp, input, axis: xp.asarray(input.cumprod(axis, input.dtype), order="C"),
    promote=Promote.COMMON,
    input=Rule("sum of grad * the other factors, over later products", _cumprod_by_input),
)
