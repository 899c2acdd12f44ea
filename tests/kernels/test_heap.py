import mmap
import platform
import subprocess
import sys

import pytest

PAGES = (100 << 20) // mmap.PAGESIZE
STEPS = """
import resource
import minitorch as torch

def step():
    return [torch.ones(1 << 18) for _ in range(100)]

step()
before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
step()
print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
"""


pytestmark = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="It is about glibc's allocator")


def faults_in_second_step():
    return int(subprocess.run([sys.executable, "-c", STEPS], capture_output=True, check=True).stdout)


def test_a_second_step_reuses_the_memory_of_the_first(monkeypatch):
    for name in ("MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_", "GLIBC_TUNABLES"):
        monkeypatch.delenv(name, raising=False)
    assert faults_in_second_step() < PAGES / 100


def test_a_limit_set_in_the_environment_is_left_alone(monkeypatch):
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "100000")
    assert faults_in_second_step() > PAGES / 2
