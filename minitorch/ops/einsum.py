"""Einstein summation, worked out as a series of matrix products."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple

from minitorch.engine.grad_fn import printed_as
from minitorch.ops.public import op

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor

_TERM = r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*"
_EQUATION = re.compile(rf"{_TERM}(,{_TERM})*(->{_TERM})?")


class Term(NamedTuple):
    """A tensor with a label for each dimension: a letter, or for those under "..." a negative number as text."""

    tensor: Tensor
    labels: list[str]

    def arranged(self, *groups: list[str]) -> Tensor:
        """The tensor with its dimensions in the order of the groups, and each group merged into one."""
        lengths = dict(zip(self.labels, self.tensor.shape))
        order = [self.labels.index(label) for group in groups for label in group]
        moved = self.tensor if order == sorted(order) else self.tensor.permute(order)
        return _reshaped(moved, [math.prod([lengths[label] for label in group]) for group in groups])

    def keeping(self, needed: Collection[str]) -> Term:
        """Sum over every label that is not needed."""
        dims = [at for at, label in enumerate(self.labels) if label not in needed]
        if not dims:
            return self
        return Term(
            self.tensor.sum(dims, dtype=self.tensor.dtype), [each for each in self.labels if each in needed]
        )


def _reshaped(tensor: Tensor, shape: list[int]) -> Tensor:
    return tensor if tensor.shape == tuple(shape) else tensor.reshape(shape)


@op
def einsum(equation: str, *operands: Any) -> Tensor:
    """Multiply tensors with a letter for each dimension, and sum over the letters that the result lacks.

    `einsum("ij,jk->ik", a, b)` is `a @ b`. "..." stands for any number of dimensions, which broadcast.
    """
    tensors = operands[0] if len(operands) == 1 and isinstance(operands[0], (list, tuple)) else operands
    equation = "".join(equation.split())
    inputs, arrow, output = equation.partition("->")
    if not _EQUATION.fullmatch(equation) or inputs.count(",") + 1 != len(tensors):
        raise RuntimeError(
            f'{equation!r} is not an equation for {len(tensors)} tensors, such as "ij,jk->ik" for 2.'
        )
    terms = _stretched([_term(text, tensor) for text, tensor in zip(inputs.split(","), tensors)])

    if not arrow:
        output = "..." + "".join(
            sorted(letter for letter, n in Counter(inputs).items() if n == 1 and letter != ",")
        )
    known = {label for term in terms for label in term.labels}
    wanted = _labels(output, sum(label.startswith("-") for label in known))
    if len(set(wanted)) < len(wanted) or not known.issuperset(wanted):
        raise RuntimeError(
            f"In {equation!r}, each letter of the result must appear there once, and in an input."
        )

    result, *rest = terms
    while rest:
        other, *rest = rest
        result = _contract(result, other, {*wanted, *(label for term in rest for label in term.labels)})
    result = result.keeping(wanted)
    ordered = result.tensor.permute([result.labels.index(label) for label in wanted])
    return printed_as(ordered, "ViewBackward0") if len(terms) > 1 else ordered


def _labels(text: str, hidden: int) -> list[str]:
    before, dots, after = text.partition("...")
    return [*before, *map(str, range(-hidden if dots else 0, 0)), *after]


def _term(text: str, tensor: Tensor) -> Term:
    labels = _labels(text, tensor.ndim - len(text.replace("...", "")))
    if len(labels) != tensor.ndim:
        raise RuntimeError(
            f"{text!r} does not give one letter to each dimension of shape {list(tensor.shape)}."
        )
    # A letter that is used twice asks for the diagonal.
    while repeated := next((label for label in labels if labels.count(label) > 1), None):
        first, second, *_ = (at for at, label in enumerate(labels) if label == repeated)
        if tensor.shape[first] != tensor.shape[second]:
            raise RuntimeError(f"{text!r} uses {repeated!r} for unequal dimensions of {list(tensor.shape)}.")
        tensor = tensor.diagonal(0, first, second)
        labels = [*(label for at, label in enumerate(labels) if at not in (first, second)), repeated]
    return Term(tensor, labels)


def _stretched(terms: list[Term]) -> list[Term]:
    """Broadcast the terms, so that each label has one length."""
    lengths: dict[str, int] = {}
    for tensor, labels in terms:
        for label, length in zip(labels, tensor.shape):
            if length != 1 and lengths.setdefault(label, length) != length:
                shapes = " and ".join(str(list(term.tensor.shape)) for term in terms)
                raise RuntimeError(
                    f"{label!r} has lengths {lengths[label]} and {length}, in shapes {shapes}."
                )
    shapes_wanted = [tuple(lengths.get(label, 1) for label in labels) for _, labels in terms]
    return [
        term if term.tensor.shape == shape else Term(term.tensor.expand(shape), term.labels)
        for term, shape in zip(terms, shapes_wanted)
    ]


def _contract(a: Term, b: Term, needed: set[str]) -> Term:
    """Multiply two terms, summing over the labels that nothing later needs."""
    a, b = a.keeping({*needed, *b.labels}), b.keeping({*needed, *a.labels})
    batch = [label for label in a.labels if label in b.labels and label in needed]
    summed = [label for label in a.labels if label not in needed]
    rows = [label for label in a.labels if label not in b.labels]
    columns = [label for label in b.labels if label not in a.labels]
    stacked = [batch] if batch else []
    left, right = a.arranged(*stacked, rows, summed), b.arranged(*stacked, summed, columns)
    lengths = dict(zip(a.labels + b.labels, a.tensor.shape + b.tensor.shape))
    labels = batch + rows + columns
    product = left @ right if summed else left * right
    return Term(_reshaped(product, [lengths[label] for label in labels]), labels)
