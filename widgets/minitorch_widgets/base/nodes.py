"""Reading the engine's graph, and copying it so that a backward pass can run without changing anything."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from minitorch.backend import Array, Namespace
from minitorch.engine.node import Node, Operation, ancestry, clock


def history(root: Node, most: int) -> list[Node] | None:
    """The nodes that led to the root, oldest first, or None if there are too many."""
    nodes = list(islice(ancestry(root), most + 1))
    return sorted(nodes, key=lambda node: node.made_at) if len(nodes) <= most else None


def written_since(node: Node, at: int) -> bool:
    """Whether a value was written to after its node was made. Unlike backward, this counts writes to `.data`."""
    if clock.last_write < node.made_at or (version := node.versions[at]) is None:
        return False
    return max(version.owner.written_at, version.owner.bypassed_at) > node.made_at


def copied(
    nodes: Sequence[Node],
    op_for: Callable[[Node], Operation],
    values_for: Callable[[Node], Sequence[Any]] = lambda node: node.values,
) -> dict[Node, Node]:
    """A copy of each node, oldest first, that no backward pass has freed and no hook watches."""
    copies: dict[Any, Node] = {}
    for node in nodes:
        edges = [copies.get(edge) for edge in node.edges]
        copies[node] = Node(op_for(node), edges, list(values_for(node)), node.versions, node, node.xp)
        copies[node].made_at = node.made_at
    return copies


class Lost(RuntimeError):
    """A rule needs a value that is no longer what it was."""


class Blocked(Operation):
    """Stands for an op whose rules must not be run."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def backward(
        self, node: Node, grad: Array, edges: Sequence[Node | None], xp: Namespace
    ) -> list[tuple[int, Array]]:
        raise Lost(self.reason)
