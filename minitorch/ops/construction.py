"""Making a tensor from data: Python numbers, nested lists, ranges and arrays."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from minitorch import backend, dtypes
from minitorch.devices import DeviceLike, as_device
from minitorch.dtypes import Kind, as_dtype, dtype, dtype_of
from minitorch.engine.wrapping import is_tensor, wrap
from minitorch.ops.public import op
from minitorch.promotion import convert, dtype_of_number, is_number, promote_types

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor

_MAX_DEPTH = 64


@op
def tensor(
    data: Any,
    *positional: Any,
    dtype: dtype | None = None,
    device: DeviceLike | None = None,
    requires_grad: bool = False,
    pin_memory: bool = False,
) -> Tensor:
    """A new tensor holding a copy of the data. Python floats become float32, and ints int64.

    >>> tensor([[1, 2], [3, 4]]).shape
    torch.Size([2, 2])

    `requires_grad` and `device` may also be given in that order without their names, as in js-pytorch.
    """
    requires_grad, device = read_positional(positional, requires_grad, device)
    source = data.raw if is_tensor(data) else data
    if isinstance(source, (np.ndarray, np.generic)) or backend.is_array(source):
        follows = is_tensor(data) or not backend.on_cpu(source)
        place = as_device(device, backend.device_of(source) if follows else None)
        backend.turn_to(source)
        source = source if backend.is_array(source) else np.asarray(source)
        raw = backend.quietly(source.astype, (dtype_of(source) if dtype is None else as_dtype(dtype)).numpy)
    else:
        place, raw = as_device(device), _from_python(data, None if dtype is None else as_dtype(dtype))
    if positional and requires_grad and dtype is None and not dtype_of(raw).is_floating_point:
        raw = raw.astype(np.float32)  # JavaScript has one type of number.
    result = wrap(backend.move(raw, place))
    return result.requires_grad_() if requires_grad else result


def read_positional(extra: Sequence[Any], requires_grad: bool, device: Any) -> tuple[bool, Any]:
    """Read the `requires_grad, device` that may follow data or a list-shaped size."""
    if len(extra) > 2 or (extra and not isinstance(extra[0], bool)):
        raise TypeError(
            f"Did not expect {list(extra)} here. Put all the numbers in one list, and name any other "
            "argument, as in dtype=torch.float32."
        )
    return (extra[0] if extra else requires_grad), (extra[1] if len(extra) == 2 else device)


@op
def as_tensor(data: Any, dtype: dtype | None = None, device: DeviceLike | None = None) -> Tensor:
    """The data as a tensor, sharing its memory and history where possible."""
    if isinstance(data, np.ndarray):
        return from_numpy(data).to(as_device(device), dtype)
    return data.to(device, dtype) if is_tensor(data) else tensor(data, dtype=dtype, device=device)


@op
def from_numpy(ndarray: np.ndarray) -> Tensor:
    """A tensor that shares the array's memory: a write to either shows in both."""
    if not isinstance(ndarray, np.ndarray):
        raise TypeError(
            f"from_numpy takes a NumPy array, not {type(ndarray).__name__}. Use torch.tensor(...)."
        )
    if not ndarray.dtype.isnative or any(step < 0 or step % ndarray.itemsize for step in ndarray.strides):
        raise ValueError(
            f"A tensor cannot share this array's memory (strides {ndarray.strides}, dtype {ndarray.dtype.str}): it "
            "is reversed, as by [::-1], or laid out oddly. Pass a copy: array.astype(array.dtype.name)."
        )
    return wrap(ndarray.view(dtype_of(ndarray).numpy, np.ndarray))


@op
def frombuffer(buffer: Any, *, dtype: dtypes.dtype, count: int = -1, offset: int = 0) -> Tensor:
    """A vector that shares the memory of a `bytearray`, say."""
    return wrap(np.frombuffer(buffer, dtype.numpy, count, offset))


_LARGEST_HALF = 65504  # Every floating-point type holds a number up to this.


