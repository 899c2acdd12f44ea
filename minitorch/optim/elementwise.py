"""The step that is shared by every optimiser which treats each element of each parameter on its own.

Such an optimiser is a rule: a formula `rule(xp, param, grad, *numbers, *state)` that changes raw arrays in
place. Since it works element by element, it can be given a block of one large parameter, or many small
parameters laid end to end.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

from minitorch import backend
from minitorch.backend import Array, Namespace
from minitorch.engine.modes import enable_grad
from minitorch.kernels.blocked import update_by_elements
from minitorch.optim.optimizer import Closure, Group, Optimizer, ParamsT
from minitorch.optim.packs import Plan

Rule: TypeAlias = Callable[..., None]


class ElementwiseOptimizer(Optimizer):
    """An optimiser that is defined by its `rule`, and by the names of the arrays that it keeps."""

    counts_steps = True

    def __init__(self, params: ParamsT, defaults: dict[str, Any]) -> None:
        self._plans: dict[int, Plan] = {}
        # A schedule warns if it steps first. Of a subclass with a `step` of its own, we cannot tell.
        self.awaits_first_step = type(self).step is ElementwiseOptimizer.step
        super().__init__(params, defaults)

    def state_names(self, group: Group) -> tuple[str, ...]:
        """The arrays to keep for each parameter, in the rule's order. They have its shape, and start as zeros."""
        raise NotImplementedError

    def rule(self, group: Group, step: int) -> tuple[Rule, tuple[float, ...]]:
        """The formula for this step, which counts from 1, and the numbers to give it."""
        raise NotImplementedError

    def step(self, closure: Closure | None = None) -> Any:
        """Update every parameter that has a gradient."""
        loss = None if closure is None else enable_grad()(closure)()
        for number, group in enumerate(self.param_groups):
            params = [param for param in group["params"] if param._grad is not None]
            names = self.state_names(group)
            plan = self._plans.get(number)
            if plan is None or not plan.still_fits(params, names, self.state):
                plan = self._plans[number] = Plan(params, names, self.state, self.counts_steps)
            backend.quietly(self._update, group, plan)
            while plan.repeats:
                plan = Plan(plan.repeats, names, self.state, self.counts_steps)
                backend.quietly(self._update, group, plan)
        self.awaits_first_step = False
        return loss

    def _update(self, group: Group, plan: Plan) -> None:
        for pack in plan.packs:
            rule, numbers = self.rule(group, pack.steps + 1)
            if group["maximize"] or group["weight_decay"]:
                rule, numbers = _with_options(rule, numbers, group)
            param, grad, *state = pack.gather()
            update_by_elements(rule, param, grad, *map(float, numbers), *state)
            pack.finish_step()

    def add_param_group(self, param_group: Group) -> None:
        if isinstance(param_group, dict):
            _check_settings(self.defaults | param_group)
        super().add_param_group(param_group)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_plans": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state | {"_plans": {}})


def _with_options(rule: Rule, numbers: tuple[float, ...], group: Group) -> tuple[Rule, tuple[float, ...]]:
    """A rule and its numbers, with the weight decay and the `maximize` that the group asks for."""
    decay = float(group["weight_decay"])
    if decay and group.get("decoupled_weight_decay"):
        rule, numbers = _shrinking(rule), (1 - float(group["lr"]) * decay, *numbers)
    elif decay:
        rule, numbers = _penalised(rule), (decay, *numbers)
    return _uphill(rule) if group["maximize"] else rule, numbers


# A GPU compiles each function that it is given, so these make theirs only once.


@cache
def _shrinking(rule: Rule) -> Rule:
    def shrinking(xp: Namespace, param: Array, grad: Array, factor: float, *others: Any) -> None:
        param *= factor
        rule(xp, param, grad, *others)

    return shrinking


@cache
def _penalised(rule: Rule) -> Rule:
    def penalised(xp: Namespace, param: Array, grad: Array, decay: float, *others: Any) -> None:
        rule(xp, param, grad + decay * param, *others)  # The gradient of the penalty decay / 2 * param².

    return penalised


@cache
def _uphill(rule: Rule) -> Rule:
    def uphill(xp: Namespace, param: Array, grad: Array, *others: Any) -> None:
        rule(xp, param, -grad, *others)

    return uphill


_NEVER_NEGATIVE = ("lr", "eps", "weight_decay", "momentum", "alpha", "lr_decay", "initial_accumulator_value")


def _check_settings(settings: dict[str, Any]) -> None:
    for name in _NEVER_NEGATIVE:
        value = settings.get(name, 0)
        if isinstance(value, str):
            raise TypeError(f"{name} must be a number, not the text {value!r}. Convert it with float().")
        if not value >= 0:
            raise ValueError(f"{name} must be 0 or more, not {value}.")
    betas = settings.get("betas", (0, 0))
    if len(betas) != 2 or not all(0 <= beta < 1 for beta in betas):
        raise ValueError(f"betas must be two numbers, each at least 0 and less than 1, not {betas}.")
    if not 0 <= settings.get("rho", 0) <= 1:
        raise ValueError(f"rho must be from 0 to 1, not {settings['rho']}.")
    if settings.get("nesterov") and (settings["momentum"] == 0 or settings["dampening"] != 0):
        raise ValueError("nesterov=True needs a momentum, such as 0.9, and no dampening.")
    if settings.get("differentiable"):
        raise NotImplementedError(
            "A step is never recorded, so differentiable=True is not offered. To differentiate through an "
            "update, write it out: w - lr * torch.autograd.grad(loss, w, create_graph=True)[0]."
        )
