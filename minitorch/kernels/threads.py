"""A pool of threads. NumPy lets go of the interpreter while it computes, so they can keep every core busy."""

from __future__ import annotations

import operator
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from queue import SimpleQueue
from typing import Any, TypeAlias, TypeVar

from minitorch.backend import quietly

T = TypeVar("T")
R = TypeVar("R")
# A lock that a thread holds while it is at work, and the job on offer.
_Call: TypeAlias = "tuple[threading.Lock, list[_Job]]"


def _default_count() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(int(asked), usable) if asked.isdecimal() and int(asked) else usable


_count = _default_count()


def get_num_threads() -> int:
    """How many threads share a large op on the CPU: by default `OMP_NUM_THREADS`, or one for each usable core."""
    return _count


def set_num_threads(count: int, /) -> None:
    """Share large ops on the CPU, matrix products included, among this many threads."""
    global _count
    if not hasattr(count, "__index__") or count < 1:
        raise RuntimeError(f"The number of threads must be a whole number, 1 or more, not {count!r}.")
    _count = operator.index(count)
    blas().limit(limits=_count)


@cache
def blas() -> Any:
    """The libraries that NumPy multiplies matrices with."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class blas_on_one_thread:
    """Keep the BLAS from using threads of its own, and leave the sharing of large products to our pool.

    Its threads wait for one another by spinning. When another program holds a core, as on a shared server, that
    makes a training step fifty times slower. Ours sleep, and do the work of any thread that is late.
    """

    def __enter__(self) -> None:
        self.held = []
        for library in blas().lib_controllers if _count > 1 else ():
            if (count := library.get_num_threads()) > 1:
                self.held.append((library, count))
                library.set_num_threads(1)

    def __exit__(self, *exception: object) -> None:
        for library, count in self.held:
            library.set_num_threads(count)


def spread(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """`[work(item) for item in items]`, with the items shared among the threads.

    Results stay the same on any number of threads as long as the items do not depend on that number.
    """
    # The pool serves one caller at a time. Any other, such as the work itself, manages alone.
    if _count == 1 or len(items) < 2 or _pool.in_use.locked():
        return [work(item) for item in items]
    job = _Job(work, items, threads=min(_count, len(items)))
    with _pool.in_use, blas_on_one_thread():
        _pool.run(job)
    if job.errors:
        raise job.errors[0]
    return job.results


class _Job:
    """Items dealt out in runs, one for each thread. A thread that finishes its own helps with the others.

    From one op to the next a thread thus gets the same part of the batch, which its core still has in cache.
    """

    def __init__(self, work: Callable[[Any], Any], items: Sequence[Any], threads: int) -> None:
        self.work, self.items = work, items
        edges = [-(-len(items) * thread // threads) for thread in range(threads + 1)]
        self.runs = [deque(range(start, stop)) for start, stop in pairwise(edges)]
        self.results: list[Any] = [None] * len(items)
        self.errors: list[Exception] = []

    def take_part(self, thread: int) -> None:
        for take in [self.runs[thread].popleft, *[run.pop for run in self.runs]]:
            while True:
                try:
                    position = take()
                except IndexError:
                    break
                try:
                    self.results[position] = self.work(self.items[position])
                except Exception as error:
                    self.errors.append(error)
                    self.cancel()

    def cancel(self) -> None:
        for run in self.runs:
            run.clear()


class _Pool:
    """Threads that sleep until they are called to a job. None is started before it is needed."""

    def __init__(self) -> None:
        self.empty()

    def empty(self) -> None:
        self.in_use = threading.Lock()
        self.inboxes: list[SimpleQueue[_Call]] = []

    def run(self, job: _Job) -> None:
        calls = [(threading.Lock(), [job]) for _ in job.runs[1:]]
        while len(self.inboxes) < len(calls):
            inbox: SimpleQueue[_Call] = SimpleQueue()
            serving = (_serve, inbox, len(self.inboxes) + 1)
            threading.Thread(target=quietly, args=serving, name="minitorch", daemon=True).start()
            self.inboxes.append(inbox)
        try:
            for inbox, call in zip(self.inboxes, calls):
                inbox.put(call)
            job.take_part(0)
        finally:
            # Even after Ctrl-C, wait for the items under way: nothing may write to an array once we return.
            job.cancel()
            for at_work, offer in calls:
                with at_work:
                    offer.clear()


def _serve(inbox: SimpleQueue[_Call], thread: int) -> None:
    while True:
        at_work, offer = inbox.get()
        with at_work:
            # A thread that wakes late finds the offer withdrawn, and nobody has waited for it.
            if offer:
                offer.pop().take_part(thread)


_pool = _Pool()

# A forked process inherits the pool but none of its threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.empty)
