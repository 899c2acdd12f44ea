"""Convolution in one, two or three dimensions.

Three primitives share the work, and the derivatives of each are the other two: convolution, its transpose, and
the gradient of its weights. So it can be differentiated any number of times.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from minitorch.backend import Array, Namespace
from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import Rule
from minitorch.engine.side_by_side import SideBySide
from minitorch.kernels import convolution as kernels
from minitorch.kernels.windows import Windows
from minitorch.ops.autocast import autocast_lower
from minitorch.ops.neural.geometry import fit_windows, image_size, per_axis, spelled
from minitorch.ops.public import op
from minitorch.promotion import Promote
from minitorch.shapes import Shape, Sizes

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


@op
def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """`conv2d` for sequences, `(batch, channels, length)`."""
    return _convolve(1, input, weight, bias, stride, padding, dilation, groups)


@op
def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """Slide each filter over images, `(batch, channels, height, width)`, and take its dot product with each window.

    `weight` is `(filters, channels / groups, height, width)`. Windows are `stride` apart and their taps
    `dilation` apart. `padding` adds zeros on every side: "same" adds enough to keep the size, and "valid" none.
    With `groups`, the channels and the filters are dealt into that many separate convolutions.
    """
    return _convolve(2, input, weight, bias, stride, padding, dilation, groups)


@op
def conv3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes | str = 0,
    dilation: Sizes = 1,
    groups: int = 1,
) -> Tensor:
    """`conv2d` for volumes, `(batch, channels, depth, height, width)`."""
    return _convolve(3, input, weight, bias, stride, padding, dilation, groups)


@op
def conv_transpose1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
) -> Tensor:
    """`conv_transpose2d` for sequences."""
    return _transposed(1, input, weight, bias, stride, padding, output_padding, groups, dilation)


@op
def conv_transpose2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
) -> Tensor:
    """Convolution run backwards: each pixel stamps its filters on to a larger image.

    `weight` is `(channels, output channels / groups, height, width)`. A strided convolution shrinks several
    sizes to the same one, and `output_padding` chooses which of them to grow back to.
    """
    return _transposed(2, input, weight, bias, stride, padding, output_padding, groups, dilation)


@op
def conv_transpose3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Sizes = 1,
    padding: Sizes = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
) -> Tensor:
    """`conv_transpose2d` for volumes."""
    return _transposed(3, input, weight, bias, stride, padding, output_padding, groups, dilation)


def _convolve(
    dims: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Sizes,
    padding: Sizes | str,
    dilation: Sizes,
    groups: int,
) -> Tensor:
    name = f"conv{dims}d"
    size, kernel = image_size(name, input, dims), _kernel_of(name, weight, dims, groups)
    _check_channels(name, input, weight, bias, weight.raw.shape[1] * groups, len(weight.raw))
    stride, dilation = per_axis("stride", stride, dims), per_axis("dilation", dilation, dims)
    if padding == "same":
        if max(stride) > 1:
            raise RuntimeError(
                f'padding="same" needs a stride of 1, not {stride}. Give the padding as a number.'
            )
        margins = tuple(gap * (taps - 1) // 2 for taps, gap in zip(kernel, dilation))
        windows = Windows(size, kernel, stride, margins, dilation, counts=size)
    elif isinstance(padding, str) and padding != "valid":
        raise RuntimeError(f'padding must be a number, "same" or "valid", not {padding!r}.')
    else:
        margins = per_axis("padding", 0 if isinstance(padding, str) else padding, dims, least=0)
        windows = fit_windows(name, size, kernel, stride, margins, dilation)
    return _apply(CONVOLUTION, input, weight, bias, windows, groups)


def _transposed(
    dims: int,
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Sizes,
    padding: Sizes,
    output_padding: Sizes,
    groups: int,
    dilation: Sizes,
) -> Tensor:
    name = f"conv_transpose{dims}d"
    counts, kernel = image_size(name, input, dims), _kernel_of(name, weight, dims, groups)
    _check_channels(name, input, weight, bias, len(weight.raw), weight.raw.shape[1] * groups)
    stride, dilation = per_axis("stride", stride, dims), per_axis("dilation", dilation, dims)
    padding = per_axis("padding", padding, dims, least=0)
    extras = per_axis("output_padding", output_padding, dims, least=0)
    if any(extra >= max(step, gap) for extra, step, gap in zip(extras, stride, dilation)):
        raise RuntimeError(
            f"output_padding {extras} must be less than the stride {stride} or the dilation {dilation}."
        )
    windows = Windows((), kernel, stride, padding, dilation, counts)
    size = tuple(
        extent - 2 * margin + extra for extent, margin, extra in zip(windows.extent, padding, extras)
    )
    if min(size) < 1:
        raise RuntimeError(
            f"{name} cuts its padding, {padding}, off each side of the {spelled(windows.extent)} image that it "
            "makes, which leaves nothing. Use less padding."
        )
    return _apply(TRANSPOSED, input, weight, bias, windows._replace(size=size), groups)


def _kernel_of(name: str, weight: Tensor, dims: int, groups: int) -> Shape:
    shape = weight.raw.shape
    if len(shape) != dims + 2 or 0 in shape:
        raise RuntimeError(
            f"{name} needs a weight with {dims + 2} dimensions, none of them empty: two for the channels and "
            f"{dims} for the kernel. This one has shape {list(shape)}."
        )
    if weight.raw.dtype.kind == "b":
        raise RuntimeError(
            f"{name} multiplies and adds, so it cannot work on bools. Convert them with .float()."
        )
    if groups < 1 or shape[0] % groups:
        raise RuntimeError(
            f"A weight of shape {list(shape)} cannot be split into {groups} equal groups of filters."
        )
    return shape[2:]


def _check_channels(
    name: str, input: Tensor, weight: Tensor, bias: Tensor | None, takes: int, gives: int
) -> None:
    shape = input.raw.shape
    channels = shape[1 - weight.raw.ndim]
    if channels != takes:
        if shape[-1] == takes:
            fix = "The channels seem to be last: move them ahead of the image with permute."
        elif len(shape) < weight.raw.ndim and takes == 1:
            fix = "If this is a batch of one-channel images, add the channel with unsqueeze(1)."
        else:
            fix = "A layer's in_channels must equal the out_channels of the one before."
        raise RuntimeError(
            f"{name} with a weight of shape {list(weight.shape)} takes {takes} channels, but the input, of shape "
            f"{list(shape)}, has {channels}. {fix}"
        )
    if bias is not None and bias.raw.shape != (gives,):
        raise RuntimeError(
            f"{name} gives {gives} channels, so the bias must have shape [{gives}], not {list(bias.shape)}."
        )


def _apply(
    primitive: Primitive, input: Tensor, weight: Tensor, bias: Tensor | None, windows: Windows, groups: int
) -> Tensor:
    if input.raw.ndim < weight.raw.ndim:
        return _apply(primitive, input.unsqueeze(0), weight, bias, windows, groups).squeeze(0)
    return primitive.apply(*autocast_lower(input, weight, bias), windows, groups)


# With the channels last, the engine sums over all else as it would for any broadcast.
_BIAS_RULE = Rule("grad, summed over each channel", lambda grad: grad.swapaxes(1, -1))

CONVOLUTION: Primitive = SideBySide(
    "conv",
    lambda xp, input, weight, bias, windows, groups: kernels.convolve(xp, input, weight, bias, windows),
    grad_fn="ConvolutionBackward0",
    promote=Promote.SAME,
    input=Rule(
        "conv_transpose(grad, weight)",
        lambda xp, grad, weight, windows, groups: TRANSPOSED.call(xp, grad, weight, None, windows, groups),
    ),
    weight=Rule(
        "sum of grad * each window of input",
        lambda xp, grad, input, windows, groups: WEIGHT_GRADIENT.call(xp, input, grad, windows, groups),
    ),
    bias=_BIAS_RULE,
)


def _convolve_transposed(
    xp: Namespace, input: Array, weight: Array, bias: Array | None, windows: Windows, groups: int
) -> Array:
    out = kernels.convolve_transposed(xp, input, weight, windows, groups)
    if bias is not None:
        out += bias.reshape(-1, *[1] * len(windows.size))
    return out


TRANSPOSED: Primitive = Primitive(
    "conv_transpose",
    _convolve_transposed,
    grad_fn="ConvolutionBackward0",
    promote=Promote.SAME,
    input=Rule(
        "conv(grad, weight)",
        lambda xp, grad, weight, windows, groups: CONVOLUTION.call(xp, grad, weight, None, windows, groups),
    ),
    weight=Rule(
        "sum of input * each window of grad",
        lambda xp, grad, input, windows, groups: WEIGHT_GRADIENT.call(xp, grad, input, windows, groups),
    ),
    bias=_BIAS_RULE,
)

WEIGHT_GRADIENT: Primitive = Primitive(
    "conv_weight_gradient",
    lambda xp, input, other, windows, groups: kernels.weight_gradient(xp, input, other, windows, groups),
    grad_fn="ConvolutionBackwardBackward0",
    promote=Promote.COMMON,
    input=Rule(
        "conv_transpose(other, grad)",
        lambda xp, grad, other, windows, groups: TRANSPOSED.call(xp, other, grad, None, windows, groups),
    ),
    other=Rule(
        "conv(input, grad)",
        lambda xp, grad, input, windows, groups: CONVOLUTION.call(xp, input, grad, None, windows, groups),
    ),
)
