"""A primitive is an operation with its own derivative. Applying one computes a result and records a node."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import float32, ndarray

from minitorch import backend
from minitorch.backend import ARRAY_TYPES, Array, Namespace, quiet_context
from minitorch.engine import operands
from minitorch.engine.modes import modes
from minitorch.engine.node import SMALL, Node, Operation, Version, clock
from minitorch.engine.operands import FLOAT32
from minitorch.engine.rules import (
    Rule,
    check_unchanged,
    parameter_names,
    second_backward_error,
    values_as_tensors,
)
from minitorch.engine.wrapping import tensors, wrap
from minitorch.kernels.blocked import keeping_layout, run_large
from minitorch.promotion import Promote

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


class Primitive(Operation):
    """An operation on raw arrays, with one rule for each argument that it can send a gradient to.

        MUL = Primitive(
            "mul",
            lambda xp, input, other: input * other,
            promote=Promote.COMMON,
            input=Rule("grad * other", lambda grad, other: grad * other),
            other=Rule("grad * input", lambda grad, input: grad * input),
        )

    `forward` returns a new array, or with `keeps` a tuple of that array and the intermediates so named. The
    operands, which `promote` applies to, are the arguments that have rules; or, if none has, all of them.
    `grad_fn` is PyTorch's name for the node, where that is not "MulBackward0" for "mul", and so on.
    `explain` is given the arguments when `forward` fails, and raises a better error if it can.
    `broadcasts` is False where the operands are promoted together but not paired element by element.
    `fuse` says that the rules use only operators and ufuncs, so that a GPU can run each as one kernel.
    """

    def __init__(
        self,
        name: str,
        forward: Callable[..., Any],
        *,
        grad_fn: str | Callable[[Node], str] = "",
        promote: Promote | None = None,
        keeps: tuple[str, ...] = (),
        explain: Callable[..., object] | None = None,
        broadcasts: bool = True,
        fuse: bool = False,
        **rules: Rule,
    ) -> None:
        self.name, self.forward = name, forward
        self.grad_fn = grad_fn or name.title().replace("_", "") + "Backward0"
        self.promote, self.keeps, self.explain = promote, keeps, explain
        self.parameters = parameter_names(forward)[1:]
        self.out_position = -1 - len(keeps)
        self.positions = {name: at for at, name in enumerate(self.parameters)}
        self.positions |= {name: at for at, name in enumerate(("out", *keeps), self.out_position)}
        self.formulas = {self.positions[name]: rule.formula for name, rule in rules.items()}
        self.rules = [(self.positions[name], rule.bound(self.positions)) for name, rule in rules.items()]
        fused = [(self.positions[at], rule.fused(name, self.positions)) for at, rule in rules.items() if fuse]
        self.gpu_rules = fused or self.rules
        self.differentiable = bool(rules)
        self.operands: Collection[int] = set(self.formulas) or range(len(self.parameters) if promote else 0)
        self.broadcasts = broadcasts and promote in (Promote.COMMON, Promote.FLOAT)
        self.elementwise = self.broadcasts and len(self.operands) == len(self.parameters)
        self.scalar_slots = list({slot for _, rule in self.rules for slot in rule.slots if self.elementwise})

    def apply(self, *args: Any) -> Tensor:
        """Run the op on tensors, and record it if any of them needs a gradient."""
        values: list[Any] = []
        edges: list[Node | None] = []
        versions: list[Version | None] = []
        # The usual case, float32 on the CPU with plain numbers, needs no conversion.
        odd = has_float32 = large = False
        for arg in args:
            if isinstance(arg, tensors.Tensor):
                if arg._view:
                    arg._view.refresh(arg)
                raw = arg.raw
                if type(raw) is not ndarray:
                    odd = True
                elif raw.dtype is FLOAT32:
                    has_float32 = True
                elif self.promote and len(values) in self.operands:
                    odd = True
                if raw.size > SMALL:
                    large = True
                values.append(raw)
                edges.append(arg._node)
                versions.append(arg._writes)
            else:
                if arg is not None and len(values) in self.operands and type(arg) not in (int, float):
                    odd = True
                values.append(arg)
                edges.append(None)
                versions.append(None)

        xp, round_to = np, None
        if odd or (not has_float32 and self.promote):
            xp = backend.common_namespace(self.name, values)
            if xp is not np and (moved := operands.moved(args)):
                return self.apply(*moved)
            round_to = operands.promote(self, values)
        try:
            if xp is not np and self.elementwise:
                out = keeping_layout(self.forward, xp, *values)
            elif large and xp is np and self.promote:
                out = quiet_context().run(run_large, self.forward, self.elementwise, *values)
            else:
                out = quiet_context().run(self.forward, xp, *values)
        except (ValueError, TypeError, IndexError) as error:
            raise operands.failure(self, values, error) from None

        kept: Sequence[Array] = ()
        if self.keeps:
            out, *kept = out
        if type(out) not in ARRAY_TYPES:
            out = xp.asarray(out)  # NumPy turns a 0-d result into a scalar, which cannot be written to.
        result = wrap(operands.rounded(out, round_to) if round_to else out)
        if any(edges) and self.differentiable and modes.grad_enabled:
            values.append(out)
            versions.append(result._writes)
            for each in kept:
                values.append(each)
                versions.append(None)
                large = large or getattr(each, "size", 0) > SMALL
            result._node = Node(self, edges, values, versions, result.raw, xp)
            if large or out.size > SMALL:
                result._node.drop_large()
        if modes.observer:
            modes.observer.op_ran(self, args, result)
        return result

    def call(self, xp: Namespace, *args: Any) -> Array:
        """Run the op inside another op's rule, on raw arrays or on tensors, whichever that rule was given."""
        if xp is tensors.traced:
            return self.apply(*args)
        out = self.forward(xp, *args)
        return out[0] if self.keeps else out

    def backward(
        self, node: Node, grad: Array, edges: Sequence[Node | None], xp: Namespace
    ) -> list[tuple[int, Array]]:
        values, rules = node.values, self.rules
        if xp is not np or node.released or clock.last_write > node.made_at or grad.itemsize == 2:
            grad, values = self.prepare(node, grad, edges, xp)
            rules = rules if xp is np or xp is not node.xp else self.gpu_rules
        given: list[Any] = [xp, grad, None, *values]
        if type(grad) is float32:
            # NumPy multiplies one of its scalars by another ten times faster than by a 0-d array.
            for slot in self.scalar_slots:
                if type(given[slot]) is ndarray:
                    given[slot] = given[slot][()]
        sent = []
        for position, rule in rules:
            if edge := edges[position]:
                given[2] = edge.shape
                sent.append((position, rule.compute(*rule.pick(given))))
        return sent

    def prepare(
        self, node: Node, grad: Array, edges: Sequence[Node | None], xp: Namespace
    ) -> tuple[Array, Sequence[Any]]:
        """The gradient and the values as the rules should see them, if they are still fit to be used."""
        if node.released and any(at in self.operands or node.versions[at] for at in self.saved(edges)):
            raise second_backward_error(node)
        if clock.last_write > node.made_at:
            check_unchanged(node, self.checked(edges, xp is not node.xp))
        if grad.itemsize == 2 and self.promote:
            grad = xp.astype(grad, FLOAT32)
        return grad, node.values if xp is node.xp else values_as_tensors(node)

    def saved(self, edges: Sequence[Node | None]) -> Collection[int]:
        saved: set[int] = set()
        for position, rule in self.rules:
            if edges[position] is not None:
                saved |= rule.reads
        return saved

    def checked(self, edges: Sequence[Node | None], create_graph: bool) -> Collection[int]:
        """The positions of the values that must not have changed."""
        return self.saved(edges)

    def value_names(self, node: Node) -> list[str]:
        extra = [f"input{i}" for i in range(len(node.edges) - len(self.parameters))]
        return [*self.parameters, *extra, "out", *self.keeps]

    def formula(self, position: int) -> str:
        return self.formulas[position]
