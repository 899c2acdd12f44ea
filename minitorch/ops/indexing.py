"""`tensor[index]` and `tensor[index] = value`, and the ops that make or take such an index."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from minitorch import backend
from minitorch.backend import Array, Namespace
from minitorch.engine.grad_fn import printed_as
from minitorch.engine.gradients import Patch
from minitorch.engine.node import Node
from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import Rule
from minitorch.engine.views import ViewPrimitive
from minitorch.engine.wrapping import is_tensor
from minitorch.engine.writes import apart_from, check_no_overlap, is_recorded, update
from minitorch.kernels.tables import only_axis, spread_at
from minitorch.ops.construction import checked_number
from minitorch.ops.index_parsing import EVERYTHING, Index, check_index, parse
from minitorch.ops.public import op
from minitorch.promotion import is_number
from minitorch.shapes import as_axis

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


def along(axis: int, item: Any) -> Index:
    """The index that applies one item to one axis."""
    return (*[EVERYTHING] * axis, item, ...)


@op
def getitem(input: Tensor, index: Any) -> Tensor:
    """Integers and slices give a view. Lists, tensors and masks give a copy."""
    basic, arrays = parse(index, input.raw)
    if basic is not None:
        input = SLICE.apply(input, basic)
    return input if arrays is None else INDEX.apply(input, arrays)


def _slice_name(node: Node) -> str:
    *_, last = [..., *(item for item in node.values[1] if item is not ... and item != EVERYTHING)]
    if last is ...:
        return "SliceBackward0" if EVERYTHING in node.values[1] else "AliasBackward0"
    return {int: "SelectBackward0", slice: "SliceBackward0"}.get(type(last), "UnsqueezeBackward0")


SLICE = ViewPrimitive(
    "slice",
    lambda xp, input, index: input[index],
    grad_fn=_slice_name,
    explain=check_index,
    input=Rule("grad inside the slice, 0 elsewhere", lambda grad, index: Patch(index, grad)),
)


def _picked(xp: Namespace, input: Array, index: Index) -> Array:
    if (axis := only_axis(index)) is not None and axis < input.ndim and input.flags.c_contiguous:
        return input.take(index[axis], axis)
    return xp.asarray(input[index], order="C")


def picking(name: str, grad_fn: str = "", pick: Callable[..., Array] = _picked) -> Primitive:
    """A primitive that copies out the elements at an index of arrays."""
    back = Rule(
        "grad, added where each was picked",
        lambda xp, grad, shape, index: SPREAD.call(xp, grad, index, shape),
    )
    return Primitive(name, pick, grad_fn=grad_fn, explain=check_index, input=back)


INDEX: Primitive = picking("index")
# The reverse of picking: zeros, with each value added at its index. Those that share an index add up.
SPREAD: Primitive = Primitive(
    "spread",
    lambda xp, values, index, size: spread_at(xp, values, index, size),
    grad_fn="IndexPutBackward0",
    values=Rule("grad at index", lambda xp, grad, index: INDEX.call(xp, grad, index)),
)


@op
def setitem(input: Tensor, index: Any, value: Any) -> None:
    """Write a number, or a tensor that broadcasts to the part picked out."""
    basic, arrays = parse(index, input.raw)
    target = input if basic is None else SLICE.apply(input, basic)
    if isinstance(value, np.ndarray) or not (is_tensor(value) or is_number(value)):
        raise TypeError(f"Cannot assign {type(value).__name__} into a tensor. Wrap it: torch.tensor(value).")
    if arrays is not None:
        put_(target, arrays, value)
    elif is_tensor(value):
        target.copy_(_without_leading_ones(value, target.ndim))
    else:
        target.fill_(value)


def _without_leading_ones(value: Tensor, ndim: int) -> Tensor:
    extra = value.ndim - ndim
    return value.reshape(value.shape[extra:]) if extra > 0 and value.shape[:extra].numel() == 1 else value


def put_(target: Tensor, index: Index, value: Any) -> Tensor:
    """Write at an index of arrays that has been parsed."""
    if not is_tensor(value):
        value = checked_number(value, target.dtype)
    elif value.dtype is not target.dtype and value.numel() != 1:
        raise RuntimeError(
            f"Cannot write {value.dtype} values into a {target.dtype} tensor. Convert with .to()."
        )
    else:
        value = value.to(target)
    if is_recorded((target, value)):
        if is_tensor(value):
            value = _without_leading_ones(value, INDEX.apply(target.detach(), index).ndim)
        return update(target, PUT.apply, index, value)
    check_no_overlap(target)
    backend.turn_to(target.raw)
    _assign(target.raw, index, apart_from(target, value).raw if is_tensor(value) else value)
    target._writes.bump()
    return target


def _assign(array: Array, index: Index, values: Any) -> Array:
    try:
        array[index] = values
    except IndexError:
        check_index(array, index)
        raise
    except (ValueError, TypeError):
        picked = list(array[index].shape)
        raise RuntimeError(
            f"Values of shape {list(values.shape)} do not fit the part picked, {picked}."
        ) from None
    return array


PUT: Primitive = Primitive(
    "put",
    lambda xp, input, index, values: _assign(xp.array(input, order="C"), index, values),
    grad_fn="IndexPutBackward0",
    input=Rule("grad, but 0 where written", lambda xp, grad, index: PUT.call(xp, grad, index, 0)),
    values=Rule("grad where written", lambda xp, grad, index: INDEX.call(xp, grad, index)),
)


@op
def index_put(input: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False) -> Tensor:
    """A copy with `values` written at the indices, or added there."""
    _, index = parse(tuple(each.reshape(1) if each.ndim == 0 else each for each in indices), input.raw)
    assert index is not None
    if not accumulate:
        return put_(input.clone(), index, values)
    picked = INDEX.apply(input.detach(), index)
    return printed_as(
        input + SPREAD.apply(values.to(input.device).expand(picked.shape), index, input.raw.shape),
        "IndexPutBackward0",
    )


@op
def select(input: Tensor, dim: int, index: int) -> Tensor:
    """The view at one index along a dimension."""
    return getitem(input, along(as_axis(dim, input.ndim), index))


@op
def narrow(input: Tensor, dim: int, start: int, length: int) -> Tensor:
    """The view of `length` elements from `start` along a dimension."""
    axis = as_axis(dim, input.ndim)
    size = input.size(axis)
    first = start + size if start < 0 else start
    if not 0 <= first <= first + length <= size:
        kind = RuntimeError if 0 <= first <= size else IndexError
        raise kind(f"{length} elements from {start} on do not fit in dimension {dim}, of length {size}.")
    return getitem(input, along(axis, slice(first, first + length)))


def rows(input: Tensor) -> Iterator[Tensor]:
    """What `for row in tensor` goes through."""
    if not input.ndim:
        raise TypeError("Cannot loop over a 0-d tensor. Use .item() to get its number.")
    return (printed_as(SLICE.apply(input, (i, ...)), "UnbindBackward0") for i in range(len(input)))


@op
def nonzero(input: Tensor, *, as_tuple: bool = False) -> Any:
    """The indices of the elements that are not 0: one row each, or with `as_tuple` one tensor for each dimension."""
    found = NONZERO.apply(input.reshape(1) if as_tuple and not input.ndim else input)
    return tuple(found.T.contiguous()) if as_tuple else found


NONZERO = Primitive("nonzero", lambda xp, input: xp.argwhere(input).copy())


@op
def argwhere(input: Tensor) -> Tensor:
    """`nonzero`, under NumPy's name."""
    return input.nonzero()


@op
def unravel_index(indices: Tensor, shape: Sequence[int]) -> tuple[Tensor, ...]:
    """Indices into a flattened tensor as coordinates in its shape."""
    return tuple(indices // math.prod(shape[axis + 1 :]) % length for axis, length in enumerate(shape))
