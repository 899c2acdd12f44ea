"""Which values occur, and how often."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from minitorch import backend, dtypes
from minitorch.engine.wrapping import is_tensor, wrap
from minitorch.ops.creation import arange, linspace
from minitorch.ops.ordering import bucketize
from minitorch.ops.public import check_not_both, op, results
from minitorch.ops.scans import cummax
from minitorch.shapes import as_axis

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


@op
def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """The distinct values, or slices along `dim`, in order; if asked, which each element is, and how many of each."""
    axis = None if dim is None else as_axis(dim, input.ndim)
    found = backend.run_on(
        input.device,
        lambda xp: xp.unique(input.raw, False, return_inverse, return_counts, axis, equal_nan=False),
    )
    if not isinstance(found, tuple):
        return wrap(found)
    values, *others = map(wrap, found)
    if return_inverse:
        others[0] = others[0].reshape(input.shape if dim is None else [-1])
    return values, *others


@op
def unique_consecutive(input: Tensor, return_inverse: bool = False, return_counts: bool = False) -> Any:
    """One value for each run of equal values; if asked, which run each element is in, and how long each is."""
    flat = input.detach().flatten()
    starts = (flat != flat.roll(1)) | (_positions_along(flat, 0) == 0)
    run = starts.cumsum(0) - 1
    extras = [run.view(input.shape)] * return_inverse + [run.bincount()] * return_counts
    return (flat[starts], *extras) if extras else flat[starts]


@op
def mode(input: Tensor, dim: int = -1, keepdim: bool = False) -> Any:
    """The commonest value along a dimension, the smallest if several are, and the last index that holds it."""
    if not input.ndim:
        return _Mode(*input.max(dim))
    values, indices = input.sort(dim)
    at = _positions_along(input, dim)
    run_began = cummax(at * (values != values.roll(1, dim)), dim).values
    longest = (at - run_began).argmax(dim, True)
    found = values.gather(dim, longest), indices.gather(dim, longest)
    return _Mode(*(each if keepdim else each.squeeze(dim) for each in found))


_Mode = results("mode", "values", "indices")


@op
def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How many times each of 0, 1, 2... occurs; or the total weight of those times."""
    if input.ndim != 1 or input.dtype.kind is not dtypes.Kind.INTEGER or (input < 0).any():
        raise RuntimeError(f"bincount needs a vector of integers, none negative, but got {input}.")
    length = max(minlength, int(input.max()) + 1 if len(input) else 0)
    amounts = input.new_ones(len(input), dtype=dtypes.int64) if weights is None else weights.double()
    totals = amounts.new_zeros(length).index_add(0, input.long(), amounts)
    return totals.float() if weights is not None and weights.dtype is dtypes.float32 else totals


@op
def histogram(
    input: Tensor,
    bins: int | Tensor = 100,
    *,
    range: Sequence[float] | None = None,
    weight: Tensor | None = None,
    density: bool = False,
) -> Any:
    """How many elements fall in each bin, and the edges of the bins. The last bin includes its upper edge."""
    check_not_both("histogram", edges=is_tensor(bins), range=range is not None)
    values = input.detach().flatten()
    if is_tensor(bins):
        edges = bins.detach()
    else:
        low, high = range or ((values.min().item(), values.max().item()) if len(values) else (0, 1))
        if not np.isfinite([low, high]).all() or low > high:
            raise RuntimeError(f"A histogram needs a finite range, but got {low} to {high}.")
        margin = 0.5 if low == high else 0
        edges = linspace(low - margin, high + margin, int(bins) + 1, dtype=input.dtype, device=input.device)
    inside = (values >= edges[0]) & (values <= edges[-1])
    weights = None if weight is None else weight.detach().flatten()[inside]
    buckets = bucketize(values[inside], edges[1:-1], right=True)
    counts = bincount(buckets, weights, len(edges) - 1).to(input.dtype)
    return _Histogram(counts / counts.sum() / edges.diff() if density else counts, edges)


_Histogram = results("histogram", "hist", "bin_edges")


@op
def histc(input: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Tensor:
    """The counts of a `histogram`. With `min` and `max` both 0, it spans the data."""
    return histogram(input, bins, range=None if min == max else (min, max)).hist


def _positions_along(input: Tensor, dim: int) -> Tensor:
    """Each element's own index along a dimension."""
    return arange(input.size(dim), device=input.device).expand(input.movedim(dim, -1).shape).movedim(-1, dim)
