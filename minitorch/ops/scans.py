"""Ops that combine each element with all those before it. `cumsum` and `cumprod` are in `reductions`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from minitorch.engine.primitive import Primitive
from minitorch.kernels.scans import record_holders
from minitorch.ops.arithmetic import logaddexp
from minitorch.ops.joining import cat
from minitorch.ops.public import op, results
from minitorch.shapes import as_axis

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


@op
def cummax(input: Tensor, dim: int) -> Any:
    """The largest value so far along a dimension, and its index."""
    return _Cummax(*_running_record(input, dim, largest=True))


@op
def cummin(input: Tensor, dim: int) -> Any:
    """The smallest value so far along a dimension, and its index."""
    return _Cummin(*_running_record(input, dim, largest=False))


_Cummax, _Cummin = results("cummax", "values", "indices"), results("cummin", "values", "indices")


def _running_record(input: Tensor, dim: int, largest: bool) -> tuple[Tensor, Tensor]:
    if not input.ndim:
        return input.max(dim)
    indices = RECORD_HOLDERS.apply(input, as_axis(dim, input.ndim), largest)
    return input.gather(dim, indices), indices


RECORD_HOLDERS = Primitive("record_holders", record_holders)


@op
def logcumsumexp(input: Tensor, dim: int) -> Tensor:
    """`log(cumsum(exp(input)))`, without overflow."""
    if not input.ndim:
        return input.logsumexp(dim)
    # Every round doubles how far back each total reaches.
    result, reach = input.clone().movedim(dim, 0), 1
    while reach < len(result):
        result, reach = cat([result[:reach], logaddexp(result[:-reach], result[reach:])]), 2 * reach
    return result.movedim(0, dim).contiguous()
