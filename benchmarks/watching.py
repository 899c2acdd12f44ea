"""What it costs training to be watched, by `recording()` and by `TrainingMonitor`."""

from __future__ import annotations

import time
import tracemalloc

from pictures import best_time
from report import duration, table
from workloads import WORKLOADS

import minitorch as torch
import minitorch.nn.functional as F
import minitorch_widgets as mw
from minitorch import nn


def recording_cost(name: str) -> list[str]:
    make, sizes = WORKLOADS[name]
    step = make(torch, "cpu", *sizes[1])
    plain = best_time(step, repeats=20)
    with mw.recording():
        recorded = best_time(step, repeats=10)
    return [name, duration(plain), duration(recorded), f"{recorded / plain:.1f} times"]


def monitor_cost(width: int, depth: int, batch: int, steps: int = 3000) -> list[str]:
    """The monitor's share is timed within one run, redraws included, so that a busy machine affects both alike."""
    layers = [each for _ in range(depth) for each in (nn.Linear(width, width), nn.Tanh())]
    model, x, y = nn.Sequential(*layers), torch.randn(batch, width), torch.randint(width, (batch,))
    optimizer, monitor = torch.optim.Adam(model.parameters(), 1e-4), mw.TrainingMonitor(model)
    monitor._repr_mimebundle_()  # As if it were on show.
    watched, plain, reporting = [], [], 0.0
    for _ in range(steps):
        times = watched if monitor.probe.hook else plain
        began = time.process_time()
        optimizer.zero_grad()
        loss = F.cross_entropy(model(x), y)
        loss.backward()
        optimizer.step()
        ended = time.process_time()
        monitor.step(loss)
        reporting += time.process_time() - ended
        times.append(ended - began)
    monitor.close()
    step = sum(plain) / len(plain)
    extra = reporting + sum(watched) - step * len(watched)
    return [f"{2 * depth} layers of {width}", duration(step), f"{extra / (step * steps):.1%}"]


def monitor_memory() -> None:
    monitor = mw.TrainingMonitor(nn.Sequential(nn.Linear(2, 2), nn.ReLU(), nn.Linear(2, 1)))
    tracemalloc.start()
    for step in range(1, 1_000_001):
        monitor.step(1 / step)
        if step in (10_000, 100_000, 1_000_000):
            print(f"After {step:,} steps it holds {tracemalloc.get_traced_memory()[0] / 1000:.0f} KB.")
    tracemalloc.stop()


def report() -> None:
    header = ["Workload", "Plain", "Recorded", "Cost"]
    table("A medium step inside `recording()`", header, map(recording_cost, WORKLOADS))
    rows = (monitor_cost(*sizes) for sizes in ((256, 3, 64), (32, 50, 32)))
    table("`TrainingMonitor`", ["Model", "Step", "It adds"], rows)
    print()
    monitor_memory()
