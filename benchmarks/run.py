"""Every benchmark: `python benchmarks/run.py`. A ratio such as 2.00x is PyTorch eager's cost over ours."""

from __future__ import annotations

import argparse
import os
import platform
import statistics
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from operations import OPERATIONS, prepared
from report import cell, duration, ranking, table
from workers import LIBRARIES, use_threads, workers
from workloads import WORKLOADS, bare_mlp


def blas_of(torch: Any) -> str:
    if torch.__name__ == "torch":
        build = torch.__config__.show()
        return f"PyTorch {torch.__version__}, BLAS {build.partition('BLAS_INFO=')[2].partition(',')[0]}"
    import numpy
    import threadpoolctl

    found = [
        f"{each['internal_api']} {each['version']} ({each.get('architecture')})"
        for each in threadpoolctl.threadpool_info()
    ]
    return f"NumPy {numpy.__version__}, BLAS {', '.join(found) or 'unknown'}"


def processor() -> str:
    info = Path("/proc/cpuinfo")
    names = (
        [line for line in info.read_text().splitlines() if line.startswith("model name")]
        if info.exists()
        else []
    )
    return names[0].partition(": ")[2] if names else platform.processor()


def bare_matmul(torch: Any, device: str) -> Any:
    a = torch.randn(512, 512, device=device)
    return lambda: a @ a


def training_steps(threads: int, device: str, rounds: int) -> None:
    ratios: list[float] = []
    with workers(threads) as pair:
        matmul = pair.time(bare_matmul, device, rounds=rounds, duration=0.03)
        print(f"\n{processor()}; Python {platform.python_version()}; {'; '.join(pair.ask(blas_of))}.")
        print(f"A bare 512×512 matmul on {device} runs at {matmul.ratio:.2f}x PyTorch's speed.")

        def row(name: str) -> list[str]:
            make, sizes = WORKLOADS[name]
            times = [pair.time(make, device, *size, rounds=rounds, duration=0.03) for size in sizes]
            ratios.extend(each.ratio for each in times)
            return [name, *map(cell, times)]

        title = f"Training steps on {device}, {threads} thread{'s' * (threads > 1)}"
        table(title, ["Workload", "Small", "Medium", "Large"], map(row, WORKLOADS))
        sizes = (32, 64), (128, 200)
        bare = [cell(pair.time(bare_mlp, device, *size, rounds=rounds, duration=0.03)) for size in sizes]
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}x; worst {min(ratios):.2f}x.")
    print(f"Outside the mean, an MLP of bare tensors: {' and '.join(bare)}.")


def single_operations(device: str, rounds: int, limit: int | None) -> None:
    with workers(1) as pair:
        found = {
            name: [
                pair.time(prepared, name, device, side, rounds=rounds, duration=0.003) for side in (16, 512)
            ]
            for name in OPERATIONS
        }
    ranking("Single operations", ["16×16", "512×512"], found, limit)


def in_new_process(code: str) -> float:
    folder = Path(__file__).parent
    return float(
        subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, check=True).stdout
    )


def start_up(rounds: int) -> None:
    def seconds(setup: str, code: str) -> float:
        timed = (
            f"import time; {setup}; start = time.perf_counter(); {code}; print(time.perf_counter() - start)"
        )
        return statistics.median(in_new_process(timed) for _ in range(rounds))

    ranges = "a, b = {0}, {0}; a * b"
    cases = {
        "Import": (("pass", "import minitorch"), ("pass", "import numpy")),
        "Two ranges of 10⁸ and their product": (
            ("import minitorch", ranges.format("minitorch.IntTensor(range(10**8))")),
            ("import numpy", ranges.format("numpy.arange(10**8, dtype='int32')")),
        ),
    }
    rows = ([name, *(duration(seconds(*each)) for each in pair)] for name, pair in cases.items())
    table("Beside bare NumPy", ["", "minitorch", "NumPy"], rows)


def peak_memory() -> None:
    """How far three steps raise the process's peak resident memory. Linux only."""
    code = """
import {library} as torch, workloads
peak = lambda: int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]) / 1024
make, sizes = workloads.WORKLOADS[{name!r}]
step = make(torch, "cpu", *sizes[-1])
before = peak()
step(), step(), step()
print(peak() - before)
"""
    rows = (
        [
            name,
            *(f"{in_new_process(code.format(library=library, name=name)):.0f} MB" for library in LIBRARIES),
        ]
        for name in WORKLOADS
    )
    table("Memory that a large step adds", ["Workload", "minitorch", "PyTorch"], rows)


def main() -> None:
    def steps() -> None:
        for threads in options.threads if options.device == "cpu" else [1]:
            training_steps(threads, options.device, options.rounds)

    # A part is imported only to run it, since each library's process loads this file too.
    parts = {
        "steps": steps,
        "operations": lambda: single_operations(options.device, options.rounds, options.worst),
        "samples": lambda: import_module("sample_table").report(options.rounds // 3 + 1, options.worst),
        "growth": lambda: import_module("growth").report(options.rounds // 5 + 1),
        "start-up": lambda: start_up(options.rounds // 2 + 1),
        "memory": lambda: peak_memory() if sys.platform == "linux" else None,
        "commands": lambda: import_module("commands").report(options.rounds // 10 + 1),
        "lessons": lambda: import_module("lessons").report(),
        "widgets": lambda: import_module("pictures").report(),
        "watching": lambda: import_module("watching").report(),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2], help="for steps; the rest use one")
    parser.add_argument("--device", default="cpu", help="off the CPU, only steps and operations are timed")
    parser.add_argument("--rounds", type=int, default=21, help="how many turns each library takes")
    parser.add_argument(
        "--all", dest="worst", action="store_const", const=None, default=20, help="list every operation"
    )
    options, started = parser.parse_args(), time.perf_counter()
    # An installed package has its bytecode. Without it, every new process would be timed compiling the source.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for name in options.only:
        if options.device == "cpu" or name in ("steps", "operations"):
            use_threads(1)
            parts[name]()
    print(f"\nThat took {time.perf_counter() - started:.0f} s.")


if __name__ == "__main__":
    main()
