"""The backward pass: one loop that carries gradients from results back to leaves."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from heapq import heappop, heappush
from typing import Any, TypeAlias

import numpy as np

from minitorch.backend import Array, turn_to
from minitorch.engine.gradients import Bundle, add_to, fit
from minitorch.engine.modes import modes, set_grad_enabled
from minitorch.engine.node import Node, ancestry
from minitorch.engine.wrapping import is_tensor, tensors, wrap
from minitorch.kernels.threads import blas_on_one_thread

# A node, its whole gradient, and what its rules sent along each edge (by position) before `fit` was applied.
Step: TypeAlias = tuple[Node, Array, list[tuple[int, Array]]]
Seeds: TypeAlias = Iterable[tuple[Node, Array]]


def walk(
    seeds: Seeds,
    *,
    only: Collection[Node] | None = None,
    create_graph: bool = False,
    release: bool = False,
    run_hooks: bool = False,
) -> Iterator[Step]:
    """Apply the chain rule, yielding a step for each node. With the defaults it changes nothing.

    A node may be visited only when all its gradient has arrived. Whatever used a value was made after it,
    so it is enough to always take the newest node that is waiting.
    """
    arrived: dict[Node, Array] = {}
    summed: set[Node] = set()
    waiting: list[tuple[int, Node]] = []
    # The seeds count as the first gradients to be sent, along edges that lead to the results.
    seeds = list(seeds)
    edges: Any = [node for node, _ in seeds]
    sent = [(position, grad) for position, (_, grad) in enumerate(seeds)]
    while True:
        for position, share in sent:
            target = edges[position]
            fits = share.dtype is target.dtype and share.shape == target.shape
            if target not in arrived:
                arrived[target] = share if fits else fit(share, target)
                heappush(waiting, (-target.made_at, target))
            elif fits and target in summed:
                arrived[target] += share  # We made this sum, so nothing else will see it change.
            else:
                arrived[target] = add_to(arrived[target], share, target, target in summed)
                summed.add(target)
        if not waiting:
            return
        node = heappop(waiting)[1]
        grad = arrived.pop(node)
        if node.xp is not np:
            turn_to(grad)
        if node.hooks and run_hooks:
            grad = call_hooks(node, grad)
        edges = node.edges if only is None else [edge if edge in only else None for edge in node.edges]
        sent = node.op.backward(node, grad, edges, tensors.traced if create_graph else node.xp)
        yield node, grad, sent
        if release and sent:
            node.released = True
            if node.holds_large:
                node.drop_large()


def call_hooks(node: Node, grad: Array) -> Array:
    """Show a gradient to the hooks on its tensor, each of which may return another to use in its place."""
    seen = grad.clone() if is_tensor(grad) else wrap(node.xp.array(grad))
    for hook in list((node.hooks or {}).values()):
        replacement = hook(seen)
        if replacement is None:
            continue
        if not is_tensor(replacement) or (replacement.shape, replacement.dtype) != (seen.shape, seen.dtype):
            raise RuntimeError(
                f"A hook must return None, or a tensor like the gradient ({seen.dtype}, shape "
                f"{list(seen.shape)}), but it returned {replacement!r}."
            )
        seen = replacement
    return seen if is_tensor(grad) else seen.raw.copy()


def gradients_at(
    targets: Collection[Node] | None,
    seeds: Seeds,
    retain_graph: bool,
    create_graph: bool,
    observed: bool = True,
) -> dict[Node, Array]:
    """Run a backward pass for real. Returns the gradients at the targets, or else at all that keep a `.grad`."""
    seeds = list(seeds)
    only = None
    if targets is not None:
        targets = set(targets)
        only = leading_to(targets, [node for node, _ in seeds])
    steps = walk(seeds, only=only, create_graph=create_graph, release=not retain_graph, run_hooks=True)
    if observed and modes.observer is not None:
        steps = reported(steps)
    if modes.detect_anomaly:
        steps = map(without_nan, steps)
    with set_grad_enabled(create_graph), np.errstate(all="ignore"), blas_on_one_thread():
        if targets is None:
            return {node: grad for node, grad, _ in steps if node.holder is not None}
        return {node: grad for node, grad, _ in steps if node in targets}


def leading_to(targets: Collection[Node], roots: list[Node]) -> set[Node]:
    """The nodes on some path from a root to a target. No other needs its gradient computed."""
    useful = set(targets)
    for node in sorted(ancestry(*roots), key=lambda node: node.made_at):
        if not useful.isdisjoint(node.edges):
            useful.add(node)
    return useful


def reported(steps: Iterator[Step]) -> Iterator[Step]:
    """The same steps, with the observer told of each."""
    observer = modes.observer
    assert observer is not None
    observer.backward_began()
    try:
        for step in steps:
            observer.backward_stepped(step)
            yield step
    finally:
        observer.backward_ended()


def without_nan(step: Step) -> Step:
    node, _, sent = step
    for position, each in sent:
        grad = fit(each, node.edges[position] or node)
        if not isinstance(grad, Bundle) and (grad != grad).any():
            raise RuntimeError(
                f"The backward step of {node.op.name}, {node.op.formula(position)}, returned nan values. "
                "minitorch_widgets.animate_backward(loss) shows the numbers that went into it."
            )
    return step
