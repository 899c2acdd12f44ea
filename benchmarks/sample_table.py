"""Every op in the tests' table of samples. The samples are tiny, so this shows the fixed cost of a call."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from report import ranking
from workers import Timing, workers

sys.path.append(str(Path(__file__).resolve().parents[1]))
from tests.ops.test_table import GOOD, Run, tensors_in

# An op's first sample is its plainest, and the later ones try its corners.
FIRST = {sample.path: sample for sample in reversed(GOOD)}


def prepared(torch: Any, path: str, backward: bool) -> Callable[[], Any]:
    warnings.simplefilter("ignore")
    sample = FIRST[path]
    if sample.function and sample.function.__module__.endswith(".random"):
        sample = replace(sample, function=None)  # It would set the seed, which takes longer than the op.
    run, function = Run(sample, torch, grad=backward), sample.resolve(torch)

    def forward() -> Any:
        return function(*run.args, **run.kwargs)

    def results() -> list[Any]:
        return [each for each in tensors_in(forward()) if each.requires_grad]

    if not backward or not run.leaves or not (seeds := [torch.ones_like(each) for each in results()]):
        return forward
    return lambda: torch.autograd.grad(results(), run.leaves, seeds, allow_unused=True)


def report(rounds: int, limit: int | None) -> None:
    with workers(1) as pair:

        def times(path: str) -> list[Timing]:
            return [pair.time(prepared, path, both, rounds=rounds, duration=0.001) for both in (False, True)]

        found = {path: times(path) for path in FIRST}
    ranking("The sample table", ["Forward", "With backward, if it has one"], found, limit)
