"""New tensors of a given size."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np

from minitorch import backend, dtypes
from minitorch.backend import Array, Namespace
from minitorch.devices import DeviceLike, as_device, device
from minitorch.dtypes import as_dtype, dtype
from minitorch.engine.wrapping import is_tensor, wrap
from minitorch.ops.construction import checked_number, read_positional, tensor
from minitorch.ops.layouts import Layout, MemoryFormat, preserve_format, strided
from minitorch.ops.public import Operand, op
from minitorch.promotion import dtype_of_number
from minitorch.shapes import Shape, as_shape, undoing

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


class Options(TypedDict, total=False):
    """What every function here takes by name."""

    dtype: dtype | None
    device: DeviceLike | None
    requires_grad: bool


def create(
    make: Callable[[Namespace, Any], Array],
    dtype: dtype | None = None,
    device: DeviceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
    layout: Layout = strided,
) -> Tensor:
    """A leaf tensor from `make(xp, numpy_dtype)`, called on the device."""
    if layout is not strided:
        raise NotImplementedError(f"All of minitorch's tensors are dense, so layout cannot be {layout}.")
    result = wrap(backend.run_on(as_device(device), make, as_dtype(dtype).numpy))
    return result.requires_grad_() if requires_grad else result


def read_size(size: tuple[Any, ...], requires_grad: bool, device: Any) -> tuple[Shape, bool, Any]:
    """Read a size that is spread out, or is a list that `requires_grad` and `device` may follow."""
    if len(size) > 1 and isinstance(size[0], (list, tuple)):
        return as_shape(size[0]), *read_positional(size[1:], requires_grad, device)
    return as_shape(size), requires_grad, device


def like(input: Tensor, dtype: dtype | None, device: DeviceLike | None) -> tuple[dtype, device]:
    """The dtype and device that were asked for, or else the input's."""
    return as_dtype(dtype, input.dtype), as_device(device, input.device)


def _sized(maker: str, lengths: tuple[Any, ...], size: Sequence[int] | None, options: Any) -> Tensor:
    if size is not None and lengths:
        raise TypeError(f"{maker} got its size twice, as {list(lengths)} and as size={size}.")
    given = lengths if size is None else (size,)
    shape, requires_grad, place = read_size(
        given, options.pop("requires_grad", False), options.pop("device", None)
    )
    return create(
        lambda xp, type: getattr(xp, maker)(shape, type), device=place, requires_grad=requires_grad, **options
    )


def _number(value: Any) -> Any:
    return value.item() if is_tensor(value) or isinstance(value, np.generic) else value


@op
def zeros(*lengths: Any, size: Sequence[int] | None = None, **options: Unpack[Options]) -> Tensor:
    """A tensor of zeros: `zeros(2, 3)` or `zeros([2, 3])`."""
    return _sized("zeros", lengths, size, options)


@op
def ones(*lengths: Any, size: Sequence[int] | None = None, **options: Unpack[Options]) -> Tensor:
    """A tensor of ones."""
    return _sized("ones", lengths, size, options)


@op
def empty(*lengths: Any, size: Sequence[int] | None = None, **options: Unpack[Options]) -> Tensor:
    """A tensor of whatever happened to be in memory, for you to fill."""
    return _sized("empty", lengths, size, options)


@op
def full(size: Sequence[int], fill_value: Operand, **options: Unpack[Options]) -> Tensor:
    """A tensor with one value everywhere. Unless a dtype is given, the value decides it."""
    options["dtype"] = wanted = as_dtype(options.get("dtype"), dtype_of_number(_number(fill_value)))
    shape, value = as_shape([size]), checked_number(_number(fill_value), wanted)
    return create(lambda xp, type: xp.full(shape, value, type), **options)


@op
def eye(n: int, m: int | None = None, **options: Unpack[Options]) -> Tensor:
    """The identity matrix: ones on the diagonal, and zeros elsewhere."""
    rows, columns = as_shape([n, n if m is None else m])
    return create(lambda xp, type: xp.eye(rows, columns, dtype=type), **options)


