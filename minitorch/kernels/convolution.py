"""Convolution and its two gradients, as matrix products.

Copy each window of an image into a column, and a convolution is the matrix of filters times the matrix of
columns. The columns are several times the size of the image, so they are made for a few images at a time and
never kept. Images are `(batch, channels, *size)` and weights `(filters, channels / groups, *kernel)`.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from minitorch.backend import Array, Namespace
from minitorch.kernels import strips
from minitorch.kernels.blocked import BLOCK
from minitorch.kernels.dense import SHARED
from minitorch.kernels.threads import spread
from minitorch.kernels.windows import Windows, cut_out

# How many elements of columns to make at once: what the cache holds, and what a GPU can spare.
CPU_COLUMNS, GPU_COLUMNS = 8 * BLOCK, 1 << 26
# How many elements all the partial sums of a weight's gradient may have between them.
PARTIAL_SUMS = 1 << 20


def convolve(xp: Namespace, images: Array, weight: Array, bias: Array | None, windows: Windows) -> Array:
    """The dot product of each filter with each window, plus the filter's bias."""
    out = xp.empty((len(images), len(weight), *windows.counts), images.dtype)
    if out.size == 0:
        return out
    groups, places = images.shape[1] // weight.shape[1], math.prod(windows.counts)
    taps = weight.size // len(weight)
    in_strips = _suits_strips(xp, images, channels=3)
    if in_strips:
        prepared = strips.Filters(weight, groups, windows)
        batches = _batches(
            xp, len(images), (groups * taps // windows.kernel[0] + len(weight)) * places, prepared.abreast
        )
    else:
        filters = weight.reshape(groups, -1, taps)
        batches = _batches(xp, len(images), (groups * taps + len(weight)) * places)
    # NumPy adds a whole image much faster than it broadcasts along each short plane.
    offsets = None if bias is None else bias.repeat(places).reshape(out.shape[1:])

    def fill(batch: slice) -> None:
        part = out[batch]
        if in_strips:
            prepared.convolve(images[batch], part)
        else:
            columns = cut_out(xp, images[batch], windows).reshape(-1, groups, taps, places)
            xp.matmul(filters, columns, out=part.reshape(len(part), groups, -1, places))
        if offsets is not None:
            part += offsets

    _each(xp, fill, batches, out.size * taps)
    return out


def weight_gradient(xp: Namespace, images: Array, grad: Array, windows: Windows, groups: int) -> Array:
    """For each filter, the sum of all the windows, each times the gradient of the output that it gave."""
    shape = (grad.shape[1], images.shape[1] // groups, *windows.kernel)
    if grad.size == 0:
        return xp.zeros(shape, grad.dtype)
    taps, places = math.prod(shape[1:]), math.prod(windows.counts)
    in_strips = _suits_strips(xp, images, channels=5)
    if in_strips:
        cost = groups * taps * places // windows.kernel[0]
        # Narrow products would lose more than the cache saves, so there is always room for 512 columns.
        batches = _batches(xp, len(images), min(cost, CPU_COLUMNS * math.prod(windows.counts[1:]) // 512))
    else:
        batches = _batches(xp, len(images), taps * (groups * places + shape[0]))

    def gradient(batch: slice) -> Array:
        if in_strips:
            return strips.weight_gradient(images[batch], grad[batch], windows, groups)
        columns = cut_out(xp, images[batch], windows).reshape(-1, groups, taps, places)
        grads = xp.ascontiguousarray(grad[batch]).reshape(len(columns), groups, -1, places)
        return (columns @ grads.swapaxes(2, 3)).sum(0)

    count = min(len(batches), max(1, PARTIAL_SUMS // math.prod(shape))) if xp is np else 1
    shares = [batches[i::count] for i in range(count)]
    total: Array = sum(_each(xp, lambda share: sum(map(gradient, share)), shares, grad.size * taps))
    weight = strips.weights_of(total, windows.kernel) if in_strips else total.swapaxes(1, 2).reshape(shape)
    return xp.ascontiguousarray(weight)


def convolve_transposed(xp: Namespace, grad: Array, weight: Array, windows: Windows, groups: int) -> Array:
    """Send each output back over its window, through its filter: the gradient of the images.

    That is a convolution too, with the filters flipped and their two channel axes swapped. With a stride of 2,
    the even positions meet only half of the taps and the odd ones the other half, so each is a `_Phase` with a
    smaller convolution of its own.
    """
    channels = groups * weight.shape[1]
    swapped = (
        weight.reshape(groups, -1, *weight.shape[1:]).swapaxes(1, 2).reshape(channels, -1, *windows.kernel)
    )
    if max(windows.stride) == 1:
        [(_, taps, smaller)] = _phases(windows)
        return convolve(xp, grad, swapped[..., *taps], None, smaller)
    out = xp.zeros((len(grad), channels, *windows.size), grad.dtype)
    for positions, taps, smaller in _phases(windows):
        out[..., *positions] = convolve(xp, grad, swapped[..., *taps], None, smaller)
    return out


class _Phase(NamedTuple):
    """The positions in an image that meet the same taps, those taps in reverse, and the windows for them."""

    positions: tuple[slice, ...]
    taps: tuple[slice, ...]
    windows: Windows


@lru_cache(maxsize=256)
def _phases(windows: Windows) -> list[_Phase]:
    along_axes = []
    for size, kernel, stride, padding, dilation, count in zip(*windows):
        common, found = math.gcd(stride, dilation), []
        for start in range(min(stride, size)):
            if taps := [tap for tap in range(kernel) if (start + padding - tap * dilation) % stride == 0]:
                margin = (taps[-1] * dilation - padding - start) // stride
                axis = (count, len(taps), 1, margin, dilation // common, len(range(start, size, stride)))
                found.append((slice(start, None, stride), slice(taps[-1], None, -stride // common), axis))
        along_axes.append(found)
    combined = (zip(*choice) for choice in itertools.product(*along_axes))
    return [_Phase(positions, taps, Windows(*zip(*axes))) for positions, taps, axes in combined]


def _each(xp: Namespace, work: Callable[[Any], Any], parts: list[Any], multiplications: int) -> list[Any]:
    """Do the work for each part. A short job is mostly Python, which threads would only take turns at."""
    if xp is np and (len(parts) >= 4 or multiplications >= 2 * SHARED):
        return spread(work, parts)
    return [work(part) for part in parts]


def _suits_strips(xp: Namespace, images: Array, channels: int) -> bool:
    """With fewer channels than this, or only one row, the plain way is quicker."""
    return xp is np and images.ndim > 3 and images.shape[1] >= channels


@lru_cache(maxsize=256)
def _batches(xp: Namespace, count: int, cost: int, multiple: int = 1) -> list[slice]:
    """Divide images, which need `cost` elements each, into batches. Only the last may fall short of `multiple`.

    Where they can be, they are alike in size and even in number, so that two threads finish together.
    """
    units, room = count // multiple, CPU_COLUMNS if xp is np else GPU_COLUMNS
    parts = 1 if count * cost <= room else min(units, 2 * -(-count * cost // (2 * room))) or 1
    edges = sorted({*(units * part // parts * multiple for part in range(parts + 1)), count})
    return list(itertools.starmap(slice, itertools.pairwise(edges)))
