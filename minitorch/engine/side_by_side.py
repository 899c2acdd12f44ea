"""Finding a convolution's two gradients at once, on a thread each. A first reading can skip this file."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from minitorch.backend import Array, Namespace
from minitorch.engine.node import Node
from minitorch.engine.primitive import Primitive
from minitorch.kernels.threads import spread

# With fewer multiplications in each gradient, a thread is not worth waking. With more, each is shared out anyway.
WORTHWHILE = range(1 << 23, 1 << 26)


class SideBySide(Primitive):
    """A primitive of an input and a weight, each element of whose result takes one whole row of the weight."""

    def backward(
        self, node: Node, grad: Array, edges: Sequence[Node | None], xp: Namespace
    ) -> list[tuple[int, Array]]:
        input, weight, *others = edges
        if (
            xp is not np
            or not (input and weight)
            or grad.size * math.prod(weight.shape[1:]) not in WORTHWHILE
        ):
            return super().backward(node, grad, edges, xp)
        halves = [input, None, *[None] * len(others)], [None, weight, *others]
        by_input, the_rest = spread(lambda half: Primitive.backward(self, node, grad, half, xp), halves)
        return by_input + the_rest
