"""In-place operations. Each computes its result out of place, as any op does, and then writes it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from minitorch import backend
from minitorch.backend import quiet_context
from minitorch.engine.modes import modes
from minitorch.engine.node import tick
from minitorch.engine.views import WRITE_REGION, Region, node_for, rebase
from minitorch.engine.wrapping import is_tensor, node_of, wrap
from minitorch.promotion import can_cast

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


def is_recorded(args: Iterable[Any]) -> bool:
    """Whether an op on these arguments goes into the graph."""
    if modes.grad_enabled:
        for arg in args:
            if is_tensor(arg) and node_of(arg) is not None:
                return True
    return False


def update(target: Tensor, op: Callable[..., Tensor], *args: Any, **kwargs: Any) -> Tensor:
    """Replace the values of `target` with `op(target, *args, **kwargs)`."""
    if not is_recorded((target, *args, *kwargs.values())):
        result = op(target, *args, **kwargs)
        check_fits(target, result)
        store(target, result.raw)
        return target

    def as_it_was(arg: Any) -> Any:
        # Backward may need the values that are about to be overwritten.
        overwritten = is_tensor(arg) and arg._writes is target._writes
        return wrap(arg.raw.copy(), node_of(arg)) if overwritten else arg

    check_may_record(target)
    backend.turn_to(target.raw)
    result = op(*map(as_it_was, (target, *args)), **{name: as_it_was(arg) for name, arg in kwargs.items()})
    check_fits(target, result)
    result = result.to(target.dtype)
    store(target, result.raw)
    take_history(target, result)
    return target


def update_directly(target: Tensor, write: Callable[[Any, Any], Any], other: Any) -> bool:
    """Try `write(target.raw, other)`, where there is nothing to record, convert or check. Says if it did."""
    raw, operand = target.raw, other.raw if is_tensor(other) else other
    alike = type(operand) is type(raw) and operand.dtype is raw.dtype and operand.shape == raw.shape
    if not (alike or type(operand) in (int, float)) or raw.dtype.char not in "fd":
        return False
    if not backend.may_write(raw, operand) or is_recorded((target, other)):
        return False
    quiet_context().run(write, raw, operand)
    target._writes.bump()
    return True


def apart_from(target: Tensor, source: Tensor) -> Tensor:
    """The source of a write: a copy, if it may overlap the target. A GPU reads and writes in no fixed order."""
    return source.detach().clone() if source._writes is target._writes and source.is_cuda else source


def store(target: Tensor, values: Any, overlap_allowed: bool = False) -> None:
    """Copy raw values into a tensor's memory, and note that it changed."""
    if not overlap_allowed:
        check_no_overlap(target)
    backend.turn_to(target.raw)
    backend.quietly(target.raw.__setitem__, ..., values)
    target._writes.bump()


def take_history(target: Tensor, result: Tensor) -> None:
    """Make the graph say that `target` now holds `result`."""
    node = result._node
    if node is not None and node is not target._node and node.op.out_position < 0:
        # The node's result now lives in the target's memory, where a later write would spoil it.
        at = node.op.out_position
        node.replace(at, target.raw if node.values[at] is result.raw else node.values[at], target._writes)
        node.made_at = tick()
    if target._view is None:
        rebase(target, node)
    else:
        base = target._view.base
        rebase(base, node_for(WRITE_REGION, base, [base, result, Region(base.raw, target.raw)]))


def check_may_record(target: Tensor) -> None:
    node_of(target)
    view = target._view
    owner = target if view is None else view.base
    if owner._node is not None and not owner._node.edges:
        raise RuntimeError(
            f"{'A leaf tensor' if view is None else 'A view of a leaf tensor'} that requires grad (shape "
            f"{list(target.shape)}) cannot be changed in place while operations are recorded. To update a "
            "weight, do it inside `with torch.no_grad():`. Otherwise work on a clone()."
        )
    if view is not None and not view.tracked:
        raise RuntimeError(
            "This view was made under no_grad(), so the graph cannot follow a write to it. "
            "Make the view and write to it both inside no_grad(), or both outside."
        )


def check_fits(target: Tensor, result: Tensor) -> None:
    if result.raw.shape != target.raw.shape:
        raise RuntimeError(
            f"A result of shape {list(result.shape)} cannot be written in place into a tensor of shape "
            f"{list(target.shape)}. Use the form that makes a new tensor: x = x + y, not x += y."
        )
    if type(result.raw) is not type(target.raw):
        raise RuntimeError(
            f"A result on {result.device} cannot be written in place into a tensor on {target.device}. "
            "Move that tensor first with .to(device), or use the form that makes a new one: x = x + y."
        )
    if result.raw.dtype is not target.raw.dtype and not can_cast(result.dtype, target.dtype):
        raise RuntimeError(
            f"A {result.dtype} result cannot be written in place into a {target.dtype} tensor. "
            "Convert the tensor first, as with .float(), or use the form that makes a new one: x = x / 2."
        )


def check_no_overlap(target: Tensor) -> None:
    raw = target.raw
    if 0 in raw.strides and raw.size and any(step == 0 and n > 1 for step, n in zip(raw.strides, raw.shape)):
        raise RuntimeError(
            f"This tensor of shape {list(raw.shape)} was expanded, so several of its elements are one place "
            "in memory and it cannot be written to. clone() it first."
        )


def check_no_partial_overlap(target: Tensor, source: Tensor) -> None:
    """Refuse `x[1:] += x[:-1]`. As in PyTorch, only two stretches of memory that have no gaps are compared."""
    first, second = (
        (each.data_ptr(), each.data_ptr() + each.nbytes, each.stride()) for each in (target, source)
    )
    meet = max(first[0], second[0]) < min(first[1], second[1])
    if meet and first != second and _has_no_gaps(target.raw) and _has_no_gaps(source.raw):
        raise RuntimeError(
            "The values being written share memory with the tensor that they are written to, so some would be "
            "overwritten before they were read. clone() them first."
        )


def _has_no_gaps(raw: Any) -> bool:
    return raw.transpose(backend.memory_order(raw)).flags.c_contiguous
