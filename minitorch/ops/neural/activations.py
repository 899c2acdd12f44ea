"""Activation functions: the bends between layers, without which a deep network would be one linear map."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from minitorch.backend import Array, Namespace
from minitorch.engine.grad_fn import printed_as
from minitorch.engine.joint import Joint
from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import Rule
from minitorch.engine.shortcut import Curve
from minitorch.engine.writes import update
from minitorch.kernels import activations as kernels
from minitorch.kernels.blocked import by_elements
from minitorch.kernels.select import leak, select
from minitorch.ops.pointwise import SIGMOID
from minitorch.ops.public import in_place, op
from minitorch.ops.special import erf
from minitorch.promotion import Promote

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor

# The constants with which SELU keeps a mean of 0 and a variance of 1 from layer to layer.
SELU_ALPHA, SELU_SCALE = 1.6732632423543772, 1.0507009873554805


def _activate(function: Callable[..., Tensor], inplace: bool, input: Tensor, *settings: Any) -> Tensor:
    return update(input, function, *settings) if inplace else function(input, *settings)


@op
def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """`max(input, 0)`."""
    return update(input, RELU.apply) if inplace else RELU.apply(input)


RELU = Curve(
    "relu",
    lambda xp, input: kernels.positive_part(xp, input),
    promote=Promote.COMMON,
    input=Rule("grad where out > 0, else 0", kernels.relu_gradient),
)


@op
def leaky_relu(input: Tensor, negative_slope: float = 0.01, inplace: bool = False) -> Tensor:
    """`input` where it is positive, and `negative_slope * input` elsewhere, so that no unit's gradient dies."""
    result = _activate(LEAKY_RELU.apply, inplace, input, float(negative_slope))
    return printed_as(result, "LeakyReluBackward1") if inplace else result


LEAKY_RELU = Primitive(
    "leaky_relu",
    lambda xp, input, slope: (
        xp.maximum(input, input * slope) if 0 < slope <= 1 else leak(xp, input, input, slope)
    ),
    promote=Promote.SAME_FLOAT,
    input=Rule(
        "grad where input > 0, else grad * slope",
        lambda xp, grad, input, slope: leak(xp, grad, input, slope),
    ),
)


@op
def prelu(input: Tensor, weight: Tensor) -> Tensor:
    """`leaky_relu` with a slope that is learned: one in all, or one for each channel (dimension 1)."""
    channels = input.shape[1] if input.ndim > 1 else 1
    if weight.ndim > 1 or weight.numel() not in (1, channels):
        raise RuntimeError(
            f"prelu needs one slope, or one for each of the {channels} channels of an input of shape "
            f"{list(input.shape)}, but its weight has shape {list(weight.shape)}."
        )
    return PRELU.apply(input, weight.reshape((-1, *[1] * (input.ndim - 2)) if input.ndim else ()))


PRELU = Primitive(
    "prelu",
    lambda xp, input, slope: leak(xp, input, input, slope),
    grad_fn="PreluKernelBackward0",
    promote=Promote.SAME_FLOAT,
    input=Rule(
        "grad where input > 0, else grad * slope",
        lambda xp, grad, input, slope: leak(xp, grad, input, slope),
    ),
    slope=Rule(
        "grad * input where input ≤ 0", lambda xp, grad, input: select(xp, input > 0, 0, grad * input)
    ),
)


@op
def rrelu(
    input: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = False, inplace: bool = False
) -> Tensor:
    """`leaky_relu` with a random slope for each element in training, and the average slope otherwise."""
    if lower > upper:
        raise RuntimeError(f"rrelu's lower slope, {lower}, is above its upper one, {upper}.")
    slopes = input.new_full(input.shape, (lower + upper) / 2)
    if training:
        leaking = input <= 0
        slopes[leaking] = slopes[leaking].double().uniform_(lower, upper).to(input.dtype)
    return printed_as(_activate(PRELU.apply, inplace, input, slopes), f"RreluWithNoiseBackward{inplace:d}")


@op
def elu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """`input` where it is positive, and `alpha * (exp(input) - 1)` elsewhere."""
    return printed_as(_activate(ELU.apply, inplace, input, float(alpha), 1.0, 1.0), f"EluBackward{inplace:d}")


