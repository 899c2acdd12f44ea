"""The fully connected layer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from minitorch.backend import Array, Namespace
from minitorch.engine.grad_fn import printed_as
from minitorch.engine.node import Node
from minitorch.engine.primitive import Primitive
from minitorch.engine.rules import Rule
from minitorch.engine.wrapping import is_tensor, not_a_tensor
from minitorch.kernels.dense import as_rows, column_sum, product
from minitorch.ops.autocast import autocast_lower
from minitorch.ops.public import op
from minitorch.promotion import Promote

if TYPE_CHECKING:
    from minitorch.engine.wrapping import Tensor


@op
def linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input @ weight.T + bias`. Each row of `weight` makes one output feature from the input's last dimension.

    >>> import minitorch as torch
    >>> linear(torch.ones(5, 3), torch.ones(2, 3)).shape
    torch.Size([5, 2])
    """
    if not is_tensor(input):
        raise not_a_tensor("linear", input)
    if weight.raw.ndim == 1:
        return linear(input, weight.unsqueeze(0), bias).squeeze(-1)
    return LINEAR.apply(*autocast_lower(input, weight, bias))


def _linear(xp: Namespace, input: Array, weight: Array, bias: Array | None) -> Array:
    if weight.ndim != 2:
        raise ValueError("the weight must be a matrix")
    out = product(input, weight.T)
    if bias is not None:
        out += bias
    return out


def _explain(input: Array, weight: Array, bias: Array | None) -> None:
    if weight.ndim != 2 or input.ndim == 0:
        raise RuntimeError(
            "linear needs an input of shape [..., in_features] and a weight of shape [out_features, in_features], "
            f"but got {list(input.shape)} and {list(weight.shape)}."
        )
    (outputs, wanted), given = weight.shape, input.shape[-1]
    if given != wanted:
        if input.ndim > 2 and input.size == len(input) * wanted:
            advice = "Flatten each sample first, with x.flatten(1) or nn.Flatten()."
        elif wanted == 1 and input.ndim == 1:
            advice = "If these are samples of one feature each, make them a column with x.unsqueeze(1)."
        else:
            advice = f"Give the layer in_features={given}, or reshape the input."
        raise RuntimeError(
            f"linear got an input of shape {list(input.shape)}, whose last dimension has {given} features, "
            f"but the layer takes {wanted} (its weight has shape {list(weight.shape)}). {advice}"
        )
    if bias is not None:
        raise RuntimeError(f"linear needs a bias for each of its {outputs} outputs, not {list(bias.shape)}.")


def _name_in_pytorch(node: Node) -> str:
    input, _, bias = node.values[:3]
    if bias is not None:
        return "AddmmBackward0" if len(input.shape) == 2 else "ViewBackward0"
    return {1: "SqueezeBackward4", 2: "MmBackward0"}.get(len(input.shape), "UnsafeViewBackward0")


LINEAR = Primitive(
    "linear",
    _linear,
    grad_fn=_name_in_pytorch,
    promote=Promote.SAME,
    explain=_explain,
    input=Rule("grad @ weight", lambda grad, weight: product(grad, weight)),
    weight=Rule("grad.T @ input", lambda grad, input: product(as_rows(grad).T, as_rows(input))),
    bias=Rule(
        "grad, summed over the batch",
        lambda grad, shape: column_sum(grad) if shape == grad.shape[-1:] else grad,
    ),
)


@op
def bilinear(input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Output feature k is `input1 @ weight[k] @ input2 + bias[k]`."""
    if input1.shape[:-1] != input2.shape[:-1] or weight.shape[1:] != (*input1.shape[-1:], *input2.shape[-1:]):
        raise RuntimeError(
            "bilinear needs inputs of shapes [..., a] and [..., b] and a weight of shape [out_features, a, b], "
            f"but got {list(input1.shape)}, {list(input2.shape)} and {list(weight.shape)}."
        )
    pairs = (input1.unsqueeze(-1) * input2.unsqueeze(-2)).flatten(-2)
    return printed_as(
        linear(pairs, weight.flatten(1), bias), "ViewBackward0" if bias is None else "AddBackward0"
    )
