"""Timing the two libraries fairly: each in a process of its own, taking turns, on the same number of threads."""

from __future__ import annotations

import importlib
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

LIBRARIES = ("minitorch", "torch")
# PyTorch's idle threads spin for a while. A pause lets them stop, so that they do not slow our turn.
PAUSE = 0.05

_state: dict[str, Any] = {}


def _load(name: str, threads: int) -> None:
    # On a shared host one core can be far busier than another, so both libraries get the same ones.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    _state["library"] = importlib.import_module(name)


def _prepare(make: Callable[..., Callable[[], Any]], args: tuple[Any, ...]) -> None:
    _state["library"].manual_seed(0)
    _state["work"] = make(_state["library"], *args)
    _state["work"]()


def _seconds_per_call(duration: float) -> float:
    work, library = _state["work"], _state["library"]
    work()  # The other library has just had the caches, and this one's threads are asleep.
    if library.cuda.is_available():
        library.cuda.synchronize()
    calls, start = 0, time.perf_counter()
    while not calls or time.perf_counter() - start < duration:
        work()
        calls += 1
    if library.cuda.is_available():
        library.cuda.synchronize()
    return (time.perf_counter() - start) / calls


def _ask(question: Callable[..., Any], args: tuple[Any, ...]) -> Any:
    return question(_state["library"], *args)


class Timing(NamedTuple):
    seconds: float  # For one call to minitorch.
    ratio: float  # PyTorch's time over that.


class Workers:
    """One process for each library."""

    def __init__(self, pools: list[ProcessPoolExecutor], threads: int) -> None:
        self.pools, self.threads = pools, threads

    def ask(self, question: Callable[..., Any], *args: Any) -> list[Any]:
        """`question(library, *args)`, as answered in each process."""
        return [pool.submit(_ask, question, args).result() for pool in self.pools]

    def time(
        self, make: Callable[..., Callable[[], Any]], *args: Any, rounds: int, duration: float
    ) -> Timing:
        """Time the function that `make(library, *args)` returns, for `duration` seconds a turn."""
        for pool in self.pools:
            pool.submit(_prepare, make, args).result()
        turns = []
        for _ in range(rounds):
            time.sleep(PAUSE if self.threads > 1 else 0)
            turns.append([pool.submit(_seconds_per_call, duration).result() for pool in self.pools])
        # A shared machine's speed drifts, so each turn is compared with the one beside it.
        return Timing(
            statistics.median(ours for ours, _ in turns),
            statistics.median(theirs / ours for ours, theirs in turns),
        )


def use_threads(count: int) -> None:
    """Set the number of threads for libraries that are yet to be loaded, here or in a new process."""
    os.environ.update(
        dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), str(count))
    )


@contextmanager
def workers(threads: int) -> Iterator[Workers]:
    use_threads(threads)
    spawn = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        yield Workers(
            [
                stack.enter_context(ProcessPoolExecutor(1, spawn, _load, (name, threads)))
                for name in LIBRARIES
            ],
            threads,
        )