@op
def selu(input: Tensor, inplace: bool = False) -> Tensor:
    """`elu`, scaled so that a network keeps its own activations normalised."""
    result = _activate(ELU.apply, inplace, input, SELU_ALPHA * SELU_SCALE, SELU_SCALE, 1.0)
    return printed_as(result, f"EluBackward{inplace:d}")


@op
def celu(input: Tensor, alpha: float = 1.0, inplace: bool = False) -> Tensor:
    """`elu` with `exp(input / alpha)`, which leaves no kink at 0."""
    if alpha == 0:
        raise RuntimeError("celu divides by alpha, so it cannot be 0.")
    result = _activate(ELU.apply, inplace, input, float(alpha), 1.0, 1 / float(alpha))
    return printed_as(result, f"CeluBackward{inplace:d}")


def _elu(xp: Namespace, input: Array, alpha: float, scale: float, rate: float) -> Array:
    return kernels.positive_part(xp, input) * scale + xp.expm1(input.clip(-math.inf, 0.0) * rate) * alpha


def _elu_by_input(xp: Namespace, grad: Array, input: Array, alpha: float, scale: float, rate: float) -> Array:
    positive = input > 0
    below = xp.exp(select(xp, positive, 0, input) * rate) * (alpha * rate)
    return grad * select(xp, positive, scale, below)


ELU = Primitive(
    "elu",
    _elu,
    promote=Promote.SAME_FLOAT,
    input=Rule("grad * scale where input > 0, else grad * alpha * rate * exp(rate * input)", _elu_by_input),
)


@op
def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """`input * Φ(input)`, where Φ is the normal distribution's CDF: a smooth `relu`, used in transformers."""
    if approximate not in ("none", "tanh"):
        raise RuntimeError(f'gelu\'s approximate must be "none" or "tanh", not {approximate!r}.')
    return GELU.apply(input, approximate == "tanh")


def _gelu_composed(input: Tensor, rough: bool) -> Tensor:
    if rough:
        return input * (1 + (kernels.ROUGH[0] * input + kernels.ROUGH[1] * input**3).tanh()) / 2
    return input * (1 + erf(input / math.sqrt(2))) / 2


GELU = Joint(
    "gelu",
    lambda xp, input, rough: by_elements(kernels.gelu, input, rough=rough),
    keeps=("cdf",),
    backward=lambda grad, input, cdf, rough: [
        by_elements(kernels.gelu_gradient, grad, input, cdf, rough=rough)
    ],
    formulas={"input": "grad * (Φ(input) + input * Φ′(input))"},
    composed=_gelu_composed,
    promote=Promote.SAME_FLOAT,
)


@op
def silu(input: Tensor, inplace: bool = False) -> Tensor:
    """`input * sigmoid(input)`, also called swish."""
    return _activate(SILU.apply, inplace, input)


SILU = Joint(
    "silu",
    lambda xp, input: by_elements(kernels.silu, input),
    backward=lambda grad, input: [by_elements(kernels.silu_gradient, grad, input)],
    formulas={"input": "grad * σ(input) * (1 + input * (1 - σ(input)))"},
    composed=lambda input: input * input.sigmoid(),
    promote=Promote.SAME_FLOAT,
)


