"""Running a formula on large arrays one block at a time.

A formula of ten steps makes ten passes over its arrays. On a block that fits the cache those passes are
several times quicker, the temporaries stay small, and the blocks can be shared among threads.

A formula is a plain function `formula(xp, *values)` of arrays that broadcast together, and of numbers.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, TypeAlias, TypeVar

import numpy as np

from minitorch import backend
from minitorch.backend import Array, Namespace
from minitorch.kernels.heap import keep_freed_memory
from minitorch.kernels.threads import blas_on_one_thread, get_num_threads, spread
from minitorch.shapes import Shape, undoing

Formula: TypeAlias = Callable[..., Any]
Block: TypeAlias = tuple[slice, ...]
R = TypeVar("R")

# The elements in a block. A few float32 arrays of this size fit in a core's own cache.
BLOCK = 1 << 16
# Up to this many elements, copying the blocks' results into place costs more than the cache saves.
WORTH_CUTTING = 5 * BLOCK
# With fewer elements than this, waking a thread costs more than it saves on a formula of one step.
LARGE = 1 << 20
# The same for a longer formula, in blocks.
WORTH_WAKING = 6

keep_freed_memory()


def by_elements(formula: Formula, *values: Any, **settings: Any) -> Any:
    """The result, or the tuple of results, of an element-wise formula.

    On a GPU the formula is compiled to one kernel. So it must be a function that is defined once, use only
    operators and ufuncs, and branch only on `settings`, which it is given by keyword.
    """
    if _on_gpu(values):
        return _fused(formula, **settings)(*values)
    if not _exceeds(values, WORTH_CUTTING):
        return formula(np, *values, **settings)
    return _assemble(partial(formula, **settings), values, BLOCK)


def update_by_elements(formula: Formula, *values: Any, **settings: Any) -> None:
    """`by_elements` for a formula that returns nothing, and writes to its arguments with `+=` and the like."""
    if _on_gpu(values):
        _fused(formula, **settings)(*values)
    elif _exceeds(values, 2 * BLOCK) and (shape := _shape_in_row_order(values)):
        over_blocks(lambda block: formula(np, *_parts(values, block), **settings), _blocks(shape, BLOCK))
    else:
        formula(np, *values, **settings)


def by_rows(formula: Formula, *values: Any, **settings: Any) -> Any:
    """The result, or the tuple of results, of a formula that needs the last axis whole, as softmax does.

    The results keep every axis, though the last may have any length.
    """
    if _on_gpu(values):
        return formula(backend.load_cupy(), *values, **settings)
    if not _exceeds(values, WORTH_CUTTING):
        return formula(np, *values, **settings)
    return _assemble(partial(formula, **settings), values, BLOCK, whole_axes=1)


def run_large(formula: Formula, elementwise: bool, *values: Any) -> Any:
    """The result of any op's formula on NumPy arrays that are not all small."""
    if get_num_threads() == 1:
        return formula(np, *values)
    if elementwise:
        return on_every_core(formula, *values)
    with blas_on_one_thread():
        return formula(np, *values)


def on_every_core(formula: Formula, *values: Any) -> Any:
    """The one result of any formula on NumPy arrays, with each ufunc that reads a large one shared among threads.

    This is for formulas of a step or two, which gain nothing from the cache and would lose by a copy.
    """
    if get_num_threads() == 1 or not _exceeds(values, LARGE):
        return formula(np, *values)
    shared = [value.view(_Shared) if _exceeds([value], LARGE) else value for value in values]
    return np.asarray(formula(np, *shared))


def keeping_layout(formula: Formula, xp: Namespace, *values: Any) -> Any:
    """The one result of an element-wise formula on a GPU, laid out in memory as its input is.

    NumPy and PyTorch do so by themselves, and what `view` allows depends on it. CuPy would give row order.
    """
    arrays = [value for value in values if backend.is_array(value)]
    model = arrays[0]
    if model.flags.c_contiguous or 0 in model.strides or any(each.ndim > model.ndim for each in arrays):
        return formula(xp, *values)
    order = backend.memory_order(model)
    turned = [
        value[(None,) * (model.ndim - value.ndim)].transpose(order) if backend.is_array(value) else value
        for value in values
    ]
    return formula(xp, *turned).transpose(undoing(order))


