"""Adding up the gradients that arrive at a node."""

from __future__ import annotations

from typing import Any

import numpy as np

from minitorch.backend import Array, Namespace
from minitorch.engine.node import Node
from minitorch.engine.wrapping import is_tensor, tensors
from minitorch.kernels.dense import column_sum
from minitorch.kernels.sums import sum_over
from minitorch.shapes import Shape


class Patch:
    """A gradient that is zero outside `index`. A loop over slices would waste its time making all those zeros."""

    # Matching no node, these send a patch down the careful path.
    shape = None
    dtype = None

    def __init__(self, index: Any, values: Array) -> None:
        self.index = index
        self.values = values


class Bundle(dict[int, Array]):
    """The gradients of an operation with several results, by the number of the result."""

    shape = None
    dtype = None


def unbroadcast(grad: Array, shape: Shape) -> Array:
    """Sum a gradient over every axis along which a value of this shape was stretched."""
    if grad.ndim == 2 and shape == grad.shape[1:]:
        return column_sum(grad)  # A bias.
    added = grad.ndim - len(shape)
    axes = (*range(added), *[axis for axis, n in enumerate(shape, added) if n == 1 != grad.shape[axis]])
    return (grad.sum(axes) if is_tensor(grad) else sum_over(grad, axes)).reshape(shape)


def fit(grad: Any, node: Node) -> Array:
    """Give what a rule returned the shape and type of the value that it is the gradient of."""
    if isinstance(grad, Bundle):
        return grad
    xp: Namespace = tensors.traced if is_tensor(grad.values if isinstance(grad, Patch) else grad) else node.xp
    if isinstance(grad, Patch):
        whole = xp.zeros_like(grad.values, shape=node.shape)
        whole[grad.index] = grad.values
        grad = whole
    elif grad.shape != node.shape:
        grad = unbroadcast(grad if grad.itemsize > 2 else xp.astype(grad, np.float32), node.shape)
    return grad if grad.dtype is node.dtype else xp.astype(grad, node.dtype)


def add_to(total: Any, grad: Any, node: Node, ours: bool) -> Any:
    """The sum of two gradients for one node. If the total is `ours`, nobody else sees it and it is reused."""
    if grad.dtype is not node.dtype or grad.shape != node.shape:
        if isinstance(grad, Bundle):
            return Bundle(total | {i: total[i] + each if i in total else each for i, each in grad.items()})
        if is_tensor(total):
            return total + fit(grad, node)
        if isinstance(grad, Patch):
            total = node.xp.asarray(total) if ours else node.xp.array(total)
            total[grad.index] += grad.values
            return total
        grad = fit(grad, node)
    if not ours:
        return total + grad
    total += grad
    return total
