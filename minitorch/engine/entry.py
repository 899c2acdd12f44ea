"""The two ways to start a backward pass: `backward`, which fills `.grad`, and `grad`, which returns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from minitorch import backend
from minitorch.backend import ARRAY_TYPES, Array
from minitorch.engine.backward import gradients_at
from minitorch.engine.grad_fn import grad_fn_name, printed_as
from minitorch.engine.modes import set_grad_enabled
from minitorch.engine.node import Node
from minitorch.engine.wrapping import is_tensor, node_of, wrap

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


def backward(
    tensors: Tensor | Sequence[Tensor],
    grad_tensors: Tensor | Sequence[Tensor | None] | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    inputs: Tensor | Iterable[Tensor] | None = None,
) -> None:
    """Add the gradient of `tensors` to the `.grad` of every leaf that led to them, or of `inputs` alone.

    With no `grad_tensors` the pass starts from ones, which for more than one number is the gradient of their sum.
    """
    targets = None if inputs is None else {required_node(each, "An input"): each for each in listed(inputs)}
    seeds = seeds_for(tensors, grad_tensors, create_graph)
    found = gradients_at(targets, seeds, create_graph if retain_graph is None else retain_graph, create_graph)
    # No `.grad` is touched until the whole pass has succeeded.
    taken: set[int] = set()
    for node, gradient in found.items():
        holder = targets[node] if targets else node.keeper()
        if holder is None or holder._node is None:
            continue
        if holder._grad is None:
            holder._grad = private(gradient, node, taken)
        elif create_graph:
            with set_grad_enabled(True):
                holder._grad = holder._grad + gradient
        else:
            backend.turn_to(gradient)
            backend.quietly(holder._grad.raw.__iadd__, gradient)
            holder._grad._writes.bump()


def grad(
    outputs: Tensor | Sequence[Tensor],
    inputs: Tensor | Iterable[Tensor],
    grad_outputs: Tensor | Sequence[Tensor | None] | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    only_inputs: bool = True,
    allow_unused: bool | None = None,
    materialize_grads: bool = False,
) -> tuple[Any, ...]:
    """The gradient of `outputs` with respect to each of `inputs`. No `.grad` is changed."""
    if not only_inputs:
        raise ValueError("grad() finds the gradients of its inputs only. For every leaf's, use backward().")
    inputs = listed(inputs)
    targets = [required_node(each, "An input") for each in inputs]
    seeds = seeds_for(outputs, grad_outputs, create_graph)
    found = gradients_at(targets, seeds, create_graph if retain_graph is None else retain_graph, create_graph)
    results: list[Tensor | None] = []
    taken: set[int] = set()
    for position, (tensor, node) in enumerate(zip(inputs, targets)):
        if node in found:
            results.append(private(found[node], node, taken))
        elif materialize_grads:
            results.append(tensor.new_zeros(tensor.shape, requires_grad=create_graph))
        elif allow_unused:
            results.append(None)
        else:
            raise RuntimeError(
                f"Input {position}, of shape {list(tensor.shape)}, was not used to compute the outputs. "
                "If that is expected, pass allow_unused=True to get None for it."
            )
    return tuple(results)


def listed(tensors: Any) -> list[Any]:
    return [tensors] if is_tensor(tensors) else list(tensors)


def required_node(tensor: Tensor, role: str) -> Node:
    if not is_tensor(tensor):
        raise TypeError(f"{role} must be a tensor, not {type(tensor).__name__}.")
    node = node_of(tensor)
    if node is None:
        raise RuntimeError(
            f"{role} (shape {list(tensor.shape)}) does not require grad and has no grad_fn. Make the leaves "
            "with requires_grad=True, and check that nothing on the way cuts the graph: no_grad(), detach(), "
            ".data, .item(), torch.tensor(...), or a step such as argmax that has no gradient."
        )
    return node


def seeds_for(outputs: Any, gradients: Any, create_graph: bool = False) -> list[tuple[Node, Array]]:
    """The node of each output, with the gradient that it starts from."""
    outputs = listed(outputs)
    gradients = [None] * len(outputs) if gradients is None else listed(gradients)
    if len(gradients) != len(outputs):
        raise RuntimeError(f"There are {len(outputs)} outputs but {len(gradients)} gradients: give one each.")
    seeds = []
    for output, given in zip(outputs, gradients):
        node = required_node(output, "The tensor to differentiate")
        if given is None:
            ones = backend.ones_like(output.raw)
            seeds.append((node, wrap(ones) if create_graph else ones))
        elif not is_tensor(given):
            raise TypeError(f"The starting gradient must be a tensor, not {type(given).__name__}.")
        elif given.shape != output.shape:
            raise RuntimeError(
                f"The starting gradient has shape {list(given.shape)}, but must have that of the tensor "
                f"being differentiated, {list(output.shape)}."
            )
        else:
            given = given.to(output)
            # A view of the array tells `private` that it is not ours to keep.
            seeds.append((node, given if create_graph else given.raw.view()))
    return seeds


def private(gradient: Array, node: Node, taken: set[int]) -> Tensor:
    """A gradient as a tensor whose memory nothing else shares. Addition, for one, sends one array both ways."""
    if node.xp is not np:
        backend.turn_to(gradient)
    owns_memory = type(gradient) in ARRAY_TYPES and gradient.base is None
    if owns_memory and gradient.flags.c_contiguous and id(gradient) not in taken:
        taken.add(id(gradient))
        return wrap(gradient)
    if not is_tensor(gradient):
        return wrap(node.xp.array(gradient, order="C"))
    with set_grad_enabled(True):
        copied = gradient.clone()
    made_by = gradient._node
    return printed_as(copied, grad_fn_name(made_by)) if made_by and made_by.edges else copied
