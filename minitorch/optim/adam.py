"""Adam (Kingma and Ba, 2015): momentum, with a step size of its own for every element."""

from __future__ import annotations

import math

from minitorch.backend import Array, Namespace
from minitorch.optim.averages import blend
from minitorch.optim.elementwise import ElementwiseOptimizer, Rule
from minitorch.optim.optimizer import Group, ParamsT


def adam(
    xp: Namespace,
    param: Array,
    grad: Array,
    lr: float,
    beta1: float,
    beta2: float,
    eps: float,
    exp_avg: Array,
    exp_avg_sq: Array,
    max_exp_avg_sq: Array | None = None,
) -> None:
    """Step by the mean gradient, over the root of its mean square."""
    blend(exp_avg, grad, beta1)
    blend(exp_avg_sq, grad * grad, beta2)
    if max_exp_avg_sq is not None:
        max_exp_avg_sq[...] = exp_avg_sq = xp.maximum(max_exp_avg_sq, exp_avg_sq)
    root = xp.sqrt(exp_avg_sq)
    root += eps
    step = lr * exp_avg
    step /= root
    param -= step


class Adam(ElementwiseOptimizer):
    """Follow the running mean of the gradient, divided by the root of the running mean of its square.

    Every element then moves by about `lr` a step, whatever the size of its gradient. `betas` say how long the
    two means remember. `amsgrad` divides by the largest mean square so far.
    """

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-3,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
        weight_decay: float = 0,
        amsgrad: bool = False,
        *,
        foreach: bool | None = None,
        maximize: bool = False,
        capturable: bool = False,
        differentiable: bool = False,
        fused: bool | None = None,
        decoupled_weight_decay: bool = False,
    ) -> None:
        defaults = {
            "lr": lr,
            "betas": tuple(betas),
            "eps": eps,
            "weight_decay": weight_decay,
            "amsgrad": amsgrad,
            "maximize": maximize,
            "foreach": foreach,
            "capturable": capturable,
            "differentiable": differentiable,
            "fused": fused,
            "decoupled_weight_decay": decoupled_weight_decay,
        }
        super().__init__(params, defaults)

    def state_names(self, group: Group) -> tuple[str, ...]:
        return ("exp_avg", "exp_avg_sq", "max_exp_avg_sq") if group["amsgrad"] else ("exp_avg", "exp_avg_sq")

    def rule(self, group: Group, step: int) -> tuple[Rule, tuple[float, ...]]:
        beta1, beta2 = group["betas"]
        # Both means start at zero, so they are too small by these factors. Correcting two numbers, lr and
        # eps, has the same effect as correcting both arrays.
        bias1, bias2 = 1 - beta1**step, math.sqrt(1 - beta2**step)
        return adam, (group["lr"] * bias2 / bias1, beta1, beta2, group["eps"] * bias2)
