"""Primitives whose gradients are best found all at once, because they share work."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Sequence
from itertools import compress
from typing import Any

from minitorch.backend import Array, Namespace
from minitorch.engine.backward import gradients_at
from minitorch.engine.node import Node
from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import BoundRule
from minitorch.engine.wrapping import is_tensor


class Joint(Primitive):
    """A primitive with one `backward` function for all its operands.

    `formulas` names the operands, in order, and gives each one's rule for people to read. The name "*" stands
    for the forward function's `*args`. `backward` asks for values by name as a `Rule` does, and may ask for
    `needs`, a bool for each operand. It returns a gradient for each, or None where none is needed.

    A tuned `backward` works only on raw arrays, and reuses intermediates whose own derivatives it does not
    know. Such an op gives `composed`: the same function of the same arguments, built plainly from other ops.
    Under `create_graph`, that is differentiated in its place.
    """

    def __init__(
        self,
        name: str,
        forward: Callable[..., Any],
        *,
        backward: Callable[..., Sequence[Array | None]],
        formulas: dict[str, str],
        composed: Callable[..., Any] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(name, forward, **options)
        self.rule = BoundRule(backward, self.positions)
        self.composed = composed
        self.differentiable, self.elementwise = True, False
        first_extra = len(self.parameters)
        self.formulas = {self.positions.get(name, first_extra): text for name, text in formulas.items()}
        self.fixed_operands = [] if "*" in formulas else sorted(self.formulas)
        self.operands = self.fixed_operands or range(first_extra, sys.maxsize)

    def backward(
        self, node: Node, grad: Array, edges: Sequence[Node | None], xp: Namespace
    ) -> list[tuple[int, Array]]:
        grad, values = self.prepare(node, grad, edges, xp)
        if xp is not node.xp and self.composed is not None:
            return self.backward_composed(self.composed, node, grad, edges, values[: len(edges)])
        positions = self.fixed_operands or range(len(self.parameters), len(edges))
        needs = [edges[at] is not None for at in positions]
        found = self.rule.compute(*self.rule.pick((xp, grad, needs, *values)))
        return list(compress(zip(positions, found), needs))

    @staticmethod
    def backward_composed(
        composed: Callable[..., Any],
        node: Node,
        grad: Array,
        edges: Sequence[Node | None],
        args: Sequence[Any],
    ) -> list[tuple[int, Array]]:
        # Each argument gets a node of its own, since one tensor may have been passed twice.
        args = [arg.clone() if edge and is_tensor(arg) else arg for arg, edge in zip(args, edges)]
        targets = {at: args[at]._node for at, edge in enumerate(edges) if edge}
        found = gradients_at(targets.values(), [(composed(*args)._node, grad)], True, True, observed=False)
        return [(at, found[target]) for at, target in targets.items() if target in found]

    def saved(self, edges: Sequence[Node | None]) -> Collection[int]:
        return self.rule.reads.union(range(len(edges))) if self.composed else self.rule.reads

    def checked(self, edges: Sequence[Node | None], create_graph: bool) -> Collection[int]:
        return self.saved(edges) if create_graph else self.rule.reads

    def formula(self, position: int) -> str:
        return self.formulas[min(position, len(self.parameters))]
