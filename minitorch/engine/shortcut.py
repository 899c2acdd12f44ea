"""Quicker ways through `Primitive.apply` for the commonest calls of all. A first reading can skip this file.

An element-wise op on small float32 tensors and plain numbers has nothing to convert, share among threads or
refuse. Not looking for any of that saves a third of its time.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import asarray, ndarray

from minitorch.backend import quiet_context
from minitorch.engine.modes import modes
from minitorch.engine.node import SMALL, Node
from minitorch.engine.operands import FLOAT32
from minitorch.engine.primitive import Primitive
from minitorch.engine.wrapping import tensors, wrap

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


class Curve(Primitive):
    """An element-wise primitive of one tensor, which has a rule."""

    def apply(self, input: Any) -> Tensor:
        raw: Any = input.raw if isinstance(input, tensors.Tensor) and not input._view else None
        if type(raw) is not ndarray or raw.dtype is not FLOAT32 or raw.size > SMALL or modes.observer:
            return Primitive.apply(self, input)
        # NumPy's scalars are several times quicker to compute with than its 0-d arrays.
        out = asarray(quiet_context().run(self.forward, np, raw if raw.ndim else raw[()]))
        result = wrap(out)
        if input._node and modes.grad_enabled:
            result._node = Node(self, (input._node,), (raw, out), (input._writes, result._writes), out, np)
        return result


def as_operator(op: Primitive) -> Callable[[Any, Any], Any]:
    """`op.apply(left, right)`, but with the answer NotImplemented for an operand of an unknown type."""

    def the_long_way(left: Any, right: Any) -> Any:
        try:
            return NotImplemented if left is None or right is None else op.apply(left, right)
        except TypeError:
            return NotImplemented

    def the_short_way(left: Any, right: Any) -> Any:
        if isinstance(left, tensors.Tensor):
            a, a_edge, a_version = left.raw, left._node, left._writes
            if type(a) is not ndarray or a.dtype is not FLOAT32 or a.size > SMALL or left._view:
                return the_long_way(left, right)
            x: Any = a if a.ndim else a[()]
        elif type(left) is float or type(left) is int:
            x, a, a_edge, a_version = left, left, None, None
        else:
            return the_long_way(left, right)

        if isinstance(right, tensors.Tensor):
            b, b_edge, b_version = right.raw, right._node, right._writes
            if type(b) is not ndarray or b.dtype is not FLOAT32 or b.size > SMALL or right._view:
                return the_long_way(left, right)
            y: Any = b if b.ndim else b[()]
        elif type(right) is float or type(right) is int:
            y, b, b_edge, b_version = right, right, None, None
        else:
            return the_long_way(left, right)

        if modes.observer:
            return the_long_way(left, right)
        try:
            out = asarray(quiet_context().run(op.forward, np, x, y))
        except ValueError:
            return the_long_way(left, right)  # It will say why the shapes do not broadcast.
        result = wrap(out)
        if (a_edge or b_edge) and modes.grad_enabled:
            versions = a_version, b_version, result._writes
            result._node = Node(op, (a_edge, b_edge), (a, b, out), versions, out, np)
            if out.size > SMALL:
                result._node.drop_large()
        return result

    return the_short_way if op.differentiable else the_long_way
