"""Ops that choose each element from one place or another. The gradient goes to whichever was chosen."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from minitorch import backend, dtypes
from minitorch.backend import Array, Namespace
from minitorch.devices import DeviceLike
from minitorch.engine.grad_fn import printed_as
from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import Rule
from minitorch.engine.wrapping import is_tensor, wrap
from minitorch.kernels.select import clipped, select
from minitorch.ops.construction import checked_number
from minitorch.ops.creation import ones
from minitorch.ops.public import Operand, op
from minitorch.promotion import Promote
from minitorch.shapes import broadcast_shapes

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


def check_mask(name: str, mask: Tensor) -> None:
    """Refuse a mask that is not of bools."""
    if mask.dtype is not dtypes.bool:
        raise RuntimeError(f"{name} needs a mask of bools, not of {mask.dtype}. Use .bool(), or mask == 0.")


def _explain_shapes(*values: Any) -> None:
    broadcast_shapes(*(value.shape for value in values if backend.is_array(value)))


@op
def where(condition: Tensor, input: Operand | None = None, other: Operand | None = None) -> Any:
    """`input` where the condition holds, and `other` elsewhere. With the condition alone, where it holds."""
    if input is None and other is None:
        return condition.nonzero(as_tuple=True)
    check_mask("where", condition)
    return WHERE.apply(condition, input, other)


WHERE: Primitive = Primitive(
    "where",
    lambda xp, condition, input, other: select(xp, condition, input, other),
    promote=Promote.COMMON,
    explain=_explain_shapes,
    input=Rule("grad where condition", lambda xp, grad, condition: WHERE.call(xp, condition, grad, 0)),
    other=Rule("grad where not condition", lambda xp, grad, condition: WHERE.call(xp, condition, 0, grad)),
)


@op
def masked_fill(input: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """A copy with `value` wherever the mask is true."""
    check_mask("masked_fill", mask)
    if is_tensor(value) and value.ndim:
        raise RuntimeError(f"masked_fill takes one value, not shape {list(value.shape)}. Use torch.where.")
    return MASKED_FILL.apply(
        input, mask, value.to(input.dtype) if is_tensor(value) else checked_number(value, input.dtype)
    )


MASKED_FILL = Primitive(
    "masked_fill",
    lambda xp, input, mask, value: xp.asarray(select(xp, mask, value, input), order="C"),
    promote=Promote.COMMON,
    explain=_explain_shapes,
    input=Rule("grad, but 0 where mask", lambda xp, grad, mask: WHERE.call(xp, mask, 0, grad)),
    value=Rule("grad where mask", lambda xp, grad, mask: WHERE.call(xp, mask, grad, 0)),
)


def _share(xp: Namespace, grad: Array, lost: Array, tied: Array) -> Array:
    return WHERE.call(xp, lost, 0, WHERE.call(xp, tied, grad / 2, grad))


@op
def maximum(input: Tensor, other: Tensor) -> Tensor:
    """The larger of each pair. In a tie, each gets half the gradient."""
    return MAXIMUM.apply(input, other)


MAXIMUM = Primitive(
    "maximum",
    lambda xp, input, other: xp.maximum(input, other),
    promote=Promote.COMMON,
    input=Rule(
        "grad where input > other",
        lambda xp, grad, input, other: _share(xp, grad, input < other, input == other),
    ),
    other=Rule(
        "grad where other > input",
        lambda xp, grad, input, other: _share(xp, grad, input > other, input == other),
    ),
)


@op
def minimum(input: Tensor, other: Tensor) -> Tensor:
    """The smaller of each pair. In a tie, each gets half the gradient."""
    return MINIMUM.apply(input, other)


MINIMUM = Primitive(
    "minimum",
    lambda xp, input, other: xp.minimum(input, other),
    promote=Promote.COMMON,
    input=Rule(
        "grad where input < other",
        lambda xp, grad, input, other: _share(xp, grad, input > other, input == other),
    ),
    other=Rule(
        "grad where other < input",
        lambda xp, grad, input, other: _share(xp, grad, input < other, input == other),
    ),
)


@op
def fmax(input: Tensor, other: Tensor) -> Tensor:
    """`maximum`, but a number wins over nan."""
    return where((input >= other) | other.isnan(), input, other)


@op
def fmin(input: Tensor, other: Tensor) -> Tensor:
    """`minimum`, but a number wins over nan."""
    return where((input <= other) | other.isnan(), input, other)


@op
def clamp(input: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """Keep each element between `min` and `max`. Either may be left out."""
    if min is None and max is None:
        raise RuntimeError("clamp needs a min, a max, or both.")
    return CLAMP.apply(input, min, max)


def _clamp_by_input(xp: Namespace, grad: Array, input: Array, min: Any, max: Any) -> Array:
    inside = (True if min is None else input >= min) & (True if max is None else input <= max)
    return WHERE.call(xp, inside, grad, 0)


def _clamp_by_min(xp: Namespace, grad: Array, input: Array, min: Array, max: Any) -> Array:
    return xp.where((input < min) & (True if max is None else min < max), grad, 0)


def _clamp_by_max(xp: Namespace, grad: Array, input: Array, min: Any, max: Array) -> Array:
    return xp.where((input > max) | (False if min is None else min > max), grad, 0)


CLAMP = Primitive(
    "clamp",
    lambda xp, input, min, max: clipped(input, min, max),
    grad_fn=lambda node: "ClampBackward0" if any(node.versions[1:3]) else "ClampBackward1",
    promote=Promote.COMMON,
    input=Rule("grad where min ≤ input ≤ max", _clamp_by_input),
    min=Rule("grad where input < min", _clamp_by_min),
    max=Rule("grad where input > max", _clamp_by_max),
)


@op
def clamp_min(input: Tensor, min: Operand) -> Tensor:
    """Raise each element to at least `min`."""
    return printed_as(clamp(input, min=min), "ClampMinBackward0")


@op
def clamp_max(input: Tensor, max: Operand) -> Tensor:
    """Lower each element to at most `max`."""
    return printed_as(clamp(input, max=max), "ClampMaxBackward0")


@op
def nan_to_num(
    input: Tensor, nan: float | None = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    """Put numbers in place of nan and the infinities: by default, 0 and the largest that the type holds."""
    if not input.is_floating_point():
        return input.clone()
    largest = dtypes.finfo(input.dtype).max
    result = where(input.isnan(), nan or 0.0, input)
    result = where(input.isposinf(), largest if posinf is None else posinf, result)
    return printed_as(
        where(input.isneginf(), -largest if neginf is None else neginf, result), "NanToNumBackward0"
    )


@op
def heaviside(input: Tensor, values: Tensor) -> Tensor:
    """The step function: 0 below zero, 1 above, and `values` at zero."""
    return where(input == 0, values, input > 0)


@op
def copysign(input: Tensor, other: Operand) -> Tensor:
    """The size of `input`, with the sign of `other`."""
    size = input.abs() * 1.0
    return where((other < 0) | (size.new_ones(()) / other < 0), -size, size)  # Only 1 / -0.0 shows its sign.


def _triangle(name: str, input: Tensor, diagonal: int) -> Tensor:
    """A mask of the elements on or below a diagonal of the last two dimensions."""
    if input.ndim < 2:
        raise RuntimeError(f"{name} needs a matrix, or a batch of them, but got shape {list(input.shape)}.")
    return wrap(backend.run_on(input.device, lambda xp: xp.tri(*input.shape[-2:], diagonal, dtype=bool)))


@op
def tril(input: Any, diagonal: Any = 0, device: Any = None, *, requires_grad: bool = False) -> Tensor:
    """The lower triangle of a matrix, with zeros above the given diagonal.

    Given a shape, it makes a triangle of ones: `tril([4, 3])`, or `tril([4, 3], requires_grad, device)`.
    """
    if isinstance(input, (list, tuple)):
        if isinstance(diagonal, bool):
            diagonal, requires_grad = 0, diagonal
        return tril(ones(input, device=device), diagonal).requires_grad_(requires_grad)
    if device is not None or requires_grad:
        raise TypeError("tril takes device and requires_grad only with a shape, not with a tensor.")
    return printed_as(masked_fill(input, ~_triangle("tril", input, diagonal), 0), "TrilBackward0")


@op
def triu(input: Tensor, diagonal: int = 0) -> Tensor:
    """The upper triangle of a matrix, with zeros below the given diagonal."""
    return printed_as(masked_fill(input, _triangle("triu", input, diagonal - 1), 0), "TriuBackward0")


@op
def tril_indices(row: int, col: int, offset: int = 0, *, device: DeviceLike | None = None) -> Tensor:
    """The row numbers and the column numbers of a lower triangle."""
    return ones(row, col, device=device).tril(offset).nonzero().T.contiguous()


@op
def triu_indices(row: int, col: int, offset: int = 0, *, device: DeviceLike | None = None) -> Tensor:
    """The row numbers and the column numbers of an upper triangle."""
    return ones(row, col, device=device).triu(offset).nonzero().T.contiguous()