@op
def softplus(input: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    """`log(1 + exp(beta * input)) / beta`, a smooth `relu`. Where `beta * input > threshold`, just `input`."""
    return SOFTPLUS.apply(input, float(beta), float(threshold))


SOFTPLUS = Primitive(
    "softplus",
    lambda xp, input, beta, threshold: select(
        xp, input * beta > threshold, input, by_elements(kernels.softplus, input * beta) / beta
    ),
    promote=Promote.SAME_FLOAT,
    input=Rule(
        "grad * σ(beta * input)",
        lambda xp, grad, input, beta, threshold: select(
            xp, input * beta > threshold, grad, grad * SIGMOID.call(xp, input * beta)
        ),
    ),
)


@op
def logsigmoid(input: Tensor) -> Tensor:
    """`log(sigmoid(input))`, finite even where the sigmoid rounds to 0."""
    return LOGSIGMOID.apply(input)


LOGSIGMOID = Primitive(
    "logsigmoid",
    lambda xp, input: -by_elements(kernels.softplus, -input),
    grad_fn="LogSigmoidBackward0",
    promote=Promote.SAME_FLOAT,
    input=Rule("grad * σ(-input)", lambda xp, grad, input: grad * SIGMOID.call(xp, -input)),
)


@op
def mish(input: Tensor, inplace: bool = False) -> Tensor:
    """`input * tanh(softplus(input))`."""
    return printed_as(_activate(lambda x: x * softplus(x).tanh(), inplace, input), "MishBackward0")


@op
def softsign(input: Tensor) -> Tensor:
    """`input / (1 + |input|)`."""
    return input / (1 + input.abs())


@op
def glu(input: Tensor, dim: int = -1) -> Tensor:
    """The gated linear unit: the first half along `dim`, times the sigmoid of the second half."""
    if input.ndim == 0 or input.size(dim) % 2:
        raise RuntimeError(
            f"glu halves dimension {dim}, so its length must be even. Got {list(input.shape)}."
        )
    values, gates = input.chunk(2, dim)
    return printed_as(values * gates.sigmoid(), "GluBackward0")


@op
def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Tensor:
    """`input`, held between `min_val` and `max_val`."""
    if min_val > max_val:
        raise ValueError(f"hardtanh's min_val, {min_val}, is above its max_val, {max_val}.")
    return _activate(HARDTANH.apply, inplace, input, float(min_val), float(max_val))


HARDTANH = Primitive(
    "hardtanh",
    lambda xp, input, low, high: input.clip(low, high).astype(input.dtype, copy=False),
    promote=Promote.COMMON,
    input=Rule(
        "grad where low < input < high, else 0",
        lambda xp, grad, input, low, high: select(xp, (input <= low) | (input >= high), 0, grad),
    ),
)


@op
def relu6(input: Tensor, inplace: bool = False) -> Tensor:
    """`relu`, with a ceiling of 6."""
    return hardtanh(input, 0.0, 6.0, inplace)


@op
def hardsigmoid(input: Tensor, inplace: bool = False) -> Tensor:
    """A sigmoid of straight lines: 0 up to -3, and 1 from 3."""
    return _activate(HARDSIGMOID.apply, inplace, input)


HARDSIGMOID = Primitive(
    "hardsigmoid",
    lambda xp, input: (input + 3).clip(0.0, 6.0) / 6,
    promote=Promote.SAME_FLOAT,
    input=Rule(
        "grad / 6 where |input| < 3, else 0", lambda xp, grad, input: select(xp, abs(input) < 3, grad / 6, 0)
    ),
)


@op
def hardswish(input: Tensor, inplace: bool = False) -> Tensor:
    """`input * hardsigmoid(input)`."""
    return _activate(HARDSWISH.apply, inplace, input)


HARDSWISH = Primitive(
    "hardswish",
    lambda xp, input: HARDSIGMOID.call(xp, input) * input,
    promote=Promote.SAME_FLOAT,
    input=Rule(
        "grad * (input / 3 + ½) where |input| < 3; else grad above, and 0 below",
        lambda xp, grad, input: (select(xp, abs(input) < 3, input / 3 + 0.5, 0) + (input >= 3)) * grad,
    ),
)


@op
def threshold(input: Tensor, threshold: float, value: float, inplace: bool = False) -> Tensor:
    """`input` where it is above `threshold`, and `value` elsewhere."""
    result = _activate(lambda x: x.masked_fill(x <= threshold, value), inplace, input)
    return printed_as(result, f"ThresholdBackward{inplace:d}")


@op
def hardshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """0 where `input` is within `lambd` of 0, and `input` elsewhere."""
    return printed_as(input.masked_fill(input.abs() <= lambd, 0), "HardshrinkBackward0")


@op
def softshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """`input`, moved `lambd` towards 0 and no further."""
    if lambd < 0:
        raise RuntimeError(f"softshrink's lambd is a distance, so it cannot be {lambd}.")
    return printed_as(relu(input - lambd) - relu(-input - lambd), "SoftshrinkBackward0")


@op
def tanhshrink(input: Tensor) -> Tensor:
    """`input - tanh(input)`."""
    return input - input.tanh()


relu_ = in_place(relu)
leaky_relu_ = in_place(leaky_relu)
rrelu_ = in_place(rrelu)
elu_ = in_place(elu)
selu_ = in_place(selu)
celu_ = in_place(celu)
hardtanh_ = in_place(hardtanh)
threshold_ = in_place(threshold)
