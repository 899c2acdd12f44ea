"""Each solved lesson, run from top to bottom in a kernel of its own."""

from __future__ import annotations

import tempfile
import time
from datetime import datetime
from pathlib import Path

from nbformat import NotebookNode
from report import duration, table

from minitorch.course.refresh import execute
from minitorch.course.sources import notebooks_in, read_notebook, shipped_lessons


def seconds_in(cell: NotebookNode) -> float:
    if not (stamps := cell.metadata.get("execution")):
        return 0.0
    began, ended = (datetime.fromisoformat(stamps[f"iopub.status.{state}"]) for state in ("busy", "idle"))
    return (ended - began).total_seconds()


def row(path: Path) -> list[str]:
    notebook, start = read_notebook(path), time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        execute(notebook, Path(folder))
    whole, slowest = time.perf_counter() - start, max(notebook.cells, key=seconds_in)
    which = f"[{slowest.execution_count}] `{slowest.source.splitlines()[0][:60]}`"
    return [path.stem, duration(whole), duration(seconds_in(slowest)), which]


def report() -> None:
    header = ["Lesson", "Whole, with the kernel's start", "Slowest cell", "Which begins"]
    table("Lessons", header, map(row, notebooks_in(shipped_lessons())))
