"""The order in which a tensor's elements lie in memory, and copies in a chosen order."""

from __future__ import annotations

from enum import Enum
from typing import TYPE_CHECKING

from minitorch.backend import Array, Namespace, memory_order
from minitorch.engine.primitive import Primitive
from minitorch.kernels.copies import in_row_order
from minitorch.ops.arithmetic import PASS_ON
from minitorch.ops.public import op
from minitorch.shapes import undoing

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


class MemoryFormat(Enum):
    """An order for a tensor's dimensions in memory. It changes speed and strides, never values."""

    contiguous_format = "the last dimension varies fastest"
    channels_last = "dimension 1 of 4 varies fastest"
    channels_last_3d = "dimension 1 of 5 varies fastest"
    preserve_format = "as the input has it"

    def suits(self, ndim: int) -> bool:
        return ndim == {channels_last: 4, channels_last_3d: 5}.get(self, ndim)

    def order_for(self, raw: Array) -> list[int]:
        """The axes, from the slowest to the fastest."""
        axes = list(range(raw.ndim))
        if not self.suits(raw.ndim):
            raise RuntimeError(
                f"{self} means that {self.value}, but this tensor has shape {list(raw.shape)}."
            )
        if self in (channels_last, channels_last_3d):
            return [0, *axes[2:], 1]
        if self is preserve_format and not raw.flags.c_contiguous and 0 not in raw.strides:
            return memory_order(raw)
        return axes

    def __repr__(self) -> str:
        return f"torch.{self.name}"

    __str__ = __repr__


contiguous_format, channels_last, channels_last_3d, preserve_format = MemoryFormat


class Layout(Enum):
    """How elements are stored. Every tensor here is a dense block of memory with strides."""

    strided = "dense"

    __repr__ = __str__ = MemoryFormat.__repr__


strided: Layout = Layout.strided


@op
def clone(input: Tensor, *, memory_format: MemoryFormat = preserve_format) -> Tensor:
    """A copy with memory of its own. Unlike `detach`, it stays in the graph."""
    return CLONE.apply(input, memory_format.order_for(input.raw))


def _clone(xp: Namespace, input: Array, order: list[int]) -> Array:
    if order == sorted(order):
        return in_row_order(input, input.dtype)
    return in_row_order(input.transpose(order), input.dtype).transpose(undoing(order))


CLONE = Primitive("clone", _clone, input=PASS_ON)


@op
def is_contiguous(input: Tensor, memory_format: MemoryFormat = contiguous_format) -> bool:
    """Whether the elements lie in memory in order, with no gaps."""
    if memory_format is contiguous_format:
        return input.raw.flags.c_contiguous
    return (
        memory_format.suits(input.ndim)
        and input.raw.transpose(memory_format.order_for(input.raw)).flags.c_contiguous
    )


@op
def contiguous(input: Tensor, memory_format: MemoryFormat = contiguous_format) -> Tensor:
    """The tensor itself if it `is_contiguous`, and otherwise a copy that is."""
    return input if is_contiguous(input, memory_format) else clone(input, memory_format=memory_format)