@op
def arange(
    start: Operand = 0, end: Operand | None = None, step: Operand = 1, **options: Unpack[Options]
) -> Tensor:
    """The numbers from `start` up to, but not including, `end`. `arange(5)` starts at 0."""
    first, last, stride = map(_number, (0, start, step) if end is None else (start, end, step))
    if stride == 0 or not math.isfinite(last - first) or (last - first) * stride < 0:
        raise RuntimeError(f"Steps of {stride} never lead from {first} to {last}.")
    whole = all(isinstance(each, int) for each in (first, last, stride))
    options["dtype"] = as_dtype(options.get("dtype"), dtypes.int64 if whole else None)
    if whole:
        return create(lambda xp, type: xp.arange(first, last, stride).astype(type, copy=False), **options)
    count = math.ceil((last - first) / stride)
    return create(lambda xp, type: (first + xp.arange(count) * float(stride)).astype(type), **options)


@op
def linspace(start: Operand, end: Operand, steps: int, **options: Unpack[Options]) -> Tensor:
    """`steps` evenly spaced numbers from `start` to `end`, both included."""
    (count,) = as_shape([steps])

    def make(xp: Namespace, type: Any) -> Array:
        # PyTorch rounds the step first, and counts inwards from both ends. Its last digits depend on that.
        rounded = np.float32 if type == np.float32 else np.float64
        first, last = rounded(_number(start)), rounded(_number(end))
        step, at = float((last - first) / rounded(max(count - 1, 1))), xp.arange(count)
        from_front = at < max(count // 2, 1)
        forwards, backwards = float(first) + step * at, float(last) - step * (count - 1 - at)
        return xp.where(from_front, forwards, backwards).astype(type)

    return create(make, **options)


@op
def logspace(
    start: Operand, end: Operand, steps: int, base: float = 10.0, **options: Unpack[Options]
) -> Tensor:
    """`base` raised to each of `linspace(start, end, steps)`."""
    powers = base ** linspace(start, end, steps, dtype=dtypes.float64, device=options.get("device"))
    return create(lambda xp, type: powers.raw.astype(type), **options)


def _as_for(input: Tensor, options: Options) -> Options:
    options["dtype"], options["device"] = like(input, options.get("dtype"), options.get("device"))
    return options


@op
def empty_like(
    input: Tensor, *, memory_format: MemoryFormat = preserve_format, **options: Unpack[Options]
) -> Tensor:
    """An unfilled tensor with the input's shape, layout, dtype and device."""
    if memory_format is preserve_format and input.raw.flags.c_contiguous:
        return create(lambda xp, type: xp.empty(input.raw.shape, type), **_as_for(input, options))
    order = memory_format.order_for(input.raw)
    shape = [input.shape[axis] for axis in order]
    return create(lambda xp, type: xp.empty(shape, type).transpose(undoing(order)), **_as_for(input, options))


@op
def full_like(input: Tensor, fill_value: Operand, **options: Any) -> Tensor:
    """One value everywhere, with the input's shape, layout, dtype and device."""
    result = empty_like(input, **options)
    result.raw[...] = checked_number(_number(fill_value), result.dtype)
    return result


@op
def zeros_like(input: Tensor, **options: Any) -> Tensor:
    """Zeros, with the input's shape, layout, dtype and device."""
    return full_like(input, 0, **options)


@op
def ones_like(input: Tensor, **options: Any) -> Tensor:
    """Ones, with the input's shape, layout, dtype and device."""
    return full_like(input, 1, **options)


@op
def new_zeros(
    input: Tensor, *lengths: Any, size: Sequence[int] | None = None, **options: Unpack[Options]
) -> Tensor:
    """`zeros`, with this tensor's dtype and device."""
    return zeros(*lengths, size=size, **_as_for(input, options))


@op
def new_ones(
    input: Tensor, *lengths: Any, size: Sequence[int] | None = None, **options: Unpack[Options]
) -> Tensor:
    """`ones`, with this tensor's dtype and device."""
    return ones(*lengths, size=size, **_as_for(input, options))


@op
def new_empty(
    input: Tensor, *lengths: Any, size: Sequence[int] | None = None, **options: Unpack[Options]
) -> Tensor:
    """`empty`, with this tensor's dtype and device."""
    return empty(*lengths, size=size, **_as_for(input, options))


@op
def new_full(input: Tensor, size: Sequence[int], fill_value: Operand, **options: Unpack[Options]) -> Tensor:
    """`full`, with this tensor's dtype and device."""
    return full(size, fill_value, **_as_for(input, options))


@op
def new_tensor(input: Tensor, data: Any, **options: Unpack[Options]) -> Tensor:
    """`tensor`, with this tensor's dtype and device."""
    return tensor(data, **_as_for(input, options))
