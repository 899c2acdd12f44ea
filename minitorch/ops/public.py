"""What every public op has in common, and how its operator and in-place forms are derived from it."""

from __future__ import annotations

import functools
from collections import namedtuple
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeAlias, TypeVar, cast

from minitorch.engine.shortcut import as_operator
from minitorch.engine.wrapping import is_tensor, not_a_tensor
from minitorch.engine.writes import check_no_partial_overlap, is_recorded, update, update_directly

if TYPE_CHECKING:
    from minitorch.engine.primitive import Primitive
    from minitorch.engine.wrapping import Tensor

P = ParamSpec("P")
F = TypeVar("F", bound=Callable[..., Any])

Number: TypeAlias = int | float
Operand: TypeAlias = "Tensor | int | float"
Operator: TypeAlias = "Callable[[Tensor, Any], Tensor]"

# Every public op, so that the tests can insist on samples for each.
OPS: list[Callable[..., Any]] = []

# NumPy's names for arguments, and those that PyTorch has for some ops or their methods.
_SPELLINGS = {
    "axis": "dim",
    "keepdims": "keepdim",
    "x": "input",
    "a": "input",
    "x1": "input",
    "x2": "other",
    "input": "A",
    "axis0": "dim0",
    "axis1": "dim1",
    "split_size": "split_size_or_sections",
}


def op(function: F) -> F:
    """Mark a public op. It gains `out=` and NumPy's spellings, `axis=` and `keepdims=`."""
    code = function.__code__
    own = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    spellings = {theirs: ours for theirs, ours in _SPELLINGS.items() if theirs not in own and ours in own}
    special = {"out", *spellings}

    @functools.wraps(function)
    def public(*args: Any, **kwargs: Any) -> Any:
        try:
            if not kwargs or special.isdisjoint(kwargs):
                return function(*args, **kwargs)
            out = kwargs.pop("out", None)
            result = function(*args, **{spellings.get(name, name): value for name, value in kwargs.items()})
            return result if out is None else _written_to(out, result)
        except AttributeError as error:
            if is_tensor(error.obj) or not any(error.obj is arg for arg in (*args, *kwargs.values())):
                raise
            raise not_a_tensor(function.__name__, error.obj) from None

    OPS.append(public)
    return cast(F, public)


def _written_to(out: Any, result: Any) -> Any:
    if not is_tensor(out):
        return tuple(map(_written_to, out, result))
    if is_recorded((out, result)):
        raise RuntimeError(
            "out= cannot be used with tensors that require grad. Use the result that is returned."
        )
    if out.shape != result.shape:
        out.resize_(result.shape)
    return update(out, lambda _: result)


def in_place(
    function: Callable[Concatenate[Tensor, P], Tensor], direct: Callable[[Any, Any], Any] | None = None
) -> Callable[Concatenate[Tensor, P], Tensor]:
    """The form of an op that ends in an underscore, and writes its result into its first argument.

    `direct` does the same to raw arrays with no copy in between. It is used where that changes nothing.
    """

    @functools.wraps(function)
    def write(self: Tensor, /, *args: P.args, **kwargs: P.kwargs) -> Tensor:
        if args and is_tensor(args[0]) and args[0]._writes is self._writes:
            check_no_partial_overlap(self, args[0])
        if direct and len(args) == 1 and not kwargs and update_directly(self, direct, args[0]):
            return self
        return update(self, function, *args, **kwargs)

    write.__name__ = write.__qualname__ = f"{function.__name__}_"
    write.__doc__ = f"`{function.__name__}`, in place."
    return write


def operators_for(primitive: Primitive) -> tuple[Operator, Operator]:
    """The methods behind `tensor * other` and `other * tensor`. What they do not know, they leave to `other`."""
    operator = as_operator(primitive)
    return operator, lambda self, other: operator(other, self)


def check_not_both(name: str, **given: bool) -> None:
    """Refuse two arguments that say the same thing, since one of them would have to be ignored."""
    if all(given.values()):
        raise TypeError(f"{name} takes {' or '.join(given)}, but not both.")


def check_keepdim(name: str, dim: object, keepdim: bool) -> None:
    """For the reductions that, with no `dim`, always give a single number."""
    if keepdim and dim is None:
        raise TypeError(f"{name} takes keepdim only together with a dim.")


def results(name: str, *fields: str) -> Any:
    """A named tuple for an op with several results, which prints as PyTorch's do."""

    def describe(self: Any) -> str:
        lines = ",\n".join(f"{field}={value!r}" for field, value in zip(fields, self))
        return f"torch.return_types.{name}(\n{lines})"

    members = {
        "__module__": "torch.return_types",
        "__repr__": describe,
        "__reduce__": lambda self: (tuple, (tuple(self),)),
        "__slots__": (),
    }
    return type(name, (namedtuple(name, fields),), members)
