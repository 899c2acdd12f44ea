"""The one place that tells NumPy from CuPy. Everything above calls whichever it is given `xp`."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeAlias, TypeVar

import numpy as np

from minitorch.devices import CPU, device

Array: TypeAlias = Any  # A numpy.ndarray or a cupy.ndarray.
Namespace: TypeAlias = Any  # The module numpy or cupy.
T = TypeVar("T")

ARRAY_TYPES: set[type] = {np.ndarray}  # CuPy's joins it when it is loaded.
_CPU_TYPES = (np.ndarray, np.generic)
_DLPACK_CUDA = 2

# Overflow and 0/0 give inf and nan with no warning, as in PyTorch. NumPy keeps that setting in a context
# variable, and running in a copy of this context is forty times cheaper than `with np.errstate(...)`.
_QUIET = contextvars.Context()
_QUIET.run(np.seterr, all="ignore")
quiet_context = _QUIET.copy


def quietly(function: Callable[..., T], *args: Any) -> T:
    """Call a function with NumPy's floating-point warnings off."""
    return quiet_context().run(function, *args)


class OutOfMemoryError(RuntimeError):
    """A GPU has no room for another tensor. Those that exist are unharmed."""


class Gpus:
    """The machine's GPUs: how many there are, which one "cuda" means, and the most memory that each has held."""

    def __init__(self, cupy: Namespace) -> None:
        self.cupy = cupy
        self.places = [device("cuda", index) for index in range(cupy.cuda.runtime.getDeviceCount())]
        self.handles = [cupy.cuda.Device(index) for index in range(len(self.places))]
        self.current = self.places[0]
        self.pool = cupy.get_default_memory_pool()
        self.peak_allocated, self.peak_reserved = [0] * len(self.places), [0] * len(self.places)
        self._allocate = cupy.cuda.get_allocator()
        cupy.cuda.set_allocator(self.allocate)

    def use(self, index: int) -> Namespace:
        """CuPy, ready to work on this GPU. It makes its arrays and runs its kernels on the last one used."""
        self.handles[index].use()
        return self.cupy

    def allocate(self, size: int) -> Any:
        """All of CuPy's memory comes through here."""
        try:
            memory = self._allocate(size)
        except MemoryError:
            raise OutOfMemoryError(
                f"CUDA out of memory: there is no room for {size / 2**20:,.1f} MiB more, and tensors hold "
                f"{self.pool.used_bytes() / 2**20:,.1f} MiB. Use a smaller batch, evaluate under "
                "torch.no_grad(), keep loss.item() and not loss, and del the tensors that you are done with."
            ) from None
        index = memory.device_id
        self.peak_allocated[index] = max(self.peak_allocated[index], self.pool.used_bytes())
        self.peak_reserved[index] = max(self.peak_reserved[index], self.pool.total_bytes())
        return memory


@cache
def gpus() -> Gpus:
    """The GPUs, or the error that says why there are none. The first call imports CuPy."""
    try:
        import cupy
    except ImportError as error:
        raise RuntimeError(
            "Using a GPU needs CuPy, which is not installed or cannot be imported. In minitorch's folder, run "
            'pip install ".[cuda12]" or ".[cuda13]", whichever version of CUDA nvidia-smi shows.'
        ) from error
    if not cupy.is_available():
        raise RuntimeError(
            "CuPy finds no GPU. It needs an NVIDIA card and its driver: check with nvidia-smi."
        )
    ARRAY_TYPES.add(cupy.ndarray)
    return Gpus(cupy)


def has_gpu() -> bool:
    """Whether CuPy is installed and finds a GPU."""
    try:
        gpus()
    except RuntimeError:
        return False
    return True


def load_cupy() -> Namespace:
    """CuPy, or the error that says why it cannot be used."""
    return gpus().cupy


def is_array(value: object) -> bool:
    """Whether this is a NumPy or a CuPy array."""
    return type(value) in ARRAY_TYPES


def on_cpu(array: Array) -> bool:
    """Whether an array is NumPy's."""
    return isinstance(array, _CPU_TYPES)


def namespace_of(array: Array) -> Namespace:
    """NumPy, or CuPy ready to work on the GPU that holds this array."""
    return np if isinstance(array, _CPU_TYPES) else gpus().use(array.device.id)


def turn_to(array: Array) -> None:
    """Get ready to work on an array by its own methods and operators. On the CPU there is nothing to do."""
    if type(array) is not np.ndarray and type(array) in ARRAY_TYPES:
        gpus().use(array.device.id)


def namespace_for(place: device) -> Namespace:
    """NumPy, or CuPy ready to work on this GPU."""
    index = resolve(place).index
    return np if index is None else gpus().use(index)


def device_of(array: Array) -> device:
    """The device that holds an array."""
    return CPU if on_cpu(array) else gpus().places[array.device.id]


