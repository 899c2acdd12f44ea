"""`own_derivative()`: the student's rule in place of a built-in op's."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from minitorch import backend
from minitorch.backend import Array, Namespace
from minitorch.engine.modes import set_grad_enabled
from minitorch.engine.node import Dropped, Node, Operation
from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import check_unchanged, second_backward_error, values_as_tensors
from minitorch.engine.wrapping import wrap
from minitorch.tensors import Tensor
from minitorch_widgets.base.watching import Watcher, observed_by

OwnRule = Callable[..., Tensor]


@contextmanager
def own_derivative(
    op: str | Callable[..., Any], rule: OwnRule | None = None, /, **rules: OwnRule
) -> Iterator[None]:
    """Use your own derivative for an op, wherever it runs forward inside the block.

        with mw.own_derivative("tanh", lambda grad, out: grad * (1 - out**2)):
            loss = model(x).sum()
        mw.animate_backward(loss)

    A rule asks for tensors by name: `grad`, `out`, or any of the op's arguments. One given alone is for the
    first argument; name the others, as in `other=lambda grad, input: grad * input`. The debugger compares each
    result with the built-in rule's, and opens at the first that differs.
    """
    name = op if isinstance(op, str) else op.__name__
    if rule is None and not rules:
        raise TypeError(f'Give a rule too, as in own_derivative("{name}", lambda grad, input: ...).')
    swapper = Swapper(name, rule, rules)
    with observed_by(swapper):
        yield
    if name not in swapper.seen:
        raise ValueError(
            f"Your derivative was never used: no op called {name!r} was recorded inside the block. "
            f"The ops that were: {', '.join(sorted(swapper.seen)) or 'none'}."
        )


class Swapper(Watcher):
    """Gives each new node of one op a substitute for that op. The op itself, which all threads share, is left."""

    def __init__(self, name: str, first: OwnRule | None, rules: dict[str, OwnRule]) -> None:
        super().__init__()
        self.name, self.first, self.rules = name, first, rules
        self.seen: set[str] = set()
        self.substitutes: dict[Primitive, Substitute] = {}

    def op_ran(self, op: Operation, args: tuple[Any, ...], result: Tensor) -> None:
        super().op_ran(op, args, result)
        node = result._node
        if node is None or not isinstance(op, Primitive):
            return
        self.seen.add(op.name)
        if op.name != self.name or node.op is not op:
            return
        if op not in self.substitutes:
            self.substitutes[op] = Substitute(op, self.first, self.rules)
        node.op = self.substitutes[op]
        # The built-in rule may have needed less than the student's does.
        for at, tensor in [*enumerate(args), (op.out_position, result)]:
            if isinstance(node.values[at], Dropped):
                node.replace(at, tensor.raw, node.versions[at])
                node.holds_large = True


class Substitute(Operation):
    """A built-in op with some of its rules replaced."""

    def __init__(self, original: Primitive, first: OwnRule | None, rules: dict[str, OwnRule]) -> None:
        self.original = original
        self.name, self.grad_fn, self.out_position = original.name, original.grad_fn, original.out_position
        self.operands = original.operands
        operands = [name for at, name in enumerate(original.parameters) if at in original.formulas]
        offered = ["grad", *original.parameters, "out"]
        self.rules: dict[int, tuple[OwnRule, list[str]]] = {}
        if not operands:
            raise ValueError(
                f"{self.name} takes any number of tensors, so its derivative cannot be replaced."
            )
        for name, rule in (({operands[0]: first} if first else {}) | rules).items():
            if name not in operands:
                raise ValueError(f"{self.name} has rules for {' and '.join(operands)}, but not for {name!r}.")
            wanted = list(inspect.signature(rule).parameters)
            if unknown := [each for each in wanted if each not in offered]:
                raise TypeError(
                    f"A rule for {self.name} may ask for {', '.join(offered)}, but not {unknown[0]!r}."
                )
            self.rules[original.positions[name]] = rule, wanted

    def backward(
        self, node: Node, grad: Array, edges: Sequence[Node | None], xp: Namespace
    ) -> list[tuple[int, Array]]:
        if node.released:
            raise second_backward_error(node)
        check_unchanged(node, self.saved(edges))
        sent = self.original.backward(
            node, grad, [None if at in self.rules else e for at, e in enumerate(edges)], xp
        )
        create_graph = xp is not node.xp
        values = values_as_tensors(node) if create_graph else node.values
        given = dict(zip(self.value_names(node), values), grad=grad)
        for position, (rule, wanted) in self.rules.items():
            if (edge := edges[position]) is not None:
                with set_grad_enabled(create_graph), observed_by(None):
                    found = rule(*(as_own_tensor(given[name], node.xp) for name in wanted))
                self.check(found, edge)
                sent.append((position, found if create_graph else found.raw))
        return sorted(sent, key=lambda pair: pair[0])

    def check(self, found: object, edge: Node) -> None:
        if not isinstance(found, Tensor):
            raise TypeError(f"Your rule for {self.name} must return a tensor, not {type(found).__name__}.")
        lengths = zip(reversed(edge.shape), reversed(found.shape))
        if found.ndim < len(edge.shape) or any(own not in (1, given) for own, given in lengths):
            raise RuntimeError(
                f"Your rule for {self.name} returned shape {list(found.shape)}, but a gradient has the shape "
                f"of its value, here {list(edge.shape)}. Is a transpose or a sum missing?"
            )

    def right_answers(self, node: Node, grad: Array) -> dict[int, Array]:
        """What the built-in rules would send for the same incoming gradient."""
        edges = [edge if at in self.rules else None for at, edge in enumerate(node.edges)]
        return dict(self.original.backward(node, grad, edges, node.xp))

    def saved(self, edges: Sequence[Node | None]) -> Collection[int]:
        wanted = {name for at, (_, names) in self.rules.items() if edges[at] for name in names} - {"grad"}
        return {*self.original.saved(edges), *(self.original.positions[name] for name in wanted)}

    def value_names(self, node: Node) -> list[str]:
        return self.original.value_names(node)

    def formula(self, position: int) -> str:
        if position not in self.rules:
            return self.original.formula(position)
        return f"your_rule({', '.join(self.rules[position][1])})"


def as_own_tensor(value: Any, xp: Namespace) -> Any:
    """An array as a tensor with memory of its own, since a student's rule may well write `grad *= ...`."""
    if isinstance(value, Tensor):
        return value.clone()
    return wrap(xp.array(value)) if hasattr(value, "dtype") and backend.is_array(xp.asarray(value)) else value
