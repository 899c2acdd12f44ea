"""Deciding which of a graph's values can still be believed, and recovering the large ones that it let go.

Versions note every write but those through NumPy. So each op is run forward again: if it no longer gives the
result that it gave, something has changed. The same run rebuilds dropped values, which are believed only when a
later result that was kept comes out the same.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from minitorch import backend
from minitorch.autograd.function import Call
from minitorch.backend import Array
from minitorch.engine.node import Dropped, Node, Version
from minitorch.engine.primitive import Primitive
from minitorch.engine.views import WRITE_REGION, ViewPrimitive
from minitorch.engine.wrapping import is_tensor, wrap
from minitorch_widgets.base.nodes import written_since
from minitorch_widgets.base.watching import leaving_no_trace
from minitorch_widgets.graph.names import Names
from minitorch_widgets.graph.recorder import NOTES
from minitorch_widgets.graph.substitutes import Substitute
from minitorch_widgets.graph.visits import close

# A GPU need not add in the same order twice.
ROUNDING = 1e-6


class Audit:
    """The state of the values in some nodes, which are given oldest first."""

    def __init__(self, nodes: list[Node], names: Names) -> None:
        self.names = names
        self.results: dict[Node, Array] = {}
        self.reruns: dict[Node, list[Any]] = {}
        self.rebuilt: set[Node] = set()
        self.agreed: set[Node] = set()
        self.failed: set[Node] = set()
        ops = [node for node in nodes if node.edges]
        for node in ops:
            self.gather(node)
        for node in ops:
            self.rerun(node)
        for node in reversed(ops):
            # A rebuilt value is as good, or as bad, as the results that were computed from it.
            if node in self.failed or node in self.agreed:
                verdict = self.failed if node in self.failed else self.agreed
                verdict.update(edge for edge in node.edges if edge is not None and edge in self.rebuilt)
        self.agreed -= self.failed
        self.doubted = self.versions_in_doubt()

    def gather(self, node: Node) -> None:
        """Take the results that this node holds: its own, and those of its inputs."""
        if node.op.out_position < 0 and intact(node, node.op.out_position):
            self.results[node] = node.values[node.op.out_position]
        for at, edge in enumerate(node.edges):
            if edge is None or edge in self.results or at >= len(node.values):
                continue
            if intact(node, at):
                self.results[edge] = node.values[at]
            elif not edge.edges and not overwritten(node, at) and edge.versions[0] is node.versions[at]:
                # A leaf that was given other memory, as by `p.data = ...`, has another version.
                self.results[edge] = edge.values[0]

    def argument(self, node: Node, at: int) -> Any:
        """An argument as the op saw it, or a `Dropped` if that is lost."""
        value, edge = node.values[at], node.edges[at]
        if node.versions[at] is None or intact(node, at):
            return value
        found = None
        if edge is not None:
            found = self.results.get(edge)
        elif not overwritten(node, at) and (variable := self.names.holding(node.versions[at], value)):
            found = variable[1].raw
        return Dropped(value) if found is None else found.astype(value.dtype, copy=False)

    def rerun(self, node: Node) -> None:
        op = node.op.original if isinstance(node.op, Substitute) else node.op
        # A Function's forward is the student's code, and may print or count. It runs only to rebuild what was freed.
        has_dropped = any(type(each) is Dropped for each in node.values)
        if not (isinstance(op, Primitive) or (isinstance(op, Call) and node.released and has_dropped)):
            return
        args = [self.argument(node, at) for at in range(len(node.edges))]
        if any(isinstance(arg, Dropped) for arg in args):
            return
        try:
            found = run_primitive(op, args) if isinstance(op, Primitive) else run_function(op, args)
        except (ValueError, IndexError, RuntimeError):
            self.failed.add(node)  # It ran once, so only a changed argument can stop it now.
            return
        if found is None:
            return
        out = node.xp.asarray(found[0])
        if len(args) + len(found) == len(node.values) and has_dropped:
            self.reruns[node] = [*args, out, *found[1:]]
        if node not in self.results:
            self.results[node] = out.astype(node.dtype, copy=False)
            self.rebuilt.add(node)
        elif close(out.astype(self.results[node].dtype, copy=False), self.results[node], ROUNDING):
            self.agreed.add(node)
        else:
            self.failed.add(node)

    def versions_in_doubt(self) -> set[Version | None]:
        """The memory that a failed op touched, unless a sound one shows it to be as it was."""
        suspects = {version for node in self.failed for version in node.versions} - {None}
        for node in self.agreed if suspects else ():
            if computes(node):  # A view agrees with its base whatever is written there.
                suspects.discard(node.versions[node.op.out_position])
                suspects.difference_update(
                    node.versions[at] for at, edge in enumerate(node.edges) if computes(edge)
                )
        return suspects

    def result(self, node: Node) -> Array | None:
        """A node's result, if it can be believed."""
        if node.versions[node.op.out_position] in self.doubted or (
            node in self.rebuilt and node not in self.agreed
        ):
            return None
        return self.results.get(node)

    def changed(self, node: Node, at: int) -> bool:
        """Whether one of a node's values is, or may be, other than it was when the node was made."""
        if overwritten(node, at) or node.versions[at] in self.doubted:
            return True
        note, value = NOTES.get(node), node.values[at]
        if note is None or not 0 <= at < len(note.arguments) or not backend.is_array(value):
            return False
        seen = note.arguments[at]
        return seen is not None and seen.dtype == value.dtype and not seen.shows(value)

    def values(self, node: Node) -> Sequence[Any]:
        """A node's values, with those that it dropped put back where that can be done."""
        return self.reruns[node] if node in self.reruns and node in self.agreed else node.values


def run_primitive(op: Primitive, args: list[Any]) -> list[Array]:
    """An op's result, and then the intermediates that it keeps."""
    found = backend.run_on(backend.common_device(op.name, filter(backend.is_array, args)), op.forward, *args)
    return [*found] if op.keeps else [found]


def run_function(call: Call, args: list[Any]) -> list[Array] | None:
    """The first result of a custom Function, on copies of its arguments; or None if it is random."""

    def run() -> Array:
        returned = call.function.apply(*(wrap(arg.copy()) if backend.is_array(arg) else arg for arg in args))
        results = returned if isinstance(returned, tuple) else [returned]
        return next(each.raw for each in results if is_tensor(each) and each.is_floating_point())

    with leaving_no_trace():
        first, second = run(), run()
    return [first] if close(first, second, ROUNDING) else None


def overwritten(node: Node, at: int) -> bool:
    """Whether an in-place op has replaced a value. A write's own node is made after its base was written to."""
    return written_since(node, at) or (node.op is WRITE_REGION and at == 0)


def intact(node: Node, at: int) -> bool:
    return backend.is_array(node.values[at]) and not overwritten(node, at)


def computes(node: Node | None) -> bool:
    return node is not None and bool(node.edges) and not isinstance(node.op, ViewPrimitive)