def resolve(place: device) -> device:
    """The device in full, as a tensor there reports it, or the error that says why it cannot be used."""
    if place.type == "cpu":
        return CPU
    if place.type != "cuda":
        raise RuntimeError(f'minitorch runs on "cpu" and "cuda", not on "{place}".')
    if place.index is None:
        return gpus().current
    if place.index >= len(found := gpus().places):
        raise RuntimeError(f"There is no {place}. This machine has {', '.join(map(str, found))}.")
    return found[place.index]


def run_on(place: device, function: Callable[..., T], *args: Any) -> T:
    """Call `function(xp, *args)` so that the arrays that it makes are on the given device."""
    return quietly(function, np if place.type == "cpu" else namespace_for(place), *args)


def common_device(name: str, arrays: Iterable[Array]) -> device:
    """Where an op on these arrays runs. A 0-d array on the CPU goes along with the others."""
    places = {device_of(array): None for array in arrays if array.ndim or not on_cpu(array)}
    if len(places) > 1:
        first, second, *_ = places
        raise RuntimeError(
            f"{name} got tensors on two devices, {first} and {second}. "
            "Move the model and the data to the same one with .to(device)."
        )
    return next(iter(places), CPU)


def common_namespace(name: str, values: Sequence[Any]) -> Namespace:
    """`namespace_for` the `common_device` of the arrays among these values."""
    arrays = [value for value in values if type(value) in ARRAY_TYPES]
    indices = {None if type(array) is np.ndarray else array.device.id for array in arrays}
    if len(indices) != 1:
        return namespace_for(common_device(name, arrays))
    index = indices.pop()
    return np if index is None else gpus().use(index)


def to_numpy(array: Array) -> np.ndarray:
    """The array in main memory: itself, if it is there already."""
    return np.asarray(array) if on_cpu(array) else array.get()


def move(array: Array, place: device) -> Array:
    """The array on the given device: itself, if it is there already."""
    if place.type == "cpu":
        return to_numpy(array)
    return namespace_for(place).asarray(array)


def from_dlpack(foreign: Any) -> Array:
    """Another library's array as NumPy's or CuPy's, sharing its memory."""
    kind, index = foreign.__dlpack_device__()
    return (namespace_for(device("cuda", index)) if kind == _DLPACK_CUDA else np).from_dlpack(foreign)


def solver_errors(array: Array) -> AbstractContextManager[Any]:
    """A block in which `xp.linalg` refuses a matrix that it cannot use. CuPy would give nonsense in silence."""
    if on_cpu(array):
        return nullcontext()
    import cupyx

    return cupyx.errstate(linalg="raise")


def ones_like(array: Array) -> Array:
    """Ones with an array's shape, type and device."""
    if not on_cpu(array):
        return namespace_of(array).ones(array.shape, array.dtype)
    # NumPy's `ones` takes five times as long as this to make the single 1 that a backward pass starts from.
    return np.ones(array.shape, array.dtype) if array.ndim else np.array(1, array.dtype)


def may_write(array: Array, operand: Any) -> bool:
    """Whether `array += operand` can be left to the array, for an operand that is a number or of its own kind."""
    if type(array) is np.ndarray:
        return array.flags.forc and array.flags.writeable
    turn_to(array)
    return array.flags.forc and (not is_array(operand) or operand.device.id == array.device.id)


def address_of(array: Array) -> int:
    """Where the first element lies in memory."""
    return array.__array_interface__["data"][0] if on_cpu(array) else array.data.ptr


def stretch(array: Array, shape: tuple[int, ...]) -> Array:
    """`broadcast_to`, but writable wherever the array itself is."""
    stretched = namespace_of(array).broadcast_to(array, shape)
    if on_cpu(array) and array.flags.writeable:
        stretched.flags.writeable = True
    return stretched


def with_strides(array: Array, shape: tuple[int, ...], strides: tuple[int, ...]) -> Array:
    """A view that starts where the array does, with strides counted in elements. Nothing checks that it fits."""
    in_bytes = tuple(step * array.itemsize for step in strides)
    if not on_cpu(array):
        # CuPy's own as_strided forgets whose memory it looks into, which `memory_of` has to know.
        view = array.view()
        view._set_shape_and_strides(shape, in_bytes, True, True)
        return view
    # NumPy's own as_strided cannot describe bfloat16, so it is shown plain bytes of the same width.
    plain = array.view(f"V{array.itemsize}")
    return np.lib.stride_tricks.as_strided(plain, shape, in_bytes).view(array.dtype)


def memory_order(array: Array) -> list[int]:
    """The axes, from the one with the longest steps through memory."""
    return sorted(range(array.ndim), key=lambda axis: -array.strides[axis])


def owner_of(array: Array) -> Array:
    """The array that this one is a view of: itself, if it is not a view."""
    owner = link = array
    while (link := getattr(link, "base", None)) is not None:
        owner = link if is_array(link) else owner
    return owner


def memory_of(array: Array) -> Array:
    """All the memory that an array looks into, as one flat array of the same type."""
    owner = owner_of(array)
    last_byte = sum((length - 1) * abs(step) for length, step in zip(owner.shape, owner.strides))
    length = last_byte // owner.itemsize + 1 if owner.size else 0
    return with_strides(owner, (length,), (1,)).view(array.dtype)
