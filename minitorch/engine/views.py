"""Views: tensors that share memory with a base, and so must follow it when it is written to."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy import ndarray

from minitorch import backend
from minitorch.backend import Array, Namespace
from minitorch.engine import operands
from minitorch.engine.modes import modes
from minitorch.engine.node import SMALL, Node
from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import Rule
from minitorch.engine.wrapping import wrap
from minitorch.kernels.scatter import add_rows, flat_positions

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


class ViewPrimitive(Primitive):
    """A primitive whose result looks at the memory of its first argument. The others are settings."""

    may_copy = False

    def apply(self, source: Tensor, *settings: Any) -> Tensor:
        """With no arithmetic to do, there are no types or devices to bring together."""
        if source._view:
            source._view.refresh(source)
        raw, edge, parent, recording = source.raw, source._node, source._view, modes.grad_enabled
        xp = np if type(raw) is ndarray else backend.namespace_of(raw)
        try:
            out = self.forward(xp, raw, *settings)
        except (ValueError, TypeError, IndexError) as error:
            raise operands.failure(self, [raw, *settings], error) from None

        if self.may_copy and not _looks_into(out, raw):
            result = wrap(out)
        else:
            result = wrap(out, None, source._writes)
            result._view = (
                View(parent.base, recording and parent.tracked) if parent else View(source, recording)
            )
        if edge and recording:
            nothing = (None,) * len(settings)
            versions = source._writes, *nothing, result._writes
            result._node = Node(self, (edge, *nothing), (raw, *settings, out), versions, out, xp)
            if raw.size > SMALL or out.size > SMALL:
                result._node.drop_large()
        if modes.observer:
            modes.observer.op_ran(self, (source, *settings), result)
        return result


class ViewIfPossible(ViewPrimitive):
    """A primitive that gives a view when the memory layout allows one, and otherwise a copy."""

    may_copy = True


def _looks_into(result: Array, source: Array) -> bool:
    owner = result.base
    return result is source or owner is source or (owner is not None and owner is source.base)


class View:
    """What a view knows of its base, the tensor that first owned the memory."""

    __slots__ = ("base", "base_node", "tracked")

    def __init__(self, base: Tensor, tracked: bool) -> None:
        self.base = base
        self.base_node = base._node
        self.tracked = tracked  # A view made under no_grad takes no part in the graph.

    def refresh(self, view: Tensor) -> None:
        """If the base has a new history, derive the view's own from it afresh."""
        base = self.base
        if base._writes is not view._writes:
            view._view = None  # The base has been given other memory.
        elif base._node is not self.base_node and self.tracked:
            self.base_node = base._node
            node = base._node and node_for(READ_REGION, view, [base, Region(base.raw, view.raw)])
            rebase(view, node)


def node_for(op: Primitive, result: Tensor, args: list[Any]) -> Node:
    """The node that `op` would have recorded, for a result that is in place already."""
    *inputs, region = args
    node = Node(
        op,
        [*(each._node for each in inputs), None],
        [*(each.raw for each in inputs), region, result.raw],
        [*(each._writes for each in inputs), None, result._writes],
        result.raw,
        backend.namespace_of(result.raw),
    )
    node.drop_large()
    return node


def rebase(tensor: Tensor, node: Node | None) -> None:
    """Give a tensor a new history. If it was retaining its gradient, it goes on doing so."""
    if node is not None and tensor._node is not None and tensor._node is not node:
        node.holder, tensor._node.holder = tensor._node.holder, None
    tensor._node = node


class Region:
    """Which elements of a base a view looks at, worked out from where the two lie in memory."""

    def __init__(self, base: Array, view: Array) -> None:
        size = base.itemsize
        self.base_shape, self.base_strides = base.shape, tuple(step // size for step in base.strides)
        self.shape, self.strides = view.shape, tuple(step // size for step in view.strides)
        self.offset = (backend.address_of(view) - backend.address_of(base)) // size
        self.base_in_order = base.flags.c_contiguous

    def indices(self, xp: Namespace) -> Array:
        """For each element of the view, its index in the flattened base."""
        in_memory = flat_positions(xp, self.shape, self.strides, self.offset)
        if self.base_in_order:
            return in_memory
        span = 1 + sum((length - 1) * step for length, step in zip(self.base_shape, self.base_strides))
        index_at = xp.empty(span, in_memory.dtype)
        base_in_memory = flat_positions(xp, self.base_shape, self.base_strides).reshape(-1)
        index_at[base_in_memory] = xp.arange(base_in_memory.size)
        return index_at[in_memory]

    def __repr__(self) -> str:
        return f"region of shape {list(self.shape)}"


def _spread(xp: Namespace, values: Array, region: Region) -> Array:
    return add_rows(xp, region.indices(xp), values, math.prod(region.base_shape)).reshape(region.base_shape)


def _written(xp: Namespace, base: Array, values: Array, region: Region) -> Array:
    result = xp.array(base, order="C")
    result.reshape(-1)[region.indices(xp)] = values
    return result


READ_REGION: Primitive = Primitive(
    "view",
    lambda xp, base, region: base.reshape(-1)[region.indices(xp)],
    grad_fn="AsStridedBackward0",
    base=Rule(
        "grad inside the view, 0 elsewhere", lambda xp, grad, region: SPREAD_REGION.call(xp, grad, region)
    ),
)
SPREAD_REGION: Primitive = Primitive(
    "spread",
    _spread,
    grad_fn="AsStridedScatterBackward0",
    values=Rule("grad inside the view", lambda xp, grad, region: READ_REGION.call(xp, grad, region)),
)
WRITE_REGION: Primitive = Primitive(
    "write",
    _written,
    grad_fn="CopySlices",
    base=Rule("grad, but 0 where written", lambda xp, grad, region: WRITE_REGION.call(xp, grad, 0, region)),
    values=Rule("grad where written", lambda xp, grad, region: READ_REGION.call(xp, grad, region)),
)
