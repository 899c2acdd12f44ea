"""RMSprop (Tieleman and Hinton, 2012): divide each gradient by its recent size."""

from __future__ import annotations

from minitorch.backend import Array, Namespace
from minitorch.optim.averages import blend
from minitorch.optim.elementwise import ElementwiseOptimizer, Rule
from minitorch.optim.optimizer import Group, ParamsT


def rmsprop(
    xp: Namespace,
    param: Array,
    grad: Array,
    lr: float,
    alpha: float,
    eps: float,
    momentum: float,
    square_avg: Array,
    momentum_buffer: Array | None = None,
    grad_avg: Array | None = None,
) -> None:
    """Step by the gradient, over the root of its mean square or of its variance."""
    blend(square_avg, grad * grad, alpha)
    if grad_avg is not None:
        blend(grad_avg, grad, alpha)
        square_avg = square_avg - grad_avg * grad_avg
    direction = grad / (xp.sqrt(square_avg) + eps)
    if momentum_buffer is not None:
        momentum_buffer *= momentum
        momentum_buffer += direction
        direction = momentum_buffer
    param -= lr * direction


def without_momentum(
    xp: Namespace,
    param: Array,
    grad: Array,
    lr: float,
    alpha: float,
    eps: float,
    momentum: float,
    square_avg: Array,
    grad_avg: Array,
) -> None:
    """The centred rule, when it has no `momentum_buffer`."""
    rmsprop(xp, param, grad, lr, alpha, eps, momentum, square_avg, grad_avg=grad_avg)


class RMSprop(ElementwiseOptimizer):
    """Divide the gradient by the root of its running mean square or, if `centered`, of its variance."""

    def __init__(
        self,
        params: ParamsT,
        lr: float = 1e-2,
        alpha: float = 0.99,
        eps: float = 1e-8,
        weight_decay: float = 0,
        momentum: float = 0,
        centered: bool = False,
        capturable: bool = False,
        foreach: bool | None = None,
        maximize: bool = False,
        differentiable: bool = False,
    ) -> None:
        defaults = {
            "lr": lr,
            "momentum": momentum,
            "alpha": alpha,
            "eps": eps,
            "centered": centered,
            "weight_decay": weight_decay,
            "capturable": capturable,
            "foreach": foreach,
            "maximize": maximize,
            "differentiable": differentiable,
        }
        super().__init__(params, defaults)

    def state_names(self, group: Group) -> tuple[str, ...]:
        wanted = {"square_avg": True, "momentum_buffer": group["momentum"], "grad_avg": group["centered"]}
        return tuple(name for name in wanted if wanted[name])

    def rule(self, group: Group, step: int) -> tuple[Rule, tuple[float, ...]]:
        rule = without_momentum if group["centered"] and not group["momentum"] else rmsprop
        return rule, (group["lr"], group["alpha"], group["eps"], group["momentum"])
