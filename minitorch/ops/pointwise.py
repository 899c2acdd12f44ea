"""Functions of one tensor, applied to each element."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from minitorch.backend import Array, Namespace
from minitorch.engine.grad_fn import printed_as
from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import Rule
from minitorch.engine.shortcut import Curve
from minitorch.ops.arithmetic import FLAT, PASS_ON
from minitorch.ops.public import op
from minitorch.promotion import Promote

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


def curve(name: str, forward: Callable[..., Array], formula: str, rule: Callable[..., Array]) -> Primitive:
    """A primitive for a function of one real number. Integers become floats first."""
    return Curve(name, forward, promote=Promote.FLOAT, fuse=True, input=Rule(formula, rule))


def staircase(name: str, forward: Callable[..., Array]) -> Primitive:
    """A primitive that rounds. Integers are whole already, and the slope is 0 on every step."""
    return Primitive(
        name,
        lambda xp, input: forward(xp, input) if input.dtype.kind == "f" else input.copy(),
        promote=Promote.COMMON,
        input=FLAT,
    )


@op
def neg(input: Tensor) -> Tensor:
    """`-input`."""
    return NEG.apply(input)


NEG = Curve("neg", lambda xp, input: -input, promote=Promote.COMMON, input=Rule("-grad", lambda grad: -grad))


@op
def abs(input: Tensor) -> Tensor:
    """The size of each element, without its sign."""
    return ABS.apply(input)


ABS = Curve(
    "abs",
    lambda xp, input: xp.abs(input),
    promote=Promote.COMMON,
    input=Rule("grad * sign(input)", lambda xp, grad, input: grad * SIGN.call(xp, input)),
)


@op
def sign(input: Tensor) -> Tensor:
    """1 for a positive element, -1 for a negative one, and otherwise 0."""
    return SIGN.apply(input)


def _sign(xp: Namespace, input: Array) -> Array:
    return input.copy() if input.dtype.kind == "b" else (input > 0).astype(input.dtype) - (input < 0)


SIGN: Primitive = Primitive("sign", _sign, promote=Promote.COMMON, input=FLAT)


@op
def exp(input: Tensor) -> Tensor:
    """e to the power of each element."""
    return EXP.apply(input)


EXP = curve("exp", lambda xp, input: xp.exp(input), "grad * out", lambda grad, out: grad * out)


@op
def exp2(input: Tensor) -> Tensor:
    """2 to the power of each element."""
    return EXP2.apply(input)


EXP2 = curve(
    "exp2",
    lambda xp, input: xp.exp2(input),
    "grad * out * log(2)",
    lambda grad, out: grad * out * math.log(2),
)


@op
def expm1(input: Tensor) -> Tensor:
    """`exp(input) - 1`, accurate near 0."""
    return EXPM1.apply(input)


EXPM1 = curve(
    "expm1", lambda xp, input: xp.expm1(input), "grad * (out + 1)", lambda grad, out: grad * (out + 1)
)


@op
def log(input: Tensor) -> Tensor:
    """The natural logarithm."""
    return LOG.apply(input)


LOG = curve("log", lambda xp, input: xp.log(input), "grad / input", lambda grad, input: grad / input)


@op
def log2(input: Tensor) -> Tensor:
    """The logarithm to base 2."""
    return LOG2.apply(input)


LOG2 = curve(
    "log2",
    lambda xp, input: xp.log2(input),
    "grad / (input * log(2))",
    lambda grad, input: grad / (input * math.log(2)),
)


@op
def log10(input: Tensor) -> Tensor:
    """The logarithm to base 10."""
    return LOG10.apply(input)


LOG10 = curve(
    "log10",
    lambda xp, input: xp.log10(input),
    "grad / (input * log(10))",
    lambda grad, input: grad / (input * math.log(10)),
)


@op
def log1p(input: Tensor) -> Tensor:
    """`log(1 + input)`, accurate near 0."""
    return LOG1P.apply(input)


LOG1P = curve(
    "log1p", lambda xp, input: xp.log1p(input), "grad / (1 + input)", lambda grad, input: grad / (1 + input)
)


@op
def sqrt(input: Tensor) -> Tensor:
    """The square root."""
    return SQRT.apply(input)


SQRT = curve("sqrt", lambda xp, input: xp.sqrt(input), "grad / (2 * out)", lambda grad, out: grad / (2 * out))


@op
def rsqrt(input: Tensor) -> Tensor:
    """`1 / sqrt(input)`."""
    return RSQRT.apply(input)


RSQRT = curve(
    "rsqrt",
    lambda xp, input: 1 / xp.sqrt(input),
    "-grad * out³ / 2",
    lambda grad, out: -0.5 * grad * (out * out * out),
)


@op
def reciprocal(input: Tensor) -> Tensor:
    """`1 / input`."""
    return RECIPROCAL.apply(input)


RECIPROCAL = curve(
    "reciprocal", lambda xp, input: 1 / input, "-grad * out²", lambda grad, out: -grad * (out * out)
)


@op
def sigmoid(input: Tensor) -> Tensor:
    """`1 / (1 + exp(-input))`, which squeezes any number to between 0 and 1."""
    return SIGMOID.apply(input)


SIGMOID = curve(
    "sigmoid",
    lambda xp, input: 1 / (1 + xp.exp(-input)),
    "grad * out * (1 - out)",
    lambda grad, out: (1 - out) * out * grad,
)


@op
def tanh(input: Tensor) -> Tensor:
    """The hyperbolic tangent, which squeezes any number to between -1 and 1."""
    return TANH.apply(input)


TANH = curve(
    "tanh", lambda xp, input: xp.tanh(input), "grad * (1 - out²)", lambda grad, out: (1 - out * out) * grad
)


@op
def sin(input: Tensor) -> Tensor:
    """The sine of angles in radians."""
    return SIN.apply(input)


SIN = curve(
    "sin", lambda xp, input: xp.sin(input), "grad * cos(input)", lambda xp, grad, input: grad * xp.cos(input)
)


@op
def cos(input: Tensor) -> Tensor:
    """The cosine of angles in radians."""
    return COS.apply(input)


COS = curve(
    "cos",
    lambda xp, input: xp.cos(input),
    "-grad * sin(input)",
    lambda xp, grad, input: -grad * xp.sin(input),
)


@op
def tan(input: Tensor) -> Tensor:
    """The tangent of angles in radians."""
    return TAN.apply(input)


TAN = curve(
    "tan", lambda xp, input: xp.tan(input), "grad * (1 + out²)", lambda grad, out: grad * (1 + out * out)
)


@op
def asin(input: Tensor) -> Tensor:
    """The angle whose sine this is."""
    return ASIN.apply(input)


ASIN = curve(
    "asin",
    lambda xp, input: xp.arcsin(input),
    "grad / sqrt(1 - input²)",
    lambda xp, grad, input: grad / xp.sqrt(1 - input**2),
)


@op
def acos(input: Tensor) -> Tensor:
    """The angle whose cosine this is."""
    return ACOS.apply(input)


ACOS = curve(
    "acos",
    lambda xp, input: xp.arccos(input),
    "-grad / sqrt(1 - input²)",
    lambda xp, grad, input: -grad / xp.sqrt(1 - input**2),
)


@op
def atan(input: Tensor) -> Tensor:
    """The angle whose tangent this is."""
    return ATAN.apply(input)


ATAN = curve(
    "atan",
    lambda xp, input: xp.arctan(input),
    "grad / (1 + input²)",
    lambda grad, input: grad / (1 + input**2),
)


@op
def sinh(input: Tensor) -> Tensor:
    """The hyperbolic sine."""
    return SINH.apply(input)


SINH = curve(
    "sinh",
    lambda xp, input: xp.sinh(input),
    "grad * cosh(input)",
    lambda xp, grad, input: grad * xp.cosh(input),
)


@op
def cosh(input: Tensor) -> Tensor:
    """The hyperbolic cosine."""
    return COSH.apply(input)


COSH = curve(
    "cosh",
    lambda xp, input: xp.cosh(input),
    "grad * sinh(input)",
    lambda xp, grad, input: grad * xp.sinh(input),
)


@op
def asinh(input: Tensor) -> Tensor:
    """The inverse of `sinh`."""
    return ASINH.apply(input)


ASINH = curve(
    "asinh",
    lambda xp, input: xp.arcsinh(input),
    "grad / sqrt(input² + 1)",
    lambda xp, grad, input: grad / xp.sqrt(input**2 + 1),
)


@op
def acosh(input: Tensor) -> Tensor:
    """The inverse of `cosh`."""
    return ACOSH.apply(input)


ACOSH = curve(
    "acosh",
    lambda xp, input: xp.arccosh(input),
    "grad / sqrt(input² - 1)",
    lambda xp, grad, input: grad / xp.sqrt(input**2 - 1),
)


@op
def atanh(input: Tensor) -> Tensor:
    """The inverse of `tanh`."""
    return ATANH.apply(input)


ATANH = curve(
    "atanh",
    lambda xp, input: xp.arctanh(input),
    "grad / (1 - input²)",
    lambda grad, input: grad / (1 - input**2),
)


@op
def floor(input: Tensor) -> Tensor:
    """Round down."""
    return FLOOR.apply(input)


FLOOR = staircase("floor", lambda xp, input: xp.floor(input))


@op
def ceil(input: Tensor) -> Tensor:
    """Round up."""
    return CEIL.apply(input)


CEIL = staircase("ceil", lambda xp, input: xp.ceil(input))


@op
def trunc(input: Tensor) -> Tensor:
    """Round towards zero."""
    return TRUNC.apply(input)


TRUNC = staircase("trunc", lambda xp, input: xp.trunc(input))


@op
def round(input: Tensor, *, decimals: int = 0) -> Tensor:
    """Round to the nearest. A half goes to the even neighbour."""
    if decimals == 0:
        return ROUND.apply(input)
    scale = 10.0 ** max(decimals, -decimals)  # Unlike 0.001, 1000 is exact.
    rounded = ROUND.apply(input * scale) / scale if decimals > 0 else ROUND.apply(input / scale) * scale
    return printed_as(rounded, "RoundBackward1")


ROUND = staircase("round", lambda xp, input: xp.rint(input))


@op
def frac(input: Tensor) -> Tensor:
    """The part after the decimal point."""
    return FRAC.apply(input)


FRAC = Primitive("frac", lambda xp, input: input - xp.trunc(input), promote=Promote.SAME_FLOAT, input=PASS_ON)


@op
def logit(input: Tensor, eps: float | None = None) -> Tensor:
    """The inverse of `sigmoid`. With `eps`, the input is first kept that far from 0 and 1."""
    p = input if eps is None else input.clamp(eps, 1 - eps)
    return printed_as(log(p / (1 - p)), "LogitBackward0")


@op
def deg2rad(input: Tensor) -> Tensor:
    """Degrees as radians."""
    return printed_as(input * (math.pi / 180), "Deg2RadBackward0")


@op
def rad2deg(input: Tensor) -> Tensor:
    """Radians as degrees."""
    return printed_as(input * (180 / math.pi), "Rad2DegBackward0")