class _Shared(np.ndarray):
    """An array whose ufuncs run on every thread, each writing its own part of the result."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        values = [np.asarray(each) if isinstance(each, _Shared) else each for each in inputs]
        options |= {"where": np.asarray(options["where"])} if "where" in options else {}
        options |= {"out": tuple(map(np.asarray, options["out"]))} if "out" in options else {}
        plain = method == "__call__" and not options and ufunc.signature is None and ufunc.nout == 1
        if not (plain and _exceeds(values, LARGE) and (shape := _shape_in_row_order(values))):
            return getattr(ufunc, method)(*values, **options)
        result = np.empty(shape, ufunc(*_parts(values, (slice(1),) * len(shape))).dtype)
        share = max(result.size // (4 * get_num_threads()), LARGE // 2)
        spread(lambda block: ufunc(*_parts(values, block), out=result[block]), _blocks(shape, share))
        return result


def over_slices(work: Callable[[slice], R], array: Array, cost: int | None = None) -> list[R]:
    """Call `work` with slices that cover an array's first axis, for kernels that fill their own results.

    `cost` is how many elements the work touches for each position along that axis: by default, the array's.
    """
    length = len(array)
    total = array.size if cost is None else cost * length
    if total <= 3 * BLOCK or not backend.on_cpu(array):
        return [work(slice(0, length))]
    return over_blocks(work, _even_slices(length, -(-total // (2 * BLOCK))))


def over_blocks(work: Callable[[Any], R], blocks: Sequence[Any]) -> list[R]:
    """Call `work` with each block, on several threads if there are enough to be worth waking them."""
    return spread(work, blocks) if len(blocks) >= WORTH_WAKING else [work(block) for block in blocks]


def _on_gpu(values: Sequence[Any]) -> bool:
    return type(values[0]) is not np.ndarray and any(
        backend.is_array(value) and not backend.on_cpu(value) for value in values
    )


@cache
def _fused(formula: Formula, **settings: Any) -> Callable[..., Any]:
    cupy = backend.load_cupy()
    name = f"minitorch_{formula.__name__}"  # A bare name such as erf is taken by CUDA's own function.
    return cupy.fuse(kernel_name=name)(lambda *values: formula(cupy, *values, **settings))


def _exceeds(values: Sequence[Any], size: int) -> bool:
    for value in values:  # noqa: SIM110 (a generator would cost more than a small op does)
        if isinstance(value, np.ndarray) and value.size > size:
            return True
    return False


def _shape_in_row_order(values: Sequence[Any]) -> Shape | None:
    """The shape that the arrays broadcast to. None if one is transposed, when a block would be scattered."""
    arrays = [value for value in values if isinstance(value, np.ndarray)]
    for array in arrays:
        if not array.flags.c_contiguous:
            strides = [abs(stride) for stride, n in zip(array.strides, array.shape) if stride and n > 1]
            if strides != sorted(strides, reverse=True):
                return None
    return np.broadcast(*arrays).shape


def _even_slices(length: int, count: int) -> list[slice]:
    step = -(-length // count)
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def _blocks(shape: Shape, size: int, whole_axes: int = 0) -> list[Block]:
    """Cut a shape into blocks of about `size` elements, each in one piece in memory."""
    cuts, inner = [], 1
    for from_end, length in enumerate(reversed(shape)):
        inner *= length
        fits = inner <= size or from_end < whole_axes
        cuts.append([slice(None)] if fits else _even_slices(length, -(-inner // size)))
    return list(itertools.product(*reversed(cuts)))


def _parts(values: Sequence[Any], block: Block) -> list[Any]:
    """Each value's share of a block. An axis that is being broadcast is left as it is."""
    parts = list(values)
    for position, value in enumerate(values):
        if isinstance(value, np.ndarray) and value.ndim:
            index = block[-value.ndim :]
            if 1 in value.shape:
                index = tuple([slice(None) if n == 1 else cut for n, cut in zip(value.shape, index)])
            parts[position] = value[index]
    return parts


def _assemble(formula: Formula, values: Sequence[Any], size: int, whole_axes: int = 0) -> Any:
    shape = _shape_in_row_order(values)
    if shape is None or len(shape) == whole_axes or 0 in shape:
        return formula(np, *values)
    # A trial on one element, or one row, tells how many results there are and of what types.
    cut_axes = len(shape) - whole_axes
    trial = formula(np, *_parts(values, (slice(1),) * cut_axes + (slice(None),) * whole_axes))
    several = isinstance(trial, tuple)
    results = [
        np.empty(shape[:cut_axes] + each.shape[cut_axes:], each.dtype)
        for each in (trial if several else [trial])
    ]

    def fill(block: Block) -> None:
        found = formula(np, *_parts(values, block))
        for result, part in zip(results, found if several else [found]):
            result[block] = part

    over_blocks(fill, _blocks(shape, size, whole_axes))
    return tuple(results) if several else results[0]
