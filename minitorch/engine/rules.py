"""Derivative rules, and the checks on the values that they read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import Any

from minitorch import backend
from minitorch.backend import Namespace
from minitorch.engine.node import Node
from minitorch.engine.wrapping import wrap
from minitorch.kernels.blocked import by_elements

# Rules pick their arguments from the tuple `(xp, grad, shape, *node.values)`. Joint rules get `needs` for `shape`.
_GIVEN = {"xp": 0, "grad": 1, "shape": 2, "needs": 2}


def parameter_names(function: Callable[..., Any]) -> tuple[str, ...]:
    return function.__code__.co_varnames[: function.__code__.co_argcount]


class Rule:
    """How the gradient of an op's result becomes the gradient of one argument.

    `formula` is for people, and `compute` does the work. It asks for what it needs by name:

    - `grad`, the gradient of the result, and `out`, the result;
    - any argument of the op's forward function, or any intermediate that it keeps;
    - `shape`, that of the argument whose gradient this is;
    - `xp`: NumPy or CuPy, to go with raw arrays. Under `create_graph` the values are tensors and `xp` is a
      differentiable namespace, so the same rule gives a gradient with a graph of its own.

    Only what a rule names is saved for backward, and it must write to none of it. The engine undoes any
    broadcast, and casts the gradient to the argument's type.
    """

    def __init__(self, formula: str, compute: Callable[..., Any]) -> None:
        self.formula = formula
        self.compute = compute

    def bound(self, positions: dict[str, int]) -> BoundRule:
        return BoundRule(self.compute, positions)

    def fused(self, name: str, positions: dict[str, int]) -> BoundRule:
        rule = self.bound(positions)
        rule.compute = in_one_kernel(f"{name}_gradient", self.compute)
        return rule


def in_one_kernel(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """For a GPU, an element-wise rule with all its steps fused. It is called as before."""
    takes_xp = parameter_names(function)[0] == "xp"

    def formula(xp: Namespace, *values: Any) -> Any:
        return function(xp, *values) if takes_xp else function(*values)

    formula.__name__ = name
    return lambda *args: by_elements(formula, *args[takes_xp:])


class BoundRule:
    """A rule that has been told where, among a node's values, to find the names that it asks for."""

    def __init__(self, compute: Callable[..., Any], positions: dict[str, int]) -> None:
        names = parameter_names(compute)
        slots = _GIVEN | {name: at + 3 if at >= 0 else at for name, at in positions.items()}
        first, *others = (slots[name] for name in names)
        self.compute = compute
        self.slots = [slots[name] for name in names if name in positions]
        self.reads = {positions[name] for name in names if name in positions}
        # Given one index, itemgetter would return the item itself and not a tuple of one.
        self.pick = itemgetter(first, *others) if others else itemgetter(slice(first, first + 1 or None))


def check_unchanged(node: Node, positions: Iterable[int]) -> None:
    """Refuse to compute a gradient from a value that has been overwritten."""
    for position in positions:
        if node.changed_since(position):
            role = node.op.value_names(node)[position]
            raise RuntimeError(
                f"A tensor that backward needs was modified by an in-place operation: the "
                f"{'result' if role == 'out' else repr(role)} of {node.op.name}, with shape "
                f"{list(node.values[position].shape)}. Write y = y + 1 and not y += 1 or y.add_(1), or clone() "
                "the tensor first. If it is a weight, call backward() before optimizer.step()."
            )


def second_backward_error(node: Node) -> RuntimeError:
    return RuntimeError(
        f"Cannot go backward through the graph a second time: the values that {node.op.name} saved were freed "
        "by the first backward(). Compute the loss again, detach() any state that is carried from one step "
        "to the next, or pass retain_graph=True the first time."
    )


def values_as_tensors(node: Node) -> list[Any]:
    """A node's values as tensors that have their histories, for `create_graph`."""
    histories = [*node.edges, node] + [None] * (-1 - node.op.out_position)
    return [
        wrap(value, history, version) if backend.is_array(value) else value
        for value, history, version in zip(node.values, histories, node.versions)
    ]
