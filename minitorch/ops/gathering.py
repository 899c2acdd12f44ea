"""Reading and writing at a tensor of indices along one dimension."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from minitorch import backend, dtypes
from minitorch.backend import Array
from minitorch.engine.grad_fn import printed_as
from minitorch.engine.wrapping import is_tensor
from minitorch.kernels.labels import first_outside
from minitorch.kernels.tables import pick_at
from minitorch.ops.choosing import check_mask
from minitorch.ops.index_parsing import Index
from minitorch.ops.indexing import SPREAD, along, picking, put_
from minitorch.ops.public import Number, Operand, check_not_both, op
from minitorch.ops.shape import atleast_1d, broadcast_tensors
from minitorch.shapes import as_axis, broadcast_shapes, replaced

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


def _checked(name: str, input: Tensor, axis: int, index: Tensor, error: type[Exception]) -> Array:
    """A private copy of the indices, once they are known to be integers that are in range."""
    if index.dtype not in (dtypes.int64, dtypes.int32) and index.numel():
        raise RuntimeError(f"{name} needs indices of torch.int64, not {index.dtype}. Convert with .long().")
    backend.common_device(name, [input.raw, index.raw])
    if (bad := first_outside(index.raw, input.shape[axis])) is not None:
        raise error(
            f"{name} got index {bad}, but dimension {axis} of shape {list(input.shape)} "
            f"runs from 0 to {input.shape[axis] - 1}."
        )
    return backend.move(index.raw.astype("int64"), input.device)


def mesh(indices: Array, axis: int) -> Index:
    """The index that reads `indices` along one axis, and each element's own position along the others."""
    xp, ones = backend.namespace_of(indices), [1] * indices.ndim
    return tuple(
        indices if at == axis else xp.arange(n).reshape(replaced(ones, at, n))
        for at, n in enumerate(indices.shape)
    )


def _mesh_for(name: str, input: Tensor, dim: int, index: Tensor) -> Index:
    axis, index = as_axis(dim, input.ndim), atleast_1d(index)
    too_long = any(wanted > n for wanted, n in zip(replaced(index.shape, axis), replaced(input.shape, axis)))
    if index.ndim != input.ndim or too_long:
        raise RuntimeError(
            f"{name} needs an index with as many dimensions as the input, and no longer in any but dimension "
            f"{dim}. Got index {list(index.shape)} for input {list(input.shape)}; unsqueeze() may help."
        )
    return mesh(_checked(name, input, axis, index, RuntimeError), axis)


