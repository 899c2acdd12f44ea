"""Losses that pick one class's score from each row, by its label."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy import ndarray

from minitorch.backend import Array, Namespace, turn_to
from minitorch.kernels import fused
from minitorch.kernels.blocked import BLOCK, over_slices
from minitorch.kernels.dense import row_sum, total_of
from minitorch.kernels.softmax import all_safe, row_max, row_starts

_UINT64 = np.dtype(np.uint64)


def first_outside(indices: Array, count: int) -> int | None:
    """The first index that is not from 0 to `count - 1`, if there is one."""
    if not indices.size:
        return None
    turn_to(indices)
    # Read as unsigned, a negative index is a huge one, so one pass checks both ends.
    unsigned = indices.view(_UINT64) if indices.itemsize == 8 else indices.astype(_UINT64)
    largest = unsigned.item(unsigned.argmax()) if type(unsigned) is ndarray else int(unsigned.max())
    return None if largest < count else int(indices[unsigned >= count][0])


def weigh(xp: Namespace, scores: Array, labels: Array, weight: Array, ignored: int) -> tuple[Array, Array]:
    """Labels that are all valid, and how much each counts: 0 if it is ignored. None if all count as 1."""
    classes, counted = scores.shape[1], None
    if 0 <= ignored < classes or first_outside(labels, classes) is not None:
        counted = labels != ignored
        labels = labels * counted
        if (stray := first_outside(labels, classes)) is not None:
            raise IndexError(stray)
    if weight is None:
        return labels, None if counted is None else counted.astype(scores.dtype)
    weights = weight[labels].astype(scores.dtype, copy=False)
    return labels, weights if counted is None else weights * counted


def combine(xp: Namespace, losses: Array, weights: Array, reduction: str) -> tuple[Array, Any]:
    """The reduced loss, and its derivative by each row's loss."""
    if weights is not None:
        losses = xp.where(weights == 0, 0, losses * weights)
    shares = 1.0 if weights is None else weights
    if reduction != "mean":
        return losses if reduction == "none" else losses.sum(), shares
    if weights is None:
        return total_of(losses) / len(losses), 1 / (len(losses) or 1)
    count = weights.sum()
    return losses.sum() / count, xp.where(weights == 0, 0, weights / count)


def nll(
    xp: Namespace, input: Array, target: Array, weight: Array, ignored: int, reduction: str
) -> tuple[Any, ...]:
    labels, weights = weigh(xp, input, target, weight, ignored)
    rows = xp.arange(len(input))
    return *combine(xp, -input[rows, labels], weights, reduction), rows, labels.astype(np.int64)


def cross_entropy(
    xp: Namespace, input: Array, target: Array, weight: Array, ignored: int, reduction: str
) -> tuple[Any, ...]:
    labels, weights = weigh(xp, input, target, weight, ignored)
    places = row_starts(xp, *input.shape) + labels
    exps = xp.empty(input.shape, input.dtype)
    if xp is not np and input.size:
        losses, totals = fused.cross_entropies(input, places, exps)
        return *combine(xp, losses, weights, reduction), exps, totals, places
    if input.size:
        # As in softmax, it is quicker to try first without subtracting each row's largest score.
        totals, picked = _exponentiate(xp, input, exps), exps.take(places)
        if all_safe(picked, totals):
            return *combine(xp, np.log(totals / picked), weights, reduction), exps, totals, places
    picked = xp.subtract(input, row_max(xp, input), out=exps).take(places)
    totals = _exponentiate(xp, exps, exps)
    return *combine(xp, xp.log(totals) - picked, weights, reduction), exps, totals, places


def _exponentiate(xp: Namespace, scores: Array, out: Array) -> Array:
    """Fill `out` with exp(scores), and return the rows' totals."""
    if scores.size <= BLOCK:
        return row_sum(xp.exp(scores, out)).ravel()
    totals = over_slices(lambda rows: row_sum(xp.exp(scores[rows], out[rows])), scores)
    return xp.concatenate(totals).ravel()


def cross_entropy_gradient(
    xp: Namespace, grad: Array, shares: Any, exps: Array, totals: Array, places: Array
) -> tuple[Array]:
    if xp is not np:
        return (fused.cross_entropy_gradient(xp, exps, grad, shares, totals, places),)
    scale = grad[()] * shares  # A NumPy scalar is quicker to multiply than a 0-d array.
    result = exps * (scale / totals)[:, None]
    result.ravel()[places] -= scale
    return (result,)
