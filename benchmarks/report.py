"""Printing results as Markdown, ready to paste into the docs."""

from __future__ import annotations

import statistics
from collections.abc import Iterable

from workers import Timing


def table(title: str, header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    header = list(header)
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def duration(seconds: float) -> str:
    unit, scale = ("µs", 1e6) if seconds < 999e-6 else ("ms", 1e3) if seconds < 0.999 else ("s", 1)
    return f"{seconds * scale:.3g} {unit}"


def cell(timing: Timing) -> str:
    return f"{timing.ratio:.2f}x ({duration(timing.seconds)})"


def ranking(title: str, columns: list[str], found: dict[str, list[Timing]], limit: int | None) -> None:
    """The operations that lose by most, up to `limit` of them, and then a summary of each whole column."""
    ordered = sorted(found.items(), key=lambda item: min(each.ratio for each in item[1]))
    rows = ([f"`{name}`", *map(cell, times)] for name, times in ordered[:limit])
    table(f"{title}, 1 thread, worst first", ["Operation", *columns], rows)
    print()
    for column, times in zip(columns, zip(*found.values())):
        ratios = [each.ratio for each in times]
        mean, slow = statistics.geometric_mean(ratios), sum(ratio < 1 / 3 for ratio in ratios)
        print(f"{column}: {len(ratios)} timed; geometric mean {mean:.2f}x; {slow} more than 3 times slower.")
