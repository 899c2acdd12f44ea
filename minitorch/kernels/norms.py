"""Standardising values to mean 0 and variance 1, and the gradient of that, in few passes over memory.

With `normal = (input - mean) * rstd`, where `rstd` is one over the standard deviation, the gradient is

    rstd * (grad - mean(grad) - normal * mean(grad * normal))

Only the input and the statistics are kept for it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from minitorch.backend import Array, Namespace
from minitorch.kernels import fused
from minitorch.kernels.blocked import over_slices
from minitorch.kernels.dense import column_sum, product, row_sum
from minitorch.shapes import Shape


def normalise_last(
    xp: Namespace,
    input: Array,
    weight: Array | None,
    bias: Array | None,
    axes: Shape,
    eps: float,
    centre: bool = True,
) -> tuple[Array, Array, Array]:
    """Standardise over the last axes, then scale and shift each element. Returns that, `mean` and `rstd`."""
    rows = _merging(input, axes)
    count, width = rows.shape
    weight = weight if weight is None else weight.ravel()
    if xp is not np:
        out, mean, rstd = fused.normalise_rows(
            rows, weight, bias if bias is None else bias.ravel(), eps, centre
        )
        return out.reshape(input.shape), mean, rstd
    out = xp.empty(rows.shape, rows.dtype)
    mean, rstd = xp.zeros(count, rows.dtype), xp.empty(count, rows.dtype)

    def fill(block: slice) -> None:
        centred, part = rows[block], out[block]
        if centre:
            mean[block] = row_sum(centred)[:, 0] / width
            centred = xp.subtract(centred, mean[block, None], out=part)
        rstd[block] = (_row_dots(xp, centred, centred) / width + eps) ** -0.5
        xp.multiply(centred, _outer(rstd[block], weight), out=part)
        if bias is not None:
            part += bias.ravel()

    over_slices(fill, rows)
    return out.reshape(input.shape), mean, rstd


def last_gradient(
    xp: Namespace,
    grad: Array,
    input: Array,
    weight: Array | None,
    axes: Shape,
    mean: Array | None,
    rstd: Array,
) -> list[Array]:
    """The gradients of `normalise_last`: for the input, the weight and the bias. With no mean, it did not centre."""
    rows, grad = _merging(input, axes), _merging(grad, axes)
    width, shape = rows.shape[1], input.shape[axes[0] :]
    weight = weight if weight is None else weight.ravel()
    if xp is not np:
        found = fused.rows_gradient(grad, rows, weight, mean, rstd)
        return [each.reshape(size) for each, size in zip(found, (input.shape, shape, shape))]
    out = xp.empty(rows.shape, rows.dtype)

    def row_means(matrix: Array) -> Array:
        return (row_sum(matrix)[:, 0] if weight is None else matrix @ weight) / width

    def fill(block: slice) -> tuple[Array, Array]:
        incoming, part, scale = xp.ascontiguousarray(grad[block]), out[block], rstd[block]
        centred = rows[block] if mean is None else rows[block] - mean[block, None]
        products = xp.multiply(incoming, centred, out=part)
        by_weight, slope = scale @ products, row_means(products) * scale * scale * scale
        xp.multiply(incoming, _outer(scale, weight), out=part)
        part -= xp.multiply(centred, slope[:, None], out=None if mean is None else centred)
        if mean is not None:
            part -= (row_means(incoming) * scale)[:, None]
        return by_weight, column_sum(incoming)

    by_weight, by_bias = _totals(fill, rows)
    return [out.reshape(input.shape), by_weight.reshape(shape), by_bias.reshape(shape)]


def normalise_groups(
    xp: Namespace, input: Array, weight: Array | None, bias: Array | None, groups: int, eps: float
) -> tuple[Array, Array, Array]:
    """Standardise each group of channels, then scale and shift each channel. Returns that, `mean` and `rstd`."""
    images = _Images(xp, input)
    grouped = images.flat.reshape(len(input), groups, images.flat.shape[1] // groups)
    out, mean, rstd = normalise_last(xp, grouped, None, None, (-1,), eps)
    out = out.reshape(images.flat.shape)
    if weight is not None:
        out *= images.tiled(weight)
    if bias is not None:
        out += images.tiled(bias)
    return out.reshape(input.shape), mean.reshape(grouped.shape[:2]), rstd.reshape(grouped.shape[:2])


def groups_gradient(
    xp: Namespace, grad: Array, input: Array, weight: Array | None, mean: Array, rstd: Array
) -> list[Array]:
    """The gradients of `normalise_groups`: for the input, the weight and the bias."""
    groups, area = mean.shape[1], math.prod(input.shape[2:])
    shape = (len(input), groups, input.shape[1] // groups, area)
    grad, planes, out = grad.reshape(shape), input.reshape(shape), xp.empty(shape, input.dtype)
    weights = xp.ones(shape[1:3], input.dtype) if weight is None else weight.reshape(shape[1:3])

    def group_means(per_channel: Array) -> Array:
        return (per_channel * weights).sum(2, keepdims=True) / (shape[2] * area)

    def fill(block: slice) -> tuple[Array, Array]:
        incoming, scale = xp.ascontiguousarray(grad[block]), rstd[block, :, None]
        part = xp.subtract(planes[block], mean[block, :, None, None], out=out[block])
        dots, sums = _row_dots(xp, incoming, part) * scale, row_sum(incoming)[..., 0]
        part *= (group_means(dots) * scale * -scale)[..., None]
        part -= (group_means(sums) * scale)[..., None]
        part += incoming * (weights * scale)[..., None]
        return dots.sum(0).ravel(), sums.sum(0).ravel()

    return [out.reshape(input.shape), *_totals(fill, planes)]


def channel_statistics(xp: Namespace, input: Array) -> tuple[Array, Array]:
    """The mean and the biased variance of each channel of `(batch, channels, ...)`."""
    images = _Images(xp, input)
    if xp is not np:
        return fused.channel_statistics(images.planes(input))
    [total] = _totals(lambda block: [column_sum(images.flat[block])], images.flat)
    mean = images.per_channel(total) / images.count
    means = images.tiled(mean)

    def squares(block: slice) -> list[Array]:
        centred = images.flat[block] - means
        return [images.dots(centred, centred)]

    return mean, _totals(squares, images.flat)[0] / images.count


def scale_channels(xp: Namespace, input: Array, scale: Array, shift: Array) -> Array:
    """`input * scale + shift`, with a scale and a shift for each channel."""
    images = _Images(xp, input)
    if xp is not np:
        return fused.scale_channels(images.planes(input), scale, shift).reshape(input.shape)
    out = xp.empty(images.flat.shape, input.dtype)
    scales, shifts = images.tiled(scale), images.tiled(shift)

    def fill(block: slice) -> None:
        part = xp.multiply(images.flat[block], scales, out=out[block])
        part += shifts

    over_slices(fill, out)
    return out.reshape(input.shape)


def channels_gradient(
    xp: Namespace, grad: Array, input: Array, weight: Array | None, mean: Array, rstd: Array, training: bool
) -> tuple[Array, Array, Array]:
    """The gradients of batch norm: for the input, the weight and the bias."""
    images = _Images(xp, input)
    if xp is not np and training:
        out, by_weight, by_bias = fused.channels_gradient(
            images.planes(grad), images.planes(input), weight, mean, rstd
        )
        return out.reshape(input.shape), by_weight, by_bias
    grad = xp.ascontiguousarray(grad).reshape(images.flat.shape)
    out, means = xp.empty(grad.shape, input.dtype), images.tiled(mean)

    def sums(block: slice) -> tuple[Array, Array]:
        centred = xp.subtract(images.flat[block], means, out=out[block])
        return images.dots(grad[block], centred), column_sum(grad[block])

    dots, total = _totals(sums, grad)
    by_weight, by_bias = dots * rstd, images.per_channel(total)
    scales = images.tiled(rstd if weight is None else rstd * weight)
    if not training:  # The statistics were constants.
        return xp.multiply(grad, scales, out=out).reshape(input.shape), by_weight, by_bias
    slopes, offsets = images.tiled(by_weight * rstd / -images.count), images.tiled(by_bias / images.count)

    def fill(block: slice) -> None:
        part = out[block]
        part *= slopes
        part -= offsets
        part += grad[block]
        part *= scales

    over_slices(fill, out)
    return out.reshape(input.shape), by_weight, by_bias


class _Images:
    """`(batch, channels, ...)` with each image as one long row, which NumPy works along at full speed."""

    def __init__(self, xp: Namespace, input: Array) -> None:
        self.xp, self.channels, self.area = xp, input.shape[1], math.prod(input.shape[2:])
        self.flat = input.reshape(len(input), self.channels * self.area)
        self.count = len(input) * self.area

    def planes(self, array: Array) -> Array:
        return array.reshape(len(array), self.channels, self.area)

    def tiled(self, per_channel: Array) -> Array:
        return per_channel if self.area == 1 else per_channel.repeat(self.area)

    def per_channel(self, image: Array) -> Array:
        return image if self.area == 1 else row_sum(image.reshape(self.channels, self.area))[:, 0]

    def dots(self, first: Array, second: Array) -> Array:
        """For each channel, the sum of the products of two blocks of rows."""
        if self.area < 64:
            return self.per_channel(column_sum(first * second))
        shape = (len(first), self.channels, self.area)
        return column_sum(_row_dots(self.xp, first.reshape(shape), second.reshape(shape)))


def _merging(array: Array, axes: Shape) -> Array:
    """An array as a matrix, with a column for each place along these last axes."""
    return array.reshape(math.prod(array.shape[: axes[0]]), math.prod(array.shape[axes[0] :]))


def _totals(work: Callable[[slice], Any], array: Array) -> list[Array]:
    """Run `work` over blocks of an array, and add up each of the things that it returns."""
    first, *others = over_slices(work, array)
    totals = list(first)
    for parts in others:
        for total, part in zip(totals, parts):
            total += part
    return totals


def _row_dots(xp: Namespace, first: Array, second: Array) -> Array:
    return np.vecdot(first, second) if xp is np else (first * second).sum(-1)


def _outer(column: Array, row: Array | None) -> Array:
    """`column[:, None] * row`, which the BLAS writes out faster than NumPy broadcasts along short rows."""
    return column[:, None] if row is None else product(column[:, None], row[None])
