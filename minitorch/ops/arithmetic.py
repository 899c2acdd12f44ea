"""Arithmetic on two or more operands, element by element, with broadcasting."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from minitorch.backend import Array, Namespace
from minitorch.engine.grad_fn import printed_as
from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import Rule
from minitorch.engine.wrapping import is_tensor
from minitorch.kernels import division
from minitorch.ops.public import Number, Operand, check_not_both, op
from minitorch.promotion import Promote, is_number

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor

PASS_ON = Rule("grad", lambda grad: grad)
FLAT = Rule("0", lambda xp, grad: xp.zeros_like(grad))


@op
def add(input: Tensor, other: Operand, scaled: Tensor | None = None, *, alpha: Number = 1) -> Tensor:
    """`input + alpha * other`. Many tutorials put the factor first, as in `w.add_(-lr, w.grad)`."""
    return ADD.apply(input, other if scaled is None and alpha == 1 else _times(other, scaled, alpha))


def _times(other: Any, scaled: Tensor | None, alpha: Any) -> Operand:
    if scaled is not None:
        if not is_tensor(scaled) or (is_tensor(other) and other.ndim):
            raise TypeError("add and sub take two tensors. For more, write a + b + c.")
        check_not_both("add or sub", factor=True, alpha=alpha != 1)
        other, alpha = scaled, other
    return other * alpha


ADD: Primitive = Primitive(
    "add",
    lambda xp, input, other: input + other,
    promote=Promote.COMMON,
    input=PASS_ON,
    other=PASS_ON,
)


@op
def sub(input: Tensor, other: Operand, scaled: Tensor | None = None, *, alpha: Number = 1) -> Tensor:
    """`input - alpha * other`."""
    return SUB.apply(input, other if scaled is None and alpha == 1 else _times(other, scaled, alpha))


SUB: Primitive = Primitive(
    "sub",
    lambda xp, input, other: input - other,
    grad_fn=lambda node: "RsubBackward1" if is_number(node.values[0]) else "SubBackward0",
    promote=Promote.COMMON,
    input=PASS_ON,
    other=Rule("-grad", lambda grad: -grad),
)


@op
def mul(input: Tensor, other: Operand) -> Tensor:
    """`input * other`."""
    return MUL.apply(input, other)


MUL: Primitive = Primitive(
    "mul",
    lambda xp, input, other: input * other,
    promote=Promote.COMMON,
    input=Rule("grad * other", lambda grad, other: grad * other),
    other=Rule("grad * input", lambda grad, input: grad * input),
)


@op
def div(input: Tensor, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
    """`input / other`. A `rounding_mode` of "floor" or "trunc" makes the quotient a whole number."""
    if rounding_mode not in (None, "floor", "trunc"):
        raise RuntimeError(f'rounding_mode must be None, "floor" or "trunc", not {rounding_mode!r}.')
    return {None: DIV, "floor": FLOOR_DIVIDE, "trunc": TRUNC_DIVIDE}[rounding_mode].apply(input, other)


DIV: Primitive = Primitive(
    "div",
    lambda xp, input, other: input / other,
    grad_fn=lambda node: "MulBackward0" if is_number(node.values[0]) else "DivBackward0",
    promote=Promote.FLOAT,
    input=Rule("grad / other", lambda grad, other: grad / other),
    other=Rule("-grad * input / other²", lambda grad, input, other: -grad * (input / other / other)),
)


@op
def floor_divide(input: Tensor, other: Operand) -> Tensor:
    """`input // other`: the quotient, rounded down."""
    return FLOOR_DIVIDE.apply(input, other)


def _divisor(xp: Namespace, input: Any, other: Any) -> Any:
    """Integers have no infinity to give, so dividing them by zero is an error."""
    if xp.result_type(input, other).kind != "f" and not (other if is_number(other) else other.all()):
        raise RuntimeError("ZeroDivisionError: an integer was divided by zero. Floats would give inf or nan.")
    return other


def _floor_divide(xp: Namespace, input: Any, other: Any) -> Array:
    return division.floor_divide(xp, input, _divisor(xp, input, other))


def _trunc_divide(xp: Namespace, input: Any, other: Any) -> Array:
    if xp.result_type(input, other).kind == "f":
        return xp.trunc(input / other)
    return (input - xp.fmod(input, _divisor(xp, input, other))) // other


FLOOR_DIVIDE: Primitive = Primitive(
    "floor_divide", _floor_divide, grad_fn="DivBackward2", promote=Promote.COMMON, input=FLAT, other=FLAT
)
TRUNC_DIVIDE = Primitive(
    "trunc_divide", _trunc_divide, grad_fn="DivBackward2", promote=Promote.COMMON, input=FLAT, other=FLAT
)


@op
def remainder(input: Tensor, other: Operand) -> Tensor:
    """`input % other`, which has the sign of `other`."""
    return REMAINDER.apply(input, other)


REMAINDER: Primitive = Primitive(
    "remainder",
    lambda xp, input, other: division.remainder(xp, input, _divisor(xp, input, other)),
    grad_fn=lambda node: f"RemainderBackward{0 if is_number(node.values[1]) else 1}",
    promote=Promote.COMMON,
    input=PASS_ON,
    other=Rule(
        "-grad * (input // other)", lambda xp, grad, input, other: -grad * FLOOR_DIVIDE.call(xp, input, other)
    ),
)


@op
def fmod(input: Tensor, other: Operand) -> Tensor:
    """The remainder that has the sign of `input`, as in C."""
    return FMOD.apply(input, other)


FMOD = Primitive(
    "fmod",
    lambda xp, input, other: xp.fmod(input, _divisor(xp, input, other)),
    grad_fn=lambda node: f"FmodBackward{0 if is_number(node.values[1]) else 1}",
    promote=Promote.COMMON,
    input=PASS_ON,
    other=Rule(
        "-grad * trunc(input / other)", lambda xp, grad, input, other: -grad * xp.trunc(input / other)
    ),
)


@op
def pow(input: Operand, exponent: Operand) -> Tensor:
    """`input ** exponent`."""
    return POW.apply(input, exponent)


def _power(xp: Namespace, input: Any, exponent: Any) -> Array:
    if xp.result_type(input, exponent).kind == "f":
        # The general routine is twenty times slower than these.
        if is_number(exponent) and exponent in (2, 3) and type(input) not in (int, float):
            return input * input if exponent == 2 else input * input * input
        return xp.power(input, exponent)
    if is_number(exponent) and exponent < 0:
        raise RuntimeError(f"Integers cannot be raised to the negative power {exponent}. Use .float() first.")
    # An integer to a negative power is a fraction, which truncates to 0, unless the integer is 1 or -1.
    return xp.power(input, abs(exponent)) * ((exponent >= 0) | (abs(input) == 1))


def _power_by_base(xp: Namespace, grad: Array, input: Array, exponent: Any) -> Array:
    # x⁰ is constant even at x = 0, where the formula would give 0 * inf.
    if not is_number(exponent):
        base = xp.where((exponent == 0) & ((input == 0) | (input != input)), 1, input)
        return grad * exponent * base ** (exponent - 1)
    if exponent == 0:
        return xp.zeros_like(grad)
    return grad * (exponent * (input if exponent == 2 else POW.call(xp, input, exponent - 1)))


def _power_by_exponent(xp: Namespace, grad: Array, input: Any, exponent: Array, out: Array) -> Array:
    # 0 to any positive power is 0, where the formula would give 0 * -inf.
    if is_number(input) and input > 0:
        return grad * out * math.log(input)
    return grad * out * xp.log(xp.where((input == 0) & (exponent >= 0), 1, input + xp.zeros_like(out)))


POW: Primitive = Primitive(
    "pow",
    _power,
    grad_fn=lambda node: (
        f"PowBackward{0 if is_number(node.values[1]) else 2 if is_number(node.values[0]) else 1}"
    ),
    promote=Promote.COMMON,
    input=Rule("grad * exponent * input^(exponent - 1)", _power_by_base),
    exponent=Rule("grad * out * log(input)", _power_by_exponent),
)


@op
def square(input: Tensor) -> Tensor:
    """`input ** 2`."""
    return POW.apply(input, 2)


@op
def atan2(input: Tensor, other: Tensor) -> Tensor:
    """The angle of the point whose y is `input` and whose x is `other`."""
    return ATAN2.apply(input, other)


def _over_square(xp: Namespace, grad: Array, input: Any, other: Any) -> Array:
    square = input**2 + other**2
    return grad / xp.where(square == 0, math.inf, square)  # The origin has no angle, and gets no gradient.


ATAN2 = Primitive(
    "atan2",
    lambda xp, input, other: xp.arctan2(input, other),
    promote=Promote.FLOAT,
    input=Rule(
        "grad * other / (input² + other²)",
        lambda xp, grad, input, other: other * _over_square(xp, grad, input, other),
    ),
    other=Rule(
        "-grad * input / (input² + other²)",
        lambda xp, grad, input, other: -input * _over_square(xp, grad, input, other),
    ),
)


@op
def hypot(input: Tensor, other: Tensor) -> Tensor:
    """`sqrt(input² + other²)`."""
    return HYPOT.apply(input, other)


HYPOT = Primitive(
    "hypot",
    lambda xp, input, other: xp.hypot(input, other),
    promote=Promote.FLOAT,
    input=Rule("grad * input / out", lambda grad, input, out: grad * input / out),
    other=Rule("grad * other / out", lambda grad, other, out: grad * other / out),
)


@op
def logaddexp(input: Tensor, other: Tensor) -> Tensor:
    """`log(exp(input) + exp(other))`, without overflow."""
    return LOGADDEXP.apply(input, other)


LOGADDEXP = Primitive(
    "logaddexp",
    lambda xp, input, other: xp.logaddexp(input, other),
    promote=Promote.FLOAT,
    input=Rule(
        "grad / (1 + exp(other - input))", lambda xp, grad, input, other: grad / (1 + xp.exp(other - input))
    ),
    other=Rule(
        "grad / (1 + exp(input - other))", lambda xp, grad, input, other: grad / (1 + xp.exp(input - other))
    ),
)


@op
def xlogy(input: Operand, other: Operand) -> Tensor:
    """`input * log(other)`, but 0 wherever `input` is 0."""
    return XLOGY.apply(input, other)


XLOGY = Primitive(
    "xlogy",
    lambda xp, input, other: xp.where((input == 0) & (other == other), 0, input * xp.log(other)),
    promote=Promote.FLOAT,
    input=Rule(
        "grad * log(other)",
        lambda xp, grad, input, other: (
            grad * xp.log(xp.where((input == 0) & (other <= 0), 1, other + xp.zeros_like(grad)))
        ),
    ),
    other=Rule("grad * input / other", lambda grad, input, other: grad * input / other),
)


@op
def lerp(input: Tensor, end: Tensor, weight: Operand) -> Tensor:
    """The point that lies `weight` of the way from `input` to `end`."""
    return printed_as(input + (end - input) * weight, f"LerpBackward{0 if is_number(weight) else 1}")


@op
def addcmul(
    input: Tensor, tensor1: Any, tensor2: Tensor, last: Tensor | None = None, *, value: Number = 1
) -> Tensor:
    """`input + value * tensor1 * tensor2`. As with `add`, the factor may come before the tensors."""
    if last is not None:
        check_not_both("addcmul", factor=True, value=value != 1)
        value, tensor1, tensor2 = tensor1, tensor2, last
    return printed_as(input + value * tensor1 * tensor2, "AddcmulBackward0")


@op
def addcdiv(
    input: Tensor, tensor1: Any, tensor2: Tensor, last: Tensor | None = None, *, value: Number = 1
) -> Tensor:
    """`input + value * tensor1 / tensor2`. As with `add`, the factor may come before the tensors."""
    if last is not None:
        check_not_both("addcdiv", factor=True, value=value != 1)
        value, tensor1, tensor2 = tensor1, tensor2, last
    return printed_as(input + value * tensor1 / tensor2, "AddcdivBackward0")