@op
def gather(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """Pick one element for each index. With `dim=1`, `out[i, j] = input[i, index[i, j]]`."""
    input = atleast_1d(input)
    picked = GATHER.apply(input, _mesh_for("gather", input, dim, index))
    return picked if index.ndim else picked.reshape(())


GATHER = picking("gather", pick=pick_at)


@op
def take_along_dim(input: Tensor, indices: Tensor, dim: int | None = None) -> Tensor:
    """`gather`, with broadcasting in the other dimensions. Along a `dim`, a negative index counts from the end."""
    if dim is None:
        return gather(input.flatten(), 0, indices.flatten())
    axis = as_axis(dim, input.ndim)
    indices = indices.where(indices >= 0, indices + input.size(axis))
    shape = broadcast_shapes(replaced(input.shape, axis, 1), replaced(indices.shape, axis, 1))
    return gather(input.expand(replaced(shape, axis, -1)), axis, indices.expand(replaced(shape, axis, -1)))


@op
def take(input: Tensor, index: Tensor) -> Tensor:
    """Pick elements as if the input were flat."""
    return printed_as(input.flatten()[index.flatten()].reshape(index.shape), "TakeBackward0")


def _source_for(input: Tensor, index: Tensor, src: Any) -> Any:
    if not is_tensor(src):
        return src
    backend.common_device("scatter", [input.raw, src.raw])
    index, src = atleast_1d(index), atleast_1d(src)
    if src.dtype is not input.dtype or src.ndim != index.ndim or any(map(int.__lt__, src.shape, index.shape)):
        raise RuntimeError(
            f"scatter needs a source of {input.dtype} that is at least as large as the index, "
            f"{list(index.shape)}, but got {src.dtype} of shape {list(src.shape)}."
        )
    return src if src.shape == index.shape else src[tuple(map(slice, index.shape))]


@op
def scatter(
    input: Tensor, dim: int, index: Tensor, src: Operand | None = None, *, value: Number | None = None
) -> Tensor:
    """A copy with values written in. With `dim=1`, `out[i, index[i, j]] = src[i, j]`."""
    check_not_both("scatter", src=src is not None, value=value is not None)
    places = _mesh_for("scatter", input, dim, index)
    result = put_(
        input.clone().contiguous(), places, _source_for(input, index, value if src is None else src)
    )
    return printed_as(result, "ScatterBackward0" if is_tensor(src) else "ScatterBackward1")


@op
def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """`scatter`, but adding, so that values with the same index all count."""
    added = SPREAD.apply(
        _source_for(input, index, src), _mesh_for("scatter_add", input, dim, index), input.raw.shape
    )
    return printed_as(input + added, "ScatterAddBackward0")


@op
def scatter_reduce(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    """`scatter`, with the values that share an index combined by "sum" or "mean"."""
    if reduce not in ("sum", "mean"):
        raise NotImplementedError(f'scatter_reduce offers "sum" and "mean", not {reduce!r}.')
    arrivals = input.new_zeros(input.shape).scatter_add(dim, index, src.new_ones(index.shape))
    total = (input if include_self else input.masked_fill(arrivals > 0, 0)).scatter_add(dim, index, src)
    if reduce == "sum":
        return total
    count = (arrivals + include_self).clamp(min=1)
    return total / count if input.is_floating_point() else total // count


def _slices_at(name: str, input: Tensor, dim: int, index: Tensor, source: Tensor | None = None) -> Index:
    axis = as_axis(dim, input.ndim)
    if index.ndim > 1:
        raise IndexError(f"{name} takes a vector of indices, not shape {list(index.shape)}.")
    shape = replaced(input.shape, axis, index.numel())
    if source is not None and (source.shape, source.dtype) != (shape, input.dtype):
        raise RuntimeError(
            f"{name} needs a source of {input.dtype} and shape {list(shape)}, one slice for each index, "
            f"but got {source.dtype} of shape {list(source.shape)}."
        )
    backend.common_device(name, [input.raw, (input if source is None else source).raw])
    return along(axis, _checked(name, input, axis, atleast_1d(index), IndexError))


@op
def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """The slices at the given indices along a dimension."""
    if not input.ndim:
        return index_select(input[None], dim, index).reshape(())
    return INDEX_SELECT.apply(input, _slices_at("index_select", input, dim, index))


INDEX_SELECT = picking("index_select", pick=pick_at)


@op
def index_add(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Number = 1) -> Tensor:
    """A copy with each slice of `source` added at its index."""
    added = SPREAD.apply(source, _slices_at("index_add", input, dim, index, source), input.raw.shape)
    return printed_as(input.add(added, alpha=alpha), "IndexAddBackward0")


@op
def index_copy(input: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    """A copy with each slice of `source` written at its index."""
    places = _slices_at("index_copy", input, dim, index, source)
    return printed_as(put_(input.clone(), places, source), "IndexCopyBackward0")


@op
def index_fill(input: Tensor, dim: int, index: Tensor, value: Operand) -> Tensor:
    """A copy with one value throughout the slices at the given indices."""
    places = _slices_at("index_fill", input, dim, index.where(index >= 0, index + input.size(dim)))
    return printed_as(put_(input.clone(), places, value), "IndexFillBackward0")


@op
def masked_select(input: Tensor, mask: Tensor) -> Tensor:
    """A vector of the elements where the mask is true."""
    check_mask("masked_select", mask)
    input, mask = broadcast_tensors(input, mask)
    return printed_as(input[mask], "MaskedSelectBackward0")


@op
def masked_scatter(input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """A copy with the elements of `source`, in order, where the mask is true."""
    check_mask("masked_scatter", mask)
    input, mask = broadcast_tensors(input, mask)
    result = input.clone()
    result[mask] = source.flatten().narrow(0, 0, int(mask.sum()))
    return printed_as(result, "MaskedScatterBackward0")
