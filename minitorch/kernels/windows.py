"""Windows that slide over the last axes of an array, as in convolution and pooling."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from minitorch.backend import Array, Namespace
from minitorch.shapes import Shape


class Windows(NamedTuple):
    """Where the windows lie. Each field has one number for each axis that they slide along.

    Tap `t` of window `w` reads position `w * stride + t * dilation - padding`, which may be outside the array.
    """

    size: Shape
    kernel: Shape
    stride: Shape
    padding: Shape
    dilation: Shape
    counts: Shape

    @property
    def extent(self) -> Shape:
        """The distance from the start of the first window to the end of the last."""
        axes = zip(self.counts, self.stride, self.kernel, self.dilation)
        return tuple([(count - 1) * stride + (taps - 1) * gap + 1 for count, stride, taps, gap in axes])


def framed(xp: Namespace, array: Array, margins: Sequence[int], size: Shape, fill: float = 0) -> Array:
    """A new array whose last axes have this size, with the old one `margins` in. What sticks out is cut off."""
    first = array.ndim - len(size)
    result = xp.empty(array.shape[:first] + size, array.dtype)
    result.fill(fill)
    inside, kept = [], []
    for margin, old, new in zip(margins, array.shape[first:], size):
        start, stop = max(margin, 0), min(margin + old, new)
        if start >= stop:
            return result
        inside.append(slice(start, stop))
        kept.append(slice(start - margin, stop - margin))
    copy_into(result[..., *inside], array[..., *kept])
    return result


def padded(xp: Namespace, array: Array, windows: Windows) -> Array:
    """The array with zeros wherever a window reaches outside it."""
    extent = windows.extent
    if not any(windows.padding) and all(map(int.__le__, extent, windows.size)):
        return array
    return framed(xp, array, windows.padding, extent)


def strided(xp: Namespace, array: Array, axes: Sequence[tuple[int, int]]) -> Array:
    """A view of an array's memory with the given length, and stride in bytes, along each axis."""
    shape, strides = zip(*axes)
    if xp is np and array.flags.c_contiguous:
        return np.ndarray(shape, array.dtype, array, 0, strides)  # Six times quicker than as_strided.
    return xp.lib.stride_tricks.as_strided(array, shape, strides)


def sliding_axes(array: Array, windows: Windows) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """For `strided` on a padded array: the axes that run over a window's taps, and those over the windows."""
    steps = array.strides[-len(windows.size) :]
    taps = [(n, gap * step) for n, gap, step in zip(windows.kernel, windows.dilation, steps)]
    places = [(n, stride * step) for n, stride, step in zip(windows.counts, windows.stride, steps)]
    return taps, places


def copy_into(target: Array, source: Array) -> None:
    """`target[...] = source`, for arrays of one shape and type."""
    if type(source) is np.ndarray and source.size > 2048:
        item = source.itemsize
        if source.strides[-1] == target.strides[-1] == item:
            # NumPy is slow to start on each short row, so let a whole row pass for one element.
            row = _bytes(source.shape[-1] * item)
            target, source = target.view(row), source.view(row)
    target[...] = source


@lru_cache(maxsize=256)
def _bytes(count: int) -> np.dtype:
    return np.dtype((np.void, count))


def dense(xp: Namespace, array: Array) -> Array:
    """A contiguous copy."""
    result = xp.empty(array.shape, array.dtype)
    copy_into(result, array)
    return result


def cut_out(xp: Namespace, images: Array, windows: Windows) -> Array:
    """A copy of every window, with shape `(batch, channels, *kernel, *counts)`."""
    images = padded(xp, images, windows)
    taps, places = sliding_axes(images, windows)
    return dense(xp, strided(xp, images, [*zip(images.shape[:2], images.strides), *taps, *places]))


def paste_back(xp: Namespace, patches: Array, windows: Windows) -> Array:
    """The adjoint of `cut_out`: put each window where it came from, and add up wherever they overlap."""
    canvas = xp.zeros(patches.shape[:2] + windows.extent, patches.dtype)
    taps, places = sliding_axes(canvas, windows)
    slots = strided(xp, canvas, [*zip(canvas.shape[:2], canvas.strides), *taps, *places])
    for tap in itertools.product(*map(range, windows.kernel)):
        slots[:, :, *tap] += patches[:, :, *tap]
    return framed(xp, canvas, [-margin for margin in windows.padding], windows.size)
