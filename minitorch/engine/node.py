"""The computation graph: one node for each operation that led to a tensor, and one for each leaf.

Edges point from a result back to the nodes of its inputs. No node holds a tensor, so the graph has no cycles
and is freed the moment that its last tensor goes.
"""

from __future__ import annotations

import itertools
import weakref
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from minitorch import backend
from minitorch.backend import ARRAY_TYPES, Array, Namespace
from minitorch.shapes import Shape

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor

# Nodes keep arrays of up to this many elements even when backward does not need them, for the widgets to show.
SMALL = 4096


class Clock:
    """Nodes and in-place writes are stamped from one clock, so that any two can be put in order."""

    def __init__(self) -> None:
        self.tick = itertools.count(1).__next__
        self.last_write = 0


clock = Clock()
tick = clock.tick


class Version:
    """The record of in-place writes to one piece of memory, shared by every view of it."""

    count = 0
    written_at = 0
    # The latest write through `.data`. Backward ignores it, as PyTorch's does; the widgets do not.
    bypassed_at = 0

    @property
    def owner(self) -> Version:
        """The version of the tensor whose memory this is."""
        return self

    def bump(self) -> None:
        self.count += 1
        self.written_at = clock.last_write = tick()


class Bypass(Version):
    """The version of a tensor's `.data`, whose writes are noted on the tensor but do not count against it."""

    def __init__(self, version: Version) -> None:
        self._owner = version.owner

    @property
    def owner(self) -> Version:
        return self._owner

    def bump(self) -> None:
        super().bump()
        self._owner.bypassed_at = self.written_at


class Dropped:
    """Stands where a node held a large array that it no longer needs."""

    __slots__ = ("dtype", "shape")

    def __init__(self, array: Array) -> None:
        self.shape: Shape = array.shape
        self.dtype = array.dtype

    def __repr__(self) -> str:
        return f"Dropped(shape={self.shape}, dtype={self.dtype})"


class Operation:
    """What a node knows about the operation that made it. This plain one, which sends nothing on, is a leaf's."""

    name = "leaf"
    grad_fn: str | Callable[[Node], str] = "AccumulateGrad"
    # Where the result is among a node's values. Its arguments come before, any intermediates after.
    out_position = -1

    def backward(
        self, node: Node, grad: Array, edges: Sequence[Node | None], xp: Namespace
    ) -> list[tuple[int, Array]]:
        """For each edge that is not None, its position and the gradient to send along it."""
        return []

    def saved(self, edges: Sequence[Node | None]) -> Collection[int]:
        """The positions of the values that `backward` will read."""
        return ()

    def value_names(self, node: Node) -> list[str]:
        """What the formulas call each of a node's values."""
        return ["out"]

    def formula(self, position: int) -> str:
        """The rule for the edge at this position, in one line for people to read."""
        raise IndexError("A leaf has no edges.")


LEAF = Operation()


class Node:
    """One operation as it ran: its arguments, its result, and where each argument came from."""

    __slots__ = (
        "__weakref__",
        "dtype",
        "edges",
        "grad_fn",
        "holder",
        "holds_large",
        "hooks",
        "made_at",
        "op",
        "released",
        "shape",
        "values",
        "versions",
        "xp",
    )

    def __init__(
        self,
        op: Operation,
        edges: Sequence[Node | None],
        values: Sequence[Any],
        versions: Sequence[Version | None],
        out: Array,
        xp: Namespace,
    ) -> None:
        self.op = op
        self.edges = edges  # For each argument, its node, or None if it needs no gradient.
        self.values = values  # The arguments, then the result: raw arrays, numbers and settings.
        self.versions = versions  # For each value, its version if it is a tensor's memory.
        self.shape: Shape = out.shape
        self.dtype = out.dtype
        self.xp = xp
        self.made_at = tick()
        self.holds_large = False
        self.released = False
        self.grad_fn: str | None = None  # PyTorch's name for this node, where it is not the op's own.
        self.holder: weakref.ref[Tensor] | None = None  # The tensor that keeps this gradient in `.grad`.
        self.hooks: dict[Any, Callable[[Tensor], Tensor | None]] | None = None

    def drop_large(self) -> None:
        """Let go of the large values, but for those that backward has yet to read."""
        values = self.values = list(self.values)
        keep = () if self.released else self.op.saved(self.edges)
        self.holds_large = False
        for position, value in enumerate(values):
            if type(value) in ARRAY_TYPES and value.size > SMALL:
                if position in keep or position - len(values) in keep:
                    self.holds_large = True
                else:
                    values[position] = Dropped(value)

    def replace(self, position: int, value: Any, version: Version | None) -> None:
        """Put another value, with its version, in this position."""
        values, versions = list(self.values), list(self.versions)
        values[position], versions[position] = value, version
        self.values, self.versions = values, versions

    def keeper(self) -> Tensor | None:
        """The tensor that keeps this node's gradient in its `.grad`, if there is one and it is still alive."""
        return None if self.holder is None else self.holder()

    def changed_since(self, position: int) -> bool:
        """Whether the value at this position was written to after this node was made."""
        version = self.versions[position]
        return version is not None and version.written_at > self.made_at


def leaf_node(tensor: Tensor) -> Node:
    """The node at which a leaf's gradient arrives."""
    node = Node(LEAF, [], [tensor.raw], [tensor._writes], tensor.raw, backend.namespace_of(tensor.raw))
    node.holder = weakref.ref(tensor)
    return node


def ancestry(*roots: Node) -> Iterator[Node]:
    """The roots and every node that led to them, each once."""
    seen, pending = set(roots), list(dict.fromkeys(roots))
    while pending:
        node = pending.pop()
        yield node
        for edge in node.edges:
            if edge is not None and edge not in seen:
                seen.add(edge)
                pending.append(edge)
