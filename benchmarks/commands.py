"""How long each `minitorch` command keeps its user waiting, from the start of Python."""

from __future__ import annotations

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

from report import duration, table

from minitorch.course.sources import shipped_lessons

MINITORCH = [sys.executable, "-m", "minitorch"]
PATIENCE = 120  # Seconds.
SCRIPT = "import torch; torch.nn.Linear(2, 1)(torch.ones(2)).backward()"
# In this order: the second `lessons` finds the folder that the first has filled.
COMMANDS = {
    "`--help`": "--help",
    "`run`, a one-line script": "run script.py",
    "`lessons`, a new folder": "lessons copies",
    "`lessons`, the same folder again": "lessons copies",
    "`refresh`, the start page": "refresh notebooks/00-start.ipynb",
    "`binder-link`": "binder-link",
    "`doctor`": "doctor",
}


def make_clone(folder: Path) -> None:
    """As much of a clone as the commands look at. Its remote is only ever printed."""
    for name in ("binder", "notebooks"):
        (folder / name).mkdir()
    shutil.copy(shipped_lessons() / "00-start.ipynb", folder / "notebooks")
    (folder / "script.py").write_text(SCRIPT)
    for words in ("init --quiet", "remote add origin https://example.org/minitorch.git"):
        subprocess.run(["git", *words.split()], cwd=folder, check=True)


def until_done(words: str, folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run([*MINITORCH, *words.split()], cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - start


def answers(folder: Path) -> bool:
    """Whether the server that describes itself in this folder has done so, and is listening."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        server = json.loads(next(folder.glob("jpserver-*.json")).read_bytes())
        direct.open(f"http://127.0.0.1:{server['port']}/api/status?token={server['token']}").close()
    except (StopIteration, json.JSONDecodeError, urllib.error.URLError):
        return False
    return True


def until_lab_answers(folder: Path) -> float:
    command = [
        *MINITORCH,
        "lab",
        "--dir=first-visit",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=0",
    ]
    settings = os.environ | {f"JUPYTER_{kind}_DIR": str(folder) for kind in ("RUNTIME", "CONFIG", "DATA")}
    start, unheard = time.perf_counter(), subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, env=settings, stdout=unheard, stderr=unheard) as lab:
        try:
            while not answers(folder):
                if lab.poll() is not None or time.perf_counter() - start > PATIENCE:
                    raise RuntimeError("minitorch lab did not start. Try minitorch doctor.")
                time.sleep(0.02)
            return time.perf_counter() - start
        finally:
            lab.terminate()


def one_round() -> list[float]:
    with tempfile.TemporaryDirectory() as name:
        make_clone(folder := Path(name))
        return [*(until_done(words, folder) for words in COMMANDS.values()), until_lab_answers(folder)]


def report(rounds: int) -> None:
    names, turns = [*COMMANDS, "`lab`, until the server answers"], [one_round() for _ in range(rounds)]
    rows = ([name, duration(statistics.median(times))] for name, *times in zip(names, *turns))
    table("Commands", ["minitorch", "Wait"], rows)
