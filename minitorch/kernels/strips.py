"""Convolution with many channels on the CPU, where copying out every window would cost too much.

Windows that lie one above the other share most of their rows. So each row of the image is cut into windows
only once, and the cut rows are stacked: the matrix for one row of the output is then a few neighbouring rows
of the stack, a view. A 3x3 kernel copies the image three times and not nine. The idea is from Cho and Brand's
"MEC: Memory-efficient Convolution" (2017).

A row of a small image would make a narrow matrix, so several images are laid `abreast`.
"""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from minitorch.kernels.blocked import BLOCK
from minitorch.kernels.copies import in_row_order
from minitorch.kernels.sums import sum_over
from minitorch.kernels.threads import blas
from minitorch.kernels.windows import Windows, copy_into, dense, padded, sliding_axes, strided

# OpenBLAS's names for the processors on which it has a routine for small products.
_AVX512 = ("SkylakeX", "Cooperlake", "SapphireRapids")
# The most multiplications in a product that it counts as small.
_SMALL_PRODUCT = 1_000_000


class Filters:
    """Weights as matrices, with the taps in the order that the strips have, and how to feed them images."""

    def __init__(self, weight: np.ndarray, groups: int, windows: Windows) -> None:
        self.windows, self.groups = windows, groups
        filters, taps = len(weight) // groups, weight[0].size
        self.abreast, self.width, height = _tile(filters, taps, math.prod(windows.counts[1:]))
        self.matrices = dense(np, weight.swapaxes(1, 2)).reshape(groups, 1, -1, height, taps)

    def convolve(self, images: np.ndarray, out: np.ndarray) -> None:
        """Write the convolution of some images into `out`. Their number is a multiple of `abreast`, or less."""
        abreast = min(self.abreast, len(images))
        target = _by_row(out, self.groups, abreast)
        used = math.prod(target.shape[-2:])
        width = self.width if abreast == self.abreast else used
        columns = _columns(images, self.windows, self.groups, abreast, width)[:, :, :, None]
        if width == target.shape[-1]:
            split = target.reshape(*target.shape[:3], *self.matrices.shape[2:4], width)
            np.matmul(self.matrices, columns, out=split)
        else:
            copy_into(target, (self.matrices @ columns)[..., :used].reshape(target.shape))


@lru_cache(maxsize=256)
def _tile(filters: int, taps: int, row: int) -> tuple[int, int, int]:
    """The quickest shape for one product: how many images abreast, how many columns, and how many filters.

    With AVX-512, OpenBLAS multiplies small matrices where they lie, without repacking them. That is about half
    as fast again if the columns are a multiple of 32, so it is worth adding a few and splitting up the filters.
    """
    width = -(-row // 32) * 32 if row >= 32 else min(64, 96, key=lambda width: width % row / width)
    if row <= 128 and (height := _small_height(filters, taps * width)):
        return width // row, width, height
    abreast = max(1, (64 if filters * taps < BLOCK // 4 else 256) // row)
    return abreast, abreast * row, filters


@lru_cache(maxsize=256)
def _small_height(rows: int, cost: int) -> int | None:
    """How many rows, of `cost` multiplications each, to take at a time for every product to count as small."""
    if not _has_small_products():
        return None
    heights = range(min(rows, _SMALL_PRODUCT // cost), min(rows, 8) - 1, -1)
    return next((height for height in heights if rows % height == 0), None)


def _has_small_products() -> bool:
    return any(getattr(library, "architecture", "") in _AVX512 for library in blas().lib_controllers)


def weight_gradient(images: np.ndarray, grad: np.ndarray, windows: Windows, groups: int) -> np.ndarray:
    """What these images add to the gradient of the weights, as `(groups, taps, filters)`."""
    width = len(images) * math.prod(windows.counts[1:])
    columns = _columns(images, windows, groups, len(images), width)[0]
    _, rows, taps, _ = columns.shape
    # With the filters last, both matrices are in rows, which is how the routine for small products wants them.
    by_filter = _by_row(grad, groups, len(images))[0].transpose(0, 1, 3, 4, 2)
    filters = by_filter.shape[-1]
    grads = in_row_order(by_filter, grad.dtype).reshape(groups, rows, 1, width, filters)
    columns = columns.reshape(groups, rows, -1, _small_height(taps, width * filters) or taps, width)
    # Each row of the output gives a whole gradient, so take only as many rows at once as the cache holds.
    step = max(1, 2 * BLOCK // (taps * grad.shape[1]))
    total = np.zeros((groups, taps * filters), grad.dtype)
    for row in range(0, rows, step):
        parts = columns[:, row : row + step] @ grads[:, row : row + step]
        parts = parts.reshape(groups, -1, total.shape[1])
        total += sum_over(parts, (1,)) if step > 1 else parts[:, 0]
    return total.reshape(groups, taps, -1)


def weights_of(total: np.ndarray, kernel: tuple[int, ...]) -> np.ndarray:
    """A `weight_gradient` in the shape of the weights, as a view."""
    groups, _, filters = total.shape
    return total.swapaxes(1, 2).reshape(groups * filters, kernel[0], -1, *kernel[1:]).swapaxes(1, 2)


def _columns(images: np.ndarray, windows: Windows, groups: int, abreast: int, width: int) -> np.ndarray:
    """One matrix for each row of the output: `(images / abreast, groups, rows, taps, width)`."""
    images = padded(np, images, windows)
    count, channels = len(images) // abreast, images.shape[1] // groups
    to_image, to_channel, to_row = images.strides[:3]
    taps, places = sliding_axes(images, windows)
    height, used = windows.extent[0], abreast * math.prod(windows.counts[1:])
    rows = [(count, abreast * to_image), (groups, channels * to_channel), (height, to_row)]
    cut_row = [(channels, to_channel), *taps[1:], (abreast, to_image), *places[1:]]
    cut = strided(np, images, rows + cut_row)
    shape = (count, groups, height, channels * math.prod(windows.kernel[1:]), width)
    stack = np.empty(shape, images.dtype) if used == width else np.zeros(shape, images.dtype)
    copy_into(stack[..., :used].reshape(cut.shape), cut)

    # Each row of the output reads the rows of the stack that its windows cover.
    axes = list(zip(stack.shape, stack.strides))
    to_row = math.prod(stack.shape[3:]) * stack.itemsize
    axes[2:3] = (
        (windows.counts[0], windows.stride[0] * to_row),
        (windows.kernel[0], windows.dilation[0] * to_row),
    )
    return strided(np, stack, axes).reshape(count, groups, windows.counts[0], -1, width)


def _by_row(out: np.ndarray, groups: int, abreast: int) -> np.ndarray:
    """An array shaped like the output, as `(images / abreast, groups, rows, filters, abreast, width)`."""
    count, filters, rows = out.shape[:3]
    split = out.reshape(count // abreast, abreast, groups, filters // groups, rows, -1)
    return split.transpose(0, 2, 4, 3, 1, 5)