def checked_number(number: Any, to: dtype) -> Any:
    """One number in the given type, or an error if it does not belong there."""
    if not is_number(number):
        raise TypeError(f"Expected a number, but got {number!r}.")
    if to.is_floating_point and abs(number) <= _LARGEST_HALF:
        return float(number)
    if to.kind is Kind.INTEGER:
        _check_range(number, number, to)
    converted = backend.quietly(convert, number, to)
    if to.is_floating_point and math.isinf(converted) and not math.isinf(number):
        raise RuntimeError(
            f"The value {number} does not fit in {to}, whose largest is {dtypes.finfo(to).max:g}."
        )
    return converted.item() if not to.is_floating_point else float(number)


def _check_range(lowest: Any, highest: Any, to: dtype) -> None:
    limits = np.iinfo(to.numpy)
    for value in (lowest, highest):
        if not limits.min - 1 < value < limits.max + 1:
            raise RuntimeError(
                f"The value {value} does not fit in {to}, which holds {limits.min} to {limits.max}."
            )


def _from_python(data: Any, wanted: dtype | None) -> np.ndarray:
    if isinstance(data, range) and data:
        wanted = wanted or dtypes.int64
        if wanted.kind is not Kind.INTEGER:
            return _from_python(data, dtypes.int64).astype(wanted.numpy)
        _check_range(data[0], data[-1], wanted)
        return np.arange(data.start, data.stop, data.step, dtype=wanted.numpy)

    shape, items, types = _flatten(data)
    if not types <= {bool, int, float}:
        return _from_mixture(shape, items, wanted)
    natural = dtypes.bool if types == {bool} else dtypes.int64 if types and float not in types else None
    wanted = wanted or natural or dtypes.get_default_dtype()
    try:
        return backend.quietly(np.array, items, wanted.numpy).reshape(shape)
    except (OverflowError, ValueError):
        for item in items:
            checked_number(item, wanted)
        raise


def _flatten(data: Any) -> tuple[list[int], list[Any], set[type]]:
    """The shape of nested lists, what is innermost in them, and the types of that."""
    shape: list[int] = []
    items = [data]
    while (types := set(map(type, items))) and all(_is_sequence(each) for each in types):
        lengths = sorted(set(map(len, items)))
        if len(lengths) > 1 or len(shape) == _MAX_DEPTH:
            raise ValueError(
                f"These lists do not form a block: at depth {len(shape)} they have lengths {lengths[:5]}. "
                "Every row of a tensor must be as long as the others, so pad the short ones."
            )
        shape.append(lengths[0])
        items = list(chain.from_iterable(items))
    return shape, items, types


def _is_sequence(kind: type) -> bool:
    if kind in (float, int, bool):
        return False
    return issubclass(kind, Sequence) and not issubclass(kind, (str, bytes))


def _from_mixture(shape: list[int], items: list[Any], wanted: dtype | None) -> np.ndarray:
    """The slow way, for lists that hold arrays, tensors, NumPy's numbers, or things that do not belong."""
    arrays, natural = [], set()
    for item in items:
        if is_tensor(item):
            if item.numel() != 1:
                raise ValueError(
                    f"This list holds a tensor of shape {list(item.shape)}. To join tensors, use torch.stack."
                )
            item = backend.to_numpy(item.raw).reshape(())
        elif isinstance(item, (str, bytes)):
            raise (ValueError if shape else TypeError)(f"A tensor holds numbers, not text such as {item!r}.")
        elif _is_sequence(type(item)):
            item = _from_python(item, wanted)
        elif not is_number(item) and not hasattr(item, "__array__"):
            raise (TypeError if wanted else RuntimeError)(f"A tensor holds numbers, and {item!r} is not one.")
        arrays.append(np.asarray(item))
        natural.add(dtype_of_number(item) if type(item) in (bool, int, float) else dtype_of(arrays[-1]))
    if len(shapes := {each.shape for each in arrays}) > 1:
        raise ValueError(f"These items do not form a block: their shapes are {sorted(shapes)[:5]}.")
    whole, wanted = np.array(arrays), wanted or reduce(promote_types, natural)
    if wanted.kind is Kind.INTEGER and whole.size:
        _check_range(whole.min().item(), whole.max().item(), wanted)
    return backend.quietly(whole.reshape((*shape, *arrays[0].shape)).astype, wanted.numpy)
