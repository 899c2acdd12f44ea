"""Strides, and the views that can be described only by them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from minitorch import backend
from minitorch.backend import Array, Namespace
from minitorch.engine.grad_fn import printed_as
from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import Rule
from minitorch.engine.views import SPREAD_REGION, Region, ViewPrimitive
from minitorch.ops.indexing import along
from minitorch.ops.public import op
from minitorch.shapes import Shape, as_axis, as_shape, replaced

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


@op
def stride(input: Tensor, dim: int | None = None) -> Any:
    """How many elements apart in memory two neighbours along a dimension lie. With no `dim`, for each."""
    raw, strides, packed = input.raw, [], 1
    for length, step in zip(raw.shape[::-1], raw.strides[::-1]):
        # Where there are no neighbours NumPy may say 0. PyTorch says what a neighbour would get.
        strides.append(step // raw.itemsize if raw.size and (step or length > 1) else packed)
        packed = strides[-1] * max(length, 1)
    return tuple(strides[::-1]) if dim is None else strides[::-1][as_axis(dim, raw.ndim)]


@op
def storage_offset(input: Tensor) -> int:
    """How many elements into its memory the tensor starts."""
    return (input.data_ptr() - backend.address_of(backend.memory_of(input.raw))) // input.itemsize


@op
def as_strided(
    input: Tensor, size: Sequence[int], stride: Sequence[int], storage_offset: int | None = None
) -> Tensor:
    """A view with any size and strides over the tensor's memory."""
    shape, strides = as_shape([size]), as_shape([stride])
    base = input if input._view is None else input._view.base
    start = input.storage_offset() if storage_offset is None else storage_offset
    start -= base.storage_offset()
    last = start + sum((length - 1) * step for length, step in zip(shape, strides))
    if len(shape) != len(strides) or start < 0 or (0 not in shape and last >= base.numel()):
        raise RuntimeError(
            f"Size {list(shape)} with strides {list(strides)} from element {start} does not fit "
            f"in memory that holds {base.numel()} elements."
        )
    flat = base.permute(backend.memory_order(base.raw)).view(-1)
    steps = tuple(step * flat.stride(0) for step in strides)
    return printed_as(restrided(flat[start:], shape, steps), "AsStridedBackward0")


def restrided(input: Tensor, shape: Shape, strides: Shape) -> Tensor:
    """A view that starts where the input does, and must look only at the input's own elements."""
    view = backend.with_strides(input.raw, shape, strides)
    return RESTRIDE.apply(input, shape, strides, Region(input.raw, view))


def _restride(xp: Namespace, input: Array, size: Shape, strides: Shape, region: Region) -> Array:
    return backend.with_strides(input, size, strides)


RESTRIDE: Primitive = ViewPrimitive(
    "strided view",
    _restride,
    input=Rule(
        "grad, added up where it was read", lambda xp, grad, region: SPREAD_REGION.call(xp, grad, region)
    ),
)


def _unshared(input: Tensor) -> Tensor:
    # An expanded tensor's elements cannot be told apart by where they lie.
    return input.contiguous() if input.requires_grad and 0 in input.stride() else input


@op
def unfold(input: Tensor, dimension: int, size: int, step: int) -> Tensor:
    """Every window of `size` elements along a dimension, `step` apart, in a new last dimension."""
    input = _unshared(input)
    axis, strides = as_axis(dimension, input.ndim), input.stride()
    if not 0 <= size <= input.shape[axis] or step < 1:
        raise RuntimeError(
            f"Windows of {size}, {step} apart, do not fit a dimension of length {input.shape[axis]}."
        )
    shape = (*replaced(input.shape, axis, (input.shape[axis] - size) // step + 1), size)
    windows = restrided(input, shape, (*replaced(strides, axis, strides[axis] * step), strides[axis]))
    return printed_as(windows, "UnfoldBackward0")


@op
def diagonal(input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """A view of a diagonal, as the last dimension. A positive offset is above the main one."""
    down, across = as_axis(dim1, input.ndim), as_axis(dim2, input.ndim)
    if down == across:
        raise RuntimeError(f"A diagonal runs across two different dimensions, but got {dim1} and {dim2}.")
    matrix = _unshared(input)
    if offset:
        matrix = matrix[along(across if offset > 0 else down, slice(abs(offset), None))]
    shape, strides = matrix.raw.shape, matrix.stride()
    others = [axis for axis in range(input.ndim) if axis not in (down, across)]
    line = restrided(
        matrix,
        (*(shape[axis] for axis in others), min(shape[down], shape[across])),
        (*(strides[axis] for axis in others), strides[down] + strides[across]),
    )
    return printed_as(line, "DiagonalBackward0")


@op
def diag_embed(input: Tensor, offset: int = 0) -> Tensor:
    """Matrices with the last dimension along a diagonal, and zeros elsewhere."""
    side = input.shape[-1] + abs(offset)
    result = input.new_zeros(*input.shape[:-1], side, side)
    diagonal(result, offset, -2, -1).copy_(input)
    return printed_as(result, "DiagEmbedBackward0")


@op
def diag(input: Tensor, diagonal: int = 0) -> Tensor:
    """The diagonal of a matrix; or, given a vector, the matrix with that diagonal."""
    if input.ndim not in (1, 2):
        raise RuntimeError(f"diag takes a vector or a matrix, not shape {list(input.shape)}.")
    if input.ndim == 1:
        return diag_embed(input, diagonal)
    return printed_as(input.diagonal(diagonal).clone(), "DiagonalBackward0_copy")


@op
def diagflat(input: Tensor, offset: int = 0) -> Tensor:
    """A matrix with all the elements along a diagonal."""
    return input.flatten().diag(offset)


@op
def fill_diagonal_(input: Tensor, fill_value: float) -> Tensor:
    """Set the main diagonal of a matrix to one value."""
    if input.ndim != 2:
        raise RuntimeError(f"fill_diagonal_ takes a matrix, not shape {list(input.shape)}.")
    diagonal(input).fill_(fill_value)
    return input
