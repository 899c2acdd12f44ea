"""What the ops on images share: reading the arguments that say where windows go, and the resampling primitive."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import Rule
from minitorch.kernels.resampling import resample
from minitorch.kernels.windows import Windows
from minitorch.promotion import Promote
from minitorch.shapes import Shape, Sizes, as_ints

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


AXES = {1: "length", 2: "height, width", 3: "depth, height, width"}


def per_axis(name: str, value: Sizes, dims: int, least: int = 1) -> Shape:
    """Read an argument such as `stride=2` or `stride=(2, 1)` as one number for each axis."""
    if type(value) is int and value >= least:
        return (value,) * dims
    sizes = as_ints([value])
    if len(sizes) not in (1, dims):
        raise RuntimeError(f"{name} must be one number, or one for each of ({AXES[dims]}), not {value}.")
    if min(sizes) < least:
        raise RuntimeError(f"{name} must be at least {least}, not {value}.")
    return sizes * (dims // len(sizes))


def image_size(name: str, input: Tensor, dims: int) -> Shape:
    """The size of the images, once it is known that the input is an image or a batch of them."""
    shape = input.raw.shape
    if len(shape) - dims not in (1, 2):
        fix = "Add a dimension with unsqueeze" if len(shape) <= dims else "Drop a dimension with squeeze"
        raise RuntimeError(
            f"{name} takes (batch, channels, {AXES[dims]}) or (channels, {AXES[dims]}), but the input has "
            f"shape {list(shape)}. {fix}, or reshape it."
        )
    if 0 in shape[-dims:]:
        raise RuntimeError(f"{name} cannot work on the empty images in an input of shape {list(shape)}.")
    return shape[-dims:]


@lru_cache(maxsize=256)
def fit_windows(
    name: str,
    size: Shape,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    dilation: Shape,
    ceil_mode: bool = False,
) -> Windows:
    """As many windows as fit the padded image. With `ceil_mode`, the last may hang over its edge."""
    spans = [gap * (taps - 1) + 1 for taps, gap in zip(kernel, dilation)]
    counts = []
    for length, span, step, margin in zip(size, spans, stride, padding):
        count = (length + 2 * margin - span + (step - 1 if ceil_mode else 0)) // step + 1
        starts_outside = ceil_mode and (count - 1) * step >= length + margin
        counts.append(count - starts_outside)
    if min(counts) < 1:
        padded = [length + 2 * margin for length, margin in zip(size, padding)]
        raise RuntimeError(
            f"The image is too small for {name}: it is {spelled(padded)} with its padding, and the kernel spans "
            f"{spelled(spans)}. Earlier layers may have shrunk it. Add padding, or use fewer or smaller windows."
        )
    return Windows(size, kernel, stride, padding, dilation, tuple(counts))


def resampler(name: str, formula: str, promote: Promote) -> Primitive:
    """A primitive that carries out a `Resampling`. It is linear, so its rule is itself, run the other way."""
    primitive: Primitive = Primitive(
        name,
        lambda xp, input, plan: resample(xp, input, plan),
        promote=promote,
        input=Rule(formula, lambda xp, grad, plan: primitive.call(xp, grad, plan.adjoint)),
    )
    return primitive


def spelled(size: Sequence[int]) -> str:
    """A size as an error message writes it, such as "28x28"."""
    return "x".join(map(str, size))
