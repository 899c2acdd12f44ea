"""Dropout: silencing a random part of a layer in training, so that no unit can lean on another."""

from __future__ import annotations

from typing import TYPE_CHECKING

from minitorch.backend import Array, is_array
from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import Rule
from minitorch.engine.wrapping import wrap
from minitorch.engine.writes import update
from minitorch.ops.fills import draw_like
from minitorch.ops.neural.activations import SELU_ALPHA, SELU_SCALE
from minitorch.ops.public import op

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor

# The value that SELU tends to as its input falls, which is where alpha dropout puts a dropped unit.
SELU_FLOOR = -SELU_ALPHA * SELU_SCALE

DROPOUT = Primitive(
    "dropout",
    lambda xp, input, mask, scale: _masked(input, mask, scale),
    grad_fn="MulBackward0",
    input=Rule("grad * mask / (1 - p)", lambda grad, mask, scale: _masked(grad, mask, scale)),
)


def _masked(values: Array, mask: Array, scale: float) -> Array:
    # A mask of whole channels is converted once, where multiplying would do it for each element.
    result = values * (mask.astype(values.dtype) if is_array(mask) and mask.size < values.size else mask)
    result *= scale
    return result.astype(values.dtype) if result.dtype != values.dtype else result


def _drop(
    input: Tensor, p: float, training: bool, inplace: bool, kept_axes: int | None, alpha: bool
) -> Tensor:
    """Toss one coin for each place along the first `kept_axes` axes, or with None for each element."""
    if not 0 <= p <= 1:
        raise ValueError(f"Dropout's p is the probability of dropping a unit, from 0 to 1, but got {p}.")
    if not training or p == 0 or input.raw.size == 0:
        return input
    if not input.is_floating_point():
        raise RuntimeError(
            f"Dropout scales what it keeps, so it needs floats, not {input.dtype}. Use .float()."
        )
    if p == 1:
        return input.mul_(0) if inplace else input * 0

    units, keep = input.raw, 1 - float(p)
    if kept_axes is not None:
        if input.ndim < kept_axes:
            raise RuntimeError(
                f"Dropping channels needs a shape (batch, channels, ...), not {list(input.shape)}."
            )
        units = input.new_empty(input.shape[:kept_axes] + (1,) * (input.ndim - kept_axes)).raw
    mask = wrap(draw_like(units, None, lambda stream, count: stream.coins(count, keep)))

    def dropped(input: Tensor) -> Tensor:
        if not alpha:
            return DROPOUT.apply(input, mask, 1 / keep)
        scale = (keep * (1 + p * SELU_FLOOR**2)) ** -0.5
        return DROPOUT.apply(input, mask, scale) + (keep - mask.to(input.dtype)) * (scale * SELU_FLOOR)

    return update(input, dropped) if inplace else dropped(input)


@op
def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """Zero each element with probability `p`, and divide the rest by `1 - p` so that the mean is unchanged."""
    return _drop(input, p, training, inplace, kept_axes=None, alpha=False)


@op
def dropout1d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """`dropout` of whole channels, for shape (batch, channels, length) or (channels, length)."""
    if input.ndim not in (2, 3):
        raise RuntimeError(f"dropout1d needs a shape ([batch,] channels, length), not {list(input.shape)}.")
    return _drop(input, p, training, inplace, kept_axes=input.ndim - 1, alpha=False)


@op
def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """`dropout` of whole channels, for shape (batch, channels, height, width).

    Neighbouring pixels say much the same, so dropping single ones would hide little.
    """
    return _drop(input, p, training, inplace, kept_axes=2, alpha=False)


@op
def dropout3d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """`dropout` of whole channels, for shape (batch, channels, depth, height, width), or that with no batch."""
    return _drop(input, p, training, inplace, kept_axes=2 if input.ndim == 5 else 1, alpha=False)


@op
def alpha_dropout(input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False) -> Tensor:
    """Dropout for SELU networks: an input with mean 0 and variance 1 keeps both."""
    return _drop(input, p, training, inplace, kept_axes=None, alpha=True)


@op
def feature_alpha_dropout(
    input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False
) -> Tensor:
    """`alpha_dropout` of whole channels."""
    return _drop(input, p, training, inplace, kept_axes=2, alpha=True)
